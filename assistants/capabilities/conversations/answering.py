"""What staff do in the inbox. A customer is told that a person is answering, so no model may call these."""

import base64
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Annotated, Any, Literal

from pydantic import Field, StringConstraints

from gateway import outbox
from gateway.capability.call import Call
from gateway.capability.decorators import command
from gateway.capability.types import Id, Secret
from gateway.conversations import attachments, handoff, inbox, records
from gateway.conversations.attachments import Upload
from gateway.conversations.records import Conversation, Draft
from gateway.db import Db
from gateway.errors import InvalidArguments, Refused
from gateway.identity import handsets
from gateway.language import Phrase

WRITE = ["conversations:read", "conversations:write"]

Text = Annotated[str, StringConstraints(strip_whitespace=True, max_length=4096)]

SAYS_NOTHING = Phrase(
    "Write something, or attach a file.",
    "Escribe algo o adjunta un archivo.",
    "Escreva algo ou anexe um arquivo.",
)
HAS_ENDED = Phrase(
    "This conversation has ended: the person at its address, or their access, has changed.",
    "Esta conversación terminó: cambió la persona de esa dirección, o su acceso.",
    "Esta conversa terminou: a pessoa desse endereço, ou o seu acesso, mudou.",
)


@dataclass
class Attached:
    name: Annotated[str, Field(max_length=120)]
    media_type: Literal["application/pdf", "image/jpeg", "image/png"]
    # In base64. Marked as a secret, so that the ledger and the audit log keep no copy of it.
    content: Annotated[Secret, Field(max_length=attachments.LARGEST * 4 // 3 + 4)]


Files = Annotated[tuple[Attached, ...], Field(max_length=4)]


@command(
    scopes=WRITE,
    tool=False,
    title=Phrase("Reply to a customer", "Responder a un cliente", "Responder a um cliente"),
)
def conversations_reply(call: Call, db: Db, id: Id, text: Text = "", files: Files = ()) -> None:
    """Answer a customer as a person. This takes the conversation over, unless a colleague has it."""
    conversation = _open(db, id)
    draft = _draft(call, db, id, text, files)
    if conversation.assignee is None:
        handoff.take_over(db, conversation, call.speaker.member_id)
    records.post(db, conversation, draft)


@command(
    scopes=WRITE,
    tool=False,
    title=Phrase("Add a private note", "Agregar una nota privada", "Adicionar nota privada"),
)
def conversations_note(call: Call, db: Db, id: Id, text: Text = "", files: Files = ()) -> None:
    """Leave a note for the team. Neither the customer nor their assistant ever reads it."""
    conversation = inbox.get(db, id, lock=True)
    draft = _draft(call, db, id, text, files)
    draft.is_private = True
    records.append(db, conversation, draft)


@command(scopes=WRITE, tool=False, title=Phrase("Take over", "Tomar la conversación", "Assumir a conversa"))
def conversations_take_over(call: Call, db: Db, id: Id) -> None:
    """Silence the assistant in a conversation, and assign it to the speaker."""
    conversation = _open(db, id)
    if conversation.assignee != call.speaker.member_id:
        handoff.take_over(db, conversation, call.speaker.member_id)


@command(
    scopes=WRITE, tool=False, title=Phrase("Hand back", "Devolver al asistente", "Devolver ao assistente")
)
def conversations_hand_back(call: Call, db: Db, id: Id) -> None:
    """Let the assistant answer a conversation again, or dismiss its request for a person."""
    handoff.hand_back(db, inbox.get(db, id, lock=True), call.speaker.member_id)


@command(scopes=WRITE, tool=False, title=Phrase("Send again", "Reenviar", "Reenviar"))
def conversations_resend(db: Db, id: Id, message_id: Id) -> None:
    """Send a message again that failed, or that may not have left."""
    outbox.retry(db, _open(db, id).id, message_id)


@command(
    scopes=[*WRITE, "contacts:write"],
    tool=False,
    title=Phrase("Trust this number again", "Volver a confiar en el número", "Confiar no número de novo"),
)
def conversations_reinstate(db: Db, id: Id) -> None:
    """Say that a customer's WhatsApp number is still theirs, after WhatsApp reported that it had changed."""
    handsets.reinstate(db, inbox.get(db, id).address)


def _open(db: Db, id: str) -> Conversation:
    conversation = inbox.get(db, id, lock=True)
    if conversation.closed_at:
        raise Refused(HAS_ENDED)
    return conversation


def _draft(call: Call, db: Db, id: str, text: str, files: Sequence[Attached]) -> Draft:
    if not (text or files):
        raise InvalidArguments(SAYS_NOTHING)
    data: dict[str, Any] = {"by": call.speaker.name}
    if files:
        uploads = (Upload(each.name, each.media_type, base64.b64decode(each.content)) for each in files)
        data["attachments"] = [attachments.store(db, id, each) for each in uploads]
    return Draft("staff", text, data)
