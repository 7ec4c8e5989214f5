"""Reads a list of products: a business's own, with one row for each variant, or Shopify's export."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from assistants.capabilities.imports import BadCell, Column, Line, Problem, Row, without_repeats
from assistants.capabilities.imports.columns import OWN_ID
from assistants.capabilities.imports.importer import REPEATS
from assistants.capabilities.inventory.catalog import key_of
from assistants.capabilities.inventory.editing import TOO_MANY_VARIANTS
from assistants.capabilities.inventory.results import (
    LONGEST_CODE,
    LONGEST_DESCRIPTION,
    LONGEST_NAME,
    MOST_TAGS,
    MOST_UNITS,
    MOST_VARIANTS,
)
from assistants.capabilities.knowledge.webpage import html_blocks
from gateway.language import Phrase

_DESCRIPTION = "Description, Descripción, Descrição, Detalle"
_OPTIONS = {
    "variant": "Option1 Value, Variant, Variante, Variação, Presentación",
    "size": "Option2 Value, Size, Talle, Talla, Tamaño, Tamanho, Medida",
    "colour": "Option3 Value, Colour, Color, Cor",
}
COLUMNS = [
    Column(
        "name",
        "Product name, Nombre del producto, Nome do produto, Name, Title, Nombre, Nome, Título, Product, Producto, "
        f"Produto, Item, Artículo, Artigo, {_DESCRIPTION}",
        required=True,
    ),
    Column(
        "price",
        "Variant Price, Price, Precio, Preço, Precio de venta, Preço de venda, Sale price, Selling price, "
        "Retail price, Precio final, PVP, Precio unitario, Preço unitário, Unit price, Valor",
    ),
    Column("sku", "Variant SKU, SKU, Code, Código, Cod, Product code, Código de producto, Referencia, Ref"),
    Column(
        "stock",
        "Variant Inventory Qty, Inventory quantity, Stock, Estoque, Existencias, Existencia, Inventario, Inventory, "
        "Stock actual, Estoque atual, In stock, On hand, Quantity, Qty, Cantidad, Cant, Quantidade, Qtd, Qtde, "
        "Qtd em estoque, Qtde em estoque, Quantidade em estoque, Em estoque, Cantidad en stock, Quantity in stock",
    ),
    Column("cost", "Cost per item, Cost, Costo, Coste, Custo, Cost price, Precio de costo, Preço de custo"),
    Column("description", _DESCRIPTION),
    Column("body", "Body (HTML)"),
    Column("category", "Category, Categoría, Rubro, Type, Tipo, Familia, Product type"),
    Column("tags", "Tags, Etiquetas"),
    Column("brand", "Brand, Marca"),
    Column("supplier", "Supplier, Vendor, Proveedor, Fornecedor"),
    Column(
        "published",
        "Published, Published on online store, Publicado, Visible, Visível, Active, Activo, Ativo",
    ),
    Column("status", "Status, Estado, Situação"),
    Column("handle", "Handle, URL handle"),
    Column("tracker", "Variant Inventory Tracker, Inventory tracker"),
    Column("policy", "Variant Inventory Policy, Continue selling when out of stock"),
    *(Column(name, headers) for name, headers in _OPTIONS.items()),
    OWN_ID,
]

_HIDDEN = {
    *("draft", "archived", "unlisted", "inactive", "hidden", "discontinued"),
    *("borrador", "archivado", "inactivo", "oculto", "pausado", "discontinuado"),
    *("rascunho", "arquivado", "inativo", "descontinuado"),
}
_SHOWN = {"active", "published", "activo", "publicado", "ativo"}
_NO_OPTION = "Default Title"

_TOO_MANY_UNITS = Phrase(
    "The stock can be at most {most}.",
    "El stock puede ser de {most} como máximo.",
    "O estoque pode ser no máximo {most}.",
).format(most=MOST_UNITS)
_NO_TITLE = Phrase(
    "No row with this handle has a title.",
    "Ninguna fila con este handle tiene título.",
    "Nenhuma linha com este handle tem título.",
)


@dataclass(slots=True)
class Listing:
    """A product as a file gives it. What the file leaves empty is missing from its values, and stays as it is."""

    key: str
    values: dict[str, Any]
    variants: list[Line[dict[str, Any]]]
    own_id: str
    fits: tuple[str, ...] = ()  # The ids of the products that it may be.


def read(row: Row) -> Listing | None:
    handle, name, variant = row.text("handle", LONGEST_NAME), row.line("name", LONGEST_NAME), _variant(row)
    if handle and not name and variant == {"name": ""}:
        return None  # Shopify gives each further image a row.
    if not (handle or name):
        row.require("name")
    name_key = key_of(name)
    values = _filled(
        handle=handle,
        name=name,
        name_key=name_key,
        description=_description(row, name),
        category=row.text("category", LONGEST_NAME),
        tags=_tags(row),
        supplier=row.text("supplier", LONGEST_NAME),
        is_published=_is_published(row),
    )
    own_id = row.text(OWN_ID.name)
    return Listing(handle or name_key, values, [Line(row.row_number, variant)], own_id)


def gather(lines: Sequence[Line[Listing]]) -> Iterator[Line[Listing] | Problem]:
    """Rows with one handle, or else one name, are the variants of one product, unless their ids differ."""
    products: dict[tuple[str, str], Line[Listing]] = {}
    first_ids = {line.record.key: line.record.own_id for line in reversed(lines) if line.record.own_id}
    with_sku: dict[str, Line[Listing]] = {}
    for line in lines:
        listing = line.record
        listing.own_id = listing.own_id or first_ids.get(listing.key, "")
        if sku := listing.variants[0].record.get("sku_key"):
            first = with_sku.setdefault(sku, line)
            if (first.record.key, first.record.own_id) != (listing.key, listing.own_id):
                yield Problem(line.row, REPEATS.format(row=first.row, key=listing.variants[0].record["sku"]))
                continue
        first = products.setdefault((listing.key, listing.own_id), line)
        if first is not line:
            if listing.values.get("is_published") is False:
                first.record.values["is_published"] = False  # Where its rows differ, guests see less.
            first.record.values = listing.values | first.record.values
            first.record.variants += listing.variants
    for line in products.values():
        yield from _checked(line)


def _checked(line: Line[Listing]) -> Iterator[Line[Listing] | Problem]:
    listing = line.record
    if len(listing.variants) > 1:
        found = list(
            without_repeats(
                listing.variants, lambda each: each.get("sku_key") or key_of(f"{listing.key} {each['name']}")
            )
        )
        listing.variants = [each for each in found if isinstance(each, Line)]
        yield from (each for each in found if isinstance(each, Problem))
    if "name" not in listing.values:
        yield Problem(line.row, _NO_TITLE)
    elif len(listing.variants) > MOST_VARIANTS:
        yield Problem(line.row, TOO_MANY_VARIANTS)
    else:
        yield line


def _variant(row: Row) -> dict[str, Any]:
    options = [
        option for each in _OPTIONS if (option := row.text(each, LONGEST_CODE)) not in ("", _NO_OPTION)
    ]
    sku = row.text("sku", LONGEST_CODE)
    values = _filled(sku=sku, sku_key=key_of(sku), price=row.money("price"), cost=row.money("cost"))
    return {"name": " / ".join(options), **values, **_stock(row)}


def _tags(row: Row) -> list[str] | None:
    brand, tags = row.text("brand"), row.text("tags")
    if not (brand or tags):
        return None
    return [tag[:LONGEST_NAME] for each in (brand, *tags.split(",")) if (tag := each.strip())][
        :MOST_TAGS
    ] or None


def _stock(row: Row) -> dict[str, int | None]:
    is_shopify = row.has("tracker")
    units = row.integer("stock", signed=is_shopify)  # There, an oversold variant is below zero.
    if units is None:
        return {}
    if units > MOST_UNITS:
        raise BadCell(_TOO_MANY_UNITS, "stock")
    # Shopify writes 0 for a variant that it does not count.
    is_uncounted = is_shopify and not row.text("tracker") and units <= 0
    sells_anyway = row.text("policy").lower() in ("continue", "true")
    return {"stock": None if is_uncounted or sells_anyway else max(units, 0)}


def _description(row: Row, name: str) -> str:
    text = row.text("body", 10**6) or row.text("description")
    if not text or text.split() == name.split():
        return ""  # One column serves as both.
    if row.has("body") or row.has("handle"):
        text = "\n".join(block.text for block in html_blocks(text))
    return text if len(text) <= LONGEST_DESCRIPTION else text[: LONGEST_DESCRIPTION - 1] + "…"


def _is_published(row: Row) -> bool | None:
    status, published = key_of(row.text("status")) if row.has("status") else "", row.yes_or_no("published")
    if status in _HIDDEN:
        return False
    return True if published is None and status in _SHOWN else published


def _filled(**values: Any) -> dict[str, Any]:
    return {name: value for name, value in values.items() if value is not None and value != ""}
