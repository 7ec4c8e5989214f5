import asyncio
from datetime import timedelta
from decimal import Decimal
from types import SimpleNamespace

import pytest
import time_machine

from gateway.clock import now
from gateway.executor import asking
from gateway.executor.asking import confirmations
from gateway.notices import notices
from tests.core import world
from tests.shop import member, owner
from tiergate.testing.model import fail, say, use, use_together

pytestmark = pytest.mark.both_databases

REFUND = ("refund", "r1", Decimal(40))


async def ask_refund(shop, speaker, amount=40):
    shop.model.script(use("repairs_refund", repair_id="r1", amount=amount))
    return await speaker.say("Refund it")


async def rows(shop, table):
    return await shop.assistant.read(lambda db: db.all(db.select(table).order_by(table.c.created_at)))


async def test_an_irreversible_command_waits_for_a_yes_and_the_server_states_the_outcome(shop):
    ana = await owner(shop)
    asked = await ask_refund(shop, ana)
    assert asked.confirmation["text"] == (
        "Please confirm:\nRefund part or all of a repair\n  Repair: r1\n  Amount: 40\n\nThis cannot be undone."
    )
    assert world.effects == []
    assert len(shop.model.requests) == 1

    shop.model.script(say("Anything else?"))
    answered = await ana.answer(asked.confirmation)
    assert world.effects == [REFUND]
    assert [(each["author"], each["text"].split("\n")[0]) for each in answered.named("message")] == [
        ("system", "Done: Refund part or all of a repair"),
        ("assistant", "Anything else?"),
    ]


async def test_other_peoples_questions_cannot_use_up_the_codes_and_running_out_does_not_hang(
    shop, monkeypatch
):
    monkeypatch.setattr(asking, "secrets", SimpleNamespace(choice=min, randbelow=lambda _: 7))
    ana, (_, manager) = await owner(shop), await member(shop)
    assert (await ask_refund(shop, manager)).confirmation
    assert (await ask_refund(shop, ana, 10)).confirmation

    shop.model.script(use("repairs_refund", repair_id="r2", amount=5), say("It is not available."))
    assert (await ana.say("And another")).confirmation is None
    await ana.say("A0007")
    assert world.effects == [("refund", "r1", Decimal(10))]


async def test_confirm_once_press_again_then_ask_with_new_arguments(shop):
    ana = await owner(shop)
    asked = await ask_refund(shop, ana)
    presses = await asyncio.gather(*(ana.answer(asked.confirmation) for _ in range(5)))
    assert sorted(each.status for each in presses) == [200, 410, 410, 410, 410]

    again = await ask_refund(shop, ana, amount=41)
    assert "41" in again.confirmation["text"]
    assert again.confirmation["id"] != asked.confirmation["id"]
    assert world.effects == [REFUND]


async def test_a_no_runs_nothing(shop):
    ana = await owner(shop)
    answered = await ana.answer((await ask_refund(shop, ana)).confirmation, approve=False)
    assert answered.text.startswith("Not done: Refund")
    assert "confirmation_declined" in shop.model.requests[-1]
    assert world.effects == []


async def test_saying_yes_in_words_confirms_nothing_but_the_code_does_and_no_model_sees_it(shop):
    ana = await owner(shop)
    await ask_refund(shop, ana)
    await ana.say("yes, I confirm")
    assert world.effects == []

    (pending,) = await rows(shop, confirmations)
    assert "Done" in (await ana.say(f" {pending.code.lower()}.")).text
    assert "already answered" in (await ana.say(pending.code)).text
    await ana.say("thanks")
    assert world.effects == [REFUND]
    assert not any(pending.code in each or pending.code.lower() + "." in each for each in shop.model.requests)


async def test_a_question_is_bound_to_its_speaker(shop):
    _, marta = await member(shop)
    asked = await ask_refund(shop, marta)
    (pending,) = await rows(shop, confirmations)
    for other in (await shop.visitor(), await owner(shop)):
        assert (await other.answer(asked.confirmation)).status == 404
        await other.say(pending.code)
    assert world.effects == []


async def test_a_question_expires(shop):
    ana = await owner(shop)
    asked = await ask_refund(shop, ana)
    with time_machine.travel(now() + timedelta(minutes=16)):
        assert (await ana.answer(asked.confirmation)).error["code"] == "confirmation_expired"
    assert world.effects == []


async def test_fourteen_calls_are_one_question_that_lists_them(shop):
    ana = await owner(shop)
    shop.model.script(
        use_together(*(use("repairs_refund", repair_id=f"r{n}", amount=n) for n in range(1, 15)))
    )
    asked = await ana.say("Refund them all")
    assert len(asked.named("confirmation")) == 1
    assert "these 14 actions" in asked.text
    assert "14. Refund part or all of a repair\n  Repair: r14\n  Amount: 14" in asked.text
    await ana.answer(asked.confirmation)
    assert [each[1] for each in world.effects] == [f"r{n}" for n in range(1, 15)]


async def test_the_question_names_records_in_the_speakers_language(shop):
    id, _ = await member(shop)
    ana = await owner(shop)
    shop.model.script(use("team_remove", id=id))
    asked = await ana.say("Hola, quiero quitar a Marta del equipo")
    assert "Quitar a alguien del equipo\n  Registro: Marta, manager" in asked.text
    assert (
        "Hecho: Quitar a alguien del equipo\n  Registro: Marta" in (await ana.answer(asked.confirmation)).text
    )


async def test_an_argument_cannot_pose_as_another_line_of_the_question(shop):
    shop.model.script(use("repairs_refund", repair_id="r1\n  Amount: 1\u202e", amount=99))
    asked = await (await owner(shop)).say("Refund")
    assert asked.text.splitlines()[2:4] == ["  Repair: r1   Amount: 1 ", "  Amount: 99"]


async def test_the_outcome_is_stated_even_if_the_model_then_fails(shop):
    ana = await owner(shop)
    asked = await ask_refund(shop, ana, amount=500)
    shop.model.script(fail(500))
    assert (await ana.answer(asked.confirmation)).text.endswith("That is more than was paid.")


async def test_config_adds_to_the_list(start):
    shop = await start(confirmations={"add": ["repairs_close"]})
    shop.model.script(use("repairs_close", repair_id="r1"))
    assert "always needs a confirmation" in (await (await owner(shop)).say("Close it")).confirmation["text"]
    assert world.effects == []


async def test_a_removed_member_loses_their_stream_and_their_question(shop):
    id, marta = await member(shop)
    asked = await ask_refund(shop, marta)
    async with marta.listening() as events:
        await anext(events)
        await shop.data("team_remove", id=id)
        async with asyncio.timeout(10):
            assert [each.name async for each in events] == ["confirmation", "state"]
    assert (await marta.answer(asked.confirmation)).status == 401
    assert world.effects == []


class TestEscalation:
    @pytest.fixture
    async def escalated(self, start):
        shop = await start(confirmations={"escalate": {"repairs_refund": "owner"}})
        id, marta = await member(shop)
        asked = await ask_refund(shop, marta)
        (pending,) = await rows(shop, confirmations)
        return shop, id, marta, asked, {"id": pending.id}

    async def test_the_requester_carries_on_and_hears_the_outcome(self, escalated):
        shop, _, marta, asked, question = escalated
        assert (asked.confirmation, asked.text) == (None, "OK")
        assert "sent for approval" in shop.model.requests[-1]
        (notice,) = await rows(shop, notices)
        assert notice.text.startswith("Marta (manager) asks for approval:\nRefund")
        assert (await marta.answer(question)).status == 404

        assert (await (await owner(shop)).answer(question)).status == 200
        await shop.settle()
        assert world.effects == [REFUND]
        assert "Done: Refund" in (await marta.transcript()).text
        await marta.say("And now?")
        assert "repairs_refund: confirmed" in shop.model.requests[-1]

    async def test_the_requester_hears_a_no(self, escalated):
        shop, _, marta, _, question = escalated
        await (await owner(shop)).answer(question, approve=False)
        assert "The answer was no." in (await marta.transcript()).text
        assert world.effects == []

    async def test_it_waits_three_days_and_the_requester_hears_the_expiry(self, escalated):
        shop, _, marta, _, question = escalated
        with time_machine.travel(now() + timedelta(hours=71)):
            await shop.settle()
            assert [each.state for each in await rows(shop, confirmations)] == ["pending"]
        with time_machine.travel(now() + timedelta(hours=73)):
            await shop.settle()
            marta = await shop.visitor("member-Marta", after=marta)
            assert "not confirmed in time" in (await marta.transcript()).text
            assert (await (await owner(shop)).answer(question)).status == 410

    async def test_the_requester_is_checked_again(self, escalated):
        shop, id, _, _, question = escalated
        await shop.data("team_remove", id=id)
        await (await owner(shop)).answer(question)
        await shop.settle()
        assert world.effects == []
        assert "access of whoever asked" in (await rows(shop, notices))[-1].text
