"""The one interface that Twilio and Meta stand behind, and what can be sent through it."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Protocol

import aiohttp
import orjson

from channels.whatsapp.updates import Media, Update
from gateway.outbox import SendFailed, Trouble
from gateway.outgoing import NotSent, Outgoing

MAX_BUTTONS, BUTTON_TITLE = 3, 20
MAX_ROWS, ROW_TITLE, ROW_DESCRIPTION = 10, 24, 72
CHOICE_BODY = CAPTION = 1024
CALL_SECONDS = 20


@dataclass(frozen=True, slots=True)
class Text:
    body: str


@dataclass(frozen=True, slots=True)
class Option:
    id: str
    title: str
    description: str = ""


@dataclass(frozen=True, slots=True)
class Buttons:
    body: str
    options: tuple[Option, ...]


@dataclass(frozen=True, slots=True)
class Rows:
    body: str
    options: tuple[Option, ...]
    opener: str


@dataclass(frozen=True, slots=True)
class File:
    """Meta is given the content; Twilio fetches it from the URL."""

    name: str
    media_type: str
    content: bytes
    url: str
    caption: str = ""


@dataclass(frozen=True, slots=True)
class Template:
    name: str
    language: str
    variables: tuple[str, ...]


Part = Text | Buttons | Rows | File | Template


class BadSignature(Exception):
    pass


@dataclass(frozen=True, slots=True)
class Webhook:
    url: str  # the public one, whatever a proxy made of it
    headers: Mapping[str, str]
    body: bytes
    reference: str | None = None


@dataclass(frozen=True, slots=True)
class Registration:
    """What the provider has on record for our number. What it did not say is None."""

    number: str | None = None
    webhook_url: str | None = None
    obstacle: str | None = None  # What keeps messages from going through, and how to mend it.


class Provider(Protocol):
    text_limit: int
    webhook_limit: int
    troubles: Mapping[int, Trouble]

    def read(self, webhook: Webhook) -> list[Update]:
        """The updates for our number. Raises BadSignature, or ValueError for a body that cannot be read."""

    async def send(self, address: str, part: Part, reference: str) -> str:
        """The provider's id for the message. Raises SendFailed."""

    async def show_typing(self, message_id: str) -> None:
        """Mark a message as read and show that a reply is being written. Raises SendFailed."""

    async def download(self, media: Media, limit: int) -> bytes:
        """Raises MediaTooLarge or MediaUnavailable."""

    async def look_up(self) -> Registration:
        """It only reads. Raises SendFailed."""


async def call_api(
    http: Outgoing, method: str, url: str, troubles: Mapping[int, Trouble], **request: Any
) -> dict[str, Any]:
    """One request, never repeated here: neither provider has an idempotency key."""
    try:
        response = await http.request(method, url, timeout=CALL_SECONDS, allow_private=True, **request)
    except NotSent as error:
        raise SendFailed("unreachable") from error
    except (aiohttp.ClientError, TimeoutError) as error:
        raise SendFailed("unknown") from error
    try:
        answer = dict(orjson.loads(response.body))
    except (ValueError, TypeError):
        answer = {}
    if (status := response.status) < 300:
        return answer
    # Meta throttles with HTTP 400, so a known code counts for more than the status.
    error_body = answer.get("error")
    code = (error_body if isinstance(error_body, dict) else answer).get("code")
    by_status: dict[int, Trouble] = {401: "credentials", 429: "throttled"}
    otherwise = by_status.get(status, "unknown" if status >= 500 else "rejected")
    raise SendFailed(troubles.get(code, otherwise), code) if isinstance(code, int) else SendFailed(otherwise)
