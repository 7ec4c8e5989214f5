"""Which product each listing in a file is: by its id, else its handle, else its SKUs, else its name."""

from collections import Counter, defaultdict
from collections.abc import Sequence

import sqlalchemy as sa

from assistants.capabilities.imports import Line
from assistants.capabilities.inventory.sheet import Listing
from assistants.capabilities.inventory.tables import products, variants
from gateway.db import Db, ours

_PRODUCTS = sa.select(*products.c["id", "name_key", "handle"]).where(ours(products))
_SKUS = sa.select(*variants.c["product_id", "sku_key"]).where(ours(variants))


def match(db: Db, lines: Sequence[Line[Listing]]) -> None:
    """Names come last, and only fit the products that no other listing has taken."""
    catalog, listings = _Catalog(db), [line.record for line in lines]
    if not catalog.names:
        return
    listed = Counter(each.own_id for each in listings)
    taken = set()
    for listing in listings:
        if id := catalog.by_code(listing, is_id_shared=listed[listing.own_id] > 1):
            listing.fits = (id,)
            taken.add(id)
    for listing in listings:
        if not listing.fits:
            listing.fits = tuple(id for id in catalog.by_name(listing) if id not in taken)
            taken.update(listing.fits if len(listing.fits) == 1 else ())


class _Catalog:
    def __init__(self, db: Db) -> None:
        self.names: dict[str, str] = {}
        self._named: dict[str, list[tuple[str, str | None]]] = defaultdict(list)
        self._by_handle: dict[str | None, str] = {}
        for id, name_key, handle in db.all(_PRODUCTS):
            self.names[id] = name_key
            self._named[name_key].append((id, handle))
            if handle:
                self._by_handle[handle] = id
        skus = db.all(_SKUS)
        self._by_sku: dict[str | None, str] = {sku: id for id, sku in skus if sku}
        self._variant_counts = Counter(id for id, _ in skus)

    def by_code(self, listing: Listing, *, is_id_shared: bool) -> str | None:
        name = listing.values["name_key"]
        # A row that was copied to make a new product still has the id of the old one.
        if listing.own_id in self.names and (not is_id_shared or self.names[listing.own_id] == name):
            return listing.own_id
        if id := self._by_handle.get(listing.values.get("handle")):
            return id
        owners = [self._by_sku.get(each.record.get("sku_key")) for each in listing.variants]
        for id in filter(None, owners):
            # Under another name, it is the same product only if the file has all of its SKUs.
            if self.names.get(id) == name or owners.count(id) == self._variant_counts[id]:
                return id
        return None

    def by_name(self, listing: Listing) -> list[str]:
        """Shopify allows two products one title, and tells them apart by handle."""
        named = self._named.get(listing.values["name_key"], ())
        return [id for id, handle in named if not (handle and "handle" in listing.values)]
