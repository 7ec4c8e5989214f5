"""How long every page of the panel takes to serve, with a year of a busy business stored.

    python -m benchmarks.panel [--conversations 100000] [--contacts 100000] [--products 50000] [--orders 50000]
                               [--bookings 50000] [--repeats 9] [--only TEXT] [--database URL]

Pages are fetched over loopback HTTP as the owner. The client shares the server's process, so its time is counted too.
That process's CPU time is shown beside the clock's, for machines that are busy with other work. A database that was
filled by an earlier run is used as it is.
"""

import asyncio
import gc
import re
import statistics
import tempfile
import time
from argparse import Namespace
from collections.abc import Iterator

import sqlalchemy as sa

from assistants.capabilities import imports
from assistants.capabilities.appointments.hours import WEEKDAYS
from benchmarks import business, invented, stored
from channels.panel.links import new_link
from channels.panel.pages import AREAS
from gateway.clock import now
from gateway.conversations.records import conversations
from gateway.jobs.queue import jobs
from tiergate.testing.sandbox import Sandbox, sandbox

BATCH = 5000
LIMIT_MS = 100
BOOKED_PEOPLE = 12
CATCHING_UP = ("inbox.index", "reports.roll_up")

_PARAMETER = re.compile(r"\{(\w+)[^}]*\}")
# Streams, downloads, and pages that answer one upload or one app's request.
NOT_TIMED = re.compile(r"/events$|/files/|/export$|^imports/|^consent")
QUERIES = {
    "inbox": "view=mine view=unassigned page=500 query=helmet query=camila+saddle query=5550004242 query=no+such",
    "dashboard": "days=7 days=90 days=90&view=table days=90&view=rankings",
    "appointments": "view=week",
    "appointments/new": "who={name}",
    "orders": "status=confirmed status=cancelled unpaid=true page=500 since={long_ago}&until={long_ago}",
    "payments": "in_credit=false in_credit=true page=500 since={long_ago}&until={long_ago}",
    "contacts": "query={name} is_lead=true is_lead=false page=500",
    "catalog": "query={product} available_at_most=3 available_at_most=0 category=Aisle+7 page=500",
    "catalog/suggestions": "query={product}",
    "hours": "view=services view=resources view=calendars",
    "audiences": "origin=panel",
    "audit": "only_commands=true capability=team_add outcome=unavailable origin=mcp who=mem_nobody",
}


async def fill(shop: Sandbox, options: Namespace) -> None:
    async def load(kind: str, headers: list[str], rows: list[tuple[str, ...]]) -> None:
        importer = imports.importers_of(shop.assistant)[kind]
        assert (await imports.load(shop.assistant, importer, imports.to_csv(headers, rows), {})).is_loaded

    write, total = shop.assistant.write, options.conversations
    await shop.settle()
    await load("contacts", ["Name", "Phone", "Email"], invented.people(options.contacts))
    await write(stored.age_contacts)
    products = enumerate(invented.products(options.products))
    rows = [(*each, "12.50", str(at % 200), f"Aisle {at % 40}") for at, each in products]
    await load("products", ["Name", "SKU", "Description", "Price", "Stock", "Category"], rows)
    await write(stored.add_orders, options.orders)
    await shop.data("appointments_set_hours", **dict.fromkeys(WEEKDAYS, "08:00-20:00"))
    for number in range(BOOKED_PEOPLE):
        await shop.data("appointments_save_resource", name=f"Person {number}")
        await shop.data("appointments_save_service", name=f"Service {number}", minutes=60)
    await write(stored.add_bookings, options.bookings)
    await shop.data("tasks_create", subject="Call the supplier")
    await shop.data("knowledge_add", name="Returns", text="\n\n".join(invented.paragraphs(100)[:30]))
    await shop.data("apikeys_create", name="Till", preset="daily_work")
    for start in range(0, total, BATCH):
        await write(stored.add_conversations, range(start, min(start + BATCH, total)), total)


async def catch_up(shop: Sandbox, database: str) -> None:
    """What a running server does in the background as the year goes by."""
    await shop.assistant.write(lambda db: db.update_where(jobs, jobs.c.kind.in_(CATCHING_UP), run_at=now()))
    await shop.settle()
    if database.startswith("postgresql"):
        url = sa.make_url(database).set(drivername="postgresql+psycopg")
        with sa.create_engine(url, isolation_level="AUTOCOMMIT", poolclass=sa.NullPool).connect() as admin:
            admin.exec_driver_sql("VACUUM ANALYZE")


async def samples(shop: Sandbox) -> dict[str, str]:
    """By the start of a page's path, what to put in its variable part."""

    async def first(capability: str, field: str, **arguments: object) -> dict[str, str]:
        return (await shop.data(capability, **arguments))[field][0]

    order = await first("orders_list", "orders")
    return {
        "inbox": (await first("conversations_list", "conversations", page=10))["id"],
        "appointments": f"apt_{0:016x}",
        "orders": order["id"],
        "payments": (await first("payments_list", "payments"))["id"],
        "payments/accounts": order["contact_id"],
        "contacts": order["contact_id"],
        "tasks": (await first("tasks_list", "tasks"))["id"],
        "catalog": (await first("inventory_list", "products"))["id"],
        "knowledge": (await first("knowledge_list", "documents"))["id"],
        "audiences": "guest",
        "team": next(iter(shop.assistant.owners)),
        "keys": (await first("apikeys_list", "credentials"))["id"],
    }


def paths(ids: dict[str, str]) -> Iterator[str]:
    """From the routes, so that a new page is timed too."""
    words = {
        "name": invented.people(1)[0][0].split()[0],
        "product": invented.products(1)[0][0].split()[0],
        "long_ago": f"{now().year - 1}-{now():%m}-28",
    }
    for page in (page for area in AREAS for page in area.pages):
        if page.method == "GET" and not NOT_TIMED.search(page.path):
            start, is_variable, _ = page.path.partition("/{")
            path = _PARAMETER.sub(ids[start], page.path) if is_variable else page.path
            if page.path != "catalog/suggestions":
                yield path
            yield from (f"{path}?{each.format_map(words)}" for each in QUERIES.get(page.path, "").split())


async def measure(shop: Sandbox, options: Namespace) -> float:
    """Returns the slowest page's median."""
    link = await shop.assistant.write(new_link, next(iter(shop.assistant.owners)))
    async with shop.http.post(link.removeprefix(shop.url), allow_redirects=False) as response:
        cookies = {name: each.value for name, each in response.cookies.items()}
    print(f"{'Page':<48}{'median ms':>10}{'slowest':>10}{'CPU ms':>10}")
    medians = {}
    for path in (each for each in paths(await samples(shop)) if options.only in each):
        taken = []
        for _ in range(options.repeats + 1):
            wall, cpu = time.perf_counter(), time.process_time()
            async with shop.http.get(
                f"/panel/shop/{path}", cookies=cookies, raise_for_status=True
            ) as response:
                await response.read()
            taken.append((1000 * (time.perf_counter() - wall), 1000 * (time.process_time() - cpu)))
        walls, cpus = zip(*taken[1:], strict=True)  # The first one compiles the page's templates.
        medians[path] = statistics.median(walls)
        print(
            f"{path:<48}{medians[path]:>10.1f}{max(walls):>10.1f}{statistics.median(cpus):>10.1f}", flush=True
        )
    slowest = max(medians, key=medians.__getitem__)
    print(f"Of {len(medians)} pages, the slowest is {slowest}: {medians[slowest]:.1f} ms.")
    return medians[slowest]


async def main(options: Namespace, folder: str) -> float:
    config, database = business.write_config(folder, options.database, roles={"manager": {"tier": "staff"}})
    async with sandbox(config, scripted=False, database=database) as shop:
        started = time.perf_counter()
        if not await shop.assistant.read(lambda db: db.one(db.select(conversations).limit(1))):
            await fill(shop, options)
        await catch_up(shop, database)
        print(f"Filling took {time.perf_counter() - started:.0f} s.")
        gc.freeze()  # As `tiergate serve` does once it has started.
        return await measure(shop, options)


if __name__ == "__main__":
    arguments = business.parser(__doc__)
    sizes = {
        "conversations": 100_000,
        "contacts": 100_000,
        "products": 50_000,
        "orders": 50_000,
        "bookings": 50_000,
    }
    for flag, default in (sizes | {"repeats": 9}).items():
        arguments.add_argument(f"--{flag}", type=int, default=default)
    arguments.add_argument("--only", default="", help="Time only the pages whose address holds this.")
    with tempfile.TemporaryDirectory() as scratch:
        if asyncio.run(main(arguments.parse_args(), scratch)) >= LIMIT_MS:
            raise SystemExit(f"A page took over {LIMIT_MS} ms.")
