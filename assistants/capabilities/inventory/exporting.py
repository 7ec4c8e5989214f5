"""The catalog as a spreadsheet, with a row for each variant."""

from assistants.capabilities.imports.columns import OWN_ID
from assistants.capabilities.imports.export import Exported, amount_cell
from assistants.capabilities.inventory.tables import products, variants
from gateway.db import Db

_HEADERS = (
    *("Name", "Variant", "SKU", "Price", "Cost", "Stock"),
    *("Description", "Category", "Tags", "Supplier", "Published", OWN_ID.headers),
)


def export(db: Db) -> Exported:
    in_order = (
        db.select(variants)
        .join(products)
        .add_columns(
            products.c.name.label("product"),
            *products.c["description", "category", "tags", "supplier", "is_published"],
        )
        .order_by(products.c.name_key, products.c.id, variants.c.position)
    )
    return _HEADERS, [
        (
            *(
                row.product,
                row.name,
                row.sku,
                amount_cell(db, row.price),
                amount_cell(db, row.cost),
                row.stock,
            ),
            *(
                row.description,
                row.category,
                ", ".join(row.tags),
                row.supplier,
                row.is_published,
                row.product_id,
            ),
        )
        for row in db.all(in_order)
    ]
