"""Online payments and refunds, for any connector whose settings are `ProviderSettings`."""

from aiohttp import web

from assistants.connectors.paying import buttons, receiving, refunding, tables
from gateway.parts import Part

PART = Part(
    "online payments",
    routes=[*buttons.ROUTES, web.post("/connections/{assistant}/{connection}/webhook", receiving.webhook)],
    jobs=[receiving.LOOK, receiving.WATCH, refunding.LOOK_AGAIN],
    contact_data=tables.CONTACT_DATA,
)
