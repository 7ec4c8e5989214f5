"""The requests that the Messages API refuses, and why."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import groupby, pairwise
from typing import Any

from tiergate.testing.model.media import check_media
from tiergate.testing.model.prefix import breakpoints, check_thinking, tokens_in
from tiergate.testing.model.request import ApiError, Json, Part, parts_of, require


@dataclass(frozen=True)
class Abilities:
    thinking: tuple[str, ...] = ("adaptive",)
    forced_tools: bool = False
    context: int = 1_000_000
    output: int = 128_000


MODELS = {
    f"claude-{name}": abilities
    for names, abilities in {
        "sonnet-5-6 opus-5-6 opus-5-5 fable-5-2 fable-5-1 fable-5": Abilities(),
        "sonnet-5-5": Abilities(("adaptive", "between_tools")),
        "haiku-5-5 sonnet-5 opus-5 opus-4-8 opus-4-7": Abilities(("adaptive", "disabled"), True),
        "sonnet-4-6 opus-4-6": Abilities(("adaptive", "enabled", "disabled"), True),
        "haiku-4-5": Abilities(("enabled", "disabled"), True, context=200_000, output=64_000),
    }.items()
    for name in names.split()
}

# The fields of each object and their types. A name that ends in "?" is optional.
Shape = dict[str, Any]
CACHEABLE: Shape = {"cache_control?": dict | None}
REQUEST: Shape = CACHEABLE | {
    "model": str,
    "max_tokens": int,
    "messages": list,
    "container?": str | dict | None,
    "diagnostics?": dict | None,
    "inference_geo?": str | None,
    "metadata?": dict,
    "output_config?": dict,
    "service_tier?": str,
    "speed?": str | None,
    "stop_sequences?": list,
    "stream?": bool,
    "system?": str | list,
    "thinking?": dict,
    "tool_choice?": dict,
    "tools?": list,
}
TOOL: Shape = CACHEABLE | {
    "name": str,
    "input_schema": dict,
    "allowed_callers?": list,
    "defer_loading?": bool,
    "description?": str,
    "eager_input_streaming?": bool | None,
    "input_examples?": list,
    "strict?": bool,
    "type?": str | None,
}
BLOCKS: dict[str, Shape] = {
    "text": CACHEABLE | {"text": str, "citations?": list | None},
    "image": CACHEABLE | {"source": dict},
    "document": CACHEABLE
    | {"source": dict, "title?": str | None, "context?": str | None, "citations?": dict | None},
    "thinking": {"thinking": str, "signature": str},
    "tool_use": CACHEABLE | {"id": str, "name": str, "input": dict, "caller?": dict | None},
    "tool_result": CACHEABLE | {"tool_use_id": str, "content?": str | list, "is_error?": bool},
}
BLOCKS_BY_PLACE = {
    "user": ("text", "image", "document", "tool_result"),
    "assistant": ("text", "thinking", "tool_use"),
    "system": ("text",),
    "tool_result": ("text", "image", "document"),
}
EFFORTS = ("low", "medium", "high", "xhigh", "max")
BINDING_BETA = "thinking-binding-controls-2026-08-01"
MAX_BREAKPOINTS = 4
SCHEMA_TYPES = ("object", "array", "string", "number", "integer", "boolean", "null")
BOUNDS = ("minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum", "minLength", "maxLength")


def abilities_of(model: str) -> Abilities:
    if model not in MODELS:
        raise ApiError(f"model: {model}", 404)
    return MODELS[model]


def check_request(body: Any, betas: str) -> list[Part]:
    """Raise ApiError as the API would, or return the parts of the prompt."""
    _check_shape(body, "", REQUEST)
    abilities = abilities_of(body["model"])
    _check_settings(body, abilities, betas)
    _check_tools(body.get("tools", []))
    _check_content(body.get("system", []), "system", "system")
    _check_messages(body["messages"])

    parts = parts_of(body)
    blocks = [part for part in parts if part.role != "tools"]
    _check_tool_pairs(blocks, has_tools=bool(body.get("tools")))
    check_media([each for part in blocks for each in part.with_nested()])
    marks = len(breakpoints(body, parts))
    require(marks <= MAX_BREAKPOINTS, "cache_control", f"at most {MAX_BREAKPOINTS} blocks. Found {marks}.")
    tokens = sum(map(tokens_in, parts))
    require(
        tokens <= abilities.context, "prompt is too long", f"{tokens} tokens > {abilities.context} maximum"
    )
    binding = body.get("thinking", {}).get("block_binding")
    check_thinking(parts, drop_mismatched=binding == {"prefix_mismatch_behavior": "drop_block"})
    return parts


def _check_shape(value: Any, path: str, shape: Shape) -> None:
    require(isinstance(value, dict), path or "body", "Input should be an object")
    prefix = f"{path}." if path else ""
    for name, item in value.items():
        expected = shape.get(name) or shape.get(f"{name}?")
        if expected is None:
            raise ApiError(f"{prefix}{name}: Extra inputs are not permitted")
        require(isinstance(item, expected), prefix + name, "Input has the wrong type")
    for name in shape:
        require(name.endswith("?") or name in value, prefix + name, "Field required")
    if (mark := value.get("cache_control")) is not None:
        valid = mark.get("type") == "ephemeral" and mark.get("ttl", "5m") in ("5m", "1h")
        require(valid, f"{prefix}cache_control", "type should be 'ephemeral', and ttl '5m' or '1h'")


def _check_pattern(value: str, path: str, pattern: str) -> None:
    require(re.fullmatch(pattern, value), path, f"{value!r} should match pattern '^{pattern}$'")


def _check_choice(value: Any, path: str, choices: tuple[str, ...]) -> None:
    require(value in choices, path, f"{value!r} is not supported here. Use one of: {', '.join(choices)}")


def _check_settings(body: Json, abilities: Abilities, betas: str) -> None:
    require(0 < body["max_tokens"] <= abilities.output, "max_tokens", f"should be 1 to {abilities.output}")
    output = body.get("output_config", {})
    _check_shape(output, "output_config", {"effort?": str | None, "format?": dict | None})
    _check_choice(output.get("effort") or "medium", "output_config.effort", EFFORTS)
    if (thinking := body.get("thinking")) is not None:
        _check_choice(thinking.get("type"), "thinking.type", abilities.thinking)
        allowed = BINDING_BETA in betas and thinking["type"] == "adaptive"
        needs = f"needs adaptive thinking and the {BINDING_BETA} beta"
        require(allowed or "block_binding" not in thinking, "thinking.block_binding", needs)
    if (choice := body.get("tool_choice")) is not None:
        forced = ("any", "tool") if abilities.forced_tools else ()
        _check_choice(choice.get("type"), "tool_choice.type", ("auto", "none", *forced))


def _check_tools(tools: list[Any]) -> None:
    for index, tool in enumerate(tools):
        _check_shape(tool, f"tools.{index}", TOOL)
        _check_pattern(tool["name"], f"tools.{index}.name", "[a-zA-Z0-9_-]{1,128}")
        _check_schema(tool["input_schema"], f"tools.{index}.input_schema", strict=tool.get("strict", False))
    require(len({tool["name"] for tool in tools}) == len(tools), "tools", "Tool names must be unique.")
    require(sum(tool.get("strict", False) for tool in tools) <= 20, "tools", "at most 20 may be strict")


def _check_schema(root: Json, path: str, *, strict: bool) -> None:
    _check_choice(root.get("type"), f"{path}.type", ("object",))
    require(not root.keys() & {"oneOf", "anyOf", "allOf"}, path, "no oneOf, allOf or anyOf at the top level")
    for schema in _subschemas(root, path):
        if strict:
            closed = schema.get("type") != "object" or schema.get("additionalProperties") is False
            require(closed, path, "strict tools need 'additionalProperties: false'")
            require(not schema.keys() & {"oneOf", *BOUNDS}, path, "strict tools take no bounds or oneOf")
    for name in root.get("properties", {}):
        _check_pattern(name, f"{path}.properties", "[a-zA-Z0-9_.-]{1,64}")


def _subschemas(schema: Any, path: str) -> Iterator[Json]:
    """Each schema inside this one, checked against the structure of JSON Schema on the way."""
    if isinstance(schema, bool):
        return
    invalid = "JSON schema is invalid. It must match JSON Schema draft 2020-12"
    require(isinstance(schema, dict), path, invalid)
    types = schema.get("type", [])
    require(
        all(each in SCHEMA_TYPES for each in (types if isinstance(types, list) else [types])), path, invalid
    )
    maps = [schema.get(key, {}) for key in ("properties", "$defs")]
    lists = [schema.get(key, []) for key in ("anyOf", "oneOf", "allOf", "prefixItems")]
    require(all(isinstance(each, dict) for each in maps), path, invalid)
    require(all(isinstance(each, list) for each in [*lists, schema.get("required", [])]), path, invalid)
    yield schema
    single = [schema[key] for key in ("items", "additionalProperties", "not") if key in schema]
    for children in (single, *lists, *(each.values() for each in maps)):
        for child in children:
            yield from _subschemas(child, path)


def _check_messages(messages: list[Any]) -> None:
    require(messages, "messages", "at least one message is required")
    for index, message in enumerate(messages):
        path = f"messages.{index}"
        _check_shape(message, path, {"role": str, "content": str | list})
        _check_choice(message["role"], f"{path}.role", ("user", "assistant", "system"))
        require(message["content"], path, "all messages must have non-empty content")
        _check_content(message["content"], f"{path}.content", message["role"])
    roles = [message["role"] for message in messages]
    require(roles[0] == "user", "messages.0", 'first message must use the "user" role')
    require(roles[-1] != "assistant", "messages", "This model does not support assistant message prefill.")
    for index, pair in enumerate(pairwise(roles), start=1):
        misplaced = pair in {("assistant", "system"), ("system", "user")}
        require(
            not misplaced, f"messages.{index}", "a system message goes after a user message, not before one"
        )


def _check_content(content: str | list[Any], path: str, place: str) -> None:
    blank = "text content blocks must contain non-whitespace text"
    if isinstance(content, str):
        require(not content.isspace(), path, blank)
        return
    for index, block in enumerate(content):
        here = f"{path}.{index}"
        require(isinstance(block, dict), here, "Input should be an object")
        _check_choice(block.get("type"), f"{here}.type", BLOCKS_BY_PLACE[place])
        _check_shape(block, here, {"type": str} | BLOCKS[block["type"]])
        if block["type"] == "text":
            require(block["text"].strip(), here, blank)
            require(
                place == "assistant" or not block.get("citations"), here, "only assistant text has citations"
            )
        elif block["type"] == "tool_use":
            _check_pattern(block["id"], f"{here}.id", "[a-zA-Z0-9_-]+")
        elif block["type"] == "tool_result":
            _check_content(block.get("content", []), f"{here}.content", "tool_result")


def _check_tool_pairs(parts: list[Part], *, has_tools: bool) -> None:
    seen: set[str] = set()
    waiting: dict[str, str] = {}
    # Consecutive messages of one role count as one message.
    for role, message in groupby(parts, key=lambda part: part.role):
        for path, _, block in message:
            if block["type"] == "tool_result":
                orphan = f"unexpected `tool_use_id` found in `tool_result` blocks: {block['tool_use_id']}"
                require(waiting.pop(block["tool_use_id"], None), path, orphan)
            elif block["type"] == "tool_use":
                require(has_tools, path, "`tools` must be defined when messages hold `tool_use` blocks")
                require(block["id"] not in seen, path, "`tool_use` ids must be unique")
                seen.add(block["id"])
                waiting[block["id"]] = path
            elif role != "assistant":
                _require_answered(waiting)
        if role != "assistant":
            _require_answered(waiting)


def _require_answered(waiting: dict[str, str]) -> None:
    for call_id, path in waiting.items():
        raise ApiError(
            f"{path}: `tool_use` ids were found without `tool_result` blocks immediately after: {call_id}"
        )
