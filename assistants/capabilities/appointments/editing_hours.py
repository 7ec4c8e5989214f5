"""Editing when bookings can be made: opening hours, closures and the rules."""

from collections.abc import Callable
from dataclasses import dataclass
from datetime import date as Date
from typing import Annotated

import sqlalchemy as sa
from pydantic import Field

from assistants.capabilities.appointments import catalog, tables
from assistants.capabilities.appointments.bookings import BOOKINGS, Listed, held_ids, listed_fields, local
from assistants.capabilities.appointments.hours import WEEKDAYS, Weekday
from assistants.capabilities.appointments.offering import (
    TOO_MANY,
    Resource,
    Service,
    shown_resource,
    shown_service,
)
from assistants.capabilities.appointments.periods import DAY, Period, held_by, whole_days
from assistants.capabilities.appointments.rules import change_rules, closures_since, hold_calendar, rules_of
from assistants.capabilities.appointments.tables import appointments
from assistants.capabilities.appointments.timetables import open_times
from assistants.capabilities.appointments.typed import Day, Hours, Short, today, typed_day
from assistants.capabilities.arguments import only_given
from gateway.capability.call import Call
from gateway.capability.decorators import command, query
from gateway.capability.types import Etag, Id, IfMatch, Name, Trusted, etag_of
from gateway.clock import now
from gateway.db import Db, Row, ours
from gateway.errors import InvalidArguments, Refused
from gateway.language import Phrase
from gateway.parts import Personal

WRITE = ["appointments:write"]
MOST_CLOSURES = 300
MOST_STRANDED_SHOWN = 20

_UPCOMING = (
    sa.select(*appointments.c["id", "resource_id", "room_id", "starts_at", "ends_at"])
    .where(
        ours(appointments),
        appointments.c.starts_at > sa.bindparam("since"),
        appointments.c.status == "booked",
    )
    .order_by(appointments.c.starts_at)
)

ENDS_BEFORE_IT_STARTS = Phrase(
    "The last day must be on or after the first, and less than a year later.",
    "El último día debe ser el primero o uno posterior, a menos de un año.",
    "O último dia deve ser o primeiro ou um posterior, a menos de um ano.",
)


@dataclass
class BookingRules:
    notice_minutes: int
    horizon_days: int
    step_minutes: int
    change_notice_hours: int
    reminder_hours: int


@dataclass
class ShownClosure:
    id: Trusted
    name: Name | None
    date: Date
    until: Date
    hours: Trusted
    resource: Trusted | None
    is_yearly: bool


@dataclass
class Setup:
    timezone: Trusted
    hours: dict[Weekday, Trusted]
    rules: BookingRules
    services: list[Service]
    resources: list[Resource]
    closures: list[ShownClosure]
    etag: Etag  # Of the business's hours and rules.


@dataclass
class Stranded:
    """Bookings that a change has left outside working hours. They stay until someone moves or cancels them."""

    count: int
    appointments: list[Listed]


@dataclass
class NewHours:
    hours: dict[Weekday, Trusted]
    stranded: Stranded | None


@dataclass
class NewClosure:
    closure: ShownClosure
    stranded: Stranded | None


@query(
    scopes=["appointments:read"],
    title=Phrase("Hours and services", "Horarios y servicios", "Horários e serviços"),
)
def appointments_setup(db: Db) -> Setup:
    """Opening hours, booking rules, services, people and rooms, and coming closures."""
    resources = catalog.all_resources(db)
    return Setup(
        db.assistant.settings.timezone.key,
        {day: rules_of(db).hours.get(day, "") for day in WEEKDAYS},
        _shown_rules(db),
        [shown_service(db, row, resources) for row in catalog.all_services(db)],
        [shown_resource(row) for row in resources],
        [_shown_closure(db, row) for row in closures_since(db, today(db.assistant))],
        _rules_etag(db),
    )


@command(scopes=WRITE, title=Phrase("Set opening hours", "Definir los horarios", "Definir os horários"))
def appointments_set_hours(
    db: Db,
    if_match: IfMatch,
    mon: Hours | None = None,
    tue: Hours | None = None,
    wed: Hours | None = None,
    thu: Hours | None = None,
    fri: Hours | None = None,
    sat: Hours | None = None,
    sun: Hours | None = None,
    resource: Short | None = None,
    reset: bool = False,
) -> NewHours:
    """Set weekdays' hours, such as "09:00-13:00, 14:00-18:00", or "" for closed: the business's, or one resource's within them. `reset` first forgets all that were set."""  # noqa: E501
    hold_calendar(db)
    id = catalog.resource_id_of(db, resource)
    own = db.get(tables.resources, id) if id else None
    if_match.check(etag_of(*own) if own else _rules_etag(db))
    given = zip(WEEKDAYS, (mon, tue, wed, thu, fri, sat, sun), strict=True)
    week = {} if reset else dict(own.hours if own else rules_of(db).hours)
    week |= {day: hours for day, hours in given if hours is not None}
    stranded_since = _watch_bookings(db)
    if own:
        db.update(tables.resources, own.id, hours=week)
    else:
        change_rules(db, hours=week)
    return NewHours({day: week[day] for day in WEEKDAYS if day in week}, stranded_since())


@command(
    scopes=WRITE, tool=False, title=Phrase("Set booking rules", "Definir las reglas", "Definir as regras")
)
def appointments_set_rules(
    db: Db,
    if_match: IfMatch,
    notice_minutes: Annotated[int, Field(ge=0, le=30 * 24 * 60)] | None = None,
    horizon_days: Annotated[int, Field(ge=1, le=366)] | None = None,
    step_minutes: Annotated[int, Field(ge=5, le=240, multiple_of=5)] | None = None,
    change_notice_hours: Annotated[int, Field(ge=0, le=30 * 24)] | None = None,
    reminder_hours: Annotated[int, Field(ge=0, le=7 * 24)] | None = None,
) -> BookingRules:
    """Set how soon, how far ahead and at what steps customers book, until when they change, and when they are reminded (0: never)."""  # noqa: E501
    hold_calendar(db)
    if_match.check(_rules_etag(db))
    given = only_given(
        notice_minutes=notice_minutes,
        horizon_days=horizon_days,
        step_minutes=step_minutes,
        change_notice_hours=change_notice_hours,
        reminder_hours=reminder_hours,
    )
    change_rules(db, **given)
    return _shown_rules(db)


@command(scopes=WRITE, title=Phrase("Add a closure", "Agregar un cierre", "Adicionar um fechamento"))
def appointments_add_closure(
    call: Call,
    db: Db,
    date: Day,
    until: Day | None = None,
    hours: Hours = "",
    resource: Short | None = None,
    name: Short | None = None,
    is_yearly: bool = False,
) -> NewClosure:
    """A holiday or time off, for the business or one resource: whole days, or `hours` such as "14:00-16:00"."""
    hold_calendar(db)
    first = typed_day(db.assistant, date)
    last = typed_day(db.assistant, until) if until else first
    if not first <= last < first + 365 * DAY:
        raise InvalidArguments(ENDS_BEFORE_IT_STARTS)
    if len(closures_since(db, today(db.assistant))) >= MOST_CLOSURES:
        raise Refused(TOO_MANY.format(most=MOST_CLOSURES))
    during = None if is_yearly else whole_days(first, last + DAY, db.assistant.settings.timezone)
    stranded_since = _watch_bookings(db, during)
    id = db.insert(
        tables.closures,
        resource_id=catalog.resource_id_of(db, resource),
        name=name or "",
        name_author=call.author,
        first_day=first,
        last_day=last,
        hours=hours,
        is_yearly=is_yearly,
    )
    return NewClosure(_shown_closure(db, db.get(tables.closures, id)), stranded_since())


@command(scopes=WRITE, title=Phrase("Remove a closure", "Quitar un cierre", "Remover um fechamento"))
def appointments_remove_closure(db: Db, id: Id) -> ShownClosure:
    """Open again what a closure had closed."""
    removed = _shown_closure(db, db.get(tables.closures, id))
    db.delete(tables.closures, tables.closures.c.id == id)
    return removed


def closure_label(db: Db, id: str) -> Personal | None:
    row = db.find(tables.closures, id)
    return Personal(f"{row.first_day} – {row.last_day} {row.hours}".strip(), None) if row else None


def _watch_bookings(db: Db, during: Period | None = None) -> Callable[[], Stranded | None]:
    """Call it before changing the hours. What it returns then finds the bookings that the change has stranded."""
    upcoming = (
        _UPCOMING.where(appointments.c.starts_at.between(during.start - DAY, during.end))
        if during
        else _UPCOMING
    )
    rows = db.all(upcoming, since=now())
    if not rows:
        return lambda: None

    def working() -> dict[str | None, list[Period]]:
        days = local(db, rows[0].starts_at).date(), local(db, rows[-1].starts_at).date()
        return open_times(db, rules_of(db), [None, *catalog.all_resources(db)], *days)

    def stranded_since() -> Stranded | None:
        after = working()
        stranded = [row.id for row in rows if _is_within(before, row) and not _is_within(after, row)]
        shown = db.all(BOOKINGS.where(appointments.c.id.in_(stranded[:MOST_STRANDED_SHOWN])))
        return (
            Stranded(len(stranded), [Listed(**listed_fields(db, row)) for row in shown]) if stranded else None
        )

    before = working()
    return stranded_since


def _is_within(working: dict[str | None, list[Period]], booking: Row) -> bool:
    return all(held_by(working[id], Period(booking.starts_at, booking.ends_at)) for id in held_ids(booking))


def _rules_etag(db: Db) -> str:
    return etag_of(rules_of(db))


def _shown_rules(db: Db) -> BookingRules:
    return BookingRules(**{name: value for name, value in vars(rules_of(db)).items() if name != "hours"})


def _shown_closure(db: Db, row: Row) -> ShownClosure:
    resource = db.get(tables.resources, row.resource_id).name if row.resource_id else None
    name = Name.of(row.name, row.name_author)
    return ShownClosure(row.id, name, row.first_day, row.last_day, row.hours, resource, row.is_yearly)
