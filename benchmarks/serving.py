"""A real `tiergate serve`, whose CPU can be told apart from the load's."""

import asyncio
import json
import secrets
import socket
import sys
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from pathlib import Path
from typing import Any

import psutil

from benchmarks import stored
from tiergate.config import load
from tiergate.server import opened
from tiergate.testing.model import ScriptedModel

TIERGATE = [sys.executable, "-m", "tiergate"]
BATCH = 5000


def free_url() -> str:
    with socket.create_server(("127.0.0.1", 0)) as free:
        return f"http://127.0.0.1:{free.getsockname()[1]}"


def write_config(
    folder: str,
    url: str,
    database: str | None,
    model: ScriptedModel,
    assistants: dict[str, Any],
    **of_model: str,
) -> Path:
    config = {
        "secret": secrets.token_hex(32),
        "public_url": url,
        "database": database or "sqlite:///tiergate.db",
        "log_level": "warning",
        "model": {"api_key": model.api_key, "base_url": model.url, **of_model},
        "assistants": assistants,
    }
    path = Path(folder, "tiergate.yaml")
    path.write_text(json.dumps(config, indent=1, default=str))
    return path


async def store_messages(config: Path, count: int) -> None:
    conversations = count // 4
    async with opened(load(config).gateway) as gateway:
        for start in range(0, conversations, BATCH):
            numbers = range(start, min(start + BATCH, conversations))
            await gateway.assistants["shop"].write(stored.add_conversations, numbers, conversations)


def serve_command(config: Path, url: str) -> list[str]:
    return [*TIERGATE, "serve", "-c", str(config), "--port", url.rpartition(":")[2]]


@asynccontextmanager
async def running(command: list[str]) -> AsyncIterator[tuple[psutil.Process, str]]:
    """A server that prints its URL once it listens."""
    process = await asyncio.create_subprocess_exec(*command, stdout=asyncio.subprocess.PIPE)
    try:
        url = (await process.stdout.readline()).decode().split()[-1]
        yield psutil.Process(process.pid), url
    finally:
        process.terminate()
        await process.wait()


def cpu_seconds(process: psutil.Process) -> float:
    times = process.cpu_times()
    return times.user + times.system
