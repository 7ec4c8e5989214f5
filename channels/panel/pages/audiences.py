"""Who sees what, and a chat as any of them in which commands have no effect."""

from aiohttp import web

from channels.panel.area import Area
from channels.panel.talking import add_chat
from channels.panel.visit import Visit
from gateway.language import Phrase

AREA = Area(
    "audiences",
    Phrase("Who sees what", "Quién ve qué", "Quem vê o quê"),
    "settings_audiences",
    "eye",
    "oversight",
)


@AREA.page()
async def matrix(visit: Visit) -> web.Response:
    found = await visit.read("settings_audiences", **visit.filters("settings_audiences"))
    return visit.render("audiences.html", **found)


add_chat(AREA, "/{preview_as}")
