"""When one person or room can take a booking. No database, no clock."""

from dataclasses import dataclass, field
from datetime import datetime, timedelta
from typing import NamedTuple

from assistants.capabilities.appointments.periods import MINUTE, Period, held_by, length, shared, without

_ROUND_TIME = 5 * MINUTE


class Length(NamedTuple):
    work: timedelta
    buffer: timedelta = timedelta()  # Kept free afterwards. It may run past closing time.

    def taken_from(self, start: datetime) -> Period:
        return Period(start, start + self.work + self.buffer)


@dataclass
class Timetable:
    open: list[Period]  # In order, with no two touching.
    busy: list[Period] = field(default_factory=list)
    unverified: list[Period] = field(default_factory=list)  # The part of `busy` that nobody vouches for.

    def is_open(self, start: datetime, size: Length) -> bool:
        return held_by(self.open, Period(start, start + size.work))

    def is_free(self, start: datetime, size: Length) -> bool:
        return not any(map(size.taken_from(start).overlaps, self.busy))

    def fits(self, start: datetime, size: Length) -> bool:
        return self.is_open(start, size) and self.is_free(start, size)

    def starts(self, day: Period, size: Length, step: timedelta) -> list[datetime]:
        """The times to offer on a day: each step from opening, and as soon as something else ends."""
        found: set[datetime] = set()
        for period in filter(day.overlaps, self.open):
            first = max(period.start, day.start)
            for gap in self._gaps(Period(first, min(period.end, day.end + size.work)), size):
                last = min(gap.end - size.work, day.end - MINUTE)
                soonest = gap.start + (first - gap.start) % _ROUND_TIME
                on_step = gap.start + (first - gap.start) % step
                steps = (on_step + number * step for number in range((last - on_step) // step + 1))
                found.update(each for each in (soonest, *steps) if each <= last)
        return sorted(found)

    def admits_unverified(self, day: Period, size: Length, share: float) -> bool:
        """Past the first of a day, such bookings get only a share of the time that everyone else has left."""
        taken = length(shared(self.unverified, [day]))
        if not taken:
            return True
        gaps = (gap for period in shared(self.open, [day]) for gap in self._gaps(period, size))
        return taken + size.work + size.buffer <= share * (taken + length(gaps))

    def load(self, day: Period) -> timedelta:
        return length(shared(self.busy, [day]))

    def _gaps(self, period: Period, size: Length) -> list[Period]:
        """Where the work fits, with its buffer clear of whatever comes next."""
        near = Period(period.start, period.end + size.buffer)
        holes = (Period(start - size.buffer, end) for start, end in filter(near.overlaps, self.busy))
        return [gap for gap in without([period], holes) if gap.end - gap.start >= size.work]
