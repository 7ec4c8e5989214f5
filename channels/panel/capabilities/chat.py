"""A member's own chat with the assistant, or one in which an owner plays a part."""

from dataclasses import dataclass
from typing import Annotated, NamedTuple

from pydantic import Field

from channels.panel.accounts import CHANNEL
from gateway.capability.call import Call
from gateway.capability.decorators import ANY_MEMBER, command, query
from gateway.capability.types import Floor, Id, Trusted
from gateway.clock import now
from gateway.conversations import attachments, records
from gateway.conversations.attachments import Encoded
from gateway.db import Db
from gateway.errors import NotFound
from gateway.identity import proofs
from gateway.identity.speaker import Proof, Speaker
from gateway.language import Phrase, said
from gateway.policy import Tier
from gateway.settings import AssistantSettings

Part = Annotated[Annotated[str, Field(max_length=100)] | None, Floor("owner")]  # A tier or a role.


class Seat(NamedTuple):
    proof: Proof
    address: str


def seat_of(settings: AssistantSettings, speaker: Speaker, part: str | None = None) -> Seat:
    if part is None:
        return Seat(speaker.proof, speaker.member_id or "")
    if part not in (*Tier, *settings.roles):  # A contact's id would open their records.
        raise NotFound
    subject = f"{speaker.proof.subject} {part}"
    return Seat(Proof("preview", subject), subject)


def close_chat(db: Db, address: str) -> None:
    if conversation := records.at_address(db, CHANNEL, address, lock=True):
        records.change(db, conversation, closed_at=now())


@dataclass
class Tool:
    name: Trusted
    title: str  # A connection may have written it.


@dataclass
class Chat:
    tier: Tier
    role: Trusted | None
    tools: list[Tool]


@query(**ANY_MEMBER, title=Phrase("Open my chat", "Abrir mi chat", "Abrir minha conversa"))
def chat_get(call: Call, db: Db, preview_as: Part = None) -> Chat:
    """Whom the assistant takes the speaker for in their panel chat, and the tools that it has there."""
    speaker = proofs.require(db, seat_of(db.assistant.settings, call.speaker, preview_as).proof)
    tools = db.assistant.toolset(speaker.rights("chat")).tools
    titled = [Tool(name, said(tool.capability.label, call.language)) for name, tool in tools.items()]
    return Chat(speaker.tier, speaker.role, titled)


@command(**ANY_MEMBER, title=Phrase("New chat", "Nuevo chat", "Nova conversa"))
def chat_restart(call: Call, db: Db, preview_as: Part = None) -> None:
    """End the speaker's panel chat. Their next message starts another."""
    close_chat(db, seat_of(db.assistant.settings, call.speaker, preview_as).address)


@query(**ANY_MEMBER, title=Phrase("Open my attachment", "Abrir mi adjunto", "Abrir meu anexo"))
def chat_file(call: Call, db: Db, id: Id, preview_as: Part = None) -> Encoded:
    """An attachment of the speaker's panel chat."""
    seat = seat_of(db.assistant.settings, call.speaker, preview_as)
    return Encoded.of(attachments.own(db, proofs.require(db, seat.proof), CHANNEL, seat.address, id))


CAPABILITIES = [chat_get, chat_restart, chat_file]
