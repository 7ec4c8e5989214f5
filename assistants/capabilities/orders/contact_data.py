"""Orders when a contact is merged, exported or erased, or claims one as theirs."""

from collections.abc import Iterator
from typing import Any

import sqlalchemy as sa

from assistants.capabilities.accounts import books
from assistants.capabilities.accounts.contact_data import exported
from assistants.capabilities.accounts.tables import payments
from assistants.capabilities.orders import pricing
from assistants.capabilities.orders.tables import CART, lines, orders
from gateway import money
from gateway.days import day_of
from gateway.db import Db, Select, ours
from gateway.language import Phrase
from gateway.parts import Claimable, Claimables, ContactData

MOST_CLAIMABLE = 20
AN_ORDER = Phrase("an order", "un pedido", "um pedido")


def _theirs(db: Db, contact_id: str) -> Select:
    return db.select(orders, orders.c.contact_id == contact_id, orders.c.status != CART).order_by(
        orders.c.number.desc()
    )


def _merge(db: Db, source: str, target: str) -> None:
    """A link that a lead was given must not order on the account that they are merged into."""
    books.lock(db)
    db.update_where(orders, orders.c.contact_id == source, orders.c.status == CART, contact_id=None)
    db.update_where(orders, orders.c.contact_id == source, contact_id=target)


def _export(db: Db, contact_id: str) -> dict[str, Any]:
    return {
        "orders": [
            exported(
                db,
                row,
                "id",
                "number",
                "status",
                "created_at",
                "note",
                "staff_note",
                amounts=("discount", "total"),
            )
            | {
                "items": [
                    {
                        "name": line.name,
                        "quantity": line.quantity,
                        "price": money.from_minor(db.assistant, line.price),
                    }
                    for line in pricing.lines_of(db, row)
                ]
            }
            for row in db.all(_theirs(db, contact_id))
        ]
    }


def _erase(db: Db, contact_id: str) -> None:
    """What was sold stays, without whom it was sold to and without anything that a person typed."""
    books.lock(db)
    theirs = orders.c.contact_id == contact_id
    db.delete(orders, theirs, orders.c.status == CART)
    ids = sa.select(orders.c.id).where(ours(orders), theirs)
    db.update_where(lines, lines.c.order_id.in_(ids), lines.c.variant_id.is_(None), name="—")
    db.update_where(orders, theirs, contact_id=None, conversation_id=None, note=None, staff_note=None)


def _claimable(db: Db, contact_id: str) -> Iterator[Claimable]:
    for row in db.all(_theirs(db, contact_id).where(orders.c.status != "cancelled").limit(MOST_CLAIMABLE)):
        yield Claimable(row.id, AN_ORDER, day_of(db.assistant, row.created_at))


def _move(db: Db, id: str, contact_id: str) -> None:
    books.lock(db)
    db.update(orders, id, contact_id=contact_id)
    books.move_charge_of(db, id, contact_id)
    is_only_for_it = payments.c.unused + payments.c.refunded == payments.c.amount
    db.update_where(payments, payments.c.order_id == id, is_only_for_it, contact_id=contact_id)


CONTACT_DATA = ContactData(_merge, _export, _erase, Claimables(_claimable, _move))
