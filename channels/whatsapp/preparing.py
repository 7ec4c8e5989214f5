"""Before a turn: show typing, wait for the files, and put a burst back in the order it was written."""

import asyncio
from contextlib import suppress
from dataclasses import replace

from channels.whatsapp import phrases
from channels.whatsapp.providers import provider_of
from gateway.assistant import Assistant
from gateway.conversations import records
from gateway.conversations.records import Conversation, Message
from gateway.db import Db
from gateway.outbox import SendFailed

TYPING_SECONDS = 1.5
MEDIA_SECONDS = 180
_CANNOT_READ = {
    "voice": "A voice note that could not be transcribed. Ask them to type it.",
    "unsupported": "Something that cannot be opened here. Only text, photos and PDFs can.",
    "too_large": "A file that is over the limit of 10 MB.",
    "no_room": "A file that was not kept, because no more can be received now. Ask them to write instead.",
    "unavailable": "A file that did not arrive. Ask them to send it again.",
    "too_long": "A message that is too long to read. Ask for a shorter one.",
}


async def prepare(
    assistant: Assistant, conversation: Conversation, burst: list[Message]
) -> list[Message] | str:
    await _show_typing(assistant, burst[-1])
    burst = await _with_media(assistant, conversation, burst)
    if not any(map(_is_of_use, burst)):
        return phrases.UNREADABLE[_unreadable(burst[-1]) or "unsupported"][conversation.language]
    as_written = sorted(map(_readable, burst), key=lambda message: message.data.get("sent_at", 0))
    # A turn is named by its first message and ends at its last, so only their contents change places.
    return [replace(said, id=place.id, seq=place.seq) for place, said in zip(burst, as_written, strict=True)]


async def _show_typing(assistant: Assistant, message: Message) -> None:
    """A courtesy, so it is never retried and holds nothing up for long."""
    if "whatsapp_id" in message.data:
        with suppress(SendFailed, TimeoutError):
            await asyncio.wait_for(
                provider_of(assistant).show_typing(message.data["whatsapp_id"]), TYPING_SECONDS
            )


async def _with_media(
    assistant: Assistant, conversation: Conversation, burst: list[Message]
) -> list[Message]:
    if not _is_fetching(burst):
        return burst
    topic = records.transcript_topic(assistant.id, conversation.channel, conversation.address)
    with assistant.gateway.hub.subscribe(topic) as changes, suppress(TimeoutError):
        async with asyncio.timeout(MEDIA_SECONDS):
            while _is_fetching(burst := await assistant.read(_again, burst)):
                await changes.take(1)
    return burst


def _is_fetching(burst: list[Message]) -> bool:
    return any("media" in message.data for message in burst)


def _again(db: Db, burst: list[Message]) -> list[Message]:
    query = records.SELECT_MESSAGES.where(records.messages.c.id.in_([message.id for message in burst]))
    return [records.as_message(row) for row in db.all(query.order_by(records.messages.c.seq))]


def _unreadable(message: Message) -> str | None:
    return "unavailable" if "media" in message.data else message.data.get("unreadable")


def _is_of_use(message: Message) -> bool:
    """It can be read, or at least its caption can."""
    has_caption = message.text and ("attachments" in message.data or "media" in message.data)
    return not _unreadable(message) or bool(has_caption and _unreadable(message) != "too_long")


def _readable(message: Message) -> Message:
    """A model gets a remark in place of anything that it cannot be given."""
    remarks = [*message.data.get("remarks", ())]
    if why := _unreadable(message):
        remarks.append(_CANNOT_READ[why])
    elif any(each["media_type"].startswith("audio/") for each in message.data.get("attachments", ())):
        remarks.append("Transcribed from a voice note, so names and numbers may be misheard.")
    return replace(
        message, text=message.text if _is_of_use(message) else "", data=message.data | {"remarks": remarks}
    )
