"""Whatever happens to a piece of work or to its connection, its caller hears of it and the rest goes on."""

import asyncio
import ctypes
import socket
import struct
import sys
import threading

import psutil
import pytest
import sqlalchemy as sa

from gateway import jobs
from gateway.clock import now
from gateway.db import Db
from gateway.identity import team
from gateway.jobs.worker import Worker
from gateway.live import CHANGED, Hub
from gateway.store import open_store, postgres, postgres_driver
from gateway.store.base import StoreUnavailable
from tests.core.test_store import engine_for
from tests.shop import eventually

only_postgres = pytest.mark.parametrize("backend", ["postgres"])
SO_ATTACH_FILTER = 26


def add_member(db, name):
    return db.insert(team.members, name=name, role="manager")


def scalar(sql):
    return lambda transaction: transaction.fetch(sa.text(sql), {})[0][0]


@pytest.fixture
async def open_at():
    stores = []

    def open_at(url, hub=None):
        stores.append(open_store(sa.make_url(url), hub or Hub()))
        return stores[-1]

    yield open_at
    for store in stores:
        await store.close()


@pytest.mark.both_databases
@pytest.mark.parametrize("error", [StopIteration, SystemExit])
async def test_work_that_raises_what_no_future_can_carry_fails_alone(shop, error):
    def faulty(db):
        raise error

    assistant = shop.assistant
    ways = (assistant.jot_down, assistant.write, assistant.look_up, assistant.read)
    calls = [assistant.write(add_member, "Before"), *(way(faulty) for way in ways)]
    async with asyncio.timeout(20):
        _, *errors, _ = await asyncio.gather(
            *calls, assistant.write(add_member, "After"), return_exceptions=True
        )
    assert [(type(each), type(each.__cause__)) for each in errors] == [(RuntimeError, error)] * 4
    rows = await assistant.read(lambda db: db.all(db.select(team.members)))
    assert sorted(each.name for each in rows) == ["After", "Before"]


@pytest.mark.parametrize("is_brief", [True, False])
async def test_a_write_that_comes_after_closing_is_refused(database, open_at, is_brief):
    store = open_at(database)
    await store.close()
    with pytest.raises(StoreUnavailable):
        await asyncio.wait_for(store.write(scalar("SELECT 1"), is_brief=is_brief), 20)


@pytest.mark.parametrize("step", ["_schedule_routines", "_kinds_due"])
@pytest.mark.parametrize("error", [StoreUnavailable, ValueError])
async def test_jobs_are_still_looked_for_after_one_look_fails(start, monkeypatch, step, error):
    usual, failures = getattr(Worker, step), [error()]

    def fail_once(*arguments):
        if failures:
            raise failures.pop()
        return usual(*arguments)

    monkeypatch.setattr(Worker, step, fail_once)
    shop = await start()
    await eventually(lambda: not failures)
    kind = shop.gateway.worker._kinds["outbox.sweep"]
    await shop.assistant.write(jobs.enqueue, kind, key="due", at=now())

    async def have_run():
        rows = await shop.assistant.read(lambda db: db.all(db.select(jobs.queue.jobs)))
        return {each.key for each in rows if each.kind == kind.name and each.run_at > now()} == {
            "due",
            "routine",
        }

    await eventually(have_run, 20)


def lose_packets(port):
    """From now on this process hears nothing on its connection from that port, not even that it has ended."""
    [ours] = [each for each in psutil.Process().net_connections() if each.laddr.port == port]
    drop_all = ctypes.create_string_buffer(struct.pack("HBBI", 0x06, 0, 0, 0))
    with socket.fromfd(ours.fd, ours.family, ours.type) as connection:
        program = struct.pack("HP", 1, ctypes.addressof(drop_all))
        connection.setsockopt(socket.SOL_SOCKET, SO_ATTACH_FILTER, program)


@only_postgres
@pytest.mark.skipif(sys.platform != "linux", reason="needs Linux, to drop one connection's packets")
async def test_a_connection_that_goes_silent_is_replaced(database, open_at, monkeypatch):
    monkeypatch.setattr(postgres, "SILENT_SECONDS", 3)
    store = open_at(database, hub := Hub())
    port = scalar("SELECT inet_client_port()")
    listeners_port = scalar(
        "SELECT client_port FROM pg_stat_activity WHERE datname = current_database() AND query LIKE 'LISTEN%'"
    )
    lost = []

    def interrupted(transaction):
        if not lost:
            lost.append(port(transaction))
            lose_packets(*lost)
        return port(transaction)

    with hub.subscribe("anything") as signals:
        listening = asyncio.create_task(store.listen())
        assert await signals.take(30) == [CHANGED]
        lose_packets(await store.read(listeners_port))
        assert [await asyncio.wait_for(store.write(interrupted), 30)] != lost
        assert await signals.take(30) == [CHANGED]
        listening.cancel()


@only_postgres
async def test_a_server_that_freezes_in_a_transaction_does_not_keep_its_locks(start, monkeypatch):
    monkeypatch.setattr(postgres, "ABANDONED_SECONDS", 1)
    frozen, other = await start(), await start()
    holding, thawed = threading.Event(), threading.Event()

    def freeze(db):
        db.lock("shared")
        holding.set()
        thawed.wait()
        add_member(db, "Once")

    stuck = asyncio.ensure_future(frozen.assistant.write(freeze))
    await asyncio.to_thread(holding.wait)
    try:
        await asyncio.wait_for(other.assistant.write(Db.lock, "shared"), 20)
    finally:
        thawed.set()
    await stuck
    assert len(await other.assistant.read(lambda db: db.all(db.select(team.members)))) == 1


@only_postgres
async def test_a_database_that_turns_read_only_is_an_outage_that_ends_with_it(database, open_at):
    write = scalar("WITH gone AS (DELETE FROM jobs) SELECT 1")
    with engine_for(database).connect().execution_options(isolation_level="AUTOCOMMIT") as admin:
        alter = f"ALTER DATABASE {admin.engine.url.database} SET default_transaction_read_only = "
        admin.exec_driver_sql(alter + "on")
        store = open_at(database)
        with pytest.raises(StoreUnavailable):
            await store.write(write)
        admin.exec_driver_sql(alter + "off")
    assert await store.write(write) == 1


@only_postgres
async def test_the_options_in_the_address_hold_for_every_connection(database, open_at):
    url = sa.make_url(database).update_query_dict({"options": "-c search_path=elsewhere"})
    store = open_at(url, hub := Hub())
    for run in (store.write, store.read):
        assert await run(scalar("SHOW search_path")) == "elsewhere"
    with hub.subscribe("anything") as signals:
        listening = asyncio.create_task(store.listen())
        assert await signals.take(20) == [CHANGED]
        listening.cancel()


@only_postgres
async def test_a_connection_keeps_only_so_many_statements_prepared(database, open_at, monkeypatch):
    monkeypatch.setattr(postgres_driver, "MOST_PREPARED", 10)

    def run_many(transaction):
        statements = [sa.text(f"SELECT {number}") for number in range(25)]
        assert [transaction.fetch(each, {})[0][0] for each in statements * 3] == [*range(25)] * 3
        return scalar("SELECT count(*) FROM pg_prepared_statements")(transaction)

    assert 0 < await open_at(database).write(run_many) <= 10
