"""Staff accept a lead, and each of its claims separately."""

from assistants.capabilities.contacts.events import CONTACT_UPDATED, announce
from assistants.capabilities.contacts.showing import Detail, detail
from assistants.capabilities.contacts.tables import origins
from gateway.capability.call import Call
from gateway.capability.decorators import command
from gateway.capability.types import Id
from gateway.conversations import claimed
from gateway.db import Db
from gateway.errors import Refused
from gateway.identity import contacts
from gateway.identity.contacts import claims
from gateway.language import Phrase
from gateway.phones import as_mobile, is_mobile_unclear

HELD_BY_ANOTHER = Phrase(
    "Another contact has that phone or email ({id}). If they are one person, merge them.",
    "Otro contacto tiene ese teléfono o correo ({id}). Si son la misma persona, hay que fusionarlos.",
    "Outro contato tem esse telefone ou e-mail ({id}). Se forem a mesma pessoa, mescle os dois.",
)
_IS_IT_A_MOBILE = Phrase(
    "That Argentine number could be a mobile or a landline. Say which it is.",
    "Ese número puede ser un celular o un fijo. Hay que indicar cuál es.",
    "Esse número argentino pode ser celular ou fixo. Indique qual é.",
)


@command(
    scopes=["contacts:write"],
    title=Phrase("Accept a lead", "Aceptar un interesado", "Aceitar um interessado"),
    emits=[CONTACT_UPDATED.name],
)
def contacts_accept(db: Db, call: Call, id: Id) -> Detail:
    """Make a lead a contact. Its claims stay claims."""
    if accept_lead(db, id):
        announce(db, id)
    return detail(db, call, id)


@command(
    scopes=["contacts:write"],
    risk="irreversible",
    title=Phrase("Accept a claim", "Aceptar un dato declarado", "Aceitar um dado declarado"),
    question=Phrase("Accept {claim_id}", "Aceptar {claim_id}", "Aceitar {claim_id}"),
    emits=[CONTACT_UPDATED.name],
)
def contacts_accept_claim(db: Db, call: Call, claim_id: Id, is_mobile: bool | None = None) -> Detail:
    """Make a claim true, which opens the contact's records to its holder. +54 without a 9 needs is_mobile."""
    contacts.lock_identities(db)
    claim = db.get(claims, claim_id)
    id, value = claim.contact_id, claim.value
    if claim.kind == "phone" and is_mobile_unclear(value):
        if is_mobile is None:
            raise Refused(_IS_IT_A_MOBILE)
        value = as_mobile(value) if is_mobile else value
    accept_lead(db, id)
    db.delete(claims, claims.c.id == claim_id)
    if claim.kind == "name":
        contacts.change(db, id, name=value, name_author=claim.author)
    elif not contacts.identify(db, id, claim.kind, value):
        holder = contacts.holder(db, claim.kind, value)
        if holder != id:
            raise Refused(HELD_BY_ANOTHER.format(id=holder))
    announce(db, id)
    return detail(db, call, id)


@command(
    scopes=["contacts:write"],
    tool=False,
    title=Phrase("Discard a claim", "Descartar un dato declarado", "Descartar um dado declarado"),
)
def contacts_remove_claim(db: Db, call: Call, claim_id: Id) -> Detail:
    """Discard a claim. Its holder is asked about nothing more."""
    contacts.lock_identities(db)
    id = db.get(claims, claim_id).contact_id
    db.delete(claims, claims.c.id == claim_id)
    contacts.change(db, id)
    return detail(db, call, id)


def accept_lead(db: Db, id: str) -> bool:
    """From now on the conversation that left it can change nothing. False if it was no lead."""
    row = db.get(contacts.contacts, id, lock=True)
    if not row.is_lead:
        return False
    claimed.offer_records(db, id)
    if row.conversation_id:
        db.insert(origins, contact_id=id, origin_id=row.conversation_id)
    contacts.change(db, id, is_lead=False, conversation_id=None)
    return True
