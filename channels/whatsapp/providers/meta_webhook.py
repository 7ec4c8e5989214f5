"""Meta's webhooks: batches of updates for any number of the app, signed over the raw bytes."""

import hmac
import json
from collections.abc import Callable, Iterator
from datetime import UTC, datetime
from typing import Any

import structlog

from channels.whatsapp.providers.interface import BadSignature, Webhook
from channels.whatsapp.updates import (
    Echo,
    Inbound,
    Kind,
    Media,
    NumberChange,
    State,
    Status,
    Update,
    describe_location,
    error_code_in,
    message_id_in,
    sender_of,
    storable,
)

log = structlog.get_logger()
Json = dict[str, Any]

_STATES: dict[str, State] = {
    "sent": "sent",
    "delivered": "delivered",
    "read": "read",
    "played": "read",
    "failed": "failed",
}
_FILES = ("image", "audio", "video", "document")
_CHANGES = (
    "user_changed_number",
    "user_changed_user_id",
    "customer_changed_number",
    "customer_identity_changed",
)


def verify(webhook: Webhook, app_secret: str) -> None:
    expected = "sha256=" + hmac.new(app_secret.encode(), webhook.body, "sha256").hexdigest()
    given = webhook.headers.get("X-Hub-Signature-256", "")
    if not (given.isascii() and hmac.compare_digest(expected, given)):
        raise BadSignature


def read_batch(body: bytes, phone_number_id: str) -> list[Update]:
    try:
        # Numbers stay text, and orjson is not used: one huge number, or half an emoji, would refuse the batch.
        batch = json.loads(body, parse_int=str, parse_float=str)
    except RecursionError:
        raise ValueError("The body is nested too deeply.") from None
    if not isinstance(batch, dict):
        raise ValueError("The body must be a JSON object.")
    return [
        update
        for entry in _objects(batch, "entry")
        for change in _objects(entry, "changes")
        if _text(change, "value", "metadata", "phone_number_id") == phone_number_id
        and change.get("field") in ("messages", "smb_message_echoes")
        for update in _updates(change["value"])
    ]


def _updates(value: Json) -> Iterator[Update]:
    contacts = {
        _text(contact, key): contact
        for contact in _objects(value, "contacts")
        for key in ("wa_id", "user_id")
        if _text(contact, key)
    }
    readers: dict[str, Callable[[str, Json], Update | None]] = {
        "messages": lambda id, message: _message(id, message, contacts),
        "statuses": _status,
        "message_echoes": _echo,
    }
    for name, read in readers.items():
        for item in _objects(value, name):
            if item.get("group_id"):
                continue
            try:
                if update := read(message_id_in(_text(item, "id")), item):
                    yield update
            except (ValueError, OverflowError, OSError) as error:
                # Refusing the batch would make Meta resend all of it for a week.
                log.warning("whatsapp_update_skipped", id=_text(item, "id")[:100], exc_info=error)


def _message(id: str, message: Json, contacts: dict[str, Json]) -> Inbound | NumberChange | None:
    digits, user_id = _text(message, "from"), _text(message, "from_user_id")
    sent_at = datetime.fromtimestamp(int(_text(message, "timestamp")), UTC)
    if message.get("type") == "system":
        if _text(message, "system", "type") not in _CHANGES:
            return None
        previous = sender_of(digits, _text(message, "system", "previous_user_id"))
        return NumberChange(id, previous, sent_at)
    if message.get("type") == "revoke":
        return None
    contact = contacts.get(user_id) or contacts.get(digits) or {}
    kind, text = _content(message)
    return Inbound(
        id=id,
        sender=sender_of(
            digits or _text(contact, "wa_id"),
            user_id or _text(contact, "user_id"),
            _text(contact, "profile", "name"),
        ),
        kind=kind,
        text=text,
        media=tuple(
            Media(
                _text(message, name, "id"),
                _text(message, name, "mime_type"),
                _text(message, name, "filename"),
            )
            for name in _FILES
            if message.get("type") == name
        ),
        option_id=_pressed(message, "id") or _text(message, "button", "payload") or None,
        quoted_id=_text(message, "context", "id") or None,
        forwarded=any(_at(message, "context", mark) for mark in ("forwarded", "frequently_forwarded")),
        sent_at=sent_at,
    )


def _content(message: Json) -> tuple[Kind, str]:
    match kind := _text(message, "type"):
        case "text" | "button":
            return "text", _text(message, "text", "body") or _text(message, "button", "text")
        case "interactive" if title := _pressed(message, "title"):
            return "text", title
        case "location":
            fields = ("latitude", "longitude", "name", "address")
            return "location", describe_location(*(_text(message, "location", each) for each in fields))
        case "contacts":
            return "contacts", "\n".join(map(_card, _objects(message, "contacts")))
        case "order":
            return "order", "\n".join(map(_order_line, _objects(message.get("order"), "product_items")))
        case "reaction":
            return "reaction", _text(message, "reaction", "emoji")
        case "sticker":
            return "sticker", ""
        case "edit":
            return "edit", _text(message, "edit", "message", "text", "body")
        case _:
            return ("text", _text(message, kind, "caption")) if kind in _FILES else ("unsupported", "")


def _pressed(message: Json, field: str) -> str:
    return _text(message, "interactive", _text(message, "interactive", "type"), field)


def _card(card: Json) -> str:
    phones = [_text(phone, "phone") for phone in _objects(card, "phones")]
    return ", ".join([_text(card, "name", "formatted_name"), *phones])


def _order_line(item: Json) -> str:
    return f"{_text(item, 'quantity')} × {_text(item, 'product_retailer_id')}"


def _status(id: str, status: Json) -> Status | None:
    state = _STATES.get(_text(status, "status"))
    code = next((error_code_in(_text(error, "code")) for error in _objects(status, "errors")), None)
    return Status(id, _text(status, "biz_opaque_callback_data") or None, state, code) if state else None


def _echo(id: str, echo: Json) -> Echo | None:
    if echo.get("type") in ("reaction", "revoke", "edit"):
        return None
    recipient = sender_of(_text(echo, "to").removeprefix("+"), _text(echo, "to_user_id"))
    return Echo(id, recipient, _content(echo)[1])


def _objects(parent: object, name: str) -> list[Json]:
    items = _at(parent, name)
    return [item for item in items if isinstance(item, dict)] if isinstance(items, list) else []


def _text(parent: object, *path: str) -> str:
    value = _at(parent, *path)
    return storable(value) if isinstance(value, str) else ""


def _at(value: object, *path: str) -> object:
    for name in path:
        value = value.get(name) if isinstance(value, dict) else None
    return value
