import asyncio
import shutil

import psutil
import pytest

from tests.faults.chaos import run_chaos
from tests.processes import server_process
from tiergate.testing.doubles.twilio import FakeTwilio
from tiergate.testing.model import ScriptedModel, say
from tiergate.testing.visitor import Visitor


@pytest.mark.timeout(400)
@pytest.mark.skipif(
    not shutil.which("initdb"), reason="put PostgreSQL's initdb and pg_ctl on the PATH to run this"
)
async def test_a_short_chaos_run_loses_nothing_repeats_nothing_and_leaks_nothing():
    violations, happened = await run_chaos(messages=600, seed=1, strikes=3)
    assert violations == []
    assert (happened["acknowledged"], happened["replica killed"], happened["database crash"]) == (600, 2, 1)
    assert happened["effects"] > 200


def guest_of(server):
    return Visitor.arriving(server.http, "shop")


@pytest.mark.skipif(
    not hasattr(psutil, "RLIMIT_FSIZE"), reason="needs Linux, to stop one process's files from growing"
)
async def test_a_full_disk_gives_503_and_never_a_false_acknowledgement(write_config):
    async with FakeTwilio() as twilio:
        config = write_config(whatsapp=twilio.settings, top={"public_url": "https://chat.example.com"})
        async with server_process(config) as server:
            twilio.connect(server.url, "shop", "https://chat.example.com")
            guest, handset = await guest_of(server), twilio.handset("+12025550123")
            process = psutil.Process(server.process.pid)

            process.rlimit(
                psutil.RLIMIT_FSIZE, (0, psutil.RLIM_INFINITY)
            )  # Its log cannot be written either.
            assert (await guest.say("Lost?", id="1")).status == 503
            assert await handset.say("Lost?") == 503

            process.rlimit(psutil.RLIMIT_FSIZE, (psutil.RLIM_INFINITY, psutil.RLIM_INFINITY))
            assert (await guest.transcript()).events == []
            assert (await guest.say("Lost?", id="1")).text
            assert (await handset.ask("Hello")).text


@pytest.mark.both_databases
async def test_sigterm_lets_a_running_turn_end_and_closes_idle_streams(write_config):
    async with ScriptedModel() as model:
        model.script(say("A slow answer, a few letters at a time.", pace=0.1))
        config = write_config(top={"model": {"api_key": model.api_key, "base_url": model.url}})
        async with server_process(config) as server:
            guest, idler = await guest_of(server), await guest_of(server)
            async with idler.listening() as events:
                asking = asyncio.create_task(guest.say("Hello"))
                await model.requested(1)
                server.process.terminate()
                told = await asking
                assert (told.text, told.events[-1].name) == (
                    "A slow answer, a few letters at a time.",
                    "done",
                )
                assert [each.name async for each in events] == ["state"]
            assert await server.process.wait() == 0
