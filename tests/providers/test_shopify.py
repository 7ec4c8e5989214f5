import asyncio
from datetime import timedelta

import pytest
import time_machine

from assistants.capabilities import imports
from gateway.clock import now
from tests.contacts.people import EMAIL, PHONE, add_carla, does, leave_lead
from tiergate.config.document import ConfigError
from tiergate.testing.doubles.shopify import FakeShopify, variant

HIDDEN = [
    {"status": "DRAFT"},
    {"status": "ARCHIVED"},
    {"status": "UNLISTED"},
    {"publishedAt": None},
    {"publishedAt": "2999-01-01T00:00:00Z"},
]


@pytest.fixture
async def shopify():
    async with FakeShopify() as double:
        double.add_product(
            "Campana de bronce", variant(price="10.10", sku="BELL", stock=5, cost="4.0"), vendor="Acme"
        )
        double.add_product(
            "Casco urbano",
            variant("M", price="1500.00", sku="HELM-M", stock=1),
            variant("L", price="1600.00", sku="HELM-M-2", stock=-2),
            variant("XL", price="1700.00", stock=0, inventoryPolicy="CONTINUE"),
        )
        yield double
    assert double.rejected == []


@pytest.fixture
async def store(start, shopify):
    return await start(connections={"store": shopify.settings})


def names(result):
    return [each["name"] for each in result["products"]]


async def read(store, speaker, name, **arguments):
    result = await does(store, speaker, name, **arguments)
    return result.get("data") or result["error"]


async def numbers(store, speaker, **arguments):
    found = await read(store, speaker, "my_orders", **arguments)
    assert "code" not in found
    return [each["number"] for each in found.get("orders", [])]


async def test_a_guest_reads_prices_and_stock_and_staff_read_costs_too(store):
    found = await read(store, await store.visitor(), "inventory_search", query="¿Tienen campanas?")
    (bell,) = found["products"][0]["variants"]
    assert (names(found), bell["price"], bell["available"]) == (["Campana de bronce"], "10.10", 5)
    assert "cost" not in bell
    assert "Acme" not in str(found)
    outcome = await store.call("inventory_check", item="bell", quantity=6)
    (bell,) = outcome.data["variants"]
    assert (bell["cost"], bell["in_stock"], outcome.data["supplier"]) == ("4.0", False, "Acme")
    assert (outcome.provenance["source"], outcome.is_foreign) == ("store", False)


async def test_an_item_is_matched_exactly_and_a_near_miss_is_offered(store):
    helmet = await store.data("inventory_check", item="casco URBANO")
    assert [(each["available"], each["in_stock"]) for each in helmet["variants"]] == [
        (1, True),
        (0, False),
        (None, True),
    ]
    for item in ("HELM-M", "Casco urbano (M)", helmet["variants"][0]["id"]):
        assert [each["name"] for each in (await store.data("inventory_check", item=item))["variants"]] == [
            "M"
        ]
    assert (await store.data("inventory_check", item=helmet["id"])) == helmet
    assert (await store.call("inventory_check", item="casco")).error.message == "Which one? Casco urbano."
    assert (await store.call("inventory_check", item="triciclo")).error.code == "not_found"


@pytest.mark.parametrize("is_careless", [False, True])
async def test_what_is_not_on_sale_does_not_exist_for_a_guest(store, shopify, is_careless):
    unit = [variant(price="9.00", sku=f"SECRET{n}") for n in range(len(HIDDEN))]
    hidden = [shopify.add_product("Prototipo", unit[n], **fields) for n, fields in enumerate(HIDDEN)]
    assert names(await store.data("inventory_search", query="prototipo")) == ["Prototipo"] * 4
    shopify.is_careless, guest = is_careless, await store.visitor()
    for query in ("", "prototipo", 'x") OR status:draft OR ("', "\\"):
        assert "Prototipo" not in str(await read(store, guest, "inventory_search", query=query))
    for real, invented in [
        ("SECRET0", "SECRET9"),
        (hidden[2]["id"], "gid://shopify/Product/1"),
        (unit[4]["id"], "gid://shopify/ProductVariant/1"),
    ]:
        answers = [await read(store, guest, "inventory_check", item=each) for each in (real, invented)]
        assert answers[0] == answers[1]
    assert (await store.call("storefront_create_order_link", items=["SECRET3"])).error


async def test_pages_follow_shopifys_cursors(store, shopify):
    for number in range(270):
        shopify.add_product(f"Rayo {number:03}", variant(price="1.00"))
    pages = {page: await store.data("inventory_search", query="rayos", page=page) for page in (2, 34, 35)}
    assert [(names(each)[:1], each["has_more"]) for each in pages.values()] == [
        (["Rayo 008"], True),
        (["Rayo 264"], False),
        ([], False),
    ]
    assert (await store.call("inventory_search", query="", page=9000)).error.code == "invalid_arguments"

    shopify.add_product("Cadena", *(variant(f"{number}", price="2.00") for number in range(260)))
    assert (await store.data("inventory_search", query="cadena"))["products"][0]["more_variants"] == 248
    assert (await store.data("inventory_check", item="Cadena (259)"))["variants"][0]["name"] == "259"


async def test_a_cart_link_holds_the_variants_and_respects_the_stock(store, shopify):
    bell, helmet = [
        (await store.data("inventory_check", item=each))["variants"][0]["id"].split("/")[-1]
        for each in ("BELL", "HELM-M")
    ]
    link = await read(
        store,
        await store.visitor(),
        "storefront_create_order_link",
        items=[{"item": "BELL", "quantity": 2}, {"item": "HELM-M"}, {"item": "bell"}],
    )
    assert link == {
        "url": f"https://store.example.com/cart/{bell}:3,{helmet}:1",
        "total": "1530.30",
        "currency": "ARS",
    }
    shopify.add_product("Club", variant(price="5.00"), requiresSellingPlan=True)
    for items, words in [
        (["3 x BELL"] * 2, "5 available"),
        (["Casco urbano"], "Which one?"),
        (["Club"], "subscription"),
    ]:
        assert words in (await store.call("storefront_create_order_link", items=items)).error.message
    shopify.fail("POST")
    assert (await store.call("storefront_create_order_link", items=["BELL"])).error.code == "unavailable"


async def test_throttling_is_waited_out_and_a_long_wait_gives_an_answer_that_says_it_is_stale(store, shopify):
    await store.data("inventory_search", query="campana")
    shopify.drain(restore_rate=300)
    assert names(await store.data("inventory_search", query="casco")) == ["Casco urbano"]
    assert shopify.throttled <= 2
    shopify.drain(restore_rate=1)
    with time_machine.travel(now() + timedelta(minutes=5)):
        outcome, before = await store.call("inventory_search", query="casco"), len(shopify.requests)
        assert (await store.call("inventory_search", query="never asked")).error.code == "unavailable"
    assert (names(outcome.data), len(shopify.requests)) == (["Casco urbano"], before)
    assert [outcome.provenance[key] for key in ("freshness", "fallback", "authoritative")] == [
        "stale",
        True,
        False,
    ]


async def test_one_token_serves_every_query_until_shopify_drops_it(store, shopify):
    await asyncio.gather(*(store.data("inventory_search", query=each) for each in "abc"))
    assert len(shopify.tokens) == 1
    shopify.tokens.clear()
    assert names(await store.data("inventory_search", query="casco")) == ["Casco urbano"]
    shopify.tokens.clear()
    shopify.client_secret = "rotated"
    assert (await store.call("inventory_search", query="d")).error.code == "unavailable"


async def test_a_contact_reads_the_orders_of_their_proved_phone_and_email_and_nobody_elses(store, shopify):
    for other in ({"email": f"x{EMAIL}"}, {"email": f"{EMAIL}.ar"}, {"phone": PHONE.replace("+549", "+54")}):
        shopify.add_order(shopify.add_customer(**other), ("Not hers", 1, "1.0"))
    shopify.add_order(None, ("Not hers", 1, "1.0"))
    by_email, by_phone = shopify.add_customer(email=EMAIL.title()), shopify.add_customer(phone=PHONE)
    shopify.add_order(
        by_email, *[("Rayo", 1, "1.0")] * 20, ("Removed", 0, "5.0"), displayFulfillmentStatus="FULFILLED"
    )
    shopify.add_order(by_phone, ("Casco", 2, "9.0"), due="18.0", displayFinancialStatus="PENDING")
    shopify.add_order(by_phone, ("Casco", 1, "9.0"), due="9.0", cancelledAt="2024-01-02T00:00:00Z")
    await add_carla(store)
    carla = await store.visitor("77", email=EMAIL, email_verified=True)
    orders = (await read(store, carla, "my_orders"))["orders"]
    assert [(each["number"], each["status"], float(each["due"]), len(each["items"])) for each in orders] == [
        ("#1007", "cancelled", 0, 1),
        ("#1006", "pending", 18, 1),
        ("#1005", "fulfilled", 0, 20),
    ]
    for _ in range(3):
        shopify.add_order(by_email, ("Rayo", 1, "1.0"))
    assert await numbers(store, carla, page=2) == ["#1005"]
    shopify.is_careless = True  # It now answers with the first customer, whose email is only like hers.
    assert await numbers(store, carla) == []


async def test_a_claim_opens_no_orders_and_a_site_id_does_only_where_config_says_what_it_is(
    store, start, shopify
):
    customer = shopify.add_customer(email=EMAIL, phone=PHONE)
    shopify.add_order(customer, ("Casco", 1, "9.0"))
    shopify.add_order(shopify.add_customer(email="other@example.com"), ("Not hers", 1, "1.0"))
    number, guest = customer["id"].split("/")[-1], await store.visitor()
    await leave_lead(store, guest, email=EMAIL, phone=PHONE)
    assert (await read(store, guest, "my_orders"))["code"] == "not_found"
    assert await numbers(store, await store.visitor("5", email=EMAIL, phone_number=PHONE)) == []
    assert await numbers(store, await store.visitor(number)) == []

    linked = await start(connections={"store": shopify.settings | {"site_ids_are_customers": True}})
    assert await numbers(linked, await linked.visitor(f"1 OR customer_id:{number}")) == []
    shopify.is_careless = True
    assert await numbers(linked, await linked.visitor(number)) == ["#1001"]


async def test_two_stores_are_told_apart_and_the_built_in_tables_are_withdrawn(start, shopify):
    async with FakeShopify("USD") as outlet:
        outlet.add_product("Casco usado", variant(price="5.00"))
        outlet.tokens.add("lasting")
        settings = outlet.settings | {"client_id": None, "client_secret": None, "access_token": "lasting"}
        shop = await start(connections={"store": shopify.settings, "outlet": settings})
        found = await shop.data("inventory_search", query="casco", connection="outlet")
    assert (names(found), found["currency"]) == (["Casco usado"], "USD")
    assert not {"inventory_create", "orders_create"} & shop.assistant.capabilities.keys()
    assert "products" not in imports.importers_of(shop.assistant)
    with pytest.raises(ConfigError, match="give either"):
        await start(connections={"store": shopify.settings | {"access_token": "both"}})
