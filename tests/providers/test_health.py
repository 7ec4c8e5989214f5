from tiergate.testing.doubles.shopify import FakeShopify


async def health(shop):
    return [(each["status"], each["detail"]) for each in (await shop.data("connections_list"))["connections"]]


async def test_each_connection_says_what_is_wrong_with_it_and_quotes_no_secret(start, stripe, mercadopago):
    async with FakeShopify() as shopify:
        doubles = {"store": shopify, "cards": stripe, "local": mercadopago}
        shop = await start(connections={name: each.settings for name, each in doubles.items()})
        assert [each.requests for each in doubles.values()] == [[], [], []]
        assert [status for status, _ in await health(shop)] == ["up", "needs_attention", "up"]

        shopify.scopes.remove("read_customers")
        stripe.token, mercadopago.currency = "rotated", "BRL"
        assert await health(shop) == [
            ("needs_attention", "Give the app these access scopes: read_customers."),
            ("down", "Stripe refused this connection's credentials."),
            ("down", "The account is from a country that does not charge in ARS."),
        ]
