"""Owners come from the config alone. Staff live in the database."""

from dataclasses import dataclass
from typing import Literal

import sqlalchemy as sa

from gateway.db import Db, Row, lookup
from gateway.errors import NotFound, Refused
from gateway.identity.speaker import Proof, Speaker
from gateway.language import Phrase
from gateway.policy import Tier
from gateway.settings import Owner
from gateway.store.schema import index, optional, required, table

Handle = Literal["phone", "email", "site_id"]
HANDLES: tuple[Handle, ...] = ("phone", "email", "site_id")

members = table(
    "members",
    "mem",
    required("name", sa.Text),
    required("role", sa.Text),
    *(optional(handle, sa.Text) for handle in HANDLES),
    *(index("assistant", handle, unique=True) for handle in HANDLES),
)

_BY = {handle: lookup(members, handle) for handle in HANDLES}

_TAKEN = Phrase(
    "{value} already belongs to someone on the team.",
    "{value} ya pertenece a alguien del equipo.",
    "{value} já pertence a alguém da equipe.",
)


@dataclass(frozen=True, slots=True)
class Member:
    """An owner, or someone who holds a role."""

    id: str
    name: str
    tier: Tier
    role: str | None
    role_scopes: frozenset[str] | None
    phones: tuple[str, ...]
    email: str | None
    site_id: str | None

    def speaker(self, proof: Proof, *, contact_id: str | None = None, phone: str | None = None) -> Speaker:
        return Speaker(self.tier, proof, self.name, self.id, self.role, self.role_scopes, contact_id, phone)

    def holds(self, handle: Handle, value: str) -> bool:
        return value in self.phones if handle == "phone" else value == getattr(self, handle)


def owners(db: Db) -> list[Member]:
    return [_owner(id, owner) for id, owner in db.assistant.owners.items()]


def get(db: Db, id: str | None) -> Member:
    member = find(db, id) if id else None
    if member is None:
        raise NotFound
    return member


def everyone(db: Db) -> list[Member]:
    return owners(db) + [_staff(db, row) for row in db.all(db.select(members).order_by(members.c.created_at))]


def find(db: Db, id: str) -> Member | None:
    if owner := db.assistant.owners.get(id):
        return _owner(id, owner)
    row = db.find(members, id)
    return _staff(db, row) if row else None


def holder(db: Db, handle: Handle, value: str) -> Member | None:
    for owner in owners(db):
        if owner.holds(handle, value):
            return owner
    row = db.one(_BY[handle], **{handle: value})
    return _staff(db, row) if row else None


def add(db: Db, name: str, role: str, handles: dict[Handle, str | None]) -> str:
    _require_free(db, handles, None)
    return db.insert(members, name=name, role=role, **handles)


def change(db: Db, id: str, name: str, role: str, handles: dict[Handle, str | None]) -> None:
    _require_free(db, handles, id)
    db.update(members, db.get(members, id).id, name=name, role=role, **handles)
    db.publish(id)


def remove(db: Db, id: str) -> None:
    """Every proof is looked up anew when used, so deleting the row revokes them all."""
    db.delete(members, members.c.id == db.get(members, id).id)
    db.publish(id)


def _require_free(db: Db, handles: dict[Handle, str | None], except_for: str | None) -> None:
    db.lock("team")
    for handle, value in handles.items():
        if value and (member := holder(db, handle, value)) and member.id != except_for:
            raise Refused(_TAKEN.format(value=value))


def _owner(id: str, owner: Owner) -> Member:
    return Member(id, owner.name, Tier.OWNER, None, None, owner.phones, owner.email, owner.site_id)


def _staff(db: Db, row: Row) -> Member:
    # A role that has left the config gives its holders nothing.
    role = db.assistant.settings.roles.get(row.role)
    tier, scopes = (role.tier, role.scopes) if role else (Tier.GUEST, None)
    phones = (row.phone,) if row.phone else ()
    return Member(row.id, row.name, tier, row.role, scopes, phones, row.email, row.site_id)
