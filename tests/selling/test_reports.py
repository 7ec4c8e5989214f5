from datetime import UTC, datetime, timedelta
from decimal import Decimal

import pytest
import time_machine
from genai_prices import Usage, calc_price

from assistants.capabilities.reports.usage import ROLL_UP, usage_days
from gateway import spend
from gateway.clock import now
from gateway.conversations.history import turns
from gateway.db import Db
from gateway.jobs.queue import jobs
from tests.appointments import salon
from tests.contacts.people import add_carla, does, leave_lead
from tests.panel.people import signed_in
from tests.selling.counter import buy, furnish, items
from tests.shop import owner
from tiergate.testing.model import use


@pytest.mark.both_databases
async def test_sales_fall_on_the_businesss_own_days_across_a_change_of_the_clocks(start):
    store = await furnish(await start(timezone="America/Santiago"))
    carla = await add_carla(store)
    # Chile's 8 September 2030 has no midnight: it begins at 04:00 UTC and ends at 03:00 UTC.
    for day, hour, minute in ((8, 3, 59), (8, 4, 0), (9, 2, 59), (9, 3, 0)):
        with time_machine.travel(datetime(2030, 9, day, hour, minute, tzinfo=UTC)):
            await store.data("orders_create", items=items(), contact_id=carla)
    report = await store.data("reports_sales", since="2030-09-07", until="2030-09-10", daily=True)
    assert [(each["date"][-2:], each["orders"], each["sales"]) for each in report["days"]] == [
        ("07", 1, "10.10"),
        ("08", 2, "20.20"),
        ("09", 1, "10.10"),
        ("10", 0, "0.00"),
    ]
    assert (await store.data("reports_sales", since="2030-09-08", until="2030-09-08"))["orders"] == 2
    assert len((await store.data("orders_list", since="2030-09-08", until="2030-09-08"))["orders"]) == 2


@pytest.mark.both_databases
async def test_sales_leave_out_quotes_unpaid_web_orders_and_cancellations(store, carla):
    await store.data("orders_create", items=items("HELM-L", 2) + items(), contact_id=carla, discount="10.10")
    payment = await store.data("payments_record", method="card", order_id="1001", amount=3000)
    await store.data("payments_refund", payment_id=payment["id"], amount=100)
    await store.data("payments_charge", contact_id=carla, amount=50, description="Repair")
    await store.data("orders_quote", items=items(), contact_id=carla)
    await store.data("orders_cancel", order_id=(await store.data("orders_create", items=items()))["id"])
    await buy(store)
    report = await store.data("reports_sales")
    figures = [report[name] for name in ("orders", "sales", "collected", "refunded", "owed_now", "days")]
    assert figures == [1, "3150.00", "3000.00", "100.00", "260.10", []]
    assert report["top_products"][0] == {"name": "Casco urbano (L)", "quantity": 2, "total": "3200.00"}
    assert report["methods"] == [{"method": "card", "total": "3000.00"}]


@pytest.mark.both_databases
async def test_bookings_are_counted_on_the_day_they_start(start):
    with time_machine.travel(salon.NOW):
        shop = await salon.furnish(await start(), "Maya")
        booked = [await salon.book(shop, salon.TUESDAY, time) for time in ("09:00", "10:00", "11:00")]
        await shop.data("appointments_cancel", id=booked[0]["id"])
        report = await shop.data("reports_bookings", since=salon.MONDAY, until=salon.TUESDAY, daily=True)
    assert (report["bookings"], report["cancelled"], [each["count"] for each in report["days"]]) == (
        2,
        1,
        [0, 2],
    )
    assert report["services"] + report["resources"] == [
        {"name": "Haircut", "count": 2},
        {"name": "Maya", "count": 2},
    ]


@pytest.mark.both_databases
async def test_a_lead_still_counts_once_accepted_and_staffs_own_contacts_and_chats_do_not(store, carla):
    guest = await store.visitor()
    lead = await leave_lead(store, guest)
    await guest.say("Thanks")
    await does(store, await store.visitor(), "handoff_request")
    await (await owner(store)).say("Hello")
    await buy(store)
    await store.data("contacts_accept", id=lead)
    await store.data("orders_create", items=items(), contact_id=lead)
    leads = await store.data("reports_leads", daily=True)
    assert (leads["leads"], leads["accepted"], leads["bought_or_booked"], len(leads["days"])) == (2, 1, 1, 30)
    chats = await store.data("reports_conversations", daily=True)
    assert (chats["conversations"], chats["turns"], chats["waiting_now"]) == (2, 3, 1)
    assert chats["channels"] == [{"name": "widget", "count": 2}]


@pytest.mark.both_databases
async def test_spend_prices_the_tokens_of_each_turn(shop):
    guest = await shop.visitor()
    for text in ("Hello", "Again"):
        await guest.say(text)
    report = await shop.data("reports_spend", daily=True)
    (model,) = report["models"]
    cached = {kind: model[kind] for kind in ("cache_read_tokens", "cache_write_tokens")}
    usage = Usage(
        input_tokens=model["input_tokens"] + sum(cached.values()),
        output_tokens=model["output_tokens"],
        **cached,
    )
    assert model["turns"] == 2 and all(cached.values())
    assert Decimal(report["cost"]) == round(calc_price(usage, model["name"]).total_price, 4) > 0
    assert sum(Decimal(each["cost"]) for each in report["days"]) == Decimal(report["cost"])


def test_a_model_with_no_known_price_costs_nothing_known():
    assert spend.cost_of("a-model-of-our-own", 1, 1, 1, 1) is None


@pytest.mark.parametrize(
    "period",
    [
        {"since": "2030-01-02", "until": "2030-01-01"},
        {"since": "2000-01-01"},
        {"until": "0001-01-01"},
        {"since": "9999-12-31"},
    ],
)
async def test_a_backward_or_endless_period_is_refused(shop, period):
    assert (await shop.call("reports_sales", **period)).code == "invalid_arguments"


async def roll_up(shop):
    await shop.assistant.write(lambda db: db.update_where(jobs, jobs.c.kind == ROLL_UP.name, run_at=now()))
    await shop.settle()


@pytest.mark.both_databases
async def test_days_read_the_same_once_rolled_up_and_a_returning_customer_counts_once(shop):
    def on(day):
        return time_machine.travel(datetime(2030, 5, day, 15, tzinfo=UTC))

    async def reports(since):
        period = {"since": f"2030-05-0{since}", "until": "2030-05-06", "daily": True}
        return [await shop.data(f"reports_{name}", **period) for name in ("conversations", "spend")]

    with on(1):
        regular = await shop.visitor()
    for day in (1, 3, 3, 6):
        with on(day):
            await regular.say("Hello")
            await (await shop.visitor()).say("Hello")

    with on(6):
        await shop.assistant.write(Db.delete, usage_days)
        counted = [await reports(since) for since in (1, 2, 3, 4)]
        assert [(each["conversations"], each["turns"]) for each, _ in counted] == [
            (5, 8),
            (4, 6),
            (4, 6),
            (2, 2),
        ]
        assert [each["count"] for each in counted[0][0]["days"]] == [2, 0, 3, 0, 0, 2]

        await roll_up(shop)
        await shop.assistant.write(Db.delete, turns, turns.c.created_at < datetime(2030, 5, 3, tzinfo=UTC))
        assert [await reports(since) for since in (1, 2, 3, 4)] == counted


async def test_an_owners_preview_is_no_customers_conversation(shop):
    await (await signed_in(shop)).say("Hello", "audiences/guest")
    assert (await shop.data("reports_conversations"))["conversations"] == 0


@pytest.mark.both_databases
@pytest.mark.parametrize("zone", ["America/Lima", "Asia/Tokyo"])
async def test_a_change_of_time_zone_loses_no_turn_and_counts_none_twice(start, zone):
    shop = await start(timezone="UTC")
    for day, hour in ((1, 22), (2, 2)):
        with time_machine.travel(datetime(2030, 5, day, hour, tzinfo=UTC)):
            await (await shop.visitor()).say("Hello")
            await roll_up(shop)

    moved = await start(timezone=zone)
    for day in (2, 5):  # Counted on the spot, and then by the job.
        with time_machine.travel(datetime(2030, 5, day, 12, tzinfo=UTC)):
            await roll_up(moved)
            report = await moved.data("reports_conversations", since="2030-05-01")
            assert (report["turns"], report["conversations"]) == (2, 2)


@pytest.mark.both_databases
async def test_a_handoff_counts_when_its_turn_began_before_midnight(start):
    shop, midnight = await start(timezone="UTC"), datetime(2030, 5, 2, tzinfo=UTC)
    with time_machine.travel(midnight):
        shop.model.script(use("handoff_request"))
        await (await shop.visitor()).say("A person, please")
        await shop.assistant.write(Db.update_where, turns, created_at=midnight - timedelta(seconds=1))
        assert (await shop.data("reports_handoffs"))["handoffs"] == 1
