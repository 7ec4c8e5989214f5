"""Where one person appears outside their own rows: in conversations, calls, notices and the team's chats."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import sqlalchemy as sa

from assistants.capabilities.contacts.tables import origins
from gateway.conversations.records import conversations
from gateway.db import Condition, Db, Row
from gateway.identity import contacts, handsets
from gateway.identity.sessions import sessions

ERASED = "[…]"
_SUBSCRIBER_DIGITS = 8
_ID = re.compile(r"\b[a-z]+_[0-9a-f]{16}")
_ESCAPED_SPACE = re.compile(r"\\+[ntr]")
_GAP = r"[ ().\-]{0,2}"


@dataclass(frozen=True)
class Traces:
    contact_ids: list[str]  # Their id, and those of the contacts that were merged into it.
    conversations: Sequence[Row]
    sessions: Sequence[Row]
    parts: dict[str, Any]  # What the domains hold.
    words: list[str]  # Full names and emails.
    phones: list[str]

    @cached_property
    def conversation_ids(self) -> list[str]:
        return [each.id for each in self.conversations]

    @cached_property
    def ids(self) -> set[str]:
        """Of the person, their conversations and their records."""
        records = (each for rows in self.parts.values() if isinstance(rows, list) for each in rows)
        record_ids = (str(each["id"]) for each in records if isinstance(each, dict) and "id" in each)
        return {*self.contact_ids, *self.conversation_ids, *record_ids}

    @cached_property
    def _details(self) -> re.Pattern[str]:
        """Their names and emails, and the last digits of their phones, however those are spaced."""
        words = [
            rf"(?<![\w.+-]){re.escape(each)}(?![\w@])" for each in sorted(self.words, key=len, reverse=True)
        ]
        phones = [rf"{_GAP.join(each.lstrip('+')[-_SUBSCRIBER_DIGITS:])}(?!\d)" for each in self.phones]
        return re.compile("|".join([*words, *phones]) or "(?!)", re.IGNORECASE)

    def covers(self, other: "Traces") -> bool:
        """Whether looking for these finds all that looking for the others would."""
        return other.ids <= self.ids and {*other.words, *other.phones} <= {*self.words, *self.phones}

    def is_about(self, text: str) -> bool:
        """It holds one of their ids, so it is surely about them."""
        return not self.ids.isdisjoint(_ID.findall(_ESCAPED_SPACE.sub(" ", text)))

    def names(self, text: str) -> bool:
        """Text or JSON holds one of their details, which a namesake may share."""
        text = _ESCAPED_SPACE.sub(" ", text)
        lower = text.lower()
        may = any(each.lower() in lower for each in self.words) or any(
            each[-2:] in text for each in self.phones
        )
        return may and self._details.search(text) is not None

    def redacted(self, value: Any) -> Any:
        if isinstance(value, dict):
            return {name: self.redacted(each) for name, each in value.items()}
        if isinstance(value, list):
            return [self.redacted(each) for each in value]
        return self._details.sub(ERASED, value) if isinstance(value, str) else value

    def is_theirs(self, call: Row) -> bool:
        return call.person in self.contact_ids or call.conversation_id in self.conversation_ids

    def made(self, calls: sa.Table) -> Condition:
        return calls.c.person.in_(self.contact_ids) | calls.c.conversation_id.in_(self.conversation_ids)


def traces_of(db: Db, id: str) -> Traces:
    row = db.get(contacts.contacts, id)
    held = contacts.identities_of(db, id)
    past = [each.origin_id for each in db.all(db.select(origins, origins.c.contact_id == id))]
    column = conversations.c
    theirs = db.all(
        db.select(conversations, column.member_id.is_(None))
        .where(
            (column.contact_id == id)
            | (column.id.in_([*past, row.conversation_id or ""]) & column.contact_id.is_(None))
            | (
                (column.channel == handsets.CHANNEL)
                & column.address.in_(handsets.addresses_of(db, id))
                & column.contact_id.is_(None)
            )
        )
        .order_by(column.created_at)
    )
    signed_in = sessions.c.subject.in_([each.value for each in held if each.kind == "site_id"])
    browsing = sessions.c.address.in_([each.address for each in theirs])
    parts: dict[str, Any] = {}
    for part in db.assistant.gateway.parts:
        parts |= part.contact_data.export(db, id) if part.contact_data else {}

    # A claim to what another contact holds is that contact's, and stays in their history.
    details = [
        *held,
        *(each for each in contacts.claims_of(db, id) if not contacts.holder(db, each.kind, each.value)),
    ]
    names = [row.name, *(each.value for each in details if each.kind == "name")]
    return Traces(
        [id, *(each for each in past if each.startswith("ct_"))],
        theirs,
        db.all(db.select(sessions, sessions.c.kind != "panel", signed_in | browsing)),
        parts,
        [*(name for name in names if " " in name), *(each.value for each in details if each.kind == "email")],
        [each.value for each in details if each.kind == "phone"],
    )
