"""Statements straight to libpq, whose call gives up Python's lock once. A cursor does so several times."""

from collections.abc import Sequence
from typing import Any

import psycopg
from psycopg.adapt import PyFormat, Transformer
from psycopg.errors import InFailedSqlTransaction, error_from_result
from psycopg.pq import ConnStatus, ExecStatus
from psycopg.pq.abc import PGresult

from gateway.store.base import as_sqlalchemy_raises

MOST_PREPARED = 1000  # The server keeps a plan for each, and one for each mix of small and large numbers.


class PostgresDriver:
    def __init__(self, connection: psycopg.Connection[Any]) -> None:
        connection.prepare_threshold = None  # Its own upkeep would drop the statements prepared here.
        self._libpq = connection.pgconn
        self._values = Transformer(connection)
        self._names: dict[tuple[str, object], bytes] = {}

    def command(self, sql: str) -> None:
        try:
            result = self._checked(self._libpq.exec_(sql.encode()))
            if sql == "COMMIT" and result.command_status != b"COMMIT":
                raise InFailedSqlTransaction("A statement had failed, so nothing was committed.")
        except psycopg.Error as error:
            raise as_sqlalchemy_raises(sql, error, psycopg.Error) from error

    def rows(self, sql: str, parameters: list[Any]) -> Sequence[Sequence[Any]]:
        values = self._values
        try:
            dumped: Sequence[Any] = values.dump_sequence(parameters, [PyFormat.AUTO] * len(parameters))
            name = self._names.get((sql, values.types)) or self._prepare(sql, values.types)
            result = self._checked(self._libpq.exec_prepared(name, dumped, values.formats))
            if not result.ntuples:
                return ()
            values.set_pgresult(result)
            return values.load_rows(0, result.ntuples, tuple)
        except psycopg.Error as error:
            raise as_sqlalchemy_raises(sql, error, psycopg.Error) from error

    def columns(self) -> list[tuple[str, int | None]]:
        result = self._values.pgresult
        assert result is not None
        return [((result.fname(at) or b"").decode(), result.ftype(at)) for at in range(result.nfields)]

    def _prepare(self, sql: str, types: Sequence[int] | None) -> bytes:
        if len(self._names) >= MOST_PREPARED:
            self.command("DEALLOCATE ALL")
            self._names.clear()
        name = b"tiergate_%d" % len(self._names)
        self._checked(self._libpq.prepare(name, sql.encode(), types))
        self._names[sql, types] = name
        return name

    def _checked(self, result: PGresult) -> PGresult:
        if result.status in (ExecStatus.TUPLES_OK, ExecStatus.COMMAND_OK):
            return result
        if self._libpq.status == ConnStatus.BAD:
            raise psycopg.OperationalError(self._libpq.get_error_message())
        raise error_from_result(result)
