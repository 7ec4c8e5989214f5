"""Loads a list of products. What a file leaves out stays as it is, and nothing is deleted."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from assistants.capabilities.imports import Change, Importer, Line, Problem, Trail, edits
from assistants.capabilities.inventory import catalog, editing, sheet
from assistants.capabilities.inventory.exporting import export
from assistants.capabilities.inventory.import_matching import match
from assistants.capabilities.inventory.results import MOST_VARIANTS
from assistants.capabilities.inventory.sheet import Listing
from assistants.capabilities.inventory.tables import products, variants
from gateway import search
from gateway.db import Db, Row, lookup
from gateway.ids import new_ids
from gateway.language import Phrase
from gateway.store.bulk import among

Values = dict[str, Any]

_NEW_PRODUCT: Values = {
    "handle": None,
    "description": "",
    "category": "",
    "tags": [],
    "supplier": "",
    "is_published": True,
}
_NEW_VARIANT = dict.fromkeys(("sku", "sku_key", "cost", "stock"))
_BY_SKUS = (
    lookup(variants)
    .where(among(variants.c.sku_key, "keys"))
    .with_only_columns(*variants.c["sku_key", "product_id"])
)

_NEEDS_PRICE = Phrase(
    "A new product or variant needs a price.",
    "Un producto o una variante nuevos necesitan precio.",
    "Um produto ou uma variante nova precisa de preço.",
)
_UNCLEAR = Phrase(
    "The catalog has several products or variants that this could be. Add its SKU or its variant.",
    "El catálogo tiene varios productos o variantes que podrían ser este. Agrega su SKU o su variante.",
    "O catálogo tem vários produtos ou variantes que podem ser este. Acrescente o SKU ou a variante.",
)


@dataclass(slots=True)
class _Update:
    product: Row
    own: list[Row]
    edit: edits.Edit
    variant_edits: edits.Edits
    new_variants: list[Values]

    @property
    def is_reworded(self) -> bool:
        """Whether more changes than numbers, which are not searched."""
        is_renamed = any("name" in edit or "sku" in edit for edit in self.variant_edits.values())
        return bool(self.edit or self.new_variants or is_renamed)


class _Clash(Exception):
    def __init__(self, row: int, cause: Phrase) -> None:
        self.problem = Problem(row, cause)


def _plan(db: Db, lines: Sequence[Line[Listing]]) -> Iterator[Change[Listing] | Problem]:
    editing.hold_catalog(db)
    found = db.find_all(products, [id for line in lines for id in line.record.fits])
    own = catalog.variants_of(db, found)
    owners = _owners_of_skus(db, lines, own)
    for line in lines:
        try:
            _check_identity(db, line, owners)
            if product := next(map(found.get, line.record.fits), None):
                update = _compared(line, product, own[product.id])
                if update.variant_edits or update.is_reworded:
                    yield Change(line, update)
            else:
                for each in line.record.variants:
                    _check_new(each)
                yield Change(line)
        except _Clash as clash:
            yield clash.problem


def _owners_of_skus(
    db: Db, lines: Sequence[Line[Listing]], own: dict[str, list[Row]]
) -> dict[str | None, str]:
    owners = {each.sku_key: id for id, rows in own.items() for each in rows if each.sku_key}
    given = {each.record.get("sku_key") for line in lines for each in line.record.variants}
    return owners | {row.sku_key: row.product_id for row in db.all(_BY_SKUS, keys=given - {None, *owners})}


def _check_identity(db: Db, line: Line[Listing], owners: dict[str | None, str]) -> None:
    for each in line.record.variants:
        if (owner := owners.get(each.record.get("sku_key"))) and line.record.fits != (owner,):
            raise _Clash(each.row, editing.SKU_TAKEN.format(name=db.get(products, owner).name))
    if len(line.record.fits) > 1:
        raise _Clash(line.row, _UNCLEAR)


def _compared(line: Line[Listing], product: Row, own: list[Row]) -> _Update:
    given = line.record.variants
    update = _Update(product, own, edits.between(product, line.record.values), {}, [])
    by_sku = {each.sku_key: each for each in own if each.sku_key}
    claimed = by_sku.keys() & [each.record.get("sku_key") for each in given]
    free = [each for each in own if each.sku_key not in claimed]
    for each in given:
        values = {name: value for name, value in each.record.items() if value != ""}
        if same := by_sku.get(values.get("sku_key")) or _take_by_name(each, free):
            if edit := edits.between(same, values):
                update.variant_edits[same.id] = edit
        else:
            _check_new(each)
            update.new_variants.append(each.record)
    if len(own) + len(update.new_variants) > MOST_VARIANTS:
        raise _Clash(line.row, editing.TOO_MANY_VARIANTS)
    return update


def _take_by_name(line: Line[Values], free: list[Row]) -> Row | None:
    """Two variants with different SKUs are never the same one."""
    name, has_sku = catalog.key_of(line.record["name"]), "sku" in line.record
    named = [each for each in free if catalog.key_of(each.name) == name and not (has_sku and each.sku)]
    if len(named) > 1 or (free and not (named or name or has_sku)):
        raise _Clash(line.row, _UNCLEAR)
    if named:
        free.remove(named[0])
    return next(iter(named), None)


def _check_new(line: Line[Values]) -> None:
    if "price" not in line.record:
        raise _Clash(line.row, _NEEDS_PRICE)


def _write(db: Db, changes: Sequence[Change[Listing]]) -> Trail:
    new_products, new_variants, entries = [], [], []
    updates: list[_Update] = [change.existing for change in changes if change.existing]
    for change, unused_id in zip(changes, new_ids("prd", len(changes)), strict=True):
        update: _Update | None = change.existing
        if update is None:
            product = {"id": unused_id, **_NEW_PRODUCT, **change.line.record.values}
            new_products.append(product)
            kept, added = [], [each.record for each in change.line.record.variants]
        elif update.is_reworded:
            product, added = update.product._asdict() | edits.new_values(update.edit), update.new_variants
            kept = [
                each._asdict() | edits.new_values(update.variant_edits.get(each.id, {}))
                for each in update.own
            ]
        else:
            continue
        for position, each in enumerate(added, kept[-1]["position"] + 1 if kept else 0):
            kept.append(
                variant := {"product_id": product["id"], "position": position, **_NEW_VARIANT, **each}
            )
            new_variants.append(variant)
        entries.append(catalog.entry(product, kept))
    edited = {each.product.id: each.edit for each in updates if each.edit}
    edited_variants = {id: edit for each in updates for id, edit in each.variant_edits.items()}
    edits.apply(db, products, edited)
    edits.apply(db, variants, edited_variants)
    db.insert_many(products, new_products)
    search.put_many(db, catalog.KIND, entries)
    return {
        "added": db.insert_many(variants, new_variants),
        "edited": edited,
        "edited_variants": edited_variants,
    }


def _undo(db: Db, trail: Trail) -> None:
    """A variant that was ordered or edited stays, and with it its product. So does a count that orders rely on."""
    editing.hold_catalog(db)
    added = edits.locked(db, variants, trail["added"])
    unedited = {row.id for row in added if not row.edited_at}
    edits.delete(db, variants, edits.unnamed(db, "variant_id", unedited))
    for row in edits.locked(db, variants, trail["edited_variants"]):
        edit = trail["edited_variants"][row.id]
        if "stock" in edit and edit["stock"][0] is not None and edit["stock"][0] < row.reserved:
            del edit["stock"]
    touched = {row.product_id for row in (*added, *edits.revert(db, variants, trail["edited_variants"]))}
    touched |= {row.id for row in edits.revert(db, products, trail["edited"])}
    own = catalog.variants_of(db, touched)
    edits.delete(db, products, touched - own.keys())
    search.remove(db, catalog.KIND, *(touched - own.keys()))
    entries = (
        catalog.entry(row._mapping, (each._mapping for each in own[id]))
        for id, row in db.find_all(products, own).items()
    )
    search.put_many(db, catalog.KIND, entries)


IMPORTER = Importer(
    kind="products",
    title=Phrase("Products", "Productos", "Produtos"),
    domains=["inventory"],
    columns=sheet.COLUMNS,
    read=sheet.read,
    gather=sheet.gather,
    match=match,
    plan=_plan,
    describe=lambda db, change: change.line.record.values["name"],
    write=_write,
    undo=_undo,
    export=export,
)
