"""Capabilities as MCP tools, and outcomes as their results."""

from typing import Any

import mcp_types as types
import orjson

from channels.api import calling
from channels.api.schemas import META, TEXT, data_schema, record
from gateway.assistant import Assistant
from gateway.capability.contract import Capability
from gateway.capability.shape import Schema
from gateway.capability.toolset import Tool
from gateway.executor.request import Outcome
from gateway.identity.speaker import Speaker
from gateway.language import said

KEY = "idempotencyKey"
_KEY_SCHEMA = calling.KEY_SCHEMA | {
    "description": "A new random string for each action. Repeat it to retry, or to learn how a pending call ended."
}


def needs_key(capability: Capability, speaker: Speaker) -> bool:
    """A client reissues a broken call by itself. With nobody to ask, only a key keeps that from running twice."""
    return capability.risk == "irreversible" and speaker.unattended


def listed(assistant: Assistant, speaker: Speaker) -> list[types.Tool]:
    return [
        _tool(assistant, speaker, each) for each in assistant.toolset(speaker.rights("mcp")).tools.values()
    ]


def result(outcome: Outcome) -> types.CallToolResult:
    envelope = calling.envelope(outcome)
    text = types.TextContent(text=orjson.dumps(envelope).decode())
    return types.CallToolResult(
        content=[text], structured_content=envelope, is_error=outcome.error is not None
    )


def _tool(assistant: Assistant, speaker: Speaker, tool: Tool) -> types.Tool:
    capability = tool.capability
    asks: dict[str, Any] = {"anthropic/requiresUserInteraction": True}
    return types.Tool(
        name=capability.name,
        title=said(capability.label, assistant.settings.language),
        description=capability.description,
        input_schema=_input_schema(assistant, speaker, tool),
        output_schema=_output_schema(tool),
        annotations=types.ToolAnnotations(
            read_only_hint=not capability.is_command,
            destructive_hint=capability.risk in ("destructive", "irreversible"),
            idempotent_hint=not capability.is_command,
            open_world_hint=capability.open_world,
        ),
        meta=asks if assistant.needs_confirmation(capability) else None,
    )


def _input_schema(assistant: Assistant, speaker: Speaker, tool: Tool) -> Schema:
    schema = tool.capability.tool_schema(tool.tier)
    if calling.takes_key(assistant, tool.capability):
        schema = schema | {"properties": schema.get("properties", {}) | {KEY: _KEY_SCHEMA}}
    if needs_key(tool.capability, speaker):
        schema = schema | {"required": [*schema.get("required", ()), KEY]}
    return schema


def _output_schema(tool: Tool) -> Schema:
    """Both forms of the envelope, since some clients check an error against it too."""
    return {
        "type": "object",
        "properties": {
            "data": data_schema(tool),
            "meta": {"type": "object", "properties": META["properties"]},
            "error": record(code=TEXT, message=TEXT),
        },
        "oneOf": [{"required": ["data", "meta"]}, {"required": ["error"]}],
    }
