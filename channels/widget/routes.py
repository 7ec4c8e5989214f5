"""The widget's HTTP interface."""

from typing import Annotated

from aiohttp import web
from pydantic import BaseModel, ConfigDict, Field

from channels import files, streams
from channels.streams import SentAnswer
from channels.widget import visitors
from channels.widget.origins import widget_routes
from channels.widget.settings import WidgetSettings
from gateway.assistant import Assistant
from gateway.clock import now
from gateway.conversations import attachments
from gateway.conversations.attachments import Upload
from gateway.conversations.inbound import Incoming
from gateway.db import Db
from gateway.errors import Unauthorized
from gateway.executor.answering import Answer
from gateway.identity import sessions
from gateway.identity.speaker import Proof, Speaker
from gateway.limits.networks import network_of
from gateway.web import bearer_token, browser_language, json_response, read_model

CHANNEL = "widget"
# What a browser keeps between pages. It reads nothing, and reopens a signed session only beside a fresh identity.
RESUME = "widget resume"

Token = Annotated[str, Field(max_length=8192)]


class SessionWanted(BaseModel):
    model_config = ConfigDict(extra="forbid")

    identity: Token | None = None
    token: Token | None = None


async def open_session(request: web.Request, assistant: Assistant, settings: WidgetSettings) -> web.Response:
    wanted = await read_model(request, SessionWanted)
    identity = None if wanted.identity is None else visitors.verify(wanted.identity, settings.identity_secret)
    earlier = _session_named(assistant, wanted.token) if wanted.token else None
    speaker = await assistant.jot_down(visitors.open_session, identity, earlier, network_of(request))
    lasts = identity.expires_at - now() if identity else visitors.GUEST_SESSION
    return json_response(
        {
            "token": sessions.token_for(assistant, CHANNEL, speaker.proof),
            "tier": speaker.tier,
            "resume": sessions.token_for(assistant, RESUME, speaker.proof),
            "expiresIn": int(lasts.total_seconds()),
        }
    )


async def sign_out(request: web.Request, assistant: Assistant, _: WidgetSettings) -> web.Response:
    await assistant.write(sessions.revoke, _session_named(assistant, bearer_token(request)))
    return web.Response(status=204)


async def send_message(request: web.Request, assistant: Assistant, _: WidgetSettings) -> web.StreamResponse:
    proof = _proof_of(request, assistant)
    if request.content_type == files.FORM:
        await assistant.look_up(visitors.speaker_at, proof)
    sent, uploads = await files.read_message(request)
    language, network = browser_language(request), network_of(request)

    def compose(db: Db) -> tuple[Speaker, Incoming]:
        speaker, address = visitors.speaker_at(db, proof)
        data = {"clientId": sent.id}
        return speaker, Incoming(
            CHANNEL,
            address,
            sent.text,
            sent.id,
            uploads=uploads,
            data=data,
            language=language,
            network=network,
        )

    return await streams.stream_turn(request, assistant, compose)


async def answer_confirmation(
    request: web.Request, assistant: Assistant, _: WidgetSettings
) -> web.StreamResponse:
    proof = _proof_of(request, assistant)
    answer = Answer(request.match_info["id"], (await read_model(request, SentAnswer)).approve)
    network = network_of(request)

    def compose(db: Db) -> tuple[Speaker, Incoming]:
        speaker, address = visitors.speaker_at(db, proof)
        return speaker, Incoming(CHANNEL, address, answer=answer, network=network)

    return await streams.stream_turn(request, assistant, compose)


async def follow_events(request: web.Request, assistant: Assistant, _: WidgetSettings) -> web.StreamResponse:
    speaker, address = await assistant.look_up(visitors.speaker_at, _proof_of(request, assistant))
    return await streams.stream_transcript(request, assistant, speaker, CHANNEL, address)


async def download(request: web.Request, assistant: Assistant, _: WidgetSettings) -> web.Response:
    proof = _proof_of(request, assistant)
    return files.attachment_response(await assistant.read(_own_attachment, proof, request.match_info["id"]))


def _own_attachment(db: Db, proof: Proof, id: str) -> Upload:
    speaker, address = visitors.speaker_at(db, proof)
    return attachments.own(db, speaker, CHANNEL, address, id)


def _proof_of(request: web.Request, assistant: Assistant) -> Proof:
    proof = sessions.proof_in(assistant, CHANNEL, bearer_token(request))
    if proof is None:
        raise Unauthorized
    return proof


def _session_named(assistant: Assistant, token: str) -> Proof:
    proof = sessions.proof_in(assistant, CHANNEL, token) or sessions.proof_in(assistant, RESUME, token)
    if proof is None:
        raise Unauthorized
    return proof


ROUTES = [
    *widget_routes("session", post=open_session, delete=sign_out),
    *widget_routes("messages", post=send_message),
    *widget_routes(r"confirmations/{id:\w+}", post=answer_confirmation),
    *widget_routes("events", get=follow_events),
    *widget_routes(r"attachments/{id:\w+}", get=download),
]
