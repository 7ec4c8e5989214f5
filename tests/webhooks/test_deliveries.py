import base64
import socket
from datetime import UTC, datetime, timedelta
from types import SimpleNamespace

import pytest
import time_machine
from aiohttp import web
from standardwebhooks import Webhook, WebhookVerificationError

from gateway.clock import now
from gateway.outgoing import NotSent, is_public
from tiergate.config import ConfigError, load

SECRET, OLD_SECRET, OTHER_SECRET = (
    "whsec_" + base64.b64encode(each * 32).decode() for each in (b"n", b"o", b"x")
)


@pytest.fixture
async def receiver(aiohttp_server):
    received, answers = [], []

    async def hook(request):
        received.append(
            SimpleNamespace(body=await request.read(), headers=dict(request.headers), path=request.path)
        )
        return answers.pop(0) if answers else web.Response(status=204)

    app = web.Application()
    app.router.add_route("*", "/{path}", hook)
    server = await aiohttp_server(app)
    return SimpleNamespace(
        url=str(server.make_url("/hook")), port=server.port, received=received, answers=answers
    )


@pytest.fixture
def hooked(start, receiver):
    def hooked(**endpoint):
        return start(
            webhooks={"crm": {"url": receiver.url, "secret": SECRET, "events": ["contact.*"], **endpoint}}
        )

    return hooked


async def sign_up(shop, name="Begoña"):
    await shop.visitor(name, name=name)
    await shop.settle()
    return (await shop.data("webhooks_deliveries"))["deliveries"][0]


def test_the_library_that_signs_and_verifies_gives_a_known_signature():
    signer, moment = Webhook("whsec_" + "MDAw" * 8), datetime.fromtimestamp(1798848000, UTC)
    assert signer.sign("msg_1", moment, '{"a":1}') == "v1,cH6OUCx1re3IPGjHQjhIgWzFeQCsPBADpRqcSdNbwjY="


@pytest.mark.both_databases
async def test_a_delivery_verifies_with_the_standard_library(hooked, receiver):
    delivery = await sign_up(await hooked())
    (sent,) = receiver.received
    event = Webhook(SECRET).verify(sent.body, sent.headers)
    assert (event["type"], event["data"]["name"]) == ("contact.created", "Begoña")
    assert (delivery["status"], delivery["tries"], delivery["last_answer"]) == ("delivered", 1, "HTTP 204")


async def test_an_endpoint_gets_only_the_events_it_lists(hooked, receiver):
    shop = await hooked(events=["message.received"])
    await (await shop.visitor("7")).say("Hello")
    await shop.settle()
    assert [Webhook(SECRET).verify(each.body, each.headers)["type"] for each in receiver.received] == [
        "message.received"
    ]


async def test_during_a_rotation_both_secrets_verify(hooked, receiver):
    await sign_up(await hooked(previous_secret=OLD_SECRET))
    (sent,) = receiver.received
    assert Webhook(SECRET).verify(sent.body, sent.headers) == Webhook(OLD_SECRET).verify(
        sent.body, sent.headers
    )
    with pytest.raises(WebhookVerificationError):
        Webhook(OTHER_SECRET).verify(sent.body, sent.headers)


async def test_failures_back_off_under_one_id_until_they_give_up_and_can_be_redelivered(hooked, receiver):
    shop = await hooked()
    receiver.answers += [web.Response(status=500) for _ in range(10)]
    with time_machine.travel(now(), tick=False) as clock:
        delivery = await sign_up(shop)
        for seconds in (5, 300, 1800, 7200, 18_000, 36_000, 50_400, 72_000, 86_400):
            tries = len(receiver.received)
            clock.shift(seconds - 1)
            await shop.settle()
            assert len(receiver.received) == tries
            clock.shift(seconds * 0.2 + 2)
            await shop.settle()
            assert len(receiver.received) == tries + 1
        assert [
            each["tries"] for each in (await shop.data("webhooks_deliveries", status="failed"))["deliveries"]
        ] == [10]
        await shop.data("webhooks_redeliver", id=delivery["id"])
        await shop.settle()
        assert Webhook(SECRET).verify(receiver.received[-1].body, receiver.received[-1].headers)
    assert len({each.headers["webhook-id"] for each in receiver.received}) == 1
    assert (await shop.data("webhooks_deliveries"))["deliveries"][0]["status"] == "delivered"


async def test_retry_after_is_honoured(hooked, receiver):
    shop = await hooked()
    receiver.answers.append(web.Response(status=429, headers={"Retry-After": "600"}))
    await sign_up(shop)
    for minutes, tries in ((9, 1), (11, 2)):
        with time_machine.travel(now() + timedelta(minutes=minutes)):
            await shop.settle()
        assert len(receiver.received) == tries


async def test_a_redirect_is_a_failure_and_is_not_followed(hooked, receiver):
    receiver.answers.append(web.Response(status=307, headers={"Location": "/elsewhere"}))
    delivery = await sign_up(await hooked())
    assert (delivery["status"], [each.path for each in receiver.received]) == ("pending", ["/hook"])


async def test_410_stops_an_endpoint_until_a_redelivery(hooked, receiver):
    shop = await hooked()
    receiver.answers.append(web.Response(status=410))
    await sign_up(shop, "first")
    skipped = await sign_up(shop, "second")
    assert (skipped["status"], len(receiver.received)) == ("failed", 1)
    await shop.data("webhooks_redeliver", id=skipped["id"])
    assert (await sign_up(shop, "third"))["status"] == "delivered"


async def test_a_name_that_points_inside_is_refused_unless_the_config_says_so(hooked, receiver, monkeypatch):
    resolve = socket.getaddrinfo
    monkeypatch.setattr(
        socket,
        "getaddrinfo",
        lambda host, *rest, **options: resolve(host.replace("crm.test", "127.0.0.1"), *rest, **options),
    )
    url = f"http://crm.test:{receiver.port}/hook"
    refused = await sign_up(await hooked(url=url))
    assert "private address" in refused["last_answer"]
    assert receiver.received == []
    assert (await sign_up(await hooked(url=url, private=True), "another"))["status"] == "delivered"


async def test_the_client_refuses_a_private_literal_that_no_config_named(shop, receiver):
    with pytest.raises(NotSent):
        await shop.gateway.outgoing.request("GET", receiver.url, timeout=5)
    assert receiver.received == []


@pytest.mark.parametrize(
    "address",
    [
        "127.0.0.1",
        "10.0.0.1",
        "169.254.0.1",
        "100.64.0.1",
        "0.0.0.0",
        "::1",
        "fd00::1",
        "::ffff:10.0.0.1",
        "64:ff9b::a00:1",
    ],
)
def test_private_addresses_are_known_in_every_spelling(address):
    assert not is_public(address)
    assert is_public("93.184.216.34")


@pytest.mark.parametrize(
    ("wrong", "fix"),
    [
        ({"events": ["contact.craeted"]}, "did you mean `contact.created`"),
        ({"secret": "hunter2"}, "use whsec_"),
    ],
)
def test_mistakes_in_an_endpoint_are_config_errors(write_config, wrong, fix):
    endpoint = {"url": "https://crm.example.com/hook", "secret": SECRET, "events": ["*"]} | wrong
    with pytest.raises(ConfigError, match=fix):
        load(write_config(webhooks={"crm": endpoint}))
