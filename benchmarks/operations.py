"""What limits, backups and retention cost, and what the owner notices of them.

    python -m benchmarks.operations --conversations 10000 [--database postgresql://…] [--restore-into postgresql://…]

The conversations are those of the panel's benchmark, spread over a year. The owner keeps chatting while guests flood a
slow model under the default budget and `turns_at_once`, while a backup is taken, and while half the year is deleted.
"""

import asyncio
import resource
import subprocess
import sys
import tempfile
import time
from collections.abc import Awaitable
from pathlib import Path

from assistants.capabilities.retention import APPLY
from benchmarks import business, stored
from gateway import jobs
from gateway.db import Db
from gateway.identity.speaker import Proof, Speaker
from gateway.jobs import Job
from gateway.limits import rates
from gateway.policy import Tier
from tiergate.testing.limits import HIGH_RATES
from tiergate.testing.model import say
from tiergate.testing.sandbox import sandbox
from tiergate.testing.visitor import Visitor

COUNTED = 2000
BATCH = 5000


def time_counting(db: Db) -> None:
    guest, started = Speaker(Tier.GUEST, Proof("visitor", "ses_0")), time.thread_time()
    for number in range(COUNTED):
        rates.count_message(db, guest, "widget", f"vis_{number % 200}", f"203.0.113.{number % 200}")
    print(f"counting a message: {(time.thread_time() - started) / COUNTED * 1e6:.0f} µs of CPU")


async def chat_during(name: str, owner: Visitor, work: Awaitable[object]) -> None:
    task, started, turns = asyncio.ensure_future(work), time.perf_counter(), list[float]()
    while not task.done() or len(turns) < 2:
        sent = time.perf_counter()
        assert (await owner.say("Hello")).text == "OK"
        turns.append(time.perf_counter() - sent)
        await asyncio.wait([task], timeout=0.1)
    await task
    print(f"{name}: {time.perf_counter() - started:.1f} s. The owner's turns: {business.spread(turns)}")


def run_command(*arguments: str | Path) -> None:
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    subprocess.run([sys.executable, "-m", "tiergate", *arguments], check=True, stdout=subprocess.DEVNULL)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    seconds = after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime
    print(f"tiergate {arguments[0]}: {seconds:.1f} s of CPU")


async def main(folder: str) -> None:
    config, database = business.write_config(
        folder,
        options.database,
        limits=HIGH_RATES,
        retention={"conversation_days": 182, "audit_days": 182, "notice_days": 182},
        owners=[{"name": "Ana", "site_id": "1"}],
        widget={"identity_secret": "i" * 32},
    )
    backup = Path(folder, "backup.db")
    async with sandbox(config, database=database) as shop:
        shop.model.default = lambda request: say("OK", pace=0.5 if "flood" in request.text else 0)
        owner, total = await shop.visitor("1"), options.conversations
        await owner.say("Hello")
        await shop.assistant.write(jobs.cancel, APPLY, "routine")
        for start in range(0, total, BATCH):
            await shop.assistant.write(
                stored.add_conversations, range(start, min(start + BATCH, total)), total
            )
        await shop.assistant.write(time_counting)

        async def flood(number: int) -> None:
            await asyncio.sleep(number / 10)  # The most that the default limits let through.
            await (await shop.visitor()).say("flood")

        await chat_during("nothing", owner, asyncio.sleep(3))
        await chat_during("flood", owner, asyncio.gather(*map(flood, range(options.guests))))
        await chat_during("backup", owner, asyncio.to_thread(run_command, "backup", "-c", config, backup))
        await chat_during("retention", owner, APPLY.run(shop.assistant, Job("", APPLY, "", {}, 1, "")))

    config, _ = business.write_config(folder, options.restore_into or f"sqlite:///{folder}/restored.db")
    run_command("restore", "-c", config, backup)


parser = business.parser(__doc__)
parser.add_argument("--conversations", type=int, default=10_000)
parser.add_argument("--guests", type=int, default=150, help="in the flood, ten a second")
parser.add_argument("--restore-into", help="The URL of another empty PostgreSQL database.")
options = parser.parse_args()
with tempfile.TemporaryDirectory() as folder:
    asyncio.run(main(folder))
    print(f"the backup: {Path(folder, 'backup.db').stat().st_size / 1e6:.0f} MB")
