"""Leaving a lead, and staff's changes to a contact."""

from dataclasses import dataclass
from typing import Annotated, Literal

import sqlalchemy as sa

from assistants.capabilities.contacts.accepting import HELD_BY_ANOTHER, accept_lead
from assistants.capabilities.contacts.events import CONTACT_UPDATED, announce
from assistants.capabilities.contacts.fields import MOST_TAGS, NoteText, PersonName, Tags, TypedPhone
from assistants.capabilities.contacts.showing import Detail, detail
from gateway.capability.call import Call
from gateway.capability.decorators import command
from gateway.capability.types import BY_STAFF, Floor, Id, IfMatch, Trusted
from gateway.db import Db
from gateway.errors import Refused
from gateway.identity import contacts, leads
from gateway.identity.contacts import identities, notes, tags
from gateway.language import Phrase, joined
from gateway.phones import is_mobile_unclear, spellings_of
from gateway.policy import Tier
from gateway.settings import Email

Handle = Literal["phone", "email"]

_PASSED_ON = Phrase(
    "The team has these details.", "El equipo ya tiene estos datos.", "A equipe já tem estes dados."
)
_SAVED = Phrase("Saved.", "Guardado.", "Salvo.")
_ONLY_CLAIMED = Phrase(
    "The details came from someone else, so they are kept as claims until accepted.",
    "Los datos vienen de otra persona, así que quedan como declarados hasta que se acepten.",
    "Os dados vieram de outra pessoa, então ficam como declarados até serem aceitos.",
)
_AS_LANDLINE = Phrase(
    "The phone was kept as a landline. If it is a mobile, write it with +54 9, or WhatsApp will not match it.",
    "El teléfono quedó como fijo. Si es un celular, escríbelo con +54 9; si no, WhatsApp no lo reconocerá.",
    "O telefone ficou como fixo. Se for celular, escreva com +54 9; senão, o WhatsApp não o reconhecerá.",
)
_IS_A_CLAIM = Phrase(
    "That phone or email is a claim on this contact. Accept the claim instead.",
    "Ese teléfono o correo es un dato declarado de este contacto. Hay que aceptar el dato declarado.",
    "Esse telefone ou e-mail é um dado declarado deste contato. Aceite o dado declarado.",
)
_TOO_MANY_TAGS = Phrase(
    "A contact can have at most {most} tags.",
    "Un contacto puede tener hasta {most} etiquetas.",
    "Um contato pode ter até {most} etiquetas.",
)


@dataclass
class Saved:
    message: Trusted
    id: Annotated[Trusted, Floor("staff")]


@command(
    scopes=["contacts:write"],
    min_audience="guest",
    title=Phrase("Leave contact details", "Dejar datos de contacto", "Deixar dados de contato"),
    emits=["contact.created", CONTACT_UPDATED.name],
)
def contacts_upsert(
    db: Db,
    call: Call,
    name: PersonName,
    phone: TypedPhone | None = None,
    email: Email | None = None,
    note: NoteText | None = None,
) -> Saved:
    """Save a person's details and what they want, for the team. Call it again to correct them."""
    details = leads.Details(name, call.phone(phone) if phone else None, email)
    contacts.lock_identities(db)
    if call.tier >= Tier.STAFF and (id := leads.holder_of(db, details)):
        _complete(db, call, id, details)
    else:
        id = leads.contact_for(db, call, name=name, phone=phone, email=email)
    _add_note(db, id, note, call.author)
    return Saved(_outcome(call, details)[call.language], id)


@command(
    scopes=["contacts:write"],
    title=Phrase("Change a contact", "Modificar un contacto", "Alterar um contato"),
    emits=[CONTACT_UPDATED.name],
)
def contacts_update(
    db: Db,
    call: Call,
    if_match: IfMatch,
    id: Id,
    name: PersonName | None = None,
    phone: TypedPhone | None = None,
    email: Email | Literal[""] | None = None,
    note: NoteText | None = None,
    add_tags: Tags | None = None,
    remove_tags: Tags | None = None,
) -> Detail:
    """Edit a contact, add a note, or tag them. An empty phone or email removes it."""
    contacts.lock_identities(db)
    db.get(contacts.contacts, id, lock=True)
    if_match.check(detail(db, call, id).etag)
    if phone is not None:
        _replace(db, call, id, "phone", phone and call.phone(phone))
    if email is not None:
        _replace(db, call, id, "email", email)
    _retag(db, id, add_tags or [], remove_tags or [], call.author)
    _add_note(db, id, note, call.author)
    contacts.change(db, id, **({"name": name, "name_author": call.author} if name else {}))
    announce(db, id)
    return detail(db, call, id)


@command(
    scopes=["contacts:write"],
    risk="destructive",
    tool=False,
    title=Phrase("Delete a note", "Borrar una nota", "Apagar uma nota"),
)
def contacts_remove_note(db: Db, call: Call, id: Id) -> Detail:
    """Delete one note about a contact."""
    note = db.get(notes, id)
    db.delete(notes, notes.c.id == id)
    return detail(db, call, note.contact_id)


def _outcome(call: Call, details: leads.Details) -> Phrase:
    if call.tier < Tier.STAFF:
        return _PASSED_ON
    if details.handles and call.author != BY_STAFF:
        return joined(" ", [_SAVED, _ONLY_CLAIMED])
    return joined(" ", [_SAVED, _AS_LANDLINE]) if is_mobile_unclear(details.phone or "") else _SAVED


def _complete(db: Db, call: Call, id: str, details: leads.Details) -> None:
    """Staff gave the details of someone already known. Nothing that they had is taken away."""
    row = db.get(contacts.contacts, id, lock=True)
    if call.author != BY_STAFF:
        leads.keep_as_claims(db, row, details, call.author)
        return
    added = [_give(db, id, kind, value) for kind, value in details.handles]
    contacts.change(db, id, name=details.name, name_author=BY_STAFF)
    if any(added) or row.name != details.name:
        announce(db, id)


def _replace(db: Db, call: Call, id: str, kind: Handle, value: str) -> None:
    """Replace a contact's main phone or email, or with "" remove it. From foreign text it is only a claim."""
    held = [each for each in contacts.identities_of(db, id) if each.kind == kind]
    if value and call.author != BY_STAFF:
        if value not in (each.value for each in held):
            contacts.claim(db, id, kind, value, call.author)
    elif (not value or _give(db, id, kind, value)) and held:
        forget_identity(db, held[-1].id)


def forget_identity(db: Db, identity_id: str) -> None:
    identity = db.get(identities, identity_id)
    db.delete(identities, identities.c.id == identity_id)
    if identity.kind == "phone":
        # The same handset may also be known by its id, which would keep the record open to it.
        db.delete(
            identities, identities.c.contact_id == identity.contact_id, identities.c.kind == "whatsapp_id"
        )
    db.publish(identity.contact_id)


@command(
    scopes=["contacts:write"],
    risk="destructive",
    tool=False,
    title=Phrase("Unlink an identity", "Desvincular una identidad", "Desvincular uma identidade"),
    emits=[CONTACT_UPDATED.name],
)
def contacts_remove_identity(db: Db, call: Call, id: Id) -> Detail:
    """Take a phone, an email or a website account from a contact. Its holder loses access at once."""
    contacts.lock_identities(db)
    contact_id = db.get(identities, id).contact_id
    forget_identity(db, id)
    contacts.change(db, contact_id)
    announce(db, contact_id)
    return detail(db, call, contact_id)


def _give(db: Db, id: str, kind: Handle, value: str) -> bool:
    """Staff's own word makes an identity, unless it only repeats a claim. False if they had it already."""
    holder = contacts.holder(db, kind, value)
    if holder == id:
        return False
    if holder:
        raise Refused(HELD_BY_ANOTHER.format(id=holder))
    if any(each.kind == kind and each.value in spellings_of(value) for each in contacts.claims_of(db, id)):
        raise Refused(_IS_A_CLAIM)
    accept_lead(db, id)
    return contacts.identify(db, id, kind, value)


def _retag(db: Db, id: str, added: list[str], removed: list[str], author: str) -> None:
    db.delete(tags, tags.c.contact_id == id, tags.c.tag.in_(removed))
    new = [db.insert_if_new(tags, contact_id=id, tag=tag, author=author) for tag in added]
    if (
        any(new)
        and db.run(sa.select(sa.func.count()).where(tags.c.contact_id == id)).scalar_one() > MOST_TAGS
    ):
        raise Refused(_TOO_MANY_TAGS.format(most=MOST_TAGS))


def _add_note(db: Db, id: str, text: str | None, author: str) -> None:
    """A model that corrects a lead sends the note again, so a note that repeats the last is dropped."""
    if not text:
        return
    last = db.one(db.select(notes, notes.c.contact_id == id).order_by(notes.c.created_at.desc()).limit(1))
    if last is None or last.text != text:
        db.insert(notes, contact_id=id, text=text, author=author)
