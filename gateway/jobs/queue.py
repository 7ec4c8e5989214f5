"""Jobs are queued in the caller's transaction. A lease is a token and a later `run_at`, so it expires by itself."""

import secrets
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import TYPE_CHECKING, Any

import sqlalchemy as sa

from gateway.clock import after, now
from gateway.db import Db, lookup, ours
from gateway.store.schema import Instant, Json, index, optional, required, table

if TYPE_CHECKING:
    from gateway.assistant import Assistant

jobs = table(
    "jobs",
    "job",
    required("kind", sa.Text),
    optional("key", sa.Text),
    required("payload", Json),
    required("run_at", Instant),
    required("tries", sa.Integer),
    optional("lease", sa.Text),
    index("assistant", "kind", "key", unique=True),
    index("kind", "run_at"),
)

_HELD = lookup(jobs, "id", "lease").with_for_update()
_FINISH = (
    sa.delete(jobs)
    .where(ours(jobs), jobs.c.id == sa.bindparam("id"), jobs.c.lease == sa.bindparam("lease"))
    .returning(jobs.c.id)
)


class LeaseLost(Exception):
    """The job was cancelled, or another worker has it now. Commit nothing more for it."""


@dataclass(slots=True)
class Job:
    id: str
    kind: "JobKind"
    key: str
    payload: dict[str, Any]
    tries: int  # Counts this one, and those that ended in a crash.
    lease: str
    is_urgent: bool = False
    released: bool = False
    head_start: Any = None  # What the process that queued the job already had in hand.


@dataclass(frozen=True)
class JobKind:
    """`run` may be repeated after a crash. When it returns the job is done; when it raises, it is tried later."""

    name: str
    run: Callable[["Assistant", Job], Awaitable[None]]
    at_once: int = 32  # In one process.
    most_tries: int | None = 10
    every: timedelta | None = None  # Runs by itself this often, for each assistant.


def new_lease() -> str:
    return secrets.token_hex(8)


def enqueue(
    db: Db,
    kind: JobKind,
    payload: dict[str, Any] | None = None,
    *,
    key: str | None = None,
    at: datetime | None = None,
    is_urgent: bool = False,
) -> Job | None:
    """Queue a job, unless one of this kind and key is queued or running. Returns it if this process starts it now.

    An urgent one starts however many of its kind are running, and its writes go before other jobs'.
    """
    worker = db.assistant.gateway.worker
    may_start = kind.name in worker.accepting if is_urgent else worker.has_room(kind)
    lease = new_lease() if at is None and may_start else None
    run_at = after(worker.lease_seconds) if lease else at or now()
    payload = payload or {}
    id = db.insert_if_new(
        jobs, kind=kind.name, key=key, payload=payload, run_at=run_at, tries=1 if lease else 0, lease=lease
    )
    if id is None:
        return None
    if lease is None:
        db.after_commit(lambda: worker.expect(run_at))
        return None
    job = Job(id, kind, key or "", payload, 1, lease, is_urgent)
    db.after_commit(lambda: worker.start(db.assistant, job))
    return job


def cancel(db: Db, kind: JobKind, key: str) -> None:
    db.delete(jobs, jobs.c.kind == kind.name, jobs.c.key == key)


def hold(db: Db, job: Job) -> None:
    """Lets this transaction commit only while the job is still ours."""
    if db.one(_HELD, id=job.id, lease=job.lease) is None:
        raise LeaseLost


def renew(db: Db, job: Job) -> None:
    """Hold a job that has made progress and goes on: earlier crashes no longer count against it."""
    hold(db, job)
    db.update(jobs, job.id, tries=1)
    db.after_commit(lambda: setattr(job, "tries", 1))


def finish(db: Db, job: Job) -> None:
    """End the job together with the rest of this transaction."""
    if db.one(_FINISH, id=job.id, lease=job.lease) is None:
        raise LeaseLost
    _release(db, job)


def postpone(db: Db, job: Job, until: datetime, *, afresh: bool = False) -> None:
    """Give the job back, to be run again later. `afresh` forgets its tries."""
    hold(db, job)
    db.update(jobs, job.id, run_at=until, lease=None, tries=0 if afresh else job.tries, payload=job.payload)
    _release(db, job)
    db.after_commit(lambda: db.assistant.gateway.worker.expect(until))


def _release(db: Db, job: Job) -> None:
    db.after_commit(lambda: setattr(job, "released", True))
