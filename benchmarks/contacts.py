"""Times listing, searching, duplicates, merging, export and erasure of contacts, through the executor.

python -m benchmarks.contacts --contacts 100000 --audit-rows 200000 [--database postgresql://…]
"""

import argparse
import asyncio
import random
import statistics
import tempfile
import time
from datetime import timedelta
from pathlib import Path

from gateway.clock import now
from gateway.db import Db
from gateway.executor.audit import audit
from gateway.identity import contacts
from gateway.ids import new_id
from gateway.policy import Tier
from tiergate.testing.sandbox import Sandbox, sandbox

CONFIG = """
secret: a-secret-for-a-benchmark-0123456789
assistants:
  shop: {name: Shop, country: AR, scopes: ["*"], owners: [{name: Ana}]}
"""
SYLLABLES = [consonant + vowel for consonant in "bcdfglmnprstv" for vowel in "aeiou"]
BATCH = 2000


def name_of(number: int) -> str:
    chance = random.Random(number)
    return " ".join("".join(chance.choices(SYLLABLES, k=length)).title() for length in (2, 3))


def add_contacts(db: Db, numbers: range) -> list[str]:
    ids = {number: new_id("ct") for number in numbers}
    common = {"name_author": "staff", "updated_at": now()}
    rows = [{"id": id, "name": name_of(n), "is_lead": n % 10 == 0, **common} for n, id in ids.items()]
    db.insert_many(contacts.contacts, rows)
    phones = [{"contact_id": id, "kind": "phone", "value": f"+549115{n:07}"} for n, id in ids.items()]
    db.insert_many(contacts.identities, phones)
    contacts.reindex(db, list(ids.values()))
    return list(ids.values())


def add_audit_rows(db: Db, numbers: range) -> None:
    call = {
        "capability": "contacts_search",
        "scopes": "",
        "any_scopes": "",
        "origin": "chat",
        "outcome": "ok",
    }
    who = {
        "floor": Tier.STAFF,
        "tier": Tier.STAFF,
        "name": "Ana",
        "proof": "panel",
        "created_at": now() - timedelta(days=1),
    }
    db.insert_many(audit, [call | who | {"arguments": {"query": name_of(number)}} for number in numbers])


async def report(shop: Sandbox, label: str, name: str, calls: list[dict[str, object]]) -> None:
    taken, cpu_before = [], time.process_time()
    for arguments in calls:
        started = time.perf_counter()
        await shop.data(name, **arguments)
        taken.append((time.perf_counter() - started) * 1000)
    cpu = (time.process_time() - cpu_before) * 1000 / len(calls)
    slow = sorted(taken)[int(len(taken) * 0.95)]
    print(f"{label:22} median {statistics.median(taken):8.1f} ms   95th {slow:8.1f} ms   CPU {cpu:8.1f} ms")


async def main(options: argparse.Namespace, config: Path) -> None:
    async with sandbox(config, database=options.database) as shop:
        ids = []
        for start in range(0, options.contacts, BATCH):
            ids += await shop.assistant.write(add_contacts, range(options.contacts)[start:][:BATCH])
        for start in range(0, options.audit_rows, BATCH):
            await shop.assistant.write(add_audit_rows, range(options.audit_rows)[start:][:BATCH])
        some = random.Random(1).sample(range(options.contacts), 100)
        await report(shop, "search by name", "contacts_search", [{"query": name_of(n)} for n in some])
        await report(shop, "search by phone", "contacts_search", [{"query": f"11 5{n:07}"} for n in some])
        await report(shop, "list leads", "contacts_list", [{"is_lead": True}] * 100)
        await report(shop, "detail", "contacts_get", [{"id": ids[n]} for n in some])
        new = [{"name": name_of(-n), "phone": f"+549116{n:07}"} for n in some]
        await report(shop, "add", "contacts_upsert", new)
        await report(shop, "duplicates of one", "contacts_duplicates", [{"id": ids[n]} for n in some])
        await report(shop, "all duplicates", "contacts_duplicates", [{}] * 3)
        await report(
            shop, "merge", "contacts_merge", [{"id": ids[n], "into_id": ids[n + 1]} for n in range(20)]
        )
        await report(shop, "export", "contacts_export", [{"id": id} for id in ids[30:33]])
        erasing = asyncio.create_task(
            report(shop, "erase", "contacts_erase", [{"id": id} for id in ids[30:33]])
        )
        waits = []
        while not erasing.done():
            started = time.perf_counter()
            await shop.assistant.write(lambda db: None)
            waits.append(time.perf_counter() - started)
            await asyncio.sleep(0.01)
        print(f"longest wait of another write meanwhile: {max(waits) * 1000:.0f} ms")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--contacts", type=int, default=100_000)
    parser.add_argument("--audit-rows", type=int, default=200_000)
    parser.add_argument("--database", help="An empty database. The default is a temporary SQLite file.")
    with tempfile.TemporaryDirectory() as folder:
        config = Path(folder, "tiergate.yaml")
        config.write_text(CONFIG)
        asyncio.run(main(parser.parse_args(), config))
