import asyncio
import time

import pytest

from gateway import mail, outbox
from gateway.clock import after
from gateway.conversations import records
from gateway.identity import handsets
from gateway.notices import Notice
from tests.shop import OWNER_PHONE
from tests.whatsapp.line import (
    CUSTOMER,
    add_contact,
    conversation,
    delivery,
    later,
    only_meta,
    only_twilio,
    post,
)
from tiergate.testing.doubles.whatsapp import Draft
from tiergate.testing.model import use


async def remind(shop, contact_id):
    def write(db):
        data = {"purpose": "reminder", "expires_at": after(3600).isoformat()}
        return records.post(
            db, handsets.conversation_with(db, contact_id), records.Draft("system", "At 5\ntoday.", data)
        )

    return (await shop.assistant.write(write))[0]


async def answered(shop, provider):
    ada = provider.handset(CUSTOMER)
    await ada.ask("Hello")
    await shop.settle()
    return ada


@pytest.mark.both_databases
async def test_a_late_staff_reply_is_held_with_its_reason_until_the_person_writes(shop, provider):
    ada = await answered(shop, provider)
    assert await shop.assistant.read(outbox.caution, await conversation(shop)) is None
    with later(hours=25):
        assert "24 hours" in (await shop.assistant.read(outbox.caution, await conversation(shop))).en
        assert "24 hours" in (await delivery(shop, await post(shop, "It is ready"), "held")).why.en
        assert len(provider.sent) == 1
        assert (await ada.ask("Any news?")).text == "It is ready"


async def test_a_reminder_to_someone_who_never_wrote_uses_its_template(start, provider):
    shop = await start(templates=["reminder"])
    await remind(shop, await add_contact(shop))
    assert (await provider.handset(CUSTOMER).receive()).text == "From Test Bikes: At 5 today. Reply to go on."


async def test_a_text_too_long_for_a_template_begins_there_and_follows_whole(start, provider):
    shop, text = await start(templates=["reply"]), "word " * 250 + "end"
    ada = await answered(shop, provider)
    with later(hours=25):
        await delivery(shop, await post(shop, text), "held")
        assert (await ada.receive()).variables[1].endswith("…")
        assert (await ada.ask("Go on")).text == text


@pytest.mark.parametrize("templates", [["reply"], []])
async def test_the_providers_word_that_the_window_is_closed_is_believed(start, provider, templates):
    shop = await start(templates=templates)
    ada = await answered(shop, provider)
    provider.last_heard.clear()
    message = await post(shop, "It is ready")
    if templates:
        assert (await ada.receive()).variables == ["Test Bikes", "It is ready"]
    else:
        await delivery(shop, message, "held")
        assert (await ada.ask("Any news?")).text == "It is ready"


@only_meta
async def test_a_message_delivered_days_late_does_not_open_the_window(shop, provider):
    ada = provider.handset(CUSTOMER)
    await provider.post(
        provider.written(ada, Draft("M1", "Hello"), timestamp=str(int(time.time()) - 2 * 86_400))
    )
    await shop.settle()
    assert (len(shop.model.requests), provider.sent) == (1, [])


@only_twilio
async def test_a_held_reminder_is_not_sent_once_it_is_stale(shop, provider):
    message = await remind(shop, await add_contact(shop))
    await delivery(shop, message, "held")
    with later(hours=2):
        assert (await provider.handset(CUSTOMER).ask("Hello")).text == "OK"
        await delivery(shop, message, "failed")


@only_twilio
@pytest.mark.parametrize(
    ("stop", "said", "resume"),
    [("STOP", "Done", "start"), ("¡Baja!", "Listo", "ALTA"), ("sair", "Pronto", "Ativar")],
)
async def test_opting_out_stops_what_the_business_starts_and_not_its_answers(
    start, provider, stop, said, resume
):
    shop, ada = await start(templates=["reminder"]), provider.handset(CUSTOMER)
    contact_id = await add_contact(shop)
    assert (await ada.ask(stop)).text.startswith(said)
    assert "asked not to" in (await delivery(shop, await remind(shop, contact_id), "failed")).why.en
    assert (await ada.ask("Can you stop by the shop?")).text == "OK"
    await ada.ask(resume)
    await remind(shop, contact_id)
    assert (await ada.receive()).text == "At 5\ntoday."


async def test_a_notice_reaches_the_owner_and_quoting_it_is_foreign(shop, provider):
    ana = provider.handset(OWNER_PHONE)
    await ana.ask("Hello")
    await shop.assistant.write(lambda db: db.notify(Notice("A lead left a note", link="inbox")))
    notice = await ana.receive()
    assert notice.text == f"A lead left a note\n{shop.url}/panel/shop/inbox"
    shop.model.script(use("repairs_close", repair_id="r1"))
    await ana.say("Do that", quoting=notice.id)
    assert "written by someone else" in (await ana.receive()).text


@only_twilio
async def test_only_the_latest_held_notices_are_sent_and_none_to_a_former_member(shop, provider):
    added = await shop.data("team_add", name="Marta", role="manager", phone=CUSTOMER)
    for number in range(8):
        await shop.assistant.write(lambda db, text: db.notify(Notice(text)), f"Notice {number}")
        await shop.settle()
    await shop.data("team_remove", id=added["id"])
    assert (await provider.handset(CUSTOMER).ask("Hello")).text == "OK"
    assert (await provider.handset(OWNER_PHONE).ask("Hello")).text == "Notice 3"


@only_twilio
async def test_a_notice_that_would_be_held_or_that_fails_goes_by_email(start, provider, monkeypatch):
    letters, ana = asyncio.Queue(), provider.handset(OWNER_PHONE)
    monkeypatch.setattr(mail, "send", lambda assistant, letter: letters.put(letter))
    shop = await start(email={"host": "127.0.0.1", "sender": "shop@example.com"})
    await shop.assistant.write(lambda db: db.notify(Notice("First")))
    assert (await letters.get()).text == "First"

    assert (await ana.ask("Hello")).text == "OK"
    await shop.assistant.write(lambda db: db.notify(Notice("Second")))
    await provider.report(await ana.receive(), "undelivered", 63003)
    assert (await letters.get()).text == "Second"
