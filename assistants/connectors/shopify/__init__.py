"""Selling from a Shopify store in place of the built-in catalog and orders."""

from assistants.capabilities import inventory, orders
from assistants.connectors.connector import Connection, Connector, Unhealthy
from assistants.connectors.shopify import capabilities, documents
from assistants.connectors.shopify.client import Shopify, ShopifyFailed
from assistants.connectors.shopify.settings import ShopifySettings
from gateway.language import Phrase

_NEEDED = ("products", "inventory", "orders", "customers")

MISSING = Phrase(
    "Give the app these access scopes: {scopes}.",
    "Dale estos permisos a la app: {scopes}.",
    "Dê estas permissões ao app: {scopes}.",
)
OTHER_CURRENCY = Phrase(
    "The store's prices are not in {currency}, the assistant's currency.",
    "Los precios de la tienda no están en {currency}, la moneda del asistente.",
    "Os preços da loja não estão em {currency}, a moeda do assistente.",
)


async def _check(connection: Connection[ShopifySettings]) -> Phrase | None:
    try:
        data = await connection.kept(Shopify).query(documents.ACCESS)
    except ShopifyFailed as failure:
        raise Unhealthy(failure.reason) from None
    granted = {each["handle"] for each in data["currentAppInstallation"]["accessScopes"]}
    if missing := [f"read_{each}" for each in _NEEDED if not granted & {f"read_{each}", f"write_{each}"}]:
        return MISSING.format(scopes=", ".join(missing))
    if data["shop"]["currencyCode"] != (ours := connection.assistant.settings.currency):
        return OTHER_CURRENCY.format(currency=ours)
    return None


CONNECTOR = Connector(
    "shopify",
    "Serves the catalog, stock, cart links and each customer's own orders from a Shopify store.",
    ShopifySettings,
    health=_check,
    capabilities=[
        capabilities.inventory_search,
        capabilities.inventory_check,
        capabilities.storefront_create_order_link,
        capabilities.my_orders,
    ],
    # Staff keep products and orders in Shopify. These would show and change tables that no customer sees.
    withdraws=[each.name for part in (inventory.PART, orders.PART) for each in part.capabilities],
)
