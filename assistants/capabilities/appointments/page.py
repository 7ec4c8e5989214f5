"""The page behind a booking's signed link. It shows that booking, and nothing about its customer."""

from contextlib import suppress
from dataclasses import dataclass, field
from datetime import date, datetime
from itertools import islice
from types import SimpleNamespace

from aiohttp import web
from babel.dates import format_date, format_time

from assistants.capabilities.appointments import bookings, changes
from assistants.capabilities.appointments.availability import Search
from assistants.capabilities.appointments.catalog import ROOM
from assistants.capabilities.appointments.feed import as_ics, calendar_response
from assistants.capabilities.appointments.for_customers import my_appointments_change, new_start
from assistants.capabilities.appointments.periods import DAY, MINUTE
from assistants.capabilities.appointments.rules import hold_calendar
from assistants.capabilities.appointments.typed import today
from gateway import money
from gateway.assistant import Assistant
from gateway.clock import now
from gateway.db import Db, Row
from gateway.errors import STATUS_OF_CODE, InvalidArguments, NotFound, Refused
from gateway.executor.wording import moment_of
from gateway.language import LANGUAGES, Phrase
from gateway.pages import Pages, act, page, read_form, signed_in_link
from gateway.policy import Tier

LINK_OUTLASTS_BOOKING = 30 * DAY
DAYS_SHOWN = 3
PAGES = Pages(__package__)

WORDS = SimpleNamespace(
    title=Phrase("Your booking", "Tu reserva", "Seu agendamento"),
    when=Phrase("When", "Cuándo", "Quando"),
    who=Phrase("With", "Con", "Com"),
    room=ROOM,
    length=Phrase("Length", "Duración", "Duração"),
    price=Phrase("Price", "Precio", "Preço"),
    zone=Phrase("Local time in {place}.", "Hora local de {place}.", "Horário local de {place}."),
    save=Phrase("Add to my calendar", "Agregar a mi calendario", "Adicionar ao meu calendário"),
    move=Phrase("Choose another time", "Elegir otro horario", "Escolher outro horário"),
    later=Phrase("Later days", "Días siguientes", "Próximos dias"),
    nothing_free=Phrase(
        "There are no more free times.", "No hay más horarios libres.", "Não há mais horários livres."
    ),
    cancel=Phrase("Cancel this booking", "Cancelar esta reserva", "Cancelar este agendamento"),
    cancel_it=Phrase("Cancel this booking?", "¿Cancelar esta reserva?", "Cancelar este agendamento?"),
    move_it=Phrase("Move it to this time?", "¿Moverla a este horario?", "Remarcar para este horário?"),
    yes_cancel=Phrase("Yes, cancel it", "Sí, cancelarla", "Sim, cancelar"),
    yes_move=Phrase("Yes, move it", "Sí, moverla", "Sim, remarcar"),
    keep=Phrase("Keep it as it is", "Dejarla como está", "Manter como está"),
    moved=Phrase("Your booking has been moved.", "Tu reserva se movió.", "Seu agendamento foi remarcado."),
    cancelled=Phrase(
        "This booking is cancelled.", "Esta reserva está cancelada.", "Este agendamento foi cancelado."
    ),
)
THROUGH_THE_TEAM = Phrase(
    "To change this booking, please contact the team.",
    "Para cambiar esta reserva, comunícate con el equipo.",
    "Para alterar este agendamento, fale com a equipe.",
)


@dataclass
class _FreeDay:
    day: date
    heading: Phrase
    times: dict[str, Phrase]


@dataclass
class _View:
    row: Row
    obstacle: Phrase | None  # Why it cannot be changed here.
    step: str = ""  # `times`, `move` or `cancel`, or `moved` just afterwards.
    days: list[_FreeDay] = field(default_factory=list)
    later: date | None = None
    proposed: Phrase | None = None


@page
async def show(request: web.Request, assistant: Assistant) -> web.Response:
    id = signed_in_link(request, bookings.LINK)
    if "ics" in request.query:
        return calendar_response(as_ics(assistant, [await assistant.read(_linked, id)], with_names=False))
    return _render(request, assistant, await assistant.read(_view, id, dict(request.query)))


@page
async def submit(request: web.Request, assistant: Assistant) -> web.Response:
    id, form = signed_in_link(request, bookings.LINK), await read_form(request)
    asked = {"id": id, "cancel": form.get("step") == "cancel"}
    try:
        await act(
            assistant,
            my_appointments_change.name,
            "appointments:write",
            asked,
            lambda db: _change(db, id, form),
        )
    except (Refused, InvalidArguments) as failure:
        view = await assistant.read(_view, id, {"step": "times", "date": form.get("date", "")})
        return _render(request, assistant, view, failure)
    query = {"step": "moved", "lang": request.query.get("lang", "")}
    return web.Response(status=303, headers={"Location": str(request.rel_url.with_query(query))})


def _render(
    request: web.Request, assistant: Assistant, view: _View, failure: Refused | InvalidArguments | None = None
) -> web.Response:
    row, place = view.row, assistant.settings.timezone.key.rpartition("/")[2].replace("_", " ")
    return PAGES.render(
        request,
        "booking.html",
        language=row.language,
        status=STATUS_OF_CODE[failure.code] if failure else 200,
        view=view,
        words=WORDS,
        query=request.query,
        problem=failure.message if failure and not view.obstacle else None,
        when=moment_of(assistant, row.starts_at),
        zone=WORDS.zone.format(place=place),
        minutes=(row.ends_at - row.starts_at) // MINUTE,
        price=money.written(assistant, row.price) if row.price else None,
    )


def _linked(db: Db, id: str) -> Row:
    row = bookings.get(db, id)
    if row.contact_id is None or row.ends_at + LINK_OUTLASTS_BOOKING < now():
        raise NotFound
    return row


def _obstacle(db: Db, row: Row) -> Phrase | None:
    """A business that keeps changes from its customers in chat keeps them from this page too."""
    assistant, name = db.assistant, my_appointments_change.name
    is_theirs = assistant.policy.floor(my_appointments_change.rule) <= Tier.CONTACT
    if not is_theirs or name in assistant.settings.confirmations.escalate:
        return THROUGH_THE_TEAM
    return changes.why_customer_cannot_change(db, row)


def _view(db: Db, id: str, query: dict[str, str]) -> _View:
    row = _linked(db, id)
    view = _View(row, _obstacle(db, row), query.get("step", ""))
    if view.obstacle:
        return view
    if view.step == "move":
        view.proposed = moment_of(db.assistant, _start(db, row, query))
    elif view.step == "times":
        first = today(db.assistant)
        with suppress(ValueError):
            first = min(date.fromisoformat(query.get("date", "")), first + 366 * DAY)
        free = list(islice(Search.to_move(db, row, by_staff=False).free_days(first), DAYS_SHOWN + 1))
        view.days = [_free_day(day, starts) for day, starts in free[:DAYS_SHOWN]]
        view.later = free[-1][0] if free[DAYS_SHOWN:] else None
    return view


def _change(db: Db, id: str, form: dict[str, str]) -> bool:
    hold_calendar(db)
    row = _linked(db, id)
    if obstacle := _obstacle(db, row):
        raise Refused(obstacle)
    if form.get("step") == "cancel":
        changed = changes.cancel(db, row, by_staff=False)
    else:
        changed = changes.move(Search.to_move(db, row, by_staff=False), row, _start(db, row, form))
    return changed is not row


def _start(db: Db, row: Row, sent: dict[str, str]) -> datetime:
    return new_start(db, row, sent.get("date", "")[:100], sent.get("time", "")[:100])


def _free_day(day: date, starts: list[datetime]) -> _FreeDay:
    heading = Phrase(*(format_date(day, "full", locale=each) for each in LANGUAGES))
    times = {
        f"{start:%H:%M}": Phrase(*(format_time(start.time(), "short", locale=each) for each in LANGUAGES))
        for start in starts
    }
    return _FreeDay(day, heading, times)
