"""Times online payments and a Shopify catalog, against doubles that share the process and answer at once.

python -m benchmarks.providers [--payments 50] [--products 2000] [--database URL]
"""

import asyncio
import tempfile
import time
from argparse import Namespace
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager

from benchmarks import business
from tiergate.testing.doubles.shopify import FakeShopify, variant
from tiergate.testing.doubles.stripe import FakeStripe
from tiergate.testing.sandbox import Sandbox, sandbox

TIMES: dict[str, list[float]] = defaultdict(list)


@contextmanager
def timed(what: str) -> Iterator[None]:
    started = time.perf_counter()
    yield
    TIMES[what].append(time.perf_counter() - started)


async def pay_and_refund(shop: Sandbox, stripe: FakeStripe, contact_id: str) -> None:
    link = await shop.data("payments_create_link", contact_id=contact_id, amount=10)
    with timed("button to checkout"):
        button = f"{link['url'].removeprefix(shop.url)}/with/cards"
        async with shop.http.get(button, allow_redirects=False) as response:
            paid = stripe.pay(response.headers["Location"])
    with timed("webhook to settled"):
        await stripe.notify(paid)
        await shop.settle()
    payment = (await shop.data("payments_list"))["payments"][0]
    with timed("refund"):
        await shop.data("payments_refund", payment_id=payment["id"], amount=10)


async def browse(shop: Sandbox, shopify: FakeShopify, number: int) -> None:
    for what, page in (("search, page 1", 1), ("search, page 60", 60)):
        before = len(shopify.requests)
        with timed(what):
            await shop.data("inventory_search", query="spoke" + " " * number, page=page)
        assert len(shopify.requests) > before
    with timed("search, cached"):
        await shop.data("inventory_search", query="spoke" + " " * number, page=1)
    with timed("cart link"):
        await shop.data("storefront_create_order_link", items=[f"S{number}"])


async def main(options: Namespace) -> None:
    async with FakeStripe() as stripe, FakeShopify("USD") as shopify:
        for number in range(options.products):
            shopify.add_product(f"Spoke {number}", variant(price="1.00", sku=f"S{number}"))
        connections = {"cards": stripe.settings, "store": shopify.settings}
        with tempfile.TemporaryDirectory() as folder:
            config, database = business.write_config(folder, options.database, connections=connections)
            async with sandbox(config, database=database) as shop:
                stripe.connect(shop.url, "shop", "cards")
                contact = await shop.data("contacts_upsert", name="Carla", email="carla@example.com")
                for _ in range(options.payments):
                    await pay_and_refund(shop, stripe, contact["id"])
                for number in range(min(options.products, 10)):
                    await browse(shop, shopify, number)
    for what, seconds in TIMES.items():
        print(f"{what:20} {business.spread(seconds)}")


if __name__ == "__main__":
    arguments = business.parser(__doc__)
    arguments.add_argument("--payments", type=int, default=50)
    arguments.add_argument("--products", type=int, default=2000)
    asyncio.run(main(arguments.parse_args()))
