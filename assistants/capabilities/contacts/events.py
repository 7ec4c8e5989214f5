"""What is announced about contacts."""

from gateway.db import Db
from gateway.events import EventKind
from gateway.identity import contacts

CONTACT_UPDATED = EventKind(
    "contact.updated",
    "Staff changed or accepted a contact.",
    ("contact_id", "name", "is_lead", "phone", "email"),
    "contacts:read",
)
CONTACT_MERGED = EventKind(
    "contact.merged", "Another contact became part of this one.", ("contact_id", "merged_id"), "contacts:read"
)
CONTACT_ERASED = EventKind(
    "contact.erased",
    "Everything about a person was erased.",
    ("contact_id",),
    "contacts:read",
    ends_record=True,
)


def announce(db: Db, id: str) -> None:
    row = db.get(contacts.contacts, id)
    contact = contacts.from_row(db, row)
    details = {"name": row.name, "is_lead": row.is_lead, "phone": contact.phone, "email": contact.email}
    db.emit(CONTACT_UPDATED.name, contact_id=id, **details)
