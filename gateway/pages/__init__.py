"""The pages that customers open from a signed link. They run no script, set no cookie and load nothing."""

import base64
import hashlib
from collections.abc import Awaitable, Callable
from functools import cached_property, wraps
from pathlib import Path
from typing import TYPE_CHECKING, Any
from urllib.parse import parse_qsl

from aiohttp import web
from itsdangerous import BadData

from gateway.assistant import Assistant
from gateway.db import Db
from gateway.errors import STATUS_OF_CODE, Failure, NotFound, Unavailable
from gateway.executor import audit
from gateway.identity.speaker import Proof, Speaker
from gateway.language import LANGUAGES, Language, Phrase, said
from gateway.policy import Tier
from gateway.store.base import StoreUnavailable
from gateway.web import Handler, assistant_of, read_body

if TYPE_CHECKING:
    from jinja2 import Environment

LARGEST_FORM = 32 * 1024

_STYLE = (Path(__file__).parent / "page.css").read_text(encoding="utf-8")
_STYLE_HASH = base64.b64encode(hashlib.sha256(_STYLE.encode()).digest()).decode()
_HEADERS = {
    "Content-Security-Policy": f"default-src 'none'; style-src 'sha256-{_STYLE_HASH}'; img-src data:; "
    "form-action 'self'; base-uri 'none'; frame-ancestors 'none'",
    "Cache-Control": "no-store",
    "Referrer-Policy": "no-referrer",  # The address is the secret.
    "X-Content-Type-Options": "nosniff",
    "X-Robots-Tag": "noindex",
}

_LINK_HOLDER = Speaker(Tier.GUEST, Proof("link", ""))
_LANGUAGE_NAMES = Phrase("English", "Español", "Português")
_PRIVACY = Phrase("Privacy", "Privacidad", "Privacidade")
_CANNOT_OPEN = Phrase("That did not work", "Eso no funcionó", "Isso não funcionou")
_BAD_LINK = Phrase(
    "This link is not valid, or has expired. Ask us for a new one.",
    "Este enlace no es válido o ya venció. Pídenos uno nuevo.",
    "Este link não é válido ou já expirou. Peça um novo para a gente.",
)


class Pages:
    """The templates in some packages' `templates` folders. Each extends `page.html`, and may print a `Phrase`."""

    def __init__(self, *packages: str) -> None:
        self._packages = (*packages, __name__)

    @cached_property
    def _environment(self) -> "Environment":
        import jinja2

        return jinja2.Environment(
            loader=jinja2.ChoiceLoader([jinja2.PackageLoader(each) for each in self._packages]),
            autoescape=True,
            undefined=jinja2.StrictUndefined,
            finalize=jinja2.pass_context(_in_page_language),
            trim_blocks=True,
            lstrip_blocks=True,
            auto_reload=False,
        )

    def render(
        self,
        request: web.Request,
        template: str,
        /,
        *,
        language: Language | None = None,
        status: int = 200,
        **values: Any,
    ) -> web.Response:
        """`language` is that of whoever the link was made for. The reader can pick another in the footer."""
        business = assistant_of(request).settings
        picked = request.query.get("lang")
        html = self._environment.get_template(template).render(
            values,
            language=picked if picked in LANGUAGES else language or business.language,
            languages={each: _LANGUAGE_NAMES[each] for each in LANGUAGES},
            business=business,
            privacy=_PRIVACY,
            style=_STYLE,
        )
        return web.Response(text=html, status=status, content_type="text/html", headers=_HEADERS)


def _in_page_language(context: Any, value: object) -> object:
    return said(value, context["language"]) if isinstance(value, Phrase) else value


_OWN = Pages()


def page(handler: Callable[[web.Request, Assistant], Awaitable[web.StreamResponse]]) -> Handler:
    """For a route with `{assistant}` in its path. A failure is shown as a page, and not as JSON."""

    @wraps(handler)
    async def handle(request: web.Request) -> web.StreamResponse:
        assistant = assistant_of(request)
        try:
            return await handler(request, assistant)
        except (Failure, StoreUnavailable) as error:
            failure = error if isinstance(error, Failure) else Unavailable()
            message = _BAD_LINK if isinstance(failure, NotFound) else failure.message
            return _OWN.render(
                request,
                "failure.html",
                status=STATUS_OF_CODE[failure.code],
                title=_CANNOT_OPEN,
                message=message,
            )

    return handle


def signed_in_link(request: web.Request, purpose: str) -> Any:
    """What `assistant.signer(purpose)` put in the route's `{token}`."""
    try:
        return assistant_of(request).signer(purpose).loads(request.match_info["token"])
    except BadData:
        raise NotFound from None


async def read_form(request: web.Request) -> dict[str, str]:
    body = (await read_body(request, LARGEST_FORM)).decode(errors="replace")
    return {name: value.replace("\0", "").strip() for name, value in parse_qsl(body)}


async def act(
    assistant: Assistant, name: str, scope: str, arguments: dict[str, Any], change: Callable[[Db], bool]
) -> None:
    """Make and audit a change that a link's holder asked for. `change` says whether it had anything to do."""

    def record(db: Db, outcome: str) -> None:
        audit.record_own_act(db, _LINK_HOLDER, name, scope, arguments, outcome)

    def changed(db: Db) -> None:
        db.origin = "chat"  # It carries on what a customer began there.
        if change(db):
            record(db, "ok")

    try:
        await assistant.write(changed)
    except Failure as failure:
        await assistant.write(record, failure.code)
        raise


def see_again(request: web.Request) -> web.Response:
    """The answer to a form that worked, so that reloading does not send it twice."""
    return see_other(str(request.rel_url))


def see_other(address: str) -> web.Response:
    return web.Response(status=303, headers=_HEADERS | {"Location": address})
