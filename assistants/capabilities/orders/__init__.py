"""Quotes and orders, made by staff or placed by customers on a checkout page."""

from assistants.capabilities.orders import checkout, contact_data, lifecycle, managing, results, storefront
from assistants.capabilities.orders.settings import ORDERS
from assistants.capabilities.orders.words import WORDS
from gateway.parts import Part

PART = Part(
    "orders",
    capabilities=[
        storefront.storefront_create_order_link,
        storefront.my_orders,
        managing.orders_list,
        managing.orders_get,
        managing.orders_create,
        managing.orders_quote,
        managing.orders_update,
        managing.orders_confirm,
        managing.orders_fulfil,
        managing.orders_cancel,
    ],
    sections=[ORDERS],
    routes=checkout.ROUTES,
    jobs=[lifecycle.EXPIRE],
    events=lifecycle.EVENTS,
    contact_data=contact_data.CONTACT_DATA,
    labels={"ord": results.order_label},
    words=WORDS,
)
