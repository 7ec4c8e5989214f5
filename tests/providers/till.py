"""The test shop with a payment provider, and the steps that its customers take."""

import html
import re
from contextlib import asynccontextmanager
from dataclasses import dataclass
from datetime import timedelta

import time_machine

from gateway.clock import now
from gateway.executor.ledger import attempts
from tests.selling.counter import buy, opened
from tests.whatsapp.line import rows
from tiergate.testing.doubles.payments import PaymentDouble
from tiergate.testing.sandbox import Sandbox


@dataclass
class Till:
    shop: Sandbox
    provider: PaymentDouble

    async def follow(self, url):
        async with self.shop.http.get(url.removeprefix(self.shop.url), allow_redirects=False) as response:
            return response.headers.get("Location") or response.status

    async def button(self, page_url, name="online"):
        return html.unescape(
            re.search(rf'href="([^"]+/with/{name})"', (await opened(self.shop, page_url)).source)[1]
        )

    async def press(self, page_url, name="online"):
        return await self.follow(await self.button(page_url, name))

    async def checkout(self):
        """Orders two bells, and returns the address of the provider's page for them."""
        return await self.press(await buy(self.shop, "BELL", 2))

    async def hear(self, paid):
        assert await self.provider.notify(paid) == 200
        await self.shop.settle()

    async def sale(self):
        """A paid order: the payment at the provider, and its id in the books."""
        paid = self.provider.pay(await self.checkout())
        await self.hear(paid)
        return paid, (await self.payments())[0]["id"]

    async def payments(self):
        return (await self.shop.data("payments_list"))["payments"]

    async def refund(self, payment_id, amount="5.05", **more):
        """The error's code, or None."""
        outcome = await self.shop.call("payments_refund", payment_id=payment_id, amount=amount, **more)
        return outcome.error and outcome.error.code

    async def refunds(self, payment_id):
        return (await self.shop.data("payments_get", payment_id=payment_id))["refunds"]

    async def refund_states(self):
        return [
            each.state for each in await rows(self.shop, attempts) if each.capability == "payments_refund"
        ]

    @asynccontextmanager
    async def later(self, **span):
        await self.shop.settle()
        with time_machine.travel(now() + timedelta(**span)):
            await self.shop.settle()
            yield


async def open_till(start, provider, *, price="10.10", others=None, **config):
    shop = await start(connections={"online": provider.settings} | (others or {}), **config)
    provider.connect(shop.url, "shop", "online")
    await shop.data("inventory_create", name="Campana de bronce", sku="BELL", price=price, stock=50)
    return Till(shop, provider)
