import asyncio

import jsonschema
import pytest

from gateway.web import LARGEST_BODY
from tests.api.programs import REFUND, Program, answer_pending, audited, key_for
from tests.core import world
from tests.shop import eventually, member


async def test_a_query_answers_in_the_envelope_and_is_audited_under_the_keys_name(shop):
    reply = await (await key_for(shop, "inventory:read")).call("parts_search", {"query": "chain"})
    assert reply.data == [{"name": "Chain", "price": "12.50", "cost": "7.77"}]
    assert reply.body["meta"]["provenance"]["freshness"] == "live"
    (row,) = await audited(shop, "parts_search")
    assert (row.credential, row.name, row.origin, row.proof, row.tier) == (
        "Till",
        "Ana",
        "api",
        "key",
        "staff",
    )


async def test_what_a_key_lacks_answers_like_an_invented_name(shop):
    till = await key_for(shop, "inventory:read")
    invented = await till.call("nothing_here")
    for hidden in ("repairs_refund", "team_list", "apps_list", "my_repairs"):
        reply = await till.call(hidden, {"wrong": 1})
        assert (reply.status, reply.body) == (404, invented.body)


@pytest.mark.parametrize("token", ["", "tg_key_" + "0" * 48, "ñ" * 50])
async def test_a_missing_or_wrong_key_is_told_where_to_get_one(shop, token):
    reply = await Program(shop, token).call("parts_search")
    assert (reply.status, reply.code) == (401, "unauthorized")
    assert "/.well-known/oauth-protected-resource/api/shop" in reply.headers["WWW-Authenticate"]


async def test_the_listing_and_the_document_hold_just_what_the_key_may_call(shop):
    till = await key_for(shop, "repairs:write", "payments:refund")
    listing = {each["name"]: each for each in (await till.send("GET", "/api/shop/capabilities")).data}
    assert "repairs_count" not in listing
    assert (
        listing["repairs_refund"].items()
        >= {
            "version": 1,
            "execution": "command",
            "riskClass": "irreversible",
            "requiredScopes": ["payments:refund"],
            "consistency": "strong",
        }.items()
    )
    paths = (await till.send("GET", "/api/shop/openapi.json")).body["paths"]
    assert paths.keys() == {f"/capabilities/{name}" for name in listing}
    (header,) = paths["/capabilities/repairs_refund"]["post"]["parameters"]
    assert (header["name"], header["required"]) == ("Idempotency-Key", True)


async def test_the_document_leaves_out_fields_above_the_keys_tier(shop):
    kiosk = await key_for(shop, "inventory:read", tier="guest")
    document = (await kiosk.send("GET", "/api/shop/openapi.json")).body
    operation = document["paths"]["/capabilities/parts_search"]["post"]
    assert "cost" not in str(operation) and "hidden" not in str(operation)
    schema = operation["responses"]["200"]["content"]["application/json"]["schema"]
    reply = await kiosk.call("parts_search", {"query": "chain"})
    jsonschema.validate(reply.body, schema | {"components": document["components"]})


@pytest.mark.both_databases
async def test_a_key_runs_a_command_once_and_belongs_to_one_credential(shop):
    till, other = await key_for(shop, "*"), await key_for(shop, "*")
    first = await till.call("repairs_order", {"part": "bell"})
    made = first.body["meta"]["idempotencyKey"]
    assert first.headers["Idempotency-Key"] == made

    assert (await till.call("repairs_order", {"part": "bell"}, key=made)).body["meta"]["idempotentReplay"]
    quoted = await till.call("repairs_order", {"part": "bell"}, key=f'"{made}"')
    assert quoted.body["meta"]["idempotentReplay"]
    reused = await till.call("repairs_order", {"part": "horn"}, key=made)
    assert (reused.status, reused.code) == (422, "idempotency_key_reused")
    assert world.effects == [("order", "bell")]
    assert not (await other.call("repairs_order", {"part": "bell"}, key=made)).body["meta"][
        "idempotentReplay"
    ]


async def test_an_irreversible_command_needs_the_callers_own_key(shop):
    till = await key_for(shop, "*", unattended=True)
    reply = await till.call("repairs_refund", REFUND)
    assert (reply.status, reply.code, world.effects) == (400, "idempotency_key_required", [])
    assert (await till.call("repairs_refund", REFUND, key="k")).data == "10"
    assert [row.outcome for row in await audited(shop, "repairs_refund")] == [
        "idempotency_key_required",
        "ok",
    ]


async def test_a_stale_etag_changes_nothing(shop):
    id, _ = await member(shop)
    admin = await key_for(shop, "team:*", tier="owner", unattended=True)
    first = await admin.call("team_update", {"id": id, "name": "Marta B."}, if_match="*")
    quoted, bare = first.headers["ETag"], first.body["meta"]["etag"]
    for same in (quoted, bare, f"W/{quoted}"):
        assert (await admin.call("team_update", {"id": id}, if_match=same)).status == 200
    await admin.call("team_update", {"id": id, "name": "Marta C."})
    assert (await admin.call("team_update", {"id": id, "name": "Lost"}, if_match=quoted)).status == 412
    assert (await admin.call("team_list")).data["members"][-1]["name"] == "Marta C."


@pytest.mark.parametrize(("approve", "status", "effects"), [(True, 200, 1), (False, 403, 0)])
async def test_a_listed_call_waits_for_its_grantor_and_its_key_tells_the_end(shop, approve, status, effects):
    till = await key_for(shop, "*")
    for _ in range(2):
        waiting = await till.call("repairs_refund", REFUND, key="k")
        assert (waiting.status, waiting.code, world.effects) == (202, "confirmation_pending", [])
    await answer_pending(shop, approve=approve)
    assert (await till.call("repairs_refund", REFUND, key="k")).status == status
    assert len(world.effects) == effects


async def test_an_escalated_call_waits_even_for_an_unattended_owners_key(start):
    shop = await start(confirmations={"escalate": {"repairs_order": "owner"}})
    admin = await key_for(shop, "*", tier="owner", unattended=True)
    waiting = await admin.call("repairs_order", {"part": "bell"})
    assert (waiting.status, world.effects) == (202, [])
    await answer_pending(shop)
    ended = await admin.call("repairs_order", {"part": "bell"}, key=waiting.body["meta"]["idempotencyKey"])
    assert (ended.status, world.effects) == (200, [("order", "bell")])


@pytest.mark.parametrize("entrance", ["rest", "mcp", "earlier mcp"])
async def test_a_client_that_leaves_neither_cancels_nor_repeats_its_command(shop, entrance):
    till, part = await key_for(shop, "*"), {"part": "bell"}
    release, finished = asyncio.Event(), []

    async def slowly():
        await release.wait()
        finished.append(True)

    world.hooks["repairs_order"] = slowly
    params = {"name": "repairs_order", "arguments": part | {"idempotencyKey": "k"}}
    earlier = {"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": params}
    calls = {
        "rest": lambda: till.call("repairs_order", part, key="k"),
        "mcp": lambda: till.rpc("tools/call", params),
        "earlier mcp": lambda: till.send("POST", "/mcp/shop", {"Accept": "application/json"}, json=earlier),
    }
    leaving = asyncio.create_task(calls[entrance]())
    await eventually(lambda: world.effects)
    leaving.cancel()
    await asyncio.wait([leaving])

    meanwhile = await till.call("repairs_order", part, key="k")
    assert (meanwhile.status, meanwhile.code) == (409, "in_progress")
    release.set()

    async def replayed():
        return (await till.call("repairs_order", part, key="k")).status == 200

    await eventually(replayed)
    assert (world.effects, finished) == ([("order", "bell")], [True])


async def test_bad_input_gets_a_clear_error_and_runs_nothing(shop):
    till, path = await key_for(shop, "*"), "/api/shop/capabilities/repairs_order"
    for body in (b"{", b"[]", b"null", b"\xff", b'{"part": "\\ud800"}', b'{"part": "\\u0000"}', b"[" * 5000):
        assert (await till.send("POST", path, data=body)).code == "invalid_arguments"
    for key in ("k" * 256, "clé"):
        assert (await till.call("repairs_order", {"part": "bell"}, key=key)).code == "invalid_arguments"
    assert (await till.call("repairs_order", {"part": "bell"}, if_match="é")).code == "invalid_arguments"
    assert (await till.send("POST", path, data=b" " * (LARGEST_BODY + 1))).status == 413
    assert world.effects == []
