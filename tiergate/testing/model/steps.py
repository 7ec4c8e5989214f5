"""What a script tells the model to do, and the message and events that come of it."""

import re
import secrets
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any, Literal

import orjson

from tiergate.testing.model.request import Json


@dataclass(frozen=True)
class Answer:
    text: str = ""
    calls: tuple[tuple[str, Json], ...] = ()
    stop_reason: str = "end_turn"
    pace: float = 0.0
    cut_after: int | None = None
    ending: Literal["close", "drop", "error", "stall"] = "close"

    def saying(self, text: str) -> "Answer":
        """The same answer, with this text before its tool calls."""
        return replace(self, text=text)


@dataclass(frozen=True)
class Failure:
    status: int
    retry: bool
    retry_after: float | None


def say(text: str, pace: float = 0.0) -> Answer:
    """Answer with text, waiting `pace` seconds between events."""
    return Answer(text, pace=pace)


def use(name: str, /, **arguments: Any) -> Answer:
    """Call a tool, whether or not the request offers it."""
    return Answer(calls=((name, arguments),), stop_reason="tool_use")


def use_together(*uses: Answer) -> Answer:
    """Call several tools in one answer."""
    text = " ".join(each.text for each in uses if each.text)
    return Answer(text, tuple(call for each in uses for call in each.calls), "tool_use")


def fail(status: int, *, retry: bool = False, retry_after: float | None = None) -> Failure:
    """Answer with an HTTP error, which the SDK is told not to retry unless `retry` is set."""
    return Failure(status, retry, retry_after)


def cut(step: Answer, after: int = 3, how: Literal["close", "drop", "error"] = "close") -> Answer:
    """End the stream after so many events, and before the last. A negative number counts from the end."""
    if how not in ("close", "drop", "error"):
        raise ValueError(f"how must be 'close', 'drop' or 'error', not {how!r}")
    return replace(step, cut_after=after, ending=how)


def stall() -> Answer:
    """Start a message and send nothing more."""
    return Answer(cut_after=1, ending="stall")


def stop(step: Answer, reason: str) -> Answer:
    """The same content with another stop reason. Running out of tokens cuts off the last tool call."""
    return replace(step, stop_reason=reason)


def new_id(kind: str) -> str:
    return f"{kind}_{secrets.token_hex(12)}"


def message_of(answer: Answer, model: str, signature: str | None, input_usage: Json) -> Json:
    content: list[Json] = [{"type": "thinking", "thinking": "", "signature": signature}] if signature else []
    if answer.text:
        content.append({"type": "text", "text": answer.text})
    content += [
        {"type": "tool_use", "id": new_id("toolu"), "name": name, "input": arguments}
        for name, arguments in answer.calls
    ]
    refusal = {"type": "refusal", "category": None, "explanation": None}
    return {
        "id": new_id("msg"),
        "type": "message",
        "role": "assistant",
        "model": model,
        "content": content,
        "stop_reason": answer.stop_reason,
        "stop_sequence": None,
        "stop_details": refusal if answer.stop_reason == "refusal" else None,
        "usage": input_usage | {"output_tokens": len(orjson.dumps([answer.text, answer.calls])) // 4},
    }


def events_of(message: Json) -> Iterator[Json]:
    ending = {key: message[key] for key in ("stop_reason", "stop_sequence", "stop_details")}
    opening: Json = dict.fromkeys(ending) | {"content": [], "usage": message["usage"] | {"output_tokens": 1}}
    yield {"type": "message_start", "message": message | opening}
    ran_out = message["stop_reason"] in ("max_tokens", "model_context_window_exceeded")
    for index, block in enumerate(message["content"]):
        empty, deltas = _split(block, unfinished=ran_out and block is message["content"][-1])
        yield {"type": "content_block_start", "index": index, "content_block": block | empty}
        if index == 0:
            yield {"type": "ping"}
        for delta in deltas:
            yield {"type": "content_block_delta", "index": index, "delta": delta}
        yield {"type": "content_block_stop", "index": index}
    usage = {key: value for key, value in message["usage"].items() if key != "cache_creation"}
    yield {"type": "message_delta", "delta": ending, "usage": usage}
    yield {"type": "message_stop"}


def _split(block: Json, *, unfinished: bool) -> tuple[Json, list[Json]]:
    """The fields that a block starts without, and the deltas that fill them."""
    if block["type"] == "thinking":
        return {"signature": ""}, [{"type": "signature_delta", "signature": block["signature"]}]
    if block["type"] == "text":
        return {"text": ""}, [{"type": "text_delta", "text": piece} for piece in _pieces(block["text"])]
    arguments = orjson.dumps(block["input"]).decode()
    pieces = ["", *_pieces(arguments[:-2] if unfinished else arguments)]
    return {"input": {}}, [{"type": "input_json_delta", "partial_json": piece} for piece in pieces]


def _pieces(text: str) -> list[str]:
    longest = min(12, max(1, len(text) // 2))
    return re.findall(f".{{1,{longest}}}", text, re.DOTALL)
