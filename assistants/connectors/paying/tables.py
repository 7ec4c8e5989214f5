"""What was asked of a provider, written down before asking."""

import sqlalchemy as sa

from assistants.capabilities.accounts import books
from gateway.db import Db
from gateway.parts import ContactData
from gateway.store.schema import Instant, Json, index, optional, required, table

checkouts = table(
    "provider_checkouts",
    "pck",
    required("connection", sa.Text),
    required("record_id", sa.Text),  # The order or payment link whose page it was opened from.
    optional("order_id", sa.Text),
    optional("contact_id", sa.Text),  # For a payment on account.
    required("amount", sa.BigInteger),
    required("currency", sa.Text),
    required("expires_at", Instant),
    optional("url", sa.Text),  # With the payee, once the provider has answered.
    optional("payee", sa.Text),
    required("is_paid", sa.Boolean, default=False),
    optional("returned_at", Instant),  # When the customer last came back from the provider.
    index("record_id"),
    index("contact_id", where="contact_id IS NOT NULL"),
)

# An attempt without a row here has sent nothing.
refund_attempts = table(
    "provider_refund_attempts",
    "pra",
    required("key", sa.Text),
    required("is_called_off", sa.Boolean, default=False),
    required("earlier", Json),  # References of the refunds that the payment already had.
    index("assistant", "key", unique=True),
)

# What the team has been told, since providers repeat themselves.
alerts = table("provider_alerts", "pal", required("about", sa.Text), index("assistant", "about", unique=True))


def _reassign(db: Db, contact_id: str, into_id: str | None = None) -> None:
    """Its checkouts outlive a contact, since money that is on its way still has to be recorded."""
    books.lock(db)
    db.update_where(checkouts, checkouts.c.contact_id == contact_id, contact_id=into_id)


CONTACT_DATA = ContactData(merge=_reassign, export=lambda db, contact_id: {}, erase=_reassign)
