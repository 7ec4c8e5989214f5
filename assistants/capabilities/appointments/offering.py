"""Editing what is on offer: services, and the people and rooms that give them. Neither is ever deleted."""

from collections.abc import Sequence
from dataclasses import dataclass
from decimal import Decimal
from typing import Annotated, Any

import sqlalchemy as sa
from pydantic import Field

from assistants.capabilities.appointments import catalog, tables
from assistants.capabilities.appointments.bookings import holding, price_of
from assistants.capabilities.appointments.hours import Weekday
from assistants.capabilities.appointments.rooms import give_rooms
from assistants.capabilities.appointments.rules import hold_calendar
from assistants.capabilities.appointments.tables import appointments
from assistants.capabilities.appointments.typed import Minutes, Note, Short, name_key, named
from assistants.capabilities.arguments import only_given
from gateway import money
from gateway.capability.decorators import command
from gateway.capability.types import Etag, IfMatch, Trusted, etag_of
from gateway.clock import now
from gateway.db import Db, Row
from gateway.errors import InvalidArguments, Refused
from gateway.language import Phrase

MOST_SERVICES = 200
MOST_RESOURCES = 100
NEW_SERVICE: dict[str, Any] = {
    "description": "",
    "buffer_minutes": 0,
    "price": None,
    "is_charged": False,
    "resource_ids": [],
    "room_ids": [],
    "is_public": True,
    "is_active": True,
}
NEW_RESOURCE: dict[str, Any] = {"hours": {}, "is_room": False, "is_active": True}

Names = Annotated[list[Short], Field(max_length=MOST_RESOURCES)]

NEEDS_MINUTES = Phrase(
    "A new service needs its length in minutes.",
    "Un servicio nuevo necesita su duración en minutos.",
    "Um serviço novo precisa da duração em minutos.",
)
NAME_TAKEN = Phrase("That name is taken.", "Ese nombre ya está en uso.", "Esse nome já está em uso.")
TOO_MANY = Phrase(
    "There can be at most {most}.", "Puede haber {most} como máximo.", "Pode haver no máximo {most}."
)
STILL_BOOKED = Phrase(
    "Move or cancel their upcoming bookings first.",
    "Primero hay que mover o cancelar sus próximas reservas.",
    "Primeiro remarque ou cancele os próximos agendamentos.",
)


@dataclass
class Service:
    id: Trusted
    name: Trusted
    description: Trusted
    minutes: int
    buffer_minutes: int
    price: Decimal | None
    currency: Trusted
    is_charged: bool
    resources: list[Trusted]  # Empty: any of them.
    rooms: list[Trusted]
    is_public: bool
    is_active: bool
    etag: Etag


@dataclass
class Resource:
    id: Trusted
    name: Trusted
    is_room: bool
    hours: dict[Weekday, Trusted]  # Only where they differ from the business's.
    is_active: bool
    etag: Etag


@command(
    scopes=["appointments:write"], title=Phrase("Save a service", "Guardar un servicio", "Salvar um serviço")
)
def appointments_save_service(
    db: Db,
    if_match: IfMatch,
    name: Short,
    minutes: Minutes | None = None,
    price: money.Amount | None = None,
    description: Annotated[Note, Field(max_length=300)] | None = None,
    buffer_minutes: Annotated[int, Field(ge=0, le=240)] | None = None,
    resources: Names | None = None,
    rooms: Names | None = None,
    is_charged: bool | None = None,
    is_public: bool | None = None,
    is_active: bool | None = None,
    new_name: Short | None = None,
) -> Service:
    """Add a service, or change the one of that name. `resources`: who gives it, [] for anyone. `rooms`: it also takes one of these. `is_charged`: owed on booking. `is_public`: customers can book it."""  # noqa: E501
    hold_calendar(db)
    given = only_given(
        minutes=minutes,
        description=description,
        buffer_minutes=buffer_minutes,
        is_charged=is_charged,
        is_public=is_public,
        is_active=is_active,
    )
    if price is not None:
        given["price"] = money.to_minor(db.assistant, price) or None  # Zero takes the price away.
    everyone = catalog.all_resources(db)
    if resources is not None:
        given["resource_ids"] = _ids(everyone, resources, catalog.RESOURCE)
    if rooms is not None:
        given["room_ids"] = _ids([each for each in everyone if each.is_room], rooms, catalog.ROOM)
    row = _existing(catalog.all_services(db), name, new_name, if_match, MOST_SERVICES)
    if not (row or minutes):
        raise InvalidArguments(NEEDS_MINUTES)
    saved = _save(db, tables.services, row, NEW_SERVICE, name, new_name, given)
    if row and (row.room_ids, row.resource_ids) != (saved.room_ids, saved.resource_ids):
        give_rooms(db, saved)
    return shown_service(db, saved, everyone)


@command(
    scopes=["appointments:write"],
    title=Phrase("Save a person or room", "Guardar una persona o sala", "Salvar uma pessoa ou sala"),
)
def appointments_save_resource(
    db: Db,
    if_match: IfMatch,
    name: Short,
    is_room: bool | None = None,
    is_active: bool | None = None,
    new_name: Short | None = None,
) -> Resource:
    """Add a person or room that takes bookings, or change the one of that name."""
    hold_calendar(db)
    row = _existing(catalog.all_resources(db), name, new_name, if_match, MOST_RESOURCES)
    if row and is_active is False and db.one(db.select(appointments, holding(row.id), *_upcoming()).limit(1)):
        raise Refused(STILL_BOOKED)
    given = only_given(is_room=is_room, is_active=is_active)
    saved = _save(db, tables.resources, row, NEW_RESOURCE, name, new_name, given)
    if saved.is_active and not saved.is_room:
        inherit_bookings(db, saved.id)
    return shown_resource(saved)


def inherit_bookings(db: Db, resource_id: str) -> None:
    """The first person takes over what was booked while the business had a single calendar."""
    db.update_where(appointments, appointments.c.resource_id.is_(None), *_upcoming(), resource_id=resource_id)


def shown_service(db: Db, row: Row, resources: Sequence[Row]) -> Service:
    return Service(
        row.id,
        row.name,
        row.description,
        row.minutes,
        row.buffer_minutes,
        price_of(db, row),
        db.assistant.settings.currency,
        row.is_charged,
        [each.name for each in resources if each.id in row.resource_ids],
        [each.name for each in resources if each.id in row.room_ids],
        row.is_public,
        row.is_active,
        etag_of(*row),
    )


def shown_resource(row: Row) -> Resource:
    return Resource(row.id, row.name, row.is_room, row.hours, row.is_active, etag_of(*row))


def _upcoming() -> list[sa.ColumnElement[bool]]:
    return [
        appointments.c.ends_at > now(),
        appointments.c.status == "booked",
    ]


def _ids(rows: Sequence[Row], names: Sequence[str], what: Phrase) -> list[str]:
    return list(dict.fromkeys(named(rows, each, what).id for each in names))


def _existing(
    rows: Sequence[Row], name: str, new_name: str | None, if_match: IfMatch, most: int
) -> Row | None:
    by_name = {name_key(row.name): row for row in rows} | {row.id: row for row in rows}
    row = by_name.get(name_key(name))
    if_match.check(etag_of(*row) if row else "")
    if new_name and by_name.get(name_key(new_name), row) is not row:
        raise Refused(NAME_TAKEN)
    if row is None and len(rows) >= most:
        raise Refused(TOO_MANY.format(most=most))
    return row


def _save(
    db: Db,
    table: sa.Table,
    row: Row | None,
    defaults: dict[str, Any],
    name: str,
    new_name: str | None,
    given: dict[str, Any],
) -> Row:
    if row is None:
        return db.get(table, db.insert(table, name=new_name or name, **defaults | given))
    db.update(table, row.id, name=new_name or row.name, **given)
    return db.get(table, row.id)
