"""Contacts, the identities that prove who they are, and the claims that prove nothing."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from functools import cache
from typing import Literal

import sqlalchemy as sa

from gateway import search
from gateway.clock import now
from gateway.db import Db, Row, lookup, ours
from gateway.ids import new_id
from gateway.phones import as_mobile, spellings_of
from gateway.policy import Tier
from gateway.search.words import words_of
from gateway.store.bulk import among, each_of, listed
from gateway.store.schema import Instant, belongs_to, index, optional, required, table

IdentityKind = Literal["phone", "email", "site_id", "whatsapp_id", "terminal"]
ClaimKind = Literal["name", "phone", "email"]

SEARCHED = "contact"  # Their kind in the search index.
BEGAN_AS_LEAD = "began_as_lead"

contacts = table(
    "contacts",
    "ct",
    required("name", sa.Text),
    required("name_author", sa.Text),
    required("is_lead", sa.Boolean),  # Until staff accept or merge it.
    required("began_as_lead", sa.Boolean, default=False),
    optional("conversation_id", sa.Text),  # The one that created a lead, and may still change it.
    required("updated_at", Instant),
    index("assistant", "created_at"),
    index("assistant", "is_lead", "created_at"),
    index(
        "assistant", "created_at", "is_lead", "began_as_lead", "id", where=BEGAN_AS_LEAD
    ),  # For the report.
    index("conversation_id", where="conversation_id IS NOT NULL"),
)

identities = table(
    "contact_identities",
    "idn",
    belongs_to("contact_id", contacts),
    required("kind", sa.Text),
    required("value", sa.Text),
    index("assistant", "kind", "value", unique=True),  # A phone has one holder.
    index("contact_id"),
)

claims = table(
    "contact_claims",
    "clm",
    belongs_to("contact_id", contacts),
    required("kind", sa.Text),  # name, phone or email
    required("value", sa.Text),
    required("author", sa.Text),
    index("contact_id", "kind", "value", unique=True),
    index("assistant", "kind", "value"),
)

tags = table(
    "contact_tags",
    "tag",
    belongs_to("contact_id", contacts),
    required("tag", sa.Text),  # In lower case.
    required("author", sa.Text),
    index("contact_id", "tag", unique=True),
    index("assistant", "tag"),
)

notes = table(
    "contact_notes",
    "cno",
    belongs_to("contact_id", contacts),
    required("text", sa.Text),
    required("author", sa.Text),
    index("contact_id", "created_at"),
)

# Names and claims, in the form in which they are compared to find duplicates. An identity has a row only if that
# form differs from its own.
likenesses = table(
    "contact_likenesses",
    "lik",
    belongs_to("contact_id", contacts),
    required("kind", sa.Text),
    required("value", sa.Text),
    index("contact_id"),
    index("assistant", "kind", "value", "contact_id"),
)

_HOLDER = lookup(identities, "kind", "value")
_HAVING = [
    lookup(each, "kind").where(among(each.c.value, "values")).limit(100) for each in (identities, claims)
]
_CLAIMS = lookup(claims, "contact_id").order_by(claims.c.created_at.desc())
_IDENTITIES = lookup(identities, "contact_id").order_by(identities.c.created_at.desc())


@dataclass(frozen=True, slots=True)
class Contact:
    """The speaker's own record. Its phone, email and site id were proved, or accepted by staff."""

    id: str
    name: str
    phone: str | None = None
    email: str | None = None
    site_id: str | None = None


_FOUND_BY = sa.union_all(
    sa.select(contacts.c.id, sa.literal("own name"), contacts.c.name, sa.false()).where(
        among(contacts.c.id, "ids")
    ),
    sa.select(tags.c.contact_id, sa.literal("tag"), tags.c.tag, sa.false()).where(
        among(tags.c.contact_id, "ids")
    ),
    *(
        sa.select(each.c.contact_id, each.c.kind, each.c.value, sa.literal(each is identities)).where(
            among(each.c.contact_id, "ids")
        )
        for each in (identities, claims)
    ),
)
_FORGET_LIKENESSES = sa.delete(likenesses).where(ours(likenesses), among(likenesses.c.contact_id, "ids"))


def find(db: Db, id: str) -> Contact | None:
    row = db.find(contacts, id)
    return from_row(db, row) if row else None


def from_row(db: Db, row: Row) -> Contact:
    oldest = {each.kind: each.value for each in db.all(_IDENTITIES, contact_id=row.id)}
    return Contact(row.id, row.name, oldest.get("phone"), oldest.get("email"), oldest.get("site_id"))


def holder(db: Db, kind: IdentityKind, value: str) -> str | None:
    """The id of the contact that an identity belongs to."""
    row = db.one(_HOLDER, kind=kind, value=value)
    return row.contact_id if row else None


def holders(db: Db, handles: Collection[str]) -> dict[str, str]:
    """The same for any number of phones and emails. Those that nobody holds are left out."""
    by_kind = defaultdict(list)
    for handle in handles:
        by_kind[kind_of(handle)].append(handle)
    held = _held(db.is_postgres)
    return {
        handle: id
        for kind, values in by_kind.items()
        for handle, id in db.all(held, kind=kind, values=listed(values))
    }


@cache
def _held(is_postgres: bool) -> sa.TextClause:
    """One probe of the index for each value. Given a long IN list, PostgreSQL would scan the table."""
    return sa.text(
        "WITH probed AS MATERIALIZED (SELECT given.value, (SELECT contact_id FROM contact_identities"
        " WHERE assistant = :tenant AND kind = :kind AND value = given.value) AS id"
        f" FROM {each_of('values', is_postgres)} AS given) SELECT value, id FROM probed WHERE id IS NOT NULL"
    )


def kind_of(handle: str) -> Literal["phone", "email"]:
    return "email" if "@" in handle else "phone"


def identities_of(db: Db, id: str) -> Sequence[Row]:
    """The newest first, like the claims."""
    return db.all(_IDENTITIES, contact_id=id)


def claims_of(db: Db, id: str) -> Sequence[Row]:
    return db.all(_CLAIMS, contact_id=id)


def lock_identities(db: Db) -> None:
    """Take it before asking who holds an identity in order to change that, and before locking a contact."""
    db.lock("contact identities")


def having(db: Db, kind: str, value: str) -> list[str]:
    """Who holds a phone or an email, and then who claims it. For staff to look through: it proves nothing."""
    values = sorted(spellings_of(value))
    return [row.contact_id for query in _HAVING for row in db.all(query, kind=kind, values=values)]


def create(
    db: Db,
    name: str,
    author: str | None,
    *,
    is_lead: bool,
    conversation_id: str | None = None,
    proved: Iterable[tuple[IdentityKind, str]] = (),
    claimed: Iterable[tuple[ClaimKind, str]] = (),
) -> str:
    """Without an `author`, the name and the claims are the contact's own word."""
    id = new_id("ct")
    db.insert(
        contacts,
        id=id,
        name=name,
        name_author=author or id,
        is_lead=is_lead,
        began_as_lead=is_lead,
        conversation_id=conversation_id,
        updated_at=now(),
    )
    details: dict[str, str] = {}
    for claim_kind, value in claimed:
        db.insert(claims, contact_id=id, kind=claim_kind, value=value, author=author or id)
        details[claim_kind] = value
    for kind, value in proved:
        if db.insert_if_new(identities, contact_id=id, kind=kind, value=value):
            details[kind] = value
    reindex(db, [id])
    phone, email = details.get("phone"), details.get("email")
    db.emit("contact.created", contact_id=id, name=name, is_lead=is_lead, phone=phone, email=email)
    return id


def change(db: Db, id: str, **values: object) -> None:
    """Call it after changing a contact's other rows too, so that search follows."""
    db.update(contacts, id, updated_at=now(), **values)
    reindex(db, [id])


def identify(db: Db, id: str, kind: IdentityKind, value: str) -> bool:
    """Give a contact an identity, in place of their claim to it. False if it already has a holder."""
    if not db.insert_if_new(identities, contact_id=id, kind=kind, value=value):
        return False
    db.delete(claims, claims.c.contact_id == id, claims.c.kind == kind, claims.c.value == value)
    change(db, id)
    return True


def claim(db: Db, id: str, kind: ClaimKind, value: str, author: str) -> None:
    if db.insert_if_new(claims, contact_id=id, kind=kind, value=value, author=author):
        change(db, id)


def entry(id: str, name: str, phones: Sequence[str], labels: Sequence[str]) -> search.Entry:
    return search.Entry(id, Tier.STAFF, title=name, labels=labels, phones=phones)


def comparable(kind: str, value: str) -> str | None:
    if kind == "name":
        words = words_of(value)
        return " ".join(sorted(words)) if len(words) > 1 else None  # Two Anas are no reason to look.
    return as_mobile(value) if kind in ("phone", "email") else None


def add_likenesses(db: Db, details: Iterable[tuple[str, str, str, bool]]) -> None:
    """Each detail is a contact's id, a kind, a value, and whether it is an identity."""
    found = {
        (id, kind, key)
        for id, kind, value, is_identity in details
        if (key := comparable(kind, value)) and not (is_identity and key == value)
    }
    db.insert_many(likenesses, [{"contact_id": id, "kind": kind, "value": key} for id, kind, key in found])


def reindex(db: Db, ids: Sequence[str]) -> None:
    """Staff find a contact by their claims too: finding someone opens nothing to them."""
    values: dict[str, dict[str, list[str]]] = {id: defaultdict(list) for id in ids}
    details = db.all(_FOUND_BY, ids=list(ids))
    db.all(_FORGET_LIKENESSES, ids=list(ids))
    add_likenesses(db, ((id, kind.removeprefix("own "), value, held) for id, kind, value, held in details))
    for id, kind, value, _ in details:
        values[id][kind].append(value)
    entries = (
        entry(id, " ".join(of["own name"]), of["phone"], [*of["email"], *of["name"], *of["tag"]])
        for id, of in values.items()
    )
    search.put_many(db, SEARCHED, entries)
