"""Reading the catalog as one tier sees it, and keeping it searchable."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import Any

from assistants.capabilities.inventory.results import Product, ProductDetail, Variant
from assistants.capabilities.inventory.tables import products, variants
from gateway import money, search
from gateway.capability.types import etag_of
from gateway.db import Db, Row, lookup
from gateway.errors import NotFound, Refused
from gateway.language import Phrase
from gateway.parts import Personal
from gateway.policy import Tier
from gateway.search.words import fold, words_of
from gateway.store.bulk import among

KIND = "product"
LISTED_VARIANTS = 12
LISTED_CHARACTERS = 200
_SUGGESTIONS = 5

WHICH = Phrase("Which one? {options}.", "¿Cuál de estos? {options}.", "Qual destes? {options}.")
NO_SUCH_PRODUCT = Phrase(
    "That is not in the catalog.", "Eso no está en el catálogo.", "Isso não está no catálogo."
)

_BY_SKU = lookup(variants, "sku_key")
_BY_NAME = lookup(products, "name_key")
_OF_PRODUCTS = lookup(variants).where(among(variants.c.product_id, "keys")).order_by(variants.c.position)


def key_of(text: str) -> str:
    """What two spellings of one name or SKU share."""
    return " ".join(fold(text).split())


def floor_of(is_published: bool) -> Tier:
    return Tier.GUEST if is_published else Tier.STAFF


def available(variant: Row) -> int | None:
    return None if variant.stock is None else max(variant.stock - variant.reserved, 0)


def full_name(product: Row, variant: Row) -> str:
    return f"{product.name} ({variant.name})" if variant.name else str(product.name)


def name_of(db: Db, variant: Row) -> str:
    return full_name(db.get(products, variant.product_id), variant)


def by_ids(db: Db, ids: Collection[str], tier: Tier = Tier.STAFF) -> list[Row]:
    """In the order given."""
    rows = db.find_all(products, ids)
    return [rows[id] for id in ids if id in rows and floor_of(rows[id].is_published) <= tier]


def variants_of(db: Db, product_ids: Iterable[str]) -> dict[str, list[Row]]:
    found = defaultdict(list)
    for row in db.all(_OF_PRODUCTS, keys=list(product_ids)):
        found[row.product_id].append(row)
    return found


def exactly(db: Db, item: str, tier: Tier) -> tuple[Row, list[Row]] | None:
    """The product that an id, a SKU or a name stands for, and those of its variants that are meant."""
    variant = db.find(variants, item) or db.one(_BY_SKU, sku_key=key_of(item))
    if found := by_ids(db, [variant.product_id if variant else item], tier):
        return found[0], [variant] if variant else variants_of(db, [found[0].id])[found[0].id]
    named = [row for row in db.all(_BY_NAME, name_key=key_of(item)) if floor_of(row.is_published) <= tier]
    candidates = named or by_ids(db, search.search(db, KIND, item, tier), tier)
    of_product, words = variants_of(db, (row.id for row in candidates)), words_of(item)
    matches = [
        (product, meant)
        for product in candidates
        if (
            meant := [
                each
                for each in of_product[product.id]
                if named or words in (words_of(product.name), words_of(full_name(product, each)))
            ]
        )
    ]
    if len(matches) > 1:
        raise _which((product, each) for product, meant in matches for each in meant)
    return next(iter(matches), None)


def product_for(db: Db, item: str, tier: Tier) -> tuple[Row, list[Row]]:
    """A near miss is never taken for the product: it is offered."""
    if found := exactly(db, item, tier):
        return found
    near = by_ids(db, search.search(db, KIND, item, tier, limit=_SUGGESTIONS), tier)
    if not near:
        raise NotFound(NO_SUCH_PRODUCT)
    raise which((row.name, None) for row in near)


def variant_for(db: Db, item: str, tier: Tier) -> tuple[Row, Row]:
    product, meant = product_for(db, item, tier)
    return product, only_one(product, meant)


def only_one(product: Row, meant: Sequence[Row]) -> Row:
    if len(meant) > 1:
        raise _which((product, each) for each in meant)
    return meant[0]


def _which(options: Iterable[tuple[Row, Row]]) -> Refused:
    return which((full_name(product, each), each.sku) for product, each in options)


def which(options: Iterable[tuple[str, str | None]]) -> Refused:
    """Offers each name, with the code that stands for it alone."""
    names = [f"{name} [{code}]" if code else name for name, code in options]
    return Refused(WHICH.format(options="; ".join(names[:LISTED_VARIANTS])))


def listed(db: Db, rows: Sequence[Row], query: str = "") -> list[Product]:
    """Short, with the variants that the query names first."""
    of_product, asked = variants_of(db, (row.id for row in rows)), set(words_of(query))
    shown = []
    for row in rows:
        own = of_product[row.id]
        if len(own) > LISTED_VARIANTS:
            own.sort(key=lambda each: -len(asked.intersection(words_of(f"{each.name} {each.sku or ''}"))))
        product = _shown(db, row, own[:LISTED_VARIANTS], 1)
        product.more_variants = len(own[LISTED_VARIANTS:]) or None
        product.description = shortened(row.description) or None
        shown.append(product)
    return shown


def shortened(description: str) -> str:
    is_long = len(description) > LISTED_CHARACTERS
    return description[:LISTED_CHARACTERS].rsplit(maxsplit=1)[0] + "…" if is_long else description


def detail(db: Db, id: str, meant: Collection[str] = (), quantity: int = 1) -> ProductDetail:
    row, own = db.get(products, id), variants_of(db, [id])[id]
    # Sales move the stock all day, and must not make an open form stale.
    edited = [(each.id, each.name, each.sku, each.price, each.cost) for each in own]
    return ProductDetail(
        **vars(_shown(db, row, [each for each in own if not meant or each.id in meant], quantity)),
        tags=row.tags,
        currency=db.assistant.settings.currency,
        etag=etag_of(tuple(row), edited),
    )


def _shown(db: Db, row: Row, own: Sequence[Row], quantity: int) -> Product:
    def variant(each: Row) -> Variant:
        left = available(each)
        price = money.from_minor(db.assistant, each.price)
        cost = None if each.cost is None else money.from_minor(db.assistant, each.cost)
        in_stock = left is None or left >= quantity
        return Variant(each.id, each.name or None, each.sku, price, in_stock, left, each.stock, cost)

    return Product(
        row.id,
        row.name,
        row.description or None,
        row.category or None,
        [variant(each) for each in own],
        published=row.is_published,
        supplier=row.supplier or None,
    )


def entry(product: Mapping[Any, Any], own: Iterable[Mapping[Any, Any]]) -> search.Entry:
    """Guests search it, so the supplier stays out."""
    codes = [code for each in own for code in (each["name"], each["sku"]) if code]
    return search.Entry(
        product["id"],
        floor_of(product["is_published"]),
        title=product["name"],
        labels=[product["category"], *product["tags"], *codes],
        text=product["description"],
    )


def reindex(db: Db, id: str) -> None:
    own = (each._mapping for each in variants_of(db, [id])[id])
    search.put(db, KIND, entry(db.get(products, id)._mapping, own))


def product_label(db: Db, id: str) -> str | Personal | None:
    row = db.find(products, id)
    return _label(row, row.name) if row else None


def variant_label(db: Db, id: str) -> str | Personal | None:
    row = db.find(variants, id)
    if row is None:
        return None
    product = db.get(products, row.product_id)
    return _label(product, full_name(product, row))


def _label(product: Row, name: str) -> str | Personal:
    return name if product.is_published else Personal(name, None)
