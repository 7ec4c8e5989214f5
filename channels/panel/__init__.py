"""The staff panel: server-rendered pages that read and write through the executor."""

from channels.panel import live, routing, signing_in
from channels.panel.capabilities import CAPABILITIES
from channels.panel.pages import AREAS
from gateway.language import Phrase
from gateway.parts import Channel, Part

PART = Part(
    "panel",
    capabilities=CAPABILITIES,
    channel=Channel("panel", "the staff panel's chat, which shows Markdown"),
    words={
        "hashed": Phrase("Password", "Contraseña", "Senha"),
        "preview_as": Phrase("Preview as", "Vista previa como", "Prévia como"),
    },
    routes=routing.routes(AREAS, [*signing_in.ROUTES, *live.ROUTES]),
)
