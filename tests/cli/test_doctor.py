"""`tiergate doctor`, against doubles on loopback."""

import asyncio
import os
import sqlite3
from contextlib import closing

import pytest
import sqlalchemy as sa
from aiohttp import web
from aiosmtpd.smtp import AuthResult

from channels.whatsapp import voice
from tests.contacts.people import mail_server
from tiergate.config import load
from tiergate.doctor import examine
from tiergate.doctor.database import check_database
from tiergate.server import listen_on
from tiergate.testing import FakeMeta, FakeTwilio, ScriptedModel, fail


@pytest.fixture(autouse=True)
def without_the_voice_extra(monkeypatch):
    """Where it is installed, the doctor would download a model."""
    monkeypatch.setattr(voice, "is_installed", lambda: False)


@pytest.fixture
def nobody():
    """An address of ours where nothing listens."""
    with listen_on("127.0.0.1", 0) as listener:
        return f"http://127.0.0.1:{listener.getsockname()[1]}"


@pytest.fixture
def doctor(write_config, nobody):
    async def doctor(top=None, **config):
        return await examine(load(write_config(top={"public_url": nobody} | (top or {}), **config)).gateway)

    return doctor


@pytest.fixture
def answering(aiohttp_server):
    async def answering(status, **headers):
        async def answer(request):
            return web.json_response({"status": "ok"}, status=status, headers=headers)

        app = web.Application()
        app.router.add_route("*", "/{path:.*}", answer)
        return str((await aiohttp_server(app)).make_url("")).rstrip("/")

    return answering


def told(finding):
    return f"{finding.status}: {finding.detail} {finding.fix}"


async def test_a_sound_installation_passes_and_a_stopped_one_is_told_to_start(
    run, shop, write_config, nobody
):
    async with FakeTwilio() as twilio, mail_server() as mail:
        twilio.connect(shop.url, "shop")
        erp = {"connector": "http", "base_url": shop.url, "health": "/healthz"}
        top = {"public_url": shop.url, "model": {"api_key": shop.model.api_key, "base_url": shop.model.url}}
        config = write_config(
            top=top, whatsapp=twilio.settings, email=mail.settings, connections={"erp": erp}
        )
        checked = await asyncio.to_thread(run, "doctor", "-c", config)
        marks = [line.split()[0] for line in checked.stdout.splitlines()]
        assert (checked.exit_code, marks) == (0, ["ok", "warn", "Fix:", "ok", "ok", "off", "ok", "ok"]), (
            checked.output
        )
        assert (twilio.sent, mail.letters) == ([], [])

    config = write_config(top={"public_url": nobody}, connections={"erp": erp | {"base_url": nobody}})
    checked = await asyncio.to_thread(run, "doctor", "-c", config)
    assert checked.exit_code == 1
    assert "Fix: Start `tiergate serve`" in checked.stdout
    assert "under `connections.erp`" in checked.stdout


async def test_whatever_else_answers_at_the_public_url_is_told_apart(doctor, shop, answering):
    for top, words in (
        ({"public_url": shop.url, "secret": "x" * 32}, "another secret"),
        ({"public_url": await answering(200)}, "Something else answers"),
        ({"public_url": await answering(502)}, "cannot reach the gateway"),
        ({"public_url": await answering(308, Location=f"{shop.url}/healthz")}, f"redirects to {shop.url}."),
    ):
        found = (await doctor(top))["public URL"]
        assert (found.status, words in found.detail) == ("fail", True), found


async def test_each_way_that_a_model_fails_has_its_fix(doctor, nobody, answering):
    async with ScriptedModel() as model:
        model.script(fail(402), fail(529))
        for changes, status, words in (
            ({}, "fail", "Add credit"),
            ({}, "warn", "Try again"),
            ({"api_key": "wrong"}, "fail", "Make a new key"),
            ({"name": "claude-sonet"}, "fail", "Check `model.name`"),
            ({"base_url": nobody}, "fail", "does not answer"),
            ({"base_url": await answering(200)}, "fail", "does not speak the Messages API"),
        ):
            settings = {"api_key": model.api_key, "base_url": model.url} | changes
            found = (await doctor({"model": settings}))["shop: model"]
            assert (found.status, words in told(found)) == (status, True), found


@pytest.mark.parametrize(
    ("provider", "changes", "status", "words"),
    [
        (FakeTwilio, {"auth_token": "wrong"}, "fail", "refused the credentials"),
        (FakeTwilio, {"number": "+12025550177"}, "warn", "does not list this number"),
        (FakeMeta, {"number": "+12025550100"}, "ok", "delivers +12025550100's messages here"),
        (FakeMeta, {"access_token": "wrong"}, "fail", "system user's token"),
        (FakeMeta, {"app_secret": "wrong"}, "fail", "`app_secret` is not"),
        (FakeMeta, {"phone_number_id": "12025550100"}, "fail", "which is not the number"),
        (FakeMeta, {"number": "+12025550177"}, "fail", "not +12025550177"),
    ],
)
async def test_each_wrong_whatsapp_setting_is_named(doctor, nobody, provider, changes, status, words):
    async with provider() as double:
        double.connect(nobody, "shop")
        found = (await doctor(whatsapp=double.settings | changes))["shop: WhatsApp"]
    assert (found.status, words in told(found)) == (status, True), found


async def test_what_is_wrong_at_the_provider_is_named(doctor, nobody):
    async with FakeTwilio() as twilio:

        async def finding():
            return told((await doctor(whatsapp=twilio.settings))["shop: WhatsApp"])

        twilio.connect(nobody, "old-name")
        assert f"Set the number's webhook to {nobody}/whatsapp/shop/twilio" in await finding()
        twilio.sender_status = "OFFLINE"
        assert "not online" in await finding()
        twilio.account_status = "suspended"
        assert "not active" in await finding()
    assert "does not answer" in await finding()


@pytest.mark.filterwarnings("ignore:Requiring AUTH while not requiring TLS")
async def test_each_way_that_mail_fails_has_its_fix(doctor):
    def authenticator(server, session, envelope, mechanism, given):
        return AuthResult(success=given.password == b"right", handled=False)

    async with mail_server(authenticator=authenticator, auth_required=True, auth_require_tls=False) as mail:
        for changes, words in (
            ({"username": "ana", "password": "right"}, "ok: "),
            ({"username": "ana", "password": "wrong"}, "refused the sign-in"),
            ({}, "Give `username` and `password`"),
            ({"security": "starttls"}, "587 usually goes with starttls"),
        ):
            assert words in told((await doctor(email=mail.settings | changes))["shop: mail"])


@pytest.mark.both_databases
async def test_a_database_is_read_and_one_that_is_missing_is_not_made(doctor, database, backend, tmp_path):
    assert "is up to date" in (await doctor())["database"].detail
    missing = sa.make_url(database).set(
        database=str(tmp_path / "new.db") if backend == "sqlite" else "missing"
    )
    found = (await doctor({"database": missing.render_as_string(hide_password=False)}))["database"]
    assert ("will create" if backend == "sqlite" else "does not exist") in found.detail
    assert not (tmp_path / "new.db").exists()


def test_a_file_that_cannot_be_the_database_is_named(database, tmp_path):
    url = sa.make_url(database)
    with closing(sqlite3.connect(url.database)) as connection, connection:
        connection.execute("UPDATE alembic_version SET version_num = '9999'")
    assert "A later release" in check_database(url).detail
    (text := tmp_path / "notes.txt").write_text("Not a database. " * 100)
    assert "not a database" in check_database(url.set(database=str(text))).detail
    assert "not a folder" in check_database(url.set(database=str(text / "a.db"))).detail


async def test_the_voice_model_is_loaded_from_a_folder_beside_the_config(doctor, tmp_path, monkeypatch):
    (tmp_path / "whisper").mkdir()
    monkeypatch.setattr(voice, "is_installed", lambda: True)
    monkeypatch.setattr(voice, "load_model", os.listdir)
    async with FakeTwilio() as twilio:
        for model, words in (("whisper", "ok: "), ("wisper", "fail: wisper cannot"), (None, "off: ")):
            findings = await doctor(whatsapp=twilio.settings | {"voice_model": model})
            assert told(findings["shop: voice notes"]).startswith(words)
