"""Who holds a WhatsApp handset. It is known by its phone, or by its business-scoped id while that is hidden."""

from datetime import datetime, timedelta
from functools import partial
from typing import Any

import sqlalchemy as sa

from gateway.clock import now
from gateway.conversations import records
from gateway.db import Db, Row, lookup
from gateway.errors import NotFound, Refused
from gateway.identity import contacts, proofs, team
from gateway.identity.speaker import Proof, Speaker
from gateway.language import Phrase
from gateway.phones import is_landline
from gateway.policy import Tier
from gateway.store.schema import Instant, Json, index, optional, required, table

CHANNEL = "whatsapp"
WINDOW = timedelta(hours=24)

handsets = table(
    "handsets",
    "hnd",
    required("key", sa.Text),  # Also its conversations' address, and its proof's subject.
    optional("user_id", sa.Text),
    required("reply_to", sa.Text),  # As the provider spells it.
    optional("heard_at", Instant),
    optional("opted_out_at", Instant),
    optional("suspended_at", Instant),
    optional("member_id", sa.Text),  # Who enrolled it.
    # Theirs at the time. Changing them, as for a lost phone, ends the enrolment.
    optional("member_phones", Json),
    optional("enrolled_at", Instant),
    index("assistant", "key", unique=True),
    index("assistant", "user_id", unique=True),
    index("member_id", where="member_id IS NOT NULL"),
)

_BY = {column: lookup(handsets, column) for column in ("key", "user_id", "member_id")}
_INHERITED = ("heard_at", "opted_out_at", "suspended_at", "member_id", "member_phones", "enrolled_at")
_ENROL_AGAIN = Phrase(
    "This number is someone's on the team. They have to enrol their handset again.",
    "Este número es de alguien del equipo. Esa persona debe registrar su teléfono de nuevo.",
    "Este número é de alguém da equipe. Essa pessoa precisa cadastrar o aparelho de novo.",
)


def find(db: Db, key: str) -> Row | None:
    return db.one(_BY["key"], key=key)


def with_user_id(db: Db, user_id: str | None) -> Row | None:
    return db.one(_BY["user_id"], user_id=user_id) if user_id else None


def recognise(db: Db, phone: str | None, user_id: str | None, reply_to: str) -> Row:
    """The handset behind a signed update, locked. Only such an update binds an id to a phone."""
    for name in filter(None, (user_id, phone)):
        db.lock(f"handset {name}")
    by_id = with_user_id(db, user_id)
    if by_id and phone in (None, by_id.key):
        return by_id
    key = phone or reply_to
    handset = find(db, key) or db.get(handsets, db.insert(handsets, key=key, reply_to=reply_to))
    if not user_id:
        return handset
    inherited = _give_up_id(db, by_id, handset) if by_id else {}
    db.update(handsets, handset.id, user_id=user_id, **inherited)
    return db.get(handsets, handset.id)


def _give_up_id(db: Db, previous: Row, heir: Row) -> dict[str, Any]:
    """A phone that was hidden has shown itself, so what was known under its id goes with it."""
    if _phone(previous.key):
        db.update(handsets, previous.id, user_id=None)
        return {}
    db.delete(handsets, handsets.c.id == previous.id)
    if contact_id := contacts.holder(db, "whatsapp_id", previous.key):
        contacts.identify(db, contact_id, "phone", heir.key)
    conversation = records.at_address(db, CHANNEL, previous.key, lock=True)
    if conversation and records.at_address(db, CHANNEL, heir.key) is None:
        records.change(db, conversation, address=heir.key)
    return {name: getattr(heir, name) or getattr(previous, name) for name in _INHERITED}


def reached_at(db: Db, address: str) -> Row | None:
    """The handset at a conversation's address, which may be an id whose phone has since been learned."""
    return find(db, address) if _phone(address) else with_user_id(db, address)


def resolve(db: Db, proof: Proof) -> Speaker:
    handset = reached_at(db, proof.subject)
    return speaker_at(db, handset.key if handset else proof.subject, handset)


def speaker_at(db: Db, key: str, handset: Row | None) -> Speaker:
    proof, phone = Proof(CHANNEL, key), _phone(key)
    if handset and handset.suspended_at:
        return Speaker(Tier.GUEST, proof)
    speaker = proofs.by_identity(db, proof, "phone", phone) if phone else None
    if handset is None or (speaker and speaker.member_id):
        return speaker or Speaker(Tier.GUEST, proof, phone=phone)
    if member := _enrolled(db, handset):
        return member.speaker(proof, contact_id=speaker.contact_id if speaker else None, phone=phone)
    if (
        not speaker
        and handset.user_id
        and (contact_id := contacts.holder(db, "whatsapp_id", handset.user_id))
    ):
        speaker = proofs.contact_speaker(db, proof, contact_id, phone)
    return speaker or Speaker(Tier.GUEST, proof, phone=phone)


def identity_of(db: Db, speaker: Speaker) -> tuple[contacts.IdentityKind, str] | None:
    """What WhatsApp has proved about a speaker, for the contact that they become."""
    if speaker.proof.kind != CHANNEL or is_suspended(db, speaker.proof.subject):
        return None
    if _phone(speaker.proof.subject):
        return ("phone", speaker.phone) if speaker.phone else None
    return "whatsapp_id", speaker.proof.subject


def of_member(db: Db, member: team.Member) -> list[Row]:
    """The handsets that a member has written from or enrolled, the one last heard first."""
    enrolled = [each for each in db.all(_BY["member_id"], member_id=member.id) if _enrolled(db, each)]
    found = {each.id: each for each in [*enrolled, *(find(db, phone) for phone in member.phones)] if each}
    return sorted(found.values(), key=lambda each: each.heard_at or each.created_at, reverse=True)


def conversation_with(db: Db, contact_id: str) -> records.Conversation | None:
    """Where to write first to a contact, locked. None unless WhatsApp would reach that very person."""
    if getattr(db.assistant.settings, CHANNEL, None) is None:
        return None
    for address in sorted(addresses_of(db, contact_id), key=partial(_promise, db), reverse=True):
        speaker = resolve(db, Proof(CHANNEL, address))
        if speaker.contact_id == contact_id:
            return records.open_for(db, speaker, CHANNEL, speaker.proof.subject)
    return None


def _promise(db: Db, address: str) -> tuple[float, bool]:
    """The handset that they last wrote from is the best, and a landline the worst."""
    handset = reached_at(db, address)
    heard = handset.heard_at.timestamp() if handset and handset.heard_at else 0
    return heard, not (_phone(address) and is_landline(address))


def addresses_of(db: Db, contact_id: str) -> list[str]:
    held = contacts.identities.c
    theirs = db.select(
        contacts.identities, held.contact_id == contact_id, held.kind.in_(("phone", "whatsapp_id"))
    )
    return [identity.value for identity in db.all(theirs.order_by(held.created_at))]


def window_closes_at(db: Db, address: str) -> datetime | None:
    """Until when free-form messages can be sent. None if they cannot now."""
    handset = reached_at(db, address)
    return handset.heard_at + WINDOW if handset and is_in_window(handset) else None


def is_in_window(handset: Row) -> bool:
    return handset.heard_at is not None and now() < handset.heard_at + WINDOW


def suspend(db: Db, handset: Row) -> None:
    """Whoever writes from it is a guest, with no proved phone, until it is enrolled or reinstated."""
    db.update(handsets, handset.id, suspended_at=now(), member_id=None)
    db.publish(str(Proof(CHANNEL, handset.key)))


def is_suspended(db: Db, address: str) -> bool:
    handset = reached_at(db, address)
    return bool(handset and handset.suspended_at)


def reinstate(db: Db, address: str) -> None:
    """Staff have checked that a customer's number is still theirs. A member's comes back only by enrolment."""
    handset = reached_at(db, address)
    if handset is None:
        raise NotFound
    if team.holder(db, "phone", handset.key):
        raise Refused(_ENROL_AGAIN)
    db.update(handsets, handset.id, suspended_at=None)


def _enrolled(db: Db, handset: Row) -> team.Member | None:
    member = team.find(db, handset.member_id) if handset.member_id else None
    return member if member and list(member.phones) == handset.member_phones else None


def _phone(key: str) -> str | None:
    return key if key.startswith("+") else None
