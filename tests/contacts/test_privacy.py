import asyncio
import base64
import threading
from datetime import timedelta

import pytest
import time_machine
from aiohttp import web

from assistants.capabilities.contacts import forgetting
from gateway.clock import now
from gateway.identity import handsets
from gateway.identity.speaker import Proof
from tests.contacts.people import (
    DAY,
    EMAIL,
    PHONE,
    WEBHOOK_SECRET,
    add_carla,
    does,
    leave_lead,
    open_for_bookings,
    tables_holding,
    told,
    with_whatsapp,
)
from tests.shop import OWNER_PHONE, member, owner
from tiergate.testing.model import say, use

PDF = b"%PDF-1.4 marker-file"
WORKFLOWS = {
    "news": {"on": "contact.created", "steps": [{"notify": "owner", "text": "New: {name}, {phone}"}]}
}
HERS = ("Ruiz", "55500123", "5550 0123", "carla@", "marker-", "carla-sub")


@pytest.fixture
async def carla(start, twilio, aiohttp_server):
    """Someone who has left traces by every way in."""
    crm = {
        "url": str((await aiohttp_server(web.Application())).make_url("/")),
        "secret": WEBHOOK_SECRET,
        "events": ["*"],
    }
    heard = {"on": "message.received", "steps": [{"notify": "owner", "text": "Heard: {text}"}]}
    shop = await with_whatsapp(start, twilio, workflows=WORKFLOWS | {"heard": heard}, webhooks={"crm": crm})
    await open_for_bookings(shop)
    await twilio.handset(OWNER_PHONE).ask("Good morning")
    handset = twilio.handset(PHONE, name="Carla Ruiz")
    await handset.ask("marker-before")
    id = await add_carla(shop, phone="011 15 5550 0123", note="marker-staff-note")
    await handset.send_file(PDF, "application/pdf", "marker-caption")
    await handset.receive()
    await does(shop, handset, "my_requests_create", subject="marker-request")
    await does(shop, handset, "handoff_request", reason="marker-reason")
    booking = {"service": "Tune-up", "date": str(DAY), "time": "10:00", "note": "marker-booking"}
    assert "data" in await does(shop, handset, "appointments_create", **booking)
    await shop.settle()
    browser = await shop.visitor("carla-sub", email=EMAIL, email_verified=True)
    await browser.say("marker-widget")
    lead = await leave_lead(shop, name="Carlita Ruiz", note="marker-lead-note")
    await shop.data("contacts_merge", id=lead, into_id=id)
    _, marta = await member(shop)
    shop.model.script(use("contacts_search", query="Carla Ruiz"), say(f"Carla Ruiz has {PHONE}. Open today."))
    await marta.say("Find Carla Ruiz")
    await shop.settle()
    return shop, id, handset, browser, marta


@pytest.mark.both_databases
async def test_the_export_holds_everything_about_one_person_and_nothing_about_another(carla):
    shop, id, *_ = carla
    await leave_lead(shop, name="Bruno Díaz", phone=PHONE, note="not-hers")
    exported = await shop.data("contacts_export", id=id)
    text = repr(exported)
    for marker in ("before", "staff-note", "caption", "request", "reason", "booking", "widget", "lead-note"):
        assert f"marker-{marker}" in text
    (file,) = [file for each in exported["conversations"] for file in each["attachments"]]
    assert base64.b64decode(file["content"]) == PDF
    assert {each["kind"] for each in exported["sessions"]} == {"site", "visitor"}
    assert "Bruno" not in text and "not-hers" not in text


@pytest.mark.both_databases
async def test_erasure_leaves_nothing_of_the_person_in_any_table(carla):
    shop, id, handset, browser, marta = carla
    bruno = await leave_lead(shop, name="Bruno Díaz", note="stays")
    assert {marker for _, marker in await tables_holding(shop, *HERS)} == set(HERS)

    ana = await owner(shop)
    shop.model.script(use("contacts_erase", id=id))
    question = (await ana.say("Erase her")).confirmation
    assert "Carla Ruiz" in question["text"]
    assert (await ana.answer(question)).text.startswith("Done")
    await shop.settle()

    assert await tables_holding(shop, *HERS) == set()
    assert (await browser.say("Hello")).status == 401
    assert (await shop.assistant.read(handsets.resolve, Proof("whatsapp", handset.address))).tier == "guest"
    assert "Open today." in (await marta.transcript()).text
    assert (await marta.say("Hello")).text == "OK"
    assert (await shop.data("contacts_notes", id=bruno))["notes"][0]["text"] == "stays"
    assert "New: Bruno Díaz, —" in await told(shop)


async def test_erasing_a_lead_who_typed_a_customers_details_spares_that_customer(start):
    shop = await start(workflows=WORKFLOWS)
    id = await add_carla(shop)
    lead = await leave_lead(shop, name="Carla Ruiz", phone=PHONE, email=EMAIL)
    await shop.settle()
    await shop.data("contacts_erase", id=lead)
    assert (await shop.data("contacts_get", id=id))["phone"] == PHONE
    assert await told(shop) == [f"New: Carla Ruiz, {PHONE}"]


async def test_erasure_names_other_leads_that_gave_the_same_phone(shop):
    id, lead = await add_carla(shop), await leave_lead(shop, phone=PHONE)
    assert (await shop.data("contacts_erase", id=id))["claimed_by"] == [lead]


@pytest.mark.both_databases
async def test_a_call_that_waits_for_a_yes_cannot_bring_the_person_back(shop):
    id, (_, marta) = await add_carla(shop), await member(shop)
    shop.model.script(use("contacts_send_message", contact_id=id, text="marker-pending"))
    question = (await marta.say("Write to her")).confirmation
    await shop.data("contacts_erase", id=id)
    assert not (await marta.answer(question)).text.startswith("Done")
    assert await tables_holding(shop, "Ruiz") == set()


async def test_staff_can_neither_export_nor_erase(shop):
    id, (_, marta) = await add_carla(shop), await member(shop)
    for name in ("contacts_export", "contacts_erase"):
        assert (await does(shop, marta, name, id=id))["error"]["code"] == "not_found"


@pytest.mark.both_databases
@pytest.mark.parametrize("meanwhile", ["is_searched_for", "gets_an_email"])
async def test_other_writes_go_on_while_an_erasure_reads_the_past_and_what_they_add_goes_too(
    shop, monkeypatch, meanwhile
):
    with time_machine.travel(now() - timedelta(days=2)):
        id = (await shop.data("contacts_upsert", name="Carla Ruiz"))["id"]
        for query in ("Carla Ruiz", EMAIL):
            await shop.data("contacts_search", query=query)
    has_read, may_end, survey_of = threading.Event(), threading.Event(), forgetting.survey_of

    def slow_survey(*arguments):
        survey = survey_of(*arguments)
        has_read.set()
        assert may_end.wait(30)
        return survey

    monkeypatch.setattr(forgetting, "survey_of", slow_survey)
    erasing = asyncio.create_task(shop.data("contacts_erase", id=id))
    await asyncio.to_thread(has_read.wait, 30)
    if meanwhile == "gets_an_email":
        await shop.data("contacts_update", id=id, email=EMAIL)
    else:
        await shop.data("contacts_search", query="carla ruiz")
    await shop.settle()
    may_end.set()
    await erasing
    markers = ("Ruiz", "ruiz", *(["carla@"] if meanwhile == "gets_an_email" else []))
    assert await tables_holding(shop, *markers) == set()
