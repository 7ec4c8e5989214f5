"""The whole agenda as a spreadsheet, with a row for each booking."""

from datetime import datetime

from assistants.capabilities.appointments.bookings import BOOKINGS, local
from assistants.capabilities.appointments.periods import MINUTE
from assistants.capabilities.imports.columns import OWN_ID
from assistants.capabilities.imports.contact_records import HANDLE_HEADERS, handle_cells
from assistants.capabilities.imports.dates import is_on_clock_change
from assistants.capabilities.imports.export import Exported, amount_cell
from gateway.db import Db

_HEADERS = (
    *("Date", "Time", "Minutes", "Service", "Staff", "Room", "Customer", *HANDLE_HEADERS),
    *("For", "Price", "Status", "Notes", OWN_ID.headers),
)


def export(db: Db) -> Exported:
    """The notes are the team's, and not the customer's."""
    handles = handle_cells(db)
    return _HEADERS, [
        (
            *(
                (start := local(db, row.starts_at)).date(),
                _time(start),
                (row.ends_at - row.starts_at) // MINUTE,
            ),
            *(row.service, row.resource, row.room, row.customer, *handles[row.contact_id]),
            *(row.for_name, amount_cell(db, row.price), row.status, row.staff_note, row.id),
        )
        for row in db.all(BOOKINGS)
    ]


def _time(start: datetime) -> str:
    return (
        start.isoformat(timespec="minutes").partition("T")[2]
        if is_on_clock_change(start)
        else f"{start:%H:%M}"
    )
