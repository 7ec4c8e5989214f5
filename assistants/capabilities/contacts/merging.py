"""Finding one person's two records, and making them one."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import islice

import sqlalchemy as sa

from assistants.capabilities.contacts.accepting import accept_lead
from assistants.capabilities.contacts.events import CONTACT_MERGED
from assistants.capabilities.contacts.showing import Detail, Listed, detail, listed
from assistants.capabilities.contacts.tables import origins
from gateway import search
from gateway.capability.call import Call
from gateway.capability.decorators import command, query
from gateway.capability.paging import PageNumber
from gateway.capability.types import Id
from gateway.conversations.claimed import questions
from gateway.conversations.records import conversations
from gateway.db import Db, lookup, ours
from gateway.errors import Refused
from gateway.identity import contacts
from gateway.identity.contacts import ClaimKind, claims, identities, likenesses, notes, tags
from gateway.identity.speaker import Proof, Speaker
from gateway.language import Phrase
from gateway.notices import notices
from gateway.policy import Tier
from gateway.search.words import words_of

GROUPS_PER_PAGE = 10
LARGEST_GROUP = 5

Likeness = tuple[ClaimKind, str]

_SUREST_FIRST: tuple[ClaimKind, ...] = ("phone", "email", "name")
_ALIKE = sa.union(
    *(lookup(each, "kind", "value").with_only_columns(each.c.contact_id) for each in (likenesses, identities))
)
_IS_HELD = sa.exists().where(
    ours(identities), identities.c.kind == sa.bindparam("kind"), identities.c.value == likenesses.c.value
)
_SHARED = (
    lookup(likenesses, "kind")
    .with_only_columns(likenesses.c.value)
    .where(likenesses.c.value > sa.bindparam("after"))
    .group_by(likenesses.c.value)
    .having((sa.func.count() > 1) | ((sa.bindparam("kind") != "name") & _IS_HELD))
    .order_by(likenesses.c.value)
    .limit(100)
)
_ITSELF = Phrase(
    "A contact cannot be merged into itself.",
    "Un contacto no se puede fusionar consigo mismo.",
    "Um contato não pode ser mesclado com ele mesmo.",
)


@dataclass
class Group:
    same: list[ClaimKind]
    contacts: list[Listed]


@dataclass
class Duplicates:
    groups: list[Group]
    has_more: bool


@query(
    scopes=["contacts:read"], title=Phrase("Likely duplicates", "Posibles duplicados", "Possíveis duplicados")
)
def contacts_duplicates(db: Db, id: Id | None = None, page: PageNumber = 1) -> Duplicates:
    """Contacts that share a phone, email or full name, maybe only as a claim. With id, only that contact's."""
    groups, start = _groups(db, _own(db, id) if id else _shared(db)), (page - 1) * GROUPS_PER_PAGE
    found = list(islice(groups, start, start + GROUPS_PER_PAGE + 1))
    shown = [
        Group(_same(db, ids), listed(db, sorted(ids, key=lambda each: (each != id, each))[:LARGEST_GROUP]))
        for ids in found[:GROUPS_PER_PAGE]
    ]
    return Duplicates(shown, len(found) > GROUPS_PER_PAGE)


@command(
    scopes=["contacts:write"],
    risk="irreversible",
    title=Phrase("Merge contacts", "Fusionar contactos", "Mesclar contatos"),
    question=Phrase(
        "Merge {id} into {into_id}. Whoever has proved to be either will see the bookings, orders, balance and "
        "requests of both. Claims stay claims.",
        "Fusionar {id} con {into_id}. Quien haya probado ser uno de los dos verá las reservas, pedidos, saldo y "
        "solicitudes de ambos. Los datos declarados siguen sin aceptar.",
        "Mesclar {id} com {into_id}. Quem provou ser um dos dois verá as reservas, pedidos, saldo e "
        "solicitações de ambos. Os dados declarados continuam sem aceite.",
    ),
    emits=[CONTACT_MERGED.name],
)
def contacts_merge(db: Db, call: Call, id: Id, into_id: Id) -> Detail:
    """Move everything of one contact into another, which keeps its name."""
    contacts.lock_identities(db)
    source, target = (db.get(contacts.contacts, each, lock=True) for each in (id, into_id))
    if id == into_id:
        raise Refused(_ITSELF)
    accept_lead(db, id)
    accept_lead(db, into_id)
    for part in db.assistant.gateway.parts:
        if part.contact_data:
            part.contact_data.merge(db, id, into_id)
    _merge_conversations(db, id, into_id)
    for table in (identities, notes, origins, notices):
        db.update_where(table, table.c.contact_id == id, contact_id=into_id)
    _merge_claims(db, id, into_id)
    for tag in db.all(db.select(tags, tags.c.contact_id == id)):
        db.insert_if_new(tags, contact_id=into_id, tag=tag.tag, author=tag.author)
    if source.name and target.name and words_of(source.name) != words_of(target.name):
        contacts.claim(db, into_id, "name", source.name, source.name_author)

    db.insert(origins, contact_id=into_id, origin_id=id)
    db.delete(contacts.contacts, contacts.contacts.c.id == id)
    search.remove(db, contacts.SEARCHED, id)
    contacts.change(
        db, into_id, **({} if target.name else {"name": source.name, "name_author": source.name_author})
    )
    db.publish(id)
    db.emit(CONTACT_MERGED.name, contact_id=into_id, merged_id=id)
    return detail(db, call, into_id)


def _merge_conversations(db: Db, id: str, into_id: str) -> None:
    """They carry on: the person is the same, and their rights have not shrunk."""
    standing = Speaker(Tier.CONTACT, Proof("person", into_id), contact_id=into_id).standing
    db.update_where(conversations, conversations.c.contact_id == id, contact_id=into_id, standing=standing)


def _merge_claims(db: Db, id: str, into_id: str) -> None:
    """A claim keeps its questions. One to something that the contact now holds has nothing left to ask."""
    held = {(each.kind, each.value) for each in contacts.identities_of(db, into_id)}
    kept: dict[tuple[str, str], str] = {}
    for claim in [*contacts.claims_of(db, into_id), *contacts.claims_of(db, id)]:
        key = (claim.kind, claim.value)
        if key in held or key in kept:
            if key in kept:
                db.update_where(questions, questions.c.claim_id == claim.id, claim_id=kept[key])
            db.delete(claims, claims.c.id == claim.id)
        else:
            db.update(claims, claim.id, contact_id=into_id)
            kept[key] = claim.id


def _shared(db: Db) -> Iterator[Likeness]:
    """What several contacts have. It is read as it is needed, so the first pages cost little."""
    for kind in _SUREST_FIRST:
        after = ""
        while rows := db.all(_SHARED, kind=kind, after=after):
            yield from ((kind, row.value) for row in rows)
            after = rows[-1].value


def _own(db: Db, id: str) -> list[Likeness]:
    name = db.get(contacts.contacts, id).name
    held = [
        (each.kind, each.value) for each in (*contacts.identities_of(db, id), *contacts.claims_of(db, id))
    ]
    keys = {(kind, contacts.comparable(kind, value) or "") for kind, value in [("name", name), *held]}
    return [(kind, key) for kind in _SUREST_FIRST for of, key in sorted(keys) if key and of == kind]


def _alike(db: Db, likeness: Likeness) -> frozenset[str]:
    return frozenset(row.contact_id for row in db.all(_ALIKE, kind=likeness[0], value=likeness[1]))


def _groups(db: Db, shared: Iterable[Likeness]) -> Iterator[frozenset[str]]:
    seen = set()
    for ids in (_alike(db, each) for each in shared):
        if len(ids) > 1 and ids not in seen:
            seen.add(ids)
            yield ids


def _same(db: Db, ids: frozenset[str]) -> list[ClaimKind]:
    return list(dict.fromkeys(each[0] for each in _own(db, min(ids)) if _alike(db, each) == ids))
