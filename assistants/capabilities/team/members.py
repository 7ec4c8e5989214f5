"""Who works here. Owners are listed, but only the config can change them."""

from dataclasses import dataclass
from typing import Annotated, Literal

from pydantic import Field, StringConstraints

from gateway.capability.call import Call
from gateway.capability.decorators import command, query
from gateway.capability.types import Etag, IfMatch, Trusted, etag_of
from gateway.db import Db
from gateway.errors import Refused
from gateway.identity import team
from gateway.language import Phrase
from gateway.phones import is_mobile_unclear
from gateway.policy import Tier
from gateway.settings import Email

Short = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=100)]
Clearable = Annotated[str, Field(max_length=100)]

NO_SUCH_ROLE = Phrase(
    "There is no such role. The config has: {roles}.",
    "Ese rol no existe. La configuración tiene: {roles}.",
    "Essa função não existe. A configuração tem: {roles}.",
)
NEEDS_THE_NINE = Phrase(
    "An Argentine mobile needs the 9 after +54, or WhatsApp will never match it.",
    "Un celular argentino lleva el 9 después de +54; si no, WhatsApp nunca lo reconocerá.",
    "Um celular argentino leva o 9 depois de +54; sem ele, o WhatsApp nunca o reconhecerá.",
)


@dataclass
class Member:
    # Every change to the team was confirmed by an owner, so its text is the business's own.
    id: Trusted
    name: Trusted
    tier: Tier
    role: Trusted | None
    phone: Trusted | None
    email: Trusted | None
    site_id: Trusted | None
    etag: Etag


@dataclass
class Team:
    members: list[Member]
    roles: list[Trusted]


@query(scopes=["team:read"], title=Phrase("See the team", "Ver el equipo", "Ver a equipe"))
def team_list(db: Db) -> Team:
    """The team's members, and the roles that can be given."""
    return Team([_shown(each) for each in team.everyone(db)], list(db.assistant.settings.roles))


@command(
    scopes=["team:write"],
    title=Phrase("Add a team member", "Sumar a alguien al equipo", "Adicionar à equipe"),
)
def team_add(
    call: Call,
    db: Db,
    name: Short,
    role: Short,
    phone: Short | None = None,
    email: Email | None = None,
    site_id: Short | None = None,
) -> Member:
    """Add a member. Their WhatsApp phone, panel email or website id then gives them the role's access."""
    id = team.add(
        db, name, _role(db, role), {"phone": _mobile(call, phone), "email": email, "site_id": site_id}
    )
    return _member(db, id)


@command(
    scopes=["team:write"],
    title=Phrase("Change a team member", "Modificar a alguien del equipo", "Alterar integrante"),
)
def team_update(
    call: Call,
    db: Db,
    if_match: IfMatch,
    id: Short,
    name: Short | None = None,
    role: Short | None = None,
    phone: Clearable | None = None,
    email: Email | Literal[""] | None = None,
    site_id: Clearable | None = None,
) -> Member:
    """Change a member's role or details. An empty string clears a detail."""
    row = db.get(team.members, id, lock=True)
    if_match.check(_member(db, id).etag)
    given: dict[team.Handle, str | None] = {
        "phone": phone and _mobile(call, phone),
        "email": email,
        "site_id": site_id,
    }
    handles = {
        handle: getattr(row, handle) if value is None else value or None for handle, value in given.items()
    }
    team.change(db, id, name or row.name, _role(db, role) if role else row.role, handles)
    return _member(db, id)


@command(
    scopes=["team:write"],
    risk="destructive",
    title=Phrase("Remove a team member", "Quitar a alguien del equipo", "Remover da equipe"),
)
def team_remove(db: Db, id: Short) -> Member:
    """Remove a member. Their access ends at once, everywhere."""
    removed = _member(db, id)
    team.remove(db, id)
    return removed


def _member(db: Db, id: str) -> Member:
    return _shown(team.get(db, id))


def _shown(member: team.Member) -> Member:
    details = (member.role, next(iter(member.phones), None), member.email, member.site_id)
    return Member(member.id, member.name, member.tier, *details, etag_of(member.name, *details))


def _role(db: Db, role: str) -> str:
    roles = db.assistant.settings.roles
    if role not in roles:
        raise Refused(NO_SUCH_ROLE.format(roles=", ".join(roles) or "—"))
    return role


def _mobile(call: Call, typed: str | None) -> str | None:
    phone = call.phone(typed) if typed else None
    if phone and is_mobile_unclear(phone):
        raise Refused(NEEDS_THE_NINE)
    return phone
