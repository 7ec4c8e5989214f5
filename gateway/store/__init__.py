"""One SQL database. A transaction is a plain function, which the store runs from start to end."""

from sqlalchemy import URL

from gateway.live import Hub
from gateway.store.base import Store
from gateway.store.postgres import PostgresStore
from gateway.store.sqlite import SqliteStore


def open_store(url: URL, hub: Hub) -> Store:
    return (SqliteStore if url.get_backend_name() == "sqlite" else PostgresStore)(url, hub)
