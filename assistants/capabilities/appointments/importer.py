"""`tiergate import … appointments`. What is imported was agreed elsewhere, so hours and notice do not apply."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import chain

import sqlalchemy as sa

from assistants.capabilities.appointments import catalog, import_rows, import_writing
from assistants.capabilities.appointments.bookings import local
from assistants.capabilities.appointments.exporting import export
from assistants.capabilities.appointments.import_rows import Record
from assistants.capabilities.appointments.import_writing import by_name, hold, holder_of, holders_of
from assistants.capabilities.appointments.periods import DAY, Period
from assistants.capabilities.appointments.rooms import Occupancy
from assistants.capabilities.appointments.tables import appointments
from assistants.capabilities.appointments.timetables import booked_in
from assistants.capabilities.appointments.typed import name_key
from assistants.capabilities.imports import Change, Importer, Line, Problem
from gateway.clock import now
from gateway.db import Db, Row, ours
from gateway.language import Phrase
from gateway.store.bulk import among

MINUTES_IF_UNSAID = 30

_STORED = sa.select(*appointments.c["id", "import_key", "status", "revision"]).where(ours(appointments))
_IMPORTED = _STORED.where(among(appointments.c.import_key, "keys"))
_EXPORTED = _STORED.where(among(appointments.c.id, "ids"))
_MADE_HERE = sa.select(*appointments.c["contact_id", "service_id", "starts_at"]).where(
    ours(appointments),
    appointments.c.starts_at.between(sa.bindparam("first"), sa.bindparam("last")),
    appointments.c.import_key.is_(None),
    appointments.c.status != "cancelled",
)

_NO_SUCH_RESOURCE = Phrase(
    "There is no person or room called “{name}”. Add them first, or use one of {names}.",
    "No hay una persona o sala llamada “{name}”. Agrégala primero, o usa una de estas: {names}.",
    "Não há pessoa ou sala chamada “{name}”. Cadastre primeiro, ou use uma destas: {names}.",
)
_WITH_WHOM = Phrase(
    "Say who it is with, or in which room, in a column called Staff or Room.",
    "Indica con quién o en qué sala es, en una columna llamada Profesional o Sala.",
    "Informe com quem ou em qual sala é, em uma coluna chamada Profissional ou Sala.",
)
_OVERLAPS_ROW = Phrase(
    "It overlaps row {row}, with the same person or room.",
    "Se superpone con la fila {row}, con la misma persona o sala.",
    "Coincide com a linha {row}, com a mesma pessoa ou sala.",
)
_OVERLAPS_BOOKING = Phrase(
    "It overlaps a booking that is already in the agenda.",
    "Se superpone con una reserva que ya está en la agenda.",
    "Coincide com um agendamento que já está na agenda.",
)
_ROOM_TAKEN = Phrase(
    "Its room is taken then, by another row or by a booking in the agenda.",
    "Su sala está ocupada a esa hora, por otra fila o por una reserva de la agenda.",
    "A sala está ocupada nesse horário, por outra linha ou por um agendamento da agenda.",
)
_NO_FREE_ROOM = Phrase(
    "Its service needs a room, and none is free then.",
    "Su servicio necesita una sala, y no hay ninguna libre a esa hora.",
    "O serviço precisa de uma sala, e não há nenhuma livre nesse horário.",
)
_NEW_SERVICE = Phrase("new service", "servicio nuevo", "serviço novo")


def _match(db: Db, lines: Sequence[Line[Record]]) -> None:
    """Settles how long each booking is, whom it is with and where, and so which of them overlap."""
    services, active = by_name(catalog.all_services(db)), catalog.active_resources(db)
    records, rooms = [line.record for line in lines], _rooms_by_service(services, active)
    if not any(each.resource for each in records):  # Then a room takes a booking by itself.
        for record in records:
            if record.room and name_key(record.service) not in rooms:
                record.resource, record.room = record.room, ""
    all_resources = _distinct([each.resource for each in records])
    all_rooms = _distinct([each.room for each in records])
    anyone = [row.name for row in active] if catalog.all_resources(db) else all_resources
    giving = {
        key: [each.name for each in catalog.giving(row, active)] for key, row in services.items() if active
    }
    lengths = {key: row.minutes for key, row in services.items()}
    last_to_end: dict[str | None, tuple[Period, int]] = {}
    for line in lines:
        record, service = line.record, name_key(line.record.service)
        usual = lengths.setdefault(service, record.minutes or MINUTES_IF_UNSAID)
        choices = [record.resource] if record.resource else giving.get(service, anyone)
        record.minutes, record.all_resources = record.minutes or usual, all_resources
        record.all_rooms = all_rooms
        record.whose = None if choices[1:] else name_key("".join(choices))
        if record.status == "booked":
            period, (earlier, row) = record.period, last_to_end.get(record.whose, (None, None))
            record.overlaps = row if earlier and earlier.end > period.start else None
            if not earlier or period.end > earlier.end:
                last_to_end[record.whose] = period, line.row
    if rooms or all_rooms:
        _find_rooms(db, records, rooms)


def _distinct(names: list[str]) -> tuple[str, ...]:
    """Each in its first spelling."""
    return tuple(sorted({name_key(name): name for name in reversed(dict.fromkeys(names)) if name}.values()))


def _rooms_by_service(services: dict[str, Row], active: Sequence[Row]) -> dict[str, list[str]]:
    """The keys of the rooms of each service that needs one."""
    rooms = {key: catalog.rooms_for(row, active) for key, row in services.items()}
    return {key: list(by_name(each)) for key, each in rooms.items() if each is not None}


def _find_rooms(db: Db, records: list[Record], rooms: dict[str, list[str]]) -> None:
    """Rows that name their room go first, and the others get one that is left."""
    moment = now()
    upcoming = [each for each in records if each.status == "booked" and each.period.end > moment]
    new = [record for record, row, is_here in _stored(db, upcoming) if not (row or is_here)]
    if not new:
        return
    occupancy = Occupancy(db, [each.period for each in new])
    all_rooms = {*map(name_key, new[0].all_rooms), *chain(*rooms.values())}
    for record in new:
        if record.whose and record.whose in all_rooms and name_key(record.room) != record.whose:
            record.is_room_taken = not occupancy.take([record.whose], record.period)
        if record.room and not occupancy.take([name_key(record.room)], record.period):
            record.is_room_taken = True
    for record in new:
        if _lacks_room(record, rooms):
            record.room = occupancy.take(rooms[name_key(record.service)], record.period) or ""


def _lacks_room(record: Record, rooms: dict[str, list[str]]) -> bool:
    needed = rooms.get(name_key(record.service))
    return needed is not None and not record.room and record.whose not in needed


def _stored(db: Db, records: list[Record]) -> Iterator[tuple[Record, Row | None, bool]]:
    """Each with the booking that it was imported as or exported from, and whether it was booked here too."""
    if not records:
        return
    services = by_name(catalog.all_services(db))
    imported = {row.import_key: row for row in db.all(_IMPORTED, keys=[each.digest for each in records])}
    exported = {
        row.id: row for row in db.all(_EXPORTED, ids=[each.own_id for each in records if each.own_id])
    }
    made_here = set(map(tuple, db.all(_MADE_HERE, first=records[0].starts_at, last=records[-1].starts_at)))
    holders = holders_of(db, records) if made_here else {}
    for record in records:
        service = services.get(name_key(record.service)) if holders else None
        is_here = bool(service and (holder_of(holders, record), service.id, record.starts_at) in made_here)
        yield record, exported.get(record.own_id) or imported.get(record.digest), is_here


def _plan(db: Db, lines: Sequence[Line[Record]]) -> Iterator[Change[Record] | Problem]:
    records, moment = [line.record for line in lines], now()
    first, last = records[0].starts_at, records[-1].starts_at
    hold(db)  # So that nobody books these times between the plan and its writing.
    resources = by_name(catalog.all_resources(db))
    rooms = _rooms_by_service(by_name(catalog.all_services(db)), catalog.active_resources(db))
    has_rooms, names = (
        any(each.is_room for each in resources.values()),
        ", ".join(each.name for each in resources.values()),
    )
    taken = _taken(db, Period(max(moment, first), last + DAY))
    for line, (record, row, is_here) in zip(lines, _stored(db, records), strict=True):
        if row:
            # Only an outcome is taken from a later export, and only if nobody has touched the booking here.
            if row.status == "booked" != record.status and not row.revision:
                yield Change(line, row.id)
        elif is_here:
            continue
        elif resources and record.resource and record.whose not in resources:
            # A business with none gets those in the file. After that, a new name is more likely a slip.
            yield Problem(line.row, _NO_SUCH_RESOURCE.format(name=record.resource, names=names))
        elif has_rooms and record.room and name_key(record.room) not in resources:
            yield Problem(line.row, _NO_SUCH_RESOURCE.format(name=record.room, names=names))
        elif record.status == "booked" and record.starts_at > moment:
            resource = resources.get(record.whose or "")
            cause = _clash(record, taken[resource.id if resource else None])
            if not cause and (rooms or record.all_rooms):
                room = resources.get(name_key(record.room))
                cause = _room_clash(record, rooms, taken[room.id] if room else [])
            yield Problem(line.row, cause) if cause else Change(line)
        else:
            yield Change(line)


def _clash(record: Record, taken: list[Period]) -> Phrase | None:
    if record.whose is None:
        return _WITH_WHOM
    if record.overlaps:
        return _OVERLAPS_ROW.format(row=record.overlaps)
    return _OVERLAPS_BOOKING if taken and any(map(record.period.overlaps, taken)) else None


def _room_clash(record: Record, rooms: dict[str, list[str]], taken: list[Period]) -> Phrase | None:
    if record.is_room_taken or any(map(record.period.overlaps, taken)):
        return _ROOM_TAKEN
    return _NO_FREE_ROOM if _lacks_room(record, rooms) else None


def _taken(db: Db, window: Period) -> dict[str | None, list[Period]]:
    """Without buffers: bookings agreed elsewhere may well be back to back."""
    taken = defaultdict(list)
    for _, resource_id, start, end, *_ in booked_in(db, window) if window.start < window.end else ():
        if end > window.start:
            taken[resource_id].append(Period(start, end))
    return taken


def _describe(db: Db, change: Change[Record]) -> str:
    record, service = change.line.record, change.line.record.service
    if name_key(service) not in by_name(catalog.all_services(db)):
        service += f" ({_NEW_SERVICE[db.assistant.settings.language]})"
    start, who = str(local(db, record.starts_at))[:16], record.name or next(iter(record.handles), "")
    return " · ".join(filter(None, (start, f"{service}, {record.minutes} min", who, record.resource)))


IMPORTER = Importer(
    kind="appointments",
    title=Phrase("Appointments", "Reservas", "Agendamentos"),
    domains=["appointments", "contacts"],
    columns=import_rows.COLUMNS,
    read=import_rows.read,
    gather=import_rows.gather,
    match=_match,
    plan=_plan,
    describe=_describe,
    write=import_writing.write,
    undo=import_writing.undo,
    export=export,
)
