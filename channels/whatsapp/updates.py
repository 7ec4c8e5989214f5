"""What a webhook can report, in one shape for both providers."""

import re
from dataclasses import dataclass
from datetime import datetime
from typing import Literal

from gateway.phones import delivered_phone

_USER_ID = re.compile(r"[A-Z]{2}\.(ENT\.)?[A-Za-z0-9]{1,128}")
_MESSAGE_ID = re.compile(r"[!-~]{1,512}")
_ERROR_CODE = re.compile(r"[0-9]{1,9}")
_UNSTORABLE = re.compile(r"[\0\ud800-\udfff]")  # PostgreSQL takes no NUL, and UTF-8 no half of an emoji.


@dataclass(frozen=True, slots=True)
class Sender:
    """The other end of a chat, as the provider signed it. The profile name is only what they typed."""

    address: str  # where replies go: the phone as it was delivered, or else the business-scoped id
    phone: str | None
    user_id: str | None
    profile_name: str = ""


def sender_of(digits: str | None, user_id: str | None, profile_name: str = "") -> Sender:
    phone = delivered_phone(digits or "")
    user_id = user_id if user_id and _USER_ID.fullmatch(user_id) else None
    address = f"+{digits}" if phone else user_id
    if address is None:
        raise ValueError("The update names neither a phone nor a business-scoped id.")
    return Sender(address, phone, user_id, profile_name)


@dataclass(frozen=True, slots=True)
class Media:
    source: str  # what the provider downloads it by
    media_type: str
    name: str = ""


Kind = Literal["text", "location", "contacts", "order", "sticker", "reaction", "edit", "unsupported"]
State = Literal["sent", "delivered", "read", "failed"]


@dataclass(frozen=True, slots=True)
class Inbound:
    id: str
    sender: Sender
    kind: Kind = "text"
    text: str = ""
    media: tuple[Media, ...] = ()
    option_id: str | None = None  # the button or list row that was pressed
    quoted_id: str | None = None
    forwarded: bool = False
    sent_at: datetime | None = None  # Twilio does not say


@dataclass(frozen=True, slots=True)
class Status:
    """News of a message that the business sent. `reference` is ours, and works when no id came back."""

    message_id: str
    reference: str | None
    state: State
    error_code: int | None = None


@dataclass(frozen=True, slots=True)
class NumberChange:
    id: str
    previous: Sender
    sent_at: datetime


@dataclass(frozen=True, slots=True)
class Echo:
    """A reply that a person sent from the WhatsApp Business app."""

    id: str
    recipient: Sender
    text: str


Update = Inbound | Status | NumberChange | Echo


def storable(text: str) -> str:
    """Replaced and not dropped, so that cleaning can never turn a value into someone's phone or id."""
    return _UNSTORABLE.sub("\ufffd", text)


def message_id_in(text: str) -> str:
    if not _MESSAGE_ID.fullmatch(text):
        raise ValueError("The message's id is missing or malformed.")
    return text


def error_code_in(text: str) -> int | None:
    return int(text) if _ERROR_CODE.fullmatch(text) else None


def describe_location(latitude: str, longitude: str, *labels: str | None) -> str:
    return ", ".join([*filter(None, labels), f"https://maps.google.com/?q={latitude},{longitude}"])
