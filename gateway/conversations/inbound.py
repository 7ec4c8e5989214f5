"""Verify, store, acknowledge, then work. This is the storing."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import sqlalchemy as sa

from gateway import jobs
from gateway.clock import now
from gateway.conversations import attachments, claimed, records, runner
from gateway.conversations.attachments import Upload
from gateway.conversations.records import Conversation, Draft, Message
from gateway.db import Db
from gateway.errors import Failure, TooLarge
from gateway.events import EventKind
from gateway.executor import asking
from gateway.executor.answering import Answer, record_answer, typed_answer
from gateway.executor.phrases import Closed
from gateway.identity.speaker import Speaker
from gateway.ids import digest
from gateway.language import NO, YES, Language, Phrase, language_of, said
from gateway.limits import rates, uploads
from gateway.policy import Tier

MESSAGE_RECEIVED = EventKind(
    "message.received",
    "A guest or a contact wrote.",
    ("conversation_id", "message_id", "channel", "tier", "contact_id", "text"),
    "conversations:read",
)

_TOO_LONG = Phrase(
    "A message can have at most {most} characters.",
    "Un mensaje puede tener hasta {most} caracteres.",
    "Uma mensagem pode ter até {most} caracteres.",
)
_BY_CLIENT_KEY = records.SELECT_MESSAGES.where(records.messages.c.client_key == sa.bindparam("key"))


@dataclass(frozen=True, slots=True)
class Incoming:
    channel: str
    address: str
    text: str = ""
    client_id: str | None = None  # The sender's own id for it, which makes a resend safe.
    answer: Answer | None = None  # A button of a confirmation.
    uploads: Sequence[Upload] = ()
    data: dict[str, Any] = field(default_factory=dict)
    is_foreign: bool = False  # Forwarded, for example.
    wants_answer: bool = True
    name: str = ""  # What the sender calls themselves. It proves nothing.
    language: Language | None = None  # A first guess, for a new conversation.
    network: str | None = None  # Where the request came from, if the sender made it themselves.


class Receipt(NamedTuple):
    conversation: Conversation
    message: Message
    is_duplicate: bool = False


def accept(db: Db, speaker: Speaker, incoming: Incoming) -> Receipt:
    """Store a message from a verified speaker and claim its turn. Acknowledge it once this has committed."""
    channel, limits = db.assistant.gateway.channels[incoming.channel], db.assistant.settings.limits
    if channel.live and len(incoming.text) > limits.message_characters:
        raise TooLarge(_TOO_LONG.format(most=limits.message_characters))
    conversation = records.open_for(db, speaker, incoming.channel, incoming.address, incoming.language)
    db.origin = "chat"
    key = (
        digest(incoming.channel, incoming.address, incoming.client_id, size=16)
        if incoming.client_id
        else None
    )
    if key and (stored := db.one(_BY_CLIENT_KEY, key=key)):
        return Receipt(conversation, records.as_message(stored), is_duplicate=True)

    draft = Draft("user", incoming.text, dict(incoming.data), incoming.is_foreign, client_key=key)
    try:
        rates.count_message(db, speaker, incoming.channel, incoming.address, incoming.network)
        answer = _answer_in(db, speaker, conversation, incoming)
        if answer and claimed.is_about_a_claim(answer):
            return _settle_claim(db, speaker, conversation, draft, incoming, answer)
        wants_turn = (
            _take_answer(db, speaker, conversation, draft, answer)
            if answer
            else _is_for_assistant(conversation, incoming)
        )
    except rates.TooManyMessages as failure:
        if channel.live:
            raise
        draft.has_failed = True
        return _turn_away(db, conversation, draft, failure, tell=failure.is_news)
    except Failure:
        if channel.live and incoming.answer:
            raise
        return _turn_away(db, conversation, draft, Closed(), tell=True)

    if incoming.uploads:
        crowd = rates.crowd_of(speaker)
        uploads.make_room(db, crowd, incoming.network or incoming.address, incoming.uploads)
        draft.data["attachments"] = [
            attachments.store(db, conversation.id, each, crowd) for each in incoming.uploads
        ]
    draft.speaker = speaker.to_json() if wants_turn else None
    message = _store(db, conversation, draft, incoming)
    if incoming.wants_answer and not answer:
        claimed.ask(db, speaker, conversation)
    is_team = speaker.tier >= Tier.STAFF
    if wants_turn and (job := jobs.enqueue(db, runner.TURN, key=conversation.id, is_urgent=is_team)):
        runner.give_head_start(db, job, conversation, speaker, message)
    return Receipt(conversation, message)


def _is_for_assistant(conversation: Conversation, incoming: Incoming) -> bool:
    return incoming.wants_answer and conversation.mode != "human"


def _answer_in(db: Db, speaker: Speaker, conversation: Conversation, incoming: Incoming) -> Answer | None:
    return (
        incoming.answer
        or typed_answer(db, incoming.text, speaker, conversation.id)
        or claimed.typed_answer(db, incoming.text, conversation.id)
    )


def _as_answer(draft: Draft, answer: Answer, language: Language) -> None:
    """The code is not kept, so no model ever reads a yes."""
    draft.text = (YES if answer.approve else NO)[language]
    draft.data["answer"] = answer._asdict()


def _settle_claim(
    db: Db, speaker: Speaker, conversation: Conversation, draft: Draft, incoming: Incoming, answer: Answer
) -> Receipt:
    _as_answer(draft, answer, conversation.language)
    outcome = claimed.take_answer(db, speaker, conversation, answer)
    message = _store(db, conversation, draft, incoming)
    records.post(db, conversation, Draft("system", outcome[conversation.language], answers=message.seq))
    return Receipt(conversation, message)


def _take_answer(db: Db, speaker: Speaker, conversation: Conversation, draft: Draft, answer: Answer) -> bool:
    """True if the speaker's own calls now need a turn."""
    _as_answer(draft, answer, conversation.language)
    return asking.is_for_speaker(record_answer(db, answer, speaker, conversation.id))


def _store(db: Db, conversation: Conversation, draft: Draft, incoming: Incoming) -> Message:
    is_own_text = not (draft.is_foreign or "answer" in draft.data)
    (message,) = records.append(
        db,
        conversation,
        draft,
        waiting_seq=conversation.last_seq + 1 if draft.speaker else conversation.waiting_seq,
        language=language_of(draft.text, conversation.language) if is_own_text else conversation.language,
        name=conversation.name or incoming.name.replace("\0", "")[:100],
        heard_at=now(),
    )
    if conversation.tier < Tier.STAFF and conversation.proof not in ("preview", "shell"):
        db.emit(
            MESSAGE_RECEIVED.name,
            conversation_id=conversation.id,
            message_id=message.id,
            channel=conversation.channel,
            tier=conversation.tier,
            contact_id=conversation.contact_id,
            text=message.text,
        )
    return message


def _turn_away(db: Db, conversation: Conversation, draft: Draft, failure: Failure, *, tell: bool) -> Receipt:
    """The message is kept for staff to see, and the sender is told why it gets no answer."""
    (message,) = records.append(db, conversation, draft, heard_at=now())
    if tell:
        why = said(failure.message, conversation.language)
        records.post(db, conversation, Draft("system", why, answers=message.seq))
    return Receipt(conversation, message)
