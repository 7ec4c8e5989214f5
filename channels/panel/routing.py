"""From areas to routes. Every request gets the same checks: its origin, its session, and whether its page exists."""

from collections.abc import Awaitable, Callable, Iterable, Sequence
from functools import partial
from pathlib import Path
from typing import NamedTuple

from aiohttp import web

from channels.panel import accounts, rendering, security
from channels.panel.area import Area, Page, View
from channels.panel.posted import read_posted
from channels.panel.visit import Arrival, Rejected, Visit, toolset_of
from channels.static import SHARED, static_route
from gateway.db import Db
from gateway.errors import STATUS_OF_CODE, Failure, InvalidArguments, NotFound, Unauthorized
from gateway.executor.request import Error
from gateway.identity import proofs
from gateway.identity.speaker import Proof
from gateway.language import Phrase, said
from gateway.web import Handler, assistant_of, json_response

ROOT = "/panel/{assistant}"

FROM_ELSEWHERE = Phrase(
    "That was sent from another site, so nothing was done.",
    "Eso se envió desde otro sitio, así que no se hizo nada.",
    "Isso foi enviado de outro site, então nada foi feito.",
)
WAITING = Phrase(
    "Not done yet: it is waiting for someone's approval. You will get a notice with the outcome.",
    "Todavía no se hizo: espera la aprobación de otra persona. Recibirás un aviso con el resultado.",
    "Ainda não foi feito: aguarda a aprovação de outra pessoa. Você receberá um aviso com o resultado.",
)

OpenView = Callable[[Arrival], Awaitable[web.StreamResponse]]


class Open(NamedTuple):
    """A route that needs no session."""

    method: str
    path: str
    view: OpenView


def routes(areas: Sequence[Area], others: Iterable[Open | Page]) -> list[web.AbstractRouteDef]:
    def handled(page: Open | Page, area: Area | None = None) -> list[web.AbstractRouteDef]:
        view = page.view if isinstance(page, Open) else partial(_enter, areas, area, page)
        methods = ["GET", "POST"] if isinstance(page, Page) and page.forms else [page.method]
        return [web.route(each, f"{ROOT}/{page.path}", _guarded(view)) for each in methods]

    return [
        web.get(ROOT, _guarded(_add_slash)),
        static_route(rendering.STATIC, Path(__file__).with_name("static"), SHARED),
        *(route for page in (*others, Page("GET", "", _home, is_drawn=False)) for route in handled(page)),
        *(route for area in areas for page in area.pages for route in handled(page, area)),
        *handled(Page("*", "{rest:.*}", _missing)),
    ]


def _guarded(view: OpenView) -> Handler:
    async def handle(request: web.Request) -> web.StreamResponse:
        arrival = Arrival(request, assistant_of(request))
        if "%00" in request.raw_path:
            response = _problem(arrival, error_of(arrival, InvalidArguments()))
        elif request.method not in ("GET", "HEAD") and security.is_from_elsewhere(request, arrival.assistant):
            response = _problem(arrival, Error("refused", FROM_ELSEWHERE[arrival.language]), 403)
        else:
            try:
                response = await view(arrival)
            except (Failure, Rejected) as failure:
                response = _problem(arrival, error_of(arrival, failure))
        if not response.prepared:
            for name, value in security.HEADERS.items():
                response.headers.setdefault(name, value)
        return response

    return handle


async def _enter(
    areas: Sequence[Area], area: Area | None, page: Page, arrival: Arrival
) -> web.StreamResponse:
    proof = accounts.proof_of(arrival)
    visit = await arrival.assistant.read(_visit, arrival, proof, areas, area) if proof else None
    if visit is None:
        if _wants_json(arrival):
            raise Unauthorized
        return arrival.redirect(arrival.url("sign-in", next=arrival.request.raw_path))
    try:
        if page.is_drawn:
            await _take_pulse(visit)
        if visit.area is not area:
            raise NotFound
        is_form = page.forms and arrival.request.method == "POST"
        return await (_submit(page, visit) if is_form else page.view(visit))
    except (Failure, Rejected) as failure:
        visit.area = None
        return _problem(visit, error_of(visit, failure))


def _visit(db: Db, arrival: Arrival, proof: Proof, areas: Sequence[Area], area: Area | None) -> Visit | None:
    speaker = proofs.resolve(db, proof)
    if speaker is None:
        return None
    toolset = toolset_of(db.assistant, speaker)
    existing = [each for each in areas if each.exists_for(toolset)]
    return Visit(arrival.request, db.assistant, speaker, existing, area if area in existing else None)


async def _take_pulse(visit: Visit) -> None:
    """Before the page reads anything, so that no change falls between the two."""
    id = visit.params.get("id")
    visit.pulse = await visit.take_pulse(id)
    if visit.path in visit.pulse.unread_links:  # Whoever opens a page has seen what its notices were about.
        await visit.mark_seen()
        visit.pulse = await visit.take_pulse(id, is_refresh=True)


async def _submit(page: Page, visit: Visit) -> web.StreamResponse:
    visit.posted = await read_posted(visit.request, page.largest_body)
    name = visit.posted["_do"]
    if name not in page.forms:
        raise NotFound
    then: str | View = page.forms[name]
    try:
        if not isinstance(then, str):
            return await then(visit)
        result = await visit.run_posted()
        return visit.done(then.format_map({**visit.params, **(result if isinstance(result, dict) else {})}))
    except (Failure, Rejected) as failure:
        error = visit.posted.error = error_of(visit, failure)
    if error.code == "confirmation_pending":
        return visit.redirect(visit.here(), WAITING, "waiting")
    response = await page.view(visit)
    response.set_status(STATUS_OF_CODE[error.code])
    return response


def error_of(arrival: Arrival, failure: Failure | Rejected) -> Error:
    if isinstance(failure, Rejected):
        return failure.error
    return Error(failure.code, said(failure.message, arrival.language))


def _problem(arrival: Arrival, error: Error, status: int | None = None) -> web.StreamResponse:
    status = status or STATUS_OF_CODE[error.code]
    if _wants_json(arrival):
        return json_response({"error": error._asdict()}, status)
    frame = "layout.html" if isinstance(arrival, Visit) else "outside.html"
    return arrival.render("problem.html", status, frame=frame, error=error)


def _wants_json(arrival: Arrival) -> bool:
    request = arrival.request
    accepted = request.headers.get("Accept")
    return request.content_type == "application/json" or accepted in ("application/json", "text/event-stream")


async def _add_slash(arrival: Arrival) -> web.Response:
    return arrival.redirect(arrival.url())


async def _home(visit: Visit) -> web.Response:
    if not visit.areas:
        raise NotFound
    return visit.redirect(visit.url(visit.areas[0].path))


async def _missing(visit: Visit) -> web.Response:
    raise NotFound
