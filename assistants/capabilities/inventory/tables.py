"""The catalog. Every product has at least one variant, and the variant is what is priced, counted and sold."""

import sqlalchemy as sa

from gateway.store.schema import Instant, Json, belongs_to, index, optional, required, table

products = table(
    "products",
    "prd",
    required("name", sa.Text),
    required("name_key", sa.Text),
    optional("handle", sa.Text),  # What a Shopify export knows it by.
    required("description", sa.Text, default=""),
    required("category", sa.Text, default=""),
    required("tags", Json),
    required("supplier", sa.Text, default=""),
    required("is_published", sa.Boolean, default=True),
    index("assistant", "name_key", "id"),
    index("assistant", "category", "name_key"),
    index("assistant", "handle", unique=True, where="handle IS NOT NULL"),
)

variants = table(
    "product_variants",
    "var",
    belongs_to("product_id", products),
    required("position", sa.Integer),
    required("name", sa.Text),  # Such as "M / Red". Empty when the product comes in one form.
    optional("sku", sa.Text),
    optional("sku_key", sa.Text),
    required("price", sa.BigInteger),
    optional("cost", sa.BigInteger),
    optional("stock", sa.Integer),  # On the shelf. None if it is not counted.
    required("reserved", sa.Integer, default=0),  # For orders that have not been handed over.
    optional("edited_at", Instant),  # By a person. Undoing the import that added it then leaves it.
    index("product_id"),
    index("assistant", "stock", "reserved", "product_id"),  # What is running low is read from this alone.
    index("assistant", "sku_key", unique=True, where="sku_key IS NOT NULL"),
)
