"""What a payment provider has to do. Everything else about online payments is written once, in this folder."""

import hashlib
import hmac
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from datetime import datetime
from decimal import Decimal
from typing import Literal, Protocol

from aiohttp import web
from pydantic import SecretStr

from assistants.capabilities.accounts.how_to_pay import TakesPayments
from assistants.capabilities.accounts.tables import OWN_METHODS
from assistants.connectors.connector import Connection
from gateway.assistant import Assistant
from gateway.language import Language
from gateway.settings import Problem


@dataclass(frozen=True)
class Bill:
    """What to ask a customer for, in the assistant's currency."""

    checkout_id: str  # Also the idempotency key.
    title: str
    amount: Decimal
    language: Language
    back_url: str
    expires_at: datetime


@dataclass(frozen=True)
class Session:
    """The provider's own page for a bill."""

    url: str
    payee: str  # What any payment of this session carries, and one made to another account does not.


@dataclass(frozen=True)
class Payment:
    reference: str
    checkout_id: str  # As the provider tells it. Anything, if the account sells elsewhere too.
    payee: str
    amount: Decimal
    currency: str
    state: Literal["received", "pending", "ended"]


@dataclass(frozen=True)
class Refund:
    reference: str
    amount: Decimal
    has_failed: bool
    key: str | None  # The idempotency key that made it, or "" for none. None if the provider does not tell.


class Provider(Protocol):
    async def open(self, bill: Bill) -> Session: ...

    def subject_of(self, request: web.Request, body: bytes) -> str | None:
        """The id that a webhook is about, or None for other news. Raises `Unauthorized` unless it is signed."""

    async def payments_about(self, subject: str) -> list[Payment]:
        """Raises `Absent` if this account has no such thing."""

    async def payments_of(self, checkout_id: str, payee: str) -> list[Payment]: ...

    async def refund(self, reference: str, amount: Decimal, key: str) -> Refund: ...

    async def refunds_of(self, reference: str) -> list[Refund]: ...


class ProviderSettings(TakesPayments):
    """Each payment connector's settings extend these, and make its provider."""

    def provider(self, assistant: Assistant) -> Provider:
        raise NotImplementedError


Account = Connection[ProviderSettings]


def provider_of(account: Account) -> Provider:
    return account.settings.provider(account.assistant)


def is_signed(message: bytes, secret: SecretStr, signatures: Iterable[str]) -> bool:
    right = hmac.new(secret.get_secret_value().encode(), message, hashlib.sha256).hexdigest()
    return any(each.isascii() and hmac.compare_digest(right, each) for each in signatures)


def values_in(header: str, name: str) -> list[str]:
    """From a header like `t=1,v1=a,v1=b`."""
    pairs = (each.strip().partition("=") for each in header.split(","))
    return [value for key, _, value in pairs if key == name]


def problems_of(name: str, assistant: Assistant, *, takes_currency: bool) -> Iterator[Problem]:
    if name in OWN_METHODS:
        yield Problem((), f"`{name}` is a method that staff record: give the connection another name")
    if not takes_currency:
        currency = assistant.settings.currency
        yield Problem((), f"this connector cannot charge in {currency}: check the assistant's `currency`")
