"""Who goes next at SQLite's one writer. A request is waiting for its answer, so it goes before a job."""

import asyncio
from collections import deque
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

from gateway.store.base import CAN_WAIT, T, Transaction

LARGEST_BATCH = 64
JOBS_RESUMED_AT_ONCE = 2


@dataclass(slots=True)
class Write:
    work: Callable[[Transaction], Any]
    future: asyncio.Future[Any]
    is_brief: bool
    can_wait: bool
    transaction: Transaction | None = None
    result: Any = None
    error: Exception | None = None

    def resume(self) -> None:
        if self.future.cancelled():
            return
        if self.error:
            self.future.set_exception(self.error)
        else:
            self.future.set_result(self.result)


class WaitingWrites:
    def __init__(self) -> None:
        self._loop = asyncio.get_running_loop()
        self._of_requests: deque[Write] = deque()
        self._of_jobs: deque[Write] = deque()
        self._requests_unanswered = 0
        self._jobs_done: deque[Write] = deque()
        self._resuming: asyncio.Handle | None = None

    def __bool__(self) -> bool:
        return bool(self._of_requests or self._of_jobs)

    def add(self, work: Callable[[Transaction], T], *, is_brief: bool) -> asyncio.Future[T]:
        write = Write(work, self._loop.create_future(), is_brief, CAN_WAIT.get())
        (self._of_jobs if write.can_wait else self._of_requests).append(write)
        self._requests_unanswered += not write.can_wait
        return write.future

    def next_batch(self) -> Iterator[Write]:
        """Jobs' writes until a request has one, then the requests'. Jobs always get one place."""
        for _ in range(LARGEST_BATCH):
            if self._of_jobs:
                yield self._of_jobs.popleft()
            if self._of_requests or not self._of_jobs:
                break
        for _ in range(min(len(self._of_requests), LARGEST_BATCH)):
            yield self._of_requests.popleft()

    def resume(self, batch: list[Write]) -> None:
        for write in batch:
            if write.can_wait:
                self._jobs_done.append(write)
            else:
                self._requests_unanswered -= 1
                write.resume()
        if self._resuming is None:
            self._resume_jobs()

    def _resume_jobs(self) -> None:
        """A few at a time, so that the loop gets to requests between them. While one waits, a few for each commit."""
        for _ in range(min(len(self._jobs_done), JOBS_RESUMED_AT_ONCE)):
            self._jobs_done.popleft().resume()
        goes_on = self._jobs_done and not self._requests_unanswered
        self._resuming = self._loop.call_soon(self._resume_jobs) if goes_on else None
