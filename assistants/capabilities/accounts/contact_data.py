"""Accounts when a contact is merged, exported or erased."""

from typing import Any, get_args

import sqlalchemy as sa

from assistants.capabilities.accounts import books
from assistants.capabilities.accounts.tables import Method, charges, payments, refunds
from gateway import money
from gateway.db import Db, Row, ours
from gateway.parts import ContactData


def exported(db: Db, row: Row, *names: str, amounts: tuple[str, ...]) -> dict[str, Any]:
    values = {name: getattr(row, name) for name in names}
    return values | {name: money.from_minor(db.assistant, getattr(row, name)) for name in amounts}


def _merge(db: Db, source: str, target: str) -> None:
    books.lock(db)
    for table in (charges, payments):
        db.update_where(table, table.c.contact_id == source, contact_id=target)
    books.use_credit(db, target)


def _export(db: Db, contact_id: str) -> dict[str, Any]:
    def rows(table: sa.Table, condition: sa.ColumnElement[bool], *names: str) -> list[dict[str, Any]]:
        found = db.all(db.select(table, condition).order_by(table.c.created_at))
        return [exported(db, row, "id", "created_at", *names, amounts=("amount",)) for row in found]

    return {
        "balance": money.from_minor(db.assistant, books.balance(db, contact_id)),
        "charges": rows(charges, charges.c.contact_id == contact_id, "kind", "description", "voided_at"),
        "payments": rows(payments, payments.c.contact_id == contact_id, "method", "reference", "note"),
        "refunds": rows(refunds, _is_refund_to(contact_id), "payment_id", "reason"),
    }


def _erase(db: Db, contact_id: str) -> None:
    """The amounts stay, so that the books add up. So does a provider's reference, or a repeat would count."""
    books.lock(db)
    theirs = payments.c.contact_id == contact_id
    db.update_where(refunds, _is_refund_to(contact_id), reason=None)
    db.update_where(payments, theirs, payments.c.method.in_(get_args(Method)), reference=None)
    db.update_where(payments, theirs, contact_id=None, note=None)
    db.update_where(charges, charges.c.contact_id == contact_id, contact_id=None, description="")


def _is_refund_to(contact_id: str) -> sa.ColumnElement[bool]:
    theirs = sa.select(payments.c.id).where(ours(payments), payments.c.contact_id == contact_id)
    return refunds.c.payment_id.in_(theirs)


CONTACT_DATA = ContactData(_merge, _export, _erase)
