"""Twilio's webhooks: one form-encoded update each, signed over the public URL."""

from collections.abc import Mapping
from urllib.parse import parse_qsl

from multidict import MultiDict
from twilio.request_validator import (
    SIGNATURE_HEADER,
    SIGNATURE_SETTINGS_HEADER,
    RequestValidator,
    get_signature_algorithm,
)

from channels.whatsapp.providers.interface import BadSignature, Webhook
from channels.whatsapp.updates import (
    Inbound,
    Kind,
    Media,
    State,
    Status,
    Update,
    describe_location,
    error_code_in,
    message_id_in,
    sender_of,
    storable,
)
from gateway.phones import delivered_phone

_MAX_FIELDS = 200
_LONGEST_BODY = 4096
_STATES: dict[str, State] = {
    "sent": "sent",
    "delivered": "delivered",
    "read": "read",
    "failed": "failed",
    "undelivered": "failed",
}
_KINDS: dict[str, Kind] = {"reaction": "reaction", "sticker": "sticker", "contacts": "contacts"}


def verified_form(webhook: Webhook, auth_token: str, shared_key: str | None) -> Mapping[str, str]:
    signature = webhook.headers.get(SIGNATURE_HEADER)
    if not signature:
        raise BadSignature
    form = MultiDict(parse_qsl(webhook.body.decode(), keep_blank_values=True, max_num_fields=_MAX_FIELDS))
    settings = webhook.headers.get(SIGNATURE_SETTINGS_HEADER)
    validator = RequestValidator(shared_key if settings and shared_key else auth_token)
    if not validator.validate(webhook.url, form, signature, get_signature_algorithm(settings)):
        raise BadSignature
    return {name: storable(value) for name, value in form.items()}


def read_form(form: Mapping[str, str], account_sid: str, number: str, reference: str | None) -> list[Update]:
    id = message_id_in(form.get("MessageSid", ""))
    if len(form.get("Body", "")) > _LONGEST_BODY:
        raise ValueError(f"A WhatsApp message has at most {_LONGEST_BODY} characters.")
    if form.get("AccountSid", account_sid) != account_sid:
        return []
    if (status := form.get("MessageStatus", "received")) != "received":
        code = error_code_in(form.get("ErrorCode", ""))
        return [Status(id, reference, _STATES[status], code)] if status in _STATES else []
    is_to_us = delivered_phone(_digits(form.get("To", ""))) == number
    # An SMS to the same number is signed too, but its sender can be forged.
    is_whatsapp = form.get("From", "").startswith("whatsapp:")
    return [_inbound(id, form)] if is_to_us and is_whatsapp else []


def _digits(address: str) -> str:
    return address.removeprefix("whatsapp:+") if address.startswith("whatsapp:+") else ""


def _inbound(id: str, form: Mapping[str, str]) -> Inbound:
    user_id = (form.get("ExternalUserId") or form["From"]).removeprefix("whatsapp:")
    media = tuple(
        Media(form[f"MediaUrl{n}"], form.get(f"MediaContentType{n}", ""))
        for n in range(10)
        if form.get(f"MediaUrl{n}")
    )
    text = form.get("ButtonText") or form.get("ListTitle") or form.get("Body", "")
    kind = _KINDS.get(form.get("MessageType", ""), "text" if text or media else "unsupported")
    if form.get("Latitude"):
        kind = "location"
        text = describe_location(
            form["Latitude"], form.get("Longitude", ""), form.get("Label"), form.get("Address")
        )
    return Inbound(
        id=id,
        sender=sender_of(_digits(form["From"]), user_id, form.get("ProfileName", "")),
        kind=kind,
        text=text,
        media=media if kind == "text" else (),
        option_id=form.get("ButtonPayload") or form.get("ListId") or None,
        quoted_id=form.get("OriginalRepliedMessageSid") or None,
        forwarded="true" in (form.get("Forwarded"), form.get("FrequentlyForwarded")),
    )
