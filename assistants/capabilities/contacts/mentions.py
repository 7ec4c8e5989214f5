"""Finds the rows that mention a person in tables with no index for that, such as the audit log.

Every row has to be read, so that is done before the erasure takes its locks. The erasure then reads only the rows that
were found, and those written since.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Self

import sqlalchemy as sa

from assistants.capabilities.contacts.traces import Traces
from gateway.clock import now
from gateway.db import Condition, Db, Row, ours
from gateway.store.bulk import among

ROWS_AT_ONCE = 2000
STILL_BEING_WRITTEN = timedelta(minutes=15)  # A turn's row is filled in well after it is made.


@dataclass(frozen=True)
class Place:
    table: sa.Table
    columns: Sequence[str]
    rows: Condition | None = None

    def ids(self, db: Db, *conditions: Condition) -> list[str]:
        query = sa.select(self.table.c.id).where(ours(self.table), *conditions)
        return [id for (id,) in db.all(query if self.rows is None else query.where(self.rows))]

    def mentioning(self, db: Db, traces: Traces, ids: Sequence[str]) -> Iterator[tuple[str, bool]]:
        """Those of the ids that mention them, and whether each is surely about them."""
        texts = (sa.cast(self.table.c[name], sa.Text) for name in self.columns)
        query = sa.select(self.table.c.id, *texts).where(ours(self.table), among(self.table.c.id, "ids"))
        for start in range(0, len(ids), ROWS_AT_ONCE):
            for id, *cells in db.all(query, ids=ids[start : start + ROWS_AT_ONCE]):
                text = " ".join(filter(None, cells))
                if (is_about := traces.is_about(text)) or traces.names(text):
                    yield id, is_about


@dataclass(frozen=True)
class Survey:
    traces: Traces
    begun_at: datetime
    found: dict[sa.Table, list[str]]

    @classmethod
    def of(cls, db: Db, traces: Traces, places: Sequence[Place]) -> Self:
        return cls(
            traces,
            now(),
            {each.table: [id for id, _ in each.mentioning(db, traces, each.ids(db))] for each in places},
        )

    def rows_in(self, db: Db, place: Place) -> Iterator[tuple[Row, bool]]:
        """Each row that mentions them now, locked, and whether it is surely about them."""
        table = place.table
        written_at = table.c.get("updated_at", table.c.created_at)
        recent = place.ids(db, written_at > self.begun_at - STILL_BEING_WRITTEN)
        found = dict(place.mentioning(db, self.traces, [*self.found[table], *recent]))
        return ((row, is_about) for id, is_about in found.items() if (row := db.find(table, id, lock=True)))
