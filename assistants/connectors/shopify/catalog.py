"""A store's catalog as one tier sees it. Shopify's search only proposes: what is visible or exact is decided here."""

import re
from dataclasses import dataclass
from datetime import datetime
from decimal import Decimal
from typing import Any, NamedTuple

from assistants.capabilities.inventory import catalog
from assistants.capabilities.inventory.browsing import SEARCH_PAGE
from assistants.capabilities.inventory.catalog import key_of
from assistants.capabilities.inventory.results import MOST_VARIANTS, Product, ProductDetail, Products, Variant
from assistants.connectors.shopify import documents
from assistants.connectors.shopify.client import Shopify, quoted
from gateway.capability.types import etag_of
from gateway.clock import now
from gateway.errors import NotFound, Refused

MOST_WORDS = 12
_ID = re.compile(r"gid://shopify/(Product|ProductVariant)/[0-9]{1,19}")
_PLURAL = re.compile(r"(?<=[^\W\d]{3})e?s$")


class Match(NamedTuple):
    product: Any
    variants: list[Any]  # Those that are meant.
    currency: str


@dataclass(frozen=True)
class Catalog:
    shopify: Shopify
    is_staff: bool

    async def search(self, text: str, page: int) -> Products:
        """Products with all of the words, or else with any of the longer ones."""
        if not text.strip():
            return self._listed(await self._products("", page, "TITLE"))
        words = _prefixes(text)
        search = _either(f"sku:{quoted(text.strip())}", *([f"({' AND '.join(words)})"] if words else []))
        data = await self._products(search, 1)
        if (
            not data["found"]["nodes"]
            and len(words) > 1
            and (long := [each for each in words if len(each) > 4])
        ):
            return self._listed(await self._products(_either(*long), page))
        return self._listed(data if page == 1 else await self._products(search, page))

    async def find(self, item: str) -> Match:
        """What an id, a SKU or a name stands for. A near miss is never taken for the product: it is offered."""
        is_id = _ID.fullmatch(item)
        matches = (
            await self._by_id(item, is_id[1])
            if is_id
            else await self._by_sku(item) or await self._by_name(item)
        )
        if len(matches) > 1:
            raise which(matches)
        if matches:
            return matches[0]
        if not is_id and (near := (await self.search(item, 1)).products):
            raise catalog.which((each.name, None) for each in near)
        raise NotFound(catalog.NO_SUCH_PRODUCT)

    async def _by_id(self, id: str, kind: str) -> list[Match]:
        is_product = kind == "Product"
        data = await self.shopify.query(
            documents.PRODUCT if is_product else documents.VARIANT, id=id, staff=self.is_staff
        )
        found = data["found"]
        if not (found and self._sees(product := found if is_product else found["product"])):
            return []
        return [
            Match(
                product,
                await self._variants(product) if is_product else [found],
                data["shop"]["currencyCode"],
            )
        ]

    async def _by_sku(self, sku: str) -> list[Match]:
        data = await self.shopify.query(documents.VARIANTS, search=f"sku:{quoted(sku)}", staff=self.is_staff)
        return [
            Match(each["product"], [each], data["shop"]["currencyCode"])
            for each in data["found"]["nodes"]
            if key_of(each["sku"] or "") == key_of(sku) and self._sees(each["product"])
        ]

    async def _by_name(self, name: str) -> list[Match]:
        """A product's name, or one like `Helmet (M)`."""
        titles = {key_of(each): each.strip() for each in (name, name.rpartition("(")[0]) if each.strip()}
        data = await self._products(_either(*(f"title:{quoted(each)}" for each in titles.values())), 1)
        matches = []
        for product in data["found"]["nodes"]:
            if key_of(product["title"]) in titles and self._sees(product):
                meant = [
                    each
                    for each in await self._variants(product)
                    if key_of(name) in (key_of(product["title"]), key_of(full_name(product, each)))
                ]
                matches += [Match(product, meant, data["shop"]["currencyCode"])] if meant else []
        return matches

    async def _variants(self, product: Any) -> list[Any]:
        return await self.shopify.all_of(
            product["variants"], documents.MORE_VARIANTS, id=product["id"], staff=self.is_staff
        )

    async def _products(self, search: str, page: int, order: str = "RELEVANCE") -> Any:
        visible = (
            "status:active,draft,unlisted"
            if self.is_staff
            else "status:active AND published_status:published"
        )
        search = f"{visible} AND {search}" if search else visible
        return await self.shopify.page(
            documents.PRODUCTS, page, SEARCH_PAGE, search=search, order=order, staff=self.is_staff
        )

    def _sees(self, product: Any) -> bool:
        return self.is_staff or _is_published(product)

    def _listed(self, data: Any) -> Products:
        shown = [
            _shown(
                each,
                each["variants"]["nodes"],
                each["variantsCount"]["count"],
                catalog.shortened(each["description"]),
            )
            for each in (data["found"]["nodes"] if data else ())
            if self._sees(each)
        ]
        has_more = bool(data and data["found"]["pageInfo"]["hasNextPage"])
        return Products(shown, data["shop"]["currencyCode"] if shown else None, has_more)


def detail(match: Match, quantity: int) -> ProductDetail:
    product, variants, currency = match
    return ProductDetail(
        **vars(_shown(product, variants[:MOST_VARIANTS], len(variants), product["description"], quantity)),
        tags=product["tags"],
        currency=currency,
        etag=etag_of(product["updatedAt"]),
    )


def available(variant: Any) -> int | None:
    """None if Shopify sells it whatever the count."""
    if not variant["availableForSale"]:
        return 0
    is_limited = variant["inventoryItem"]["tracked"] and variant["inventoryPolicy"] == "DENY"
    return max(int(variant["sellableOnlineQuantity"]), 0) if is_limited else None


def full_name(product: Any, variant: Any) -> str:
    return str(product["title"]) + ("" if product["hasOnlyDefaultVariant"] else f" ({variant['title']})")


def which(matches: list[Match]) -> Refused:
    return catalog.which(
        (full_name(product, each), each["sku"] or each["id"])
        for product, meant, _ in matches
        for each in meant
    )


def _is_published(product: Any) -> bool:
    since = product["publishedAt"]
    return product["status"] == "ACTIVE" and since is not None and datetime.fromisoformat(since) <= now()


def _prefixes(text: str) -> list[str]:
    """Letters and digits only, so that no word is syntax. Without its plural, a prefix finds both forms."""
    return [f"{_PLURAL.sub('', word)}*" for word in re.findall(r"[^\W_]+", text.lower())[:MOST_WORDS]]


def _either(*terms: str) -> str:
    return f"({' OR '.join(terms)})"


def _shown(product: Any, variants: list[Any], count: int, description: str, quantity: int = 1) -> Product:
    def variant(each: Any) -> Variant:
        left, item = available(each), each["inventoryItem"]
        return Variant(
            each["id"],
            None if product["hasOnlyDefaultVariant"] else each["title"],
            each["sku"] or None,
            Decimal(each["price"]),
            left is None or left >= quantity,
            left,
            each["inventoryQuantity"] if item["tracked"] else None,
            Decimal(item["unitCost"]["amount"]) if item.get("unitCost") else None,
        )

    return Product(
        product["id"],
        product["title"],
        description or None,
        product["productType"] or None,
        [variant(each) for each in variants],
        more_variants=max(count - len(variants), 0) or None,
        published=_is_published(product),
        supplier=product["vendor"] or None,
    )
