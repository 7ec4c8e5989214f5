"""Server CPU for one tool turn, on `tiergate serve` and on its peers, in one run.

    uv run --group peers python -m benchmarks.turns

A turn: a signed-in customer posts a message to a conversation of ten turns. The server loads its history, makes a
streaming model call that shows 12 of 30 tools, runs the one query asked for, makes a second call, relays its 40 text
deltas as server-sent events, and stores the turn durably. The model is a loopback server that checks each request.
In `burst` it answers at once, for 32 conversations at a time; in `paced` its events come 10 ms apart, for 256.
"""

import argparse
import asyncio
import os
import re
import secrets
import statistics
import sys
import tempfile
import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import replace
from pathlib import Path

import aiohttp
import jwt
import psutil
import uvloop

from benchmarks import serving
from benchmarks.turns import workload
from tiergate.testing.limits import HIGH_LIMITS
from tiergate.testing.model import ModelRequest, ScriptedModel, say, use
from tiergate.testing.model.steps import Answer

HERE = Path(__file__).parent
SERVERS = ["tiergate", "agno", "pydantic-ai", "bare"]
# Seconds between the model's events, conversations at a time, and how many follow one another.
MODES = {"burst": (0.0, 32, 3), "paced": (0.01, 256, 1)}
IDENTITY_SECRET = secrets.token_hex(32)
DELTA = re.compile(rb'event: delta\ndata: \{"text": ?"([^"]*)"')


async def tiergate_command(model: ScriptedModel, folder: str, options: argparse.Namespace) -> list[str]:
    def assistant(identity_secret: str) -> dict[str, object]:
        return {
            "name": "Benchmark Bikes",
            "instructions": workload.INSTRUCTIONS,
            "scopes": ["catalog:read"],
            "floors": {"handoff_request": "staff"},  # It would be a thirteenth tool.
            "owners": [{"name": "Owner"}],
            "capabilities": [str(HERE / "capabilities.py")],
            "limits": HIGH_LIMITS,
            "widget": {"identity_secret": identity_secret},
        }

    others = {f"other{number}": assistant(secrets.token_hex(32)) for number in range(options.assistants - 1)}
    listed, url = others | {"shop": assistant(IDENTITY_SECRET)}, serving.free_url()
    config = serving.write_config(folder, url, options.database, model, listed, name=workload.MODEL)
    if options.stored:
        await serving.store_messages(config, options.stored)
    return serving.serve_command(config, url)


@asynccontextmanager
async def server(
    name: str, model: ScriptedModel, options: argparse.Namespace
) -> AsyncIterator[tuple[psutil.Process, aiohttp.ClientSession]]:
    with tempfile.TemporaryDirectory() as folder:
        peer = [sys.executable, str(HERE / "peers.py"), name, model.url, model.api_key, f"{folder}/peer.db"]
        command = await tiergate_command(model, folder, options) if name == "tiergate" else peer
        async with (
            serving.running(command) as (process, url),
            aiohttp.ClientSession(
                url, connector=aiohttp.TCPConnector(limit=0), timeout=aiohttp.ClientTimeout()
            ) as http,
        ):
            yield process, http


async def sign_in(name: str, http: aiohttp.ClientSession) -> str:
    if name != "tiergate":
        return secrets.token_hex(8)
    identity = jwt.encode(
        {"sub": secrets.token_hex(8), "name": "Carla", "exp": time.time() + 3600}, IDENTITY_SECRET
    )
    async with http.post(
        "/chat/shop/session", json={"identity": identity}, raise_for_status=True
    ) as response:
        return (await response.json())["token"]


async def converse(http: aiohttp.ClientSession, tokens: list[str], turns: int) -> None:
    for token in tokens:
        for number in range(turns):
            message = {"id": str(number), "text": f"Do you have a red helmet in size {number}?"}
            async with http.post(
                "/chat/shop/messages", json=message, headers={"Authorization": f"Bearer {token}"}
            ) as response:
                stream = await response.read()
            if b"".join(DELTA.findall(stream)).decode() != workload.ANSWER or b"event: done" not in stream:
                raise SystemExit(f"A turn went wrong: {response.status} {stream[-300:]!r}")


async def measure(name: str, mode: str, options: argparse.Namespace) -> tuple[float, float]:
    """Milliseconds of CPU for each turn, and the megabytes resident afterwards."""
    pace, at_a_time, in_a_row = MODES[mode]
    at_a_time = options.conversations or at_a_time

    def step(request: ModelRequest) -> Answer:
        assert len(request.body["tools"]) == workload.SHOWN
        if not request.results:
            return replace(use(workload.CALLED, query="red helmet", limit=3), pace=pace)
        assert not request.results[0].is_error
        return say(workload.ANSWER, pace)

    async with ScriptedModel(record=False) as model, server(name, model, options) as (process, http):
        model.default = step
        await converse(http, [await sign_in(name, http)], 5)  # Imports and caches are not the turn's cost.
        lanes = [[await sign_in(name, http) for _ in range(in_a_row)] for _ in range(at_a_time)]
        before = serving.cpu_seconds(process)
        await asyncio.gather(*(converse(http, tokens, options.turns) for tokens in lanes))
        seconds = serving.cpu_seconds(process) - before
        return 1000 * seconds / (at_a_time * in_a_row * options.turns), process.memory_info().rss / 2**20


async def main(options: argparse.Namespace) -> None:
    print(f"{workload.TOOLS} tools, {options.turns} turns, {os.cpu_count()} cores, medians of {options.runs}")
    for mode in options.modes:
        runs: dict[str, list[tuple[float, float]]] = {name: [] for name in options.servers}
        for _ in range(options.runs):
            for name in options.servers:
                runs[name].append(await measure(name, mode, options))
        medians = {name: [*map(statistics.median, zip(*each, strict=True))] for name, each in runs.items()}
        first = medians[options.servers[0]][0]
        for name, (cpu, memory) in medians.items():
            print(
                f"{mode:6} {name:12} {cpu:6.2f} ms CPU a turn  {cpu / first:5.2f}x  {memory:4.0f} MB",
                flush=True,
            )


parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
parser.add_argument("--servers", nargs="+", choices=SERVERS, default=SERVERS)
parser.add_argument("--modes", nargs="+", choices=MODES, default=list(MODES))
parser.add_argument("--runs", type=int, default=3)
parser.add_argument("--turns", type=int, default=10, help="in each conversation")
parser.add_argument("--conversations", type=int, help="at a time")
parser.add_argument("--stored", type=int, default=0, help="messages already in Tiergate's database")
parser.add_argument("--assistants", type=int, default=1, help="in Tiergate's config")
parser.add_argument(
    "--database", help="for Tiergate, such as a PostgreSQL URL; BENCHMARK_TOOLS sets the number of tools"
)
uvloop.run(main(parser.parse_args()))
