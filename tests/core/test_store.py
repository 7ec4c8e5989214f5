import asyncio
from collections import Counter
from contextlib import suppress

import pytest
import sqlalchemy as sa
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext

from gateway.clock import now
from gateway.conversations.following import QUIET_SECONDS
from gateway.db import Db
from gateway.identity import team
from gateway.identity.contacts import contacts
from gateway.store.base import StoreUnavailable
from gateway.store.schema import Instant, Json, metadata
from tests.shop import member
from tiergate.migrations import CannotMigrate, migrate, revisions
from tiergate.parts import PARTS

pytestmark = pytest.mark.both_databases


def engine_for(database):
    return sa.create_engine(database.replace("postgresql:", "postgresql+psycopg:"), poolclass=sa.NullPool)


def test_the_migrations_build_exactly_the_tables_that_the_code_declares(database):
    assert PARTS
    assert revisions() == ["0001"]
    with engine_for(database).connect() as connection:
        assert compare_metadata(MigrationContext.configure(connection), metadata) == []


def test_a_contacts_rows_are_found_without_reading_all_of_an_assistants(sqlite_template):
    with engine_for(f"sqlite:///{sqlite_template}").connect() as connection:
        for table in ("orders", "payments", "charges", "webhook_deliveries"):
            query = f"SELECT * FROM {table} WHERE assistant = 'a' AND contact_id = 'c' ORDER BY created_at LIMIT 9"
            assert "contact_id=?" in connection.exec_driver_sql(f"EXPLAIN QUERY PLAN {query}").first()[-1]
            by_ids = (
                f"SELECT * FROM {table} WHERE assistant = 'a' AND id IN ({', '.join(map(str, range(1000)))})"
            )
            assert "(id=?)" in connection.exec_driver_sql(f"EXPLAIN QUERY PLAN {by_ids}").first()[-1]


async def test_rows_are_found_by_any_number_of_ids_and_only_for_their_assistant(shop):
    def fill_and_find(db):
        person = {"name_author": "staff", "is_lead": False, "updated_at": now()}
        ids = [f'ct_"ñ\\{number}' for number in range(600)]
        db.insert_many(contacts, [person | {"id": id, "name": id} for id in ids])
        db.run(sa.update(contacts).where(contacts.c.id == ids[0]).values(assistant="another"))
        return [len(db.find_all(contacts, some)) for some in ([], ids[:2], ids, ids * 100)]

    assert await shop.assistant.write(fill_and_find) == [0, 1, 599, 599]


def test_a_database_from_a_later_release_is_refused(database):
    engine = engine_for(database)
    with engine.begin() as connection:
        connection.exec_driver_sql("UPDATE alembic_version SET version_num = '9999'")
    with pytest.raises(CannotMigrate, match="later release"):
        migrate(engine.url)


async def test_a_failed_write_takes_nothing_else_with_it_and_announces_nothing(shop):
    announced = []

    def add(db, number):
        db.insert(team.members, name=str(number), role="manager")
        db.after_commit(lambda: announced.append(number))
        if number % 3 == 0:
            raise ValueError(number)

    results = await asyncio.gather(*(shop.assistant.write(add, n) for n in range(30)), return_exceptions=True)
    kept = [n for n in range(30) if n % 3]
    assert [n for n, each in enumerate(results) if each is None] == kept == sorted(announced)
    rows = await shop.assistant.read(lambda db: db.all(db.select(team.members)))
    assert sorted(int(each.name) for each in rows) == kept


async def test_a_faulty_statement_is_no_outage_and_fails_alone(shop):
    def add(db, sql):
        db.insert(team.members, name=sql, role="manager")
        db.one(sa.text(sql))

    statements = ["SELECT 1", "SELECT no_such_column", "SELECT 2"]
    results = await asyncio.gather(
        *(shop.assistant.write(add, each) for each in statements), return_exceptions=True
    )
    assert results[0] is results[2] is None
    assert "no_such_column" in str(results[1])
    assert not isinstance(results[1], StoreUnavailable)


async def test_brief_and_long_writes_keep_their_failures_to_themselves(shop):
    def add(db, number):
        db.insert(team.members, id=f"mem_{number // 2}", name=str(number), role="manager")

    ways = (shop.assistant.jot_down, shop.assistant.write, shop.assistant.jot_down)
    results = await asyncio.gather(*(ways[n % 3](add, n) for n in range(30)), return_exceptions=True)
    assert Counter(type(each) for each in results) == {type(None): 15, sa.exc.IntegrityError: 15}
    rows = await shop.assistant.look_up(lambda db: db.all(db.select(team.members)))
    assert sorted(int(each.name) for each in rows) == [n for n, each in enumerate(results) if each is None]


async def test_a_statement_gives_the_same_values_once_it_is_prepared(shop):
    moment = now()
    given = sa.select(
        sa.bindparam("at", type_=Instant).label("at"),
        sa.bindparam("flag", type_=sa.Boolean).label("flag"),
        sa.bindparam("json", type_=Json).label("json"),
        sa.bindparam("bytes", type_=sa.LargeBinary).label("bytes"),
        sa.bindparam("text", type_=sa.Text).label("text"),
        (sa.bindparam("number", type_=sa.BigInteger) % 7).label("rest"),
    )
    for number in (1, 2, 70_000, 2**40):
        values = {"at": moment, "flag": True, "json": {"ñ": [1.5]}, "bytes": b"\0\xff", "text": "100% $1 ñ"}
        row = await shop.assistant.read(Db.one, given, number=number, **values)
        assert row._asdict() == values | {"rest": number % 7}
    nothing = await shop.assistant.read(Db.one, given, number=None, **dict.fromkeys(values))
    assert set(nothing) == {None}


async def test_a_write_that_swallows_a_failed_statement_is_kept_whole_or_reported(shop, backend):
    def add_twice(db):
        for _ in range(2):
            with suppress(sa.exc.IntegrityError):
                db.insert(team.members, id="mem_1", name="Once", role="manager")

    [error] = await asyncio.gather(shop.assistant.write(add_twice), return_exceptions=True)
    is_kept = bool(await shop.assistant.read(Db.find, team.members, "mem_1"))
    assert is_kept == (error is None) == (backend == "sqlite")


async def test_a_read_cannot_write(shop):
    with pytest.raises(Exception, match=r"read.?only"):
        await shop.assistant.read(lambda db: db.insert(team.members, name="x", role="manager"))


def test_every_table_belongs_to_an_assistant_and_has_its_own_id_prefix():
    assert [name for name, table in metadata.tables.items() if "assistant" not in table.c] == []
    prefixes = [table.info["id_prefix"] for table in metadata.tables.values() if table.info]
    assert len(prefixes) == len(set(prefixes))


async def test_an_open_stream_ends_when_another_server_removes_its_member(start):
    first, second = await start(), await start()
    id, marta = await member(first)
    async with marta.listening() as events:
        await anext(events)
        await second.data("team_remove", id=id)
        async with asyncio.timeout(QUIET_SECONDS - 5):  # Sooner than it would look again unprompted.
            assert [each.name async for each in events] == []
