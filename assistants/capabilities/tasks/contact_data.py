"""Tasks when a contact is merged, exported or erased."""

from typing import Any

from assistants.capabilities.tasks.tables import tasks
from gateway.db import Db
from gateway.parts import ContactData


def _merge(db: Db, id: str, into_id: str) -> None:
    db.update_where(tasks, tasks.c.contact_id == id, contact_id=into_id)


def _export(db: Db, id: str) -> dict[str, Any]:
    shown = ("id", "created_at", "subject", "details", "reply", "status", "is_request", "due_at")
    rows = db.all(db.select(tasks, tasks.c.contact_id == id).order_by(tasks.c.created_at))
    return {"tasks": [{name: getattr(row, name) for name in shown} for row in rows]}


def _erase(db: Db, id: str) -> None:
    db.delete(tasks, tasks.c.contact_id == id)


CONTACT_DATA = ContactData(_merge, _export, _erase)
