"""Someone to speak as a tier or a role: found by their phone, or else made up."""

from dataclasses import dataclass

from gateway.assistant import Assistant
from gateway.capability.types import BY_STAFF
from gateway.db import Db
from gateway.identity import contacts, team
from gateway.ids import new_id
from gateway.policy import Tier
from gateway.settings import closest

MADE_UP_PHONES = [f"+1303555{number:04}" for number in range(101, 200)]  # Kept for fiction.


class CannotCast(Exception):
    pass


@dataclass(frozen=True)
class Actor:
    """What each channel needs to prove who they are."""

    name: str
    phone: str
    site_id: str | None = None
    member_id: str | None = None


def role_for(assistant: Assistant, part: str) -> str | None:
    """None for a guest, a contact or an owner. `staff` is the first role that holds that tier everywhere."""
    roles = assistant.settings.roles
    if part in roles:
        return part
    if part not in list(Tier):
        raise CannotCast(closest(part, [*map(str, Tier), *roles], "tier or role"))
    if part != Tier.STAFF:
        return None
    for name, role in roles.items():
        if role.tier == Tier.STAFF and role.scopes is None:
            return name
    fix = f"name one of {', '.join(roles)}" if roles else "add one under `roles` in the config"
    raise CannotCast(f"no role is `staff` for every scope: {fix}")


def cast(db: Db, part: str, name: str | None, phone: str | None, taken: set[str]) -> Actor:
    """A phone has to be someone's of that part already, so that a mistyped one cannot pass as a guest's."""
    db.is_silent = True  # Making up a contact sets off no workflow.
    role = role_for(db.assistant, part)
    if phone is None and part == Tier.OWNER:
        return _member(db, team.owners(db)[0], None)
    if phone is None:
        phone = next(each for each in MADE_UP_PHONES if each not in taken and not _is_known(db, each))
        if role:
            team.add(db, name or f"Test {role}", role, {"phone": phone, "email": None, "site_id": None})
        elif part == Tier.CONTACT:
            contacts.create(db, name or "Test contact", BY_STAFF, is_lead=False, proved=[("phone", phone)])

    member = team.holder(db, "phone", phone)
    contact = None if member else contacts.find(db, contacts.holder(db, "phone", phone) or "")
    found = (member.role or member.tier) if member else Tier.CONTACT if contact else Tier.GUEST
    if part != found and not (member and part == member.tier):
        raise CannotCast(f"whoever has {phone} is `{found}`, not `{part}`: check the phone, and `setup`")
    if member:
        return _member(db, member, phone)
    if contact:
        return Actor(contact.name, phone, contact.site_id or contact.id)
    return Actor(name or "Test guest", phone)


def _is_known(db: Db, phone: str) -> bool:
    return bool(team.holder(db, "phone", phone) or contacts.holder(db, "phone", phone))


def _member(db: Db, member: team.Member, phone: str | None) -> Actor:
    phone, site_id = phone or member.phones[0], member.site_id
    if member.role and site_id is None:
        site_id = new_id("site")
        team.change(db, member.id, member.name, member.role, {"site_id": site_id})
    return Actor(member.name, phone, site_id, member.id)
