"""Asking for a person."""

from dataclasses import dataclass
from typing import Annotated

from pydantic import Field

from assistants.capabilities.appointments.open_now import opening
from gateway.capability.call import Call
from gateway.capability.decorators import command
from gateway.capability.types import ConversationId, Trusted
from gateway.conversations import handoff, records
from gateway.db import Db
from gateway.errors import NotFound, Refused
from gateway.events import EventKind
from gateway.executor.wording import moment_of, one_line, word_for
from gateway.language import Phrase, joined
from gateway.notices import Notice

HANDOFF_REQUESTED = EventKind(
    "handoff.requested",
    "Someone asked for a person.",
    ("conversation_id", "channel", "contact_id", "reason"),
    "conversations:read",
)

WANTS_A_PERSON = Phrase(
    "A customer asks for a person ({channel}).",
    "Un cliente pide hablar con una persona ({channel}).",
    "Um cliente pede para falar com uma pessoa ({channel}).",
)
TEAM_TOLD = Phrase(
    "The team has been told, and someone will answer here.",
    "El equipo ya fue avisado y alguien responderá aquí.",
    "A equipe foi avisada, e alguém vai responder aqui.",
)
TEAM_TOLD_WHILE_CLOSED = Phrase(
    "The team has been told, and someone will answer here once we open.",
    "El equipo ya fue avisado y alguien responderá aquí cuando abramos.",
    "A equipe foi avisada, e alguém vai responder aqui quando abrirmos.",
)
CLOSED = Phrase(
    "We are closed right now, so a person may take a while to answer.",
    "Ahora está cerrado, así que la respuesta de una persona puede tardar.",
    "Estamos fechados agora, então a resposta de uma pessoa pode demorar.",
)
OPENS_AGAIN = Phrase("We open again: {when}", "Volvemos a abrir: {when}", "Abrimos de novo: {when}")
TEAM_CHAT_IS_PRIVATE = Phrase(
    "Nobody else can read a team member's own chat, so it cannot be handed over.",
    "Nadie más puede leer el chat de alguien del equipo, así que no se puede derivar.",
    "Ninguém mais pode ler a conversa de alguém da equipe, então ela não pode ser transferida.",
)


@dataclass
class Handoff:
    message: Trusted


@command(
    min_audience="guest",
    emits=[HANDOFF_REQUESTED.name],
    title=Phrase("Talk to a person", "Hablar con alguien", "Falar com alguém"),
)
def handoff_request(
    call: Call, db: Db, conversation_id: ConversationId, reason: Annotated[str, Field(max_length=300)] = ""
) -> Handoff:
    """Ask a person on the team to take over, when the speaker wants one or you cannot help."""
    conversation = records.find(db, conversation_id, lock=True)
    if conversation is None:
        raise NotFound
    if conversation.member_id:
        raise Refused(TEAM_CHAT_IS_PRIVATE)
    if handoff.request(db, conversation):
        about = {"channel": conversation.channel, "contact_id": conversation.contact_id}
        db.emit(HANDOFF_REQUESTED.name, conversation_id=conversation_id, reason=reason, **about)
        quoted = [f"“{one_line(reason)}”"] if reason else []
        text = joined(
            "\n", [WANTS_A_PERSON.format(channel=word_for(db.assistant, conversation.channel)), *quoted]
        )
        link = f"inbox/{conversation_id}"
        db.notify(Notice(text, scopes=["conversations:read"], link=link, contact_id=conversation.contact_id))
    hours = opening(db)
    if hours is None or hours.is_open:
        return Handoff(TEAM_TOLD[call.language])
    again = [OPENS_AGAIN.format(when=moment_of(db.assistant, hours.opens_at))] if hours.opens_at else []
    call.statement = joined(" ", [CLOSED, *again])
    return Handoff(TEAM_TOLD_WHILE_CLOSED[call.language])
