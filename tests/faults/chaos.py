"""Two replicas under load, while they are killed, PostgreSQL crashes, and the model and the provider misbehave.

    python -m tests.faults.chaos [--messages 10000] [--seed 1]

It needs PostgreSQL's `initdb` and `pg_ctl` on the PATH. The seed fixes what is sent and which faults strike; where in a
turn they land is up to the scheduler.
"""

import argparse
import asyncio
import random
import re
import tempfile
import time
from collections import Counter, defaultdict
from contextlib import AsyncExitStack, suppress
from dataclasses import dataclass, field
from pathlib import Path

import aiohttp
import jwt
import orjson
import sqlalchemy as sa

from tests.faults.cluster import Postgres, Replica
from tests.shop import IDENTITY_SECRET, config_of
from tiergate.testing.doubles.twilio import FakeTwilio
from tiergate.testing.doubles.whatsapp import Draft
from tiergate.testing.model import ScriptedModel, cut, fail, say, stall, use

PERSON = re.compile(r"<(web\d+|\+\d+)>")
MESSAGE = re.compile(r"(send|note|look) <[^>]+> #\d+")
AT_ONCE, EACH_SENDS = 40, 10
PUBLIC_URL = "https://chat.example.com"


@dataclass
class Run:
    luck: random.Random
    http: aiohttp.ClientSession
    twilio: FakeTwilio
    replicas: list[Replica] = field(default_factory=list)
    acknowledged: list[str] = field(default_factory=list)
    streamed: dict[str, str] = field(default_factory=lambda: defaultdict(str))
    faults: Counter = field(default_factory=Counter)
    violations: list[str] = field(default_factory=list)

    def model_step(self, request):
        if len(set(PERSON.findall(request.raw.decode()))) > 1:
            self.violations.append("a model request mixed two people")
        asked = [match[0] for match in MESSAGE.finditer(request.text)][-1]
        if request.results:
            step = say(
                f"{'Failed' if request.results[0].is_error else 'Did'} {asked}: {request.results[0].content[:60]}"
            )
        else:
            step = (
                use("bank_whose") if asked.startswith("look") else use(f"bank_{asked[:4]}", reference=asked)
            )
        troubles = {
            "429": fail(429, retry=True),
            "500": fail(500),
            "stall": stall(),
            "cut": cut(step, -2, "drop"),
        }
        if self.luck.random() < 0.06:
            self.faults[f"model {(name := self.luck.choice(list(troubles)))}"] += 1
            return troubles[name]
        return step

    async def until_acknowledged(self, send):
        """A sender tries again, with the same id, on any replica."""
        async with asyncio.timeout(180):
            while True:
                with suppress(aiohttp.ClientError):
                    if result := await send(self.luck.choice(self.replicas).url):
                        return result
                await asyncio.sleep(0.2)

    async def on_the_widget(self, person, texts):
        async def sign_in(url):
            identity = jwt.encode({"sub": person, "name": person, "exp": time.time() + 7200}, IDENTITY_SECRET)
            async with self.http.post(f"{url}/chat/shop/session", json={"identity": identity}) as response:
                return response.ok and (await response.json())["token"]

        headers = {"Authorization": f"Bearer {await self.until_acknowledged(sign_in)}"}
        for text in texts:

            async def post(url, text=text):
                async with self.http.post(
                    f"{url}/chat/shop/messages", json={"id": text, "text": text}, headers=headers
                ) as response:
                    with suppress(aiohttp.ClientError):
                        self.streamed[person] += await response.text()
                    return response.ok

            await self.until_acknowledged(post)
            self.acknowledged.append(text)

    async def on_whatsapp(self, person, texts):
        self.twilio.last_heard[person] = time.time()
        for text in texts:
            form = self.twilio.form(self.twilio.handset(person), Draft(self.twilio.new_id(), text))

            async def post(url, form=form):
                self.twilio.connect(url, "shop", PUBLIC_URL)
                return await self.twilio.post(form) == 200

            for _ in range(1 + (self.luck.random() < 0.1)):  # Sometimes the provider delivers it again.
                await self.until_acknowledged(post)
            self.acknowledged.append(text)
            if self.luck.random() < 0.05:
                name = self.luck.choice(["429", "500", "hang-up"])
                self.faults[f"provider {name}"] += 1
                self.twilio.hang_up_next() if name == "hang-up" else self.twilio.refuse_next(
                    int(name), 20000 + int(name)
                )
            await asyncio.sleep(self.luck.choice([0, 1.3]))

    async def converse(self, people):
        for person, texts in people:
            await (self.on_whatsapp if person.startswith("+") else self.on_the_widget)(person, texts)

    async def strike(self, postgres, total, strikes):
        for number in range(1, strikes + 1):
            while len(self.acknowledged) < total * number // (strikes + 1):
                await asyncio.sleep(0.05)
            if number % 3 == 2:
                self.faults["database crash"] += 1
                await postgres.crash()
                await postgres.start()
            else:
                self.faults["replica killed"] += 1
                replica = self.luck.choice(self.replicas)
                await replica.kill()
                await replica.start()


def people_of(luck, messages):
    for number in range(messages // EACH_SENDS):
        person = f"+1202556{number:04}" if number % 4 == 0 else f"web{number}"
        yield person, [f"{luck.choice(['send', 'note', 'look'])} <{person}> #{n}" for n in range(EACH_SENDS)]


async def run_chaos(messages, seed, strikes):
    """Returns what went wrong, and a count of what happened."""
    async with AsyncExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        folder.chmod(0o755)
        (effects := folder / "effects").touch()
        model = await stack.enter_async_context(ScriptedModel(record=False))
        twilio = await stack.enter_async_context(FakeTwilio())
        run = Run(random.Random(seed), await stack.enter_async_context(aiohttp.ClientSession()), twilio)
        model.default = run.model_step
        postgres = Postgres(folder / "postgres")
        await postgres.create()
        stack.push_async_callback(postgres.crash)

        bank = {"scopes": ["bank:*"], "capabilities": [str(Path(__file__).with_name("bank.py"))]}
        config = config_of(bank | {"whatsapp": twilio.settings}) | {
            "public_url": PUBLIC_URL,
            "database": postgres.url,
            "lease_seconds": 4,
            "model": {"api_key": model.api_key, "base_url": model.url, "silence_seconds": 2},
        }
        (folder / "tiergate.yaml").write_bytes(orjson.dumps(config))
        run.replicas = [Replica(folder / "tiergate.yaml", {"EFFECTS": str(effects)}) for _ in range(2)]
        for replica in run.replicas:
            stack.push_async_callback(replica.kill)
        await asyncio.gather(*(replica.start() for replica in run.replicas))

        people = list(people_of(random.Random(seed), messages))
        waiting = iter(people)
        await asyncio.gather(
            run.strike(postgres, messages, strikes), *(run.converse(waiting) for _ in range(AT_ONCE))
        )
        with sa.create_engine(
            postgres.url, poolclass=sa.NullPool, isolation_level="AUTOCOMMIT"
        ).connect() as database:
            await until_quiet(database)
            counts = verify(run, database, effects.read_text().splitlines())
        logged = (folder / "log").read_text().splitlines()
        run.violations += [
            line for line in logged if '"level": "error"' in line or "Traceback" in line
        ] + model.rejected
        return run.violations, dict(run.faults) | counts


async def until_quiet(database):
    unfinished = sa.text(
        "SELECT (SELECT count(*) FROM conversations WHERE waiting_seq > answered_seq)"
        " + (SELECT count(*) FROM attempts WHERE state IN ('reserved', 'executing'))"
        " + (SELECT count(*) FROM sends WHERE state IN ('queued', 'sending'))"
    )
    async with asyncio.timeout(180):
        while database.scalar(unfinished):
            await asyncio.sleep(0.2)


def verify(run, database, outside_effects):
    rows = database.execute(sa.text("SELECT * FROM messages ORDER BY conversation_id, seq")).all()
    inbound = [row for row in rows if row.author == "user"]
    last_answered = {row.conversation_id: row.answers for row in rows if row.answers}
    replies = Counter((row.conversation_id, row.answers) for row in rows if row.author == "assistant")
    effects = Counter(
        [*outside_effects, *database.scalars(sa.text("SELECT name FROM contacts WHERE is_lead"))]
    )
    sends = Counter(
        f"{'replies' if row.conversation_id else 'notices'} {row.state}{f' ({row.trouble})' * (row.state == 'failed')}"
        for row in database.execute(sa.text("SELECT * FROM sends"))
    )
    heard = run.streamed | {each.to: "" for each in run.twilio.sent}
    for each in run.twilio.sent:
        heard[each.to] += each.text
    claimed = [match[1] for row in rows if (match := re.match(r"Did ((?:send|note) <[^>]+> #\d+)", row.text))]
    denied = [
        match[1] for row in rows if (match := re.match(r"Failed ((?:send|note) <[^>]+> #\d+)", row.text))
    ]
    delivered = Counter((each.to, each.text) for each in run.twilio.sent if each.text.startswith("Did"))

    checks = {
        "acknowledged but not stored once": (Counter(run.acknowledged) - Counter(row.text for row in inbound))
        + (Counter(row.text for row in inbound) - Counter(run.acknowledged)),
        "neither answered nor failed": [
            row.text
            for row in inbound
            if not row.has_failed and last_answered.get(row.conversation_id, 0) < row.seq
        ],
        "answered twice": [key for key, count in replies.items() if count > 1],
        "run twice": [key for key, count in effects.items() if count > 1],
        "said done without its effect": [each for each in claimed if not effects[each]],
        "said failed despite its effect": [each for each in denied if effects[each]],
        "delivered twice": [key for key, count in delivered.items() if count > 1],
        "got another's data": [
            person for person, text in heard.items() if set(PERSON.findall(text)) - {person}
        ],
    }
    run.violations += [f"{name}: {list(found)[:5]}" for name, found in checks.items() if found]
    return {
        "acknowledged": len(run.acknowledged),
        "shown as failed": sum(row.has_failed for row in inbound),
        "answered by direct mode": sum(bool(row.data.get("direct")) for row in rows),
        "effects": len(effects),
        "attempts unknown": database.scalar(sa.text("SELECT count(*) FROM attempts WHERE state = 'unknown'")),
    } | {f"WhatsApp {name}": count for name, count in sends.items()}


if __name__ == "__main__":
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--messages", type=int, default=10_000)
    parser.add_argument("--seed", type=int, default=1)
    options = parser.parse_args()
    violations, happened = asyncio.run(
        run_chaos(options.messages, options.seed, strikes=options.messages // 500)
    )
    print(*(f"{count:6} {name}" for name, count in sorted(happened.items())), *violations[:20], sep="\n")  # noqa: T201
    raise SystemExit(bool(violations))
