"""The business pages, used over HTTP as a browser would."""

import json
import re
from decimal import Decimal
from html import unescape
from typing import get_args

import pytest

from assistants.capabilities.imports.uploading import import_files
from assistants.capabilities.orders.tables import Status, orders
from gateway.db import Db
from tests.imports.shell import loaded
from tests.panel.people import hired, signed_in
from tests.panel.stocked import WITHOUT_RECORDS, stock, upload
from tiergate.testing.model import say, use

MARKUP = '"><img src=x onerror=alert(1)>{0}'
ROLES = {
    "manager": {"tier": "staff"},
    "receptionist": {"tier": "staff", "scopes": ["appointments:*"]},
    "reader": {
        "tier": "staff",
        "scopes": [
            f"{each}:read"
            for each in (
                "appointments",
                "contacts",
                "inventory",
                "knowledge_base",
                "orders",
                "payments",
                "tasks",
            )
        ],
    },
}


@pytest.fixture
async def shop(start):
    return await start(roles=ROLES, confirmations={"escalate": {"payments_refund": "owner"}})


@pytest.fixture
async def ana(shop):
    return await signed_in(shop)


@pytest.fixture
async def it(shop):
    return await stock(shop)


def link(screen, text):
    return unescape(re.search(rf'href="([^"#]*)[^>]*>{re.escape(text)}', screen.html)[1])


async def test_every_page_is_drawn_empty_and_full_in_each_language_and_markup_stays_text(shop, ana):
    assert {path: (await ana.get(path)).status for path in WITHOUT_RECORDS} == dict.fromkeys(
        WITHOUT_RECORDS, 200
    )
    it = await stock(shop, MARKUP)
    for language in ("es", "pt", "en"):
        await ana.get(f"tasks?language={language}")
        for path in it.pages:
            screen = await ana.get(path)
            assert (path, screen.status) == (path, 200)
            assert "<img" not in screen.html, path
            assert not re.search(r"&amp;(lt|#34);|&lt;(span|a |div)|Phrase\(|\bNone<", screen.html), path
    assert f"Camila Paz{MARKUP}" in (await ana.get(f"appointments?date={it.day}")).text


async def test_a_role_finds_only_its_own_pages_and_a_reader_finds_no_form(shop, it):
    receptionist, reader = await hired(shop, "receptionist"), await hired(shop, "reader", "Raúl")
    for path in it.pages:
        is_theirs = path.startswith(("appointments", "hours"))
        assert (path, (await receptionist.get(path)).status) == (path, 200 if is_theirs else 404)
        screen = await reader.get(path)
        is_for_writing = re.search("/new|/edit|/move|/merge|dashboard|imports|questions", path)
        assert (path, screen.status) == (path, 404 if is_for_writing else 200)
        assert 'name="_do"' not in screen.html, path
        assert "<summary" not in screen.html, path
    assert "contacts/" not in (await receptionist.get(f"appointments/{it.booking}")).html
    manager = await hired(shop)
    assert (await manager.get(f"contacts/{it.contact}")).form("contacts_erase") is None
    assert (await manager.get(f"contacts/{it.contact}/export")).status == 404


async def test_a_contact_is_added_edited_tagged_and_noted(shop, ana):
    screen = await ana.get("contacts/new")
    screen = await ana.submit(
        screen, "contacts_upsert", name="Inês", phone="+5491155500133", email="i@example.com"
    )
    screen = await ana.submit(
        screen, "contacts_update", {"_form": "contacts_update"}, name="Inês Reis", email=""
    )
    screen = await ana.submit(screen, "contacts_update", {"_form": "contacts_update-tags"}, add_tags="Club")
    screen = await ana.submit(screen, "contacts_update", {"_form": "contacts_update-note"}, note="Tall")
    id = screen.path.rpartition("/")[2]
    saved = await shop.data("contacts_get", id=id)
    assert (saved["name"], saved["email"], saved["tags"], saved["notes"]) == ("Inês Reis", None, ["club"], 1)
    assert "Inês Reis" in (await ana.get("contacts?tag=club")).text
    screen = await ana.submit(screen, "contacts_update", {"remove_tags": "club"})
    await ana.submit(screen, "contacts_remove_note")
    saved = await shop.data("contacts_get", id=id)
    assert (saved["tags"], saved["notes"], saved["phone"]) == ([], 0, "+5491155500133")


async def test_a_claim_says_what_it_opens_and_a_duplicate_is_merged_exported_and_erased(shop, ana, it):
    screen = await ana.get(f"contacts/{it.lead}")
    assert (await shop.data("contacts_get", id=it.lead))["claims"][0]["opens"] in screen.text
    await ana.submit(screen, "contacts_accept_claim", is_mobile="true")
    screen = await ana.submit(await ana.get(f"contacts/{it.lead}/merge"), "contacts_merge")
    assert screen.path.endswith(it.contact)
    assert "+54 9 11 5550-0122" in screen.text
    exported = await ana.get(f"contacts/{it.contact}/export")
    assert "attachment" in exported.headers["Content-Disposition"]
    assert "Rides daily" in str(json.loads(exported.html))
    assert "is gone" in (await ana.submit(screen, "contacts_erase")).text
    assert (await ana.get(f"contacts/{it.contact}")).status == 404
    for path in (
        f"orders/{it.order}",
        f"payments/{it.payment}",
        "orders",
        "payments",
        f"appointments?date={it.day}",
    ):
        screen = await ana.get(path)
        assert (path, screen.status, "Camila" in screen.text) == (path, 200, False)


async def test_a_product_is_added_restocked_given_a_variant_and_deleted(shop, ana):
    screen = await ana.get("catalog/new")
    screen = await ana.submit(
        screen, "inventory_create", name="Bell", price="7.50", stock="2", tags="ring, horn,"
    )
    screen = await ana.submit(screen, "inventory_adjust", {"change": ""}, change="3")
    screen = await ana.submit(screen, "inventory_update", {"price": "7.50"}, variant="Red", price="8")
    screen = await ana.submit(screen, "inventory_add_variant", variant="Blue", price="9")
    bell = await shop.data("inventory_check", item="Bell")
    assert (bell["tags"], bell["published"]) == (["ring", "horn"], True)
    assert {(each["name"], each["price"], each["stock"]) for each in bell["variants"]} == {
        ("Red", "8.00", 5),
        ("Blue", "9.00", None),
    }
    assert sorted(json.loads((await ana.get("catalog/suggestions?query=horn")).html)) == [
        "Bell (Blue)",
        "Bell (Red)",
    ]
    screen = await ana.submit(screen, "inventory_update", {"item": bell["id"]}, tags="")
    assert (await shop.data("inventory_check", item="Bell"))["tags"] == []
    red = bell["variants"][0]["id"]
    for typed, kept in (("3", "3.00"), ("", None)):
        screen = await ana.submit(screen, "inventory_update", {"item": red}, cost=typed)
        assert (await shop.data("inventory_check", item=red))["variants"][0]["cost"] == kept
    assert "catalog is empty" in (await ana.submit(screen, "inventory_delete", {"id": bell["id"]})).text


async def test_a_booking_form_offers_only_the_services_own_people_and_rooms(shop, ana, it):
    for name, is_room in (("Noor", False), ("Omar", False), ("Blue room", True), ("Store room", True)):
        await shop.data("appointments_save_resource", name=name, is_room=is_room)
    service = await shop.data(
        "appointments_save_service", name="Fitting", minutes=30, resources=["Noor"], rooms=["Blue room"]
    )
    made = await shop.data(
        "appointments_create", service="Fitting", date=str(it.day), time="15:00", name="Mateo", any_time=True
    )
    for page in (f"new?service={service['id']}", f"{made['id']}/move"):
        html = (await ana.get(f"appointments/{page}")).html
        assert set(re.findall(r'<option value="\w+">([^<]*)', html)) == {"Noor", "Blue room"}


async def test_a_free_time_is_booked_moved_and_cancelled(shop, ana, it):
    screen = await ana.get(f"appointments/new?date={it.day}&resource={it.resource}")
    screen = await ana.get(link(screen, "11:00"))
    assert screen.form("appointments_create")["time"] == "11:00"
    taken = await ana.submit(screen, "appointments_create", name="Mateo", time="10:00")
    assert taken.status >= 400
    assert taken.form("appointments_create")["name"] == "Mateo"
    screen = await ana.submit(taken, "appointments_create", time="11:00", phone="+5491155500144")
    id = screen.path.rpartition("/")[2]
    assert (await shop.data("appointments_get", id=id))["starts_at"].startswith(f"{it.day}T11:00")
    screen = await ana.get(link(await ana.get(f"appointments/{id}/move?date={it.day}"), "3:00"))
    screen = await ana.submit(screen, "appointments_move", tell_customer="false")
    assert "has not been told" in screen.text
    assert (await shop.data("appointments_get", id=id))["starts_at"].startswith(f"{it.day}T15:00")
    assert "Mateo" in (await ana.get(f"appointments?view=week&date={it.day}")).text
    await ana.submit(screen, "appointments_cancel")
    assert "Mateo" not in (await ana.get(f"appointments?date={it.day}")).text
    assert (await ana.get("appointments?date=0001-01-01&view=week")).status == 400


async def test_closing_shows_the_bookings_that_it_strands_and_a_person_keeps_only_what_differs(shop, ana, it):
    screen = await ana.submit(await ana.get("hours"), "appointments_add_closure", date=it.day)
    assert f"appointments/{it.booking}" in screen.html
    screen = await ana.get("hours?view=resources")
    await ana.submit(screen, "appointments_set_hours", {"resource": it.resource}, mon="", tue="10:00-12:00")
    await ana.submit(await ana.get("hours"), "appointments_set_hours", sun="")
    setup = await shop.data("appointments_setup")
    assert setup["resources"][0]["hours"] == {"mon": "", "tue": "10:00-12:00"}
    assert (bool(setup["hours"].get("sun")), bool(setup["hours"]["sat"])) == (False, True)
    screen = await ana.submit(await ana.get("hours?view=calendars"), "appointments_add_feed")
    assert "not shown again" in screen.text


async def test_adding_a_service_never_overwrites_one_of_that_name(shop, ana, it):
    screen, adding = await ana.get("hours?view=services"), {"_form": "appointments_save_service"}
    refused = await ana.submit(screen, "appointments_save_service", adding, name="tune-UP")
    assert "already one with that name" in refused.text
    await ana.submit(screen, "appointments_save_service", adding, name="Wash")
    await ana.submit(
        screen, "appointments_save_service", {"new_name": "Tune-up"}, new_name="Service", resources="Maya"
    )
    services = (await shop.data("appointments_setup"))["services"]
    assert sorted((each["name"], each["minutes"], each["price"], each["resources"]) for each in services) == [
        ("Service", 60, "50.00", ["Maya"]),
        ("Wash", 30, None, []),
    ]


async def test_a_quote_becomes_an_order_that_is_edited_paid_and_cancelled(shop, ana, it):
    screen = await ana.get(f"orders/new?kind=quote&contact_id={it.contact}")
    refused = await ana.submit(
        screen, "orders_quote", **{"items.0.item": "Helmet (M)", "items.1.item": "Kayak"}
    )
    assert refused.form("orders_quote")["items.1.item"] == "Kayak"
    screen = await ana.submit(refused, "orders_quote", **{"items.1.item": ""})
    id = screen.path.rpartition("/")[2]
    await ana.submit(screen, "orders_confirm")
    await shop.data("inventory_update", item=it.product, name="Hard hat", price=500)
    screen = await ana.submit(
        await ana.get(f"orders/{id}/edit"), "orders_update", **{"items.0.quantity": "3"}
    )
    screen = await ana.submit(screen, "payments_record")
    order = await shop.data("orders_get", order_id=id)
    assert (order["status"], order["total"], order["due"]) == ("confirmed", "300.00", "0.00")
    assert screen.form("payments_record") is None
    await ana.submit(screen, "orders_cancel")
    assert "Camila" in (await ana.get("payments?in_credit=true")).text


async def test_a_refund_by_staff_waits_for_the_owner_and_one_sent_twice_counts_once(shop, ana, it):
    marta = await hired(shop)
    screen = await marta.submit(await marta.get(f"payments/{it.payment}"), "payments_refund", amount="5")
    assert "waiting for someone's approval" in screen.text
    screen = await ana.get(f"payments/{it.payment}")
    for _ in range(2):
        await ana.submit(screen, "payments_refund", amount="20")
    assert (await shop.data("payments_get", payment_id=it.payment))["refunded"] == "20.00"


async def test_an_account_takes_charges_and_payments_and_gives_a_link(shop, ana, it):
    screen = await ana.get(f"payments/accounts/{it.contact}")
    screen = await ana.submit(screen, "payments_charge", amount="50", description="Storage")
    assert 'aria-label="Link"' in (await ana.submit(screen, "payments_create_link")).html
    assert Decimal(screen.form("payments_record")["amount"]) == 200
    await ana.submit(screen, "payments_record")
    assert "Nobody owes" in (await ana.get("payments?in_credit=false")).text


async def test_a_task_keeps_its_date_when_finished_and_loses_it_when_emptied(shop, ana, it):
    screen = await ana.submit(await ana.get(f"tasks/{it.task}"), "tasks_update", {"status": "done"})
    task = await shop.data("tasks_get", id=it.task)
    assert (task["status"], task["due_at"][:16], task["assignee"]) == ("done", f"{it.day}T12:00", "Ana")
    await ana.submit(screen, "tasks_update", {"_form": "tasks_update"}, due_at="", assignee="")
    task = await shop.data("tasks_get", id=it.task)
    assert (task["due_at"], task["assignee"]) == (None, None)


async def test_a_request_is_answered_in_the_customers_chat(shop, ana):
    shop.model.script(use("my_requests_create", subject="An invoice"), say("Passed on."))
    await (await shop.visitor("customer-1")).say("I need an invoice")
    screen = await ana.get(link(await ana.get("tasks?is_request=true"), "An invoice"))
    await ana.submit(screen, "tasks_update", {"_form": "tasks_update-reply"}, reply="Sent today.")
    task = await shop.data("tasks_get", id=screen.path.rpartition("/")[2])
    assert (task["status"], task["reply"]) == ("done", "Sent today.")


async def test_a_document_is_uploaded_with_a_floor_and_a_question_is_answered(shop, ana, it):
    screen = await ana.get("knowledge")
    assert (await upload(ana, screen, "knowledge_upload", "a.exe", b"MZ", min_audience="guest")).status == 400
    secret = await upload(
        ana, screen, "knowledge_upload", "Wages.md", b"Wages rise in May.", min_audience="owner"
    )
    assert "Wages rise in May." in secret.text
    marta = await hired(shop)
    assert (await marta.get(secret.path)).status == 404
    assert "Only owners" not in (await marta.get("knowledge")).text
    screen = await ana.submit(await ana.get("knowledge/questions"), "knowledge_add", text="Yes, by the hour.")
    assert "No unanswered questions" in screen.text
    assert "by the hour" in (await ana.get("knowledge?query=rent+tandems")).text


async def test_an_import_names_bad_rows_asks_what_is_unclear_and_saves_only_when_told(shop, ana):
    async def products():
        return [each["variants"][0]["price"] for each in (await shop.data("inventory_list"))["products"]]

    start = await ana.get("imports?kind=products")
    screen = await upload(ana, start, "upload", "p.csv", b"Name;Price\nBell;7\nPump;<b>cheap</b>\n")
    assert "Row 3, column “Price”, “<b>cheap</b>”" in screen.text
    assert screen.form("load") is None
    assert 'class="alert flash bad"' in (await upload(ana, start, "upload", "p.xlsx", b"PK\3\4 cut")).html

    screen = await upload(ana, start, "upload", "p.csv", b"Name;Price\nBell;1.500\n")
    screen = await ana.get(link(screen, "A comma"))
    assert ("Row 2 Bell" in screen.text, await products()) == (True, [])
    for _ in range(2):
        assert "was imported" in (await ana.submit(screen, "load")).text
    assert await products() == ["1500.00"]
    assert await shop.assistant.read(Db.find, import_files, re.search(r"imf_\w+", screen.path)[0]) is None
    assert (await shop.data("audit_list", capability="imports_load_products"))["entries"][0][
        "origin"
    ] == "panel"


async def test_nobody_imports_a_kind_whose_scopes_they_lack(start):
    shop = await start(roles={"buyer": {"tier": "staff", "scopes": ["inventory:*"]}})
    buyer = await hired(shop, "buyer")
    screen = await buyer.get("imports?kind=contacts")
    assert screen.form("upload")["kind"] == "products"
    assert (await upload(buyer, screen, "upload", "c.csv", b"Name\nEva\n", kind="contacts")).status == 404
    assert await shop.assistant.read(lambda db: db.all(db.select(import_files))) == []


async def test_a_kind_is_downloaded_only_with_its_scopes(start):
    shop = await start(roles={"buyer": {"tier": "staff", "scopes": ["inventory:*", "contacts:write"]}})
    await shop.data("inventory_create", name="=Bell", price=7)
    buyer = await hired(shop, "buyer")
    address = link(await buyer.get("imports?kind=products"), "Download all as Excel")
    async with shop.http.get(address, headers=buyer.headers) as response:
        assert (await loaded(shop, "products", await response.read())).unchanged == 1
    assert "Download" not in (await buyer.get("imports?kind=contacts")).text
    assert (await buyer.get("imports/contacts.xlsx")).status == 404


async def test_the_dashboard_describes_each_chart_and_counts_a_handoff_once(shop, ana, it):
    visitor = await shop.visitor()
    for _ in range(2):
        shop.model.script(use("handoff_request"), say("Someone will come."))
        await visitor.say("A person, please")
    charts = re.findall(r'<svg role="img" aria-label="([^"]*)', (await ana.get("dashboard?days=7")).html)
    assert len(charts) == 6
    assert charts[0].startswith("Conversations: by day. The highest was 2,")
    assert charts[1].startswith("Handoffs: by day. The highest was 1,")
    assert "210.00" in charts[2]


@pytest.mark.parametrize("status", get_args(Status))
async def test_an_order_is_drawn_in_every_status(shop, status):
    it, ana = await stock(shop), await signed_in(shop)
    await shop.assistant.write(lambda db: db.update(orders, it.order, status=status))
    pages = (f"orders?status={status}", f"orders/{it.order}", f"contacts/{it.contact}")
    assert ["#1001" in (await ana.get(each)).text for each in pages] == [True] * 3


async def test_the_rankings_name_what_sold_and_how_it_was_paid(ana, it):
    text = (await ana.get("dashboard?view=rankings")).text
    assert "Best sellers Helmet (M) ARS 200.00" in text
    assert "Cash ARS 60.00" in (await ana.get("dashboard")).text
