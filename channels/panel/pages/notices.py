"""What a member was told."""

from aiohttp import web

from channels.panel.area import Area, quietly
from channels.panel.visit import Visit
from gateway.language import Phrase

AREA = Area("notices", Phrase("Notices", "Avisos", "Avisos"), "notices_list", "bell", "today")


@AREA.page(forms={"notices_mark_read": quietly})
async def listing(visit: Visit) -> web.Response:
    return visit.render("notices.html", notices=await visit.read("notices_list"))
