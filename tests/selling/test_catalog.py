import pytest

from tests.contacts.people import does
from tests.selling.counter import available, furnish, items, listen, order, variant
from tests.shop import member


async def test_a_guest_finds_published_products_despite_typos_and_sees_no_cost_or_supplier(store):
    guest = await store.visitor()
    helmets = (await does(store, guest, "inventory_search", query="cascos urbanso"))["data"]["products"]
    assert [(each["name"], each["price"], each["available"]) for each in helmets[0]["variants"]] == [
        ("M", "1500.00", 1),
        ("L", "1600.00", 3),
    ]
    everything = (await does(store, guest, "inventory_search", query=""))["data"]["products"]
    assert [each["name"] for each in everything] == ["Campana de bronce", "Casco urbano"]
    assert (await does(store, guest, "inventory_search", query="acme"))["data"]["products"] == []
    await does(store, guest, "inventory_check", item="bell")
    for secret in ("Acme", '"cost"', "4.00", "prototipo"):
        assert secret not in store.model.requests[-1]


@pytest.mark.parametrize("capability", ["inventory_check", "storefront_create_order_link"])
async def test_an_unpublished_product_gets_the_answer_of_an_invented_one(store, capability):
    hidden, guest = await store.data("inventory_check", item="SECRET"), await store.visitor()
    answers = [
        await does(
            store, guest, capability, **({"item": item} if "check" in capability else {"items": items(item)})
        )
        for item in ("invented", "SECRET", hidden["id"], hidden["variants"][0]["id"], "Casco prototipo")
    ]
    assert answers[0]["error"]["code"] == "not_found"
    assert answers == answers[:1] * 5


async def test_a_check_says_whether_that_quantity_is_there_and_never_guesses_the_product(store):
    checked = await store.data("inventory_check", item="casco URBANO", quantity=2)
    assert [each["in_stock"] for each in checked["variants"]] == [False, True]
    assert (await variant(store, "Casco urbano (L)"))["sku"] == "HELM-L"
    near = await store.call("orders_create", items=items("campana"))
    assert near.error.message == "Which one? Campana de bronce."
    unclear = await store.call("orders_create", items=items("Casco urbano"))
    assert "Casco urbano (M) [HELM-M]; Casco urbano (L) [HELM-L]" in unclear.error.message


async def test_changing_a_price_asks_nothing_and_deleting_asks(store):
    _, marta = await member(store)
    await does(store, marta, "inventory_search", query="campana")
    changed = await does(store, marta, "inventory_update", item="BELL", price=19.99)
    assert changed["data"]["variants"][0]["price"] == "19.99"
    assert store.assistant.needs_confirmation(store.assistant.capabilities["inventory_delete"])


async def test_an_edit_refuses_a_stale_etag_a_taken_sku_and_one_price_over_different_ones(store):
    etag = (await store.data("inventory_check", item="BELL"))["etag"]
    await store.data("orders_create", items=items())
    await store.data("inventory_update", item="BELL", name="Timbre", ifMatch=etag)
    assert (
        await store.call("inventory_update", item="BELL", price=1, ifMatch=etag)
    ).code == "precondition_failed"
    assert (
        "Casco urbano (M)" in (await store.call("inventory_update", item="BELL", sku="helm-m")).error.message
    )
    assert (await store.call("inventory_update", item="Casco urbano", price=1)).code == "refused"
    assert (await store.call("inventory_create", name="TIMBRE", price=1)).code == "refused"
    assert (await store.call("inventory_update", item="BELL", price="1.005")).code == "invalid_arguments"
    assert (await store.data("inventory_search", query="timbres"))["products"][0]["name"] == "Timbre"
    assert (await store.data("inventory_search", query="campana"))["products"] == []


@pytest.mark.both_databases
async def test_a_count_of_the_shelf_keeps_what_open_orders_hold(store):
    await store.data("orders_create", items=items("BELL", 2))
    await store.data("inventory_adjust", item="BELL", count=4)
    assert await available(store, "BELL") == 2
    assert (await store.call("inventory_adjust", item="BELL", change=-5)).code == "refused"
    low = await store.data("inventory_list", available_at_most=1)
    assert [each["name"] for each in low["products"]] == ["Casco urbano"]
    await store.data("orders_fulfil", order_id="#1001")
    assert ((await variant(store, "BELL"))["stock"], await available(store, "BELL")) == (2, 2)
    await store.data("inventory_adjust", item="BELL", unlimited=True)
    assert (await store.data("orders_create", items=items("BELL", 99)))["status"] == "confirmed"


async def test_a_deleted_product_stays_in_its_orders_and_cannot_be_deleted_while_one_holds_it(store):
    id = (await store.data("inventory_check", item="BELL"))["id"]
    await store.data("orders_create", items=items())
    assert (await store.call("inventory_delete", id=id)).code == "refused"
    await store.data("orders_fulfil", order_id="1001")
    await store.data("inventory_delete", id=id)
    assert (await store.data("inventory_search", query="campana"))["products"] == []
    assert (await order(store))["items"][0]["name"] == "Campana de bronce"
    assert (await store.data("orders_cancel", order_id="1001"))["status"] == "cancelled"


async def test_lists_come_in_pages_and_by_category(shop):
    for number in range(10):
        await shop.data("inventory_create", name=f"Luz {number}", price=1, category="Iluminación")
    first, second = [await shop.data("inventory_search", query="luces", page=page) for page in (1, 2)]
    assert (first["has_more"], second["has_more"]) == (True, False)
    assert len({each["id"] for each in first["products"] + second["products"]}) == 10
    assert len((await shop.data("inventory_list", category="iluminacion"))["products"]) == 10
    assert await shop.data("inventory_categories") == [{"name": "Iluminación", "products": 10}]


async def test_with_no_model_a_guest_orders_by_typing_names(start):
    guest = await (await furnish(await start(scripted=False))).visitor()
    assert "Casco urbano" in (await guest.say("/inventory_search casco")).text
    reply = (await guest.say("/storefront_create_order_link 2 x campana de bronce, casco urbano L")).text
    assert "1,620.20" in reply and "/order/shop/" in reply


async def test_a_cost_can_be_zero_or_unknown(store):
    for given, kept in ((0, "0.00"), ("", None)):
        await store.data("inventory_update", item="BELL", cost=given)
        assert (await variant(store, "BELL"))["cost"] == kept
    assert (await store.call("inventory_update", item="BELL", price="")).code == "invalid_arguments"


async def test_an_unpublished_product_goes_by_its_name_in_refusals_and_events(store):
    taken = await store.call("inventory_update", item="BELL", sku="SECRET")
    assert taken.error.message == "That SKU belongs to Casco prototipo."
    await store.data("inventory_adjust", item="SECRET", count=1)
    heard = listen(store)
    await store.data("orders_create", items=items("SECRET"))
    assert [each.data["name"] for each in heard if each.kind == "product.sold_out"] == ["Casco prototipo"]
