"""PostgreSQL: a connection for each of a few threads, row locks for order, and LISTEN/NOTIFY between replicas."""

import asyncio
import secrets
import threading
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from typing import Any, cast

import sqlalchemy as sa
import structlog

from gateway.live import Hub
from gateway.store.base import CAN_WAIT, Link, Store, StoreUnavailable, T, Transaction, create_engine

log = structlog.get_logger()

# Jobs write through their own connections, so no backlog of theirs stands before a request or the team's turn.
WRITERS, JOB_WRITERS, READERS = 5, 3, 4
RETRIES = 2
RECONNECT_SECONDS = 1
SILENT_SECONDS = 15  # The system itself would wait up to two hours for a host that has vanished.
ABANDONED_SECONDS = 60  # So long may a replica that has frozen or vanished keep others from its rows.
_READ_ONLY = "25006"
_NOTIFY = sa.text(
    "SELECT pg_notify('tiergate', :sender || topic) FROM unnest(CAST(:topics AS text[])) AS topic"
)


class PostgresStore(Store):
    def __init__(self, url: sa.URL, hub: Hub) -> None:
        self._url = url = url.set(drivername="postgresql+psycopg", query={**_timeouts(), **url.query})
        self._hub = hub
        self._loop = asyncio.get_running_loop()
        self._name = secrets.token_hex(4) + " "
        patience = f"idle_in_transaction_session_timeout = '{ABANDONED_SECONDS}s'"
        self._writers = _Threads(url, WRITERS, "writer", patience)
        self._job_writers = _Threads(url, JOB_WRITERS, "job-writer", patience)
        self._readers = _Threads(url, READERS, "reader", "default_transaction_read_only = on")

    async def read(self, work: Callable[[Transaction], T], *, is_brief: bool = False) -> T:
        return await self._readers.run(work)

    async def write(self, work: Callable[[Transaction], T], *, is_brief: bool = False) -> T:
        writers = self._job_writers if CAN_WAIT.get() else self._writers
        return await asyncio.shield(writers.run(partial(self._commit, work)))

    async def listen(self) -> None:
        import psycopg

        _, address = self._url.get_dialect()().create_connect_args(self._url)
        while True:
            try:
                async with await psycopg.AsyncConnection.connect(**address, autocommit=True) as connection:
                    await connection.execute("LISTEN tiergate")
                    self._hub.wake_all()  # Signals sent while we were away are lost.
                    async for notice in connection.notifies():
                        if not notice.payload.startswith(self._name):
                            self._hub.publish(notice.payload.partition(" ")[2])
            except psycopg.OperationalError:
                log.warning("database_listener_lost")
                await asyncio.sleep(RECONNECT_SECONDS)

    async def close(self) -> None:
        for threads in (self._writers, self._job_writers, self._readers):
            await threads.close()

    def _commit(self, work: Callable[[Transaction], T], transaction: Transaction) -> T:
        transaction.driver.command("BEGIN")
        try:
            result = work(transaction)
            if topics := list({topic for topic, _ in transaction.signals}):
                transaction.fetch(_NOTIFY, {"sender": self._name, "topics": topics})
        except sa.exc.OperationalError:
            raise  # The connection is closed for it.
        except BaseException as error:
            transaction.driver.command("ROLLBACK")
            cause = getattr(error, "orig", error)
            if getattr(cause, "sqlstate", None) == _READ_ONLY:  # After a failover, another host takes writes.
                raise sa.exc.OperationalError(None, None, cause) from error
            raise
        try:
            transaction.driver.command("COMMIT")
        except sa.exc.OperationalError as error:  # It may stand, so the work is not tried again.
            raise StoreUnavailable(str(error.orig)) from error
        if transaction.signals or transaction.callbacks:
            self._loop.call_soon_threadsafe(transaction.announce, self._hub)
        return result


def _timeouts() -> dict[str, str]:
    return {
        "connect_timeout": "5",
        "keepalives_idle": str(SILENT_SECONDS // 3),
        "keepalives_interval": str(SILENT_SECONDS // 3),
        "keepalives_count": "2",
        "tcp_user_timeout": str(SILENT_SECONDS * 1000),
    }


class _Threads:
    """Each has a connection of its own, and makes another when that one fails."""

    def __init__(self, url: sa.URL, size: int, name: str, setting: str) -> None:
        self._engine = create_engine(
            url,
            isolation_level="AUTOCOMMIT",  # Transactions are begun by hand.
            poolclass=sa.NullPool,
        )
        self._setting = setting
        self._threads = ThreadPoolExecutor(size, f"postgres-{name}")
        self._links: dict[int, Link] = {}

    def run(self, work: Callable[[Transaction], T]) -> asyncio.Future[T]:
        return asyncio.get_running_loop().run_in_executor(self._threads, self._try, work, RETRIES)

    async def close(self) -> None:
        await asyncio.to_thread(self._threads.shutdown)
        for link in self._links.values():
            link.connection.invalidate()

    def _try(self, work: Callable[[Transaction], T], retries: int) -> T:
        thread = threading.get_ident()
        try:
            if thread not in self._links:
                self._links[thread] = self._connect()
            return Transaction(self._links[thread]).run(work)
        except sa.exc.OperationalError as error:  # A deadlock or a stale connection left nothing behind.
            if link := self._links.pop(thread, None):
                link.connection.invalidate()
            if not retries:
                raise StoreUnavailable(str(error.orig)) from error
        return self._try(work, retries - 1)

    def _connect(self) -> Link:
        from gateway.store.postgres_driver import PostgresDriver  # psycopg is slow to import.

        connection = self._engine.connect()
        connection.begin()  # It sends nothing, and keeps SQLAlchemy from rolling back after an error of its own.
        connection.exec_driver_sql(f"SET {self._setting}")
        return Link(connection, PostgresDriver(cast(Any, connection.connection.driver_connection)))
