"""The delivery log."""

from dataclasses import dataclass
from datetime import datetime
from typing import Annotated

from pydantic import Field

from assistants.capabilities.webhooks.delivery import restart
from assistants.capabilities.webhooks.tables import State, deliveries
from gateway.capability.decorators import command, query
from gateway.capability.paging import PageNumber, page_of
from gateway.capability.types import Id, Trusted
from gateway.db import Db, Row
from gateway.language import Phrase


@dataclass
class Delivery:
    id: Trusted
    at: datetime
    endpoint: Trusted
    event: Trusted
    status: State
    tries: int
    last_answer: Trusted | None  # Our own words for it, never the receiver's.
    next_try_at: datetime | None


@dataclass
class Deliveries:
    deliveries: list[Delivery]
    has_more: bool


@query(
    scopes=["settings:read"], title=Phrase("Webhook deliveries", "Envíos de webhooks", "Envios de webhooks")
)
def webhooks_deliveries(
    db: Db,
    endpoint: Annotated[str, Field(max_length=64)] | None = None,
    status: State | None = None,
    page: PageNumber = 1,
) -> Deliveries:
    """Events sent to webhook endpoints in the last 30 days, newest first."""
    conditions = [
        deliveries.c[name] == value for name, value in (("endpoint", endpoint), ("state", status)) if value
    ]
    newest = db.select(deliveries, *conditions).order_by(deliveries.c.created_at.desc())
    rows, has_more = page_of(db, newest, page)
    return Deliveries([_shown(row) for row in rows], has_more)


@command(
    scopes=["settings:write"], title=Phrase("Redeliver an event", "Reenviar un evento", "Reenviar um evento")
)
def webhooks_redeliver(db: Db, id: Id) -> Delivery:
    """Send a delivery again now, under the same webhook id."""
    restart(db, db.get(deliveries, id, lock=True))
    return _shown(db.get(deliveries, id))


def _shown(row: Row) -> Delivery:
    return Delivery(
        row.id,
        row.created_at,
        row.endpoint,
        row.event,
        row.state,
        row.tries,
        row.last_answer,
        row.next_try_at,
    )
