"""A loopback Shopify store. It runs real GraphQL against part of the Admin schema, and needs `tiergate[testing]`."""

import base64
import itertools
import secrets
import time
from collections.abc import Callable, Mapping, Sequence
from decimal import Decimal
from functools import cache
from pathlib import Path
from typing import Any

import graphql
from aiohttp import web

from tiergate.testing.doubles.loopback import ConnectionDouble, ErrorAnswer
from tiergate.testing.doubles.shopify_queries import Fields, cost_of, parse_search

Record = dict[str, Any]

VERSION = "2026-10"
MOST_COST = 1000
BUCKET = 2000
LONG_AGO = "2024-01-01T12:00:00Z"
SCHEMA = graphql.build_schema(Path(__file__).with_suffix(".graphql").read_text(encoding="utf-8"))
_NUMBERS = itertools.count(7_000_000_001)


@cache
def _checked(source: str) -> tuple[graphql.DocumentNode, list[graphql.GraphQLError]]:
    document = graphql.parse(source)
    return document, graphql.validate(SCHEMA, document)


def _id(kind: str) -> str:
    return f"gid://shopify/{kind}/{next(_NUMBERS)}"


def _bag(amount: Decimal | str) -> Record:
    return {"shopMoney": {"amount": str(amount)}}


def variant(
    title: str = "Default Title",
    *,
    price: str,
    stock: int | None = None,
    cost: str | None = None,
    **fields: Any,
) -> Record:
    """Without `stock` it is not tracked. `fields` are Shopify's own, such as `sku`."""
    return {
        "id": _id("ProductVariant"),
        "title": title,
        "sku": None,
        "price": price,
        "availableForSale": stock is None or stock > 0 or fields.get("inventoryPolicy") == "CONTINUE",
        "inventoryPolicy": "DENY",
        "inventoryQuantity": stock or 0,
        "sellableOnlineQuantity": stock or 0,
        "inventoryItem": {"tracked": stock is not None, "unitCost": cost and {"amount": cost}},
    } | fields


class FakeShopify(ConnectionDouble):
    def __init__(self, currency: str = "ARS") -> None:
        super().__init__()
        self.currency, self.client_secret = currency, secrets.token_hex(16)
        self.tokens: set[str] = set()
        self.scopes = {"read_products", "read_inventory", "read_orders", "read_customers"}
        self.products: list[Record] = []
        self.customers: list[Record] = []
        self.orders: list[Record] = []
        self.is_careless = False  # Then it ignores every filter, as Shopify does one that it cannot read.
        self.restore_rate, self.throttled = 100_000.0, 0
        self._full_at = 0.0
        self._variants: list[Record] = []

    @property
    def settings(self) -> dict[str, Any]:
        app = {"client_id": "dummy-app", "client_secret": self.client_secret}
        return {"connector": "shopify", "shop": "fictional.myshopify.com", **app, "api_url": self.url}

    def add_product(self, title: str, *variants: Record, **fields: Any) -> Record:
        product: Record = {
            "id": _id("Product"),
            "title": title,
            **dict.fromkeys(("description", "productType", "vendor"), ""),
            "tags": [],
            "status": "ACTIVE",
            "publishedAt": LONG_AGO,
            "updatedAt": LONG_AGO,
            "hasOnlyDefaultVariant": [each["title"] for each in variants] == ["Default Title"],
            "requiresSellingPlan": False,
            "variantsCount": {"count": len(variants)},
            "variants": self._connection(variants),
        } | fields
        product["found by"] = {
            "status": product["status"].lower(),
            "published_status": "published" if product["publishedAt"] else "unpublished",
            "title": title,
            "sku": " ".join(each["sku"] or "" for each in variants),
            "": " ".join(
                [title, product["productType"], *product["tags"], *(each["title"] for each in variants)]
            ),
        }
        for each in variants:
            each |= {"product": product, "found by": {"sku": each["sku"] or ""}}
        self.products.append(product)
        self._variants += variants
        return product

    def add_customer(self, *, email: str | None = None, phone: str | None = None) -> Record:
        self.customers.append(
            {
                "id": _id("Customer"),
                "defaultEmailAddress": email and {"emailAddress": email},
                "defaultPhoneNumber": phone and {"phoneNumber": phone},
            }
        )
        return self.customers[-1]

    def add_order(
        self, customer: Record | None, *lines: tuple[str, int, str], due: str = "0.0", **fields: Any
    ) -> Record:
        """Each line is a name, a quantity and a price."""
        items = [
            {"name": name, "currentQuantity": count, "originalUnitPriceSet": _bag(price)}
            for name, count, price in lines
        ]
        order = {
            "id": _id("Order"),
            "name": f"#{1001 + len(self.orders)}",
            "createdAt": LONG_AGO,
            "displayFinancialStatus": "PAID",
            "displayFulfillmentStatus": "UNFULFILLED",
            "statusPageUrl": f"https://store.example.com/orders/{secrets.token_hex(8)}",
            "customer": customer,
            "currentTotalPriceSet": _bag(
                sum((count * Decimal(price) for _, count, price in lines), Decimal(0))
            ),
            "totalOutstandingSet": _bag(due),
            "lineItems": self._connection(items),
            "found by": {"customer_id": customer["id"].rpartition("/")[2] if customer else ""},
        } | fields
        self.orders.append(order)
        return order

    def drain(self, restore_rate: float) -> None:
        """Empty the bucket of points. It refills at that many a second."""
        self.restore_rate, self._full_at = restore_rate, time.monotonic() + BUCKET / restore_rate

    def error(self, status: int, message: str) -> ErrorAnswer:
        return ErrorAnswer(status, {"errors": message})

    def routes(self) -> list[web.RouteDef]:
        return [
            web.post("/admin/oauth/access_token", self._grant),
            web.post(f"/admin/api/{VERSION}/graphql.json", self._query),
        ]

    async def _grant(self, request: web.Request) -> web.Response:
        right = {
            "grant_type": "client_credentials",
            "client_id": "dummy-app",
            "client_secret": self.client_secret,
        }
        if await request.json() != right:
            raise self.error(400, "invalid_client")
        self.tokens.add(token := f"dummy-{secrets.token_hex(16)}")
        return web.json_response({"access_token": token, "scope": ",".join(self.scopes), "expires_in": 86399})

    async def _query(self, request: web.Request) -> web.Response:
        if request.headers.get("X-Shopify-Access-Token") not in self.tokens:
            raise self.error(401, "[API] Invalid API key or access token")
        self.require(request.content_type == "application/json", "Send JSON.")
        body = await request.json()
        (document, errors), variables = _checked(body["query"]), body.get("variables", {})
        if not errors and (cost := cost_of(document, variables)) > MOST_COST:
            errors = [graphql.GraphQLError(f"Query cost is {cost}", extensions={"code": "MAX_COST_EXCEEDED"})]
        if errors:
            self.rejected += [each.message for each in errors]
            return web.json_response({"errors": [each.formatted for each in errors]})
        available = BUCKET - max(self._full_at - time.monotonic(), 0) * self.restore_rate
        bucket = {
            "maximumAvailable": BUCKET,
            "currentlyAvailable": int(available),
            "restoreRate": self.restore_rate,
        }
        costs = {"extensions": {"cost": {"requestedQueryCost": cost, "throttleStatus": bucket}}}
        if cost > available:
            self.throttled += 1
            return web.json_response(
                {"errors": [{"message": "Throttled", "extensions": {"code": "THROTTLED"}}]} | costs
            )
        self._full_at = max(self._full_at, time.monotonic()) + cost / self.restore_rate
        result: Any = graphql.execute(SCHEMA, document, self._root(), variable_values=variables)
        self.rejected += [each.message for each in result.errors or () if not each.extensions]
        return web.json_response(result.formatted | costs)

    def _root(self) -> Record:
        def by_id(records: Sequence[Record]) -> Callable[..., Any]:
            return lambda info, id: next((each for each in records if each["id"] == id), None)

        def denied(info: Any, **arguments: Any) -> None:
            raise graphql.GraphQLError("Access denied.", extensions={"code": "ACCESS_DENIED"})

        by_scope: dict[str, Record] = {
            "read_products": {
                "product": by_id(self.products),
                "products": self._connection(self.products),
                "productVariant": by_id(self._variants),
                "productVariants": self._connection(self._variants),
            },
            "read_orders": {"order": by_id(self.orders), "orders": self._connection(self.orders)},
            "read_customers": {"customerByIdentifier": self._customer},
        }
        return {
            "shop": {"currencyCode": self.currency, "primaryDomain": {"url": "https://store.example.com"}},
            "currentAppInstallation": {"accessScopes": [{"handle": each} for each in self.scopes]},
        } | {
            name: field if scope in self.scopes else denied
            for scope, fields in by_scope.items()
            for name, field in fields.items()
        }

    def _customer(self, info: Any, identifier: Mapping[str, str]) -> Record | None:
        ((field, value),) = identifier.items()
        for each in self.customers:
            held = each["defaultEmailAddress" if field == "emailAddress" else "defaultPhoneNumber"]
            if self.is_careless or (held and held[field].lower() == value.lower()):
                return each
        return None

    def _connection(self, records: Sequence[Record]) -> Callable[..., Record]:
        def resolve(
            info: Any, first: int = 0, after: str | None = None, query: str = "", **order: Any
        ) -> Record:
            if not 1 <= first <= 250:
                raise ValueError("first must be from 1 to 250")
            matches: Callable[[Fields], bool] = parse_search(query)
            found = [each for each in records if self.is_careless or matches(each.get("found by", {}))]
            if order.get("sortKey") == "TITLE":
                found.sort(key=lambda each: each["title"])
            if order.get("reverse"):
                found.reverse()
            start = int(base64.b64decode(after)) if after else 0
            cursor = base64.b64encode(b"%d" % (start + first)).decode() if found[start:] else None
            more = {"hasNextPage": len(found) > start + first, "endCursor": cursor}
            return {"nodes": found[start : start + first], "pageInfo": more}

        return resolve
