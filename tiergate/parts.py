"""Everything that the product is assembled from. Each of these modules exports one `PART`."""

from importlib import import_module

from gateway.parts import Part

_MODULES = (
    "gateway.core",
    "gateway.workflows",
    "assistants.capabilities.appointments",
    "assistants.capabilities.accounts",
    "assistants.capabilities.contacts",
    "assistants.capabilities.tasks",
    "assistants.capabilities.email",
    "assistants.capabilities.conversations",
    "assistants.capabilities.oversight",
    "assistants.capabilities.inventory",
    "assistants.capabilities.orders",
    "assistants.capabilities.payments",
    "assistants.capabilities.reports",
    "assistants.capabilities.team",
    "assistants.capabilities.apikeys",
    "channels.whatsapp",
    "assistants.capabilities.knowledge",
    "assistants.capabilities.webhooks",
    "assistants.capabilities.retention",
    "assistants.connectors.part",
    "assistants.connectors.paying",
    "assistants.capabilities.imports",  # After the connections, which may withdraw what it would load into.
    "channels.widget",
    "channels.panel",
    "channels.api",
    "tiergate.operations.health",
)

PARTS: list[Part] = [import_module(name).PART for name in _MODULES]
