"""Serves every sample business from one gateway, on a database that goes when it stops."""

import secrets
import socket
import tempfile
from collections.abc import AsyncIterator, Mapping
from contextlib import AsyncExitStack, asynccontextmanager
from pathlib import Path
from typing import Any

from aiohttp import web

from gateway.errors import Forbidden
from gateway.web import Handler
from tiergate.config import load
from tiergate.config.document import Document
from tiergate.demo.business import Business
from tiergate.demo.pages import Pages
from tiergate.demo.samples import FOLDERS, Sample
from tiergate.server import serving
from tiergate.testing.doubles.twilio import FakeTwilio
from tiergate.testing.limits import HIGH_RATES

HOST, OTHER_NAME = "127.0.0.1", "localhost"


@asynccontextmanager
async def demo(
    listener: socket.socket, model: Mapping[str, str] | None
) -> AsyncIterator[dict[str, Business]]:
    port = listener.getsockname()[1]
    url = f"http://{HOST}:{port}"
    async with AsyncExitStack() as stack:
        folder = stack.enter_context(tempfile.TemporaryDirectory(prefix="tiergate-demo-"))
        assistants: dict[str, Any] = {}
        parts: dict[str, tuple[Sample, FakeTwilio, str]] = {}
        for number, sample in enumerate(map(Sample.read, FOLDERS)):
            variables = {name: secrets.token_hex(32) for name in ("TIERGATE_SECRET", "WIDGET_SECRET")}
            ((id, settings),) = Document(sample.config, variables).data["assistants"].items()
            twilio = await stack.enter_async_context(FakeTwilio(f"+1202555010{number}"))
            twilio.connect(url, id)
            widget = settings["widget"] | {"origins": [url]}
            assistants[id] = settings | {"whatsapp": twilio.settings, "widget": widget, "limits": HIGH_RATES}
            parts[id] = sample, twilio, variables["WIDGET_SECRET"]

        # The last sample's file is the frame: all that differs between the samples is replaced.
        whole = {"public_url": url, "database": f"sqlite:///{Path(folder, 'demo.db')}", "model": model}
        gateway = load(
            sample.config, variables, lambda data: data.update(whole, assistants=assistants)
        ).gateway
        gateway.drain_seconds = 1
        businesses = {
            id: Business(sample, gateway.assistants[id], twilio, secret)
            for id, (sample, twilio, secret) in parts.items()
        }
        pages = Pages(businesses, {f"{HOST}:{port}": f"http://{OTHER_NAME}:{port}"})
        await stack.enter_async_context(serving(gateway, listener, pages.routes, [_only_this_machine]))
        for business in businesses.values():
            await business.sample.load_into(business.assistant)
        yield businesses


@web.middleware
async def _only_this_machine(request: web.Request, handler: Handler) -> web.StreamResponse:
    """The demo makes anyone its owner. So no other site may reach it, by a name that points here or by a form."""
    if request.host.partition(":")[0] not in (HOST, OTHER_NAME):
        raise Forbidden(f"The demo answers only to {HOST} and {OTHER_NAME}.")
    own = f"http://{request.host}"
    if request.path.startswith("/demo/") and request.headers.get("Origin", own) != own:
        raise Forbidden
    return await handler(request)
