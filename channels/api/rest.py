"""Capabilities over plain HTTP."""

import asyncio
import re
from typing import Any

import orjson
from aiohttp import web

from channels.api import calling, openapi
from gateway.assistant import Assistant
from gateway.executor.request import Request
from gateway.identity.scopes import reached
from gateway.identity.speaker import Speaker
from gateway.web import json_response, read_body

ROUTES = web.RouteTableDef()


@ROUTES.post("/api/{assistant}/capabilities/{name}")
@calling.signed_in("api")
async def call_capability(request: web.Request, assistant: Assistant, speaker: Speaker) -> web.Response:
    name, key = request.match_info["name"], _key(request)
    wanted = Request(speaker, name, _arguments(await read_body(request)), "api", key, _etag(request))
    await calling.count(assistant, speaker, wanted)
    tool = assistant.toolset(speaker.rights("api")).tools.get(name)
    needs_key = tool is not None and tool.capability.risk == "irreversible"
    outcome = await calling.run(assistant, wanted, needs_key=needs_key)

    response = json_response(calling.envelope(outcome), outcome.status)
    if outcome.key:
        response.headers["Idempotency-Key"] = outcome.key
    if outcome.etag:
        response.headers["ETag"] = f'"{outcome.etag}"'
    return response


@ROUTES.get("/api/{assistant}/capabilities")
@calling.signed_in("api")
async def list_capabilities(request: web.Request, assistant: Assistant, speaker: Speaker) -> web.Response:
    await calling.count(assistant, speaker)
    capabilities = reached(assistant, speaker.rights("api"))
    return json_response({"data": [openapi.public_form(assistant, each) for each in capabilities]})


@ROUTES.get("/api/{assistant}/openapi.json")
@calling.signed_in("api")
async def describe(request: web.Request, assistant: Assistant, speaker: Speaker) -> web.Response:
    await calling.count(assistant, speaker)
    toolset = assistant.toolset(speaker.rights("api"))
    # The first time, this builds every schema.
    return json_response(await asyncio.to_thread(openapi.document, assistant, toolset))


def _arguments(body: bytes) -> Any:
    try:
        return orjson.loads(body or b"{}")
    except orjson.JSONDecodeError:
        return None  # The executor refuses and audits it, like anything else that is no object.


def _key(request: web.Request) -> str | None:
    """Quoted as the header's draft standard has it, or bare as in the envelope: both name one attempt."""
    sent = request.headers.get("Idempotency-Key")
    return sent and re.sub(r'^"([^" ]+)"$', r"\1", sent)


def _etag(request: web.Request) -> str | None:
    """Quoted as in the `ETag` header, which a compressing proxy makes weak, or bare as in the envelope."""
    sent = request.headers.get("If-Match", "*")
    escaped = sent.encode("ascii", "backslashreplace").decode()  # A header can hold bytes that are no text.
    return None if sent == "*" else escaped.removeprefix("W/").strip('"')
