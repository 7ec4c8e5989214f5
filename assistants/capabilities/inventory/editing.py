"""Changing the catalog, and counting what is on the shelf."""

from collections.abc import Sequence
from decimal import Decimal
from typing import Annotated, Any, Literal

from pydantic import Field, StringConstraints

from assistants.capabilities.arguments import only_given
from assistants.capabilities.inventory import catalog
from assistants.capabilities.inventory.results import (
    LONGEST_CODE,
    LONGEST_DESCRIPTION,
    LONGEST_NAME,
    MOST_TAGS,
    MOST_UNITS,
    MOST_VARIANTS,
    Item,
    ProductDetail,
    Title,
)
from assistants.capabilities.inventory.tables import products, variants
from gateway import money, search
from gateway.capability.decorators import command
from gateway.capability.types import IfMatch
from gateway.clock import now
from gateway.db import Db, Row
from gateway.errors import InvalidArguments, Refused
from gateway.language import Phrase
from gateway.money import Amount
from gateway.policy import Tier

Label = Annotated[str, StringConstraints(strip_whitespace=True, max_length=LONGEST_NAME)]
Sku = Annotated[str, StringConstraints(strip_whitespace=True, max_length=LONGEST_CODE)]
Description = Annotated[str, StringConstraints(strip_whitespace=True, max_length=LONGEST_DESCRIPTION)]
Tags = Annotated[list[Title], Field(max_length=MOST_TAGS)]
Units = Annotated[int, Field(ge=0, le=MOST_UNITS)]

SKU_TAKEN = Phrase("That SKU belongs to {name}.", "Ese SKU es de {name}.", "Esse SKU é de {name}.")
ALREADY_THERE = Phrase(
    "{name} is already in the catalog.", "{name} ya está en el catálogo.", "{name} já está no catálogo."
)
TOO_MANY_VARIANTS = Phrase(
    "A product has at most {most} variants.",
    "Un producto tiene como máximo {most} variantes.",
    "Um produto tem no máximo {most} variantes.",
).format(most=MOST_VARIANTS)
ONE_WAY = Phrase(
    "Give one of `change`, `count` and `unlimited`.",
    "Indica solo uno de `change`, `count` y `unlimited`.",
    "Informe apenas um de `change`, `count` e `unlimited`.",
)
NOT_COUNTED = Phrase(
    "Its stock is not counted yet. Give a `count` first.",
    "Su stock todavía no se cuenta. Primero indica `count`.",
    "O estoque dele ainda não é contado. Primeiro informe `count`.",
)
IMPOSSIBLE_STOCK = Phrase(
    "The stock is {stock}, and it must stay between 0 and {most}.",
    "El stock es {stock} y debe quedar entre 0 y {most}.",
    "O estoque é {stock} e deve ficar entre 0 e {most}.",
)
IS_RESERVED = Phrase(
    "Open orders hold units of it. Deliver or cancel them first, or just unpublish it.",
    "Hay pedidos abiertos con unidades reservadas. Entrégalos o cancélalos antes, o solo despublícalo.",
    "Há pedidos abertos com unidades reservadas. Entregue ou cancele antes, ou apenas despublique.",
)


@command(
    scopes=["inventory:write"], title=Phrase("Add a product", "Agregar un producto", "Adicionar produto")
)
def inventory_create(
    db: Db,
    name: Title,
    price: Amount,
    stock: Units | None = None,
    variant: Label = "",
    sku: Sku = "",
    cost: Amount | None = None,
    description: Description = "",
    category: Label = "",
    tags: Tags | None = None,
    supplier: Label = "",
    published: bool = True,
) -> ProductDetail:
    """Add a product. `variant` names its first size or colour. Without `stock` it never runs out."""
    hold_catalog(db)
    _check_name(db, name, None)
    id = db.insert(
        products,
        name=name,
        name_key=catalog.key_of(name),
        description=description,
        category=category,
        tags=tags or [],
        supplier=supplier,
        is_published=published,
    )
    values = _variant_values(db, None, variant, sku, price, cost)
    db.insert(variants, product_id=id, position=0, stock=stock, **values)
    return _saved(db, id)


@command(
    scopes=["inventory:write"], title=Phrase("Add a variant", "Agregar una variante", "Adicionar variante")
)
def inventory_add_variant(
    db: Db,
    item: Item,
    variant: Title,
    price: Amount,
    stock: Units | None = None,
    sku: Sku = "",
    cost: Amount | None = None,
) -> ProductDetail:
    """Add another size or colour to a product."""
    hold_catalog(db)
    product, _ = catalog.product_for(db, item, Tier.STAFF)
    own = catalog.variants_of(db, [product.id])[product.id]
    if len(own) >= MOST_VARIANTS:
        raise Refused(TOO_MANY_VARIANTS)
    _check_variant_name(db, product, variant, None)
    values = _variant_values(db, None, variant, sku, price, cost)
    db.insert(variants, product_id=product.id, position=own[-1].position + 1, stock=stock, **values)
    return _saved(db, product.id)


@command(
    scopes=["inventory:write"], title=Phrase("Change a product", "Modificar un producto", "Alterar produto")
)
def inventory_update(
    db: Db,
    if_match: IfMatch,
    item: Item,
    price: Amount | None = None,
    cost: Amount | Literal[""] | None = None,
    variant: Label | None = None,
    sku: Sku | None = None,
    name: Title | None = None,
    description: Description | None = None,
    category: Label | None = None,
    tags: Tags | None = None,
    supplier: Label | None = None,
    published: bool | None = None,
) -> ProductDetail:
    """Change a product. `price`, `cost`, `variant` (its name) and `sku` are one variant's. "" clears a field."""
    hold_catalog(db)
    product, meant = catalog.product_for(db, item, Tier.STAFF)
    if_match.check(catalog.detail(db, product.id).etag)
    if (price, cost, variant, sku) != (None,) * 4:
        # One price can go to all the variants, unless that would wipe out a difference between them.
        is_for_all = (variant, sku) == (None, None) and len({(each.price, each.cost) for each in meant}) == 1
        for each in meant if is_for_all else [catalog.only_one(product, meant)]:
            if variant not in (None, each.name):
                _check_variant_name(db, product, variant or "", each.id)
            db.update(variants, each.id, **_variant_values(db, each.id, variant, sku, price, cost))
    if name and name != product.name:
        _check_name(db, name, product.id)
    shared = only_given(
        name=name,
        name_key=name and catalog.key_of(name),
        description=description,
        category=category,
        tags=tags,
        supplier=supplier,
        is_published=published,
    )
    if shared:
        db.update(products, product.id, **shared)
    _mark_edited(db, meant)
    return _saved(db, product.id)


@command(scopes=["inventory:write"], title=Phrase("Adjust stock", "Ajustar el stock", "Ajustar o estoque"))
def inventory_adjust(
    db: Db,
    item: Item,
    change: Annotated[int, Field(ge=-MOST_UNITS, le=MOST_UNITS)] | None = None,
    count: Units | None = None,
    unlimited: bool = False,
) -> ProductDetail:
    """Add or remove units (`change`), set what is on the shelf, reserved units included (`count`), or stop counting."""
    if (change is not None) + (count is not None) + unlimited != 1:
        raise InvalidArguments(ONE_WAY)
    product, variant = catalog.variant_for(db, item, Tier.STAFF)
    stock = db.get(variants, variant.id, lock=True).stock
    if change is not None:
        if stock is None:
            raise Refused(NOT_COUNTED)
        count = stock + change
        if not 0 <= stock + change <= MOST_UNITS:
            raise Refused(IMPOSSIBLE_STOCK.format(stock=stock, most=MOST_UNITS))
    db.update(variants, variant.id, stock=count, edited_at=now())
    return catalog.detail(db, product.id, [variant.id])


@command(
    scopes=["inventory:write"],
    risk="destructive",
    title=Phrase("Delete from the catalog", "Eliminar del catálogo", "Excluir do catálogo"),
)
def inventory_delete(db: Db, id: Title) -> ProductDetail:
    """Delete a product or one variant. Past orders keep their lines. To hide a product, unpublish it instead."""
    hold_catalog(db)
    variant = db.find(variants, id)
    product = db.get(products, variant.product_id if variant else id)
    own = catalog.variants_of(db, [product.id])[product.id]
    doomed = [id] if variant else [each.id for each in own]
    if any(db.get(variants, each, lock=True).reserved for each in sorted(doomed)):
        raise Refused(IS_RESERVED)
    deleted = catalog.detail(db, product.id, doomed)
    if len(doomed) < len(own):
        db.delete(variants, variants.c.id == id)
        _mark_edited(db, own)
        catalog.reindex(db, product.id)
    else:
        db.delete(products, products.c.id == product.id)
        search.remove(db, catalog.KIND, product.id)
    return deleted


def hold_catalog(db: Db) -> None:
    """Names and SKUs are checked before they are written."""
    db.lock("catalog")


def _mark_edited(db: Db, rows: Sequence[Row]) -> None:
    for id in sorted(row.id for row in rows):
        db.update(variants, id, edited_at=now())


def _saved(db: Db, id: str) -> ProductDetail:
    catalog.reindex(db, id)
    return catalog.detail(db, id)


def _variant_values(
    db: Db,
    id: str | None,
    name: str | None,
    sku: str | None,
    price: Decimal | None,
    cost: Decimal | Literal[""] | None,
) -> dict[str, Any]:
    amounts = only_given(price=price, cost=cost)
    values = only_given(name=name) | {
        key: None if each == "" else money.to_minor(db.assistant, each) for key, each in amounts.items()
    }
    if sku is None:
        return values
    key = catalog.key_of(sku)
    if other := db.one(db.select(variants, variants.c.sku_key == key, variants.c.id != id)):
        raise Refused(SKU_TAKEN.format(name=catalog.name_of(db, other)))
    return values | {"sku": sku or None, "sku_key": key or None}


def _check_name(db: Db, name: str, id: str | None) -> None:
    if other := db.one(db.select(products, products.c.name_key == catalog.key_of(name), products.c.id != id)):
        raise Refused(ALREADY_THERE.format(name=other.name))


def _check_variant_name(db: Db, product: Row, name: str, id: str | None) -> None:
    for other in catalog.variants_of(db, [product.id])[product.id]:
        if other.id != id and catalog.key_of(other.name) == catalog.key_of(name):
            raise Refused(ALREADY_THERE.format(name=catalog.full_name(product, other)))
