"""Charges, and the payments that are set against them.

A balance is what is unpaid of a contact's charges, less what is unused of their payments.
"""

from collections.abc import Collection, Iterable, Sequence

import sqlalchemy as sa

from assistants.capabilities.accounts.tables import (
    IS_LIVE,
    UNPAID,
    UNUSED,
    ChargeKind,
    allocations,
    charges,
    payments,
)
from gateway.capability.types import BY_STAFF
from gateway.clock import now
from gateway.db import Db, Row, lookup, ours
from gateway.identity.contacts import contacts
from gateway.store.bulk import among

_OF_RECORD = lookup(charges, "record_id").where(IS_LIVE)
_UNPAID = (
    lookup(charges, "contact_id")
    .where(IS_LIVE, charges.c.paid < charges.c.amount)
    .order_by(charges.c.created_at)
)
_CREDIT = lookup(payments, "contact_id").where(payments.c.unused > 0).order_by(payments.c.created_at)
_MADE_FOR = lookup(payments, "order_id").where(payments.c.unused > 0).order_by(payments.c.created_at)
_OF_CHARGE = lookup(allocations, "charge_id")
_OF_PAYMENT = lookup(allocations, "payment_id").order_by(
    allocations.c.from_credit.desc(), allocations.c.created_at.desc()
)


def lock(db: Db) -> None:
    """Take this before reading money or stock in order to change it.

    One payment can touch several orders, their stock and other charges, so a business's sales go one at a time.
    """
    db.lock("books")


def lock_for(db: Db, contact_id: str) -> Row:
    """The contact, who cannot now be merged or erased before this transaction ends."""
    lock(db)
    return db.get(contacts, contact_id)


def charge(
    db: Db,
    contact_id: str | None,
    amount: int,
    description: str,
    *,
    kind: ChargeKind,
    record_id: str | None = None,
    author: str = BY_STAFF,
) -> str:
    """Add to what a contact owes, and pay it from any credit they have. A record is charged only once."""
    lock(db)
    if record_id and (existing := charge_of(db, record_id)):
        return str(existing.id)
    id = db.insert(
        charges,
        contact_id=contact_id,
        kind=kind,
        record_id=record_id,
        description=description,
        description_author=author,
        amount=amount,
    )
    _cover(db, id)
    return id


def charge_of(db: Db, record_id: str) -> Row | None:
    return db.one(_OF_RECORD, record_id=record_id)


def void_charge_of(db: Db, record_id: str) -> None:
    lock(db)
    if row := charge_of(db, record_id):
        void(db, row)


def void(db: Db, row: Row) -> None:
    """It is no longer owed, and what was paid of it becomes credit."""
    _unpay(db, row, row.paid)
    db.update(charges, row.id, voided_at=now())
    use_credit(db, row.contact_id)


def reprice(db: Db, row: Row, amount: int) -> None:
    _unpay(db, row, row.paid - amount)
    db.update(charges, row.id, amount=amount)
    _cover(db, row.id)


def move_charge_of(db: Db, record_id: str, contact_id: str) -> None:
    """The record turned out to be another contact's. Payments made for it alone go with it."""
    lock(db)
    if row := charge_of(db, record_id):
        for each in db.all(_OF_CHARGE, charge_id=row.id):
            if each.from_credit or len(db.all(_OF_PAYMENT, payment_id=each.payment_id)) > 1:
                _take_back(db, each, each.amount)
            else:
                db.update(payments, each.payment_id, contact_id=contact_id)
        db.update(charges, row.id, contact_id=contact_id)
        use_credit(db, row.contact_id)
        use_credit(db, contact_id)


def unpaid(db: Db, contact_id: str) -> Sequence[Row]:
    return db.all(_UNPAID, contact_id=contact_id)


def balance(db: Db, contact_id: str) -> int:
    """What they owe. Below zero, it is in their favour."""
    owed = sum(row.amount - row.paid for row in unpaid(db, contact_id))
    return int(owed - sum(row.unused for row in db.all(_CREDIT, contact_id=contact_id)))


def balances() -> sa.Subquery:
    """Every contact's `balance` that is not zero, by `contact_id`."""
    owed = sa.select(charges.c.contact_id, (charges.c.amount - charges.c.paid).label("amount")).where(
        ours(charges), sa.text(UNPAID)
    )
    credit = sa.select(payments.c.contact_id, -payments.c.unused).where(ours(payments), sa.text(UNUSED))
    both = sa.union_all(owed, credit).subquery()
    total = sa.func.sum(both.c.amount)
    return (
        sa.select(both.c.contact_id, total.label("balance"))
        .where(both.c.contact_id.is_not(None))
        .group_by(both.c.contact_id)
        .having(total != 0)
        .subquery()
    )


def allocate(db: Db, payment_id: str, to: Iterable[Row], *, from_credit: bool = False) -> None:
    """Set what is unused of a payment against charges, in the order given."""
    payment = db.get(payments, payment_id)
    unused = payment.unused
    for row in to:
        if amount := min(unused, row.amount - row.paid):
            is_meant = not from_credit or (row.kind == "order" and row.record_id == payment.order_id)
            db.insert(
                allocations, payment_id=payment_id, charge_id=row.id, amount=amount, from_credit=not is_meant
            )
            db.update(charges, row.id, paid=row.paid + amount)
            unused -= amount
    db.update(payments, payment_id, unused=unused)


def use_credit(db: Db, contact_id: str | None) -> None:
    """Pay a contact's unpaid charges from their credit, the oldest of each first."""
    for payment in db.all(_CREDIT, contact_id=contact_id) if contact_id else ():
        owed = unpaid(db, payment.contact_id)
        if not owed:
            return
        its_own_first = sorted(owed, key=lambda row: row.record_id != (payment.order_id or ""))
        allocate(db, payment.id, its_own_first, from_credit=True)


def use_credit_of_all(db: Db, contact_ids: Collection[str]) -> None:
    is_owing = sa.exists().where(
        ours(charges),
        IS_LIVE,
        charges.c.contact_id == payments.c.contact_id,
        charges.c.paid < charges.c.amount,
    )
    with_credit = db.select(payments, among(payments.c.contact_id, "ids"), payments.c.unused > 0, is_owing)
    for row in db.all(with_credit, ids=contact_ids):
        use_credit(db, row.contact_id)


def withdraw(db: Db, payment: Row, amount: int, *, forgive: bool) -> None:
    """Take an amount out of a payment: its credit first, then what it paid.

    With `forgive`, the charges that it was made for shrink too, so that a refund does not leave a debt.
    """
    missing = amount - payment.unused
    for each in db.all(_OF_PAYMENT, payment_id=payment.id):
        if missing <= 0:
            break
        part = min(missing, each.amount)
        _take_back(db, each, part)
        if forgive and not each.from_credit:
            shrunk = {"amount": charges.c.amount - part, "refunded": charges.c.refunded + part}
            db.update_where(charges, charges.c.id == each.charge_id, **shrunk)
        missing -= part
    db.update_where(payments, payments.c.id == payment.id, unused=payments.c.unused - amount)
    use_credit(db, payment.contact_id)


def remove_payment(db: Db, payment: Row) -> None:
    """It never happened, so what it paid is owed again."""
    withdraw(db, payment, payment.amount - payment.refunded, forgive=False)
    db.delete(payments, payments.c.id == payment.id)


def _cover(db: Db, charge_id: str) -> None:
    """Pay a charge from credit. Payments made for its order go first, so that refunding them spares the rest."""
    row = db.get(charges, charge_id)
    for payment in db.all(_MADE_FOR, order_id=row.record_id) if row.kind == "order" else ():
        if payment.contact_id == row.contact_id:
            allocate(db, payment.id, [db.get(charges, charge_id)])
    use_credit(db, row.contact_id)


def _unpay(db: Db, row: Row, amount: int) -> None:
    """Turn that much of what was paid of a charge back into credit."""
    for each in db.all(_OF_CHARGE, charge_id=row.id):
        if amount > 0:
            _take_back(db, each, min(amount, each.amount))
            amount -= each.amount


def _take_back(db: Db, allocation: Row, amount: int) -> None:
    db.update_where(charges, charges.c.id == allocation.charge_id, paid=charges.c.paid - amount)
    db.update_where(payments, payments.c.id == allocation.payment_id, unused=payments.c.unused + amount)
    if amount == allocation.amount:
        db.delete(allocations, allocations.c.id == allocation.id)
    else:
        db.update(allocations, allocation.id, amount=allocation.amount - amount)
