"""Writing first to a contact."""

from dataclasses import dataclass
from typing import Annotated

from pydantic import StringConstraints

from gateway import reaching
from gateway.capability.call import Call
from gateway.capability.decorators import command
from gateway.capability.types import BY_STAFF, Id
from gateway.db import Db
from gateway.errors import Refused
from gateway.identity import contacts
from gateway.language import Phrase

_UNREACHABLE = Phrase(
    "There is no way to write to this contact. They may have opted out, or their phone or email is only claimed.",
    "No hay forma de escribirle a este contacto. Quizá pidió la baja, o su teléfono o correo solo está declarado.",
    "Não há como escrever para este contato. Talvez tenha pedido para sair, ou o telefone ou e-mail é só declarado.",
)


@dataclass
class Queued:
    channel: reaching.Way


@command(
    scopes=["conversations:write"],
    risk="irreversible",
    title=Phrase("Write to a contact", "Escribirle a un contacto", "Escrever para um contato"),
)
def contacts_send_message(
    db: Db,
    call: Call,
    contact_id: Id,
    text: Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=4000)],
) -> Queued:
    """Queue a plain-text message to a contact: by WhatsApp, or else by email or in their website chat."""
    db.get(contacts.contacts, contact_id)
    way = reaching.send(db, contact_id, text, is_foreign=call.author != BY_STAFF)
    if way is None:
        raise Refused(_UNREACHABLE)
    return Queued(way)
