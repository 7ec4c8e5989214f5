"""Live views of a conversation, for channels where someone is waiting. They end when the viewer's rights do."""

from collections.abc import AsyncGenerator, AsyncIterator, Callable
from contextlib import ExitStack
from typing import NamedTuple, Self

import sqlalchemy as sa

from gateway.assistant import Assistant
from gateway.conversations import records
from gateway.conversations.inbound import Incoming, Receipt, accept
from gateway.conversations.records import Conversation, Message, messages
from gateway.conversations.turn import Activity, Delta, Ended
from gateway.db import Db
from gateway.identity import proofs
from gateway.identity.speaker import Speaker
from gateway.live import CHANGED
from gateway.policy import Tier

QUIET_SECONDS = 20  # Then look again, since a session may have run out, and let the stream show it is alive.
LONGEST_TRANSCRIPT = 200

TurnEvent = Delta | Activity | Message

_VISIBLE = records.IN_CONVERSATION.where(messages.c.seq > sa.bindparam("after"), ~messages.c.is_private)
_ANSWERS = _VISIBLE.where(messages.c.answers == sa.bindparam("after")).order_by(messages.c.seq)
_LATEST = _VISIBLE.order_by(messages.c.seq.desc()).limit(LONGEST_TRANSCRIPT)


class Position(NamedTuple):
    conversation_id: str = ""
    seq: int = 0


class Page(NamedTuple):
    conversation: Conversation | None
    messages: list[Message]


class TurnWatch:
    """Follows the turn of one message. Subscribing comes first, so that nothing the turn says is missed."""

    def __init__(self, assistant: Assistant) -> None:
        self._assistant = assistant
        self._stack: ExitStack | None = ExitStack()
        self.is_different_resend = False
        self.has_ended = False  # Set with the last batch. It stays false if the server is stopping first.

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        if self._stack:
            self._stack.close()
        self._stack = None

    async def send(
        self, compose: Callable[[Db], tuple[Speaker, Incoming]], *, has_files: bool = False
    ) -> Receipt:
        """Verify the speaker and store their message, in one transaction."""

        def store(db: Db) -> Receipt:
            self._speaker, incoming = compose(db)
            topics = (
                records.turn_topic(db.assistant.id, incoming.channel, incoming.address),
                *self._speaker.topics,
            )
            db.after_commit(lambda: self._subscribe(topics))  # Before the callback that starts the turn.
            receipt = accept(db, self._speaker, incoming)
            is_other_text = receipt.message.text != incoming.text and "answer" not in receipt.message.data
            self.is_different_resend = receipt.is_duplicate and is_other_text
            return receipt

        self._receipt = await (self._assistant.write if has_files else self._assistant.jot_down)(store)
        return self._receipt

    async def events(self) -> AsyncIterator[list[TurnEvent]]:
        """What answers the message, in batches. An empty one only shows that the turn goes on."""
        message = self._receipt.message
        signals: list[object] = [CHANGED] if self._receipt.is_duplicate or not message.speaker else []
        while not self._assistant.gateway.closing or signals:
            signals = signals or await self._subscription.take(QUIET_SECONDS) or [CHANGED]
            answers = (
                await self._assistant.look_up(_answers, self._speaker, message)
                if CHANGED in signals
                else None
            )
            if answers is not None:
                self.has_ended = True
                yield list(answers)
                return
            progress = [
                each for each in signals if isinstance(each, Delta | Activity) and each.turn_id == message.id
            ]
            for ended in signals:
                if isinstance(ended, Ended) and ended.turn_id == message.id:
                    self.has_ended = True
                    has_reply = any(each.author == "assistant" for each in ended.messages)
                    yield [*(progress if has_reply else ()), *ended.messages]
                    return
            if progress or CHANGED in signals:  # The rest is about the conversation's other turns.
                yield list(progress)
            signals = []

    def _subscribe(self, topics: tuple[str, ...]) -> None:
        if self._stack:  # The sender may have left while the message was being stored.
            self._subscription = self._stack.enter_context(self._assistant.gateway.hub.subscribe(*topics))


def _answers(db: Db, speaker: Speaker, message: Message) -> list[Message] | None:
    """None while the answer is still to come."""
    conversation = records.find(db, message.conversation_id)
    if conversation is None or conversation.closed_at or not _is_unchanged(db, speaker):
        return []
    if message.speaker and conversation.answered_seq < message.seq:
        return [] if conversation.mode == "human" and "answer" not in message.data else None
    return [
        records.as_message(row)
        for row in db.all(_ANSWERS, conversation_id=conversation.id, after=message.seq)
    ]


async def follow_transcript(
    assistant: Assistant, speaker: Speaker, channel: str, address: str, position: Position
) -> AsyncGenerator[Page, None]:
    """The speaker's messages after a position, then each later one. An empty page only shows that nothing ended."""
    topic = records.transcript_topic(assistant.id, channel, address)
    with assistant.gateway.hub.subscribe(topic, *speaker.topics) as subscription:
        while not assistant.gateway.closing:
            page = await assistant.read(transcript, speaker, channel, address, position)
            if page is None:
                return
            if page.messages:
                position = Position(page.messages[-1].conversation_id, page.messages[-1].seq)
            yield page
            # A guest's session lasts for weeks, so nothing of theirs changes without a signal.
            while not await subscription.take(QUIET_SECONDS) and speaker.tier == Tier.GUEST:
                yield Page(page.conversation, [])


def transcript(db: Db, speaker: Speaker, channel: str, address: str, position: Position) -> Page | None:
    """None once the speaker's proof is void or their rights have changed."""
    if not _is_unchanged(db, speaker):
        return None
    conversation = records.at_address(db, channel, address)
    if conversation is None or not conversation.continues_with(speaker):
        return Page(None, [])
    after = position.seq if position.conversation_id == conversation.id else 0
    if after >= conversation.last_seq:
        return Page(conversation, [])
    rows = db.all(_LATEST, conversation_id=conversation.id, after=after)
    return Page(conversation, [records.as_message(row) for row in reversed(rows)])


def _is_unchanged(db: Db, speaker: Speaker) -> bool:
    current = proofs.resolve(db, speaker.proof)
    return current is not None and current.standing == speaker.standing
