"""Bookings as they are read: with their service, their person or room and their customer."""

from dataclasses import dataclass
from datetime import datetime
from decimal import Decimal
from typing import Annotated, Any

import sqlalchemy as sa

from assistants.capabilities.appointments.periods import MINUTE
from assistants.capabilities.appointments.tables import Status, appointments, resources, services
from gateway import money
from gateway.assistant import Assistant
from gateway.capability.types import Etag, Floor, Name, Trusted, etag_of
from gateway.db import Condition, Db, Row, ours
from gateway.errors import NotFound
from gateway.executor.wording import moment_of
from gateway.identity.contacts import contacts
from gateway.language import Phrase, joined
from gateway.parts import Personal

LINK = "booking"

_rooms = resources.alias("rooms")
BOOKINGS = (
    sa.select(
        appointments,
        services.c.name.label("service"),
        resources.c.name.label("resource"),
        _rooms.c.name.label("room"),
        contacts.c.name.label("customer"),
        contacts.c.name_author.label("customer_author"),
    )
    .join_from(appointments, services)
    .outerjoin(resources, resources.c.id == appointments.c.resource_id)
    .outerjoin(_rooms, _rooms.c.id == appointments.c.room_id)
    .outerjoin(contacts)
    .where(ours(appointments))
    .order_by(appointments.c.starts_at, appointments.c.id)
)
_BY_ID = BOOKINGS.where(appointments.c.id == sa.bindparam("id"))


@dataclass
class Listed:
    """No note is here and names are references, so reading any number of these brings in no foreign text."""

    id: Trusted
    starts_at: datetime
    minutes: int
    service: Trusted
    resource: Trusted | None
    room: Trusted | None
    status: Status
    for_name: Name | None
    customer: Annotated[Name | None, Floor("staff")]
    contact_id: Annotated[Trusted | None, Floor("staff")]


@dataclass
class Booking(Listed):
    price: Decimal | None
    currency: Trusted | None
    link: Trusted
    etag: Etag


def holding(resource_id: str) -> Condition:
    return (appointments.c.resource_id == resource_id) | (appointments.c.room_id == resource_id)


def held_ids(row: Row) -> list[str | None]:
    """None stands for the single calendar of a business with no people or rooms."""
    return [row.resource_id, row.room_id] if row.room_id else [row.resource_id]


def find(db: Db, id: str) -> Row | None:
    return db.one(_BY_ID, id=id)


def get(db: Db, id: str) -> Row:
    row = find(db, id)
    if row is None:
        raise NotFound
    return row


def get_own(db: Db, id: str, contact_id: str | None) -> Row:
    row = get(db, id)
    if not contact_id or row.contact_id != contact_id:
        raise NotFound
    return row


def listed_fields(db: Db, row: Row) -> dict[str, Any]:
    return {
        "id": row.id,
        "starts_at": local(db, row.starts_at),
        "minutes": (row.ends_at - row.starts_at) // MINUTE,
        "service": row.service,
        "resource": row.resource,
        "room": row.room,
        "status": row.status,
        "for_name": Name.of(row.for_name, row.for_name_author),
        "customer": Name.of(row.customer, row.customer_author),
        "contact_id": row.contact_id,
    }


def booking_fields(db: Db, row: Row) -> dict[str, Any]:
    return listed_fields(db, row) | {
        "price": price_of(db, row),
        "currency": None if row.price is None else db.assistant.settings.currency,
        "link": link_to(db.assistant, row.id),
        "etag": etag(row),
    }


def shown(db: Db, row: Row) -> Booking:
    return Booking(**booking_fields(db, row))


def etag(row: Row) -> str:
    return etag_of(row.id, row.revision)


def price_of(db: Db, row: Row) -> Decimal | None:
    return None if row.price is None else money.from_minor(db.assistant, row.price)


def local(db: Db, moment: datetime) -> datetime:
    return moment.astimezone(db.assistant.settings.timezone)


def link_to(assistant: Assistant, id: str) -> str:
    return assistant.url(f"/booking/{assistant.id}/{assistant.signer(LINK).dumps(id)}")


def in_words(db: Db, row: Row) -> Phrase:
    """It holds nothing that a customer typed."""
    what = f"{row.service} ({row.resource})" if row.resource else row.service
    return joined(", ", [what, moment_of(db.assistant, row.starts_at)])


def label(db: Db, id: str) -> Personal | None:
    row = find(db, id)
    return Personal(in_words(db, row), row.contact_id) if row else None
