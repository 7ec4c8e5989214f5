"""The gateway behind HTTP."""

import asyncio
import gc
import signal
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


async def until_stopped() -> None:
    gc.freeze()  # What was loaded at start-up lives for good, so the collector need not walk it.
    # A collection stalls every request while it walks the running turns, so most are small and full ones rare.
    gc.set_threshold(4_000, 1, 200)
    # The database's threads wait this long for a busy loop, after each statement.
    sys.setswitchinterval(0.001)
    _allow_many_connections()
    stopped = asyncio.Event()
    loop = asyncio.get_running_loop()
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, lambda *_: loop.call_soon_threadsafe(stopped.set))
    await stopped.wait()


def _allow_many_connections() -> None:
    """Each open widget holds one, and most systems start a process with room for about a thousand."""
    if sys.platform == "linux":
        import resource

        most = resource.getrlimit(resource.RLIMIT_NOFILE)[1]
        resource.setrlimit(resource.RLIMIT_NOFILE, (most, most))


def run(work: Coroutine[Any, Any, T]) -> T:
    if sys.platform == "win32":
        # psycopg's listener cannot use the default loop there.
        with asyncio.Runner(loop_factory=asyncio.SelectorEventLoop) as runner:
            return runner.run(work)
    import uvloop

    return uvloop.run(work)
