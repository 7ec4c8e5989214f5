"""Nothing is half loaded: not after an error, a clash, an interruption or a crash."""

import asyncio
import signal
import subprocess
import sys
from dataclasses import replace
from datetime import timedelta
from functools import partial
from pathlib import Path

import pytest
import sqlalchemy as sa
import time_machine

from assistants.capabilities.imports import importers_of, load, loading
from assistants.capabilities.imports.resting import write_and_rest
from gateway import search
from gateway.clock import now
from gateway.db import Db
from gateway.errors import Refused
from gateway.identity import contacts
from gateway.notices import notices
from gateway.policy import Tier
from gateway.store.schema import metadata
from tests.imports.shell import loaded
from tests.selling.counter import balance, items, variant
from tests.shop import eventually

pytestmark = pytest.mark.both_databases

ROWS = range(300)  # More than a first batch.
TABLES = (
    *("contacts", "contact_identities", "contact_tags", "contact_notes", "products", "product_variants"),
    *("appointments", "appointment_services", "appointment_resources", "charges", "payments"),
    *("imports", "import_trails"),
)
# What was there, and a file that changes it in its first batch and adds many rows.
SHEETS = {
    "contacts": (
        "Name,Email,Tags\nAda,ada@example.com,club",
        "Name,Email,Phone,Tags,Notes\nAda Paz,ada@example.com,+12025550111,vip,Tall\n"
        + "".join(f"Person {n},p{n}@example.com,,new,Hello\n" for n in ROWS),
    ),
    "products": (
        "Name,SKU,Price,Stock,Tags\nBell,B-1,5,3,brass",
        "Name,Size,SKU,Price,Stock,Tags,Published\nBig bell,,B-1,6,9,steel,no\nBig bell,L,B-2,7,1,,\n"
        + "".join(f"Thing {n},,T-{n},1,5,,\n" for n in ROWS),
    ),
    "appointments": (
        "Date,Time,Service,Client\n2090-01-01,10:00,Cut,Ada\n2090-01-01,11:00,Cut,Bo",
        "Date,Time,Service,Staff,Client,Status\n2090-01-01,10:00,Cut,Maya,Ada,cancelled\n"
        + "".join(f"{2091 + n // 12}-{n % 12 + 1}-20,10:00,Dye,Maya,Person {n},\n" for n in ROWS),
    ),
    "balances": (
        "Name,Email,Balance\nAda,ada@example.com,50\nBo,bo@example.com,-20",
        "Name,Email,Balance\nAda,ada@example.com,-7\nBo,bo@example.com,9\n"
        + "".join(f"Person {n},p{n}@example.com,100\n" for n in ROWS),
    ),
}


async def snapshot(shop):
    """Without what an undoing renews: the times of changes, and the ids of opening balances and search entries."""

    def read(db):
        found = {}
        for table in map(metadata.tables.get, TABLES):
            renewed = ("id", "created_at") if table.name in ("charges", "payments") else ("updated_at",)
            columns = [each for each in table.c if each.name not in renewed]
            found[table.name] = sorted(map(repr, db.all(sa.select(*columns))))
        words = "SELECT e.key, p.term, p.floor FROM search_postings p LEFT JOIN search_entries e ON e.id = p.entry_id"
        return found | {"search": sorted(map(repr, db.all(sa.text(words))))}

    return await shop.assistant.read(read)


async def load_with(shop, kind, *, meanwhile=None, fails=True, sheet=None):
    """After the first batch, `meanwhile` runs and the next batch fails."""
    importer, paused = importers_of(shop.assistant)[kind], []

    def write(db, changes):
        trail = importer.write(db, changes)
        if paused and fails:
            raise OverflowError
        return trail

    async def pausing(assistant, work):
        result = await write_and_rest(assistant, work)
        if not paused:
            paused.append(True)
            if meanwhile:
                await meanwhile()
        return result

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(loading, "write_and_rest", pausing)
        return await load(
            shop.assistant, replace(importer, write=write), (sheet or SHEETS[kind][1]).encode(), {}
        )


async def fail(shop, kind, meanwhile=None, sheet=None):
    with pytest.raises(Refused, match="nothing of it was kept") as refused:
        await load_with(shop, kind, meanwhile=meanwhile, sheet=sheet)
    assert isinstance(refused.value.__cause__, OverflowError)


async def contact_of(shop, email):
    return await shop.assistant.read(contacts.holder, "email", email)


@pytest.mark.parametrize("kind", SHEETS)
async def test_an_error_in_a_late_batch_leaves_everything_as_it_was(shop, kind):
    await loaded(shop, kind, SHEETS[kind][0])
    before, halfway = await snapshot(shop), []

    async def look():
        halfway.append(await snapshot(shop))

    await fail(shop, kind, look)
    assert halfway != [before]
    assert await snapshot(shop) == before
    assert (await loaded(shop, kind, SHEETS[kind][1])).new == len(ROWS)


async def test_a_row_that_becomes_impossible_meanwhile_is_named_and_the_rest_is_undone(shop):
    async def take_its_sku():
        await shop.data("inventory_create", name="Horn", price=3, sku="T-299")

    report = await load_with(shop, "products", meanwhile=take_its_sku, fails=False)
    assert ([each.row for each in report.problems], report.is_loaded) == ([303], False)
    assert [each["name"] for each in (await shop.data("inventory_list"))["products"]] == ["Horn"]


async def test_a_payment_made_meanwhile_is_kept_and_so_is_its_contact(shop):
    await loaded(shop, "balances", "Name,Email,Balance\nBo,bo@example.com,50")

    async def pay():
        for email in ("p0@example.com", "bo@example.com"):
            await shop.data(
                "payments_record", method="cash", contact_id=await contact_of(shop, email), amount=5
            )

    await fail(shop, "balances", pay)
    [id] = await shop.assistant.read(search.search, contacts.SEARCHED, "person", Tier.STAFF)
    assert (await balance(shop, id), await balance(shop, await contact_of(shop, "bo@example.com"))) == (
        "-5.00",
        "45.00",
    )


async def test_a_product_ordered_meanwhile_stays_and_so_does_a_price_that_someone_set(shop):
    await loaded(shop, "products", SHEETS["products"][0])

    async def work():
        await shop.data("orders_create", items=items("T-0"))
        await shop.data("inventory_update", item="B-1", price=8)

    await fail(shop, "products", work)
    left = (await shop.data("inventory_list"))["products"]
    assert [(each["name"], one["price"], one["stock"]) for each in left for one in each["variants"]] == [
        ("Bell", "8.00", 3),
        ("Thing 0", "1.00", 5),
    ]
    assert (await shop.data("inventory_search", query="thing"))["products"]


async def test_a_charge_that_the_file_cancelled_is_owed_again_and_a_booking_charged_meanwhile_stays(shop):
    async def charge(date):
        booking = (await shop.data("appointments_list", date=date))["appointments"][0]
        await shop.data("appointments_charge", id=booking["id"], amount=10)
        return booking["contact_id"]

    await loaded(shop, "appointments", SHEETS["appointments"][0])
    ada = await charge("2090-01-01")
    await fail(shop, "appointments", lambda: charge("2091-01-20"))
    [kept] = (await shop.data("appointments_list", date="2091-01-20"))["appointments"]
    assert (kept["service"], kept["resource"], kept["customer"]) == ("Dye", "Maya", "Person 0")
    assert await balance(shop, ada) == "10.00"


async def test_products_that_were_sold_quoted_counted_or_edited_meanwhile_stay(shop):
    async def work():
        sold = await shop.data("orders_create", items=items("T-0"))
        await shop.data("orders_fulfil", order_id=sold["id"])
        await shop.data(
            "orders_quote",
            items=items("T-1"),
            contact_id=(await shop.data("contacts_upsert", name="Bo"))["id"],
        )
        await shop.data("inventory_adjust", item="T-2", count=40)
        await shop.data("inventory_update", item="T-3", description="Hand made")

    await fail(shop, "products", work)
    left = (await shop.data("inventory_search", query="thing"))["products"]
    assert sorted(each["name"] for each in left) == [f"Thing {n}" for n in range(4)]


async def test_a_product_from_before_outlives_an_undoing_though_its_own_variant_was_deleted(shop):
    await loaded(shop, "products", SHEETS["products"][0])
    old = await variant(shop, "B-1")
    await fail(shop, "products", lambda: shop.data("inventory_delete", id=old["id"]))
    assert [each["name"] for each in (await shop.data("inventory_list"))["products"]] == ["Bell"]


async def test_a_count_that_orders_rely_on_stays_and_a_name_keeps_its_key(shop):
    await loaded(shop, "products", SHEETS["products"][0])

    async def work():
        await shop.data("orders_create", items=[{"item": "B-1", "quantity": 8}])
        await shop.data("inventory_update", item="B-1", name="BIG BELL")

    await fail(shop, "products", work)
    assert (await variant(shop, "Big bell"))["stock"] == 9


async def test_a_booking_that_the_file_cancelled_stays_so_if_its_time_was_given_away(shop):
    soon = (now() + timedelta(days=30)).date().isoformat()
    header = "Date,Time,Service,Client,Status\n"
    await loaded(shop, "appointments", f"{header}{soon},10:00,Cut,Ada,")
    [ada] = (await shop.data("appointments_list", date=soon))["appointments"]
    await shop.data("appointments_charge", id=ada["id"], amount=10)
    sheet = f"{header}{soon},10:00,Cut,Ada,cancelled\n" + "".join(
        f"{2091 + n // 12}-{n % 12 + 1}-20,10:00,Cut,Cy,\n" for n in ROWS
    )
    book = partial(
        shop.data, "appointments_create", service="Cut", date=soon, time="10:00", name="Bo", any_time=True
    )
    await fail(shop, "appointments", book, sheet)
    assert [
        each["customer"] for each in (await shop.data("appointments_list", date=soon))["appointments"]
    ] == ["Bo"]
    assert await balance(shop, ada["contact_id"]) == "0.00"


@pytest.mark.parametrize(
    ("name", "arguments", "left"),
    [
        ("appointments_save_service", {"name": "Dye", "price": 30}, ["Cut", "Dye"]),
        ("appointments_save_service", {"name": "Cut", "resources": ["Maya"]}, ["Cut", "Maya"]),
        ("appointments_set_hours", {"resource": "Maya", "mon": "09:00-12:00"}, ["Cut", "Maya"]),
    ],
)
async def test_a_new_service_or_person_that_staff_set_up_meanwhile_stays(shop, name, arguments, left):
    await loaded(shop, "appointments", SHEETS["appointments"][0])
    await fail(shop, "appointments", lambda: shop.data(name, **arguments))
    setup = await shop.data("appointments_setup")
    assert [each["name"] for each in (*setup["services"], *setup["resources"])] == left
    agenda = (await shop.data("appointments_list", date="2090-01-01"))["appointments"]
    assert [each["resource"] for each in agenda] == ["Maya" if "Maya" in left else None] * 2


async def test_a_lead_that_a_customer_was_merged_into_meanwhile_does_not_go_back_to_its_guest(shop):
    await loaded(shop, "contacts", "Name,Email\nBo,bo@example.com")
    ada = await shop.assistant.write(
        contacts.create,
        "Ada",
        None,
        is_lead=True,
        conversation_id="cnv_1",
        proved=[("email", "ada@example.com")],
    )
    bo = await contact_of(shop, "bo@example.com")
    await fail(shop, "contacts", lambda: shop.data("contacts_merge", id=bo, into_id=ada))
    row = await shop.assistant.read(Db.get, contacts.contacts, ada)
    assert (row.is_lead, row.conversation_id) == (False, None)


async def test_details_that_a_merge_moved_meanwhile_stay_with_their_new_holder(shop):
    await loaded(shop, "contacts", SHEETS["contacts"][0] + "\nBo,bo@example.com,")
    ada, bo = [await contact_of(shop, f"{name}@example.com") for name in ("ada", "bo")]
    await fail(shop, "contacts", lambda: shop.data("contacts_merge", id=ada, into_id=bo))
    assert await shop.assistant.read(search.search, contacts.SEARCHED, "+12025550111", Tier.STAFF) == [bo]
    assert await shop.assistant.read(contacts.holder, "phone", "+12025550111") == bo


async def test_a_batch_that_outlasts_the_lease_is_not_taken_for_a_dead_import(shop):
    importer = importers_of(shop.assistant)["contacts"]

    def slowly(db, changes):
        clock.shift(timedelta(minutes=1))
        return importer.write(db, changes)

    async def watched(assistant, work):
        result = await write_and_rest(assistant, work)
        await shop.settle()
        return result

    with pytest.MonkeyPatch.context() as patch, time_machine.travel(now()) as clock:
        patch.setattr(loading, "write_and_rest", watched)
        report = await load(
            shop.assistant, replace(importer, write=slowly), SHEETS["contacts"][1].encode(), {}
        )
    assert report.is_loaded


async def test_a_contact_erased_during_an_import_leaves_no_word_in_the_index(shop):
    async def erase():
        await shop.data("contacts_erase", id=await contact_of(shop, "ada@example.com"))

    assert (await load_with(shop, "contacts", meanwhile=erase, fails=False)).is_loaded
    assert not [each for each in (await snapshot(shop))["search"] if "'paz'" in each]


async def test_an_interrupted_import_undoes_itself(shop):
    before = await snapshot(shop)

    def interrupt(stage, done, total):
        if stage == "loading":
            asyncio.current_task().cancel()

    importer = importers_of(shop.assistant)["contacts"]
    with pytest.raises(asyncio.CancelledError):
        await asyncio.create_task(
            load(shop.assistant, importer, SHEETS["contacts"][1].encode(), {}, interrupt)
        )
    assert await snapshot(shop) == before


@pytest.mark.parametrize("undoer", ["server", "next import"])
async def test_a_killed_import_is_undone(start, write_config, tmp_path, undoer):
    shop, file = await start(), tmp_path / "many.csv"
    await loaded(shop, "contacts", SHEETS["contacts"][0])
    before = await snapshot(shop)
    file.write_text("Name\n" + "".join(f"Person {n}\n" for n in range(30_000)))
    command = [
        Path(sys.executable).with_name("tiergate"),
        "import",
        "-c",
        write_config(top={"lease_seconds": 3}),
    ]

    async def has_begun():
        return len(await shop.assistant.read(lambda db: db.all(db.select(contacts.contacts).limit(2)))) == 2

    async def is_undone():
        return not await has_begun() and await snapshot(shop) == before

    process = await asyncio.create_subprocess_exec(
        *command, "shop", "contacts", file, stdout=subprocess.DEVNULL
    )
    try:
        await eventually(has_begun, seconds=120)
    finally:
        process.kill()
    assert (await process.wait(), await has_begun()) == (-signal.SIGKILL, True)
    if undoer == "server":
        await eventually(is_undone, seconds=60)
    else:
        shop.gateway.worker.accepting.clear()
        assert (await loaded(shop, "contacts", SHEETS["contacts"][0])).unchanged == 1
        assert await is_undone()
    [notice] = await shop.assistant.read(lambda db: db.all(db.select(notices)))
    assert "An import was interrupted (Contacts)" in notice.text
