"""Opening balances: what each contact owed, or had in their favour, before the business came here."""

from collections import defaultdict
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field

from assistants.capabilities.accounts import books
from assistants.capabilities.accounts.tables import IS_LIVE, OPENING, charges, payments
from assistants.capabilities.imports import edits
from gateway.capability.types import BY_STAFF
from gateway.db import Db, Row, lookup
from gateway.store.bulk import among

_CHARGED = lookup(charges).where(among(charges.c.contact_id, "ids"), charges.c.kind == OPENING, IS_LIVE)
_CREDITED = lookup(payments).where(among(payments.c.contact_id, "ids"), payments.c.method == OPENING)


@dataclass(slots=True)
class Opening:
    amount: int = 0  # Below zero, in their favour.
    has_refunds: bool = False
    charges: list[Row] = field(default_factory=list)
    payments: list[Row] = field(default_factory=list)


def of(db: Db, contact_ids: Collection[str]) -> dict[str, Opening]:
    """By contact id. Anyone else's is zero."""
    found: dict[str, Opening] = defaultdict(Opening)
    for row in db.all(_CHARGED, ids=contact_ids):
        opening = found[row.contact_id]
        opening.charges.append(row)
        opening.amount += row.amount + row.refunded
        opening.has_refunds |= bool(row.refunded)
    for row in db.all(_CREDITED, ids=contact_ids):
        opening = found[row.contact_id]
        opening.payments.append(row)
        opening.amount -= row.amount
        opening.has_refunds |= bool(row.refunded)
    return found


def replace(db: Db, amounts: Mapping[str, int]) -> None:
    """What was paid of an earlier opening balance goes to the new one."""
    unspent, charged = [], []
    for earlier in of(db, amounts).values():
        charged += [row.id for row in earlier.charges]
        if any(row.paid for row in earlier.charges) or any(
            row.unused < row.amount for row in earlier.payments
        ):
            for row in earlier.payments:
                books.remove_payment(db, db.get(payments, row.id))
            for row in earlier.charges:
                books.void(db, db.get(charges, row.id))
        else:
            unspent += [row.id for row in earlier.payments]
    edits.delete(db, payments, unspent)
    edits.delete(db, charges, charged)
    owed = [{"contact_id": id, "amount": each} for id, each in amounts.items() if each > 0]
    db.insert_many(charges, owed, kind=OPENING, description="", description_author=BY_STAFF)
    credit = [
        {"contact_id": id, "amount": -each, "unused": -each} for id, each in amounts.items() if each < 0
    ]
    db.insert_many(payments, credit, method=OPENING, author=BY_STAFF)
    books.use_credit_of_all(db, amounts)
