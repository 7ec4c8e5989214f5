"""What was sent to each endpoint, and which addresses want no more."""

from typing import Literal

import sqlalchemy as sa

from gateway.store.schema import Instant, index, optional, required, table

State = Literal["pending", "delivered", "failed"]

deliveries = table(
    "webhook_deliveries",
    "whd",
    required("endpoint", sa.Text),
    required("event_id", sa.Text),
    required("event", sa.Text),
    required("body", sa.Text),
    optional("contact_id", sa.Text),
    required("state", sa.Text),  # A `State`.
    required("tries", sa.Integer),
    optional("last_answer", sa.Text),
    optional("next_try_at", Instant),
    index("assistant", "created_at"),
    index("contact_id", where="contact_id IS NOT NULL"),
)

# An address that answered 410 gets nothing more, until a redelivery or another address in the config.
gone = table(
    "webhook_addresses_gone", "whg", required("url", sa.Text), index("assistant", "url", unique=True)
)
