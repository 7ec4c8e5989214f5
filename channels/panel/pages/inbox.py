"""Customers' conversations on every channel, live."""

import asyncio
import base64
from typing import Any

from aiohttp import web

from channels import files
from channels.panel.area import STAY, Area, View, quietly
from channels.panel.visit import Visit
from gateway import outbox
from gateway.conversations.attachments import Upload
from gateway.errors import TooLarge
from gateway.language import Phrase

AREA = Area(
    "inbox",
    Phrase("Inbox", "Bandeja", "Caixa de entrada"),
    "conversations_list",
    "inbox",
    "today",
    watch="conversations_version",
)


@AREA.page()
async def listing(visit: Visit) -> web.Response:
    return visit.render("inbox/page.html", found=await _listed(visit), thread=None)


async def send(visit: Visit) -> web.Response:
    posted = visit.posted
    chosen = posted.files.getall("files", [])
    if len(chosen) > files.MOST_FILES:
        raise TooLarge(files.TOO_MUCH)
    uploads = [await asyncio.to_thread(Upload.checked, *each) for each in chosen]
    attached = [
        {"name": each.name, "media_type": each.media_type, "content": base64.b64encode(each.content).decode()}
        for each in uploads
    ]
    name = "conversations_note" if posted["as"] == "note" else "conversations_reply"
    await visit.write(
        name, id=visit.params["id"], text=posted["text"], **({"files": attached} if attached else {})
    )
    return visit.redirect(visit.here(before=None))


_QUIET = ("conversations_take_over", "conversations_hand_back", "conversations_resend")
_FORMS: dict[str, str | View] = {"conversations_reply": send, "conversations_reinstate": STAY}


@AREA.page(r"/{id:\w+}", _FORMS | dict.fromkeys(_QUIET, quietly), files.LARGEST_FORM)
async def conversation(visit: Visit) -> web.Response:
    wanted = visit.filters("conversations_get") | {"id": visit.params["id"]}
    thread, found = await asyncio.gather(visit.read("conversations_get", **wanted), _listed(visit))
    return visit.render("inbox/page.html", found=found, thread=thread, states=outbox.STATES)


@AREA.data(r"/{id:\w+}/files/{file_id:\w+}")
async def download(visit: Visit) -> web.Response:
    return files.encoded_response(await visit.read("conversations_file", **visit.params))


async def _listed(visit: Visit) -> Any:
    return await visit.read("conversations_list", **visit.filters("conversations_list"))
