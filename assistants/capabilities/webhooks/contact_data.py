"""Deliveries when a contact is merged, exported or erased."""

from typing import Any

import orjson

from assistants.capabilities.webhooks.tables import deliveries
from gateway.db import Db
from gateway.parts import ContactData


def _merge(db: Db, source: str, target: str) -> None:
    db.update_where(deliveries, deliveries.c.contact_id == source, contact_id=target)


def _export(db: Db, contact_id: str) -> dict[str, Any]:
    rows = db.all(
        db.select(deliveries, deliveries.c.contact_id == contact_id).order_by(deliveries.c.created_at)
    )
    return {
        "webhook_deliveries": [{"endpoint": row.endpoint, "event": orjson.loads(row.body)} for row in rows]
    }


def _erase(db: Db, contact_id: str) -> None:
    db.delete(deliveries, deliveries.c.contact_id == contact_id)


CONTACT_DATA = ContactData(_merge, _export, _erase, event_copies=[deliveries.c.body])
