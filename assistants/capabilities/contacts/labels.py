"""Contacts and claims in words. A claim's label says what accepting it would open to its holder."""

from itertools import islice

from gateway.conversations.claimed import claimables
from gateway.db import Db, Row
from gateway.identity import contacts
from gateway.language import Phrase, joined
from gateway.parts import Personal

MOST_NAMED = 5

_OPENS = {
    "phone": Phrase(
        "Whoever holds this phone will get this contact's messages, and can see and change their bookings, "
        "orders, balance and requests",
        "Quien tenga este teléfono recibirá los mensajes de este contacto y podrá ver y cambiar sus reservas, "
        "pedidos, saldo y solicitudes",
        "Quem tiver este telefone receberá as mensagens deste contato e poderá ver e alterar suas reservas, "
        "pedidos, saldo e solicitações",
    ),
    "email": Phrase(
        "Whoever holds this email will get this contact's messages and, by signing in to the website, can see "
        "and change their bookings, orders, balance and requests",
        "Quien tenga este correo recibirá los mensajes de este contacto y, al ingresar al sitio web, podrá ver "
        "y cambiar sus reservas, pedidos, saldo y solicitudes",
        "Quem tiver este e-mail receberá as mensagens deste contato e, ao entrar no site, poderá ver e alterar "
        "suas reservas, pedidos, saldo e solicitações",
    ),
}
_RENAMES = Phrase(
    "It replaces this contact's name, and opens nothing",
    "Reemplaza el nombre de este contacto y no da acceso a nada",
    "Substitui o nome deste contato e não dá acesso a nada",
)
_CLAIMED_FOR = Phrase(
    "{value}, for {name}. {opens}", "{value}, para {name}. {opens}", "{value}, para {name}. {opens}"
)


def opened_by(db: Db, claim: Row) -> Phrase:
    if claim.kind == "name":
        return _RENAMES
    named = [
        joined(" ", [record.kind, record.day.isoformat()])
        for record, _ in islice(claimables(db, claim.contact_id), MOST_NAMED)
    ]
    return joined(": ", [_OPENS[claim.kind], *([joined(", ", named)] if named else [])])


def contact_label(db: Db, id: str) -> Personal | None:
    contact = contacts.find(db, id)
    if contact is None:
        return None
    return Personal(", ".join(filter(None, (contact.name, contact.phone or contact.email))), id)


def claim_label(db: Db, id: str) -> Personal | None:
    claim = db.find(contacts.claims, id)
    if claim is None:
        return None
    name = db.get(contacts.contacts, claim.contact_id).name
    return Personal(_CLAIMED_FOR.format(value=claim.value, name=name, opens=opened_by(db, claim)), None)
