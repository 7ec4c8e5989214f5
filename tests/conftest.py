import itertools
import os
import secrets
import shutil
from contextlib import AsyncExitStack

import orjson
import pytest
import sqlalchemy as sa
from hypothesis import settings

from tests.shop import config_of
from tiergate.migrations import migrate
from tiergate.testing.sandbox import sandbox

pytest_plugins = ["tests.browser"]

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.register_profile("long", max_examples=1000, derandomize=False, deadline=None, database=None)
settings.load_profile("seeded")


def pytest_configure(config):
    config.addinivalue_line("markers", "both_databases: run on SQLite and on PostgreSQL")


def pytest_generate_tests(metafunc):
    if metafunc.definition.get_closest_marker("both_databases") and "backend" in metafunc.fixturenames:
        metafunc.parametrize("backend", ["sqlite", "postgres"])


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item, call):
    report = yield
    if report.skipped and os.environ.get("TIERGATE_TEST_NO_SKIPS"):
        report.outcome, report.longrepr = "failed", f"No test may be skipped in this run: {report.longrepr}"
    return report


@pytest.fixture
def backend():
    return "sqlite"


@pytest.fixture(scope="session")
def sqlite_template(tmp_path_factory):
    path = tmp_path_factory.mktemp("template") / "tiergate.db"
    migrate(sa.make_url(f"sqlite:///{path}"))
    return path


@pytest.fixture(scope="session")
def postgres():
    """Makes migrated databases on the server that TIERGATE_TEST_POSTGRES names."""
    address = os.environ.get("TIERGATE_TEST_POSTGRES")
    if not address:
        pytest.skip("set TIERGATE_TEST_POSTGRES to a PostgreSQL URL to run this")
    url = sa.make_url(address).set(drivername="postgresql+psycopg")
    template, numbers = f"tiergate_{secrets.token_hex(4)}", itertools.count()
    with sa.create_engine(url, isolation_level="AUTOCOMMIT", poolclass=sa.NullPool).connect() as admin:
        admin.exec_driver_sql(f"CREATE DATABASE {template}")
        migrate(url.set(database=template))

        def new_database():
            name = f"{template}_{next(numbers)}"
            admin.exec_driver_sql(f"CREATE DATABASE {name} TEMPLATE {template}")
            yield url.set(drivername="postgresql", database=name).render_as_string(hide_password=False)
            admin.exec_driver_sql(f"DROP DATABASE {name} WITH (FORCE)")

        yield new_database
        admin.exec_driver_sql(f"DROP DATABASE {template}")


@pytest.fixture
def database(backend, request, tmp_path):
    """The URL of an empty, migrated database."""
    if backend == "postgres":
        yield from request.getfixturevalue("postgres")()
    else:
        yield f"sqlite:///{shutil.copy(request.getfixturevalue('sqlite_template'), tmp_path)}"


@pytest.fixture
def write_config(tmp_path, database):
    """Writes the test shop's config. Keywords replace the assistant's keys, and `top` adds to the file's own."""

    def write(*, top=None, **assistant):
        path = tmp_path / "tiergate.yaml"
        content = config_of(assistant) | {"database": database} | (top or {})
        path.write_bytes(orjson.dumps(content, default=str, option=orjson.OPT_INDENT_2))
        return path

    return write


@pytest.fixture
async def start(write_config, database):
    """Serves the test shop. A second call is a second replica, or a restart, on the same database."""
    async with AsyncExitStack() as stack:
        started = []

        async def start(*, scripted=True, **config):
            serving = sandbox(write_config(**config), scripted=scripted, database=database)
            started.append(await stack.enter_async_context(serving))
            return started[-1]

        yield start
        assert [reason for each in started for reason in each.model.rejected] == []


@pytest.fixture
async def shop(start):
    return await start()
