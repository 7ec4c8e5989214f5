import re
from decimal import Decimal

import pytest
import sqlalchemy as sa

from channels.panel.pages import AREAS
from gateway.store.schema import metadata
from tests.core import world
from tests.panel.people import PANEL, Person, hired, signed_in
from tests.shop import OWNER_PHONE, eventually
from tiergate.testing.model import say, use

MARTAS_PHONE = "+5491155500111"


def link_in(text):
    return re.search(r"http://[\w.:]+/panel/shop/link/[\w-]+", text)[0]


def is_stored_anywhere(shop, text):
    def look(db):
        return any(
            text in str(db.connection.execute(sa.select(each)).all()) for each in metadata.sorted_tables
        )

    return shop.assistant.read(look)


@pytest.mark.parametrize("language", ["en", "es", "pt"])
async def test_an_area_is_listed_and_opens_or_else_looks_like_an_invented_page(open_shop, language):
    shop = await open_shop(language=language)
    people = [await signed_in(shop), await hired(shop), await hired(shop, "receptionist")]
    seen = []
    for person in people:
        invented = await person.get("invented")
        listed = [each.path for each in AREAS if each.group and f'href="{PANEL}{each.path}"' in invented.html]
        for area in filter(lambda each: each.group, AREAS):
            screen = await person.get(area.path)
            assert screen.status == (200 if area.path in listed else 404), area.path
            assert screen.status == 200 or screen.text == invented.text
        seen.append(set(listed))
    assert seen[0] - seen[1] >= {"audiences", "team", "webhooks"}
    assert "audit" in seen[1] - seen[2]


async def test_a_refused_form_keeps_what_was_typed_and_marks_the_field(workshop):
    ana = await signed_in(workshop)
    refused = await ana.submit(
        await ana.get("team"), "team_add", name="Rocío", role="mechanic", email="rocio@"
    )

    assert refused.status == 400
    assert re.findall(r'name="(\w+)"[^>]* aria-invalid', refused.html) == ["email"]
    added = await ana.submit(refused, "team_add", email="rocio@example.com")
    assert (added.form("team_update")["name"], added.form("team_update")["role"]) == ("Rocío", "mechanic")


@pytest.mark.both_databases
async def test_a_form_sent_twice_runs_once_and_is_audited_as_the_panels(workshop):
    ana = await signed_in(workshop)
    screen = await ana.get("team")
    for _ in range(2):
        await ana.submit(screen, "team_add", name="Rocío", role="mechanic")

    assert len((await workshop.data("team_list"))["members"]) == 2
    entries = (await workshop.data("audit_list", capability="team_add"))["entries"]
    assert [(each["origin"], each["who"], each["outcome"]) for each in entries] == [
        ("panel", "Ana", "replayed"),
        ("panel", "Ana", "ok"),
    ]


async def test_an_edit_over_someone_elses_is_refused_and_then_keeps_both(workshop):
    ana, marta = await signed_in(workshop), await hired(workshop, email="marta@example.com")
    screen = await ana.get(f"team/{marta.id}")
    await workshop.data("team_update", id=marta.id, role="mechanic")

    refused = await ana.submit(screen, "team_update", name="Marta Ruiz", email="")
    assert refused.status == 412
    await ana.submit(refused, "team_update")

    saved = (await workshop.data("team_list"))["members"][1]
    assert (saved["name"], saved["role"], saved["email"]) == ("Marta Ruiz", "mechanic", None)


async def test_an_escalated_form_waits_and_only_the_owner_can_approve_it(open_shop):
    shop = await open_shop(confirmations={"escalate": {"conversations_take_over": "owner"}})
    await (await shop.visitor()).say("Hello")
    ana, marta = await signed_in(shop), await hired(shop)
    page = "inbox/" + (await shop.data("conversations_list"))["conversations"][0]["id"]

    waiting = await marta.submit(await marta.get(page), "conversations_take_over")
    assert "waiting for someone's approval" in waiting.text
    assert "Someone else must approve" in (await marta.get("attention")).text
    asked = await ana.get("attention")
    assert (await marta.request("POST", "attention", data=asked.form("confirmations_answer"))).status == 404

    await ana.submit(asked, "confirmations_answer", {"approve": "true"})
    await shop.settle()
    assert "Marta took over" in (await marta.get(page)).text


@pytest.mark.parametrize(("approve", "effects"), [("true", [("refund", "R1", Decimal(10))]), ("false", [])])
async def test_the_owner_answers_a_refund_that_staff_asked_for_in_chat(workshop, approve, effects):
    ana, marta = await signed_in(workshop), await hired(workshop)
    workshop.model.script(use("repairs_refund", repair_id="R1", amount="10"), say("Ana was asked."))
    await marta.say("Refund R1")

    answered = await ana.submit(await ana.get("attention"), "confirmations_answer", {"approve": approve})
    await workshop.settle()
    assert "Nothing needs you" in answered.text
    assert world.effects == effects


async def test_a_call_in_doubt_is_shown_to_those_it_concerns_until_a_person_settles_it(workshop):
    async def lose_the_connection():
        raise ConnectionError

    world.hooks["repairs_order"] = lose_the_connection
    await workshop.call("repairs_order", part="brake pads")
    ana, receptionist = await signed_in(workshop), await hired(workshop, "receptionist")
    assert "brake pads" not in (await receptionist.get("attention")).text

    screen = await ana.get("attention")
    assert "brake pads" in screen.text
    await ana.submit(screen, "attempts_resolve", {"happened": "true"})
    assert (await workshop.data("attempts_list"))["attempts"] == []


async def test_a_notice_shows_only_while_its_member_has_the_rights_they_had(workshop):
    marta = await hired(workshop)
    workshop.model.script(use("handoff_request", reason="a wobbly wheel"), say("Soon."))
    await (await workshop.visitor()).say("A person")

    opened = await marta.get("notices")
    assert "wobbly wheel" in opened.text
    await marta.get(re.search(r'"opener" href="([^"]*)"', opened.html)[1])
    assert ["Unread" in each.text for each in (opened, await marta.get("notices"))] == [True, False]
    await workshop.data("team_update", id=marta.id, role="mechanic")
    assert "wobbly wheel" not in (await marta.get("notices")).text


async def test_who_sees_what_gives_each_cells_reason_in_the_readers_language(open_shop):
    shop = await open_shop(scopes=["repairs:*", "inventory:read"], floors={"parts_search": "contact"})
    found = await shop.data("settings_audiences")
    lines = {each["name"]: each for each in found["capabilities"]}

    def reason(name, audience):
        return lines[name]["cells"][found["audiences"].index(audience)]["reason"]

    assert reason("repairs_close", "guest") == "Below the floor"
    assert reason("repairs_close", "receptionist") == "Role lacks repairs:write"
    assert reason("repairs_close", "mechanic") == reason("my_repairs", "contact") == "Reaches the floor"
    assert reason("repairs_refund", "owner") == "Assistant lacks payments:refund"
    assert reason("my_repairs", "staff") == "Needs a contact record"
    assert lines["parts_search"]["floor_reason"] == "The config raises it"
    ana = await signed_in(shop)
    assert "El rol no tiene repairs:write" in (await ana.get("audiences?language=es")).text
    assert "O assistente não tem" not in (await ana.get("audiences?language=pt&origin=panel")).text


async def test_the_audit_log_filters_pages_and_refuses_a_bad_filter(workshop):
    ana = await signed_in(workshop)
    for number in range(31):
        await workshop.data("repairs_order", part=f"spoke-{number}-")
    first = await ana.get("audit?capability=repairs_order&outcome=&origin=shell&only_commands=true")
    older = re.search(r'class="button next" href="([^"]+)"', first.html)[1].replace("&amp;", "&")

    assert first.text.count("spoke-") == 30
    assert re.findall(r"spoke-\d+", (await ana.get(older)).text) == ["spoke-0"]
    assert "No calls match" in (await ana.get("audit?origin=mcp")).text
    for bad in ("audit?since=yesterday", "inbox?page=-1", "inbox?page=" + "9" * 30, "inbox?query=%00"):
        assert (await ana.get(bad)).status == 400


async def test_an_invitation_is_shown_once_and_opens_nothing_of_the_members_earlier_chat(workshop):
    ana, marta = await signed_in(workshop), await hired(workshop)
    await marta.say("my private marker")
    screen = await ana.get(f"team/{marta.id}")
    link = link_in((await ana.submit(screen, "team_invite")).html)
    assert "/link/" not in (await ana.submit(screen, "team_invite")).html
    assert not await is_stored_anywhere(workshop, link.rpartition("/")[2])

    invited = Person(workshop)
    await invited.request("POST", link)
    await invited.say("Hello")
    assert "private marker" not in workshop.model.requests[-1]
    assert (await marta.get("chat")).path.startswith(f"{PANEL}sign-in")

    await ana.submit(await ana.get(screen.path), "team_sign_out")
    assert (await invited.get("chat")).path.startswith(f"{PANEL}sign-in")


async def test_one_owner_cannot_take_anothers_place(open_shop):
    shop = await open_shop(owners=[{"name": "Ana"}, {"name": "Luis"}])
    for name in ("team_invite", "team_enrol_handset", "team_sign_out"):
        assert (await shop.call(name, id=list(shop.assistant.owners)[1])).code == "refused"


async def test_a_member_gets_a_link_from_their_own_whatsapp_outside_the_transcript(workshop, twilio):
    await hired(workshop, phone=MARTAS_PHONE)
    link = link_in((await twilio.handset(MARTAS_PHONE).ask("Panel")).text)
    await workshop.settle()

    assert workshop.model.requests == []
    assert not await is_stored_anywhere(workshop, link.rpartition("/")[2])
    assert "Hello, Marta" in (await Person(workshop).get(link)).text
    assert "/link/" not in (await twilio.handset("+12025550123").ask("panel")).text
    await twilio.handset(OWNER_PHONE).say("panel", forwarded=True)
    await eventually(lambda: len(workshop.model.requests) == 2)


async def test_a_code_from_the_team_page_enrols_a_handset(workshop, twilio):
    ana, marta = await signed_in(workshop), await hired(workshop)
    shown = await ana.submit(await ana.get(f"team/{marta.id}"), "team_enrol_handset")
    await twilio.handset(MARTAS_PHONE).ask(re.search(r"TG-\w+-\w+", shown.html)[0])

    screen = await ana.get(f"team/{marta.id}")
    assert "+54 9 11 5550-0111 Enrolled" in screen.text
    assert MARTAS_PHONE not in (await ana.submit(screen, "team_forget_handset")).text
