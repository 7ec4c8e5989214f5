"""Puts the MCP SDK's ASGI application behind an aiohttp route."""

import asyncio
from collections.abc import Awaitable, Callable, MutableMapping
from importlib import import_module
from typing import Any

from aiohttp import web

from channels.api import calling
from gateway.assistant import Assistant
from gateway.identity.speaker import Speaker
from gateway.web import read_body

Message = MutableMapping[str, Any]
Application = Callable[
    [Message, Callable[[], Awaitable[Message]], Callable[[Message], Awaitable[None]]], Awaitable[None]
]

ROUTES = web.RouteTableDef()


@ROUTES.route("*", "/mcp/{assistant}")
@calling.signed_in("mcp")
async def serve_mcp(request: web.Request, assistant: Assistant, speaker: Speaker) -> web.Response:
    # The SDK takes most of a second to import, so that waits for its first request and stays off the loop.
    module = await asyncio.to_thread(import_module, "channels.api.mcp.server")
    return await _answer(module.Exchange(assistant, speaker), request)


async def _answer(application: Application, request: web.Request) -> web.Response:
    """Every answer is one JSON document, so nothing has to stream."""
    incoming: asyncio.Queue[Message] = asyncio.Queue()  # After the body, reading it waits for good.
    incoming.put_nowait({"type": "http.request", "body": await read_body(request)})
    sent: list[Message] = []

    async def send(message: Message) -> None:
        sent.append(message)

    scope = {
        "type": "http",
        "method": request.method,
        "path": request.path,
        "query_string": b"",
        "headers": [(name.lower(), value) for name, value in request.raw_headers],
    }
    await application(scope, incoming.get, send)
    start, *rest = sent
    headers = {name.decode(): value.decode() for name, value in start["headers"]} | {
        "cache-control": "no-store"
    }
    return web.Response(status=start["status"], headers=headers, body=b"".join(each["body"] for each in rest))
