"""A loopback Stripe, with the part of its API that the connector uses. It refuses what the real one refuses."""

import json
import secrets
import time
from collections.abc import Collection, Mapping
from datetime import UTC, datetime
from decimal import Decimal
from typing import Any

from aiohttp import web

from gateway.web import Handler
from tiergate.testing.doubles.loopback import ErrorAnswer
from tiergate.testing.doubles.payments import Asked, GivenBack, Paid, PaymentDouble, signature

VERSION = "2026-12-16.endive"
_PRICE = "line_items[0][price_data]"
SESSION_NEEDS = (
    "mode",
    "success_url",
    "line_items[0][quantity]",
    f"{_PRICE}[currency]",
    f"{_PRICE}[unit_amount]",
    f"{_PRICE}[product_data][name]",
)
SESSION_TAKES = (
    "adaptive_pricing[enabled]",
    "cancel_url",
    "client_reference_id",
    "expires_at",
    "locale",
    "payment_intent_data[description]",
)
_WHOLE = "bif clp djf gnf jpy kmf krw mga pyg rwf vnd vuv xaf xof xpf"
_THOUSANDTHS = "bhd jod kwd omr tnd"


def _units_in_one(currency: str) -> int:
    return 1 if currency.lower() in _WHOLE else 1000 if currency.lower() in _THOUSANDTHS else 100


class FakeStripe(PaymentDouble):
    key_header = "Idempotency-Key"

    @property
    def settings(self) -> dict[str, Any]:
        secret = {"secret_key": self.token, "webhook_secret": self.webhook_secret}
        return {"connector": "stripe", **secret, "api_url": self.url}

    def new_id(self, kind: str) -> str:
        return f"{kind}_{secrets.token_hex(12)}"

    def error(self, status: int, message: str) -> ErrorAnswer:
        kind = "api_error" if status >= 500 else "invalid_request_error"
        return ErrorAnswer(status, {"error": {"type": kind, "message": message}})

    def webhook(self, paid: Paid, secret: str) -> dict[str, Any]:
        if paid.refunds:
            kind = "refund.failed" if paid.refunds[-1].state == "failed" else "refund.created"
            about = self._refund(paid, paid.refunds[-1])
        else:
            kind, about = "checkout.session.completed", self._session(paid.asked, paid)
        event = {"id": self.new_id("evt"), "object": "event", "type": kind, "data": {"object": about}}
        if paid.to_another_account:  # As a Connect endpoint hears of an account that this key does not open.
            event["account"], about["id"] = self.new_id("acct"), f"cs_{paid.id}"
        body, sent = json.dumps(event, indent=2), int(time.time())
        header = f"t={sent},v1={signature(secret, f'{sent}.{body}')},v0={secrets.token_hex(32)}"
        return {"data": body, "headers": {"Stripe-Signature": header, "Content-Type": "application/json"}}

    def routes(self) -> list[web.RouteDef]:
        return [
            web.post("/v1/checkout/sessions", self._create_session),
            web.get("/v1/checkout/sessions", self._list_sessions),
            web.get("/v1/checkout/sessions/{id}", self._get_session),
            web.post("/v1/refunds", self._create_refund),
            web.get("/v1/refunds", self._list_refunds),
        ]

    async def handle(self, request: web.Request, handler: Handler) -> web.StreamResponse:
        self.require(request.headers.get("Stripe-Version") == VERSION, "Invalid Stripe API version.")
        return await super().handle(request, handler)

    def _check(self, given: Mapping[str, Any], needs: Collection[str], takes: Collection[str]) -> None:
        for name in needs:
            self.require(given.get(name), f"Missing required param: {name}.")
        for name in given:
            is_known = name in needs or name in takes or name.startswith("metadata[")
            self.require(is_known, f"Received unknown parameter: {name}")

    async def _form(
        self, request: web.Request, needs: Collection[str], takes: Collection[str]
    ) -> dict[str, str]:
        self.require(request.content_type == "application/x-www-form-urlencoded", "Send a form.")
        form = {name: str(value) for name, value in (await request.post()).items()}
        self._check(form, needs, takes)
        return form

    def _amount(self, units: str, currency: str) -> Decimal:
        self.require(units.isdecimal() and int(units), f"Invalid positive integer: {units}")
        step = 100 if currency.lower() == "isk" else 10 if _units_in_one(currency) == 1000 else 1
        self.require(int(units) % step == 0, f"An amount in {currency} must be divisible by {step}.")
        return Decimal(units) / _units_in_one(currency)

    async def _create_session(self, request: web.Request) -> web.Response:
        form = await self._form(request, SESSION_NEEDS, SESSION_TAKES)
        currency, expires_at = form[f"{_PRICE}[currency]"], int(form.get("expires_at", time.time() + 86400))
        self.require(form["mode"] == "payment", "Invalid mode.")
        self.require(len(currency) == 3 and currency.islower(), f"Invalid currency: {currency}")
        self.require(
            1800 <= expires_at - time.time() <= 86400, "expires_at must be 30 minutes to 24 hours away."
        )
        self.require(
            form.get("locale", "auto") in ("auto", "en", "es", "es-419", "pt", "pt-BR"), "Invalid locale."
        )
        self.require(len(form.get("client_reference_id", "")) <= 200, "client_reference_id is too long.")
        asked = Asked(
            self.new_id("cs_test"),
            form.get("client_reference_id", ""),
            form[f"{_PRICE}[product_data][name]"],
            self._amount(form[f"{_PRICE}[unit_amount]"], currency) * int(form["line_items[0][quantity]"]),
            currency.upper(),
            datetime.fromtimestamp(expires_at, UTC),
            form["success_url"],
        )
        self.asked[self._page(asked)] = asked
        return web.json_response(self._session(asked, None))

    async def _get_session(self, request: web.Request) -> web.Response:
        for each in self._sessions():
            if each["id"] == request.match_info["id"]:
                return web.json_response(each)
        raise self.error(404, f"No such checkout.session: {request.match_info['id']}")

    async def _list_sessions(self, request: web.Request) -> web.Response:
        return self._list(request, self._sessions())

    async def _create_refund(self, request: web.Request) -> web.Response:
        form = await self._form(request, ["payment_intent"], ["amount"])
        paid = self.payment(form["payment_intent"])
        amount = (
            self._amount(form["amount"], paid.currency) if "amount" in form else paid.amount - paid.refunded
        )
        metadata = {name[9:-1]: value for name, value in form.items() if name.startswith("metadata[")}
        return web.json_response(self._refund(paid, self.give_back(paid, amount, metadata)))

    async def _list_refunds(self, request: web.Request) -> web.Response:
        return self._list(
            request, [self._refund(paid, each) for paid in self.payments.values() for each in paid.refunds]
        )

    def _list(self, request: web.Request, oldest_first: list[dict[str, Any]]) -> web.Response:
        query = request.query
        self._check(query, (), ("payment_intent", "limit", "starting_after"))
        self.require(1 <= (limit := int(query.get("limit", 10))) <= 100, "Invalid limit.")
        found = [
            each
            for each in oldest_first[::-1]
            if query.get("payment_intent") in (None, each["payment_intent"])
        ]
        if after := query.get("starting_after"):
            found = found[[each["id"] for each in found].index(after) + 1 :]
        page = {"object": "list", "url": request.path, "data": found[:limit], "has_more": len(found) > limit}
        return web.json_response(page)

    def _page(self, asked: Asked) -> str:
        return f"{self.url}/c/pay/{asked.id}"

    def _sessions(self) -> list[dict[str, Any]]:
        paid = {each.asked.id: each for each in self.payments.values() if not each.to_another_account}
        return [self._session(each, paid.get(each.id)) for each in self.asked.values()]

    def _session(self, asked: Asked, paid: Paid | None) -> dict[str, Any]:
        money = paid or asked
        status = "complete" if paid else "open" if time.time() < asked.expires_at.timestamp() else "expired"
        return {
            "id": asked.id,
            "object": "checkout.session",
            "client_reference_id": asked.reference or None,
            "amount_total": int(money.amount * _units_in_one(money.currency)),
            "currency": money.currency.lower(),
            "payment_intent": paid and paid.id,
            "payment_status": "paid" if paid and not paid.is_pending else "unpaid",
            "status": status,
            "url": self._page(asked) if status == "open" else None,
        }

    def _refund(self, paid: Paid, refund: GivenBack) -> dict[str, Any]:
        return {
            "id": refund.id,
            "object": "refund",
            "payment_intent": paid.id,
            "amount": int(refund.amount * _units_in_one(paid.currency)),
            "currency": paid.currency.lower(),
            "status": "succeeded" if refund.state == "done" else refund.state,
            "metadata": refund.metadata,
        }
