"""Orders, from a link or a quote to the goods handed over. What was paid of one is in its charge."""

from typing import Literal

import sqlalchemy as sa

from gateway.store.schema import Instant, belongs_to, index, optional, required, table

# `in_review` waits for the team, and `pending` for a payment. A `cart` is a link that nobody has used yet.
Status = Literal["quote", "in_review", "pending", "confirmed", "fulfilled", "cancelled", "expired"]
CART = "cart"

HOLDING = ("pending", "confirmed")  # Their units are reserved.
SOLD = ("confirmed", "fulfilled")
UNRESERVED = ("quote", "in_review", "expired")  # They can still be confirmed, if there is stock.

orders = table(
    "orders",
    "ord",
    optional("number", sa.Integer),  # A cart has none.
    required("status", sa.Text),
    optional("contact_id", sa.Text),
    optional("conversation_id", sa.Text),  # Where a customer asked for the link.
    required("language", sa.Text),
    required("discount", sa.BigInteger, default=0),
    required("total", sa.BigInteger),
    optional("note", sa.Text),  # The customer's.
    optional("note_author", sa.Text),
    optional("staff_note", sa.Text),
    optional("staff_note_author", sa.Text),
    optional("expires_at", Instant),  # Of a cart, a quote, or the hold of a pending order.
    optional("placed_at", Instant),
    optional("confirmed_at", Instant),
    optional("lapsed_at", Instant),  # When its hold ended with nothing paid.
    index("assistant", "number", unique=True),
    index("assistant", "status", "number"),
    index("assistant", "status", "confirmed_at", "total", "id"),  # The sales report reads it alone.
    index("assistant", "lapsed_at", where="lapsed_at IS NOT NULL"),
    index("contact_id", "assistant", "number", "status"),
    index("conversation_id", where="conversation_id IS NOT NULL"),
)

lines = table(
    "order_lines",
    "oln",
    belongs_to("order_id", orders),
    required("position", sa.Integer),
    optional("variant_id", sa.Text),  # None for what is not in the catalog. It outlives a deleted variant.
    required("name", sa.Text),
    required("name_author", sa.Text),
    optional("sku", sa.Text),
    required("quantity", sa.Integer),
    required("price", sa.BigInteger),
    index("order_id", "variant_id", "quantity", "price"),  # Likewise.
)
