"""Every way into a real `tiergate serve`: how long one caller waits, and the server's CPU when sixteen call at once.

    python -m benchmarks.entrances [--large] [--calls 320] [--only TEXT] [--database URL]

`--large` is ten times a busy deployment: 300 more capabilities, 1,000 assistants, a million stored messages, and
500 turns in the conversation of the widget's one caller. The model and the provider are doubles that answer at once.
"""

import asyncio
import base64
import itertools
import json
import os
import secrets
import statistics
import subprocess
import tempfile
import time
from argparse import Namespace
from collections.abc import Awaitable, Callable
from contextlib import AsyncExitStack
from pathlib import Path
from typing import Any

import aiohttp
import psutil
from aiohttp import web

from benchmarks import business, serving
from tiergate.testing.doubles.loopback import Loopback
from tiergate.testing.doubles.meta import FakeMeta
from tiergate.testing.limits import HIGH_LIMITS
from tiergate.testing.model import ModelRequest, ScriptedModel, say, use
from tiergate.testing.model.steps import Answer
from tiergate.testing.visitor import Visitor

LIMITS = HIGH_LIMITS | {"calls_per_minute": 10**7}
AT_ONCE = 16
ALONE = 15
ANSWER = "We have three."
REVISION = "2026-07-28"
META = {
    "io.modelcontextprotocol/protocolVersion": REVISION,
    "io.modelcontextprotocol/clientCapabilities": {},
}
QUERY = {"name": "inventory_check", "arguments": {"item": "BELL"}}
COMMAND = {"name": "tasks_create", "arguments": {"subject": "Call back"}}

Call = Callable[[int], Awaitable[object]]  # Takes the caller's number.


class Receiver(Loopback):
    """Where the business's webhooks go."""

    def __init__(self) -> None:
        self.arrived = asyncio.Semaphore(0)

    def application(self) -> web.Application:
        async def take(request: web.Request) -> web.Response:
            await request.read()
            self.arrived.release()
            return web.Response()

        app = web.Application()
        app.router.add_post("/", take)
        return app


class Entrances:
    def __init__(self, http: aiohttp.ClientSession, key: str, provider: FakeMeta, receiver: Receiver) -> None:
        self.http, self.key, self.receiver = http, key, receiver
        self.handsets = [provider.handset(f"+1303555{number:04}") for number in range(AT_ONCE)]
        self.visitors: list[Visitor] = []
        self.names = (f"Lead {number}" for number in itertools.count())

    def calls(self) -> dict[str, Call]:
        return {
            "Widget, a tool turn": self.widget,
            "WhatsApp, a tool turn": self.whatsapp,
            "Panel, a tool turn": lambda _: self.send(
                "/panel/shop/chat/messages", {"id": secrets.token_hex(8), "text": "Any bells?"}
            ),
            "Panel, the inbox": lambda _: self.send("/panel/shop/inbox"),
            "REST, a query": lambda _: self.rest(**QUERY),
            "REST, a command": lambda _: self.rest(**COMMAND),
            "REST, a command and its webhook": self.webhook,
            "REST, the OpenAPI document": lambda _: self.send("/api/shop/openapi.json"),
            "MCP, a query": lambda _: self.mcp("tools/call", **QUERY),
            "MCP, a command": lambda _: self.mcp("tools/call", **COMMAND),
            "MCP, the tool list": lambda _: self.mcp("tools/list"),
        }

    async def widget(self, caller: int) -> None:
        assert (await self.visitors[caller].say("Any bells?")).text == ANSWER

    async def whatsapp(self, caller: int) -> None:
        await self.handsets[caller].say("Any bells?")
        assert ANSWER in (await self.handsets[caller].receive()).text

    async def webhook(self, _: int) -> None:
        await self.rest("contacts_upsert", {"name": next(self.names)})
        await self.receiver.arrived.acquire()

    def rest(self, name: str, arguments: dict[str, Any]) -> Awaitable[None]:
        return self.send(f"/api/shop/capabilities/{name}", arguments)

    def mcp(self, method: str, **params: Any) -> Awaitable[None]:
        message = {"jsonrpc": "2.0", "id": 1, "method": method, "params": params | {"_meta": META}}
        headers = {"MCP-Protocol-Version": REVISION, "Mcp-Method": method, "Mcp-Name": params.get("name", "")}
        return self.send("/mcp/shop", message, **headers)

    async def send(self, path: str, body: Any = None, **headers: str) -> None:
        headers |= {"Authorization": f"Bearer {self.key}", "Accept": "application/json"}
        method = "GET" if body is None else "POST"
        async with self.http.request(
            method, path, json=body, headers=headers, allow_redirects=False
        ) as response:
            answer = await response.read()
        assert response.status == 200, answer
        assert b'"error":{"code":"' not in answer, answer


def tool_turn(request: ModelRequest) -> Answer:
    return say(ANSWER) if request.results else use(QUERY["name"], **QUERY["arguments"])


async def measure(label: str, call: Call, server: psutil.Process, calls: int) -> None:
    await call(0)  # Imports and caches are paid for once.
    waits = []
    for _ in range(ALONE):
        started = time.perf_counter()
        await call(0)
        waits.append(time.perf_counter() - started)

    async def keep_calling(caller: int) -> None:
        for _ in range(calls // AT_ONCE):
            await call(caller)

    before = serving.cpu_seconds(server)
    await asyncio.gather(*map(keep_calling, range(AT_ONCE)))
    cpu = (serving.cpu_seconds(server) - before) / (calls // AT_ONCE * AT_ONCE)
    print(f"{label:34}{statistics.median(waits) * 1000:10.1f}{cpu * 1000:10.1f}", flush=True)


def shell(*arguments: str | Path) -> str:
    started = time.perf_counter()
    done = subprocess.run([*serving.TIERGATE, *arguments], capture_output=True, text=True, check=True)
    print(f"{f'tiergate {arguments[0]}':34}{(time.perf_counter() - started) * 1000:10.0f}", flush=True)
    return done.stdout


def assistants(provider: FakeMeta, receiver: Receiver, *, is_large: bool) -> dict[str, Any]:
    common = {"name": "Benchmark", "scopes": ["*"], "owners": [{"name": "Ana"}], "limits": LIMITS}
    secret = f"whsec_{base64.b64encode(secrets.token_bytes(32)).decode()}"
    shop = common | {
        "widget": {},
        "whatsapp": provider.settings,
        "webhooks": {"crm": {"url": receiver.url, "secret": secret, "events": ["contact.created"]}},
    }
    if not is_large:
        return {"shop": shop}
    os.environ["BENCHMARK_TOOLS"] = "300"
    shop["capabilities"] = [Path(__file__).with_name("turns") / "capabilities.py"]
    return {"shop": shop} | {f"other{number}": common for number in range(999)}


async def main(options: Namespace, folder: str) -> None:
    async with AsyncExitStack() as stack:
        provider, receiver, model = FakeMeta(), Receiver(), ScriptedModel(record=False)
        for double in (provider, receiver, model):
            await stack.enter_async_context(double)
        model.default, url = tool_turn, serving.free_url()
        provider.connect(url, "shop")
        listed = assistants(provider, receiver, is_large=options.large)
        config = serving.write_config(folder, url, options.database, model, listed)
        await serving.store_messages(config, 1_000_000 if options.large else 10_000)

        print(f"{'':34}{'alone, ms':>10}{'CPU ms':>10}")
        shell("--help")
        shell("check", "-c", config)
        key = {"name": "Benchmark", "scopes": ["*"], "tier": "owner"}
        made = json.loads(shell("call", "-c", config, "shop", "apikeys_create", json.dumps(key)))
        link = shell("login", "-c", config, "shop").split()[0]
        started = time.perf_counter()
        server, _ = await stack.enter_async_context(serving.running(serving.serve_command(config, url)))
        print(f"{'tiergate serve':34}{(time.perf_counter() - started) * 1000:10.0f}")

        http = aiohttp.ClientSession(url, cookie_jar=aiohttp.CookieJar(unsafe=True))
        await stack.enter_async_context(http)
        entrances = Entrances(http, made["data"]["key"], provider, receiver)
        (await http.post(link.removeprefix(url), allow_redirects=False)).release()
        await entrances.rest("inventory_create", {"name": "Bell", "sku": "BELL", "price": 10, "stock": 3})
        entrances.visitors = [await Visitor.arriving(http, "shop") for _ in range(AT_ONCE)]
        for _ in range(500 if options.large else 0):
            await entrances.widget(0)
        for label, call in entrances.calls().items():
            if options.only in label:
                await measure(label, call, server, options.calls)
        print(f"The server holds {server.memory_info().rss / 2**20:.0f} MB.")


if __name__ == "__main__":
    parser = business.parser(__doc__)
    parser.add_argument("--large", action="store_true")
    parser.add_argument("--calls", type=int, default=320, help="for each entrance")
    parser.add_argument("--only", default="", help="entrances whose label holds this text")
    with tempfile.TemporaryDirectory() as folder:
        asyncio.run(main(parser.parse_args(), folder))
