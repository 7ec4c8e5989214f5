"""Every capability, as every tier, through every entrance.

Each call carries an argument that nothing takes, so it is refused as invalid where the capability exists, is not found
where it does not, and changes nothing.
"""

import asyncio
from itertools import islice

import pytest
from aiohttp import web

from channels import panel
from channels.panel import routing
from channels.panel.area import Area
from gateway.language import Phrase
from gateway.policy import Tier
from tests.api.apps import registered
from tests.api.programs import Program, key_for
from tests.panel.people import signed_in
from tests.shop import OWNER_SUB
from tiergate.testing.model.steps import say, use, use_together

STRAY = {"no_such_argument": 1}
EXISTS = {"invalid_arguments": True, "idempotency_key_required": True, "not_found": False}
ROLES = {
    "guest": {"tier": "guest"},
    "contact": {"tier": "contact"},
    "staff": {"tier": "staff"},
    "mechanic": {"tier": "staff", "scopes": ["repairs:*", "orders:read"]},
}
FLOORS = {"inventory_check": "contact", "repairs_count": "owner"}


@pytest.fixture
def any_form():
    """A page of the panel whose form runs whatever it names, as every real page's does."""
    area = Area("any", Phrase("", "", ""), reads="account_get")

    @area.data("/{name}", "POST")
    async def run(visit):
        return web.json_response(await visit.write(visit.params["name"], **STRAY))

    (route,) = [each for each in routing.routes([area], []) if "/any/" in getattr(each, "path", "")]
    panel.PART.routes.insert(0, route)
    yield
    panel.PART.routes.remove(route)


async def through_chat(shop, visitor, names):
    codes, waiting = [], iter(names)
    while batch := list(islice(waiting, 50)):
        shop.model.script(use_together(*(use(name, **STRAY) for name in batch)), say("Done."))
        await visitor.say("Try these")
        codes += [result.json["error"]["code"] for result in shop.model.requests[-1].results]
    return codes


async def through_panel(person, name):
    async with person.shop.http.post(f"/panel/shop/any/{name}", json={}, headers=person.headers) as response:
        return (await response.json())["error"]["code"]


async def through_mcp(program, name):
    body = (await program.rpc("tools/call", {"name": name, "arguments": STRAY})).body
    return (body["error"]["data"] if "error" in body else body["result"]["structuredContent"])["error"][
        "code"
    ]


async def programs_of(shop, who, person):
    """One for REST and one for MCP, with every scope."""
    if who in list(Tier):
        return [await key_for(shop, "*", tier=who)] * 2
    app = await registered(shop)
    tokens = [await app.connect(person, "*", resource=f"{shop.url}/{each}/shop") for each in ("api", "mcp")]
    return [Program(shop, each["access_token"]) for each in tokens]


@pytest.mark.parametrize("who", [*ROLES, "owner"])
async def test_every_capability_gets_one_verdict_at_every_entrance(any_form, start, who):
    shop = await start(roles=ROLES, floors=FLOORS, limits={"calls_per_minute": 10_000})
    sub, member_id = OWNER_SUB, None
    if who != "owner":
        sub, member_id = who, (await shop.data("team_add", name="Marta", role=who, site_id=who))["id"]
    person = await signed_in(shop, member_id)
    rest, mcp = await programs_of(shop, who, person)
    rules = {name: each.rule for name, each in shop.assistant.capabilities.items()}

    codes = {
        "chat": await through_chat(
            shop, await shop.visitor({"guest": None, "contact": "c1"}.get(who, sub)), rules
        ),
        "panel": await asyncio.gather(*(through_panel(person, name) for name in rules)),
        "rest": [each.code for each in await asyncio.gather(*(rest.call(name, STRAY) for name in rules))],
        "mcp": await asyncio.gather(*(through_mcp(mcp, name) for name in rules)),
    }
    found = {
        entrance: {name for name, code in zip(rules, each, strict=True) if EXISTS[code]}
        for entrance, each in codes.items()
    }

    # The design's two exceptions: what only panel pages use, and what needs the speaker's own record or conversation.
    tools = {name for name, rule in rules.items() if rule.tool}
    personal = {name for name, rule in rules.items() if rule.needs}
    assert found["rest"] == found["mcp"] == found["panel"] & tools == found["chat"] - personal
    assert found["rest"] == await rest.names()

    floors = {name: max(rule.own_floor, Tier(FLOORS.get(name, "guest"))) for name, rule in rules.items()}
    if who in list(Tier):
        assert found["panel"] == {name for name, floor in floors.items() if floor <= who} - personal
    else:
        assert {"repairs_close", "parts_search"} <= found["rest"]
        assert not {"repairs_refund", "repairs_count", "contacts_search"} & found["rest"]
