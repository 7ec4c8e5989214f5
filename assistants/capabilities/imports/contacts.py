"""Importing contacts. A row is the contact that holds one of its phones or emails, and it only adds to them."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime
from itertools import chain, filterfalse

import sqlalchemy as sa

from assistants.capabilities.imports import contact_records, edits
from assistants.capabilities.imports.columns import OWN_ID
from assistants.capabilities.imports.contact_sheet import COLUMNS, Person, are_alike, gather, read
from assistants.capabilities.imports.export import Exported
from assistants.capabilities.imports.importer import Change, Importer, Line, Trail
from assistants.capabilities.imports.problems import Problem
from gateway.capability.types import BY_STAFF
from gateway.clock import now
from gateway.db import Db, Row, ours
from gateway.identity import contacts
from gateway.identity.contacts import identities, notes, tags
from gateway.language import Phrase
from gateway.store.bulk import among

_TWO_CONTACTS = Phrase(
    "{values} belong to different contacts. Merge them first, or correct the row.",
    "{values} son de contactos distintos. Únelos primero, o corrige la fila.",
    "{values} são de contatos diferentes. Mescle-os primeiro, ou corrija a linha.",
)
_SOMEONE_ELSE = Phrase(
    "{value} belongs to a contact with another name. If it is the same person, add {main} to the row.",
    "{value} es de un contacto con otro nombre. Si es la misma persona, agrega {main} a la fila.",
    "{value} é de um contato com outro nome. Se for a mesma pessoa, inclua {main} na linha.",
)

_people = contacts.contacts.c
_BARE = sa.select(_people.name, _people.id).where(
    ours(contacts.contacts), ~_people.is_lead, ~sa.exists().where(identities.c.contact_id == _people.id)
)
# The ids were found among this assistant's rows.
_STORED = sa.select(*_people["id", "name", "name_author", "is_lead", "conversation_id"]).where(
    among(_people.id, "ids")
)
_IDENTITIES, _TAGS, _NOTES = (
    sa.select(details.c.contact_id, *details.c[columns]).where(among(details.c.contact_id, "ids"))
    for details, columns in ((identities, ("kind", "value")), (tags, ("tag",)), (notes, ("text",)))
)
_IDENTITIES = _IDENTITIES.order_by(identities.c.created_at, identities.c.id)


@dataclass(slots=True)
class _Stored:
    row: Row
    handles: list[str]  # The oldest first.
    tags: list[str]
    notes: list[str]


def _match(db: Db, lines: Sequence[Line[Person]]) -> None:
    """A row with no phone or email is the contact with its id, or else one of its name who has none either."""
    if only_named := [line.record for line in lines if not line.record.handles]:
        here = db.find_all(contacts.contacts, [each.own_id for each in only_named if each.own_id])
        ids = {row.name: row.id for row in db.all(_BARE)}
        for person in only_named:
            person.own_id = person.own_id if person.own_id in here else ids.get(person.name, "")


def _plan(db: Db, lines: Sequence[Line[Person]]) -> Iterator[Change[Person] | Problem]:
    contacts.lock_identities(db)
    holders = contacts.holders(db, [handle for line in lines for handle in line.record.handles])
    stored = _stored(db, {*holders.values(), *filter(None, map(_named, lines))})
    for line in lines:
        person = line.record
        held = {holders[each]: each for each in person.handles if each in holders}
        if len(held) > 1:
            yield Problem(line.row, _TWO_CONTACTS.format(values=", ".join(held.values())))
        elif not (contact := stored.get(next(iter(held), _named(line)))):
            yield Change(line)
        elif not (_may_rename(person, contact) or are_alike(person.name, contact.row.name)):
            yield Problem(line.row, _SOMEONE_ELSE.format(value=held[contact.row.id], main=_main(contact)))
        elif (missing := _missing(person, contact)).name or any(missing.details) or contact.row.is_lead:
            yield Change(line, (contact.row, missing))


def _named(line: Line[Person]) -> str:
    return "" if line.record.handles else line.record.own_id


def _stored(db: Db, ids: set[str]) -> dict[str, _Stored]:
    if not ids:
        return {}
    stored = {row.id: _Stored(row, [], [], []) for row in db.all(_STORED, ids=ids)}
    for id, kind, value in db.all(_IDENTITIES, ids=stored):
        if kind in ("phone", "email"):
            stored[id].handles.append(value)
    for id, tag in db.all(_TAGS, ids=stored):
        stored[id].tags.append(tag)
    for id, text in db.all(_NOTES, ids=stored):
        stored[id].notes.append(text)
    return stored


def _main(contact: _Stored) -> str:
    return min(contact.handles, key=lambda handle: contacts.kind_of(handle) == "email")


def _may_rename(person: Person, contact: _Stored) -> bool:
    """Only the row with a contact's first phone may, so two rows never fight over a name."""
    return not person.handles or not contact.handles or _main(contact) in person.handles


def _missing(person: Person, contact: _Stored) -> Person:
    return Person(
        person.name if person.name != contact.row.name and _may_rename(person, contact) else "",
        tuple(filterfalse(contact.handles.__contains__, person.handles)),
        tuple(filterfalse(contact.tags.__contains__, person.tags)),
        tuple(filterfalse(contact.notes.__contains__, person.notes)),
    )


def _describe(db: Db, change: Change[Person]) -> str:
    if change.existing is None:
        return ", ".join(filter(None, (change.line.record.name, *change.line.record.handles)))
    row, missing = change.existing
    return " + ".join(
        (f"{row.name} → {missing.name}" if missing.name else row.name, *chain(*missing.details))
    )


def _write(db: Db, changes: Sequence[Change[Person]]) -> Trail:
    new = contact_records.with_ids([change.line.record for change in changes if change.existing is None])
    contact_records.add(db, new)
    known: dict[str, Person] = {}
    edited: edits.Edits = {}
    for row, missing in (change.existing for change in changes if change.existing):
        person = known[row.id] = known[row.id].joined(missing) if row.id in known else missing
        renamed = {"name": person.name, "name_author": BY_STAFF} if person.name else {}
        edited[row.id] = edits.between(row, {"is_lead": False, "conversation_id": None, **renamed})
    edits.apply(db, contacts.contacts, edited)  # `updated_at` is left to tell of people's changes.
    details = contact_records.add_details(db, known)
    contacts.reindex(db, list(known))
    return {"added": list(new), "edited": edited, "details": details, "at": now().isoformat()}


def _undo(db: Db, trail: Trail) -> None:
    """A contact who was edited or merged since stays whole: that work may rest on what the file said."""
    contact_records.take_back(db, trail["added"])
    rows, written_at = (
        edits.locked(db, contacts.contacts, trail["edited"]),
        datetime.fromisoformat(trail["at"]),
    )
    untouched = {row.id: trail["edited"][row.id] for row in rows if row.updated_at <= written_at}
    for table in contact_records.DETAILS:
        added = edits.locked(db, table, trail["details"].get(table.info["id_prefix"], ()))
        edits.delete(db, table, (row.id for row in added if row.contact_id in untouched))
    edits.revert(db, contacts.contacts, untouched)
    contacts.reindex(db, list(untouched))


def _export(db: Db) -> Exported:
    """No leads or notes: loading the file again would make a stranger's word the team's."""
    handles, tagged = contact_records.handle_cells(db), defaultdict(list)
    for row in db.all(db.select(tags).order_by(tags.c.tag)):
        tagged[row.contact_id].append(row.tag)
    return ("Name", *contact_records.HANDLE_HEADERS, "Tags", OWN_ID.headers), [
        (row.name, *handles[row.id], "; ".join(tagged[row.id]), row.id)
        for row in db.all(db.select(contacts.contacts, ~_people.is_lead).order_by(_people.name))
    ]


IMPORTER = Importer(
    kind="contacts",
    title=Phrase("Contacts", "Contactos", "Contatos"),
    domains=["contacts"],
    columns=COLUMNS,
    read=read,
    gather=gather,
    match=_match,
    plan=_plan,
    describe=_describe,
    write=_write,
    undo=_undo,
    export=_export,
)
