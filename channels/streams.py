"""A conversation as server-sent events, for the widget and the panel alike."""

from collections.abc import Callable
from contextlib import aclosing, suppress
from itertools import groupby
from typing import Annotated, Any

import orjson
from aiohttp import web
from pydantic import BaseModel, ConfigDict, Field, StrictBool

from gateway.assistant import Assistant
from gateway.conversations.following import Position, TurnEvent, TurnWatch, follow_transcript
from gateway.conversations.inbound import Incoming
from gateway.conversations.records import Conversation, Message
from gateway.conversations.turn import Activity, Delta
from gateway.db import Db
from gateway.errors import Refused
from gateway.identity.speaker import Speaker
from gateway.store.base import StoreUnavailable

HEADERS = {"Content-Type": "text/event-stream", "Cache-Control": "no-store", "X-Accel-Buffering": "no"}
STILL_HERE = b":\n\n"
_SHOWN_DATA = ("attachments", "choices", "direct", "by", "answer", "clientId")

ClientId = Annotated[str, Field(min_length=1, max_length=128, pattern=r"^[^\x00]*$")]


class SentMessage(BaseModel):
    model_config = ConfigDict(extra="forbid")

    id: ClientId
    text: Annotated[str, Field(pattern=r"^[^\x00]*[^\s\x00][^\x00]*$")]


class SentAnswer(BaseModel):
    model_config = ConfigDict(extra="forbid")

    approve: StrictBool


def event(name: str, data: Any, id: str | None = None) -> bytes:
    head = f"id: {id}\nevent: {name}\n" if id else f"event: {name}\n"
    return b"%bdata: %b\n\n" % (head.encode(), orjson.dumps(data))


async def stream_turn(
    request: web.Request, assistant: Assistant, compose: Callable[[Db], tuple[Speaker, Incoming]]
) -> web.StreamResponse:
    """Store the message that `compose` verifies, and stream its turn. The turn goes on if the sender leaves."""
    with TurnWatch(assistant) as watch:
        receipt = await watch.send(compose, has_files=request.content_type != "application/json")
        if watch.is_different_resend:
            raise Refused("This id was already used for a different message.")
        response = web.StreamResponse(headers=HEADERS)
        with suppress(ConnectionError, StoreUnavailable):
            await response.prepare(request)
            async for batch in watch.events():
                encoded = _turn_events(batch, receipt.conversation)
                if watch.has_ended:
                    await response.write_eof(encoded + event("done", {}))
                else:
                    await response.write(encoded or STILL_HERE)
        return response


async def stream_transcript(
    request: web.Request, assistant: Assistant, speaker: Speaker, channel: str, address: str
) -> web.StreamResponse:
    """History and later messages. A `state` event follows the history, and comes again when it changes."""
    conversation_id, _, seq = request.headers.get("Last-Event-ID", "").partition(".")
    position = Position(conversation_id, int(seq)) if seq.isdecimal() and len(seq) < 10 else Position()
    response = web.StreamResponse(headers=HEADERS)
    told = None
    with suppress(ConnectionError, StoreUnavailable):
        await response.prepare(request)
        async with aclosing(follow_transcript(assistant, speaker, channel, address, position)) as pages:
            async for conversation, messages in pages:
                state = _state(conversation)
                encoded = [_message_event(each, conversation) for each in messages if conversation]
                await response.write(
                    b"".join(encoded) + (event("state", state) if state != told else STILL_HERE)
                )
                told = state
    return response


def _state(conversation: Conversation | None) -> dict[str, Any]:
    if conversation is None:
        return {"conversation": None, "mode": "assistant", "busy": False}
    is_busy = conversation.waiting_seq > conversation.answered_seq
    return {"conversation": conversation.id, "mode": conversation.mode, "busy": is_busy}


def _turn_events(batch: list[TurnEvent], conversation: Conversation) -> bytes:
    encoded = []
    for kind, run in groupby(batch, key=type):
        if kind is Delta:
            encoded.append(
                event("delta", {"text": "".join(each.text for each in run if isinstance(each, Delta))})
            )
        elif kind is Activity:
            names = [each.capability for each in run if isinstance(each, Activity)]
            encoded.append(event("activity", {"calls": names} if _sees_calls(conversation) else {}))
        else:
            encoded += [_message_event(each, conversation) for each in run if isinstance(each, Message)]
    return b"".join(encoded)


def _message_event(message: Message, conversation: Conversation) -> bytes:
    shown = {"id": message.id, "seq": message.seq, "text": message.text, "at": message.created_at}
    shown |= {key: message.data[key] for key in _SHOWN_DATA if key in message.data}
    if _sees_calls(conversation) and "calls" in message.data:
        shown["calls"] = message.data["calls"]
    position = f"{message.conversation_id}.{message.seq}"
    if confirmation := message.data.get("confirmation"):
        return event("confirmation", shown | {"id": confirmation["id"]}, position)
    return event("message", shown | {"author": message.author}, position)


def _sees_calls(conversation: Conversation) -> bool:
    return conversation.channel != "widget"
