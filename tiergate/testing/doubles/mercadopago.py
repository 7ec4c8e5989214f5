"""A loopback Mercado Pago, with the part of its API that the connector uses. It refuses what the real one refuses."""

import itertools
import json
import re
import time
import uuid
from datetime import datetime, timedelta
from decimal import Decimal
from typing import Any

from aiohttp import web

from gateway.clock import now
from tiergate.testing.doubles.loopback import ErrorAnswer
from tiergate.testing.doubles.payments import Asked, GivenBack, Paid, PaymentDouble, signature

_SITES = {"ARS": "MLA", "BRL": "MLB", "CLP": "MLC", "COP": "MCO", "MXN": "MLM", "PEN": "MPE", "UYU": "MLU"}
_PREFERENCE = {"items", "external_reference", "expires", "expiration_date_to", "back_urls", "auto_return"}
_SEARCH = {"external_reference", "sort", "criteria", "offset", "limit"}
_MOMENT = re.compile(r"\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d\.\d{3}[+-]\d\d:\d\d")
_NUMBERS = itertools.count(90_000_000_001)


class FakeMercadoPago(PaymentDouble):
    key_header = "X-Idempotency-Key"

    def __init__(self, currency: str = "ARS") -> None:
        super().__init__()
        self.currency, self.user_id = currency, next(_NUMBERS)

    @property
    def settings(self) -> dict[str, Any]:
        secret = {"access_token": self.token, "webhook_secret": self.webhook_secret}
        return {"connector": "mercadopago", **secret, "api_url": self.url}

    def new_id(self, kind: str) -> str:
        return str(next(_NUMBERS))

    def error(self, status: int, message: str) -> ErrorAnswer:
        kind = {401: "unauthorized", 404: "not_found"}.get(status, "bad_request")
        return ErrorAnswer(status, {"message": message, "error": kind, "status": status, "cause": []})

    def webhook(self, paid: Paid, secret: str) -> dict[str, Any]:
        request_id, sent = str(uuid.uuid4()), int(time.time())
        signed = signature(secret, f"id:{paid.id};request-id:{request_id};ts:{sent};")
        news = {"id": next(_NUMBERS), "type": "payment", "action": "payment.updated", "data": {"id": paid.id}}
        return {
            "params": {"data.id": paid.id, "type": "payment"},
            "data": json.dumps(news | {"user_id": self.user_id}),
            "headers": {"X-Signature": f"ts={sent},v1={signed}", "X-Request-Id": request_id},
        }

    def routes(self) -> list[web.RouteDef]:
        return [
            web.get("/users/me", self._me),
            web.post("/checkout/preferences", self._create_preference),
            web.get("/v1/payments/search", self._search),
            web.get(r"/v1/payments/{id:\d+}", self._get_payment),
            web.post(r"/v1/payments/{id:\d+}/refunds", self._create_refund),
            web.get(r"/v1/payments/{id:\d+}/refunds", self._list_refunds),
        ]

    async def _json(self, request: web.Request, takes: set[str]) -> dict[str, Any]:
        self.require(request.content_type == "application/json", "Send JSON.")
        body: dict[str, Any] = json.loads(await request.read(), parse_float=Decimal)
        self.require(body.keys() <= takes, f"The name of these parameters is wrong: {body.keys() - takes}")
        return body

    def _amount(self, value: object) -> Decimal:
        self.require(isinstance(value, int if self.currency == "CLP" else int | Decimal), "Invalid amount.")
        amount = Decimal(str(value))
        self.require(0 < amount == round(amount, 2), "Invalid amount.")
        return amount

    async def _me(self, request: web.Request) -> web.Response:
        return web.json_response({"id": self.user_id, "site_id": _SITES[self.currency]})

    async def _create_preference(self, request: web.Request) -> web.Response:
        body = await self._json(request, _PREFERENCE)
        self.require(len(body.get("items", ())) == 1, "items needed")
        item, back_urls = body["items"][0], body.get("back_urls", {})
        self.require({"title", "quantity", "unit_price"} <= item.keys(), "invalid_items")
        self.require(item.get("currency_id", self.currency) == self.currency, "currency_id invalid")
        self.require(all(each.startswith("https:") for each in back_urls.values()), "invalid_back_urls")
        self.require("success" in back_urls or "auto_return" not in body, "back_url.success must be defined")
        expires_at = now() + timedelta(days=3650)
        if body.get("expires"):
            self.require(_MOMENT.fullmatch(body["expiration_date_to"]), "invalid_expiration_date_to")
            expires_at = datetime.fromisoformat(body["expiration_date_to"])
        asked = Asked(
            f"{self.user_id}-{uuid.uuid4()}",
            body.get("external_reference", ""),
            item["title"],
            self._amount(item["unit_price"]) * item["quantity"],
            self.currency,
            expires_at,
            back_urls.get("success"),
        )
        self.asked[url := f"{self.url}/checkout/v1/redirect?pref_id={asked.id}"] = asked
        return web.json_response(
            {"id": asked.id, "init_point": url, "collector_id": self.user_id}, status=201
        )

    async def _search(self, request: web.Request) -> web.Response:
        query = request.query
        self.require(query.keys() <= _SEARCH, "Unknown filter.")
        found = [
            each for each in self.payments.values() if each.asked.reference == query["external_reference"]
        ]
        offset, limit = int(query.get("offset", 0)), int(query.get("limit", 30))
        results = [self._payment(each) for each in found[offset : offset + limit]]
        return web.json_response(
            {"paging": {"total": len(found), "limit": limit, "offset": offset}, "results": results}
        )

    async def _get_payment(self, request: web.Request) -> web.Response:
        return web.json_response(self._payment(self.payment(request.match_info["id"])))

    async def _create_refund(self, request: web.Request) -> web.Response:
        paid, body = self.payment(request.match_info["id"]), await self._json(request, {"amount"})
        refund = self.give_back(paid, self._amount(body["amount"]) if body else paid.amount - paid.refunded)
        if not _is_shown(request, refund):
            raise self.error(400, "The refund is in contingency.")
        return web.json_response(_refund(paid, refund), status=201)

    async def _list_refunds(self, request: web.Request) -> web.Response:
        paid = self.payment(request.match_info["id"])
        return web.json_response([_refund(paid, each) for each in paid.refunds if _is_shown(request, each)])

    def _payment(self, paid: Paid) -> dict[str, Any]:
        return {
            "id": int(paid.id),
            "status": "pending"
            if paid.is_pending
            else "refunded"
            if paid.refunded == paid.amount
            else "approved",
            "external_reference": paid.asked.reference or None,
            "collector_id": self.user_id + paid.to_another_account,
            "transaction_amount": float(paid.amount),
            "currency_id": paid.currency,
        }


def _is_shown(request: web.Request, refund: GivenBack) -> bool:
    return refund.state != "pending" or request.headers.get("X-Render-In-Process-Refunds") == "true"


def _refund(paid: Paid, refund: GivenBack) -> dict[str, Any]:
    status = {"done": "approved", "pending": "in_process", "failed": "rejected"}[refund.state]
    return {
        "id": int(refund.id),
        "payment_id": int(paid.id),
        "amount": float(refund.amount),
        "status": status,
    }
