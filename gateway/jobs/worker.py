"""Runs jobs. The process that queues one starts it; polling picks up what is timed or was left behind."""

import asyncio
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from datetime import datetime, timedelta
from functools import partial
from typing import TYPE_CHECKING

import sqlalchemy as sa
import structlog

from gateway.clock import after, now
from gateway.db import Db, Row
from gateway.jobs.queue import Job, JobKind, LeaseLost, enqueue, finish, jobs, new_lease, postpone
from gateway.live import CHANGED, Subscription
from gateway.store.base import CAN_WAIT, StoreUnavailable, Transaction
from gateway.store.bulk import among

if TYPE_CHECKING:
    from gateway.assistant import Assistant
    from gateway.runtime import Gateway

log = structlog.get_logger()

POLL_SECONDS = 1.0
LONGEST_BACKOFF_SECONDS = 600
_ELSEWHERE = timedelta(minutes=10)  # How long a job waits when its assistant is not in this config.

_IS_DUE = jobs.c.run_at <= sa.bindparam("now")
_DUE = (
    sa.select(jobs)
    .where(jobs.c.kind == sa.bindparam("kind"), _IS_DUE)
    .order_by(jobs.c.run_at)
    .limit(sa.bindparam("room"))
    .with_for_update(skip_locked=True)
)
_CHANGE = sa.update(jobs).where(jobs.c.id == sa.bindparam("job"))


@contextmanager
def _outlasting_trouble() -> Iterator[None]:
    """If one of the worker's loops ended, the server would look well and leave its jobs undone."""
    try:
        yield
    except StoreUnavailable as error:
        log.warning("database_unavailable", error=str(error))
    except Exception:
        log.exception("worker_failed")


class Worker:
    def __init__(self, gateway: "Gateway", kinds: Iterable[JobKind]) -> None:
        self._gateway = gateway
        self._kinds = {kind.name: kind for kind in kinds}
        self._any_due = sa.select(
            *(
                sa.exists().where(jobs.c.kind == name, _IS_DUE).label(f"due_{at}")
                for at, name in enumerate(self._kinds)
            )
        )
        self.lease_seconds = gateway.settings.lease_seconds
        self.accepting: set[str] = set()
        self._running: dict[asyncio.Task[None], Job] = {}
        self._load: Counter[str] = Counter()
        self._alarm = Subscription()

    def has_room(self, kind: JobKind) -> bool:
        return kind.name in self.accepting and self._load[kind.name] < kind.at_once

    def start(self, assistant: "Assistant", job: Job) -> None:
        task = asyncio.create_task(self._run(assistant, job))
        self._running[task] = job
        self._load[job.kind.name] += 1
        task.add_done_callback(self._forget)

    def expect(self, moment: datetime) -> None:
        """Poll at that moment, if it comes before the next poll."""
        if (seconds := (moment - now()).total_seconds()) < POLL_SECONDS:
            asyncio.get_running_loop().call_later(max(seconds, 0) + 0.001, self._alarm.put, CHANGED)

    async def poll(self) -> None:
        """Take on every kind of job, until cancelled."""
        CAN_WAIT.set(True)
        self.accepting = set(self._kinds)
        has_routines = False
        while True:
            if not has_routines:
                with _outlasting_trouble():
                    await self._schedule_all_routines()
                    has_routines = True
            with _outlasting_trouble():
                await self.run_due()
            await self._alarm.take(POLL_SECONDS)

    async def run_due(self) -> bool:
        """Start what is due. False if nothing was."""
        store = self._gateway.store
        if kinds := await store.read(self._kinds_due, is_brief=True):
            await store.write(partial(self._claim, kinds))
        return bool(kinds)

    async def keep_leases(self) -> None:
        while True:
            await asyncio.sleep(self.lease_seconds / 3)
            if self._running:
                with _outlasting_trouble():
                    await self._move(list(self._running.values()), run_at=after(self.lease_seconds))

    async def idle(self) -> None:
        """Wait until no job is running here."""
        while self._running:
            await asyncio.wait(list(self._running))

    async def drain(self, seconds: float) -> None:
        """Let running jobs end, then hand the rest back so that another process resumes them at once."""
        self.accepting = set()
        with suppress(TimeoutError):
            await asyncio.wait_for(self.idle(), seconds)
        if unfinished := dict(self._running):
            for task in unfinished:
                task.cancel()
            await asyncio.wait(unfinished)
            with suppress(StoreUnavailable):
                await self._move(list(unfinished.values()), run_at=now(), lease=None, tries=jobs.c.tries - 1)

    async def _move(self, held: list[Job], **values: object) -> None:
        ours = sa.select(jobs.c.id).where(among(jobs.c.id, "ids"), among(jobs.c.lease, "leases"))
        which = {"ids": [job.id for job in held], "leases": [job.lease for job in held]}
        # A locked row is being committed by its own job; waiting for it could deadlock.
        statement = (
            sa.update(jobs).where(jobs.c.id.in_(ours.with_for_update(skip_locked=True))).values(**values)
        )
        await self._gateway.store.write(lambda transaction: transaction.fetch(statement, which))

    async def _schedule_all_routines(self) -> None:
        writes = (each.write(self._schedule_routines) for each in self._gateway.assistants.values())
        for error in filter(None, await asyncio.gather(*writes, return_exceptions=True)):
            raise error

    def _schedule_routines(self, db: Db) -> None:
        for kind in self._kinds.values():
            if kind.every:
                enqueue(db, kind, key="routine", at=now() + min(kind.every, timedelta(minutes=1)))

    def _kinds_due(self, transaction: Transaction) -> list[JobKind]:
        [found] = transaction.fetch(self._any_due, {"now": now()})
        kinds = zip(self._kinds.values(), found, strict=True)
        return [kind for kind, is_due in kinds if is_due and self.has_room(kind)]

    def _claim(self, kinds: list[JobKind], transaction: Transaction) -> None:
        for kind in kinds:
            wanted = {"kind": kind.name, "now": now(), "room": max(kind.at_once - self._load[kind.name], 0)}
            self._lease(transaction, kind, transaction.fetch(_DUE, wanted))

    def _lease(self, transaction: Transaction, kind: JobKind, rows: Sequence[Row]) -> None:
        for row in rows:
            assistant = self._gateway.assistants.get(row.assistant)
            if assistant is None:
                transaction.fetch(_CHANGE, {"job": row.id, "run_at": now() + _ELSEWHERE})
                continue
            job = Job(row.id, kind, row.key or "", row.payload, row.tries + 1, new_lease())
            leased = {"run_at": after(self.lease_seconds), "tries": job.tries, "lease": job.lease}
            transaction.fetch(_CHANGE, {"job": row.id, **leased})
            transaction.callbacks.append(partial(self.start, assistant, job))

    async def _run(self, assistant: "Assistant", job: Job) -> None:
        CAN_WAIT.set(not job.is_urgent)
        # Without the database the lease runs out, and the job is tried again then.
        with suppress(LeaseLost, StoreUnavailable):
            if job.kind.most_tries and job.tries > job.kind.most_tries:
                log.error("job_abandoned", assistant=assistant.id, kind=job.kind.name, job=job.id)
            elif not await self._succeeds(assistant, job):
                await assistant.jot_down(
                    postpone, job, after(min(2 ** min(job.tries, 10), LONGEST_BACKOFF_SECONDS))
                )
            if job.released:
                return
            if job.kind.every:
                await assistant.jot_down(postpone, job, now() + job.kind.every, afresh=True)
            else:
                await assistant.jot_down(finish, job)

    async def _succeeds(self, assistant: "Assistant", job: Job) -> bool:
        try:
            await job.kind.run(assistant, job)
        except (LeaseLost, StoreUnavailable):
            raise
        except Exception:
            log.exception("job_failed", assistant=assistant.id, kind=job.kind.name, job=job.id)
            return False
        return True

    def _forget(self, task: asyncio.Task[None]) -> None:
        kind = self._running.pop(task).kind
        if self._load[kind.name] >= kind.at_once:
            self._alarm.put(CHANGED)  # More of this kind may be waiting for room.
        self._load[kind.name] -= 1
