"""SQLite: one writing connection, which commits whatever is waiting in one go, and a few readers."""

import asyncio
import sqlite3
import threading
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextvars import Context
from typing import cast

import sqlalchemy as sa

from gateway.live import Hub
from gateway.store.base import Link, Store, StoreUnavailable, T, Transaction, create_engine
from gateway.store.sqlite_driver import SqliteDriver
from gateway.store.waiting import WaitingWrites, Write

READERS = 4
BUSY_SECONDS = 30
LISTEN_SECONDS = 0.5
RETRY_SECONDS = 0.002
SLICE_SECONDS = 0.002  # How long a batch keeps the event loop before it looks for new requests.
_ERASE_FOR_GOOD = "secure_delete=ON"  # Or an erased person could still be read in the file's free pages.
_ROOM_FOR_IMPORTS = ("cache_size=-65536", "temp_store=MEMORY")  # 64 MB of cache, and savepoints in memory.
# A process's writes wait while it folds the log into the database. So the log is short, and an import folds its own.
_SHORT_LOG = "wal_autocheckpoint=400"


class SqliteStore(Store):
    """Brief work runs on the event loop: a thread would wait for Python's lock after every statement."""

    def __init__(self, url: sa.URL, hub: Hub) -> None:
        self._hub = hub
        self._loop = asyncio.get_running_loop()
        self._engine = create_engine(
            url,
            isolation_level="AUTOCOMMIT",  # Transactions are begun by hand, as IMMEDIATE.
            poolclass=sa.NullPool,
            connect_args={"timeout": BUSY_SECONDS, "check_same_thread": False, "cached_statements": 512},
        )
        self._connections: list[sa.Connection] = []
        self._writer = self._connect(
            "journal_mode=WAL",
            "synchronous=FULL",
            "foreign_keys=ON",
            _ERASE_FOR_GOOD,
            *_ROOM_FOR_IMPORTS,
            _SHORT_LOG,
            "busy_timeout=0",
        )
        self._driver = _raw(self._writer.connection)
        self._writers_thread = ThreadPoolExecutor(1, "sqlite-writer")
        self._waiting = WaitingWrites()
        self._writing: asyncio.Task[None] | None = None
        self._is_closed = False
        self._loops_reader = self._connect("query_only=ON")
        self._reader = threading.local()
        self._readers = ThreadPoolExecutor(READERS, "sqlite-reader", self._connect_reader)

    async def read(self, work: Callable[[Transaction], T], *, is_brief: bool = False) -> T:
        try:
            if is_brief:
                return Transaction(self._loops_reader).run(work)
            return await self._loop.run_in_executor(
                self._readers, lambda: Transaction(self._reader.link).run(work)
            )
        except sa.exc.OperationalError as error:
            raise StoreUnavailable(str(error.orig)) from error

    async def write(self, work: Callable[[Transaction], T], *, is_brief: bool = False) -> T:
        if self._is_closed:
            raise StoreUnavailable("The database has been closed.")
        result = self._waiting.add(work, is_brief=is_brief)
        if self._writing is None or self._writing.done():
            self._writing = self._loop.create_task(self._keep_writing(), context=Context())
        return await result

    async def listen(self) -> None:
        def version(_: Transaction) -> object:
            # It moves only when a connection other than the writer commits.
            return self._driver.execute("PRAGMA data_version").fetchone()

        seen = await self.write(version, is_brief=True)
        while True:
            await asyncio.sleep(LISTEN_SECONDS)
            try:
                latest = await self.write(version, is_brief=True)
            except StoreUnavailable:
                continue
            if latest != seen:
                seen = latest
                self._hub.wake_all()

    async def close(self) -> None:
        self._is_closed = True
        if self._writing:
            await self._writing
        for threads in (self._writers_thread, self._readers):
            await asyncio.to_thread(threads.shutdown)
        for connection in self._connections:
            connection.close()

    def _connect(self, *pragmas: str) -> Link:
        connection = self._engine.connect()
        for pragma in pragmas:
            connection.exec_driver_sql(f"PRAGMA {pragma}").close()
        self._connections.append(connection)
        return Link(connection, SqliteDriver(_raw(connection)))

    def _connect_reader(self) -> None:
        self._reader.link = self._connect("query_only=ON")

    async def _keep_writing(self) -> None:
        while self._waiting:
            batch = await self._commit_a_batch()
            for write in batch:
                if write.transaction and not write.error:
                    write.transaction.announce(self._hub)
            self._waiting.resume(batch)
            await asyncio.sleep(0)  # Their answers go out before the next batch takes the loop.

    async def _commit_a_batch(self) -> list[Write]:
        """One sync to disk serves the whole batch, and a savepoint keeps each write's failure its own."""
        batch: list[Write] = []
        try:
            await self._begin()
            slice_ends = time.monotonic() + SLICE_SECONDS
            for write in self._waiting.next_batch():
                batch.append(write)
                if write.is_brief:
                    self._attempt(write)
                else:
                    await self._loop.run_in_executor(self._writers_thread, self._attempt, write)
                if write.can_wait and time.monotonic() > slice_ends:
                    await asyncio.sleep(0)
                    slice_ends = time.monotonic() + SLICE_SECONDS
            await self._loop.run_in_executor(self._writers_thread, self._driver.execute, "COMMIT")
        except (sqlite3.Error, sa.exc.OperationalError) as cause:
            self._driver.rollback()
            batch = batch or list(self._waiting.next_batch())
            for write in batch:
                write.error = StoreUnavailable(str(cause))
        return batch

    async def _begin(self) -> None:
        """SQLite's own wait slows to ten tries a second, and would miss the gaps in another process's import."""
        deadline = time.monotonic() + BUSY_SECONDS
        while True:
            try:
                self._driver.execute("BEGIN IMMEDIATE")
                return
            except sqlite3.OperationalError as error:
                if not error.sqlite_errorname.startswith("SQLITE_BUSY") or time.monotonic() > deadline:
                    raise
            await asyncio.sleep(RETRY_SECONDS)

    def _attempt(self, write: Write) -> None:
        self._driver.execute("SAVEPOINT work")
        write.transaction = Transaction(self._writer)
        try:
            write.result = write.transaction.run(write.work)
        except sa.exc.OperationalError:
            raise
        except Exception as error:
            write.error = error
            self._driver.execute("ROLLBACK TO work")
        self._driver.execute("RELEASE work")


def _raw(connection: sa.Connection) -> sqlite3.Connection:
    return cast(sqlite3.Connection, connection.connection.driver_connection)
