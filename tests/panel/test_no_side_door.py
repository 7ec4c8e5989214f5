"""Pages reach the database through the executor, and by no other way."""

import ast
from pathlib import Path

import pytest

import channels.panel
from gateway.language import Phrase
from gateway.notices import Notice
from gateway.policy import Tier
from tests.panel.people import hired, signed_in

PANEL = Path(channels.panel.__file__).parent
SIGNING_IN = {"accounts.py", "signing_in.py", "routing.py"}  # Passwords, links, and who holds a session.


def transactions_in(path):
    """A transaction begins at an assistant's `read` or `write`, or at its gateway's `store`."""
    for node in ast.walk(ast.parse(path.read_text())):
        if isinstance(node, ast.Attribute):
            is_assistants = ast.unparse(node.value).endswith("assistant")
            if node.attr == "store" or (is_assistants and node.attr in ("read", "write")):
                yield node


def test_only_signing_in_opens_transactions_of_its_own():
    opening = {str(path.relative_to(PANEL)) for path in PANEL.rglob("*.py") if any(transactions_in(path))}
    assert opening == SIGNING_IN


async def audited(shop, **filters):
    return [
        each["capability"] for each in (await shop.data("audit_list", origin="panel", **filters))["entries"]
    ]


async def test_a_members_own_pages_are_audited_and_the_badges_do_not_crowd_the_log(shop):
    marta = await hired(shop)
    await marta.submit(await marta.get("chat"), "chat_restart")
    for page in ("notices", "account"):
        await marta.get(page)

    assert (await audited(shop))[:4] == ["account_get", "notices_list", "chat_get", "chat_restart"]
    assert len(await audited(shop, capability="badges_get")) >= 4


async def test_an_open_page_is_audited_once_however_often_its_badges_change(shop):
    ana = await signed_in(shop)
    async with ana.listening("live") as events:
        await anext(events)
        opened = await audited(shop, capability="badges_get")
        await shop.assistant.write(lambda db: db.notify(Notice("News")))
        assert (await anext(events)).data["counts"]["notices"] == 1
    assert await audited(shop, capability="badges_get") == opened


@pytest.mark.parametrize(("floor", "status"), [("staff", 200), ("owner", 404)])
async def test_a_members_own_pages_follow_the_floors_whatever_their_role_lists(open_shop, floor, status):
    mechanic = await hired(await open_shop(floors={"*": floor}), "mechanic")
    assert [(await mechanic.get(page)).status for page in ("", "chat", "notices", "account")] == [status] * 4


async def test_nobody_ends_a_colleagues_session_or_restarts_a_preview_that_they_lack(shop):
    ana, marta = await signed_in(shop), await hired(shop)
    await signed_in(shop, marta.id)
    (session,) = (await shop.data("account_get"))["sessions"]

    ended = await marta.submit(await marta.get("account"), "account_end_session", id=session["id"])
    assert (ended.status, (await ana.get("account")).path) == (404, "/panel/shop/account")
    await marta.submit(await marta.get("chat"), "chat_restart", preview_as="owner")
    assert (await shop.data("audit_list", capability="chat_restart"))["entries"][0]["arguments"] is None


async def test_a_notice_is_read_in_each_members_own_language(shop):
    ana = await signed_in(shop)
    await shop.assistant.write(lambda db: db.notify(Notice(Phrase("Flat tyre", "Pinchazo", "Pneu furado"))))
    for language, text in (("es", "Pinchazo"), ("pt", "Pneu furado"), ("en", "Flat tyre")):
        assert text in (await ana.get(f"notices?language={language}")).text

    assert "Unread" not in (await ana.submit(await ana.get("notices"), "notices_mark_read")).text


@pytest.mark.parametrize("role", [{}, {"scopes": ["audit:read"]}])
async def test_only_they_and_the_owners_see_what_a_member_did_with_their_own_account(open_shop, role):
    shop = await open_shop(roles={"auditor": {"tier": "staff", **role}})
    ana, marta = await signed_in(shop), await hired(shop, "auditor")
    await shop.assistant.write(lambda db: db.notify(Notice("News", floor=Tier.OWNER, link="team")))
    await ana.get("team")
    await marta.submit(await marta.get("chat"), "chat_restart")

    assert "No calls match" in (await marta.get("audit?capability=notices_mark_read")).text
    assert "No calls match" not in (await marta.get("audit?capability=chat_restart")).text
    assert {"notices_mark_read", "chat_restart"} <= set(await audited(shop))
