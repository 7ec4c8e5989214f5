"""The gateway behind HTTP."""

import asyncio
import socket
import sys
from collections.abc import AsyncIterator, Coroutine, Iterable
from contextlib import asynccontextmanager
from typing import Any, TypeVar

from aiohttp import web
from aiohttp.typedefs import Middleware

from gateway.runtime import Gateway
from gateway.web import GATEWAY, LARGEST_BODY, add_response_headers, failures_as_json
from tiergate.migrations import migrate

T = TypeVar("T")

BACKLOG = 2048


def listen_on(host: str, port: int) -> socket.socket:
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    return socket.create_server((host, port), family=family, backlog=BACKLOG)


@asynccontextmanager
async def opened(gateway: Gateway, *, serving: bool = False) -> AsyncIterator[Gateway]:
    await asyncio.to_thread(migrate, gateway.settings.database_url)
    async with gateway.open(serving=serving):
        yield gateway


@asynccontextmanager
async def serving(
    gateway: Gateway,
    listener: socket.socket,
    more_routes: Iterable[web.AbstractRouteDef] = (),
    more_middlewares: Iterable[Middleware] = (),
) -> AsyncIterator[None]:
    app = web.Application(middlewares=[failures_as_json, *more_middlewares], client_max_size=LARGEST_BODY)
    app[GATEWAY] = gateway
    app.on_response_prepare.append(add_response_headers)
    app.add_routes([*(route for part in gateway.parts for route in part.routes), *more_routes])
    _observe(gateway, app)
    # Cancelling a handler whose client has left frees its stream. Turns and commands run apart from handlers.
    runner = web.AppRunner(app, access_log=None, handler_cancellation=True, shutdown_timeout=2)
    async with opened(gateway, serving=True):
        await runner.setup()
        site = web.SockSite(runner, listener, backlog=BACKLOG)
        await site.start()
        try:
            yield
        finally:
            await site.stop()
            await gateway.drain()
            await runner.cleanup()


def _observe(gateway: Gateway, app: web.Application) -> None:
    from tiergate.operations.spans import record_spans

    record_spans(gateway)
    if token := gateway.settings.metrics_token:
        from tiergate.operations.metrics import Metrics

        Metrics(gateway, token.get_secret_value()).add_to(app)


def run(work: Coroutine[Any, Any, T]) -> T:
    if sys.platform == "win32":
        # psycopg's listener cannot use the default loop there.
        with asyncio.Runner(loop_factory=asyncio.SelectorEventLoop) as runner:
            return runner.run(work)
    import uvloop

    return uvloop.run(work)
