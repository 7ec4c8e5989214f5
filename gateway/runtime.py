"""The running gateway: every assistant, and what they share."""

import asyncio
from collections.abc import AsyncIterator, Coroutine, Mapping, Sequence
from contextlib import AsyncExitStack, asynccontextmanager
from typing import TYPE_CHECKING, Any, Self, TypeVar

from gateway.assistant import Assistant
from gateway.executor.cache import QueryCache
from gateway.jobs.worker import Worker
from gateway.live import Hub
from gateway.observing import Observer
from gateway.outgoing import Outgoing
from gateway.parts import Part
from gateway.settings import AssistantSettings, GatewaySettings
from gateway.store import open_store
from gateway.store.base import Store

if TYPE_CHECKING:
    from gateway.conversations.turn import Responder

T = TypeVar("T")

DRAIN_SECONDS = 20


class Gateway:
    # Set while it is open.
    store: Store

    def __init__(
        self,
        settings: GatewaySettings,
        assistants: Mapping[str, AssistantSettings],
        parts: Sequence[Part],
        responder: "Responder",
    ) -> None:
        self.settings = settings
        self.parts = parts
        self.responder = responder
        self.channels = {part.channel.name: part.channel for part in parts if part.channel}
        self.proofs = {kind: resolve for part in parts for kind, resolve in part.proofs.items()}
        self.labellers = {prefix: part for part in parts for prefix in part.labels}
        self.suggestions = {name: each for part in parts for name, each in part.suggestions.items()}
        self.words = {name: word for part in parts for name, word in part.words.items()}
        self.events = {kind.name: kind for part in parts for kind in part.events}
        self.observers: list[Observer] = []
        self.hub = Hub()
        self.cache = QueryCache()
        self.outgoing = Outgoing()
        self.worker = Worker(self, (kind for part in parts for kind in part.jobs))
        self.assistants = {id: Assistant(self, id, each) for id, each in assistants.items()}
        self.drain_seconds: float = DRAIN_SECONDS
        self.is_serving = False
        self.closing = False
        self._tasks: set[asyncio.Task[Any]] = set()

    @asynccontextmanager
    async def open(self, *, serving: bool) -> AsyncIterator[Self]:
        """Connect. Only a gateway that is serving looks for jobs; a shell command leaves them to the server."""
        self.is_serving = serving
        async with AsyncExitStack() as stack:
            self.store = open_store(self.settings.database_url, self.hub)
            stack.push_async_callback(self.store.close)
            stack.push_async_callback(self.outgoing.close)
            for part in self.parts:
                if part.lifespan:
                    await stack.enter_async_context(part.lifespan(self))
            routines = [
                self.worker.keep_leases(),
                *([self.worker.poll(), self.store.listen()] if serving else []),
            ]
            stack.push_async_callback(_cancel, [asyncio.create_task(routine) for routine in routines])
            stack.push_async_callback(self.drain)
            yield self

    async def drain(self) -> None:
        """Take on no more work, let what is running end, and close the streams."""
        await self.worker.drain(self.drain_seconds)
        if self._tasks:
            await asyncio.wait(self._tasks, timeout=self.drain_seconds)
        await _cancel(list(self._tasks))
        self.closing = True
        self.hub.wake_all()

    async def shield(self, work: Coroutine[Any, Any, T]) -> T:
        """Carry work through even if whoever asked for it goes away."""
        task = asyncio.create_task(work)
        self._tasks.add(task)
        task.add_done_callback(self._tasks.discard)
        return await asyncio.shield(task)


async def _cancel(tasks: list[asyncio.Task[Any]]) -> None:
    for task in tasks:
        task.cancel()
    await asyncio.gather(*tasks, return_exceptions=True)
