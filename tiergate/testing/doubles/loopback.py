"""What the doubles of a business's other systems share: a loopback server, and faults on demand."""

from abc import ABC, abstractmethod
from collections import deque
from dataclasses import dataclass
from typing import Any, Self

import aiohttp
from aiohttp import web

from gateway.web import Handler


class ErrorAnswer(Exception):
    """An error, as the real API would give it."""

    def __init__(self, status: int, body: Any) -> None:
        super().__init__(body)
        self.status, self.body = status, body


@dataclass(frozen=True)
class _Fault:
    method: str
    status: int | None  # None hangs up.
    after_acting: bool


class Loopback(ABC):
    """A server on a free port of this machine, with a client for the webhooks that it sends."""

    url = ""

    async def __aenter__(self) -> Self:
        self._runner = web.AppRunner(self.application(), access_log=None)
        await self._runner.setup()
        await web.TCPSite(self._runner, "127.0.0.1", 0).start()
        self.url = f"http://127.0.0.1:{self._runner.addresses[0][1]}"
        self.http = aiohttp.ClientSession()
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.http.close()
        await self.stop()

    async def stop(self) -> None:
        """From now on, nothing can connect."""
        if self._runner.server:
            await self._runner.cleanup()

    @abstractmethod
    def application(self) -> web.Application: ...


class ConnectionDouble(Loopback):
    """Enter it, and put its `settings` under `connections`. `rejected` holds the requests that were malformed."""

    def __init__(self) -> None:
        self.requests: list[str] = []
        self.rejected: list[str] = []
        self._faults: deque[_Fault] = deque()

    def application(self) -> web.Application:
        app = web.Application(middlewares=[self._serve])
        app.add_routes(self.routes())
        return app

    def fail(
        self, method: str, status: int | None = None, *, after_acting: bool = False, times: int = 1
    ) -> None:
        """The next requests of that method get `status`, or with none lose their connection."""
        self._faults += [_Fault(method, status, after_acting)] * times

    def recover(self) -> None:
        self._faults.clear()

    def require(self, condition: object, message: str) -> None:
        if not condition:
            self.rejected.append(message)
            raise self.error(400, message)

    @property
    @abstractmethod
    def settings(self) -> dict[str, Any]: ...

    @abstractmethod
    def routes(self) -> list[web.RouteDef]: ...

    @abstractmethod
    def error(self, status: int, message: str) -> ErrorAnswer: ...

    async def handle(self, request: web.Request, handler: Handler) -> web.StreamResponse:
        return await handler(request)

    @web.middleware
    async def _serve(self, request: web.Request, handler: Handler) -> web.StreamResponse:
        self.requests.append(f"{request.method} {request.path}")
        fault = self._faults.popleft() if self._faults and self._faults[0].method == request.method else None
        try:
            if fault is None:
                return await self.handle(request, handler)
            if fault.after_acting:
                await self.handle(request, handler)
            if fault.status is None and request.transport:
                request.transport.abort()
            raise self.error(fault.status or 500, "Scripted failure")
        except ErrorAnswer as answer:
            return web.json_response(answer.body, status=answer.status)
