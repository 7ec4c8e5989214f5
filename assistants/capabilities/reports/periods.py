"""A run of days on the business's clock, and figures added up for each of them."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date, timedelta
from functools import cached_property
from itertools import pairwise
from typing import Annotated, Any, Self

import sqlalchemy as sa
from pydantic import Field

from gateway.clock import now
from gateway.days import Day, day_of, start_of, within
from gateway.db import Condition, Db, Select, ours
from gateway.errors import InvalidArguments
from gateway.language import Phrase

USUAL_DAYS = 30
MOST_DAYS = 366

Since = Annotated[Day | None, Field(description=f"By default, the last {USUAL_DAYS} days.")]

_DAY_MICROSECONDS = 86_400 * 10**6

BAD_PERIOD = Phrase(
    "A period ends on or after its first day, and has at most {most} days.",
    "Un período termina en su primer día o después, y tiene {most} días como máximo.",
    "Um período termina no primeiro dia ou depois, e tem no máximo {most} dias.",
).format(most=MOST_DAYS)


@dataclass(frozen=True)
class Period:
    db: Db
    since: date
    until: date

    @classmethod
    def of(cls, db: Db, since: date | None, until: date | None) -> Self:
        today = day_of(db.assistant, now())
        until = until or max(today, since or today)
        since = since or until - timedelta(days=USUAL_DAYS - 1)
        if not 0 <= (until - since).days < MOST_DAYS:
            raise InvalidArguments(BAD_PERIOD)
        return cls(db, since, until)

    @cached_property
    def days(self) -> list[date]:
        return [self.since + timedelta(days=each) for each in range((self.until - self.since).days + 1)]

    def select(self, moment: sa.Column[Any], *columns: Any) -> Select:
        """From the rows whose `moment` is in the period."""
        conditions = (ours(moment.table), *within(self.db.assistant, moment, self.since, self.until))
        return sa.select(*columns).select_from(moment.table).where(*conditions)

    def tally(
        self, moment: sa.Column[Any], *conditions: Condition | sa.TextClause, of: Any = 1, by: Any = ""
    ) -> "Tally":
        """Counts rows, or adds up `of`, for each day and each value of `by`."""
        return self.tallies(moment, *conditions, of=[of], by=by)[0]

    def tallies(
        self, moment: sa.Column[Any], *conditions: Condition | sa.TextClause, of: Sequence[Any], by: Any = ""
    ) -> list["Tally"]:
        number, days = self._day_number(moment), self.days
        groups = [number] if isinstance(by, str) else [number, by]
        query = self.select(moment, number, groups[-1], *map(sa.func.sum, of)).where(*conditions)
        tallies = [Tally() for _ in of]
        for index, key, *sums in self.db.all(query.group_by(*groups)):
            for tally, amount in zip(tallies, sums, strict=True):
                tally.days[days[index]][by if isinstance(by, str) else key] += int(amount or 0)
        return tallies

    @cached_property
    def _bounds(self) -> list[tuple[int, int]]:
        """When each day starts and ends, as instants are stored."""
        days = (*self.days, self.until + timedelta(days=1))
        return list(pairwise(int(start_of(self.db.assistant, day).timestamp()) * 10**6 for day in days))

    def _day_number(self, moment: sa.Column[Any]) -> sa.ColumnElement[Any]:
        """A row's place in `days`, by arithmetic alone, so that neither database needs to know about zones."""

        def number(value: int) -> sa.ColumnElement[int]:  # PostgreSQL cannot group by what has parameters.
            return sa.literal_column(str(value), sa.BigInteger)

        at = sa.type_coerce(moment, sa.BigInteger)
        runs: list[tuple[Condition, sa.ColumnElement[Any]]] = []
        was_whole = False
        for index, (start, end) in enumerate(self._bounds):
            is_whole = end - start == _DAY_MICROSECONDS  # Unless the clocks change in it.
            if not (is_whole and was_whole):
                days_since = (at - number(start)) // number(_DAY_MICROSECONDS) if is_whole else number(0)
                runs.append((at >= number(start), number(index) + days_since))
            was_whole = is_whole
        return sa.case(*reversed(runs))


class Tally:
    def __init__(self) -> None:
        self.days: dict[date, Counter[str]] = defaultdict(Counter)

    @property
    def by_key(self) -> Counter[str]:
        whole: Counter[str] = Counter()
        for day in self.days.values():
            whole.update(day)
        return whole

    @property
    def total(self) -> int:
        return self.by_key.total()

    def on(self, day: date) -> int:
        return self.days[day].total()
