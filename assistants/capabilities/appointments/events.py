"""What is announced about bookings. None of it is text that a customer typed."""

from typing import Any

from assistants.capabilities.appointments.bookings import link_to, local, price_of
from gateway.db import Db, Row
from gateway.events import EventKind

_SCOPE = "appointments:read"
_FIELDS = (
    "appointment_id", "contact_id", "service_id", "service", "resource_id", "resource", "room", "starts_at",
    "ends_at", "price", "link", "is_unverified", "by",
)  # fmt: skip

CREATED = EventKind(
    "appointment.created", "A booking was made, by `staff` or the `customer`.", _FIELDS, _SCOPE
)
MOVED = EventKind(
    "appointment.moved",
    "A booking got another time, person or room.",
    (*_FIELDS, "previous_starts_at"),
    _SCOPE,
)
CANCELLED = EventKind("appointment.cancelled", "A booking was cancelled.", _FIELDS, _SCOPE, ends_record=True)
COMPLETED = EventKind("appointment.completed", "Staff marked a booking as attended.", _FIELDS, _SCOPE)
MISSED = EventKind(
    "appointment.missed", "Staff marked a booking as a no-show.", _FIELDS, _SCOPE, ends_record=True
)
ALL = (CREATED, MOVED, CANCELLED, COMPLETED, MISSED)


def emit(db: Db, kind: EventKind, row: Row, *, by_staff: bool, **more: Any) -> None:
    db.emit(
        kind.name,
        appointment_id=row.id,
        contact_id=row.contact_id,
        service_id=row.service_id,
        service=row.service,
        resource_id=row.resource_id,
        resource=row.resource,
        room=row.room,
        starts_at=local(db, row.starts_at),
        ends_at=local(db, row.ends_at),
        price=price_of(db, row),
        link=link_to(db.assistant, row.id),
        is_unverified=row.is_unverified,
        by="staff" if by_staff else "customer",
        **more,
    )
