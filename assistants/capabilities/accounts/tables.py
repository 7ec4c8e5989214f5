"""What customers owe and what they have paid. Every amount is in minor units."""

from typing import Literal, get_args

import sqlalchemy as sa

from gateway.store.schema import Instant, belongs_to, index, optional, required, table

ChargeKind = Literal["order", "booking", "opening", "other"]
Method = Literal["cash", "transfer", "card", "other"]  # Of a payment that staff record.

# What a contact owed, or had in their favour, before the business came here. It is neither a sale nor income.
OPENING: ChargeKind = "opening"
OWN_METHODS = (*get_args(Method), OPENING)  # Any other is the name of a connection.

UNPAID = "voided_at IS NULL AND paid < amount"
REFUNDED = "refunded > 0"
NO_ORDERS = "kind != 'order'"
UNUSED = "unused > 0"

charges = table(
    "charges",
    "chg",
    optional("contact_id", sa.Text),  # None for a walk-in sale, and once its contact is erased.
    required("kind", sa.Text),
    optional("record_id", sa.Text),  # The order or booking that it is for.
    required("description", sa.Text),
    required("description_author", sa.Text),
    required("amount", sa.BigInteger),  # Less what was refunded of it.
    required("refunded", sa.BigInteger, default=0),
    required("paid", sa.BigInteger, default=0),  # The sum of its allocations.
    optional("voided_at", Instant),
    sa.CheckConstraint("paid >= 0 AND paid <= amount", name="paid"),
    index("assistant", "record_id", unique=True, where="voided_at IS NULL"),
    index("assistant", "contact_id", "created_at"),
    index("assistant", "created_at"),
    # Balances and reports read these few rows from their indexes alone.
    index("assistant", "contact_id", "amount", "paid", "voided_at", where=UNPAID),
    index("assistant", "refunded", "record_id", "amount", "voided_at", where=REFUNDED),
    index("assistant", "created_at", "kind", "amount", "voided_at", where=NO_ORDERS),
)

payments = table(
    "payments",
    "pay",
    optional("contact_id", sa.Text),
    optional("order_id", sa.Text),  # The order that it was made for. Otherwise it is on account.
    required("amount", sa.BigInteger),
    required("refunded", sa.BigInteger, default=0),
    required("unused", sa.BigInteger),  # Neither allocated nor refunded: the customer's credit.
    required("method", sa.Text),  # A `Method`, `opening`, or the name of the connection that took it.
    optional("reference", sa.Text),  # Its number at the bank or the provider.
    optional("note", sa.Text),
    required("author", sa.Text),  # Of the reference and the note.
    sa.CheckConstraint("unused >= 0 AND refunded + unused <= amount", name="unused"),
    index("assistant", "method", "reference", unique=True, where="reference IS NOT NULL"),
    index("assistant", "contact_id", "created_at"),
    index("assistant", "order_id"),
    index("assistant", "created_at", "method", "amount"),
    index("assistant", "contact_id", "unused", where=UNUSED),
)

allocations = table(
    "payment_allocations",
    "alc",
    belongs_to("payment_id", payments),
    belongs_to("charge_id", charges),
    required("amount", sa.BigInteger),
    required("from_credit", sa.Boolean),  # The payment was not made for this charge.
    index("payment_id"),
    index("charge_id"),
)

refunds = table(
    "refunds",
    "rfd",
    belongs_to("payment_id", payments),
    required("amount", sa.BigInteger),
    optional("reason", sa.Text),
    required("reason_author", sa.Text),
    optional("reference", sa.Text),  # Its number at the provider.
    index("payment_id", "reference", unique=True),
    index("assistant", "created_at"),
)

IS_LIVE = charges.c.voided_at.is_(None)
