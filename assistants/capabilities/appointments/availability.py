"""What someone may book. Offering a time and taking it go through the same rules, so they cannot disagree."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from datetime import date, datetime
from functools import cached_property
from itertools import chain, islice
from typing import NamedTuple

from assistants.capabilities.appointments import catalog
from assistants.capabilities.appointments.catalog import Candidates
from assistants.capabilities.appointments.periods import (
    DAY,
    MINUTE,
    Period,
    each_day,
    instant,
    wall_clock,
    whole_days,
)
from assistants.capabilities.appointments.rules import Rules, rules_of
from assistants.capabilities.appointments.settings import APPOINTMENTS
from assistants.capabilities.appointments.slots import Length, Timetable
from assistants.capabilities.appointments.tables import services
from assistants.capabilities.appointments.timetables import timetables
from assistants.capabilities.appointments.typed import today
from gateway.clock import now
from gateway.db import Db, Row
from gateway.errors import Refused
from gateway.language import Phrase, joined

FURTHEST_FOR_STAFF = 731 * DAY

NOT_FREE = Phrase("That time is not free.", "Ese horario no está libre.", "Esse horário não está livre.")
HAS_PASSED = Phrase("That time has passed.", "Ese horario ya pasó.", "Esse horário já passou.")
TOO_SOON = Phrase(
    "That is too soon to book.", "Falta muy poco para ese horario.", "Esse horário está próximo demais."
)
TOO_FAR = Phrase(
    "Bookings are taken only up to {day}.",
    "Solo se puede reservar hasta el {day}.",
    "Só é possível agendar até {day}.",
)
CLOSED = Phrase(
    "That is outside working hours.",
    "Eso queda fuera del horario de atención.",
    "Isso fica fora do expediente.",
)
ASK_THE_TEAM = Phrase(
    "The rest of that day can only be booked through the team.",
    "El resto de ese día solo se puede reservar con el equipo.",
    "O restante desse dia só pode ser agendado com a equipe.",
)
NEAREST = Phrase("Free on {day}: {times}.", "Libre el {day}: {times}.", "Livre em {day}: {times}.")


# By id, the timetables of the givers and then, if it needs one, of the rooms. A booking takes one from each.
Groups = list[dict[str | None, Timetable]]


class Placement(NamedTuple):
    resource_id: str | None
    room_id: str | None = None


@dataclass(frozen=True)
class Search:
    """A booking that is looking for its time."""

    db: Db
    size: Length
    candidates: Candidates
    by_staff: bool
    is_unverified: bool = False
    moving: Row | None = None

    @classmethod
    def to_move(
        cls, db: Db, row: Row, *, by_staff: bool, resource: str | None = None, minutes: int | None = None
    ) -> "Search":
        """It keeps its length, and whoever it was asked for with."""
        candidates = catalog.candidates(db, db.get(services, row.service_id))
        if resource:
            candidates = candidates.narrowed_to(resource)
        if not resource or len(candidates.givers) > 1:
            current = [each for each in catalog.active_resources(db) if each.id == row.resource_id]
            others = [each for each in candidates.givers if each not in current]
            givers = current if current and row.is_resource_chosen else [*current, *others]
            candidates = replace(candidates, givers=givers)
        work = minutes * MINUTE if minutes else row.ends_at - row.starts_at
        return cls(
            db, Length(work, row.busy_until - row.ends_at), candidates, by_staff, row.is_unverified, row
        )

    @cached_property
    def rules(self) -> Rules:
        return rules_of(self.db)

    @cached_property
    def earliest(self) -> datetime:
        return now() + (0 if self.by_staff else self.rules.notice_minutes) * MINUTE

    @cached_property
    def last_day(self) -> date:
        ahead = FURTHEST_FOR_STAFF if self.by_staff else self.rules.horizon_days * DAY
        return today(self.db.assistant) + ahead

    def free_days(self, first: date, until: date | None = None) -> Iterator[tuple[date, list[datetime]]]:
        """Each day that has free times, with them on the business's clock. It reads only as far as it is asked."""
        first = max(first, today(self.db.assistant))
        end = min(self.last_day, first + self.rules.horizon_days * DAY, until or date.max)
        reach = 2 * DAY  # Most searches end within the first three days.
        while first <= end:
            last = min(first + reach, end)
            groups = self._timetables(first, last)
            for day in each_day(first, last):
                if starts := self._offers(groups, self._span(day)):
                    yield day, self._on_the_clock(starts)
            first, reach = last + DAY, min(2 * reach, 14 * DAY)

    def place(self, start: datetime, *, any_time: bool = False) -> Placement:
        """Who takes it then, and where, or a refusal with the nearest free times. Hold the calendar first."""
        wall = wall_clock(start, self.db.assistant.settings.timezone)
        if wall.date() > self.last_day:
            raise Refused(TOO_FAR.format(day=self.last_day))
        day, groups = self._span(wall.date()), self._timetables(wall.date(), wall.date())
        able = [
            {id: each for id, each in group.items() if self._takes(each, day, start, any_time)}
            for group in groups
        ]
        if not (all(able) and (any_time or self._is_allowed(groups, day, start))):
            why = NOT_FREE if any_time else self._why_not(groups, day, start)
            raise Refused(joined(" ", [why, *self._nearest(wall)]))
        return Placement(*(self._best_of(group, day, start) for group in able))

    def _takes(self, timetable: Timetable, day: Period, start: datetime, any_time: bool) -> bool:
        if any_time:
            return timetable.is_free(start, self.size)
        return timetable.fits(start, self.size) and self._is_within_share(timetable, day)

    def _is_allowed(self, groups: Groups, day: Period, start: datetime) -> bool:
        """Staff can take any minute, and customers only a time that is offered."""
        return start >= self.earliest - MINUTE if self.by_staff else start in self._offers(groups, day)

    def _best_of(self, able: dict[str | None, Timetable], day: Period, start: datetime) -> str | None:
        """The one that it has already, or else the least busy. One for whom that start leaves no gap comes first."""
        held = (self.moving.resource_id, self.moving.room_id) if self.moving else ()
        return min(
            able,
            key=lambda id: (id not in held, start not in self._starts(able[id], day), able[id].load(day)),
        )

    def _starts(self, timetable: Timetable, day: Period) -> list[datetime]:
        return timetable.starts(day, self.size, self.rules.step_minutes * MINUTE)

    def _offers(self, groups: Groups, day: Period) -> set[datetime]:
        willing = [[each for each in group.values() if self._is_within_share(each, day)] for group in groups]
        proposed = [{start for each in group for start in self._starts(each, day)} for group in willing]
        return {
            start
            for start in set().union(*proposed)
            if start >= self.earliest
            and all(
                start in own or any(each.fits(start, self.size) for each in group)
                for group, own in zip(willing, proposed, strict=True)
            )
        }

    def _is_within_share(self, timetable: Timetable, day: Period) -> bool:
        share = self.db.assistant.section(APPOINTMENTS).unverified_share
        is_limited = self.is_unverified and not self.by_staff and share < 1
        return not is_limited or timetable.admits_unverified(day, self.size, share)

    def _why_not(self, groups: Groups, day: Period, start: datetime) -> Phrase:
        if start < self.earliest:
            return HAS_PASSED if start < now() else TOO_SOON
        if not all(any(each.is_open(start, self.size) for each in group.values()) for group in groups):
            return CLOSED
        free = [[each for each in group.values() if each.fits(start, self.size)] for group in groups]
        is_kept_back = all(free) and any(not self._is_within_share(each, day) for each in chain(*free))
        return ASK_THE_TEAM if is_kept_back else NOT_FREE

    def _nearest(self, wanted: datetime) -> Iterator[Phrase]:
        for day, starts in islice(self.free_days(wanted.date()), 1):
            target = datetime.combine(day, wanted.time())
            nearest = sorted(sorted(starts, key=lambda start: abs(start - target))[:4])
            yield NEAREST.format(day=day, times=", ".join(f"{start:%H:%M}" for start in nearest))

    def _on_the_clock(self, starts: set[datetime]) -> list[datetime]:
        """When the clocks go back, the repeated hour is offered only the first time round."""
        zone = self.db.assistant.settings.timezone
        return sorted(wall for start in starts if instant(wall := wall_clock(start, zone), zone) == start)

    def _span(self, day: date) -> Period:
        return whole_days(day, day, self.db.assistant.settings.timezone)

    def _timetables(self, first: date, last: date) -> Groups:
        givers, rooms = self.candidates.givers, self.candidates.rooms
        ignoring = self.moving.id if self.moving else None
        found = timetables(self.db, self.rules, [*givers, *(rooms or ())], first, last, ignoring)
        if rooms is None:
            return [found]
        of_rooms: dict[str | None, Timetable] = {each.id: found.pop(each.id) for each in rooms}
        return [found, of_rooms]
