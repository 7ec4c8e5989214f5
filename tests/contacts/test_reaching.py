import asyncio
import ssl

import pytest
import trustme
from aiosmtpd.smtp import AuthResult

from gateway import mail
from tests.contacts.people import (
    DAY,
    EMAIL,
    PHONE,
    add_carla,
    leave_lead,
    mail_server,
    open_for_bookings,
    told,
    with_whatsapp,
)
from tests.selling.counter import load
from tests.shop import eventually, member
from tests.whatsapp.line import TEMPLATE, later
from tiergate.testing.model import use

LETTER = {"to": EMAIL, "subject": "Tu bici está lista", "text": "Hola:\n.\nYa podés pasar. ñ 🚲"}


async def write_to(shop, id):
    outcome = await shop.call("contacts_send_message", contact_id=id, text="It is *ready*")
    await shop.settle()
    return outcome.data["channel"] if outcome.data else outcome.code


async def test_a_message_goes_by_whatsapp_while_that_would_deliver_it_and_else_by_email(
    start, twilio, mailbox
):
    shop = await with_whatsapp(start, twilio, email=mailbox.settings)
    id, handset = await add_carla(shop), twilio.handset(PHONE)
    assert await write_to(shop, id) == "email"
    ((recipients, letter),) = mailbox.letters
    assert (recipients, letter["Subject"], letter.get_content().strip()) == (
        [EMAIL],
        "Test Bikes",
        "It is *ready*",
    )

    await handset.ask("Hello")
    assert await write_to(shop, id) == "whatsapp"
    assert (await handset.receive()).text == "It is *ready*"


async def test_a_claimed_phone_or_email_is_never_written_to(start, twilio, mailbox):
    shop = await with_whatsapp(start, twilio, email=mailbox.settings)
    guest = await shop.visitor()
    lead = await leave_lead(shop, guest, phone=PHONE, email=EMAIL)
    assert await write_to(shop, lead) == "widget"
    assert (await guest.transcript()).text.endswith("It is *ready*")

    known = (await shop.data("contacts_upsert", name="Carla Ruiz"))["id"]
    await shop.data("contacts_merge", id=lead, into_id=known)
    assert await write_to(shop, known) == "refused"
    assert twilio.sent == mailbox.letters == []


async def test_a_signed_in_customer_gets_it_in_their_chat(shop):
    carla = await shop.visitor("carla")
    assert await write_to(shop, await leave_lead(shop, carla)) == "widget"
    assert (await carla.transcript()).text.endswith("It is *ready*")


async def test_a_busy_mail_server_is_tried_again_and_a_refusal_is_told_to_staff(start, mailbox):
    shop = await start(email=mailbox.settings, owners=[{"name": "Ana"}])
    id = await add_carla(shop)
    mailbox.answers = ["451 Try later"]
    await write_to(shop, id)
    with later(minutes=1):
        await shop.settle()
    assert (len(mailbox.letters), await told(shop)) == (1, [])

    mailbox.answers = ["554 No"]
    await write_to(shop, id)
    assert (len(mailbox.letters), await told(shop)) == (1, ["An email to a customer may not have arrived."])


async def test_an_email_cut_off_by_a_restart_is_told_to_staff_and_not_repeated(start, mailbox, monkeypatch):
    config, send = {"email": mailbox.settings, "owners": [{"name": "Ana"}]}, mail.send

    async def send_and_stall(*arguments):
        await send(*arguments)
        await asyncio.Event().wait()

    shop = await start(**config)
    with monkeypatch.context() as patch:
        patch.setattr(mail, "send", send_and_stall)
        await shop.data("contacts_send_message", contact_id=await add_carla(shop), text="Ready")
        await eventually(lambda: mailbox.letters)
        await shop.gateway.drain()
    assert await told(await start(**config)) == ["An email to a customer may not have arrived."]
    assert len(mailbox.letters) == 1


async def test_an_email_waits_for_a_yes_and_arrives_as_written(start, mailbox):
    shop = await start(email=mailbox.settings)
    _, marta = await member(shop)
    shop.model.script(use("email_send", **LETTER))
    question = (await marta.say("Write to Carla")).confirmation
    assert mailbox.letters == []
    await marta.answer(question)
    ((recipients, letter),) = mailbox.letters
    assert (recipients, letter["From"], letter["Subject"]) == (
        [EMAIL],
        "Test Bikes <shop@example.com>",
        LETTER["subject"],
    )
    assert letter.get_content().replace("\r\n", "\n").strip() == LETTER["text"]


async def test_text_cannot_add_a_header_or_a_recipient(start, mailbox):
    shop = await start(email=mailbox.settings)
    await shop.data("email_send", **LETTER | {"subject": "Hi\r\nBcc: eve@example.com"})
    ((recipients, letter),) = mailbox.letters
    assert (recipients, letter["Bcc"]) == ([EMAIL], None)
    assert (
        await shop.call("email_send", **LETTER | {"to": f"{EMAIL}, eve@example.com"})
    ).code == "invalid_arguments"


@pytest.mark.parametrize(
    ("answer", "code"), [("550 No", "refused"), ("451 Later", "unavailable"), (None, "outcome_unknown")]
)
async def test_only_a_connection_lost_after_the_letter_leaves_its_end_unknown(start, mailbox, answer, code):
    shop = await start(email=mailbox.settings)
    mailbox.answers = [answer]
    assert (await shop.call("email_send", **LETTER)).code == code


async def test_a_server_without_encryption_gets_nothing_by_default(start, mailbox):
    shop = await start(email={name: value for name, value in mailbox.settings.items() if name != "security"})
    assert (await shop.call("email_send", **LETTER)).code == "unavailable"
    assert mailbox.letters == []


@pytest.mark.parametrize(
    ("password", "is_trusted", "code"),
    [("right", True, "ok"), ("wrong", True, "unavailable"), ("right", False, "unavailable")],
)
async def test_mail_needs_a_trusted_certificate_and_the_password(
    start, tmp_path, monkeypatch, password, is_trusted, code
):
    authority, context = trustme.CA(), ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    authority.issue_cert("127.0.0.1").configure_cert(context)
    if is_trusted:
        authority.cert_pem.write_to_path(tmp_path / "authority.pem")
        monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "authority.pem"))

    def authenticator(server, session, envelope, mechanism, given):
        return AuthResult(success=given.password == b"right", handled=False)

    async with mail_server(tls_context=context, auth_required=True, authenticator=authenticator) as mailbox:
        shop = await start(
            email=mailbox.settings | {"security": "starttls", "username": "shop", "password": password}
        )
        assert (await shop.call("email_send", **LETTER)).code == code
        assert len(mailbox.letters) == (code == "ok")


async def test_without_a_mail_server_the_answer_says_what_to_set(shop):
    assert "`email` in the config" in (await shop.call("email_send", **LETTER)).error.message


async def test_a_notice_reaches_a_member_by_email(start, mailbox):
    shop = await start(email=mailbox.settings)
    await shop.data("team_add", name="Marta", role="manager", email="marta@example.com")
    task = await shop.data("tasks_create", subject="Order tubes", assignee="marta")
    ((recipients, letter),) = await eventually(lambda: mailbox.letters)
    assert (recipients, letter["Subject"]) == (["marta@example.com"], "Test Bikes: You have a new task.")
    assert "Order tubes" in letter.get_content() and f"/panel/shop/tasks/{task['id']}" in letter.get_content()


async def test_staff_are_not_told_that_a_customer_knows_what_whatsapp_will_not_deliver(start, twilio):
    shop = await with_whatsapp(start, twilio)
    await open_for_bookings(shop)
    id = await add_carla(shop)
    booking = await shop.data(
        "appointments_create", service="Tune-up", date=str(DAY), time="10", contact_id=id
    )
    assert not (await shop.data("appointments_cancel", id=booking["id"]))["customer_was_told"]
    assert await write_to(shop, id) == "whatsapp_held"
    await twilio.handset(PHONE).ask("STOP")
    assert await write_to(shop, id) == "refused"


async def test_a_message_goes_to_the_mobile_and_then_to_the_phone_that_they_write_from(start, twilio):
    templates = {"notice": twilio.approve_template(TEMPLATE)}
    shop = await start(whatsapp=twilio.settings | {"voice_model": None, "templates": templates})
    twilio.connect(shop.url, "shop")
    other = "+5491155500177"
    await load(shop, "contacts", f"Name,Landline,Mobile 1,Mobile 2\nCarla,+541143210000,{PHONE},{other}\n")
    (carla,) = (await shop.data("contacts_list"))["contacts"]
    await write_to(shop, carla["id"])
    await twilio.handset(other).ask("Hello")
    await write_to(shop, carla["id"])
    assert [each.to for each in twilio.sent if "ready" in each.text] == [PHONE, other]


async def test_what_was_held_for_a_mistyped_phone_never_reaches_its_holder(start, twilio):
    shop = await with_whatsapp(start, twilio)
    id = await add_carla(shop)
    await write_to(shop, id)
    await shop.data("contacts_update", id=id, phone="+5491155500177")
    await twilio.handset(PHONE).ask("Hello")
    await shop.settle()
    assert not any("ready" in each.text for each in twilio.sent)


@pytest.mark.both_databases
async def test_only_the_latest_news_of_a_booking_waits_for_its_customer(start, twilio):
    shop = await with_whatsapp(start, twilio)
    await open_for_bookings(shop)
    wanted = {"service": "Tune-up", "date": str(DAY), "contact_id": await add_carla(shop)}
    dropped, kept = [await shop.data("appointments_create", **wanted, time=time) for time in ("9", "10")]
    for booking, time in ((dropped, "11:15"), (kept, "11:45"), (kept, "12:20")):
        await shop.data("appointments_move", id=booking["id"], time=time)
        await shop.settle()
    await shop.data("appointments_cancel", id=dropped["id"], tell_customer=False)
    await twilio.handset(PHONE).ask("Hello")
    await shop.settle()
    assert ["12:20" in each.text for each in twilio.sent if "has changed" in each.text] == [True]
