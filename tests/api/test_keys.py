import asyncio
from datetime import timedelta

import pytest
import time_machine

from gateway.clock import now
from gateway.identity import credentials
from tests.api.programs import REFUND, Program, answer_pending, audited, everything_stored, key_for, pending
from tests.core import world
from tests.shop import config_of, owner
from tiergate.testing.model.steps import say, use


async def listed(shop):
    return (await shop.data("apikeys_list"))["credentials"]


@pytest.mark.both_databases
async def test_a_key_is_shown_once_stored_nowhere_and_ends_when_revoked_on_every_replica(start):
    shop, replica = await start(), await start()
    till = await key_for(shop, "repairs:read")
    (before,) = await listed(shop)
    assert (before["ending"], before["last_used_at"], before["tier"]) == (till.token[-4:], None, "staff")

    elsewhere = Program(replica, till.token)
    assert (await elsewhere.call("repairs_count")).status == 200
    assert (await listed(shop))[0]["last_used_at"]
    assert till.token.rpartition("_")[2] not in await everything_stored(shop)
    assert (await shop.call("apikeys_collect", id=till.id)).code == "refused"

    await shop.data("apikeys_revoke", id=till.id)
    assert (await elsewhere.call("repairs_count")).status == 401
    assert (await elsewhere.rpc("tools/list")).status == 401


async def test_a_key_stops_at_its_expiry(shop):
    till = await key_for(shop, "repairs:read", expires_in_days=2)
    with time_machine.travel(now() + timedelta(days=1)):
        assert (await till.call("repairs_count")).status == 200
    with time_machine.travel(now() + timedelta(days=2)):
        assert (await till.call("repairs_count")).status == 401
        assert (await listed(shop))[0]["status"] == "expired"


async def test_a_key_acts_as_staff_unless_the_owner_asks_otherwise(shop):
    assert (await (await key_for(shop, "*")).call("team_list")).code == "not_found"
    assert (await (await key_for(shop, "*", tier="owner")).call("team_list")).code == "ok"
    kiosk = await key_for(shop, "inventory:read", tier="guest")
    assert (await kiosk.call("parts_search", {"query": "chain"})).data == [
        {"name": "Chain", "price": "12.50"}
    ]


async def test_a_key_ends_when_its_grantor_leaves_the_config(start):
    till = await key_for(await start(), "*")
    restarted = await start(owners=[{"name": "Bruno", "email": "bruno@example.com"}])
    assert (await Program(restarted, till.token).call("repairs_count")).status == 401


async def test_a_key_means_nothing_to_another_assistant(start):
    one = config_of({})["assistants"]["shop"]
    shop = await start(top={"assistants": {"shop": one, "other": one | {"widget": None}}})
    till = await key_for(shop, "*")
    assert (await till.send("GET", "/api/shop/capabilities")).status == 200
    assert (await till.send("GET", "/api/other/capabilities")).status == 401


@pytest.mark.parametrize("scopes", [[], ["repair:read"], ["repairs"]])
async def test_a_key_needs_scopes_that_exist(shop, scopes):
    assert (await shop.call("apikeys_create", name="Till", scopes=scopes)).code == "invalid_arguments"
    assert await listed(shop) == []


async def test_no_preset_reaches_an_open_world_capability_and_read_only_changes_nothing(shop):
    reached = {}
    for preset in ("read_only", "catalog", "daily_work"):
        names = await (await key_for(shop, preset=preset, tier="owner")).names()
        reached[preset] = [shop.assistant.capabilities[name] for name in names]
        assert "parts_search" in names
        assert not any(each.open_world or each.name == "repairs_refund" for each in reached[preset])
    assert not any(each.is_command for each in reached["read_only"] + reached["catalog"])
    assert "repairs_close" in {each.name for each in reached["daily_work"]}


async def test_a_key_made_in_chat_is_collected_once_and_never_reaches_the_model(shop):
    shop.model.script(use("apikeys_create", name="Till", scopes=["repairs:read"]), say("It is in the panel."))
    ana = await owner(shop)
    await ana.answer((await ana.say("Make a key for the till")).confirmation)
    (waiting,) = await listed(shop)
    assert waiting["status"] == "uncollected"
    assert "tg_key_" not in str(shop.model.requests) + (await ana.transcript()).text

    tries = await asyncio.gather(*(shop.call("apikeys_collect", id=waiting["id"]) for _ in range(3)))
    (collected,) = [each.data["key"] for each in tries if each.data]
    assert (await Program(shop, collected).call("repairs_count")).status == 200


async def test_a_key_whose_creation_waited_for_a_yes_is_collected_by_its_grantor(shop):
    admin = await key_for(shop, "apikeys:write", "repairs:read", tier="owner")
    wanted = {"name": "Child", "scopes": ["repairs:read"]}
    assert (await admin.call("apikeys_create", wanted, key="k")).status == 202
    await answer_pending(shop)
    made = (await admin.call("apikeys_create", wanted, key="k")).data
    assert (made["key"], made["collect_at"]) == (None, f"{shop.url}/panel/shop/keys")
    assert (await shop.data("apikeys_collect", id=made["id"]))["key"].startswith("tg_key_")


@pytest.mark.parametrize(
    "wanted",
    [{"scopes": ["*"]}, {"scopes": ["repairs:*"]}, {"scopes": ["team:read"]}, {"preset": "read_only"}],
)
async def test_a_key_cannot_make_one_with_other_scopes(shop, wanted):
    admin = await key_for(shop, "apikeys:write", "repairs:read", tier="owner", unattended=True)
    assert (await admin.call("apikeys_create", {"name": "Wider"} | wanted)).code == "refused"


async def test_a_key_that_has_to_ask_cannot_make_one_that_does_not(shop):
    admin = await key_for(shop, "*", tier="owner")
    wanted = {"name": "Freer", "scopes": ["*"], "unattended": True}
    await admin.call("apikeys_create", wanted, key="k")
    await answer_pending(shop)
    assert (await admin.call("apikeys_create", wanted, key="k")).code == "refused"


@pytest.mark.both_databases
async def test_a_key_made_by_a_key_does_not_outlive_it(shop):
    admin = await key_for(shop, "*", tier="owner", unattended=True, expires_in_days=1)
    wanted = {"name": "Child", "scopes": ["repairs:read"], "expires_in_days": 300}
    made = (await admin.call("apikeys_create", wanted, key="k")).data
    assert made["expires_at"] == (await listed(shop))[1]["expires_at"]
    assert made["key"] not in str((await admin.call("apikeys_create", wanted, key="k")).body)

    child = Program(shop, made["key"])
    assert (await child.call("repairs_count")).status == 200
    await shop.data("apikeys_revoke", id=admin.id)
    assert (await child.call("repairs_count")).status == 401


async def test_a_revoked_keys_waiting_call_never_runs(shop):
    till = await key_for(shop, "payments:refund")
    await till.call("repairs_refund", REFUND, key="k")
    (question,) = await pending(shop)
    await shop.data("apikeys_revoke", id=till.id)
    await shop.call("confirmations_answer", id=question["id"], approve=True)
    await shop.settle()
    assert world.effects == []


async def test_one_person_can_have_only_so_many(shop, monkeypatch):
    monkeypatch.setattr(credentials, "MOST_PER_GRANTOR", 1)
    await key_for(shop, "*")
    assert (await shop.call("apikeys_create", name="Another", scopes=["*"])).code == "refused"


@pytest.mark.both_databases
async def test_the_rate_limit_is_per_credential_across_replicas_and_entrances(start):
    limits = {"calls_per_minute": 5}
    shop, replica = await start(limits=limits), await start(limits=limits)
    till, other = await key_for(shop, "*"), await key_for(shop, "*")
    with time_machine.travel(now(), tick=False) as clock:
        both = [till, Program(replica, till.token)] * 6
        replies = await asyncio.gather(*(each.call("repairs_note", {"repair_id": "r1"}) for each in both))
        assert sorted(each.status for each in replies) == [200] * 5 + [429] * 7
        assert {each.headers["Retry-After"] for each in replies if each.status == 429} == {"60"}
        assert [row.outcome for row in await audited(shop, "repairs_note")].count("rate_limited") == 1

        over_mcp = await till.rpc("tools/call", {"name": "repairs_count"})
        assert over_mcp.body["result"]["structuredContent"]["error"]["code"] == "rate_limited"
        assert (await till.rpc("tools/list")).body["error"]["data"] == {"code": "rate_limited"}
        assert (await other.call("repairs_count")).status == 200
        clock.shift(60)
        assert (await till.call("repairs_count")).status == 200
