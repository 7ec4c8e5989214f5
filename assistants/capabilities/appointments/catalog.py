"""The services on offer, and the people and rooms that give them. Both are short lists, read whole."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from assistants.capabilities.appointments import tables
from assistants.capabilities.appointments.periods import MINUTE
from assistants.capabilities.appointments.slots import Length
from assistants.capabilities.appointments.typed import named
from gateway.db import Db, Row, lookup
from gateway.language import Phrase
from gateway.parts import Personal
from gateway.policy import Tier

SERVICE = Phrase("Service", "Servicio", "Serviço")
ROOM = Phrase("Room", "Sala", "Sala")
RESOURCE = Phrase("Person or room", "Persona o sala", "Pessoa ou sala")

_SERVICES = lookup(tables.services).order_by(tables.services.c.created_at, tables.services.c.id)
_RESOURCES = lookup(tables.resources).order_by(tables.resources.c.created_at, tables.resources.c.id)


@dataclass(frozen=True)
class Candidates:
    """A booking takes one of the givers and, unless `rooms` is None, one of those too."""

    givers: Sequence[Row | None]  # None is the single calendar of a business with no people or rooms.
    rooms: Sequence[Row] | None

    def narrowed_to(self, wanted: str) -> "Candidates":
        rooms = self.rooms or ()
        row = named([*filter(None, self.givers), *rooms], wanted, RESOURCE)
        return replace(self, rooms=[row]) if row in rooms else replace(self, givers=[row])


def all_services(db: Db) -> Sequence[Row]:
    return db.all(_SERVICES)


def all_resources(db: Db) -> Sequence[Row]:
    return db.all(_RESOURCES)


def services_for(db: Db, tier: Tier) -> list[Row]:
    return [row for row in all_services(db) if row.is_active and (row.is_public or tier >= Tier.STAFF)]


def active_resources(db: Db) -> list[Row]:
    return [row for row in all_resources(db) if row.is_active]


def service_named(db: Db, tier: Tier, text: str) -> Row:
    return named(services_for(db, tier), text, SERVICE)


def resource_id_of(db: Db, text: str | None) -> str | None:
    return named(active_resources(db), text, RESOURCE).id if text else None


def giving(service: Row, resources: Sequence[Row]) -> list[Row]:
    """Unless it names them, any person. In a business with only rooms, a room takes a booking by itself."""
    if listed := set(service.resource_ids).difference(service.room_ids):
        return [row for row in resources if row.id in listed]
    people = [row for row in resources if not row.is_room]
    return people or [row for row in resources if not service.room_ids or row.id in service.room_ids]


def rooms_for(service: Row, resources: Sequence[Row]) -> list[Row] | None:
    """None if it takes no room beside whoever gives it."""
    if not service.room_ids or any(row.id in service.room_ids for row in giving(service, resources)):
        return None
    return [row for row in resources if row.id in service.room_ids]


def candidates(db: Db, service: Row) -> Candidates:
    resources = active_resources(db)
    return Candidates(giving(service, resources) if resources else [None], rooms_for(service, resources))


def length_of(service: Row) -> Length:
    return Length(service.minutes * MINUTE, service.buffer_minutes * MINUTE)


def service_label(db: Db, id: str) -> str | Personal | None:
    row = db.find(tables.services, id)
    if row is None:
        return None
    return str(row.name) if row.is_public and row.is_active else Personal(row.name, None)


def resource_label(db: Db, id: str) -> str | None:
    row = db.find(tables.resources, id)
    return row.name if row else None
