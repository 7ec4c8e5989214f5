"""Writing imported bookings, with the services, people and customers that they bring, and taking them back."""

from collections.abc import Collection, Iterable, Sequence
from contextlib import suppress
from typing import Any

import sqlalchemy as sa

from assistants.capabilities.accounts import books
from assistants.capabilities.accounts.tables import IS_LIVE, charges
from assistants.capabilities.appointments import catalog, tables, telling
from assistants.capabilities.appointments.import_rows import Record
from assistants.capabilities.appointments.offering import NEW_RESOURCE, NEW_SERVICE, inherit_bookings
from assistants.capabilities.appointments.periods import MINUTE
from assistants.capabilities.appointments.rules import hold_calendar
from assistants.capabilities.appointments.tables import appointments
from assistants.capabilities.appointments.timetables import was_given_away
from assistants.capabilities.appointments.typed import name_key
from assistants.capabilities.imports import Change, Trail, contact_records, edits
from assistants.capabilities.imports.contact_sheet import Person
from gateway.capability.types import BY_STAFF, FROM_OUTSIDE, etag_of
from gateway.clock import now
from gateway.db import Db, Row, lookup, ours
from gateway.identity import contacts
from gateway.ids import digest, new_ids
from gateway.store.bulk import among

_CHARGES = lookup(charges).where(among(charges.c.record_id, "ids"), IS_LIVE)
_NAMES = sa.select(*contacts.contacts.c["id", "name"]).where(
    ours(contacts.contacts), among(contacts.contacts.c.id, "ids")
)


def hold(db: Db) -> None:
    contacts.lock_identities(db)
    hold_calendar(db)


def by_name(rows: Iterable[Row]) -> dict[str, Row]:
    return {name_key(row.name): row for row in rows}


def holders_of(db: Db, records: Sequence[Record]) -> dict[str, str]:
    """Contact ids by phone and by email."""
    return contacts.holders(db, {handle for record in records for handle in record.handles})


def holder_of(holders: dict[str, str], record: Record) -> str | None:
    return next(filter(None, map(holders.get, record.handles)), None)


def write(db: Db, changes: Sequence[Change[Record]]) -> Trail:
    outcomes = {each.existing: each.line.record.status for each in changes if each.existing}
    records = [each.line.record for each in changes if not each.existing]
    edited: edits.Edits = {id: {"status": ("booked", status)} for id, status in outcomes.items()}
    edits.apply(db, appointments, edited, updated_at=now())
    voided = _call_off(db, [id for id, status in outcomes.items() if status == "cancelled"])
    resources, services = _add_resources(db, records, edited), _add_services(db, records)
    customers, new = _customers(db, records)
    contact_records.add(db, new)
    return {
        "added": _add_bookings(db, records, customers),
        "edited": edited,
        "voided": voided,
        "contacts": list(new),
        "services": _etags(db, tables.services, services),
        "resources": _etags(db, tables.resources, resources),
    }


def undo(db: Db, trail: Trail) -> None:
    """A booking that has been moved, cancelled or charged since stays, and none takes its time back from another."""
    hold(db)
    books.lock(db)
    charged = {row.record_id for row in db.all(_CHARGES, ids=trail["added"])}
    added = edits.locked(db, appointments, trail["added"])
    edits.delete(db, appointments, (row.id for row in added if not row.revision and row.id not in charged))
    lost = {
        row.id
        for row in edits.locked(db, appointments, trail["edited"])
        if row.status in ("cancelled", "no_show")
        and row.ends_at > now()
        and was_given_away(db, row, with_buffers=False)
    }
    edits.revert(db, appointments, {id: edit for id, edit in trail["edited"].items() if id not in lost})
    for charge in db.find_all(charges, trail["voided"]).values():
        if charge.record_id not in lost and not books.charge_of(db, charge.record_id):
            db.update(charges, charge.id, voided_at=None)
            books.use_credit(db, charge.contact_id)
    contact_records.take_back(db, trail["contacts"])
    _remove_unused(db, tables.services, trail["services"])
    listed = {id for row in catalog.all_services(db) for id in (*row.resource_ids, *row.room_ids)}
    _remove_unused(
        db, tables.resources, {id: etag for id, etag in trail["resources"].items() if id not in listed}
    )
    if trail["resources"] and (people := [row for row in catalog.active_resources(db) if not row.is_room]):
        inherit_bookings(db, people[0].id)


def _etags(db: Db, table: sa.Table, ids: Collection[str]) -> dict[str, str]:
    return {id: etag_of(*row) for id, row in db.find_all(table, ids).items()} if ids else {}


def _remove_unused(db: Db, table: sa.Table, etags: dict[str, str]) -> None:
    """One that was edited or is in use stays."""
    for id, _ in _etags(db, table, etags).items() & etags.items():
        with suppress(sa.exc.IntegrityError), db.savepoint():
            db.delete(table, table.c.id == id)


def _call_off(db: Db, ids: list[str]) -> list[str]:
    """Returns the charges that are no longer owed."""
    if not ids:
        return []
    books.lock(db)
    for row in db.find_all(appointments, ids).values():
        if row.unreminded_since is None and row.starts_at > now():
            telling.take_back(db, row)
    voided = db.all(_CHARGES, ids=ids)
    for row in voided:
        books.void_charge_of(db, row.record_id)
    return [row.id for row in voided]


def _add_resources(db: Db, records: list[Record], edited: edits.Edits) -> list[str]:
    """A business with no people or rooms gets the file's, and one with no rooms gets its rooms."""
    known = catalog.all_resources(db)
    if not records or any(row.is_room for row in known):
        return []
    rooms = {name_key(name): name for name in records[0].all_rooms}
    people = [] if known else [name for name in records[0].all_resources if name_key(name) not in rooms]
    ids = [db.insert(tables.resources, name=name, **NEW_RESOURCE) for name in people]
    if ids:
        inherit_bookings(db, ids[0])
        for row in db.all(db.select(appointments, appointments.c.resource_id == ids[0])):
            edited.setdefault(row.id, {})["resource_id"] = (None, ids[0])
    return ids + [
        db.insert(tables.resources, name=name, **NEW_RESOURCE | {"is_room": True})
        for key, name in rooms.items()
        if key not in by_name(known)
    ]


def _add_services(db: Db, records: list[Record]) -> list[str]:
    """A new service is for staff only until someone has looked at it, since it may be a misspelling."""
    known, first = (
        by_name(catalog.all_services(db)),
        {name_key(each.service): each for each in reversed(records)},
    )
    return [
        db.insert(
            tables.services, name=record.service, minutes=record.minutes, **NEW_SERVICE | {"is_public": False}
        )
        for key, record in first.items()
        if key not in known
    ]


def _customers(db: Db, records: list[Record]) -> tuple[list[str | None], dict[str, Person]]:
    """Each record's contact id, and those that are new. A name alone never picks a contact that no such import made."""
    holders, ids, wanted = holders_of(db, records), [], dict[str, Person]()
    for record, unused_id in zip(records, new_ids("ct", len(records)), strict=True):
        id = holder_of(holders, record)
        if id is None and (record.handles or record.name):
            id = (
                unused_id
                if record.handles
                else f"ct_{digest(db.assistant.id, name_key(record.name), size=8)}"
            )
            wanted.setdefault(id, Person(record.name, record.handles))
            holders |= dict.fromkeys(record.handles, id)
        ids.append(id)
    there = {id for id, _ in db.all(_NAMES, ids=wanted)}
    return ids, {id: person for id, person in wanted.items() if id not in there}


def _add_bookings(db: Db, records: list[Record], customers: list[str | None]) -> list[str]:
    services, moment = by_name(catalog.all_services(db)), now()
    resource_ids: dict[str | None, str] = {name_key(row.name): row.id for row in catalog.all_resources(db)}
    names = {each.id: each.name for each in db.all(_NAMES, ids=set(filter(None, customers)))}

    def row(record: Record, contact_id: str | None) -> dict[str, Any]:
        service, name = services[name_key(record.service)], names.get(contact_id, record.name)
        ends_at, is_upcoming = record.period.end, record.status == "booked" and record.starts_at > moment
        # Under someone else's phone, such as a parent's, the row's name says who attends.
        is_for_another = record.name != name and name_key(record.name) != name_key(name)
        room = name_key(record.room) if record.room else None
        return {
            "service_id": service.id,
            "resource_id": resource_ids.get(record.whose),
            "room_id": resource_ids.get(room) if room != record.whose else None,
            "is_resource_chosen": bool(record.resource),
            "contact_id": contact_id,
            "starts_at": record.starts_at,
            "ends_at": ends_at,
            "busy_until": ends_at + service.buffer_minutes * MINUTE,
            "status": record.status,
            "for_name": record.for_name or (record.name if is_for_another else "") or None,
            "staff_note": record.note or None,
            "price": service.price if record.price is None else record.price,
            "unreminded_since": moment if is_upcoming else None,
            "import_key": record.digest,
        }

    return db.insert_many(
        appointments,
        list(map(row, records, customers)),
        is_unverified=False,
        for_name_author=BY_STAFF,
        staff_note_author=FROM_OUTSIDE,  # Another system may have let the customer write it.
        updated_at=moment,
    )
