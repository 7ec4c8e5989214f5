"""Between its transactions, an import lets others write."""

import asyncio
from collections.abc import Callable
from typing import TypeVar

import sqlalchemy as sa

from gateway.assistant import Assistant
from gateway.db import Db

T = TypeVar("T")

_GAP_SECONDS = (0.005, *[0.012] * 8)  # Each of the later ones only if someone wrote in the one before.
# The first moves when another process writes, and the second when this one does.
_WRITES_SO_FAR = sa.text("SELECT data_version, total_changes() FROM pragma_data_version")


async def write_and_rest(assistant: Assistant, work: Callable[[Db], T]) -> T:
    """A reply writes several times in a row. Waiting for a lull makes it wait for one batch, and not for one each."""
    result, seen = await assistant.write(lambda db: (work(db), _writes_so_far(db)))
    for gap in _GAP_SECONDS if seen else ():
        await asyncio.sleep(gap)
        before, seen = seen, await assistant.write(_writes_so_far)
        if seen == before:
            break
    return result


def _writes_so_far(db: Db) -> tuple[int, ...]:
    """Nothing on PostgreSQL, which has no single writer to wait for."""
    return () if db.is_postgres else tuple(db.run(_WRITES_SO_FAR).one())
