"""Contacts as staff read them. Notes stay out, so that reading these brings in no foreign text."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime

import sqlalchemy as sa

from assistants.capabilities.contacts.labels import opened_by
from gateway.capability.call import Call
from gateway.capability.types import BY_STAFF, Etag, Name, Trusted, etag_of
from gateway.db import Db, Row
from gateway.identity import contacts
from gateway.identity.contacts import ClaimKind, IdentityKind
from gateway.store.bulk import among


@dataclass
class Listed:
    id: Trusted
    name: Name
    is_lead: bool
    created_at: datetime
    phone: Trusted | None
    email: Name | None
    claimed_phone: Name | None
    claimed_email: Name | None


@dataclass
class Identity:
    id: Trusted
    kind: IdentityKind
    value: Name


@dataclass
class Claim:
    id: Trusted
    kind: ClaimKind
    value: Name
    opens: Trusted  # What accepting it would mean. A form that accepts it must show this.


@dataclass
class Detail:
    id: Trusted
    name: Name
    is_lead: bool
    created_at: datetime
    phone: Trusted | None
    email: Name | None
    identities: list[Identity]
    claims: list[Claim]
    tags: list[Name]
    notes: int
    etag: Etag


def listed(db: Db, ids: Sequence[str]) -> list[Listed]:
    rows = db.find_all(contacts.contacts, ids)
    held, claimed = (_by_contact(db, table, ids) for table in (contacts.identities, contacts.claims))
    return [_listed(rows[id], held[id], claimed[id]) for id in ids if id in rows]


def detail(db: Db, call: Call, id: str) -> Detail:
    row = db.get(contacts.contacts, id)
    held, claimed, tags = (
        _by_contact(db, table, [id])[id] for table in (contacts.identities, contacts.claims, contacts.tags)
    )
    notes = db.run(sa.select(sa.func.count()).where(contacts.notes.c.contact_id == id)).scalar_one()
    brief = _listed(row, held, claimed)
    return Detail(
        id,
        brief.name,
        row.is_lead,
        row.created_at,
        brief.phone,
        brief.email,
        [Identity(each.id, each.kind, _identity(each)) for each in held],
        [Claim(each.id, each.kind, _claim(each), opened_by(db, each)[call.language]) for each in claimed],
        [Name(text=each.tag, author=each.author) for each in tags],
        notes,
        etag_of(row.name, row.is_lead, [each.id for each in (*held, *claimed, *tags)]),
    )


def _by_contact(db: Db, table: sa.Table, ids: Sequence[str]) -> dict[str, list[Row]]:
    found = defaultdict(list)
    theirs = db.select(table, among(table.c.contact_id, "ids"))
    for row in sorted(db.all(theirs, ids=ids), key=lambda row: row.created_at):
        found[row.contact_id].append(row)
    return found


def _listed(row: Row, held: list[Row], claimed: list[Row]) -> Listed:
    oldest = {each.kind: each for each in reversed(held)}
    latest = {each.kind: _claim(each) for each in claimed}
    return Listed(
        row.id,
        Name(text=row.name, author=row.name_author),
        row.is_lead,
        row.created_at,
        oldest["phone"].value if "phone" in oldest else None,
        _identity(oldest["email"]) if "email" in oldest else None,
        latest.get("phone"),
        latest.get("email"),
    )


def _identity(row: Row) -> Name:
    """An email address is free text, and its holder chose it."""
    return Name(text=row.value, author=BY_STAFF if row.kind == "phone" else row.contact_id)


def _claim(row: Row) -> Name:
    return Name(text=row.value, author=row.author)
