"""Reading contacts."""

from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime
from typing import Annotated

import sqlalchemy as sa
from pydantic import Field

from assistants.capabilities.contacts.fields import Tag
from assistants.capabilities.contacts.showing import Detail, Listed, detail, listed
from gateway import search
from gateway.capability.call import Call
from gateway.capability.decorators import query
from gateway.capability.paging import PAGE_SIZE, PageNumber, page_of
from gateway.capability.types import Id, Name, Trusted, Written
from gateway.days import Day, within
from gateway.db import Db, ours
from gateway.identity import contacts
from gateway.identity.contacts import notes, tags
from gateway.language import Phrase
from gateway.phones import typed_phone

MOST_TAGS_LISTED = 200


@dataclass
class Contacts:
    contacts: list[Listed]
    has_more: bool


@dataclass
class Note:
    id: Trusted
    text: Written
    created_at: datetime


@dataclass
class Notes:
    notes: list[Note]
    has_more: bool


@dataclass
class TagsInUse:
    tags: list[Name]


@query(scopes=["contacts:read"], title=Phrase("Find a contact", "Buscar un contacto", "Buscar um contato"))
def contacts_search(
    db: Db, call: Call, query: Annotated[str, Field(max_length=254)], page: PageNumber = 1
) -> Contacts:
    """Find contacts and leads by name, phone, email or tag. What is `claimed` was only typed, and proves nothing."""
    ids = search.search(db, contacts.SEARCHED, query, call.tier, limit=page * PAGE_SIZE + 1)
    ids = list(dict.fromkeys([*_exactly(db, query), *ids]))[(page - 1) * PAGE_SIZE :]
    return Contacts(listed(db, ids[:PAGE_SIZE]), len(ids) > PAGE_SIZE)


@query(scopes=["contacts:read"], title=Phrase("List contacts", "Ver contactos", "Ver contatos"))
def contacts_list(
    db: Db,
    is_lead: bool | None = None,
    since: Day | None = None,
    until: Day | None = None,
    tag: Tag | None = None,
    page: PageNumber = 1,
) -> Contacts:
    """Contacts by when they were added, newest first. Today's leads: is_lead true, since today."""
    column = contacts.contacts.c
    found = sa.select(column.id).where(ours(contacts.contacts)).order_by(column.created_at.desc(), column.id)
    if is_lead is not None:
        found = found.where(column.is_lead == is_lead)
    found = found.where(*within(db.assistant, column.created_at, since, until))
    if tag:
        found = found.where(column.id.in_(sa.select(tags.c.contact_id).where(ours(tags), tags.c.tag == tag)))
    rows, has_more = page_of(db, found, page)
    return Contacts(listed(db, [row.id for row in rows]), has_more)


@query(scopes=["contacts:read"], title=Phrase("See a contact", "Ver un contacto", "Ver um contato"))
def contacts_get(db: Db, call: Call, id: Id) -> Detail:
    """One contact, with their claims, tags and number of notes."""
    return detail(db, call, id)


@query(scopes=["contacts:read"], title=Phrase("Read notes", "Leer notas", "Ler notas"))
def contacts_notes(db: Db, id: Id, page: PageNumber = 1) -> Notes:
    """The notes about a contact, newest first, including what a lead wrote."""
    theirs = db.select(notes, notes.c.contact_id == db.get(contacts.contacts, id).id)
    rows, has_more = page_of(db, theirs.order_by(notes.c.created_at.desc()), page)
    return Notes(
        [Note(row.id, Written(text=row.text, author=row.author), row.created_at) for row in rows], has_more
    )


@query(scopes=["contacts:read"], tool=False, title=Phrase("See tags", "Ver etiquetas", "Ver etiquetas"))
def contacts_tags(db: Db) -> TagsInUse:
    """The tags in use, the commonest first."""
    counted = sa.select(tags.c.tag, sa.func.min(tags.c.author)).where(ours(tags)).group_by(tags.c.tag)
    rows = db.all(counted.order_by(sa.func.count().desc(), tags.c.tag).limit(MOST_TAGS_LISTED))
    return TagsInUse([Name(text=tag, author=author) for tag, author in rows])


def _exactly(db: Db, typed: str) -> list[str]:
    """Whoever has this very phone or email comes before those with a like one."""
    with suppress(ValueError):
        return contacts.having(db, "phone", typed_phone(typed, db.assistant.settings.country))
    return contacts.having(db, "email", typed.strip().lower()) if "@" in typed else []
