from sqlalchemy import BigInteger, Column, Index, Integer, SmallInteger, Table, Text

from gateway.policy import Tier
from gateway.store.schema import metadata

RANK = {tier: rank for rank, tier in enumerate(Tier)}  # Floors are stored as ranks, which are short.

# Prefixes are searched as ranges, which needs terms in the order of their bytes.
_Term = Text().with_variant(Text(collation="C"), "postgresql")

entries = Table(
    "search_entries",
    metadata,
    Column("id", BigInteger().with_variant(Integer, "sqlite"), primary_key=True),
    Column("assistant", Text, nullable=False),
    Column("kind", Text, nullable=False),
    Column("key", Text, nullable=False),
    Column("floor", SmallInteger, nullable=False),
    Column("terms", Text, nullable=False),  # to find its postings again
    Index("search_entries_by_key", "assistant", "kind", "key", unique=True),
    sqlite_autoincrement=True,  # Or postings in a backlog could land on another entry with the same id.
)

postings = Table(
    "search_postings",
    metadata,
    Column("assistant", Text, primary_key=True),
    Column("kind", Text, primary_key=True),
    Column("term", _Term, primary_key=True),
    Column("entry_id", BigInteger, primary_key=True),
    # In the key, so that PostgreSQL too can answer from the index alone.
    Column("floor", SmallInteger, primary_key=True),
    Column("weight", SmallInteger, primary_key=True),
    sqlite_with_rowid=False,
)
