import asyncio
import sqlite3
import stat
from contextlib import closing, contextmanager

import pytest
import sqlalchemy as sa

from gateway.store.schema import metadata
from tests.operations.history import attach_files
from tests.shop import IDENTITY_SECRET, SECRET
from tiergate.demo.samples import FOLDERS, Sample
from tiergate.operations import backups
from tiergate.operations.backups import CannotCopy, back_up, restore
from tiergate.testing.sandbox import sandbox

VARIABLES = {"TIERGATE_SECRET": SECRET, "WIDGET_SECRET": IDENTITY_SECRET}


def url_of(database):
    url = sa.make_url(str(database) if "://" in str(database) else f"sqlite:///{database}")
    return url.set(drivername="postgresql+psycopg") if url.drivername == "postgresql" else url


def contents(database):
    with sa.create_engine(url_of(database), poolclass=sa.NullPool).connect() as connection:
        return {
            name: sorted(map(repr, connection.execute(table.select())))
            for name, table in metadata.tables.items()
            if name != "jobs"
        }


@pytest.fixture
def new_database(backend, request, tmp_path):
    """Of the same kind as the shop's."""
    if backend == "sqlite":
        yield f"sqlite:///{tmp_path}/new/tiergate.db"
    else:
        yield from request.getfixturevalue("postgres")()


@pytest.mark.both_databases
async def test_a_backup_taken_while_serving_is_of_one_moment_and_serves_again(
    shop, database, new_database, write_config, tmp_path
):
    guest, file = await shop.visitor(), tmp_path / "backup.db"
    await guest.say("Before the backup")
    copying = asyncio.create_task(asyncio.to_thread(back_up, url_of(database), file))
    while not copying.done():
        assert (await (await shop.visitor()).say("Meanwhile")).text == "OK"
    assert await copying == []
    assert stat.S_IMODE(file.stat().st_mode) == 0o600
    with closing(sqlite3.connect(file)) as copy:
        assert copy.execute("PRAGMA foreign_key_check").fetchall() == []
        counted = "SELECT (SELECT sum(last_seq) FROM conversations) - (SELECT count(*) FROM messages)"
        assert copy.execute(counted).fetchone() == (0,)

    restore(file, url_of(new_database))
    assert contents(new_database) == contents(file)
    async with sandbox(write_config(), database=new_database) as restored:
        guest.http = restored.http
        assert (await guest.say("And after")).text == "OK"
        assert (await guest.transcript()).text == "Before the backup\n\nOK\n\nAnd after\n\nOK"


async def test_a_business_moves_to_postgresql_whole_and_can_still_search_and_add(
    database, postgres, tmp_path
):
    sample, file = Sample.read(FOLDERS[0]), tmp_path / "tiergate.db"
    with contextmanager(postgres)() as target:
        async with sandbox(sample.config, database=database, variables=VARIABLES) as shop:
            await sample.load_into(shop.assistant)
            await (await shop.visitor()).say("¿Tienen cascos? 🚲")
            await attach_files(shop)
            found = await shop.data("inventory_search", query="casco")
            assert "Casco" in str(found)
            with pytest.raises(CannotCopy, match="Stop its server first"):
                restore(file, url_of(target))

        assert restore(file, url_of(target)).left_out == []
        assert contents(target) == contents(file)
        with pytest.raises(CannotCopy, match="already holds data"):
            restore(file, url_of(target))
        async with sandbox(sample.config, database=target, variables=VARIABLES) as moved:
            assert await moved.data("inventory_search", query="casco") == found
            await moved.data("knowledge_add", name="Monociclos", text="Reparamos monociclos los martes.")
            assert "martes" in str(await moved.data("knowledge_search", query="monociclos"))


@pytest.mark.both_databases
async def test_a_restore_that_fails_leaves_the_database_empty_for_another_try(
    shop, database, new_database, tmp_path, monkeypatch
):
    await (await shop.visitor()).say("Hello")
    back_up(url_of(database), file := tmp_path / "backup.db")
    insert_rows = backups.insert_rows

    def fill_the_disk(connection, table, *rest):
        if table.name == "messages":
            raise OSError("No space left on device")
        insert_rows(connection, table, *rest)

    with monkeypatch.context() as patch, pytest.raises(CannotCopy, match="Nothing was restored: No space"):
        patch.setattr(backups, "insert_rows", fill_the_disk)
        restore(file, url_of(new_database))
    assert not any(contents(new_database).values())
    assert restore(file, url_of(new_database)).rows > 0


def test_the_commands_name_their_file_and_overwrite_nothing(run, write_config, tmp_path):
    config = write_config()
    run("call", "-c", config, "shop", "team_add", '{"name": "Marta", "role": "manager", "site_id": "7"}')
    with closing(sqlite3.connect(tmp_path / "tiergate.db")) as connection:
        connection.execute("CREATE TABLE repairs (id)")
    printed = run("backup", "-c", config).stdout.strip()
    (file,) = (tmp_path / "backups").iterdir()
    assert printed == str(file)
    assert "is already there" in run("backup", "-c", config, file).stderr
    assert "already holds data" in run("restore", "-c", config, file).stderr

    config = write_config(top={"database": "sqlite:///another.db"})
    assert "There is no database" in run("backup", "-c", config, tmp_path / "none.db").stderr
    (cut_short := tmp_path / "cut.db").write_bytes(file.read_bytes()[:20_000])
    (empty := tmp_path / "empty.db").touch()
    for wrong, why in (
        (config, "not a database"),
        (cut_short, "malformed"),
        (empty, "not a Tiergate database"),
    ):
        refused = run("restore", "-c", config, wrong)
        assert (refused.exit_code, why in refused.stderr) == (1, True)
    assert "left out: repairs" in run("restore", "-c", config, file).stderr
    assert "Marta" in run("call", "-c", config, "shop", "team_list").stdout
