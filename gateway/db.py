"""A transaction bound to one assistant."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import AbstractContextManager
from functools import cache
from typing import TYPE_CHECKING, Any

import sqlalchemy as sa
from sqlalchemy.dialects import postgresql, sqlite

from gateway import events
from gateway.clock import now
from gateway.errors import NotFound
from gateway.ids import new_id, new_ids
from gateway.live import CHANGED
from gateway.policy import Origin
from gateway.store.base import Transaction
from gateway.store.bulk import among, insert_rows, update_rows
from gateway.store.planning import measure_if_stale
from gateway.store.prepared import Row as Row

if TYPE_CHECKING:
    from gateway.assistant import Assistant
    from gateway.notices import Notice
    from gateway.search.postings import Backlog

Select = sa.Select[*tuple[Any, ...]]
Condition = sa.ColumnElement[bool]

_MANY_ROWS = 50
_ADVISORY_LOCK = sa.text("SELECT pg_advisory_xact_lock(hashtextextended(:tenant || ' ' || :name, 0))")


def ours(table: sa.FromClause) -> Condition:
    """Keeps a statement to the assistant of whichever `Db` runs it."""
    return table.c.assistant == sa.bindparam("tenant")


def lookup(table: sa.Table, *columns: str) -> Select:
    """A reusable query for an assistant's rows by some columns: `db.one(query, column=value)`.

    Building a statement costs more than running it, so busy paths keep theirs in a constant.
    """
    return sa.select(table).where(ours(table), *(table.c[name] == sa.bindparam(name) for name in columns))


class Db:
    __slots__ = ("_transaction", "assistant", "backlog", "cause", "connection", "is_silent", "origin")

    def __init__(self, transaction: Transaction, assistant: "Assistant") -> None:
        self._transaction = transaction
        self.connection = transaction.connection
        self.assistant = assistant
        self.origin: Origin | None = None  # Of the call being run, if any.
        self.cause: tuple[str, ...] = ()  # What led to that call, so that loops can be seen.
        self.is_silent = False  # An import records the past, so it sets nothing off.
        self.backlog: Backlog | None = None  # An import indexes its new records last.

    @property
    def is_postgres(self) -> bool:
        return self.connection.dialect.name == "postgresql"

    def run(self, statement: sa.Executable, /, **values: Any) -> sa.CursorResult[*tuple[Any, ...]]:
        """Run a statement that uses `ours`, or that is already kept to one of this assistant's rows."""
        return self.connection.execute(statement, {"tenant": self.assistant.id, **values})

    def one(self, statement: sa.Executable, /, **values: Any) -> Row | None:
        return next(iter(self.all(statement, **values)), None)

    def all(self, statement: sa.Executable, /, **values: Any) -> Sequence[Row]:
        return self._transaction.fetch(statement, {"tenant": self.assistant.id, **values})

    def select(self, table: sa.Table, *conditions: Condition) -> Select:
        return sa.select(table).where(ours(table), *conditions)

    def find(self, table: sa.Table, id: str, *, lock: bool = False) -> Row | None:
        return self.one(_by_id(table, lock), id=id)

    def find_all(self, table: sa.Table, ids: Iterable[str]) -> dict[str, Row]:
        return {row.id: row for row in self.all(_by_ids(table), ids=ids)}

    def get(self, table: sa.Table, id: str, *, lock: bool = False) -> Row:
        row = self.find(table, id, lock=lock)
        if row is None:
            raise NotFound
        return row

    def insert(self, table: sa.Table, /, **values: Any) -> str:
        row = self._new_row(table, values)
        self._transaction.fetch(_insert(table), row)
        return str(row["id"])

    def insert_many(self, table: sa.Table, rows: Sequence[Mapping[str, Any]], /, **alike: Any) -> list[str]:
        """Insert rows that all name the same columns, and return their ids. Keywords give values that they share."""
        if not rows:
            return []
        given = {name: [row[name] for row in rows] for name in rows[0] if name != "assistant"}
        if "id" not in given:
            given["id"] = new_ids(table.info["id_prefix"], len(rows))
        defaults = {
            each.name: each.default.arg for each in table.c if isinstance(each.default, sa.ColumnDefault)
        }
        usual = {**defaults, "created_at": now(), **alike, "assistant": self.assistant.id}
        shared = {name: value for name, value in usual.items() if name not in given}
        insert_rows(self.connection, table, list(given), list(zip(*given.values(), strict=True)), **shared)
        self.note_growth(table, len(rows))
        return given["id"]

    def note_growth(self, table: sa.Table, rows: int) -> None:
        """Or PostgreSQL would go on with the plans that it made for a small table."""
        if self.is_postgres and rows >= _MANY_ROWS:
            measure_if_stale(self.connection, table, self.assistant.id)

    def insert_if_new(self, table: sa.Table, /, **values: Any) -> str | None:
        """Insert, unless a unique index already holds such a row."""
        statement = _insert_if_new(table, self.is_postgres)
        return next(
            (row.id for row in self._transaction.fetch(statement, self._new_row(table, values))), None
        )

    def update(self, table: sa.Table, id: str, /, **values: Any) -> None:
        self.all(_update(table), row_id=id, **values)

    def update_many(self, table: sa.Table, changes: Mapping[str, Mapping[str, Any]]) -> None:
        """Takes each row's new values, by its id."""
        update_rows(self.connection, table, self.assistant.id, changes)

    def update_where(self, table: sa.Table, /, *conditions: Condition, **values: Any) -> int:
        return self.run(sa.update(table).where(ours(table), *conditions).values(**values)).rowcount

    def delete(self, table: sa.Table, *conditions: Condition) -> int:
        return self.run(sa.delete(table).where(ours(table), *conditions)).rowcount

    def lock(self, name: str) -> None:
        """Hold a name until the transaction ends. SQLite has one writer, so there it is held already."""
        if self.is_postgres:
            self.run(_ADVISORY_LOCK, name=name)

    def savepoint(self) -> AbstractContextManager[None]:
        return self._transaction.savepoint()

    def after_commit(self, callback: Callable[[], object]) -> None:
        self._transaction.callbacks.append(callback)

    def publish(self, topic: str, signal: object = CHANGED) -> None:
        """After the commit, wake this topic's subscribers. Those on other replicas get `CHANGED`."""
        self._transaction.signals.append((topic, signal))

    def emit(self, kind: str, /, **data: Any) -> None:
        """Announce an event. What its listeners store commits with the change that caused it."""
        if not self.is_silent:
            events.emit(self, kind, data)

    def notify(self, notice: "Notice") -> None:
        """Tell the members of the team who may see it."""
        from gateway import notices  # It stands on the team and the jobs, which stand on this module.

        notices.send(self, notice)

    def _new_row(self, table: sa.Table, values: Mapping[str, Any]) -> dict[str, Any]:
        row = {"created_at": now(), **values, "assistant": self.assistant.id}
        if "id" not in row:
            row["id"] = new_id(table.info["id_prefix"])
        return row


@cache
def _by_id(table: sa.Table, lock: bool) -> Select:
    query = lookup(table, "id")
    return query.with_for_update(key_share=True) if lock else query


@cache
def _by_ids(table: sa.Table) -> Select:
    return lookup(table).where(among(table.c.id, "ids"))


@cache
def _insert(table: sa.Table) -> sa.Insert:
    return sa.insert(table)


@cache
def _insert_if_new(table: sa.Table, is_postgres: bool) -> sa.Executable:
    statement = postgresql.insert(table) if is_postgres else sqlite.insert(table)
    return statement.on_conflict_do_nothing().returning(table.c.id)


@cache
def _update(table: sa.Table) -> sa.Update:
    return sa.update(table).where(ours(table), table.c.id == sa.bindparam("row_id"))
