"""A statement that is used again is compiled once and then handed straight to the driver.

SQLAlchemy's work around each execution costs several times what a database takes to find a row by its key.
"""

from collections.abc import Callable, Mapping, Sequence
from typing import Any, Protocol
from weakref import WeakKeyDictionary

import sqlalchemy as sa
from sqlalchemy.engine import result_tuple
from sqlalchemy.sql.compiler import SQLCompiler

Row = sa.Row[*tuple[Any, ...]]
Convert = Callable[[Any], Any]

_REQUIRED = object()


class Driver(Protocol):
    """The connection under SQLAlchemy's. It raises the errors that SQLAlchemy would."""

    def command(self, sql: str) -> None:
        """Run one that begins or ends a transaction or a savepoint."""

    def rows(self, sql: str, parameters: list[Any]) -> Sequence[Sequence[Any]]: ...

    def columns(self) -> list[tuple[str, int | None]]:
        """The names and type codes of the last rows."""


class _Prepared:
    def __init__(self, compiled: SQLCompiler, types: Mapping[str, sa.types.TypeEngine[Any]]) -> None:
        self._dialect, self._types = compiled.dialect, types
        self._sql, names = _with_positions(compiled)
        binds = [compiled.binds[name] for name in names]
        self._parameters = [
            (name, _REQUIRED if bind.required else bind.effective_value)
            for name, bind in zip(names, binds, strict=True)
        ]
        self._encoders = _by_position(
            [bind.type.dialect_impl(self._dialect).bind_processor(self._dialect) for bind in binds]
        )
        self._decoders: list[tuple[int, Convert]] = []
        self._row: Callable[[Sequence[Any]], Row] | None = None

    def rows(self, driver: Driver, values: Mapping[str, Any]) -> list[Row]:
        parameters = [
            values[name] if own is _REQUIRED else values.get(name, own) for name, own in self._parameters
        ]
        fetched = driver.rows(self._sql, _converted(parameters, self._encoders))
        if not fetched:
            return []
        row = self._row or self._describe(driver.columns())
        if self._decoders:
            fetched = [_converted(list(each), self._decoders) for each in fetched]
        return list(map(row, fetched))

    def _describe(self, columns: list[tuple[str, int | None]]) -> Callable[[Sequence[Any]], Row]:
        """Only the database knows the columns of a statement that is given as text."""
        self._decoders = _by_position(
            [
                kind.dialect_impl(self._dialect).result_processor(self._dialect, code)
                for kind, (_, code) in zip(self._types.values(), columns, strict=False)
            ]
        )
        self._row = result_tuple(list(self._types) or [name for name, _ in columns])
        return self._row


# By statement, then by database and the names of its values. None: it has to go through SQLAlchemy.
_seen: WeakKeyDictionary[sa.Executable, dict[tuple[str, ...], _Prepared | None]] = WeakKeyDictionary()


def fetch(
    connection: sa.Connection, driver: Driver, statement: sa.Executable, values: dict[str, Any]
) -> Sequence[Row]:
    forms = _seen.get(statement)
    if forms is None:
        _seen[statement] = {}  # Most are built for one use, which is not worth compiling for.
    else:
        form = (connection.dialect.name, *values)
        if form not in forms:
            forms[form] = _prepare(statement, connection.dialect, list(values))
        if prepared := forms[form]:
            return prepared.rows(driver, values)
    result = connection.execute(statement, values)
    return result.all() if result.returns_rows else ()


def _prepare(statement: sa.Executable, dialect: sa.Dialect, names: list[str]) -> _Prepared | None:
    if isinstance(statement, sa.TextClause):
        compiled = statement.compile(dialect=dialect)
        return None if compiled.post_compile_params else _Prepared(compiled, {})
    if not isinstance(statement, sa.Select | sa.Insert | sa.Update | sa.Delete):
        return None
    compiled = statement.compile(dialect=dialect, column_keys=names)
    columns = {str(name): column for name, column in statement.exported_columns.items()}
    needs_more_than_values = (
        compiled.post_compile_params or compiled.literal_execute_params or compiled.prefetch
    )
    has_plain_names = len(columns) == len(statement.exported_columns) and all(
        isinstance(each, sa.Column | sa.Label) for each in columns.values()
    )
    if needs_more_than_values or not has_plain_names:
        return None
    return _Prepared(compiled, {name: column.type for name, column in columns.items()})


def _with_positions(compiled: SQLCompiler) -> tuple[str, list[str]]:
    """The SQL as the database itself takes it, and the names of its parameters in order."""
    if compiled.positiontup is not None:
        return compiled.string, compiled.positiontup
    names = list(dict.fromkeys(compiled.bind_names.values()))
    marks = {compiled.escaped_bind_names.get(name, name): f"${at}" for at, name in enumerate(names, 1)}
    return compiled.string % marks, names


def _by_position(converters: list[Convert | None]) -> list[tuple[int, Convert]]:
    return [(position, convert) for position, convert in enumerate(converters) if convert]


def _converted(values: list[Any], converters: list[tuple[int, Convert]]) -> list[Any]:
    for position, convert in converters:
        values[position] = convert(values[position])
    return values
