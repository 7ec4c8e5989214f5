"""What the doubles of both payment providers share: payments, refunds and idempotency keys."""

import hashlib
import hmac
import secrets
from abc import abstractmethod
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from decimal import Decimal
from typing import Any, ClassVar, Literal

from aiohttp import web

from gateway.clock import now
from gateway.web import Handler
from tiergate.testing.doubles.loopback import ConnectionDouble

KEYS_LAST = timedelta(hours=24)


@dataclass
class Asked:
    """A checkout that the gateway opened."""

    id: str
    reference: str
    title: str
    amount: Decimal
    currency: str
    expires_at: datetime
    back_url: str | None


@dataclass
class GivenBack:
    id: str
    amount: Decimal
    state: Literal["done", "pending", "failed"] = "done"
    metadata: dict[str, str] = field(default_factory=dict)


@dataclass
class Paid:
    id: str
    asked: Asked
    amount: Decimal
    currency: str
    is_pending: bool
    to_another_account: bool
    refunds: list[GivenBack] = field(default_factory=list)

    @property
    def refunded(self) -> Decimal:
        return sum((each.amount for each in self.refunds if each.state != "failed"), Decimal(0))


class PaymentDouble(ConnectionDouble):
    key_header: ClassVar[str]

    def __init__(self) -> None:
        super().__init__()
        self.token = f"dummy_test_{secrets.token_hex(12)}"
        self.webhook_secret = f"whsec_{secrets.token_hex(16)}"
        self.webhook_url = ""
        self.asked: dict[str, Asked] = {}  # By the address of its page.
        self.payments: dict[str, Paid] = {}
        self.refunds_begin: Literal["done", "pending"] = "done"
        self._keys: dict[str, tuple[datetime, bytes, bytes]] = {}

    def connect(self, gateway_url: str, assistant: str, connection: str) -> None:
        self.webhook_url = f"{gateway_url}/connections/{assistant}/{connection}/webhook"

    def pay(
        self,
        url: str,
        *,
        amount: str | None = None,
        currency: str | None = None,
        pending: bool = False,
        to_another_account: bool = False,
    ) -> Paid:
        """A customer pays on the page at `url`. The gateway hears of it at `notify`."""
        asked = self.asked[url]
        if asked.expires_at < now():
            raise AssertionError("That checkout has expired.")
        paid = Paid(
            self.new_id("pi"),
            asked,
            Decimal(amount or asked.amount),
            currency or asked.currency,
            pending,
            to_another_account,
        )
        self.payments[paid.id] = paid
        return paid

    def give_back(
        self, paid: Paid, amount: Decimal | str, metadata: dict[str, str] | None = None
    ) -> GivenBack:
        """As someone would in the provider's own dashboard."""
        if Decimal(amount) > paid.amount - paid.refunded:
            raise self.error(400, "The amount is greater than what is left to refund.")
        paid.refunds.append(GivenBack(self.new_id("re"), Decimal(amount), self.refunds_begin, metadata or {}))
        return paid.refunds[-1]

    def forget_keys(self) -> None:
        self._keys.clear()

    async def notify(self, paid: Paid, *, secret: str | None = None) -> int:
        """Send the webhook for a payment's latest change."""
        async with self.http.post(
            self.webhook_url, **self.webhook(paid, secret or self.webhook_secret)
        ) as response:
            return response.status

    @abstractmethod
    def webhook(self, paid: Paid, secret: str) -> dict[str, Any]:
        """The `params`, `data` and `headers` of that request."""

    @abstractmethod
    def new_id(self, kind: str) -> str: ...

    def payment(self, id: str) -> Paid:
        if id not in self.payments:
            raise self.error(404, f"No such payment: {id}")
        return self.payments[id]

    async def handle(self, request: web.Request, handler: Handler) -> web.StreamResponse:
        if request.headers.get("Authorization") != f"Bearer {self.token}":
            raise self.error(401, f"Invalid key provided: {request.headers.get('Authorization')}")
        if request.method != "POST":
            return await handler(request)
        key, content = request.headers.get(self.key_header, ""), request.path.encode() + await request.read()
        self.require(0 < len(key) <= 255, f"{self.key_header} is missing or too long.")
        if key not in self._keys or self._keys[key][0] < now() - KEYS_LAST:
            response = await handler(request)
            if not (isinstance(response, web.Response) and isinstance(response.body, bytes)):
                return response
            self._keys[key] = now(), content, response.body
            return response
        self.require(self._keys[key][1] == content, "That idempotency key was used with other parameters.")
        return web.Response(body=self._keys[key][2], content_type="application/json")


def signature(secret: str, message: str) -> str:
    return hmac.new(secret.encode(), message.encode(), hashlib.sha256).hexdigest()
