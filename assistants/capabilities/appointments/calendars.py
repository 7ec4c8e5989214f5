"""Connecting calendars, in both directions. Their addresses are secrets, so none of this is a tool."""

import secrets
from dataclasses import dataclass
from datetime import datetime
from typing import Annotated

import sqlalchemy as sa
from pydantic import AfterValidator, Field
from yarl import URL

from assistants.capabilities.appointments import catalog, syncing
from assistants.capabilities.appointments.feed import secret_digest, standing_of
from assistants.capabilities.appointments.offering import TOO_MANY
from assistants.capabilities.appointments.settings import calendar_address
from assistants.capabilities.appointments.tables import calendars, feeds, resources
from assistants.capabilities.appointments.typed import Short
from gateway import jobs
from gateway.capability.call import Call
from gateway.capability.decorators import command, query
from gateway.capability.types import Id, Secret, Trusted
from gateway.db import Db, Row
from gateway.errors import Refused
from gateway.identity import team
from gateway.language import Phrase

WRITE = ["appointments:write"]
MOST = 100

NAMED_IN_CONFIG = Phrase(
    "That calendar is named in the config file. Remove it there.",
    "Ese calendario está en el archivo de configuración. Hay que quitarlo de allí.",
    "Esse calendário está no arquivo de configuração. Remova-o de lá.",
)


@dataclass
class Incoming:
    id: Trusted
    host: Trusted
    resource: Trusted | None
    is_in_config: bool
    fetched_at: datetime | None
    fault: syncing.Fault | None


@dataclass
class Feed:
    id: Trusted
    resource: Trusted | None
    made_by: Trusted
    created_at: datetime


@dataclass
class NewFeed:
    id: Trusted
    url: Secret


@dataclass
class Connected:
    calendars: list[Incoming]
    feeds: list[Feed]


@dataclass
class Removed:
    id: Trusted


@query(
    scopes=["appointments:read"],
    tool=False,
    title=Phrase("See calendars", "Ver calendarios", "Ver calendários"),
)
def appointments_calendars(db: Db) -> Connected:
    """The calendars that busy times come from, and the feeds that bookings go out by."""
    return _connected(db)


@command(scopes=WRITE, tool=False, title=Phrase("Read a calendar", "Leer un calendario", "Ler um calendário"))
def appointments_add_calendar(
    db: Db,
    url: Annotated[Secret, Field(max_length=2000), AfterValidator(calendar_address)],
    resource: Short | None = None,
) -> Incoming:
    """Keep a person or room, or else everyone, busy during the events at a public ICS address."""
    _check_room(db, calendars)
    id = db.insert(
        calendars, url=url, host=URL(url).host, resource_id=catalog.resource_id_of(db, resource), failures=0
    )
    jobs.enqueue(db, syncing.FETCH, key=id)
    return _incoming(db, db.get(calendars, id))


@command(
    scopes=WRITE,
    tool=False,
    title=Phrase("Refresh calendars", "Actualizar calendarios", "Atualizar calendários"),
)
def appointments_refresh_calendars(db: Db) -> Connected:
    """Start fetching every calendar now."""
    syncing.refresh(db)
    return _connected(db)


@command(
    scopes=WRITE,
    risk="destructive",
    tool=False,
    title=Phrase("Remove a calendar", "Quitar un calendario", "Remover um calendário"),
)
def appointments_remove_calendar(db: Db, id: Id) -> Removed:
    """Stop reading a calendar, and forget its busy times."""
    if db.get(calendars, id).config_key:
        raise Refused(NAMED_IN_CONFIG)
    db.delete(calendars, calendars.c.id == id)
    return Removed(id)


@command(
    scopes=["appointments:read", *WRITE],
    tool=False,
    title=Phrase("Publish the bookings", "Publicar las reservas", "Publicar os agendamentos"),
)
def appointments_add_feed(call: Call, db: Db, resource: Short | None = None) -> NewFeed:
    """Make a secret ICS address with one person's or room's bookings, or with all. It is shown once."""
    member_id = call.speaker.member_id
    if member_id is None:
        raise Refused
    _check_room(db, feeds)
    secret = secrets.token_urlsafe(24)
    id = db.insert(
        feeds,
        resource_id=catalog.resource_id_of(db, resource),
        member_id=member_id,
        standing=standing_of(db, member_id),
        secret_digest=secret_digest(secret),
    )
    return NewFeed(id, db.assistant.url(f"/calendar/{db.assistant.id}/{secret}.ics"))


@command(
    scopes=WRITE,
    risk="destructive",
    tool=False,
    title=Phrase("Revoke a feed", "Revocar un enlace", "Revogar um link"),
)
def appointments_remove_feed(db: Db, id: Id) -> Removed:
    """Make a feed's address stop working."""
    db.delete(feeds, feeds.c.id == db.get(feeds, id).id)
    return Removed(id)


def _connected(db: Db) -> Connected:
    working = [
        Feed(row.id, _resource(db, row), maker.name, row.created_at)
        for row in db.all(db.select(feeds).order_by(feeds.c.created_at))
        if (maker := team.find(db, row.member_id))
    ]
    return Connected(
        [_incoming(db, row) for row in db.all(db.select(calendars).order_by(calendars.c.created_at))], working
    )


def _incoming(db: Db, row: Row) -> Incoming:
    return Incoming(row.id, row.host, _resource(db, row), bool(row.config_key), row.fetched_at, row.fault)


def _resource(db: Db, row: Row) -> str | None:
    return db.get(resources, row.resource_id).name if row.resource_id else None


def _check_room(db: Db, table: sa.Table) -> None:
    if len(db.all(db.select(table))) >= MOST:
        raise Refused(TOO_MANY.format(most=MOST))
