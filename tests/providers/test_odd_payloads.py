"""Damaged payment webhooks that are rightly signed, through the real route."""

import json
import time

import pytest

from tests.fuzzing import TOO_DEEP, damaged, encoded, for_all, odd_json, odd_text
from tests.providers.till import open_till
from tiergate.testing.doubles.payments import signature

pytestmark = pytest.mark.both_databases


async def post(till, **request):
    async with till.provider.http.post(till.provider.webhook_url, **request) as response:
        return response.status


async def test_no_event_from_stripe_is_a_server_error_or_is_taken_for_money(start, stripe):
    till = await open_till(start, stripe)
    unpaid = stripe.pay(await till.checkout(), pending=True)
    event = json.loads(stripe.webhook(unpaid, stripe.webhook_secret)["data"])
    event["data"]["object"]["payment_status"] = "paid"

    async def post_signed(body):
        sent = int(time.time())
        header = f"t={sent},v1={signature(stripe.webhook_secret, f'{sent}.{body.decode()}')}"
        return await post(till, data=body, headers={"Stripe-Signature": header})

    async def check(event):
        assert await post_signed(encoded(event)) in (200, 400)

    await for_all(till.shop, damaged([event, event | {"type": "refund.created"}], odd_json), check)
    assert [await post_signed(body) for body in (b"", b"[]", TOO_DEEP)] == [400] * 3
    assert await till.payments() == []
    unpaid.is_pending = False
    await till.hear(unpaid)
    assert len(await till.payments()) == 1


async def test_no_notice_from_mercado_pago_is_a_server_error_or_is_taken_for_money(start, mercadopago):
    till = await open_till(start, mercadopago)
    unpaid = mercadopago.pay(await till.checkout(), pending=True)
    claim = encoded({"data": {"id": unpaid.id, "status": "approved"}})

    async def check(query):
        manifest = (f"id:{query['data.id']};" if query.get("data.id") else "") + "ts:1;"
        headers = {"X-Signature": f"ts=1,v1={signature(mercadopago.webhook_secret, manifest)}"}
        assert await post(till, params=query, data=claim, headers=headers) == 200

    short_text = odd_text.map(lambda text: text[:200])  # It has to fit in a URL.
    await for_all(
        till.shop, damaged([{"data.id": unpaid.id, "type": "payment", "source": "x"}], short_text), check
    )
    assert await till.payments() == []
    unpaid.is_pending = False
    await till.hear(unpaid)
    assert len(await till.payments()) == 1
