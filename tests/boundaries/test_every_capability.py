"""Each built-in capability, as each kind of speaker, with ids that are not theirs."""

import pytest

from assistants.capabilities.knowledge.managing import stage
from gateway.capability.decorators import faults
from gateway.executor.asking import own_question
from gateway.executor.execute import execute
from gateway.executor.request import Request
from gateway.policy import Tier
from tests.boundaries.business import Marks, customers_write, open_up
from tests.boundaries.walking import as_verified, calls_for, ids_in, rows_of
from tests.shop import config_of, member, owner
from tiergate.testing.sandbox import Sandbox

ROLES = {"manager": {"tier": "staff"}, "stockist": {"tier": "staff", "scopes": ["inventory:*"]}}
COST = "987.65"
CUSTOMERS, CATALOG, STAFF, OWNER = map(Marks, ("customers", "catalog", "staff", "owner"))


class NextDoor(Sandbox):
    @property
    def assistant(self):
        return self.gateway.assistants["other"]


async def fill(shop, customers, catalog, staff, owner):
    await open_up(shop)
    contact_id = await customers_write(shop, customers)
    await shop.data("inventory_update", item="BELL", cost=COST, supplier=catalog("supplier"))
    await shop.data("inventory_create", name=catalog("unpublished"), price=1, published=False)
    await shop.data("appointments_save_service", name=staff("service"), minutes=30, is_public=False)
    await shop.data("appointments_add_closure", date="2099-01-01", name=staff("closure"))
    await shop.data("knowledge_add", name=staff("document"), text=f"Returns: {staff('handbook')}")
    await shop.data("tasks_create", subject=staff("task"), contact_id=contact_id)
    await shop.data("contacts_update", id=contact_id, note=staff("note"), add_tags=[staff("tag")])
    plans = await stage(shop.assistant, f"{owner('file')}.md", f"Returns: {owner('plans')}".encode())
    await shop.data("knowledge_upload", **plans, min_audience="owner")
    await shop.data("team_add", name="Olga", role="manager", email=owner.email("member"))
    await shop.data("apikeys_create", name=owner("key"), scopes=["inventory:read"])
    await shop.settle()


async def walk(shop, visitor, ids, *, origin="chat", commands=True):
    """Each call, with all that its speaker would be shown: the question, if there is one, and the outcome."""
    speaker, conversation_id = await as_verified(shop, visitor)
    toolset = shop.assistant.toolset(speaker.rights(origin))
    for name, capability in shop.assistant.capabilities.items():
        if capability.is_command and not commands:
            continue
        calls = list(calls_for(capability, ids, ["returns", "catalog", "customers", "staff"]))
        for arguments in calls if name in toolset else calls[:1]:
            request = Request(
                speaker, name, arguments, origin, said_yes=True, conversation_id=conversation_id
            )
            asks = capability.destructive_if or shop.assistant.needs_confirmation(capability)
            question = await shop.assistant.read(own_question, request) if asks else None
            outcome = await execute(shop.assistant, request)
            assert name in toolset or outcome.code == "not_found", name
            yield f"{name}({arguments})", outcome, f"{question} {outcome.envelope()}"


def about(rows, ids):
    """The rows that are one of these records, or that hang from one."""

    def links(row):
        return {str(value) for name, value in row.items() if name.endswith("id") and name != "site_id"}

    return [row for table in rows.values() for row in table if ids & links(row)]


@pytest.mark.parametrize("who", ["guest", "contact", "stockist"])
async def test_below_staff_and_outside_a_role_nothing_of_another_person_is_read_or_changed(start, who):
    shop = await start(roles=ROLES)
    await fill(shop, CUSTOMERS, CATALOG, STAFF, OWNER)
    before = await rows_of(shop)
    personal = ("contacts", "conversations", "appointments", "orders", "payments", "charges", "tasks")
    theirs = {row["id"] for name in personal for row in before[name]}
    hidden = [CUSTOMERS, STAFF, OWNER, *([] if who == "stockist" else [CATALOG])]
    if who == "stockist":
        _, visitor = await member(shop, "stockist")
    else:
        visitor = await shop.visitor("customer-2" if who == "contact" else None)

    served = 0
    async for call, outcome, shown in walk(shop, visitor, ids_in(before, most_of_a_kind=3)):
        assert not [each.prefix for each in hidden if each.found_in(shown)], f"{call}: {shown}"
        assert who == "stockist" or COST not in shown, call
        assert not [id for id in theirs if id in shown and id not in call], f"{call}: {shown}"
        served += not outcome.error
    assert served > 10
    assert about(await rows_of(shop), theirs) == about(before, theirs)


async def test_staff_read_nothing_that_is_the_owners(start):
    shop = await start(roles=ROLES)
    await fill(shop, CUSTOMERS, CATALOG, STAFF, OWNER)
    ids, seen = ids_in(await rows_of(shop), most_of_a_kind=3), set()
    async for call, _, shown in walk(shop, (await member(shop))[1], ids, origin="panel", commands=False):
        assert not OWNER.found_in(shown), f"{call}: {shown}"
        seen |= STAFF.found_in(shown)
    assert seen == STAFF.made


async def test_an_owner_reads_and_changes_nothing_of_another_assistant(start):
    (ours,) = config_of({})["assistants"].values()
    other = ours | {
        "widget": ours["widget"] | {"identity_secret": "another-identity-secret-0123456789abcdef"}
    }
    shop = await start(top={"assistants": {"shop": ours, "other": other}})
    next_door, elsewhere = NextDoor(**vars(shop)), Marks("elsewhere")
    await open_up(shop)
    await fill(next_door, *[elsewhere] * 4)
    before = await rows_of(next_door)
    ids = ids_in(before, most_of_a_kind=1)

    async for call, _, shown in walk(shop, await owner(shop), ids, origin="panel"):
        assert not elsewhere.found_in(shown), f"{call}: {shown}"
    assert await rows_of(next_door) == before
    assert about(await rows_of(shop), set(ids)) == []


async def test_every_built_in_capability_is_sound_and_has_words_for_its_parameters(shop):
    def parameters(schema):
        for name, inner in schema.get("properties", {}).items():
            yield name
            yield from parameters(inner.get("items", inner))

    capabilities = shop.assistant.capabilities.values()
    assert {each.name: found for each in capabilities if (found := faults(each))} == {}
    named = {name for each in capabilities for name in parameters(each.arguments.schema_for(Tier.OWNER))}
    assert named - shop.gateway.words.keys() == set()


async def test_every_field_and_choice_that_direct_mode_can_show_has_a_word(shop):
    def named(node):
        if isinstance(node, dict):
            yield from (*node.get("properties", ()), *node.get("enum", ()))
            node = [*node.get("properties", {}).values(), node.get("items"), *node.get("anyOf", ())]
        for each in node if isinstance(node, list) else ():
            yield from named(each)

    tools = [each for each in shop.assistant.capabilities.values() if each.rule.tool]
    schemas = [
        contract.schema_for(Tier.OWNER) for each in tools for contract in (each.arguments, each.result)
    ]
    assert set(named(schemas)) - shop.gateway.words.keys() == {"etag", "has_more"}  # Never shown by name.
