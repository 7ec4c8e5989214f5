"""What staff do with bookings."""

from collections import defaultdict
from dataclasses import dataclass
from datetime import date as Date
from datetime import datetime
from decimal import Decimal
from typing import Annotated, Any, Literal

from pydantic import Field

from assistants.capabilities.accounts import books
from assistants.capabilities.appointments import bookings, catalog, changes, events, telling
from assistants.capabilities.appointments.availability import NOT_FREE, Search
from assistants.capabilities.appointments.bookings import BOOKINGS, Booking, Listed
from assistants.capabilities.appointments.for_customers import new_start
from assistants.capabilities.appointments.periods import DAY, Period, whole_days
from assistants.capabilities.appointments.rooms import give_rooms
from assistants.capabilities.appointments.rules import hold_calendar, rules_of
from assistants.capabilities.appointments.tables import Status, appointments, services
from assistants.capabilities.appointments.timetables import busy_elsewhere, open_times, was_given_away
from assistants.capabilities.appointments.typed import (
    Day,
    Minutes,
    Note,
    Short,
    Time,
    named,
    today,
    typed_day,
)
from gateway import money
from gateway.capability.call import Call
from gateway.capability.decorators import command, query
from gateway.capability.paging import PageNumber, page_of
from gateway.capability.types import Id, IfMatch, Trusted, Written
from gateway.db import Db, Row
from gateway.errors import Refused
from gateway.language import Phrase

READ, WRITE = ["appointments:read"], ["appointments:write"]
AGENDA_PAGE = 40
MOST_IN_CALENDAR = 3000

NO_PRICE = Phrase(
    "That booking has no price. Give the amount.",
    "Esa reserva no tiene precio. Indica el monto.",
    "Esse agendamento não tem preço. Informe o valor.",
)
CHARGED_ALREADY = Phrase(
    "That booking has been charged already.",
    "Esa reserva ya se cargó a la cuenta.",
    "Esse agendamento já foi cobrado.",
)
NOBODY_TO_CHARGE = Phrase(
    "That booking has no customer to charge.",
    "Esa reserva no tiene un cliente a quien cobrarle.",
    "Esse agendamento não tem um cliente para cobrar.",
)


@dataclass
class Entry(Listed):
    has_note: bool
    is_unverified: bool


@dataclass
class Agenda:
    appointments: list[Entry]
    has_more: bool


@dataclass
class Detail(Booking):
    note: Written | None
    staff_note: Written | None
    is_unverified: bool
    is_charged: bool


@dataclass
class Changed(Booking):
    customer_was_told: bool


@dataclass
class Charged:
    id: Trusted
    contact_id: Trusted
    amount: Decimal
    currency: Trusted


@dataclass
class Span:
    starts_at: datetime
    ends_at: datetime


@dataclass
class Column:
    resource_id: Trusted | None
    resource: Trusted | None
    open: list[Span]
    busy: list[Span]  # In calendars kept elsewhere.
    appointments: list[Entry]


@dataclass
class Calendar:
    date: Date
    columns: list[Column]
    has_more: bool


@query(scopes=READ, title=Phrase("See the agenda", "Ver la agenda", "Ver a agenda"))
def appointments_list(
    db: Db,
    date: Day | None = None,
    days: Annotated[int | None, Field(ge=1, le=366)] = None,
    resource: Short | None = None,
    contact_id: Id | None = None,
    status: Status | None = None,
    page: PageNumber = 1,
) -> Agenda:
    """The bookings of a day (today unless given), or of several. For a contact: all from that day on. Cancelled ones only by status."""  # noqa: E501
    first = typed_day(db.assistant, date) if date else today(db.assistant)
    window = whole_days(first, first + ((days or 1) - 1) * DAY, db.assistant.settings.timezone)
    wanted = [appointments.c.starts_at >= window.start]
    wanted.append(appointments.c.status == status if status else appointments.c.status != "cancelled")
    if contact_id:
        wanted.append(appointments.c.contact_id == contact_id)
    if days or not contact_id:
        wanted.append(appointments.c.starts_at < window.end)
    if resource:
        wanted.append(bookings.holding(named(catalog.all_resources(db), resource, catalog.RESOURCE).id))
    rows, has_more = page_of(db, BOOKINGS.where(*wanted), page, AGENDA_PAGE)
    return Agenda([entry(db, row) for row in rows], has_more)


@query(scopes=READ, tool=False, title=Phrase("See the calendar", "Ver el calendario", "Ver o calendário"))
def appointments_calendar(
    db: Db, date: Day | None = None, days: Annotated[int, Field(ge=1, le=42)] = 7
) -> Calendar:
    """For each person or room: when they work, when they are busy elsewhere, and their bookings."""
    first = typed_day(db.assistant, date) if date else today(db.assistant)
    last = first + (days - 1) * DAY
    window = whole_days(first, last, db.assistant.settings.timezone)
    within = BOOKINGS.where(
        appointments.c.starts_at.between(window.start - DAY, window.end),
        appointments.c.starts_at < window.end,
        appointments.c.ends_at > window.start,
        appointments.c.status != "cancelled",
    )
    rows = db.all(within.limit(MOST_IN_CALENDAR + 1))
    used: dict[str | None, list[Entry]] = defaultdict(list)
    for row in rows[:MOST_IN_CALENDAR]:
        for id in bookings.held_ids(row):
            used[id].append(entry(db, row))
    resources: list[Row | None] = [
        each for each in catalog.all_resources(db) if each.is_active or each.id in used
    ]
    if None in used or not catalog.active_resources(db):
        resources.insert(0, None)
    working, busy = open_times(db, rules_of(db), resources, first, last), busy_elsewhere(db, window)

    def spans(periods: list[Period]) -> list[Span]:
        cut = (Period(max(start, window.start), min(end, window.end)) for start, end in periods)
        return [Span(bookings.local(db, start), bookings.local(db, end)) for start, end in cut if start < end]

    def column(id: str | None, name: str | None) -> Column:
        elsewhere = [Period(start, end) for whose, start, end in busy if whose in (None, id)]
        return Column(id, name, spans(working[id]), spans(elsewhere), used[id])

    columns = [column(each.id, each.name) if each else column(None, None) for each in resources]
    return Calendar(first, columns, len(rows) > MOST_IN_CALENDAR)


@query(scopes=READ, title=Phrase("See a booking", "Ver una reserva", "Ver um agendamento"))
def appointments_get(db: Db, id: Id) -> Detail:
    """One booking with its notes. Use it only when the notes or the customer's link are wanted."""
    row = bookings.get(db, id)
    return Detail(
        **bookings.booking_fields(db, row),
        note=Written.of(row.note, row.note_author),
        staff_note=Written.of(row.staff_note, row.staff_note_author),
        is_unverified=row.is_unverified,
        is_charged=books.charge_of(db, id) is not None,
    )


@command(
    scopes=WRITE, emits=[events.MOVED.name], title=Phrase("Move a booking", "Mover una reserva", "Remarcar")
)
def appointments_move(
    db: Db,
    if_match: IfMatch,
    id: Id,
    date: Day | None = None,
    time: Time | None = None,
    resource: Short | None = None,
    minutes: Minutes | None = None,
    any_time: Annotated[bool, Field(description="Even when closed, or in the past")] = False,
    tell_customer: bool = True,
) -> Changed:
    """Give a booking another date, time, length, or person or room. The rest stays."""
    old = _held(db, id, if_match)
    search = Search.to_move(db, old, by_staff=True, resource=resource, minutes=minutes)
    start = new_start(db, old, date, time)
    row = changes.move(search, old, start, any_time=any_time, is_chosen=bool(resource))
    is_news = (row.starts_at, row.resource_id) != (old.starts_at, old.resource_id)
    was_told = tell_customer and is_news and telling.tell_customer(db, telling.WE_MOVED, row)
    return Changed(**bookings.booking_fields(db, row), customer_was_told=was_told)


@command(
    scopes=WRITE,
    risk="destructive",
    emits=[events.CANCELLED.name],
    title=Phrase("Cancel a booking", "Cancelar una reserva", "Cancelar um agendamento"),
)
def appointments_cancel(db: Db, if_match: IfMatch, id: Id, tell_customer: bool = True) -> Changed:
    """Cancel a booking and its charge. Anything paid becomes the customer's credit."""
    row = changes.cancel(db, _held(db, id, if_match), by_staff=True)
    was_told = tell_customer and telling.tell_customer(db, telling.WE_CANCELLED, row)
    return Changed(**bookings.booking_fields(db, row), customer_was_told=was_told)


@command(
    scopes=WRITE,
    emits=[events.COMPLETED.name, events.MISSED.name],
    title=Phrase("Update a booking", "Actualizar una reserva", "Atualizar um agendamento"),
)
def appointments_update(
    call: Call,
    db: Db,
    if_match: IfMatch,
    id: Id,
    status: Literal["booked", "completed", "no_show"] | None = None,
    staff_note: Note | None = None,
    for_name: Annotated[Note, Field(max_length=100)] | None = None,
    is_genuine: bool = False,
) -> Booking:
    """Record attendance, a note for the team or who attends. `is_genuine` vouches for an unverified booking."""
    old = _held(db, id, if_match)
    values: dict[str, Any] = {
        "is_unverified": old.is_unverified and not is_genuine,
        "status": status or old.status,
    }
    for column, text in (("staff_note", staff_note), ("for_name", for_name)):
        if text is not None:
            values |= {column: text or None, f"{column}_author": call.author}
    if status and old.status == "cancelled":
        raise Refused(changes.IS_OVER)
    if status and status != old.status == "no_show" and was_given_away(db, old):
        raise Refused(NOT_FREE)
    row = changes.revise(db, old, **values)
    if row.status == "booked" != old.status and not row.room_id:
        give_rooms(db, db.get(services, row.service_id), appointments.c.id == id)
        row = bookings.get(db, id)
    if row.status not in (old.status, "booked"):
        events.emit(db, events.COMPLETED if status == "completed" else events.MISSED, row, by_staff=True)
    return bookings.shown(db, row)


@command(
    scopes=[*WRITE, "payments:create"],
    title=Phrase("Charge for a booking", "Cobrar una reserva", "Cobrar um agendamento"),
)
def appointments_charge(db: Db, id: Id, amount: money.PositiveAmount | None = None) -> Charged:
    """Add a booking's price, or another amount, to what its customer owes."""
    hold_calendar(db)
    books.lock(db)  # Or a merge could take its contact away before the charge is made.
    row = bookings.get(db, id)
    minor = money.to_minor(db.assistant, amount) if amount else row.price
    for is_wrong, why in (
        (row.status == "cancelled", changes.IS_OVER),
        (not row.contact_id, NOBODY_TO_CHARGE),
        (books.charge_of(db, id), CHARGED_ALREADY),
        (not minor, NO_PRICE),
    ):
        if is_wrong:
            raise Refused(why)
    changes.charge(db, row, minor)
    return Charged(id, row.contact_id, money.from_minor(db.assistant, minor), db.assistant.settings.currency)


def entry(db: Db, row: Row) -> Entry:
    has_note = bool(row.note or row.staff_note)
    return Entry(**bookings.listed_fields(db, row), has_note=has_note, is_unverified=row.is_unverified)


def _held(db: Db, id: str, if_match: IfMatch) -> Row:
    hold_calendar(db)
    row = bookings.get(db, id)
    if_match.check(bookings.etag(row))
    return row
