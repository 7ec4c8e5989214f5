"""Reads, for some days, when each person or room is open and when they are busy."""

from collections.abc import Sequence
from datetime import date

import sqlalchemy as sa

from assistants.capabilities.appointments.bookings import held_ids
from assistants.capabilities.appointments.hours import WEEKDAYS, open_periods
from assistants.capabilities.appointments.periods import DAY, Period, shared, whole_days
from assistants.capabilities.appointments.rules import Rules, closures_of, closures_since
from assistants.capabilities.appointments.slots import Timetable
from assistants.capabilities.appointments.tables import appointments, busy_times, calendars
from gateway.db import Db, Row, Select, ours

LONGEST_BOOKING = 2 * DAY  # With its buffer. It bounds how far back an overlapping one can start.


def _held(whose: sa.ColumnElement[str]) -> Select:
    times = appointments.c["starts_at", "ends_at", "busy_until", "is_unverified"]
    return sa.select(appointments.c.id, whose.label("resource_id"), *times).where(
        ours(appointments),
        appointments.c.starts_at > sa.bindparam("start"),
        appointments.c.starts_at < sa.bindparam("end"),
        appointments.c.status.in_(("booked", "completed")),
    )


_BOOKED = sa.union_all(
    _held(appointments.c.resource_id),
    _held(appointments.c.room_id).where(appointments.c.room_id.is_not(None)),
)
_BUSY_ELSEWHERE = (
    sa.select(calendars.c.resource_id, busy_times.c.starts_at, busy_times.c.ends_at)
    .join_from(calendars, busy_times)
    .where(
        ours(calendars),
        busy_times.c.ends_at > sa.bindparam("start"),
        busy_times.c.starts_at < sa.bindparam("end"),
    )
)


def timetables(
    db: Db,
    rules: Rules,
    resources: Sequence[Row | None],
    first: date,
    last: date,
    ignoring: str | None = None,
) -> dict[str | None, Timetable]:
    """By the id of each person or room. `ignoring` is a booking that is being moved."""
    found = {id: Timetable(periods) for id, periods in open_times(db, rules, resources, first, last).items()}
    window = whole_days(first, last + LONGEST_BOOKING, db.assistant.settings.timezone)

    def held_up_by(resource_id: str | None) -> list[Timetable]:
        if resource_id is None:
            return list(found.values())
        return [found[resource_id]] if resource_id in found else []

    for id, resource_id, start, _, end, is_unverified in booked_in(db, window):
        for timetable in held_up_by(resource_id) if id != ignoring else ():
            timetable.busy.append(Period(start, end))
            if is_unverified:
                timetable.unverified.append(Period(start, end))
    for resource_id, start, end in busy_elsewhere(db, window):
        for timetable in held_up_by(resource_id):
            timetable.busy.append(Period(start, end))
    return found


def open_times(
    db: Db, rules: Rules, resources: Sequence[Row | None], first: date, last: date
) -> dict[str | None, list[Period]]:
    """Someone's own hours count only while the business is open too, if it has hours."""
    zone, closed = db.assistant.settings.timezone, closures_since(db, first - 2 * DAY)
    business = open_periods(rules.hours, closures_of(closed, None), zone, first, last)

    def of(resource: Row) -> list[Period]:
        own = closures_of(closed, resource.id)
        if not resource.hours and len(own) == len(closures_of(closed, None)):
            return business
        week = {day: resource.hours.get(day, rules.hours.get(day, "")) for day in WEEKDAYS}
        periods = open_periods(week, own, zone, first, last)
        return shared(periods, business) if any(rules.hours.values()) else periods

    return {(each.id if each else None): (of(each) if each else business) for each in resources}


def booked_in(db: Db, window: Period) -> Sequence[Row]:
    """A row for each person and each room that a booking holds."""
    return db.all(_BOOKED, start=window.start - LONGEST_BOOKING, end=window.end)


def was_given_away(db: Db, freed: Row, *, with_buffers: bool = True) -> bool:
    """Whether another booking has the time of one that was missed or cancelled."""

    def period(row: Row) -> Period:
        return Period(row.starts_at, row.busy_until if with_buffers else row.ends_at)

    held = held_ids(freed)
    return any(
        (other.resource_id in held or None in (other.resource_id, *held))
        and period(freed).overlaps(period(other))
        for other in booked_in(db, period(freed))
    )


def busy_elsewhere(db: Db, window: Period) -> Sequence[Row]:
    return db.all(_BUSY_ELSEWHERE, start=window.start, end=window.end)
