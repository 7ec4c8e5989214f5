"""The bookings' share in merging, exporting and erasing a contact, and in settling a claimed phone."""

from typing import Any

from assistants.capabilities.accounts import books
from assistants.capabilities.appointments import changes
from assistants.capabilities.appointments.bookings import BOOKINGS, local, price_of
from assistants.capabilities.appointments.rules import hold_calendar
from assistants.capabilities.appointments.tables import appointments
from gateway.clock import now
from gateway.db import Db
from gateway.language import Phrase
from gateway.parts import Claimable, Claimables, ContactData

MOST_CLAIMABLE = 20
A_BOOKING = Phrase("a booking", "una reserva", "um agendamento")

_PERSONAL = ("for_name", "note", "staff_note")


def _merge(db: Db, source: str, target: str) -> None:
    db.update_where(appointments, appointments.c.contact_id == source, contact_id=target)


def _export(db: Db, contact_id: str) -> dict[str, Any]:
    return {
        "appointments": [
            {name: getattr(row, name) for name in ("id", "service", "resource", "room", "status", *_PERSONAL)}
            | {
                "starts_at": local(db, row.starts_at),
                "ends_at": local(db, row.ends_at),
                "price": price_of(db, row),
            }
            for row in db.all(BOOKINGS.where(appointments.c.contact_id == contact_id))
        ]
    }


def _erase(db: Db, contact_id: str) -> None:
    """Past bookings stay, with nobody's name, so that reports still add up. Upcoming ones free their time."""
    hold_calendar(db)
    theirs = appointments.c.contact_id == contact_id
    for row in db.all(
        BOOKINGS.where(theirs, appointments.c.starts_at > now(), appointments.c.status == "booked")
    ):
        changes.cancel(db, row, by_staff=True)
    blanks = dict.fromkeys(
        (*_PERSONAL, *(f"{name}_author" for name in _PERSONAL), "conversation_id", "import_key")
    )
    db.update_where(appointments, theirs, contact_id=None, **blanks)


def _claimable(db: Db, contact_id: str) -> list[Claimable]:
    theirs = db.select(
        appointments, appointments.c.contact_id == contact_id, appointments.c.status != "cancelled"
    )
    rows = db.all(theirs.order_by(appointments.c.starts_at.desc()).limit(MOST_CLAIMABLE))
    return [Claimable(row.id, A_BOOKING, local(db, row.starts_at).date()) for row in rows]


def _hand_over(db: Db, id: str, contact_id: str) -> None:
    hold_calendar(db)
    changes.revise(
        db, db.get(appointments, id), contact_id=contact_id, is_unverified=False, conversation_id=None
    )
    books.move_charge_of(db, id, contact_id)


CONTACT_DATA = ContactData(_merge, _export, _erase, Claimables(_claimable, _hand_over))
