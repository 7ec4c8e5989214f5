"""Requests to a payment provider, with the difference between "it did not happen" and "it may have"."""

import asyncio
import json
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from decimal import Decimal
from typing import Any

import aiohttp
import structlog

from assistants.connectors.connector import Unhealthy
from gateway.assistant import Assistant
from gateway.errors import Refused, Unavailable
from gateway.language import Phrase
from gateway.outgoing import NotSent, Response

log = structlog.get_logger()

REQUEST_SECONDS = 12
PAUSES = (0.5, 1.5)  # After a 429, which says that the request was not acted on.
_UNDECIDED = (408, 409, 423, 424)  # A request with that key may still be running.

REFUSED = Phrase(
    "{provider} refused: {reason}", "{provider} lo rechazó: {reason}", "{provider} recusou: {reason}"
)
LOCKED_OUT = Phrase(
    "{provider} refused this connection's credentials.",
    "{provider} rechazó las credenciales de esta conexión.",
    "{provider} recusou as credenciais desta conexão.",
)


class InDoubt(aiohttp.ClientError):
    """The provider answered, and did not say whether it acted."""


class Absent(Refused):
    """The account has no such payment or session."""


class LockedOut(Refused):
    """The provider refused the credentials."""


@dataclass(frozen=True)
class Api:
    assistant: Assistant
    name: str
    url: str
    headers: Mapping[str, str]
    reason_in: Callable[[Any], str]  # From the body of an error.

    async def get(self, path: str, **parameters: str | int) -> Any:
        """A read leaves nothing in doubt, so whatever goes wrong is a clean failure."""
        try:
            return await self._send("GET", path, {}, params=parameters)
        except (aiohttp.ClientError, TimeoutError, ValueError) as error:
            log.warning("provider_unavailable", provider=self.name, error=type(error).__name__)
            raise Unavailable from None

    async def post(self, path: str, headers: Mapping[str, str], **body: Any) -> Any:
        """A `Failure` means that nothing happened. After any other exception it may have."""
        return await self._send("POST", path, headers, **body)

    async def probe(self, path: str, **parameters: str | int) -> Any:
        """A read for a health check."""
        try:
            return await self._send("GET", path, {}, params=parameters)
        except NotSent:
            raise
        except LockedOut:
            raise Unhealthy(LOCKED_OUT.format(provider=self.name)) from None
        except (Refused, Unavailable):
            raise Unhealthy(Unavailable.default) from None

    async def _send(self, method: str, path: str, headers: Mapping[str, str], **options: Any) -> Any:
        for pause in (0, *PAUSES):
            await asyncio.sleep(pause)
            response = await self.assistant.gateway.outgoing.request(
                method,
                self.url + path,
                timeout=REQUEST_SECONDS,
                allow_private=True,
                headers={**self.headers, **headers},
                **options,
            )
            if response.status != 429:
                return self._read(response)
        raise Unavailable

    def _read(self, response: Response) -> Any:
        status = response.status
        if status in (401, 403):  # Its text may quote part of the key.
            raise LockedOut(LOCKED_OUT.format(provider=self.name))
        if status // 100 not in (2, 4) or status in _UNDECIDED:
            raise InDoubt(f"{self.name} answered {status}")
        body = json.loads(response.body, parse_float=Decimal)
        if status < 300:
            return body
        message = REFUSED.format(provider=self.name, reason=self.reason_in(body)[:300])
        raise (Absent if status == 404 else Refused)(message, foreign=True)
