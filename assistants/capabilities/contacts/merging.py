"""Finding one person's two records, and making them one."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache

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
from gateway.db import Db, ours
from gateway.errors import Refused
from gateway.identity import contacts
from gateway.identity.contacts import ClaimKind, claims, identities, notes, tags
from gateway.identity.speaker import Proof, Speaker
from gateway.language import Phrase
from gateway.notices import notices
from gateway.phones import as_mobile
from gateway.policy import Tier
from gateway.search.words import words_of

GROUPS_PER_PAGE = 10
LARGEST_GROUP = 5
MOST_CANDIDATES = 50

_SUREST_FIRST: tuple[ClaimKind, ...] = ("phone", "email", "name")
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
    alike: dict[ClaimKind, dict[str, set[str]]] = {kind: defaultdict(set) for kind in _SUREST_FIRST}
    comparable = cache(_comparable)  # Many people share a name.
    for contact_id, kind, value in _details(db, _candidates(db, id) if id else None):
        if key := comparable(kind, value):
            alike[kind][key].add(contact_id)
    groups: dict[frozenset[str], list[ClaimKind]] = defaultdict(list)
    for kind, holders in alike.items():
        for key in sorted(key for key, ids in holders.items() if len(ids) > 1 and (not id or id in ids)):
            groups[frozenset(holders[key])].append(kind)
    rest = list(groups.items())[(page - 1) * GROUPS_PER_PAGE :]
    shown = [
        Group(
            list(dict.fromkeys(same)),
            listed(db, sorted(ids, key=lambda each: (each != id, each))[:LARGEST_GROUP]),
        )
        for ids, same in rest[:GROUPS_PER_PAGE]
    ]
    return Duplicates(shown, len(rest) > GROUPS_PER_PAGE)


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


def _candidates(db: Db, id: str) -> list[str]:
    found = [db.get(contacts.contacts, id).id]
    for _, kind, value in list(_details(db, [id])):
        if kind == "name":
            found += search.search(db, contacts.SEARCHED, value, Tier.STAFF, limit=MOST_CANDIDATES)
        else:
            found += contacts.having(db, kind, value)
    return found


def _details(db: Db, ids: Sequence[str] | None) -> Iterator[tuple[str, ClaimKind, str]]:
    """The names, phones and emails of some contacts, or of all."""
    names = contacts.contacts
    for table, owner, kind, value in (
        (names, names.c.id, sa.literal("name"), names.c.name),
        *((each, each.c.contact_id, each.c.kind, each.c.value) for each in (identities, claims)),
    ):
        yield from db.all(sa.select(owner, kind, value).where(ours(table) if ids is None else owner.in_(ids)))


def _comparable(kind: str, value: str) -> str | None:
    if kind == "name":
        words = words_of(value)
        return " ".join(sorted(words)) if len(words) > 1 else None  # Two Anas are no reason to look.
    return as_mobile(value) if kind in _SUREST_FIRST else None
