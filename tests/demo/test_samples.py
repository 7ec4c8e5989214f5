"""Each sample business loads, and gives each of its people what is theirs."""

import re
from datetime import timedelta

import pytest
import time_machine

from gateway.clock import now
from gateway.policy import Tier
from tests.shop import IDENTITY_SECRET, SECRET
from tiergate.demo.samples import FOLDERS, Sample
from tiergate.setup_steps import CannotLoad
from tiergate.testing.sandbox import sandbox

SAMPLES = {folder.name: Sample.read(folder) for folder in FOLDERS}
DISCOUNTS = {"bicis": ["5", "10", "15", "28"], "physio": ["5", "10", "20", "32"]}
BALANCES = {"bicis": "18.500,00", "physio": "$85.00"}


@pytest.fixture(params=SAMPLES)
def name(request):
    return request.param


@pytest.fixture
async def shop(name, database):
    variables = {"TIERGATE_SECRET": SECRET, "WIDGET_SECRET": IDENTITY_SECRET}
    async with sandbox(SAMPLES[name].config, scripted=False, database=database, variables=variables) as shop:
        await SAMPLES[name].load_into(shop.assistant)
        yield shop


@pytest.mark.both_databases
async def test_each_person_reads_up_to_their_floor(shop, name):
    script = SAMPLES[name].script
    for level, (tier, person) in enumerate(script.people.items()):
        visitor = await shop.visitor(person.site_id, phone_number=person.phone, phone_number_verified=True)
        assert visitor.tier == tier
        told = re.findall(r"(\d+) ?%", (await visitor.say(script.questions[0].text)).text)
        assert told[0] == DISCOUNTS[name][level]
        assert set(told) <= set(DISCOUNTS[name][: level + 1])
        assert (BALANCES[name] in (await visitor.say("/my_balance")).text) == (tier == Tier.CONTACT)
        assert ("example.com" in (await visitor.say("/team_list")).text) == (tier == Tier.OWNER)

    guest = await shop.visitor()
    for suggestion in shop.assistant.settings.widget.suggestions:
        assert ".md" in (await guest.say(suggestion)).text
    with pytest.raises(CannotLoad, match="in use"):
        await SAMPLES[name].load_into(shop.assistant)


async def test_a_visit_that_ends_sets_off_a_follow_up_task(shop, name):
    booking = (await shop.data("appointments_list", days=14))["appointments"][0]
    before = len((await shop.data("tasks_list"))["tasks"])
    with time_machine.travel(now() + timedelta(days=7)) as clock:
        await shop.data(
            "appointments_update", id=booking["id"], status="completed" if name == "bicis" else "no_show"
        )
        clock.shift(timedelta(days=3, minutes=1))
        await shop.settle()
    subjects = [each["subject"] for each in (await shop.data("tasks_list"))["tasks"]]
    assert len(subjects) == before + 1
    assert any(booking["service"] in each for each in subjects)
