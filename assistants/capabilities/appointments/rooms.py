"""Rooms for bookings that have their time already: imported ones, and those whose service has changed."""

from bisect import bisect_right, insort
from collections import defaultdict
from collections.abc import Sequence

from assistants.capabilities.appointments import catalog
from assistants.capabilities.appointments.bookings import BOOKINGS, held_ids, in_words, local
from assistants.capabilities.appointments.periods import Period, held_by, merged, without
from assistants.capabilities.appointments.rules import rules_of
from assistants.capabilities.appointments.tables import appointments
from assistants.capabilities.appointments.timetables import booked_in, busy_elsewhere, open_times
from assistants.capabilities.appointments.typed import name_key
from gateway.clock import now
from gateway.db import Condition, Db, Row
from gateway.errors import Refused
from gateway.language import Phrase, joined

MOST_NAMED = 10

NO_ROOM = Phrase(
    "Bookings that no room is free for: {count}. Move or cancel them first, or add a room. {bookings}",
    "Reservas sin una sala libre: {count}. Primero muévelas o cancélalas, o agrega una sala. {bookings}",
    "Agendamentos sem sala livre: {count}. Primeiro remarque ou cancele, ou adicione uma sala. {bookings}",
)


class Occupancy:
    """When each room is taken, by the key of its name. Buffers do not count: these times were agreed already."""

    def __init__(self, db: Db, periods: Sequence[Period]) -> None:
        window = Period(min(each.start for each in periods), max(each.end for each in periods))
        resources = catalog.all_resources(db)
        keys, booked = {row.id: name_key(row.name) for row in resources}, defaultdict(list)
        for row in booked_in(db, window):
            booked[keys.get(row.resource_id)].append(Period(row.starts_at, row.ends_at))
        self._taken = defaultdict(list, {key: merged(each) for key, each in booked.items()})
        rooms, busy = [row for row in resources if row.is_room], busy_elsewhere(db, window)
        days = (local(db, moment).date() for moment in window)
        self._open = {
            keys[id]: without(hours, (Period(start, end) for whose, start, end in busy if whose == id))
            for id, hours in open_times(db, rules_of(db), rooms, *days).items()
        }

    def take(self, rooms: Sequence[str], period: Period) -> str | None:
        """The first of them that is free, and if possible open too."""
        free = [room for room in rooms if self._is_free(room, period)]
        room = max(free, key=lambda room: held_by(self._open.get(room, []), period), default=None)
        if room:
            insort(self._taken[room], period)
        return room

    def _is_free(self, room: str, period: Period) -> bool:
        taken = self._taken[room]
        after = bisect_right(taken, period.start, key=lambda each: each.end)
        return after == len(taken) or taken[after].start >= period.end


def give_rooms(db: Db, service: Row, *only: Condition) -> None:
    """Each upcoming booking gets one of its service's rooms, or the change is refused. Hold the calendar first."""
    rooms = catalog.candidates(db, service).rooms
    if rooms is None:
        return
    upcoming = BOOKINGS.where(
        appointments.c.service_id == service.id,
        appointments.c.status == "booked",
        appointments.c.ends_at > now(),
        *only,
    )
    ids = {name_key(row.name): row.id for row in rooms}
    lacking = [row for row in db.all(upcoming) if set(held_ids(row)).isdisjoint(ids.values())]
    if not lacking:
        return
    periods = [Period(row.starts_at, row.ends_at) for row in lacking]
    occupancy, given, left = Occupancy(db, periods), {}, []
    for row, period in zip(lacking, periods, strict=True):
        if room := occupancy.take(list(ids), period):
            given[row.id] = {"room_id": ids[room]}
        else:
            left.append(row)
    if left:
        named = joined("; ", [in_words(db, row) for row in left[:MOST_NAMED]])
        raise Refused(NO_ROOM.format(count=len(left), bookings=named))
    db.update_many(appointments, given)
