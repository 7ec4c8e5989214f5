"""The routes of a chat with the assistant. Its messages are a channel's: each starts a turn, as in the widget."""

from aiohttp import web

from channels import files, streams
from channels.panel import accounts
from channels.panel.accounts import CHANNEL
from channels.panel.area import Area, quietly
from channels.panel.capabilities.chat import Seat, seat_of
from channels.panel.visit import Visit
from gateway.conversations.inbound import Incoming
from gateway.executor.answering import Answer
from gateway.identity import proofs
from gateway.web import read_model


def add_chat(area: Area, path: str) -> None:
    """With a `{preview_as}` in the path, it is an owner's preview of that tier or role."""
    area.page(path, forms={"chat_restart": quietly})(_room)
    area.data(f"{path}/events")(_events)
    area.data(f"{path}/messages", "POST")(_send)
    area.data(path + r"/confirmations/{id:\w+}", "POST")(_answer)
    area.data(path + r"/files/{id:\w+}")(_download)


async def _room(visit: Visit) -> web.Response:
    chat = await visit.read("chat_get", **visit.params)
    return visit.render(
        "chat.html", chat=chat, titles={each["name"]: each["title"] for each in chat["tools"]}
    )


async def _events(visit: Visit) -> web.StreamResponse:
    proof, address = _seat(visit)
    speaker = await accounts.holder_of(visit.assistant, proof)
    return await streams.stream_transcript(visit.request, visit.assistant, speaker, CHANNEL, address)


async def _send(visit: Visit) -> web.StreamResponse:
    seat = _seat(visit)
    sent, uploads = await files.read_message(visit.request)
    data = {"clientId": sent.id}
    incoming = Incoming(
        CHANNEL, seat.address, sent.text, sent.id, None, uploads, data, language=visit.language
    )
    return await _turn(visit, seat, incoming)


async def _answer(visit: Visit) -> web.StreamResponse:
    seat = _seat(visit)
    given = Answer(visit.params["id"], (await read_model(visit.request, streams.SentAnswer)).approve)
    return await _turn(visit, seat, Incoming(CHANNEL, seat.address, answer=given))


async def _download(visit: Visit) -> web.Response:
    return files.encoded_response(await visit.read("chat_file", **visit.params))


def _seat(visit: Visit) -> Seat:
    return seat_of(visit.assistant.settings, visit.speaker, visit.params.get("preview_as"))


async def _turn(visit: Visit, seat: Seat, incoming: Incoming) -> web.StreamResponse:
    return await streams.stream_turn(
        visit.request, visit.assistant, lambda db: (proofs.require(db, seat.proof), incoming)
    )
