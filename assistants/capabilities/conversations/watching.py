"""Telling an open inbox that it is out of date."""

from dataclasses import dataclass

from assistants.capabilities.conversations.reading import READ
from gateway import outbox
from gateway.capability.decorators import query
from gateway.capability.types import Id, Trusted
from gateway.conversations import inbox, records
from gateway.conversations.records import conversations, messages
from gateway.db import Db
from gateway.ids import digest
from gateway.language import Phrase

_NEWEST = inbox.SELECT.with_only_columns(conversations.c.updated_at).order_by(*inbox.NEWEST_FIRST).limit(1)
_LATEST = records.IN_CONVERSATION.order_by(messages.c.seq.desc()).limit(10)


@dataclass
class Version:
    version: Trusted
    topics: list[Trusted]  # Where a change to it is published, besides the inbox's own topic.


@query(scopes=READ, tool=False, title=Phrase("Follow the inbox", "Seguir la bandeja", "Acompanhar a caixa"))
def conversations_version(db: Db, id: Id | None = None) -> Version:
    """A digest that changes whenever the inbox does, or one conversation in it."""
    newest = db.run(_NEWEST).scalar()
    open_one = db.one(inbox.SELECT.where(conversations.c.id == id)) if id else None
    if open_one is None:
        return Version(digest(newest), [])
    deliveries = [each.state for each in outbox.deliveries(db, open_one.id).values()]
    # A message changes after it is stored when its media arrives, or its voice note is transcribed.
    latest = [(each.text, each.data) for each in db.all(_LATEST, conversation_id=open_one.id)]
    return Version(
        digest(newest, open_one.last_seq, open_one.closed_at, deliveries, latest),
        [records.transcript_topic(db.assistant.id, open_one.channel, open_one.address)],
    )
