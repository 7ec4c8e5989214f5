"""What guests and contacts can do. Staff look for times and book with the same two capabilities."""

from dataclasses import dataclass
from datetime import date as Date
from datetime import datetime
from decimal import Decimal
from itertools import islice
from typing import Annotated

from pydantic import Field

from assistants.capabilities.appointments import bookings, catalog, changes, events, syncing
from assistants.capabilities.appointments.availability import Search
from assistants.capabilities.appointments.bookings import BOOKINGS, Booking
from assistants.capabilities.appointments.hours import WEEKDAYS, Weekday
from assistants.capabilities.appointments.open_now import opening
from assistants.capabilities.appointments.rules import hold_calendar, rules_of
from assistants.capabilities.appointments.tables import appointments
from assistants.capabilities.appointments.typed import (
    Day,
    Note,
    Short,
    Time,
    today,
    typed_day,
    typed_moment,
    typed_time,
)
from gateway.capability.call import Call
from gateway.capability.decorators import command, query
from gateway.capability.types import Floor, Id, IfMatch, Trusted
from gateway.clock import now
from gateway.db import Db, Row
from gateway.errors import InvalidArguments
from gateway.identity import handsets
from gateway.identity.contacts import Contact
from gateway.identity.leads import contact_for
from gateway.language import Phrase
from gateway.policy import Tier
from gateway.settings import Email

MOST_TIMES_A_DAY = 36
MOST_OF_MINE = 20

MOVE_OR_CANCEL = Phrase(
    "Give a new date or time, or else cancel.",
    "Indica una nueva fecha u hora, o bien cancela.",
    "Informe uma nova data ou horário, ou então cancele.",
)


@dataclass
class Offer:
    name: Trusted
    minutes: int
    price: Decimal | None
    description: Trusted
    resources: list[Trusted]


@dataclass
class Overview:
    services: list[Offer]
    currency: Trusted
    hours: dict[Weekday, Trusted]
    is_open_now: bool | None


@dataclass
class FreeDay:
    date: Date
    weekday: Weekday
    free_times: Trusted  # Joined, which takes half the tokens of a list. An ellipsis says there are more.


@dataclass
class FreeTimes:
    days: list[FreeDay]


@dataclass
class Mine:
    appointments: list[Booking]


@query(
    scopes=["appointments:read"],
    min_audience="guest",
    title=Phrase("See free times", "Ver horarios libres", "Ver horários livres"),
)
def appointments_availability(
    call: Call,
    db: Db,
    service: Short | None = None,
    date: Day | None = None,
    until: Day | None = None,
    from_time: Time | None = None,
    resource: Short | None = None,
    days: Annotated[int, Field(ge=1, le=14)] = 3,
    moving: Annotated[Id | None, Floor("contact")] = None,
) -> Overview | FreeTimes:
    """With no arguments: the services, their prices and the opening hours. With a service's name, or the id of a booking you are `moving`: the next days with free times, from `date`. A resource is a person or room."""  # noqa: E501
    by_staff = call.tier >= Tier.STAFF
    if moving:
        row = bookings.get(db, moving) if by_staff else bookings.get_own(db, moving, call.speaker.contact_id)
        search = Search.to_move(db, row, by_staff=by_staff, resource=resource)
    elif service:
        search = _search(call, db, catalog.service_named(db, call.tier, service), resource)
    else:
        return _overview(call, db)
    since = typed_time(from_time).replace(tzinfo=None) if from_time else None
    first = typed_day(db.assistant, date) if date else today(db.assistant)
    free = search.free_days(first, typed_day(db.assistant, until) if until else None)
    if syncing.is_out_of_date(db):
        call.provenance.freshness = "stale"
    wanted = ((day, [each for each in starts if not since or each.time() >= since]) for day, starts in free)
    return FreeTimes(list(islice((_free_day(day, starts) for day, starts in wanted if starts), days)))


@command(
    scopes=["appointments:write"],
    min_audience="guest",
    emits=[events.CREATED.name, "contact.created"],
    title=Phrase("Book an appointment", "Hacer una reserva", "Agendar um horário"),
)
def appointments_create(
    call: Call,
    db: Db,
    service: Short,
    date: Day,
    time: Time,
    name: Short | None = None,
    phone: Short | None = None,
    email: Email | None = None,
    resource: Short | None = None,
    for_name: Short | None = None,
    note: Note | None = None,
    contact_id: Annotated[Id | None, Floor("staff")] = None,
    any_time: Annotated[bool, Floor("staff"), Field(description="Even when closed, or in the past")] = False,
) -> Booking:
    """Book a free time. A new customer gives a name, and a phone or email. `for_name` is someone else who attends, such as a child. Pass on the link: it lets the customer move or cancel."""  # noqa: E501
    start = typed_moment(db.assistant, typed_day(db.assistant, date), time)
    contact_id = contact_for(db, call, name=name, phone=phone, email=email, contact_id=contact_id)
    hold_calendar(db)
    offered = catalog.service_named(db, call.tier, service)
    search = _search(call, db, offered, resource)
    row = changes.book(
        search,
        start,
        any_time=any_time,
        is_charged=offered.is_charged,
        service_id=offered.id,
        price=offered.price,
        is_resource_chosen=bool(resource) and len(search.candidates.givers) == 1,
        contact_id=contact_id,
        for_name=for_name,
        for_name_author=for_name and call.author,
        note=note,
        note_author=note and call.author,
        conversation_id=None if search.by_staff else call.conversation_id,
        language=None if search.by_staff else call.language,
    )
    return bookings.shown(db, row)


@query(
    scopes=["appointments:read"],
    min_audience="contact",
    title=Phrase("My appointments", "Mis reservas", "Meus agendamentos"),
)
def my_appointments(db: Db, contact: Contact, past: bool = False) -> Mine:
    """The speaker's own upcoming bookings, or their latest past ones."""
    own = BOOKINGS.where(appointments.c.contact_id == contact.id).limit(MOST_OF_MINE)
    if past:
        own = (
            own.where(appointments.c.ends_at <= now())
            .order_by(None)
            .order_by(appointments.c.starts_at.desc())
        )
    else:
        own = own.where(appointments.c.ends_at > now(), appointments.c.status == "booked")
    return Mine([bookings.shown(db, row) for row in db.all(own)])


@command(
    scopes=["appointments:write"],
    min_audience="contact",
    destructive_if="cancel",
    emits=[events.MOVED.name, events.CANCELLED.name],
    title=Phrase("Change my appointment", "Cambiar mi reserva", "Alterar meu agendamento"),
)
def my_appointments_change(
    db: Db,
    contact: Contact,
    if_match: IfMatch,
    id: Id,
    cancel: bool = False,
    date: Day | None = None,
    time: Time | None = None,
    resource: Short | None = None,
) -> Booking:
    """Move one of the speaker's own bookings to a free time, or cancel it."""
    hold_calendar(db)
    row = bookings.get_own(db, id, contact.id)
    if_match.check(bookings.etag(row))
    if cancel == bool(date or time or resource):
        raise InvalidArguments(MOVE_OR_CANCEL)
    if cancel:
        return bookings.shown(db, changes.cancel(db, row, by_staff=False))
    search = Search.to_move(db, row, by_staff=False, resource=resource)
    moved = changes.move(search, row, new_start(db, row, date, time), is_chosen=bool(resource))
    return bookings.shown(db, moved)


def new_start(db: Db, row: Row, date: str | None, time: str | None) -> datetime:
    """Whichever of the two is left out stays as it is."""
    current = bookings.local(db, row.starts_at)
    if not (date or time):
        return current.astimezone(row.starts_at.tzinfo)
    day = typed_day(db.assistant, date) if date else current.date()
    return typed_moment(db.assistant, day, time or f"{current:%H:%M}")


def _search(call: Call, db: Db, service: Row, resource: str | None) -> Search:
    is_unverified = call.tier == Tier.GUEST and not handsets.identity_of(db, call.speaker)
    candidates = catalog.candidates(db, service)
    if resource:
        candidates = candidates.narrowed_to(resource)
    return Search(db, catalog.length_of(service), candidates, call.tier >= Tier.STAFF, is_unverified)


def _overview(call: Call, db: Db) -> Overview:
    resources, week, state = catalog.active_resources(db), rules_of(db).hours, opening(db)
    offers = [
        Offer(
            row.name,
            row.minutes,
            bookings.price_of(db, row),
            row.description,
            [each.name for each in catalog.giving(row, resources)],
        )
        for row in catalog.services_for(db, call.tier)
    ]
    return Overview(
        offers,
        db.assistant.settings.currency,
        {day: week[day] for day in WEEKDAYS if week.get(day)},
        state.is_open if state else None,
    )


def _free_day(day: Date, starts: list[datetime]) -> FreeDay:
    times = " ".join(f"{start:%H:%M}" for start in starts[:MOST_TIMES_A_DAY])
    return FreeDay(day, WEEKDAYS[day.weekday()], f"{times} …" if starts[MOST_TIMES_A_DAY:] else times)
