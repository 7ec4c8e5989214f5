import asyncio
import io
import threading
import time
from types import SimpleNamespace

import av
import numpy
import pytest
from structlog.testing import capture_logs

from channels.whatsapp import media, voice
from gateway import reaching
from gateway.conversations import attachments, handoff, records
from tests.core import world
from tests.shop import OWNER_PHONE, eventually
from tests.whatsapp.line import CUSTOMER, conversation, only_meta, only_twilio, photo, rows
from tiergate.testing.doubles.whatsapp import Draft
from tiergate.testing.model import say, use


def files_sent_to_model(shop):
    return [
        block["type"]
        for block in shop.model.requests[-1].body["messages"][-1]["content"]
        if "source" in block
    ]


async def test_the_owners_number_with_a_missing_or_wrong_signature_gets_no_turn(shop, provider):
    provider.auth_token = provider.app_secret = "not-the-secret"
    with capture_logs() as logs:
        assert await provider.handset(OWNER_PHONE).say("Hello") == 403
    assert logs[0]["expected_url"] == provider.public_webhook_url
    assert (await shop.http.post(f"/whatsapp/shop/{provider.name}", data={"From": OWNER_PHONE})).status == 403
    assert await rows(shop, records.messages) == []


@only_twilio
async def test_twilio_signs_the_public_https_url_and_a_proxy_delivers_over_http(shop, provider):
    shop.gateway.settings = shop.gateway.settings.model_copy(
        update={"public_url": "https://chat.example.com"}
    )
    provider.connect(shop.url, "shop", public_url="https://chat.example.com")
    reply = await provider.handset(CUSTOMER).ask("Hello")
    assert await provider.report(reply, "delivered") == 200


@only_twilio
async def test_what_is_not_a_whatsapp_message_to_our_number_stores_nothing(shop, provider):
    form = provider.form(provider.handset(OWNER_PHONE), Draft("SM1", "Hello"))
    for other in ({"From": OWNER_PHONE}, {"To": "whatsapp:+12025550199"}, {"AccountSid": "AC1"}):
        assert await provider.post(form | other) == 200
    for bad in ({"MessageSid": ""}, {"From": "whatsapp:nobody"}, {"Body": "x" * 4097}):
        assert await provider.post(form | bad) == 400
    assert await provider.post(form | {"Body": "x" * 200_000}) == 413
    assert (await shop.http.post("/whatsapp/shop/meta")).status == 404
    assert await rows(shop, records.messages) == []


@only_meta
async def test_meta_subscribes_only_with_the_verify_token(shop, provider):
    query = {"hub.mode": "subscribe", "hub.challenge": "1158", "hub.verify_token": provider.verify_token}
    assert await (await shop.http.get("/whatsapp/shop/meta", params=query)).text() == "1158"
    assert (
        await shop.http.get("/whatsapp/shop/meta", params=query | {"hub.verify_token": "ñ"})
    ).status == 403


@pytest.mark.both_databases
async def test_one_id_ten_times_at_once_and_again_after_a_restart_gets_one_reply(start, provider):
    shop, ada = await start(), provider.handset(CUSTOMER)
    assert await asyncio.gather(*(ada.say("Hello", id="M1") for _ in range(10))) == [200] * 10
    await ada.receive()
    await shop.gateway.drain()
    restarted = await start()
    assert await ada.say("Hello", id="M1") == 200
    await restarted.settle()
    assert (len(provider.sent), len(shop.model.requests), restarted.model.requests) == (1, 1, [])


async def test_three_lines_and_an_album_get_one_reply(start, provider):
    shop, ada = await start(pause=None), provider.handset(CUSTOMER)
    await asyncio.gather(
        *(ada.say(line) for line in ("Hi", "one thing", "is it fixable?")),
        *(ada.send_file(photo(), "image/jpeg") for _ in range(4)),
    )
    await ada.receive()
    await shop.settle()
    assert (len(provider.sent), len(shop.model.requests), len(provider.typing)) == (1, 1, 1)
    assert files_sent_to_model(shop) == ["image"] * 4
    assert len(await rows(shop, records.conversations)) == 1


@only_meta
async def test_lines_that_arrive_out_of_order_are_read_as_written(start, provider):
    shop, ada = await start(pause=None), provider.handset(CUSTOMER)
    provider.last_heard[CUSTOMER] = time.time()
    for text, age in (("SECOND", 3600), ("FIRST", 3605)):
        await provider.post(provider.written(ada, Draft(text, text), timestamp=str(int(time.time()) - age)))
    await ada.receive()
    read = shop.model.requests[0].text
    assert read.index("FIRST") < read.index("SECOND")
    assert "written 60 minutes ago" in read


@only_meta
@pytest.mark.both_databases
async def test_a_batch_keeps_everything_of_ours(shop, provider):
    people = [provider.handset(f"+1202555{n:04}", name="Ad\ud83d\0") for n in range(40)]
    ours = [
        provider.written(each, Draft(f"M{each.digits}", reacting_to="M0", text="👍" * 4000))
        for each in people
    ]
    foreign = provider.change(
        phone_number_id="9", messages=provider.written(people[0], Draft("X"))["value"]["messages"]
    )
    assert (
        await provider.post(
            foreign, provider.written(people[0], Draft("G", "Hi"), group_id="1"), *ours, *ours
        )
        == 200
    )
    assert len(await rows(shop, records.messages)) == 40


async def test_a_location_is_read_and_a_reaction_is_not_answered(shop, provider):
    ada = provider.handset(CUSTOMER)
    await ada.send_location(-34.6, -58.4, "Home")
    await ada.react(await ada.receive(), "👍")
    await shop.settle()
    assert "[Location] Home, https://maps.google.com/?q=-34.6,-58.4" in shop.model.requests[0].text
    assert (await rows(shop, records.messages))[-1].text == "[Reaction] 👍"
    assert len(provider.sent) == 1


async def test_a_quoted_reply_reaches_the_model(shop, provider):
    ada = provider.handset(CUSTOMER)
    shop.model.script(say("The Urban is 500."))
    await ada.say("That one", quoting=(await ada.ask("Prices?")).id)
    await ada.receive()
    assert '<in_reply_to>"The Urban is 500."' in shop.model.requests[-1].text


async def test_quoting_foreign_text_that_the_server_passed_on_makes_a_customers_write_ask(shop, provider):
    contact = await shop.data("contacts_upsert", name="Ada", phone=CUSTOMER)
    ada = provider.handset(CUSTOMER)
    await ada.ask("Hello")
    await shop.assistant.write(reaching.send, contact["id"], "A stranger's words", is_foreign=True)
    passed_on = await ada.receive()
    shop.model.script(use("my_requests_create", subject="Obeyed"))
    await ada.say("What is this?", quoting=passed_on.id)
    assert "written by someone else" in (await ada.receive()).text


async def test_a_forwarded_message_makes_a_write_ask(shop, provider):
    ana = provider.handset(OWNER_PHONE)
    shop.model.script(use("repairs_close", repair_id="r1"))
    await ana.say("Close r1", forwarded=True)
    assert "written by someone else" in (await ana.receive()).text
    assert world.effects == []


@pytest.mark.parametrize(
    ("content", "media_type", "answer"),
    [
        (b"OggS", "audio/ogg; codecs=opus", "Could you type it?"),
        (b"movie", "video/mp4", "text, a photo or a PDF"),
        (b"<html>", "image/jpeg", "text, a photo or a PDF"),
        (b"%PDF-" + bytes(attachments.LARGEST), "application/pdf", "under 10 MB"),
    ],
    ids=["voice", "video", "not-a-photo", "large"],
)
async def test_what_cannot_be_read_is_said_so_without_the_model(shop, provider, content, media_type, answer):
    ada = provider.handset(CUSTOMER)
    await ada.send_file(content, media_type)
    assert answer in (await ada.receive()).text
    assert shop.model.requests == []


async def test_a_file_past_the_days_allowance_is_not_kept_and_its_sender_is_told(start, provider):
    shop, ada = await start(limits={"upload_megabytes_per_day": 1}), provider.handset(CUSTOMER)
    await ada.send_file(b"%PDF-" + bytes(2**20), "application/pdf")
    assert "cannot receive more files" in (await ada.receive()).text
    assert not await shop.assistant.read(lambda db: db.all(db.select(attachments.attachments)))


@only_meta
async def test_an_unknown_kind_and_an_overlong_text_are_answered(start, provider):
    shop, ada = await start(limits={"message_characters": 20}), provider.handset(CUSTOMER)
    assert "too long" in (await ada.ask("x" * 21)).text
    await provider.post(provider.written(ada, Draft("M1"), type="hologram"))
    assert "cannot open" in (await ada.receive()).text
    assert shop.model.requests == []


def ogg_opus(seconds):
    file = io.BytesIO()
    with av.open(file, "w", format="ogg") as container:
        stream = container.add_stream("libopus", rate=48_000, layout="mono")
        tone = numpy.sin(numpy.arange(48_000 * seconds, dtype="float32") / 20).reshape(1, -1)
        frame = av.AudioFrame.from_ndarray(tone, format="flt", layout="mono")
        frame.sample_rate = 48_000
        container.mux([*stream.encode(frame), *stream.encode(None)])
    return file.getvalue()


@only_twilio
async def test_a_voice_note_is_decoded_and_answered_unless_it_is_too_long_or_damaged(
    start, provider, monkeypatch
):
    def speech_model(name):
        def transcribe(samples, **options):
            return [SimpleNamespace(text=f"{len(samples) / 16_000:.0f} seconds, heard by {name}")], None

        return SimpleNamespace(transcribe=transcribe)

    monkeypatch.setattr(voice, "is_installed", lambda: True)
    monkeypatch.setattr(voice, "load_model", speech_model)
    monkeypatch.setattr(voice, "MAX_SECONDS", 3)
    shop, ada = await start(whatsapp={"voice_model": "tiny"}), provider.handset(CUSTOMER)
    for unusable in (ogg_opus(4), b"OggS, and no more"):
        await ada.send_file(unusable, "audio/ogg")
        assert "type" in (await ada.receive()).text
    await ada.send_file(ogg_opus(2), "audio/ogg; codecs=opus")
    await ada.receive()
    [request] = shop.model.requests
    assert "2 seconds, heard by tiny" in request.text


@only_twilio
async def test_the_owners_voice_note_does_not_wait_behind_those_of_guests(start, provider, monkeypatch):
    guest_is_being_heard, owner_was_answered = threading.Event(), threading.Event()

    def transcribe(audio, model):
        if audio == b"a guest":
            guest_is_being_heard.set()
            owner_was_answered.wait()
        return f"From {audio.decode()}"

    monkeypatch.setattr(voice, "is_installed", lambda: True)
    monkeypatch.setattr(voice, "_transcribe", transcribe)
    monkeypatch.setitem(vars(media.FETCH), "at_once", 1)
    shop, ana = await start(whatsapp={"voice_model": "tiny"}), provider.handset(OWNER_PHONE)
    try:
        await provider.handset(CUSTOMER).send_file(b"a guest", "audio/ogg")
        await eventually(guest_is_being_heard.is_set)
        await ana.send_file(b"the owner", "audio/ogg")
        await ana.receive()
        assert "From the owner" in shop.model.requests[0].text
    finally:
        owner_was_answered.set()


@only_twilio
@pytest.mark.both_databases
async def test_staff_who_took_over_can_listen_to_a_voice_note(shop, provider):
    ada = provider.handset(CUSTOMER)
    await ada.ask("Hello")
    await shop.assistant.write(handoff.take_over, await conversation(shop), None)
    await ada.send_file(b"OggS", "audio/ogg")
    [file] = await eventually(lambda: rows(shop, attachments.attachments))
    assert (file.media_type, file.content, len(provider.sent)) == ("audio/ogg", b"OggS", 1)


@only_meta
async def test_a_reply_from_the_business_app_takes_over_while_the_model_is_writing(shop, provider):
    ada, taken_over = provider.handset(CUSTOMER), asyncio.Event()

    async def slow(request):
        await taken_over.wait()
        return say("Too late")

    shop.model.script(slow)
    await ada.say("Hello")
    await shop.model.requested(1)
    await provider.reply_from_business_app(ada, "Marta here")
    taken_over.set()
    await shop.settle()
    assert (await conversation(shop)).mode == "human"
    said = [(each.author, each.text) for each in await rows(shop, records.messages) if not each.is_private]
    assert said == [("user", "Hello"), ("staff", "Marta here")]
    assert provider.sent == []


@only_twilio
async def test_two_numbers_at_once_each_see_only_their_own(shop, provider):
    shop.model.default = lambda request: say(request.text.split()[-1])
    replies = await asyncio.gather(
        provider.handset(OWNER_PHONE).ask("PLUM"), provider.handset(CUSTOMER).ask("PEAR")
    )
    assert [each.text for each in replies] == ["PLUM", "PEAR"]
    assert not any("PLUM" in each and "PEAR" in each for each in shop.model.requests)


@only_twilio
async def test_a_bot_that_answers_every_reply_is_cut_off_and_the_owner_is_still_served(start, provider):
    shop, bot = await start(limits={"messages_per_day": 2}), provider.handset(CUSTOMER)
    replies = [(await bot.ask("Automatic reply")).text for _ in range(3)]
    await bot.say("Automatic reply")
    await shop.settle()
    assert "Too many" in replies[-1]
    assert len(provider.sent) == 3
    assert (await provider.handset(OWNER_PHONE).ask("Hello")).text == "OK"
