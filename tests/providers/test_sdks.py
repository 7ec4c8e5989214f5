"""The providers' own SDKs judge the doubles, and what is particular to one provider."""

import asyncio
import re
import time
from decimal import Decimal

import pytest
import stripe as sdk
from mercadopago.webhook import InvalidWebhookSignatureError, WebhookSignatureValidator
from stripe.params.checkout import _session_create_params as session_params

from assistants.connectors.stripe.client import from_units, to_units
from gateway.errors import Refused
from tests.providers.till import open_till
from tests.selling.counter import buy
from tiergate.testing.doubles.stripe import SESSION_NEEDS, SESSION_TAKES, VERSION


def test_every_parameter_that_the_stripe_double_takes_is_in_the_sdk():
    for name in (*SESSION_NEEDS, *SESSION_TAKES):
        holder = "SessionCreateParams"
        for part in re.findall("[a-z_]+", name):
            assert part in getattr(session_params, holder).__annotations__, name
            holder += part.title().replace("_", "").replace("LineItems", "LineItem")


async def test_stripes_sdk_accepts_the_doubles_webhooks_refunds_paging_and_errors(start, stripe):
    paid = stripe.pay(await (await open_till(start, stripe)).checkout())
    webhook = stripe.webhook(paid, stripe.webhook_secret)
    event = sdk.Webhook.construct_event(
        webhook["data"], webhook["headers"]["Stripe-Signature"], stripe.webhook_secret
    )
    assert (event.data.object.amount_total, event.data.object.payment_status) == (2020, "paid")

    def refund():
        client = sdk.StripeClient(stripe.token, base_addresses={"api": stripe.url}, stripe_version=VERSION)
        for amount in (1, 2, 3):
            client.v1.refunds.create({"payment_intent": paid.id, "amount": amount})
        with pytest.raises(sdk.InvalidRequestError):
            client.v1.refunds.create({"payment_intent": paid.id, "amount": 2020})
        return [each.amount for each in client.v1.refunds.list({"limit": 2}).auto_paging_iter()]

    assert await asyncio.to_thread(refund) == [3, 2, 1]


async def test_a_stripe_signature_covers_the_body_lasts_five_minutes_and_survives_a_rotation(start, stripe):
    body = stripe.webhook(stripe.pay(await (await open_till(start, stripe)).checkout()), "x")["data"]

    def signed(text=body, age=0):
        return sdk.WebhookSignature.generate_signature_header(
            text, stripe.webhook_secret, int(time.time()) - age
        )

    for text, header, status in [
        (body, signed(age=400), 401),
        (body + " ", signed(), 401),
        (body, signed().replace("v1=", "v0="), 401),
        ("[]", signed("[]"), 400),
        (body, signed().replace("v1=", f"v1={'0' * 64},v1="), 200),
    ]:
        async with stripe.http.post(
            stripe.webhook_url, data=text, headers={"Stripe-Signature": header}
        ) as response:
            assert response.status == status


@pytest.mark.parametrize(
    ("amount", "currency", "units"),
    [
        ("10.10", "USD", 1010),
        ("500", "JPY", 500),
        ("500.00", "MGA", 500),
        ("5", "ISK", 500),
        ("9.90", "COP", 990),
        ("5.120", "KWD", 5120),
    ],
)
def test_amounts_follow_stripes_decimals_and_not_the_standards(amount, currency, units):
    assert (to_units(Decimal(amount), currency), from_units(units, currency.lower())) == (
        units,
        Decimal(amount),
    )


@pytest.mark.parametrize(("amount", "currency"), [("10.50", "MGA"), ("5.124", "KWD")])
def test_an_amount_that_stripe_cannot_move_is_refused_and_never_rounded(amount, currency):
    with pytest.raises(Refused):
        to_units(Decimal(amount), currency)


async def test_mercado_pagos_sdk_and_the_gateway_agree_on_which_webhooks_are_signed(start, mercadopago):
    paid = mercadopago.pay(await (await open_till(start, mercadopago)).checkout())
    webhook = mercadopago.webhook(paid, mercadopago.webhook_secret)
    signature, request_id = webhook["headers"].values()
    WebhookSignatureValidator.validate(
        signature, request_id, paid.id, mercadopago.webhook_secret, tolerance_seconds=300
    )
    with pytest.raises(InvalidWebhookSignatureError):
        WebhookSignatureValidator.validate(signature, request_id, "1", mercadopago.webhook_secret)
    for id, status in (("1", 401), (paid.id, 200)):
        sent = webhook | {"params": {"data.id": id, "type": "payment"}}
        async with mercadopago.http.post(mercadopago.webhook_url, **sent) as response:
            assert response.status == status


async def test_mercado_pago_finds_the_payment_after_a_page_of_unfinished_ones(start, mercadopago):
    till = await open_till(start, mercadopago)
    url = await till.checkout()
    for number in range(32):
        mercadopago.pay(url, pending=number < 31)
    async with till.later(minutes=3):
        assert len(await till.payments()) == 1


async def test_mercado_pago_sends_the_customer_back_to_an_https_gateway(start, mercadopago, monkeypatch):
    till = await open_till(start, mercadopago)
    button = await till.button(await buy(till.shop))
    monkeypatch.setattr(till.shop.assistant, "url", lambda path: f"https://chat.example.com{path}")
    assert mercadopago.asked[await till.follow(button)].back_url.startswith(
        "https://chat.example.com/paid/shop/"
    )
