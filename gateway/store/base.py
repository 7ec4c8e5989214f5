"""What the SQLite and PostgreSQL stores have in common."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any, NamedTuple, TypeVar

import orjson
import sqlalchemy as sa
import structlog

from gateway.live import Hub
from gateway.store.prepared import Driver, Row, fetch

log = structlog.get_logger()

T = TypeVar("T")

_ENGINE_OPTIONS: dict[str, Any] = {
    "json_serializer": lambda value: orjson.dumps(value).decode(),
    "json_deserializer": orjson.loads,
    "hide_parameters": True,  # Errors are logged, and parameters hold what people wrote.
}

# True inside a job. No request is waiting for its writes, so under load they can let others go first.
CAN_WAIT = ContextVar("can_wait", default=False)


class StoreUnavailable(Exception):
    """The database could not be reached or written. Work that was being committed may or may not stand."""


class FaultyStatement(Exception):
    """The database is fine, but it refused one statement."""


def raise_if_faulty(error: BaseException) -> None:
    """Drivers call these operational errors too, but that name is kept for when the whole transaction is lost."""
    is_sqlite_fault = getattr(error, "sqlite_errorname", None) in ("SQLITE_ERROR", "SQLITE_READONLY")
    is_over_a_postgres_limit = (getattr(error, "sqlstate", None) or "").startswith("54")
    if is_sqlite_fault or is_over_a_postgres_limit:
        raise FaultyStatement(str(error))


def as_sqlalchemy_raises(sql: str, error: Exception, drivers_errors: type[Exception]) -> Exception:
    raise_if_faulty(error)
    return sa.exc.DBAPIError.instance(sql, None, error, drivers_errors)


def create_engine(url: sa.URL, **options: Any) -> sa.Engine:
    engine = sa.create_engine(url, **_ENGINE_OPTIONS, **options)
    sa.event.listen(engine, "handle_error", lambda context: raise_if_faulty(context.original_exception))
    return engine


class Link(NamedTuple):
    """One connection, as SQLAlchemy has it and as its driver does."""

    connection: sa.Connection
    driver: Driver


class Transaction:
    """A connection, and what to do once its work is durable."""

    __slots__ = ("callbacks", "connection", "driver", "signals")

    def __init__(self, link: Link) -> None:
        self.connection, self.driver = link
        self.signals: list[tuple[str, object]] = []
        self.callbacks: list[Callable[[], object]] = []

    def run(self, work: Callable[["Transaction"], T]) -> T:
        try:
            return work(self)
        except (StopIteration, SystemExit) as error:  # A future cannot carry these, and would never end.
            raise RuntimeError(f"Database work raised {type(error).__name__}.") from error

    def fetch(self, statement: sa.Executable, values: dict[str, Any]) -> Sequence[Row]:
        """Run a statement, and return its rows if it has any."""
        return fetch(self.connection, self.driver, statement, values)

    @contextmanager
    def savepoint(self) -> Iterator[None]:
        """An exception undoes what was done inside, signals and callbacks included."""
        signals, callbacks = len(self.signals), len(self.callbacks)
        self.driver.command("SAVEPOINT step")
        try:
            yield
        except sa.exc.OperationalError:
            raise  # The whole transaction is lost, and its savepoints with it.
        except Exception:
            self.driver.command("ROLLBACK TO step")
            self.driver.command("RELEASE step")
            del self.signals[signals:], self.callbacks[callbacks:]
            raise
        self.driver.command("RELEASE step")

    def announce(self, hub: Hub) -> None:
        """Runs on the event loop, after the commit."""
        for topic, signal in self.signals:
            hub.publish(topic, signal)
        for callback in self.callbacks:
            try:
                callback()
            except Exception:  # The commit stands, and others may be waiting to hear of it.
                log.exception("after_commit_failed")
        self.callbacks.clear()  # They refer to this transaction, and a cycle would wait for the collector.


class Store(ABC):
    """Work is brief if it only finds or changes a few rows by their keys. It may then run on the event loop."""

    @abstractmethod
    async def read(self, work: Callable[[Transaction], T], *, is_brief: bool = False) -> T:
        """Run `work` on a read-only connection."""

    @abstractmethod
    async def write(self, work: Callable[[Transaction], T], *, is_brief: bool = False) -> T:
        """Run `work` atomically and durably. Cancelling the caller does not stop it.

        It may be run again after a deadlock, so it must change nothing but the database.
        """

    @abstractmethod
    async def listen(self) -> None:
        """Relay other processes' changes to the hub, until cancelled."""

    @abstractmethod
    async def close(self) -> None: ...
