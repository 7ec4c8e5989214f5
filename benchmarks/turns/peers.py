"""The same turn on other frameworks: `peers.py NAME MODEL_URL MODEL_KEY DATABASE`.

Each is set up as its docs advise, on the faster aiohttp transport and uvloop, behind the same thin HTTP server.
None of them checks an identity, keeps limits or writes an audit log.
"""

import asyncio
import gc
import json
import os
import sqlite3
import sys
from collections.abc import AsyncIterator, Callable
from concurrent.futures import ThreadPoolExecutor

import aiohttp
import orjson
import uvloop
from aiohttp import web

from benchmarks.turns import workload

os.environ |= {"AGNO_TELEMETRY": "false", "PYDANTIC_AI_NO_VERSION_CHECK": "1", "PYDANTIC_AI_NO_BANNER": "1"}

NAME, MODEL_URL, MODEL_KEY, DATABASE = sys.argv[1:]
SHOWN = workload.ALL[: workload.SHOWN]

Turn = Callable[[str, str], AsyncIterator[str]]


def sdk_client():
    import anthropic

    return anthropic.AsyncAnthropic(
        api_key=MODEL_KEY, base_url=MODEL_URL, http_client=anthropic.DefaultAioHttpClient()
    )


class Histories:
    """Durable storage for frameworks that bring none: one row a turn."""

    def __init__(self) -> None:
        self.thread = ThreadPoolExecutor(1)
        self.db = sqlite3.connect(DATABASE, check_same_thread=False, isolation_level=None)
        self.db.executescript(
            "PRAGMA journal_mode=WAL; PRAGMA synchronous=FULL;"
            "CREATE TABLE turns (conversation TEXT, messages BLOB);"
            "CREATE INDEX by_conversation ON turns (conversation)"
        )

    async def run(self, sql: str, *values: object) -> list[bytes]:
        rows = await asyncio.get_running_loop().run_in_executor(
            self.thread, lambda: self.db.execute(sql, values).fetchall()
        )
        return [row[0] for row in rows]

    async def load(self, conversation: str) -> list[bytes]:
        return await self.run(
            "SELECT messages FROM turns WHERE conversation = ? ORDER BY rowid", conversation
        )

    async def add(self, conversation: str, messages: bytes) -> None:
        await self.run("INSERT INTO turns VALUES (?, ?)", conversation, messages)


def agno() -> Turn:
    from agno.agent import Agent
    from agno.db.sqlite import SqliteDb
    from agno.models.anthropic import Claude

    agent = Agent(
        model=Claude(id=workload.MODEL, api_key=MODEL_KEY, async_client=sdk_client()),
        db=SqliteDb(db_file=DATABASE),
        instructions=workload.INSTRUCTIONS,
        tools=lambda run_context: SHOWN,  # A factory, whose result Agno keeps for each user.
        add_history_to_context=True,
        num_history_runs=10,
        telemetry=False,
    )

    async def turn(conversation: str, text: str) -> AsyncIterator[str]:
        async for event in agent.arun(text, stream=True, session_id=conversation, user_id=conversation):
            if event.event == "RunContent" and event.content:
                yield event.content

    return turn


def pydantic_ai() -> Turn:
    from pydantic_ai import Agent, FunctionToolset, ModelMessagesTypeAdapter
    from pydantic_ai.models.anthropic import AnthropicModel
    from pydantic_ai.providers.anthropic import AnthropicProvider

    shown = {each.__name__ for each in SHOWN}
    agent = Agent(
        AnthropicModel(workload.MODEL, provider=AnthropicProvider(anthropic_client=sdk_client())),
        instructions=workload.INSTRUCTIONS,
        toolsets=[FunctionToolset(workload.ALL).filtered(lambda context, tool: tool.name in shown)],
    )
    histories = Histories()

    async def turn(conversation: str, text: str) -> AsyncIterator[str]:
        past = [
            each
            for row in await histories.load(conversation)
            for each in ModelMessagesTypeAdapter.validate_json(row)
        ]
        async with agent.run_stream(text, message_history=past) as result:
            async for delta in result.stream_text(delta=True, debounce_by=None):
                yield delta
        await histories.add(conversation, result.new_messages_json())

    return turn


def bare() -> Turn:
    """No SDK, no SQLAlchemy and no validation: about the least that Python can spend on this turn."""
    session = aiohttp.ClientSession(
        MODEL_URL,
        headers={"Authorization": f"Bearer {MODEL_KEY}", "anthropic-version": "2023-06-01"},
        connector=aiohttp.TCPConnector(limit=0),
    )
    schema = {"type": "object", "properties": {"query": {"type": "string"}, "limit": {"type": "integer"}}}
    tools = [{"name": each.__name__, "description": each.__doc__, "input_schema": schema} for each in SHOWN]
    prefix = orjson.dumps({"model": workload.MODEL, "max_tokens": 4096, "stream": True, "tools": tools})[:-1]
    histories = Histories()

    async def reads(messages: list[bytes]) -> AsyncIterator[list[dict]]:
        rest = b""
        async with session.post(
            "/v1/messages", data=b'%b,"messages":[%b]}' % (prefix, b",".join(messages))
        ) as response:
            async for chunk in response.content.iter_any():
                *events, rest = (rest + chunk).split(b"\n\n")
                yield [orjson.loads(each.partition(b"data: ")[2]) for each in events]

    async def turn(conversation: str, text: str) -> AsyncIterator[str]:
        past, new = await histories.load(conversation), [orjson.dumps({"role": "user", "content": text})]
        events = [event async for read in reads(past + new) for event in read]
        call = next(each["content_block"] for each in events if each.get("content_block", {}).get("id"))
        call["input"] = orjson.loads(
            "".join(each.get("delta", {}).get("partial_json", "") for each in events)
        )
        result = orjson.dumps(await SHOWN[0](**call["input"])).decode()
        new.append(orjson.dumps({"role": "assistant", "content": [call]}))
        new.append(
            orjson.dumps(
                {
                    "role": "user",
                    "content": [{"type": "tool_result", "tool_use_id": call["id"], "content": result}],
                }
            )
        )
        answer = ""
        async for read in reads(past + new):
            if delta := "".join(each.get("delta", {}).get("text", "") for each in read):
                answer += delta
                yield delta
        await histories.add(
            conversation, b",".join([*new, orjson.dumps({"role": "assistant", "content": answer})])
        )

    return turn


async def serve() -> None:
    turn = {"agno": agno, "pydantic-ai": pydantic_ai, "bare": bare}[NAME]()

    async def answer(request: web.Request) -> web.StreamResponse:
        response = web.StreamResponse(headers={"Content-Type": "text/event-stream"})
        text = (await request.json())["text"]
        await response.prepare(request)
        async for delta in turn(request.headers["Authorization"], text):
            await response.write(f"event: delta\ndata: {json.dumps({'text': delta})}\n\n".encode())
        await response.write_eof(b"event: done\ndata: {}\n\n")
        return response

    app = web.Application()
    app.router.add_post("/chat/shop/messages", answer)
    runner = web.AppRunner(app, access_log=None)
    await runner.setup()
    await web.TCPSite(runner, "127.0.0.1", 0, backlog=2048).start()
    gc.freeze()
    print(f"Listening on http://127.0.0.1:{runner.addresses[0][1]}", flush=True)
    await asyncio.Event().wait()


uvloop.run(serve())
