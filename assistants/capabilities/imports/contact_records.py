"""Contacts by the thousand, for every kind of sheet that names people: adding them, taking them back, listing them."""

from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from datetime import timedelta

import sqlalchemy as sa

from assistants.capabilities.imports import edits
from assistants.capabilities.imports.contact_sheet import Person
from gateway import search
from gateway.capability.types import BY_STAFF
from gateway.clock import now
from gateway.db import Db, ours
from gateway.identity import contacts
from gateway.identity.contacts import identities, notes, tags
from gateway.ids import new_ids
from gateway.phones import is_mobile_unclear

# Argentine numbers without a 9 stand apart, or importing them again would ask what they are.
HANDLE_HEADERS = ("Phone", "Landline", "Email")
DETAILS = (identities, tags, notes)

_HANDLES = (
    sa.select(identities.c.contact_id, identities.c.value)
    .where(ours(identities), identities.c.kind.in_(("phone", "email")))
    .order_by(identities.c.created_at)
)


def with_ids(people: Sequence[Person]) -> dict[str, Person]:
    return dict(zip(new_ids("ct", len(people)), people, strict=True))


def add(db: Db, people: Mapping[str, Person]) -> None:
    """Make a contact of each, under its id. Nobody may hold their phones or emails."""
    rows, entries, moment = [], [], now()
    for id, person in people.items():
        name, phones, labels = person.name or person.main_handle, list[str](), [*person.tags]
        for handle in person.handles:
            (phones if contacts.kind_of(handle) == "phone" else labels).append(handle)
        rows.append({"id": id, "name": name})
        entries.append(contacts.entry(id, name, phones, labels))
    db.insert_many(
        contacts.contacts, rows, name_author=BY_STAFF, is_lead=False, created_at=moment, updated_at=moment
    )
    add_details(db, people)
    search.put_many(db, contacts.SEARCHED, entries)
    names = [(id, "name", each.name, False) for id, each in people.items()]
    held = [(each.key, "phone", phone, True) for each in entries for phone in each.phones]
    contacts.add_likenesses(db, names + held)


def add_details(db: Db, people: Mapping[str, Person]) -> dict[str, list[str]]:
    """Returns the ids of the new rows, by their prefix."""
    added: dict[str, list[str]] = defaultdict(list)

    def insert(table: sa.Table, rows: list[dict[str, str]], **alike: object) -> None:
        added[table.info["id_prefix"]] += db.insert_many(table, rows, **alike)

    by_place, first = defaultdict(list), now()
    for id, person in people.items():
        for place, handle in enumerate(person.handles):
            by_place[place].append({"contact_id": id, "kind": contacts.kind_of(handle), "value": handle})
    for place, rows in by_place.items():  # The oldest phone is the one that is written to.
        insert(identities, rows, created_at=first + timedelta(microseconds=place))
    insert(
        tags,
        [{"contact_id": id, "tag": tag} for id, each in people.items() for tag in each.tags],
        author=BY_STAFF,
    )
    insert(
        notes,
        [{"contact_id": id, "text": text} for id, each in people.items() for text in each.notes],
        author=BY_STAFF,
    )
    return added


def take_back(db: Db, ids: Collection[str]) -> None:
    """Delete contacts that `add` made, unless they have been edited since or any other record names them."""
    contacts.lock_identities(db)
    db.lock("books")  # Charges and payments have no foreign key that would wait for these rows.
    rows = edits.locked(db, contacts.contacts, ids)
    unedited = {row.id for row in rows if row.updated_at == row.created_at}
    unused = edits.unnamed(db, "contact_id", unedited, apart_from=(*DETAILS, contacts.likenesses))
    edits.delete(db, contacts.contacts, unused)
    search.remove(db, contacts.SEARCHED, *unused)
    contacts.reindex(db, [row.id for row in rows if row.id not in unused])


def handle_cells(db: Db) -> dict[str, list[str]]:
    """By contact id, the cells under `HANDLE_HEADERS`. They hold no claims, which an import would take for proof."""
    cells: dict[str, list[str]] = defaultdict(lambda: [""] * len(HANDLE_HEADERS))
    for id, handle in db.all(_HANDLES):
        header = "Landline" if is_mobile_unclear(handle) else contacts.kind_of(handle).title()
        own, at = cells[id], HANDLE_HEADERS.index(header)
        own[at] = f"{own[at]}; {handle}" if own[at] else handle
    return cells
