"""Finding products. Below staff, one that is not published does not exist."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Annotated

import sqlalchemy as sa
from pydantic import Field

from assistants.capabilities.inventory import catalog
from assistants.capabilities.inventory.results import (
    LONGEST_NAME,
    MOST_UNITS,
    Item,
    ProductDetail,
    Products,
    Quantity,
    Title,
)
from assistants.capabilities.inventory.tables import products, variants
from gateway import search
from gateway.capability.call import Call
from gateway.capability.decorators import query
from gateway.capability.paging import PageNumber, page_of
from gateway.capability.types import Trusted
from gateway.db import Db, Row, Select, ours
from gateway.language import Phrase
from gateway.policy import Tier

SEARCH_PAGE = 8
MOST_CATEGORIES = 200
SEARCH_TITLE = Phrase("Search products", "Buscar productos", "Buscar produtos")
CHECK_TITLE = Phrase("Check stock", "Consultar stock", "Consultar estoque")

_BY_NAME = sa.select(products).where(ours(products)).order_by(products.c.name_key, products.c.id)


@dataclass
class Category:
    name: Trusted
    products: int


@query(scopes=["inventory:read"], title=SEARCH_TITLE)
def inventory_search(
    call: Call, db: Db, query: Annotated[str, Field(max_length=LONGEST_NAME)], page: PageNumber = 1
) -> Products:
    """Find products, with their prices and stock, by a few words or a SKU. An empty query lists them all."""
    if not query.strip():
        visible = _BY_NAME if call.tier >= Tier.STAFF else _BY_NAME.where(products.c.is_published)
        return _page(db, *page_of(db, visible, page, SEARCH_PAGE))
    skipped = (page - 1) * SEARCH_PAGE
    hits = search.search(
        db, catalog.KIND, query, call.tier, limit=SEARCH_PAGE + 1, offset=skipped, partial=True
    )
    return _page(db, catalog.by_ids(db, hits[:SEARCH_PAGE], call.tier), len(hits) > SEARCH_PAGE, query)


@query(scopes=["inventory:read"], title=CHECK_TITLE)
def inventory_check(call: Call, db: Db, item: Item, quantity: Quantity = 1) -> ProductDetail:
    """One product in full, and whether that quantity of each variant is in stock now."""
    product, meant = catalog.product_for(db, item, call.tier)
    return catalog.detail(db, product.id, {each.id for each in meant}, quantity)


@query(
    scopes=["inventory:read"],
    min_audience="staff",
    title=Phrase("List the catalog", "Ver el catálogo", "Ver o catálogo"),
)
def inventory_list(
    db: Db,
    category: Title | None = None,
    published: bool | None = None,
    available_at_most: Annotated[int, Field(ge=0, le=MOST_UNITS)] | None = None,
    page: PageNumber = 1,
) -> Products:
    """Products by name. Use `available_at_most` to find what is running low."""
    wanted = _BY_NAME
    if category:
        spellings = [
            each.name for each in _categories(db) if catalog.key_of(each.name) == catalog.key_of(category)
        ]
        wanted = wanted.where(products.c.category.in_([category, *spellings]))
    if published is not None:
        wanted = wanted.where(products.c.is_published == published)
    if available_at_most is not None:
        wanted = wanted.where(products.c.id.in_(_running_low(available_at_most)))
    return _page(db, *page_of(db, wanted, page))


@query(
    scopes=["inventory:read"],
    min_audience="staff",
    tool=False,
    title=Phrase("List the categories", "Ver las categorías", "Ver as categorias"),
)
def inventory_categories(db: Db) -> list[Category]:
    """The categories in use, the largest first."""
    return _categories(db)


def _running_low(most: int) -> Select:
    """The ids of such products. A bare subtraction would leave PostgreSQL guessing that a third of them are."""
    stock, reserved = variants.c.stock, variants.c.reserved
    is_low = (stock <= most) | ((reserved > 0) & (stock - reserved <= most))
    return sa.select(variants.c.product_id).where(ours(variants), is_low)


def _categories(db: Db) -> list[Category]:
    counted = (
        sa.select(products.c.category, sa.func.count())
        .where(ours(products), products.c.category != "")
        .group_by(products.c.category)
        .order_by(sa.func.count().desc(), products.c.category)
    )
    return [Category(*row) for row in db.all(counted.limit(MOST_CATEGORIES))]


def _page(db: Db, rows: Sequence[Row], has_more: bool, query: str = "") -> Products:
    return Products(
        catalog.listed(db, rows, query), db.assistant.settings.currency if rows else None, has_more
    )
