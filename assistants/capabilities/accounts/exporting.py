"""Balances as a spreadsheet, with a row for each contact who owes or is owed."""

import sqlalchemy as sa

from assistants.capabilities.accounts import books, openings
from assistants.capabilities.imports import contact_records
from assistants.capabilities.imports.columns import OWN_ID
from assistants.capabilities.imports.export import Exported, amount_cell
from gateway.db import Db
from gateway.identity.contacts import contacts


def export(db: Db) -> Exported:
    """Today's balances. Loaded again here, only the opening part counts, and elsewhere the whole."""
    owed, people = books.balances(), contacts.c
    rows = db.all(
        sa.select(people.id, people.name, owed.c.balance)
        .join_from(owed, contacts, people.id == owed.c.contact_id)
        .order_by(people.name, people.id)
    )
    handles, loaded = contact_records.handle_cells(db), openings.of(db, [row.id for row in rows])
    return ("Name", *contact_records.HANDLE_HEADERS, "Balance", "Since opening", OWN_ID.headers), [
        (name, *handles[id], amount_cell(db, balance), amount_cell(db, balance - loaded[id].amount), id)
        for id, name, balance in rows
    ]
