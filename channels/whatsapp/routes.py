"""The webhooks: verify, store, acknowledge."""

import asyncio
import hmac
from collections import defaultdict
from collections.abc import Awaitable

import structlog
from aiohttp import web

from channels.whatsapp import file_links
from channels.whatsapp.providers import provider_of
from channels.whatsapp.providers.interface import BadSignature, Webhook
from channels.whatsapp.receiving import receive
from channels.whatsapp.settings import WHATSAPP, MetaSettings
from channels.whatsapp.updates import Echo, Inbound, NumberChange, Status, Update
from gateway.assistant import Assistant
from gateway.errors import InvalidArguments, NotFound
from gateway.web import assistant_of, json_response, read_body

log = structlog.get_logger()

SENDERS_AT_ONCE = 16  # A large batch leaves room for other writes between its steps.
A_FEW_UPDATES = 8


async def _webhook(request: web.Request) -> web.Response:
    assistant = assistant_of(request)
    settings = assistant.section(WHATSAPP)
    if settings is None or settings.provider != request.match_info["provider"]:
        raise NotFound
    provider, url = provider_of(assistant), assistant.url(request.raw_path)
    body = await read_body(request, provider.webhook_limit)
    try:
        updates = provider.read(Webhook(url, request.headers, body, request.match_info.get("reference")))
    except BadSignature:
        secret = "app_secret" if isinstance(settings, MetaSettings) else "auth_token"
        fix = f"The provider must call exactly this URL, built from public_url, and sign with {secret}."
        log.warning("whatsapp_signature_rejected", assistant=assistant.id, expected_url=url, fix=fix)
        return _forbidden("The signature is missing or wrong.")
    except ValueError as error:
        raise InvalidArguments(f"The webhook cannot be read: {error}") from None
    await _store(assistant, updates)
    return (
        web.Response(text="<Response/>", content_type="text/xml")
        if settings.provider == "twilio"
        else web.Response()
    )


async def _store(assistant: Assistant, updates: list[Update]) -> None:
    """One transaction for each sender. If any fails the rest still stand, and the provider is told to resend."""
    by_sender: dict[str, list[Update]] = defaultdict(list)
    for update in sorted(updates, key=_sent_at):
        by_sender[_about(update)].append(update)
    groups, results = list(by_sender.values()), []
    # Nearly always there is one sender, and a task for them would wait out more rounds of a busy event loop.
    if len(groups) == 1:
        return await _write(assistant, groups[0])
    for start in range(0, len(groups), SENDERS_AT_ONCE):
        writes = (_write(assistant, group) for group in groups[start : start + SENDERS_AT_ONCE])
        results += await asyncio.gather(*writes, return_exceptions=True)
    for error in filter(None, results):
        raise error
    return None


def _write(assistant: Assistant, updates: list[Update]) -> Awaitable[None]:
    return (assistant.jot_down if len(updates) <= A_FEW_UPDATES else assistant.write)(receive, updates)


def _sent_at(update: Update) -> float:
    return update.sent_at.timestamp() if isinstance(update, Inbound | NumberChange) and update.sent_at else 0


def _about(update: Update) -> str:
    match update:
        case Status():
            return update.message_id
        case Inbound(sender=sender) | NumberChange(previous=sender) | Echo(recipient=sender):
            return sender.phone or sender.address


async def _subscription(request: web.Request) -> web.Response:
    settings = assistant_of(request).section(WHATSAPP)
    if not isinstance(settings, MetaSettings):
        raise NotFound
    given = request.query.get("hub.verify_token", "").encode(errors="replace")
    is_ours = hmac.compare_digest(given, settings.verify_token.get_secret_value().encode())
    if not is_ours or request.query.get("hub.mode") != "subscribe":
        return _forbidden("The verify token is not the one in the config.")
    return web.Response(
        text=request.query.get("hub.challenge", ""), headers={"X-Content-Type-Options": "nosniff"}
    )


def _forbidden(message: str) -> web.Response:
    return json_response({"error": {"code": "unauthorized", "message": message}}, 403)


ROUTES = [
    web.post("/whatsapp/{assistant}/{provider:twilio|meta}", _webhook),
    web.post("/whatsapp/{assistant}/{provider:twilio}/{reference}", _webhook),
    web.get("/whatsapp/{assistant}/meta", _subscription),
    web.get(file_links.PATH, file_links.serve),
]
