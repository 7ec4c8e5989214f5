"""A Messages API request, as a test and as the scripted model read it."""

import json
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import orjson

Json = dict[str, Any]


class ApiError(Exception):
    """The API's refusal of a request."""

    def __init__(self, message: str, status: int = 400) -> None:
        super().__init__(message)
        self.status = status


class Part(NamedTuple):
    """One tool or content block of the prompt."""

    path: str
    role: str  # a message's role, or "tools" or "instructions" for what precedes the messages
    block: Json

    def canonical(self) -> bytes:
        """The part without what the API ignores when it compares prompts."""
        kept = {
            key: value for key, value in self.block.items() if key != "cache_control" and value is not None
        }
        return orjson.dumps([self.role, kept], option=orjson.OPT_SORT_KEYS)

    def with_nested(self) -> Iterator["Part"]:
        """This part, then the blocks inside it if it is a tool result."""
        yield self
        content = self.block.get("content")
        if self.block.get("type") == "tool_result" and isinstance(content, list):
            yield from _parts(f"{self.path}.content", self.role, content)


def blocks_of(content: str | list[Json] | None) -> list[Json]:
    if not content:
        return []
    return [{"type": "text", "text": content}] if isinstance(content, str) else content


def text_of(content: str | list[Json] | None) -> str:
    return "\n".join(block["text"] for block in blocks_of(content) if block["type"] == "text")


def parts_of(body: Json) -> list[Part]:
    """The prompt in the order in which it is cached and signed: tools, system, messages."""
    parts = _parts("tools", "tools", body.get("tools")) + _parts("system", "instructions", body.get("system"))
    for index, message in enumerate(body["messages"]):
        parts += _parts(f"messages.{index}.content", message["role"], message["content"])
    return parts


def _parts(path: str, role: str, content: str | list[Json] | None) -> list[Part]:
    return [Part(f"{path}.{index}", role, block) for index, block in enumerate(blocks_of(content))]


@dataclass(frozen=True)
class ToolResult:
    name: str
    is_error: bool
    content: str

    @property
    def json(self) -> Any:
        return orjson.loads(self.content)


@dataclass
class ModelRequest:
    """A request that the scripted model accepted."""

    body: Json
    raw: bytes = field(repr=False)
    usage: Json = field(default_factory=dict)

    @property
    def tools(self) -> list[str]:
        return [tool["name"] for tool in self.body.get("tools", [])]

    @property
    def system(self) -> str:
        return text_of(self.body.get("system"))

    @property
    def text(self) -> str:
        """The text of the last user message that is more than tool results."""
        for blocks in reversed(self._contents("user")):
            if any(block["type"] != "tool_result" for block in blocks):
                return text_of(blocks)
        return ""

    @property
    def results(self) -> list[ToolResult]:
        """The tool results in the last user message."""
        names = {
            block["id"]: block["name"]
            for blocks in self._contents("assistant")
            for block in blocks
            if block["type"] == "tool_use"
        }
        return [
            ToolResult(
                names[block["tool_use_id"]], bool(block.get("is_error")), text_of(block.get("content"))
            )
            for block in self._contents("user")[-1]
            if block["type"] == "tool_result"
        ]

    def schema(self, name: str) -> Json:
        schemas: dict[str, Json] = {tool["name"]: tool["input_schema"] for tool in self.body.get("tools", [])}
        return schemas[name]

    def __contains__(self, marker: str) -> bool:
        # Tool results hold JSON inside JSON, so a leaked marker may have been escaped twice.
        spellings = {marker, json.dumps(marker)[1:-1], json.dumps(marker, ensure_ascii=False)[1:-1]}
        everything = orjson.dumps(self.body)
        return any(orjson.dumps(spelling)[1:-1] in everything for spelling in spellings)

    def _contents(self, role: str) -> list[list[Json]]:
        return [blocks_of(message["content"]) for message in self.body["messages"] if message["role"] == role]


def require(condition: object, path: str, problem: str) -> None:
    if not condition:
        raise ApiError(f"{path}: {problem}")
