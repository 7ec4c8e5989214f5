"""Many rows in few statements.

`executemany` is no good for this: it takes Python's lock again for every row, so beside a busy event loop a
thousand rows would hold the database for seconds.
"""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from itertools import chain
from typing import Any

import orjson
import sqlalchemy as sa
from sqlalchemy.ext.compiler import compiles
from sqlalchemy.sql.compiler import SQLCompiler
from sqlalchemy.sql.functions import FunctionElement

_SIZES = (512, 64, 8, 1)  # Rows in a statement. With few sizes, each stays prepared.


def listed(values: Iterable[object]) -> str:
    """Any number of values as one parameter, for `each_of`."""
    return orjson.dumps(list(values)).decode()


def each_of(parameter: str, is_postgres: bool) -> str:
    """SQL for a table with a `value` for each of a `listed` parameter's."""
    return (
        f"json_array_elements_text(CAST(:{parameter} AS json))" if is_postgres else f"json_each(:{parameter})"
    )


def among(column: sa.ColumnElement[str], parameter: str) -> sa.ColumnElement[bool]:
    """The column's text is one of the parameter's, which may be any number.

    Unlike `in_`, it is one statement with one plan for every length. Shown a long list, either database would
    rather read all of an assistant's rows.
    """
    return _Among(column, sa.bindparam(parameter, type_=_Listed)).as_comparison(1, 2)


class _Listed(sa.TypeDecorator[Iterable[str]]):
    impl = sa.Text
    cache_ok = True

    def process_bind_param(self, value: Iterable[str] | None, dialect: sa.Dialect) -> str:
        return listed(value or ())


class _Among(FunctionElement[bool]):
    inherit_cache = True


@compiles(_Among)
def _write_among(element: _Among, compiler: SQLCompiler, **options: Any) -> str:
    column, values = (compiler.process(each, **options) for each in element.clauses)
    if compiler.dialect.name == "postgresql":
        return f"{column} = ANY(ARRAY(SELECT json_array_elements_text(CAST({values} AS json))))"
    return f"{column} IN (SELECT value FROM json_each({values}))"


def insert_rows(
    connection: sa.Connection,
    table: sa.Table,
    columns: Sequence[str],
    rows: Sequence[Sequence[object]],
    /,
    **shared: object,
) -> None:
    """Each row has the shared values, and its own for the columns. Python-side defaults are not filled in."""
    if not rows:
        return
    dialect = connection.dialect
    quote = dialect.identifier_preparer.quote
    target = f"{quote(table.name)} ({', '.join(map(quote, [*shared, *columns]))})"
    [alike] = _adapted(dialect, table, list(shared), [tuple(shared.values())])
    rows = _adapted(dialect, table, columns, rows)
    if dialect.name == "postgresql":
        _copy(connection, f"COPY {target} FROM STDIN", [(*alike, *row) for row in rows])
        return
    insert, marks = f"INSERT INTO {target} SELECT {'?,' * len(alike)} *", f"({','.join('?' * len(columns))})"
    done = 0
    for size in _SIZES:
        while len(rows) - done >= size:
            values = tuple(chain(alike, *rows[done : done + size]))
            connection.exec_driver_sql(f"{insert} FROM (VALUES {','.join([marks] * size)})", values)
            done += size


def update_rows(
    connection: sa.Connection, table: sa.Table, assistant: str, changes: Mapping[str, Mapping[str, object]]
) -> None:
    """One statement for each set of columns that change together."""
    dialect, by_columns = connection.dialect, defaultdict(list)
    for id, values in changes.items():
        if values:
            by_columns[tuple(values)].append({"id": id, **values})
    target = dialect.identifier_preparer.quote(table.name)
    if dialect.name == "postgresql":
        source, given = f"json_populate_recordset(CAST(NULL AS {target}), CAST(:rows AS json))", "given.{}"
    else:
        source, given = "json_each(:rows)", "json_extract(given.value, '$.{}')"
    for columns, rows in by_columns.items():
        for name in columns:
            if isinstance(kind := table.c[name].type, sa.TypeDecorator):
                for row in rows:
                    row[name] = kind.process_bind_param(row[name], dialect)
        statement = (
            f"UPDATE {target} SET {', '.join(f'{name} = {given.format(name)}' for name in columns)}"
            f" FROM {source} AS given WHERE {target}.id = {given.format('id')}"
            f" AND {target}.assistant || '' = :tenant"  # So written, no planner starts from the assistant.
        )
        connection.execute(sa.text(statement), {"rows": listed(rows), "tenant": assistant})


def _adapted(
    dialect: sa.Dialect, table: sa.Table, columns: Sequence[str], rows: Sequence[Sequence[object]]
) -> Sequence[Sequence[object]]:
    adapters = [table.c[name].type.dialect_impl(dialect).bind_processor(dialect) for name in columns]
    if not any(adapters):
        return rows
    by_column = zip(adapters, zip(*rows, strict=True), strict=True)
    return list(zip(*(map(adapt, values) if adapt else values for adapt, values in by_column), strict=True))


def _copy(connection: sa.Connection, statement: str, rows: Sequence[Sequence[object]]) -> None:
    import psycopg

    cursor: Any = connection.connection.cursor()
    try:
        with cursor, cursor.copy(statement) as copy:
            for row in rows:
                copy.write_row(row)
    except psycopg.Error as error:  # As SQLAlchemy would raise it, so that a deadlock is tried again.
        raise sa.exc.DBAPIError.instance(statement, None, error, psycopg.Error) from error
