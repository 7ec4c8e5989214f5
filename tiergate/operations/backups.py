"""A backup is one SQLite file, whichever database it was taken from, and can be restored into either."""

import os
import sqlite3
import tempfile
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import NamedTuple

import sqlalchemy as sa

from gateway.jobs.queue import jobs
from gateway.store.base import FaultyStatement, create_engine
from gateway.store.bulk import insert_rows
from gateway.store.schema import metadata
from tiergate.migrations import migrate, revision_of, revisions

ROWS_AT_ONCE = 2048
FILES_AT_ONCE = 8
BUSY_SECONDS = 30


class CannotCopy(Exception):
    pass


class Copied(NamedTuple):
    rows: int
    left_out: list[str]  # Tables that are not Tiergate's.


def back_up(database: sa.URL, path: Path) -> list[str]:
    """The database as it stood at one moment, while servers go on writing. Returns the tables left out."""
    if path.exists():
        raise CannotCopy(f"{path} is already there. Choose another name.")
    with _explained("The backup failed"):
        path.parent.mkdir(parents=True, exist_ok=True)
        # The name is given only to a file that is whole and on the disk.
        with tempfile.TemporaryDirectory(prefix=".unfinished-", dir=path.parent) as folder:
            draft, left_out = Path(folder, path.name), []
            if database.get_backend_name() == "sqlite":
                _snapshot(Path(database.database or ""), draft)
            else:
                left_out = _copy(database, _url_of(draft)).left_out
            with draft.open("rb+") as file:
                os.fsync(file.fileno())
            draft.rename(path)
    return left_out


def restore(path: Path, database: sa.URL) -> Copied:
    """Fill an empty database, whole or not at all. A file from an earlier release is upgraded in a copy."""
    with _explained("Nothing was restored"), tempfile.TemporaryDirectory() as folder:
        _require_unused(path)
        _snapshot(path, copy := Path(folder, "restoring.db"))
        migrate(_url_of(copy))
        return _copy(_url_of(copy), database)


def _url_of(path: Path) -> sa.URL:
    return sa.URL.create("sqlite", database=str(path))


@contextmanager
def _explained(what: str) -> Iterator[None]:
    try:
        yield
    except (sa.exc.DBAPIError, sqlite3.Error, FaultyStatement, OSError) as error:
        cause = str(getattr(error, "orig", error)).splitlines()[0]  # Later lines quote rows.
        raise CannotCopy(f"{what}: {cause}") from None


def _require_unused(path: Path) -> None:
    """What a server wrote to it from now on would be left behind. While one has it open, it has a log beside it."""
    if Path(f"{path.resolve()}-wal").exists():
        with closing(sqlite3.connect(path, timeout=0)) as connection:
            try:
                connection.executescript("PRAGMA locking_mode=EXCLUSIVE; BEGIN EXCLUSIVE; ROLLBACK")
            except sqlite3.OperationalError as error:
                if error.sqlite_errorname.startswith("SQLITE_BUSY"):
                    raise CannotCopy(f"{path} is in use. Stop its server first.") from None
                raise


def _snapshot(source: Path, target: Path) -> None:
    if not source.is_file():
        raise CannotCopy(f"There is no database at {source}.")
    with closing(sqlite3.connect(source, timeout=BUSY_SECONDS)) as connection:
        if not connection.execute("SELECT 1 FROM sqlite_master WHERE name = 'conversations'").fetchone():
            raise CannotCopy(f"{source} is not a Tiergate database.")
        target.touch(mode=0o600)
        connection.execute("VACUUM INTO ?", [str(target)])


def _copy(source: sa.URL, target: sa.URL) -> Copied:
    one_moment = {} if source.get_backend_name() == "sqlite" else {"isolation_level": "REPEATABLE READ"}
    with create_engine(source, poolclass=sa.NullPool, **one_moment).connect() as reader:
        if revision_of(reader) != revisions()[-1]:
            raise CannotCopy(
                "This database is empty, or another release wrote it. Back it up with that release."
            )
        migrate(target)
        with create_engine(target, poolclass=sa.NullPool).begin() as writer:
            names = sa.inspect(writer).get_table_names()
            tables = [each for each in metadata.sorted_tables if each.name in names]
            _require_empty(writer, tables)
            rows = sum(_copy_table(reader, writer, each) for each in tables)
            if writer.dialect.name == "postgresql":
                _carry_on_numbering(writer, tables)
                writer.exec_driver_sql("ANALYZE")
        return Copied(rows, sorted(set(sa.inspect(reader).get_table_names()) - set(names)))


def _require_empty(writer: sa.Connection, tables: list[sa.Table]) -> None:
    """And keep it so until the commit."""
    if writer.dialect.name == "postgresql":
        names = ", ".join(map(writer.dialect.identifier_preparer.format_table, tables))
        writer.exec_driver_sql(f"LOCK TABLE {names} IN EXCLUSIVE MODE")
    writer.execute(sa.delete(jobs).where(jobs.c.key == "routine"))  # A server that only started leaves these.
    if used := [each.name for each in tables if writer.execute(sa.select(sa.exists(each.select()))).scalar()]:
        raise CannotCopy(
            f"{writer.engine.url.render_as_string()} already holds data ({', '.join(used[:3])}), and was left as"
            " it is. Point `database` in the config at a new one."
        )


def _copy_table(reader: sa.Connection, writer: sa.Connection, table: sa.Table) -> int:
    query = table.select()
    if any(key.references(table) for key in table.foreign_keys):
        query = query.order_by(table.c.created_at)  # A row is older than those that refer to it.
    holds_files = any(isinstance(each.type, sa.LargeBinary) and not each.nullable for each in table.c)
    count = 0
    result = reader.execute(query.execution_options(yield_per=FILES_AT_ONCE if holds_files else ROWS_AT_ONCE))
    for rows in result.partitions():
        insert_rows(writer, table, table.c.keys(), rows)
        count += len(rows)
    return count


def _carry_on_numbering(writer: sa.Connection, tables: list[sa.Table]) -> None:
    for table in tables:
        if (column := table.autoincrement_column) is not None:
            sequence = sa.func.pg_get_serial_sequence(table.name, column.name)
            writer.execute(sa.select(sa.func.setval(sequence, sa.func.max(column))))
