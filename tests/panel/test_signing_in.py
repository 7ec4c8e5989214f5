import asyncio
import subprocess
import sys
from datetime import timedelta

import pytest
import time_machine

from gateway.clock import now
from gateway.identity import enrolment
from gateway.store.schema import metadata
from tests.panel.people import PANEL, Person, hired, link_for, signed_in

PASSWORD = "correct horse battery"


async def with_password(shop, password=PASSWORD):
    ana = Person(shop)
    await ana.request("POST", await link_for(shop), data={"password": password})
    return ana


async def try_password(shop, login="ana@example.com", password=PASSWORD, path="sign-in"):
    return await Person(shop).request("POST", path, data={"login": login, "password": password})


async def is_in(person):
    return (await person.get("account")).path == PANEL + "account"


@pytest.mark.both_databases
async def test_a_link_survives_previews_and_signs_in_once(shop):
    link, people = await link_for(shop), [Person(shop) for _ in range(5)]
    for _ in range(2):
        assert "Hello, Ana" in (await people[0].get(link)).text
    assert not await is_in(people[0])

    await asyncio.gather(*(each.request("POST", link) for each in people))

    assert sum([await is_in(each) for each in people]) == 1
    assert (await Person(shop).get(link)).status == 410


async def test_links_and_sessions_run_out(shop):
    link, ana = await link_for(shop), await signed_in(shop)
    with time_machine.travel(now() + timedelta(minutes=31)):
        assert (await Person(shop).request("POST", link)).status == 410
        assert await is_in(ana)
    with time_machine.travel(now() + timedelta(days=31)):
        assert not await is_in(ana)


async def test_a_link_is_void_once_its_members_phone_changes(shop):
    marta = await hired(shop, phone="+5491155500111")
    link = await link_for(shop, marta.id)
    await shop.data("team_update", id=marta.id, phone="+5491155500112")
    assert (await Person(shop).request("POST", link)).status == 410


async def test_a_weak_password_is_refused_and_the_link_still_works(shop):
    link = await link_for(shop)
    assert (
        "10 to 200 characters" in (await Person(shop).request("POST", link, data={"password": "a" * 12})).text
    )
    assert (await Person(shop).get(link)).status == 200


async def test_a_password_works_with_the_email_or_the_phone_and_leads_on_within_the_panel(shop):
    await with_password(shop)
    for login in (" ANA@example.com", "+54 9 11 5550-0100"):
        assert (
            await try_password(shop, login, path=f"sign-in?next={PANEL}account")
        ).path == PANEL + "account"
    assert (await try_password(shop, path="sign-in?next=//elsewhere.example")).path.startswith(PANEL)


@pytest.mark.both_databases
@pytest.mark.parametrize("login", ["ana@example.com", "nobody@example.com"])
async def test_guesses_are_throttled_alike_for_members_and_strangers(shop, login):
    await with_password(shop)
    tries = await asyncio.gather(*(try_password(shop, login, f"wrong {n}") for n in range(10)))
    assert sorted(each.status for each in tries) == [401] * 8 + [429] * 2
    assert (await try_password(shop, login)).status == 429
    with time_machine.travel(now() + timedelta(minutes=16)):
        assert (await try_password(shop)).status == 200


async def test_a_new_password_needs_the_old_one_and_ends_other_sessions(shop):
    ana, phone = await with_password(shop), await signed_in(shop)
    account = await ana.get("account")

    refused = await ana.submit(account, "change_password", current="not it", password="a brand new phrase")
    assert "not your current password" in refused.text
    assert "brand new" not in refused.html
    assert await is_in(phone)

    await ana.submit(account, "change_password", current=PASSWORD, password="a brand new phrase")
    assert (await is_in(ana), await is_in(phone)) == (True, False)
    assert (await try_password(shop)).status == 401

    stored = await shop.assistant.read(
        lambda db: {table.name: repr(db.all(table.select())) for table in metadata.sorted_tables}
    )
    assert [name for name, rows in stored.items() if "argon2" in rows] == ["panel_passwords"]
    assert [name for name, rows in stored.items() if "brand new" in rows or PASSWORD in rows] == []


async def test_a_session_ends_on_sign_out_on_revocation_and_on_removal(shop):
    phone, ana, marta = await signed_in(shop), await signed_in(shop), await hired(shop)
    account = await ana.get("account")
    await marta.request("POST", "account", data=account.form("account_end_session"))
    assert await is_in(phone)
    await ana.submit(account, "account_end_session")
    assert not await is_in(phone)

    copy = Person(shop, cookies=dict(ana.cookies))
    await ana.request("POST", "sign-out")
    await shop.data("team_remove", id=marta.id)
    assert (await is_in(copy), await is_in(marta)) == (False, False)


async def test_a_widget_token_is_no_panel_session(shop):
    assert not await is_in(Person(shop, cookies={"tiergate_session": (await shop.visitor("owner-1")).token}))


@pytest.mark.parametrize(
    "headers",
    [
        {"Sec-Fetch-Site": "cross-site"},
        {"Sec-Fetch-Site": "same-site"},
        {"Origin": "https://shop.example.com"},
        {"Origin": "null"},
    ],
)
async def test_a_write_from_another_site_is_refused(shop, headers):
    ana = await signed_in(shop)
    assert (await ana.request("POST", "sign-out", headers)).status == 403
    assert (await Person(shop).request("POST", await link_for(shop), headers)).status == 403
    assert await is_in(ana)


async def test_pages_allow_nothing_inline_and_the_cookie_is_out_of_scripts_reach(shop):
    async with shop.http.post(
        (await link_for(shop)).removeprefix(shop.url), allow_redirects=False
    ) as response:
        cookie = response.cookies["tiergate_session"]
    assert (cookie["httponly"], cookie["samesite"], cookie["path"]) == (True, "Lax", "/panel/shop")
    policy = (await Person(shop).get("sign-in")).headers["Content-Security-Policy"]
    assert policy.startswith("default-src 'none'")
    assert "unsafe" not in policy


@pytest.mark.parametrize(
    ("body", "kind", "status"),
    [
        (b"login=\xff\xfe", "application/x-www-form-urlencoded", 400),
        (b"login=a%00b", "application/x-www-form-urlencoded", 400),
        (b"login=a", "application/x-www-form-urlencoded; charset=nonsense", 400),
        (b"--x\r\nrubbish", "multipart/form-data; boundary=x", 400),
        (b"login=" + b"a" * 9000, "application/x-www-form-urlencoded", 413),
    ],
    ids=["encoding", "nul", "charset", "multipart", "size"],
)
async def test_a_malformed_form_gets_a_4xx(shop, body, kind, status):
    assert (await Person(shop).request("POST", "sign-in", {"Content-Type": kind}, data=body)).status == status


async def test_the_language_is_the_businesss_until_a_member_picks_another(start):
    ana = await signed_in(await start(language="es"))
    assert "No hay avisos" in (await ana.get("notices")).text
    await ana.get("account?language=pt")
    assert "Nenhum aviso" in (await ana.get("notices")).text


async def test_the_login_command_prints_a_link_that_works(shop, write_config):
    command = [
        sys.executable,
        "-m",
        "tiergate",
        "login",
        "-c",
        write_config(top={"public_url": shop.url}),
        "shop",
    ]
    printed = await asyncio.to_thread(subprocess.check_output, command, text=True)
    ana = Person(shop)
    await ana.request("POST", printed.strip())
    assert await is_in(ana)


@pytest.mark.parametrize("command", ["team_sign_out", "team_forget_handset"])
async def test_cutting_a_member_off_voids_their_unused_link_and_handset_code(shop, command):
    marta = await hired(shop)
    link = await link_for(shop, marta.id)
    await shop.data("team_enrol_handset", id=marta.id)
    await shop.data(command, id=marta.id)

    assert (await Person(shop, marta.id).request("POST", link)).status == 410
    assert not await shop.assistant.read(lambda db: db.all(db.select(enrolment.codes)))
