"""The endpoints that the config names."""

import base64
import binascii
from collections.abc import Iterator
from fnmatch import fnmatchcase
from typing import Annotated

from aiohttp.helpers import is_ip_address
from pydantic import Field, SecretStr
from yarl import URL

from gateway.assistant import Assistant
from gateway.settings import Problem, Section, Settings, Url, closest, must


def _is_standard(secret: SecretStr) -> bool:
    prefix, _, key = secret.get_secret_value().partition("_")
    try:
        return prefix == "whsec" and 24 <= len(base64.b64decode(key, validate=True)) <= 64
    except (binascii.Error, ValueError):
        return False


WebhookSecret = Annotated[
    SecretStr, must(_is_standard, "use whsec_ followed by the output of `openssl rand -base64 32`")
]


class Endpoint(Settings):
    url: Url = Field(description="Where events are posted.")
    secret: WebhookSecret = Field(description="Signs each delivery.")
    previous_secret: WebhookSecret | None = Field(
        None, description="Signs too, while the receiver moves to the new one."
    )
    events: Annotated[tuple[str, ...], Field(min_length=1)] = Field(
        description="The events to send, such as `contact.created`, `appointment.*` or `*`."
    )
    private: bool = Field(False, description="Says that the host's name stands for a private address.")

    @property
    def may_be_private(self) -> bool:
        """A public name that comes to point inside the network is refused; an address written out is meant."""
        host = URL(self.url).host
        return self.private or host == "localhost" or is_ip_address(host)

    def wants(self, event_kind: str) -> bool:
        return any(fnmatchcase(event_kind, pattern) for pattern in self.events)


WEBHOOKS: Section[dict[str, Endpoint]] = Section(
    "webhooks", dict[str, Endpoint], {}, "Endpoints that hear of events."
)


def check(assistant: Assistant) -> Iterator[Problem]:
    known = assistant.gateway.events
    for name, endpoint in assistant.section(WEBHOOKS).items():
        for pattern in endpoint.events:
            if not any(fnmatchcase(kind, pattern) for kind in known):
                yield Problem(("webhooks", name, "events", pattern), closest(pattern, known, "event"))
