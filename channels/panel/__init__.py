"""The staff panel: server-rendered pages that read and write through the executor."""

from channels.panel import live, routing, signing_in
from channels.panel.capabilities import CAPABILITIES
from channels.panel.pages import AREAS
from gateway.parts import Channel, Part

PART = Part(
    "panel",
    capabilities=CAPABILITIES,
    channel=Channel("panel", "the staff panel's chat, which shows Markdown"),
    routes=routing.routes(AREAS, [*signing_in.ROUTES, *live.ROUTES]),
)
