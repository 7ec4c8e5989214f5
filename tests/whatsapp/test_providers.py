"""Both providers, against their doubles, with no gateway behind them."""

import base64
import hmac
import json

import httpx
import pytest
from aiohttp import web
from pywa import WhatsApp, types
from pywa.types.templates import BodyText, TemplateLanguage
from yarl import URL

from channels.whatsapp.providers.downloads import MediaHosts, MediaTooLarge, MediaUnavailable, download
from channels.whatsapp.providers.interface import (
    BadSignature,
    Buttons,
    File,
    Option,
    Rows,
    Template,
    Text,
    Webhook,
)
from channels.whatsapp.providers.meta import Meta
from channels.whatsapp.providers.meta_webhook import read_batch, verify
from channels.whatsapp.providers.twilio import Twilio
from channels.whatsapp.providers.twilio_webhook import verified_form
from channels.whatsapp.settings import MetaSettings, TwilioSettings
from channels.whatsapp.updates import Media, Sender
from gateway.outbox import SendFailed
from gateway.outgoing import Outgoing
from tiergate.testing.doubles.meta import FakeMeta
from tiergate.testing.doubles.twilio import FakeTwilio
from tiergate.testing.doubles.whatsapp import Draft

PHONE = "+12025550123"
OPTIONS = (Option("yes:42", "Yes"), Option("no:42", "No"))
TWILIO_URL = "https://gw.example.com/hook?t=1"
TWILIO_BODY = (
    b"Body=Ol%C3%A1+%2B+1&From=whatsapp%3A%2B12025550123&MessageSid=SM1"
    b"&ReferralBody=&To=whatsapp%3A%2B12025550100"
)


def adapter(double):
    if isinstance(double, FakeMeta):
        return Meta(MetaSettings(**double.settings), double.outgoing)
    return Twilio(TwilioSettings(**double.settings), double.outgoing, double.public_webhook_url)


@pytest.fixture(params=[FakeTwilio, FakeMeta])
async def double(request, aiohttp_server):
    async def webhook(request):
        double.updates += adapter(double).read(
            Webhook(str(request.url), request.headers, await request.read())
        )
        return web.Response()

    app = web.Application()
    app.router.add_post("/{path:.*}", webhook)
    async with request.param() as double:
        double.updates, double.outgoing = [], Outgoing()
        double.connect(str((await aiohttp_server(app)).make_url("")), "shop")
        yield double
        await double.outgoing.close()


only_meta = pytest.mark.parametrize("double", [FakeMeta], indirect=True)
only_twilio = pytest.mark.parametrize("double", [FakeTwilio], indirect=True)


@pytest.mark.parametrize("url", [TWILIO_URL, "https://gw.example.com:443/hook?t=1"])
def test_twilios_signature_holds_with_or_without_the_port(url):
    webhook = Webhook(url, {"X-Twilio-Signature": "uHIV8E4A5LT8l2dLw9GIcsRUX0c="}, TWILIO_BODY)
    assert verified_form(webhook, "test-token", None)["Body"] == "Olá + 1"
    with pytest.raises(BadSignature):
        verified_form(webhook, "another-token", None)


def test_twilios_signature_covers_each_value_of_a_repeated_name():
    signed = f"{TWILIO_URL}BodyaBodyb".encode()
    headers = {"X-Twilio-Signature": base64.b64encode(hmac.digest(b"test-token", signed, "sha1")).decode()}
    assert verified_form(Webhook(TWILIO_URL, headers, b"Body=b&Body=a"), "test-token", None)["Body"] in "ab"
    with pytest.raises(BadSignature):
        verified_form(Webhook(TWILIO_URL, headers, b"Body=b&Body=a&Body=c"), "test-token", None)


def test_a_batch_as_meta_writes_it_is_read():
    body = b"""{"entry": [{"changes": [{"field": "messages", "value": {
        "metadata": {"phone_number_id": "2002"},
        "contacts": [{"profile": {"name": "Ada"}, "wa_id": "12025550123", "user_id": "US.1000000000000001"}],
        "messages": [{"from": "12025550123", "from_user_id": "US.1000000000000001", "id": "wamid.A1",
                      "timestamp": "1798848000", "type": "text", "text": {"body": "Open today?"}}]}}]}]}"""
    (message,) = read_batch(body, "2002")
    assert message.sender == Sender(PHONE, PHONE, "US.1000000000000001", "Ada")
    assert (message.id, message.text, message.sent_at.timestamp()) == ("wamid.A1", "Open today?", 1798848000)


def test_twilios_shared_key_signature_holds():
    headers = {
        "X-Twilio-Signature": "wYjK4euDE3fdMLJxU9RWmxQDyI+6I4rn/tcysvpN9B4=",
        "X-Twilio-Webhooks-Signature-Settings": "key=k1,algorithm=HMAC_SHA256",
    }
    assert (
        verified_form(Webhook(TWILIO_URL, headers, TWILIO_BODY), "auth", "test-token")["MessageSid"] == "SM1"
    )


def test_metas_signature_covers_the_raw_bytes():
    headers = {
        "X-Hub-Signature-256": "sha256=5c12cee8c89f16c81647beec6d874ab35c12af18787cc4bbbd623e650ce7ecf5"
    }
    verify(Webhook("", headers, b'{"entry":[]}'), "test-secret")
    for wrong in (Webhook("", headers, b'{"entry": []}'), Webhook("", {"X-Hub-Signature-256": "é"}, b"")):
        with pytest.raises(BadSignature):
            verify(wrong, "test-secret")


async def test_a_sender_is_answered_at_the_delivered_id_and_matched_by_the_key(double):
    await double.handset("+5215555500123", user_id="MX.77").say("Hola", quoting="Q1")
    await double.handset(user_id="US.12025550123").say("Hi", forwarded=True)
    mexican, hidden = double.updates
    assert mexican.sender == Sender("+5215555500123", "+525555500123", "MX.77", "Ada")
    assert (mexican.text, mexican.quoted_id, mexican.forwarded) == ("Hola", "Q1", False)
    assert hidden.sender == Sender("US.12025550123", None, "US.12025550123", "Ada")
    assert hidden.forwarded


@pytest.mark.parametrize(
    "part", [Buttons("Book it?\n\nAt  5.", OPTIONS), Rows("Book it?\nAt 5.", OPTIONS, "Choose")]
)
async def test_a_pressed_option_comes_back_with_its_id(double, part):
    ada = double.handset(PHONE)
    await ada.say("Hi")
    await adapter(double).send(PHONE, part, "r1")
    question = await ada.receive()
    await ada.press(question, "No")
    assert question.text.startswith("Book it?\n")
    assert (double.updates[-1].option_id, double.updates[-1].text) == ("no:42", "No")


@only_twilio
async def test_a_layout_of_buttons_is_stored_once_and_holds_no_words(double):
    await double.handset(PHONE).say("Hi")
    for question in ("Refund Ada?", "Refund {{1}} Bob?"):
        await adapter(double).send(PHONE, Buttons(question, OPTIONS), "r1")
    assert double.sent[1].text == "Refund {{1}} Bob?"
    assert len(double.contents) == 1
    assert "Refund" not in json.dumps(double.contents)


async def test_a_file_is_downloaded_within_its_limit(double):
    await double.handset(PHONE).send_file(b"x" * 100, "image/png", "Look")
    [message] = double.updates
    assert message.text == "Look"
    assert await adapter(double).download(message.media[0], 100) == b"x" * 100
    with pytest.raises(MediaTooLarge):
        await adapter(double).download(message.media[0], 99)


@pytest.mark.parametrize(
    ("url", "gets_credentials"),
    [
        ("https://api.example.com/a", True),
        ("https://lookaside.own.example/a", True),
        ("https://mms.storage.example/a", False),
        ("http://api.example.com/a", None),
        ("https://api.example.com:8443/a", None),
        ("http://lookaside.own.example/a", None),
        ("https://notown.example/a", None),
        ("https://own.example.other.example/a", None),
        ("https://api.example.com@other.example/a", None),
        ("/a", None),
    ],
)
def test_credentials_are_for_the_providers_own_hosts(url, gets_credentials):
    hosts = MediaHosts(URL("https://api.example.com"), own=("own.example",), storage=("storage.example",))
    if gets_credentials is None:
        with pytest.raises(MediaUnavailable):
            hosts.headers_for(URL(url), {"Authorization": "x"})
    else:
        assert bool(hosts.headers_for(URL(url), {"Authorization": "x"})) is gets_credentials


@only_twilio
async def test_a_download_never_reaches_another_host(double, aiohttp_raw_server):
    visits = []

    async def record(request):
        visits.append(request)
        return web.Response()

    async def redirect(request):
        raise web.HTTPFound(elsewhere)

    elsewhere = str((await aiohttp_raw_server(record)).make_url("/file"))
    api = (await aiohttp_raw_server(redirect)).make_url("/")
    with pytest.raises(MediaUnavailable):
        await adapter(double).download(Media(elsewhere, "image/png"), 100)
    with pytest.raises(MediaUnavailable):
        await download(double.outgoing, str(api), MediaHosts(api), {"Authorization": "x"}, 100)
    assert visits == []


@pytest.mark.parametrize(
    ("double", "status", "code", "trouble"),
    [
        (FakeTwilio, 429, 20429, "throttled"),
        (FakeTwilio, 400, 63018, "throttled"),
        (FakeTwilio, 400, 21617, "rejected"),
        (FakeTwilio, 400, 21656, "rejected"),
        (FakeTwilio, 400, 63003, "undeliverable"),
        (FakeTwilio, 400, 63016, "window_closed"),
        (FakeTwilio, 429, 63038, "account"),
        (FakeTwilio, 500, 20500, "unknown"),
        *[(FakeMeta, 400, code, "throttled") for code in (130429, 80007, 4, 131056)],
        *[(FakeMeta, 500, code, "unreachable") for code in (131000, 131016, 131057)],
        *[(FakeMeta, 400, code, "account") for code in (131042, 131048, 368)],
        *[(FakeMeta, 401, code, "credentials") for code in (0, 190)],
        (FakeMeta, 400, 131047, "window_closed"),
        (FakeMeta, 400, 131026, "undeliverable"),
        (FakeMeta, 503, 2, "unknown"),
    ],
    indirect=["double"],
)
async def test_errors_are_classified_by_code(double, status, code, trouble):
    double.refuse_next(status, code)
    with pytest.raises(SendFailed) as failure:
        await adapter(double).send(PHONE, Text("Hi"), "r1")
    assert (failure.value.trouble, failure.value.code) == (trouble, code)


@only_meta
async def test_one_odd_update_does_not_cost_the_rest_of_the_batch(double):
    ada = double.handset(PHONE)
    body, _ = double.signed(
        double.change(
            phone_number_id="999", messages=double.written(ada, Draft("other"))["value"]["messages"]
        ),
        double.written(ada, Draft("group", "Hi all"), group_id="G1"),
        double.written(ada, Draft("broken"), timestamp="soon"),
        double.change("account_update"),
        {"field": "messages", "value": None},
        double.written(ada, Draft("new"), type="hologram"),
        double.written(ada, Draft("ours", "Hi")),
    )
    assert [(u.id, u.kind) for u in read_batch(body, "2002")] == [("new", "unsupported"), ("ours", "text")]


@only_meta
@pytest.mark.parametrize("to", [PHONE, "US.1000000000000001"])
async def test_meta_is_sent_what_pywa_sends(double, to):
    expected = []

    def record(request):
        expected.append(json.loads(request.content))
        contact = {"input": to, "wa_id": PHONE[1:]}
        return httpx.Response(
            200, json={"contacts": [contact], "messages": [{"id": "wamid.1"}], "success": True}
        )

    pywa = WhatsApp(
        phone_id="2002", token="dummy", session=httpx.Client(transport=httpx.MockTransport(record))
    )
    name = double.approve_template("Hello {{1}}, see you.")
    rows = [
        types.SectionRow(title="Yes", callback_data="yes:42"),
        types.SectionRow(title="No", callback_data="no:42"),
    ]
    pywa.send_message(to, "Until 6.", tracker="r1")
    pywa.send_message(
        to,
        "Book it?",
        buttons=[types.Button(title=o.title, callback_data=o.id) for o in OPTIONS],
        tracker="r1",
    )
    pywa.send_message(
        to, "Book it?", buttons=types.SectionList("Pick", [types.Section("Pick", rows)]), tracker="r1"
    )
    pywa.send_template(
        to, name=name, language=TemplateLanguage.SPANISH, params=[BodyText.params("Ada")], tracker="r1"
    )
    pywa.send_image(to, "9000", caption="Look", tracker="r1")
    pywa.send_document(to, "9001", filename="quote.pdf", tracker="r1")
    for part in (
        Text("Until 6."),
        Buttons("Book it?", OPTIONS),
        Rows("Book it?", OPTIONS, "Pick"),
        Template(name, "es", ("Ada",)),
        File("bike.png", "image/png", b"png", "", "Look"),
        File("quote.pdf", "application/pdf", b"pdf", ""),
    ):
        await adapter(double).send(to, part, "r1")
    assert [message.request for message in double.sent] == expected
