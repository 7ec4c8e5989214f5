"""Between its transactions, an import lets others write."""

import asyncio

import sqlalchemy as sa

from gateway.assistant import Assistant
from gateway.db import Db

_GAP_SECONDS, _MOST_GAPS = 0.012, 6
# The first moves when another process writes, and the second when this one does.
_WRITES_SO_FAR = sa.text("SELECT data_version, total_changes() FROM pragma_data_version")


async def rest(assistant: Assistant) -> None:
    """A reply writes several times in a row. Waiting for a lull makes it wait for one batch, and not for one each."""
    seen = await assistant.write(_writes_so_far)
    for _ in range(_MOST_GAPS if seen else 0):
        await asyncio.sleep(_GAP_SECONDS)
        before, seen = seen, await assistant.write(_writes_so_far)
        if seen == before:
            break


def _writes_so_far(db: Db) -> tuple[int, ...]:
    """Nothing on PostgreSQL, which has no single writer to wait for."""
    return () if db.is_postgres else tuple(db.run(_WRITES_SO_FAR).one())
