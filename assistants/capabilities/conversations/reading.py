"""Reading the inbox."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Annotated, Literal

from pydantic import Field

from assistants.capabilities.conversations import searching
from assistants.capabilities.conversations.naming import contacts_of, name_of, phone_of
from gateway import outbox
from gateway.capability.call import Call
from gateway.capability.decorators import query
from gateway.capability.types import BY_STAFF, FROM_OUTSIDE, Id, Name, Trusted, Written
from gateway.conversations import attachments, inbox, records
from gateway.conversations.handoff import Step
from gateway.conversations.records import Author, Conversation, Message, Mode, conversations, messages
from gateway.db import Db, Row
from gateway.identity import handsets, team
from gateway.language import Language, Phrase
from gateway.policy import Tier

READ = ["conversations:read"]
PAGE = 30
MOST_FOUND = 300
MESSAGES_SHOWN = 60
PREVIEW_CHARACTERS = 120


@dataclass
class Summary:
    id: Trusted
    name: Name | None
    phone: Trusted | None  # Only one that WhatsApp proved.
    channel: Trusted
    tier: Tier
    proof: Trusted
    contact_id: Trusted | None  # For a guest, the lead that they left.
    mode: Mode
    assignee: Trusted | None
    is_waiting: bool  # For a person's answer.
    last_message: Name | None
    at: datetime


@dataclass
class Summaries:
    conversations: list[Summary]
    has_more: bool


@dataclass
class File:
    id: Trusted
    name: Name
    media_type: str


@dataclass
class Delivery:
    status: Trusted
    reason: Trusted | None
    can_resend: bool


@dataclass
class Said:
    id: Trusted
    at: datetime
    author: Author
    by: Trusted | None
    text: Written | None
    step: Step | None  # A change of hands.
    is_private: bool
    has_failed: bool  # It got no answer.
    files: list[File]
    calls: list[Name]
    delivery: Delivery | None


@dataclass
class Transcript:
    conversation: Summary
    messages: list[Said]
    before: int | None  # Pass it back for earlier messages.
    is_mine: bool
    is_closed: bool  # The person at its address, or their rights, have changed since.
    is_suspended: bool
    window_closes_at: datetime | None
    caution: Trusted | None


@query(scopes=READ, title=Phrase("See conversations", "Ver conversaciones", "Ver conversas"))
def conversations_list(
    call: Call,
    db: Db,
    view: Literal["all", "mine", "unassigned"] = "all",
    query: Annotated[str, Field(max_length=200)] = "",
    page: Annotated[int, Field(ge=1, le=1000)] = 1,
) -> Summaries:
    """Customers' conversations, newest first. The unassigned ones are waiting for a person."""
    wanted = inbox.SELECT
    if view != "all":
        wanted = wanted.where(inbox.assigned_to((call.speaker.member_id or "") if view == "mine" else None))
    start = (page - 1) * PAGE
    if query.strip():
        # Sorted here, or the database would walk every conversation by date to find these few.
        found = db.all(wanted.where(conversations.c.id.in_(searching.matching(db, query, MOST_FOUND))))
        rows: Sequence[Row] = sorted(found, key=lambda row: row.updated_at)[::-1][start:]
    else:
        rows = db.all(wanted.order_by(*inbox.NEWEST_FIRST).offset(start).limit(PAGE + 1))
    return Summaries(_summaries(db, [records.as_conversation(row) for row in rows[:PAGE]]), len(rows) > PAGE)


@query(scopes=READ, title=Phrase("Read a conversation", "Leer una conversación", "Ler uma conversa"))
def conversations_get(
    call: Call, db: Db, id: Id, before: Annotated[int, Field(ge=1, le=2**31 - 1)] | None = None
) -> Transcript:
    """The latest messages of a customer's conversation, with the team's private notes."""
    conversation = inbox.get(db, id)
    earlier = records.IN_CONVERSATION.where(messages.c.seq < (before or conversation.last_seq + 1))
    rows = db.all(earlier.order_by(messages.c.seq.desc()).limit(MESSAGES_SHOWN), conversation_id=id)
    deliveries, caution = outbox.deliveries(db, id), outbox.caution(db, conversation)
    is_whatsapp = conversation.channel == handsets.CHANNEL
    return Transcript(
        _summaries(db, [conversation])[0],
        [_said(records.as_message(row), deliveries.get(row.id), call.language) for row in reversed(rows)],
        before=rows[-1].seq if rows and rows[-1].seq > 1 else None,
        is_mine=conversation.mode == "human" and conversation.assignee == call.speaker.member_id,
        is_closed=conversation.closed_at is not None,
        is_suspended=is_whatsapp and handsets.is_suspended(db, conversation.address),
        window_closes_at=handsets.window_closes_at(db, conversation.address) if is_whatsapp else None,
        caution=caution[call.language] if caution else None,
    )


@query(scopes=READ, tool=False, title=Phrase("Open an attachment", "Abrir un adjunto", "Abrir um anexo"))
def conversations_file(db: Db, id: Id, file_id: Id) -> attachments.Encoded:
    """An attachment of a customer's conversation."""
    return attachments.Encoded.of(attachments.get(db, inbox.get(db, id).id, file_id))


_LAST_SPOKEN = records.IN_CONVERSATION.where(~messages.c.is_private).order_by(messages.c.seq.desc()).limit(1)


def _summaries(db: Db, found: list[Conversation]) -> list[Summary]:
    contacts = contacts_of(db, found)
    members = {each.id: each.name for each in team.everyone(db)}
    summaries = []
    for each in found:
        contact, last = contacts.get(each.id), db.one(_LAST_SPOKEN, conversation_id=each.id)
        preview = last and (last.text or ", ".join(file["name"] for file in last.data.get("attachments", ())))
        is_unanswered = each.mode == "human" and last is not None and last.author == "user"
        summaries.append(
            Summary(
                each.id,
                name_of(each, contact),
                phone_of(each),
                each.channel,
                each.tier,
                each.proof,
                contact.id if contact else None,
                each.mode,
                members.get(each.assignee or ""),
                is_waiting=not each.closed_at and (each.mode == "requested" or is_unanswered),
                last_message=Name.of((preview or "")[:PREVIEW_CHARACTERS], FROM_OUTSIDE),
                at=each.updated_at,
            )
        )
    return summaries


def _said(message: Message, delivery: outbox.Delivery | None, language: Language) -> Said:
    data = message.data
    author = BY_STAFF if message.author == "staff" and not message.is_foreign else FROM_OUTSIDE
    return Said(
        message.id,
        message.created_at,
        message.author,
        data.get("by"),
        Written.of(message.text, author),
        data.get("step"),
        message.is_private,
        message.has_failed,
        [
            File(each["id"], Name(text=each["name"], author=author), each["media_type"])
            for each in data.get("attachments", ())
        ],
        [Name(text=each["name"], author=FROM_OUTSIDE) for each in data.get("calls", ())],
        Delivery(delivery.state, delivery.why[language] if delivery.why else None, delivery.can_retry)
        if delivery
        else None,
    )
