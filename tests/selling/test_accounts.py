import asyncio
import random
from collections import Counter
from datetime import timedelta
from decimal import Decimal

import pytest
import time_machine

from assistants.capabilities.accounts import books
from assistants.capabilities.accounts.tables import allocations, charges, payments
from assistants.capabilities.orders.contact_data import CONTACT_DATA
from assistants.capabilities.payments.settling import Receipt, settle
from gateway.clock import now
from tests.contacts.people import PHONE, add_carla, does, tables_holding, told
from tests.selling.counter import available, balance, buy, furnish, items, listen, opened, order, submit
from tests.shop import member
from tiergate.testing.model import use


async def signed_in(shop, sub):
    """A customer of the site, and their contact's id."""
    visitor = await shop.visitor(sub, name=sub)
    await does(shop, visitor, "my_balance")
    return visitor, (await shop.data("contacts_search", query=sub))["contacts"][0]["id"]


async def pay(shop, **what):
    return await shop.data("payments_record", **{"method": "cash"} | what)


async def test_with_orders_but_no_payments_granted_a_contact_has_their_own_balance_and_orders_only(start):
    store = await furnish(
        await start(scopes=["inventory:read", "orders:*"], payments={"instructions": "In cash"})
    )
    (ines, ines_id), (otto, _) = await signed_in(store, "ines"), await signed_in(store, "otto")
    await store.data("orders_create", items=items("BELL", 3), contact_id=ines_id, staff_note="Slow payer")
    own = (await does(store, ines, "my_balance"))["data"]
    assert (own["balance"], own["how_to_pay"], own["unpaid"][0]["description"]) == (
        "30.30",
        "In cash",
        "#1001",
    )
    assert (await does(store, ines, "my_orders"))["data"]["orders"][0]["due"] == "30.30"
    assert "Slow payer" not in store.model.requests[-1]
    assert (await does(store, otto, "my_balance"))["data"]["balance"] == "0.00"
    assert (await does(store, otto, "my_orders"))["data"]["orders"] == []
    for speaker, capability in (
        (otto, "orders_get"),
        (ines, "my_payment_link"),
        (await store.visitor(), "my_balance"),
    ):
        assert (await does(store, speaker, capability))["error"]["code"] == "not_found"


@pytest.mark.both_databases
async def test_a_payment_on_account_pays_the_oldest_first_and_its_rest_pays_the_next_order(store, carla):
    await store.data("payments_charge", contact_id=carla, amount=5, description="Repair")
    await store.data("orders_create", items=items(), contact_id=carla)
    assert (await pay(store, contact_id=carla, amount=8))["balance"] == "7.10"
    assert [each["due"] for each in (await store.data("orders_list", unpaid=True))["orders"]] == ["7.10"]
    assert (await pay(store, contact_id=carla, amount=10))["balance"] == "-2.90"
    assert len((await store.data("payments_list", order_id="1001"))["payments"]) == 2
    assert (await store.data("payments_debtors", in_credit=True))["total"] == "-2.90"
    assert (await store.data("orders_create", items=items(), contact_id=carla))["due"] == "7.20"
    assert (await store.data("payments_debtors"))["balances"] == [
        {"contact_id": carla, "name": "Carla Ruiz", "balance": "7.20"}
    ]


@pytest.mark.parametrize("steps", [("refund", "cancel"), ("cancel", "refund"), ("refund",)])
async def test_a_refund_leaves_no_debt_and_no_credit_whether_or_when_the_order_is_cancelled(
    store, carla, steps
):
    await store.data("orders_create", items=items(), contact_id=carla, fulfilled=True)
    payment = await pay(store, order_id="1001")
    for step in steps:
        if step == "refund":
            await store.data("payments_refund", payment_id=payment["id"], amount="10.10")
        else:
            await store.data("orders_cancel", order_id="1001")
    after = await order(store)
    assert (await balance(store, carla), after["due"], after["refunded"]) == ("0.00", "0.00", "10.10")
    assert await available(store, "BELL") == (5 if "cancel" in steps else 4)


async def test_refunding_a_cancelled_order_does_not_forgive_another_that_its_credit_went_to(store, carla):
    for _ in range(2):
        await store.data("orders_create", items=items(), contact_id=carla)
    payment = await pay(store, order_id="1001")
    await store.data("orders_cancel", order_id="1001")
    assert (await order(store, "1002"))["due"] == "0.00"
    assert (await store.data("payments_refund", payment_id=payment["id"], amount="10.10"))[
        "balance"
    ] == "10.10"


@pytest.mark.both_databases
async def test_refunds_at_once_never_exceed_the_payment_nor_payments_the_order(store):
    await store.data("orders_create", items=items())
    paid = await asyncio.gather(
        *(store.call("payments_record", method="cash", order_id="1001") for _ in range(10))
    )
    (payment,) = [each.data for each in paid if not each.error]
    await asyncio.gather(
        *(store.call("payments_refund", payment_id=payment["id"], amount=3) for _ in range(10))
    )
    detail = await store.data("payments_get", payment_id=payment["id"])
    assert (detail["refunded"], len(detail["refunds"])) == ("9.00", 3)


@pytest.mark.both_databases
async def test_a_providers_payment_told_ten_times_settles_once(store):
    await buy(store)
    heard, receipt = listen(store), Receipt(1010, "card_provider", "pi_1", (await order(store))["id"])
    settled = await asyncio.gather(*(store.assistant.write(settle, receipt) for _ in range(10)))
    (payment,) = filter(None, settled)
    assert [each.data["amount"] for each in heard if each.kind == "payment.confirmed"] == ["10.10"]
    assert (await order(store))["status"] == "confirmed"
    assert (await store.call("payments_void", id=payment.id)).code == "refused"


async def test_money_that_arrives_for_a_cancelled_order_is_kept_as_credit_and_reported(store, carla):
    id = (await store.data("orders_create", items=items(), contact_id=carla))["id"]
    await store.data("orders_cancel", order_id=id)
    await store.assistant.write(settle, Receipt(1010, "card_provider", "pi_1", id))
    assert await balance(store, carla) == "-10.10"
    assert "may need a refund" in (await told(store))[0]


async def test_a_mistaken_payment_is_refused_or_can_be_voided(store, carla):
    await store.data("orders_create", items=items(), contact_id=carla)
    first = await pay(store, order_id="1001", amount=5, reference="A-1")
    for wrong in ({"amount": 5, "reference": "A-1"}, {"amount": 6}, {"contact_id": "ct_other"}):
        assert (await store.call("payments_record", method="cash", order_id="1001", **wrong)).error
    assert await store.data("payments_void", id=first["id"]) == {"balance": "10.10"}
    (charge,) = (await store.data("payments_charges", contact_id=carla))["charges"]
    assert "Cancel the order" in (await store.call("payments_void", id=charge["id"])).error.message


async def test_a_refund_and_a_cancellation_ask_first_and_say_whose_money_it_is(store, carla):
    id = (await store.data("orders_create", items=items(), contact_id=carla))["id"]
    payment, (_, marta) = await pay(store, order_id=id), await member(store)
    for call in (
        use("payments_refund", payment_id=payment["id"], amount=4),
        use("orders_cancel", order_id=id),
    ):
        store.model.script(call)
        question = (await marta.say("Please")).confirmation["text"]
        assert "#1001" in question and "10.10" in question and "Carla Ruiz" in question
    assert (await order(store))["paid"] == "10.10"


async def test_a_quote_keeps_its_prices_reserves_nothing_and_becomes_an_order_when_accepted(store, carla):
    heard = listen(store)
    wanted = items("HELM-L", 2) + items("Delivery", price=50, extra=True)
    quote = await store.data("orders_quote", items=wanted, contact_id=carla, discount=250)
    await store.data("inventory_update", item="HELM-L", price=9999)
    assert (quote["total"], await available(store, "HELM-L"), await balance(store, carla)) == (
        "3000.00",
        3,
        "0.00",
    )
    assert "Quote #1001" in (await opened(store, quote["url"])).text
    assert "Order #1001" in (await submit(store, quote["url"], "accept")).text
    assert (await available(store, "HELM-L"), await balance(store, carla)) == (1, "3000.00")
    assert [each.kind for each in heard] == ["quote.issued", "order.created", "order.confirmed"]
    await submit(store, quote["url"], "cancel")
    assert (await order(store))["status"] == "confirmed"


async def test_a_quote_past_its_date_cannot_be_accepted_even_before_its_job_has_run(store, carla):
    quote = await store.data("orders_quote", items=items(), contact_id=carla, valid_days=1)
    with time_machine.travel(now() + timedelta(days=2)):
        assert "expired" in (await submit(store, quote["url"], "accept", total="1010")).text
    assert await balance(store, carla) == "0.00"


async def test_changing_a_paid_order_moves_stock_and_money_and_keeps_agreed_prices(store, carla):
    etag = (await store.data("orders_create", items=items("BELL", 3), contact_id=carla))["etag"]
    await pay(store, order_id="1001")
    await store.data("inventory_update", item="BELL", price=99)
    assert (await store.call("orders_update", order_id="1001", items=items("BELL", 6))).code == "refused"
    await store.data("orders_update", order_id="1001", items=items("BELL", 1), ifMatch=etag)
    assert (await available(store, "BELL"), await balance(store, carla)) == (4, "-20.20")
    assert (await store.call("orders_fulfil", order_id="1001", ifMatch=etag)).code == "precondition_failed"
    grown = await store.data("orders_update", order_id="1001", items=items("BELL", 5))
    assert (grown["due"], await available(store, "BELL")) == ("20.20", 0)


async def test_a_payment_link_follows_the_balance_and_ends_after_a_week(store):
    ines, id = await signed_in(store, "ines")
    assert (await does(store, ines, "my_payment_link"))["error"]["message"] == "Nothing is left to pay."
    await store.data("payments_charge", contact_id=id, amount=40, description="<b>Repair</b>")
    url = (await does(store, ines, "my_payment_link"))["data"]["url"]
    deposit = (await store.data("payments_create_link", contact_id=id, amount=15))["url"]
    await pay(store, contact_id=id, amount=15)
    page = (await opened(store, url)).text
    assert "25.00" in page and "<b>Repair</b>" in page and "TEST.BIKES" in page
    assert "Nothing is left" in (await opened(store, deposit)).text
    with time_machine.travel(now() + timedelta(days=8)):
        assert (await opened(store, url)).status == 404


@pytest.mark.both_databases
async def test_erasing_a_contact_keeps_the_totals_and_nothing_about_them(store, carla):
    wanted = items() + items("Engraving for Zoraida", price=1, extra=True)
    await store.data("orders_create", items=wanted, contact_id=carla, staff_note="Zoraida is tall")
    await store.data("payments_charge", contact_id=carla, amount=5, description="Zoraida's wheel")
    payment = await pay(store, order_id="1001", reference="Zoraida-1", note="From Zoraida")
    await store.data("payments_refund", payment_id=payment["id"], amount=1, reason="Zoraida asked")
    url = (await store.data("payments_create_link", contact_id=carla))["url"]
    assert str(await store.data("contacts_export", id=carla)).count("Zoraida") == 6
    before = await store.data("reports_sales")
    await store.data("contacts_erase", id=carla)
    assert await store.data("reports_sales") == before | {"owed_now": "0.00"}
    ours = {"orders", "order_lines", "charges", "payments", "refunds", "payment_links"}
    assert not ours & {name for name, _ in await tables_holding(store, "Zoraida", carla)}
    assert (await opened(store, url)).status == 404


async def test_merging_joins_two_accounts_and_voids_the_leads_payment_link(store, carla):
    await pay(store, contact_id=carla, amount=4)
    await buy(store)
    lead = (await order(store))["contact_id"]
    url = (await store.data("payments_create_link", contact_id=lead))["url"]
    await store.data("contacts_merge", id=lead, into_id=carla)
    assert ((await order(store))["due"], await balance(store, carla)) == ("6.10", "6.10")
    assert (await opened(store, url)).status == 404


async def test_a_claimed_order_moves_alone_with_its_payment(store, carla):
    await buy(store, phone=PHONE)
    lead = (await order(store))["contact_id"]
    await pay(store, order_id="1001", amount=4)
    await store.data("payments_charge", contact_id=lead, amount=99, description="Not hers")
    (claimable,) = await store.assistant.read(lambda db: list(CONTACT_DATA.claimables.of(db, lead)))
    await store.assistant.write(CONTACT_DATA.claimables.move, claimable.id, carla)
    assert (await balance(store, carla), await balance(store, lead)) == ("6.10", "99.00")


@pytest.mark.both_databases
async def test_after_any_mix_of_sales_payments_and_undoings_the_books_add_up(store, carla):
    chance, numbers, paid = random.Random(7), ["1001"], ["pay_none"]
    people = [carla, await add_carla(store, name="Otto", phone=None, email="otto@example.com")]
    await store.data("inventory_adjust", item="BELL", count=1000)

    def step():
        who, number, amount = chance.choice(people), chance.choice(numbers), chance.randint(1, 25)
        some = items("BELL", chance.randint(1, 3))
        return chance.choice(
            [
                ("orders_create", {"items": some, "contact_id": who}),
                ("orders_quote", {"items": some, "contact_id": who}),
                ("orders_update", {"items": some, "order_id": number}),
                (chance.choice(["orders_cancel", "orders_fulfil"]), {"order_id": number}),
                ("payments_record", {"method": "cash", "order_id": number, "amount": amount}),
                ("payments_record", {"method": "cash", "contact_id": who, "amount": amount}),
                ("payments_refund", {"payment_id": chance.choice(paid), "amount": chance.randint(1, 9)}),
                ("payments_void", {"id": chance.choice(paid)}),
            ]
        )

    for _ in range(200):
        name, arguments = step()
        outcome = await store.call(name, **arguments)
        assert not outcome.error or outcome.code in ("refused", "not_found"), name
        if not outcome.error and name in ("orders_create", "orders_quote", "payments_record"):
            (paid if name == "payments_record" else numbers).append(outcome.data["id"])

    def audit(db):
        charged, received = db.all(db.select(charges)), db.all(db.select(payments))
        allocated = Counter()
        for each in db.all(db.select(allocations)):
            allocated.update({each.charge_id: each.amount, each.payment_id: each.amount})
        assert all(each.paid == allocated[each.id] for each in charged)
        assert all(each.amount == each.refunded + each.unused + allocated[each.id] for each in received)
        for id in people:
            owed = sum(each.amount for each in charged if each.contact_id == id and not each.voided_at)
            kept = sum(each.amount - each.refunded for each in received if each.contact_id == id)
            assert books.balance(db, id) == owed - kept

    await store.assistant.read(audit)
    orders = [await order(store, each) for each in numbers[1:]]
    sold = sum(
        each["items"][0]["quantity"] for each in orders if each["status"] in ("confirmed", "fulfilled")
    )
    assert await available(store, "BELL") == 1000 - sold < 1000
    assert all(0 <= Decimal(each["due"]) <= Decimal(each["total"]) for each in orders)


async def test_a_payment_for_an_order_pays_it_before_older_credit_so_its_refund_keeps_that_credit(
    store, carla
):
    await store.data("payments_record", method="cash", contact_id=carla, amount=300)
    await store.data("orders_quote", items=items("HELM-M"), contact_id=carla)
    payment = await store.data("payments_record", method="card", order_id="1001")
    refunded = await store.data("payments_refund", payment_id=payment["id"], amount=1500)
    assert (payment["balance"], refunded["balance"]) == ("-300.00", "-300.00")


async def test_a_counter_sale_that_is_lowered_and_raised_again_stays_paid(store):
    await store.data("orders_create", items=items("HELM-M"))
    await store.data("payments_record", method="cash", order_id="1001")
    await store.data("orders_update", order_id="1001", discount=200)
    changed = await store.data("orders_update", order_id="1001", discount=0)
    assert (changed["paid"], changed["due"]) == ("1500.00", "0.00")
