"""Statements straight to the `sqlite3` module, which keeps them prepared."""

import sqlite3
from collections.abc import Sequence
from typing import Any

from gateway.store.base import as_sqlalchemy_raises


class SqliteDriver:
    def __init__(self, connection: sqlite3.Connection) -> None:
        self._cursor = connection.cursor()

    def command(self, sql: str) -> None:
        self.rows(sql, [])

    def rows(self, sql: str, parameters: list[Any]) -> Sequence[Sequence[Any]]:
        try:
            return self._cursor.execute(sql, parameters).fetchall()
        except sqlite3.Error as error:
            raise as_sqlalchemy_raises(sql, error, sqlite3.Error) from error

    def columns(self) -> list[tuple[str, int | None]]:
        return [(name, None) for name, *_ in self._cursor.description]
