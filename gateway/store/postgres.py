"""PostgreSQL: a pool of threads, row locks for order, and LISTEN/NOTIFY between replicas."""

import asyncio
import secrets
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor

import sqlalchemy as sa
import structlog

from gateway.live import Hub
from gateway.store.base import Store, StoreUnavailable, T, Transaction, create_engine

log = structlog.get_logger()

WRITERS = 8
READERS = 4
RECONNECT_SECONDS = 1
_NOTIFY = sa.text(
    "SELECT pg_notify('tiergate', :sender || topic) FROM unnest(CAST(:topics AS text[])) AS topic"
)


class PostgresStore(Store):
    def __init__(self, url: sa.URL, hub: Hub) -> None:
        self._url = url
        self._hub = hub
        self._loop = asyncio.get_running_loop()
        self._name = secrets.token_hex(4) + " "
        driver_url = url.set(drivername="postgresql+psycopg")
        self._writing = create_engine(driver_url, pool_size=WRITERS, connect_args={"connect_timeout": 5})
        self._reading = create_engine(
            driver_url,
            pool_size=READERS,
            isolation_level="AUTOCOMMIT",
            connect_args={"connect_timeout": 5, "options": "-c default_transaction_read_only=on"},
        )
        self._writers = ThreadPoolExecutor(WRITERS, "postgres-writer")
        self._readers = ThreadPoolExecutor(READERS, "postgres-reader")

    async def read(self, work: Callable[[Transaction], T], *, is_brief: bool = False) -> T:
        return await self._loop.run_in_executor(self._readers, self._run, self._reading, work)

    async def write(self, work: Callable[[Transaction], T], *, is_brief: bool = False) -> T:
        return await asyncio.shield(self._loop.run_in_executor(self._writers, self._run, self._writing, work))

    async def listen(self) -> None:
        import psycopg

        address = self._url.set(drivername="postgresql").render_as_string(hide_password=False)
        while True:
            try:
                async with await psycopg.AsyncConnection.connect(address, autocommit=True) as connection:
                    await connection.execute("LISTEN tiergate")
                    self._hub.wake_all()  # Signals sent while we were away are lost.
                    async for notice in connection.notifies():
                        if not notice.payload.startswith(self._name):
                            self._hub.publish(notice.payload.partition(" ")[2])
            except psycopg.OperationalError:
                log.warning("database_listener_lost")
                await asyncio.sleep(RECONNECT_SECONDS)

    async def close(self) -> None:
        for threads, engine in ((self._writers, self._writing), (self._readers, self._reading)):
            await asyncio.to_thread(threads.shutdown)
            engine.dispose()

    def _run(self, engine: sa.Engine, work: Callable[[Transaction], T], retries: int = 2) -> T:
        committing = False
        try:
            with engine.begin() as connection:
                transaction = Transaction(connection)
                result = work(transaction)
                if topics := list({topic for topic, _ in transaction.signals}):
                    connection.execute(_NOTIFY, {"sender": self._name, "topics": topics})
                committing = True
        except sa.exc.OperationalError as error:
            # A deadlock or a stale connection left nothing behind. A lost commit may have.
            if retries and not committing:
                return self._run(engine, work, retries - 1)
            raise StoreUnavailable(str(error.orig)) from error
        if transaction.signals or transaction.callbacks:
            self._loop.call_soon_threadsafe(transaction.announce, self._hub)
        return result
