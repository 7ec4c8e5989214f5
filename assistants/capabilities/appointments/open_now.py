"""Whether the business is open now."""

from dataclasses import dataclass
from datetime import datetime

from assistants.capabilities.appointments.hours import open_periods
from assistants.capabilities.appointments.periods import DAY
from assistants.capabilities.appointments.rules import closures_of, closures_since, rules_of
from gateway.clock import now
from gateway.db import Db

_DAYS_LOOKED_AHEAD = (8, 366)  # The second is only for a long closure.


@dataclass(frozen=True)
class Opening:
    is_open: bool
    opens_at: datetime | None = None  # While closed: when that ends, if it does within a year.


def opening(db: Db) -> Opening | None:
    """None if the business has not said what its hours are."""
    week, zone, moment = rules_of(db).hours, db.assistant.settings.timezone, now()
    if not any(week.values()):
        return None
    today = moment.astimezone(zone).date()
    closures = closures_of(closures_since(db, today - DAY), None)
    for days in _DAYS_LOOKED_AHEAD:
        for start, end in open_periods(week, closures, zone, today, today + days * DAY):
            if moment < end:
                return Opening(True) if start <= moment else Opening(False, start)
    return Opening(False)
