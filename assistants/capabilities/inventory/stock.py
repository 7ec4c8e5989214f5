"""Units go from the shelf to an order in two steps: reserved when it is placed, and out when it is handed over."""

from collections.abc import Mapping

import sqlalchemy as sa

from assistants.capabilities.inventory import catalog
from assistants.capabilities.inventory.tables import variants
from gateway.db import Db, Row
from gateway.errors import Refused
from gateway.events import EventKind
from gateway.language import Phrase

Units = Mapping[str, int]  # By variant id.

SOLD_OUT = EventKind(
    "product.sold_out",
    "An order took the last available unit of a variant.",
    ("product_id", "variant_id", "name", "sku"),
    "inventory:write",
)

NONE_LEFT = Phrase("{name} is sold out.", "No queda stock de {name}.", "{name} está sem estoque.")
TOO_FEW = Phrase(
    "Not enough of {name}: {left} available.",
    "No alcanza el stock de {name}: hay {left}.",
    "Não há estoque suficiente de {name}: há {left}.",
)


class OutOfStock(Refused):
    pass


def shortage(name: str, left: int) -> OutOfStock:
    return OutOfStock((TOO_FEW if left else NONE_LEFT).format(name=name, left=left))


def check(db: Db, units: Units, *, lock: bool = False) -> list[Row]:
    rows = [db.get(variants, id, lock=lock) for id in sorted(units)]
    for row in rows:
        left = catalog.available(row)
        if left is not None and left < units[row.id]:
            raise shortage(catalog.name_of(db, row), left)
    return rows


def reserve(db: Db, units: Units) -> None:
    """All of them or none."""
    for row in check(db, units, lock=True):
        db.update(variants, row.id, reserved=row.reserved + units[row.id])
        if catalog.available(row) == units[row.id]:
            name = catalog.name_of(db, row)
            db.emit(SOLD_OUT.name, product_id=row.product_id, variant_id=row.id, name=name, sku=row.sku)


def release(db: Db, units: Units) -> None:
    for id, count in units.items():
        db.update_where(variants, variants.c.id == id, reserved=variants.c.reserved - count)


def hand_over(db: Db, units: Units) -> None:
    release(db, units)
    for id, count in units.items():
        # A count taken since the order may have been lower than what was reserved.
        left = sa.case((variants.c.stock < count, 0), else_=variants.c.stock - count)
        db.update_where(variants, variants.c.id == id, stock=left)


def take_back(db: Db, units: Units) -> None:
    for id, count in units.items():
        db.update_where(variants, variants.c.id == id, stock=variants.c.stock + count)
