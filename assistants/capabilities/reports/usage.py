"""Each day's turns, added up once the day is over. There are too many to count again for every report.

A job does it, so a turn pays nothing. A day that it has not reached is counted on the spot.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator
from datetime import date, datetime, timedelta
from typing import NamedTuple, TypedDict

import sqlalchemy as sa

from assistants.capabilities.reports.periods import Period
from gateway import jobs, spend
from gateway.assistant import Assistant
from gateway.clock import now
from gateway.conversations import inbox
from gateway.conversations.history import turns
from gateway.conversations.records import conversations
from gateway.days import day_of, start_of
from gateway.db import Db, lookup, ours
from gateway.executor.audit import audit
from gateway.store.schema import Instant, Json, index, required, table

SETTLES_IN = timedelta(hours=1)  # By then, every turn that began on the day has ended.
_A_DAY = timedelta(days=1)

usage_days = table(
    "usage_days",
    "usd",
    required("day", sa.Date),
    required("ends_at", Instant),  # Counting goes on from here, even if the time zone has changed since.
    required("usage", Json),
    index("assistant", "day", unique=True),
)


class Usage(TypedDict):
    turns: int  # Customers' only.
    # Their conversations, by channel and then by the days since each one's last turn. "0" if this was its first day.
    conversations: dict[str, Counter[str]]
    handoffs: int  # The conversations in which a person was asked for.
    models: dict[str, list[int]]  # Everyone's turns, then their tokens of each kind.


_STARTS, _ENDS = (sa.bindparam(name, type_=Instant) for name in ("starts", "ends"))
_ON_THE_DAY = (ours(turns), turns.c.created_at >= _STARTS, turns.c.created_at < _ENDS)
_earlier = turns.alias()
_LAST_BEFORE = (
    sa.select(_earlier.c.created_at)
    .where(_earlier.c.conversation_id == turns.c.conversation_id, _earlier.c.created_at < _STARTS)
    .order_by(_earlier.c.number.desc())
    .limit(1)
)
_BY_CONVERSATION = (
    sa.select(conversations.c.channel, sa.func.count(), _LAST_BEFORE.scalar_subquery())
    .join_from(turns, conversations)
    .where(*_ON_THE_DAY, inbox.IN_INBOX)
    .group_by(turns.c.conversation_id, conversations.c.channel)
)
_BY_MODEL = (
    sa.select(turns.c.model, sa.func.count(), *(sa.func.sum(turns.c[kind]) for kind in spend.TOKEN_KINDS))
    .where(*_ON_THE_DAY, turns.c.model.is_not(None))
    .group_by(turns.c.model)
)
_HANDED_OFF = (
    ours(audit),
    audit.c.capability == "handoff_request",
    audit.c.outcome == "ok",
    audit.c.created_at >= _STARTS,
    audit.c.created_at < _ENDS,
)
_HANDOFFS = sa.select(sa.func.count(audit.c.conversation_id.distinct())).where(*_HANDED_OFF)
# A turn that runs past midnight can leave a handoff on a day that has no turn of its own.
_EARLIEST = sa.select(
    sa.select(sa.func.min(turns.c.created_at)).where(*_ON_THE_DAY).scalar_subquery(),
    sa.select(sa.func.min(audit.c.created_at)).where(*_HANDED_OFF).scalar_subquery(),
)
_STORED = lookup(usage_days).where(usage_days.c.day.between(sa.bindparam("since"), sa.bindparam("until")))
_LAST_STORED = lookup(usage_days).order_by(usage_days.c.day.desc()).limit(1)


class _Counted(NamedTuple):
    day: date
    ends_at: datetime
    usage: Usage


def usage_in(period: Period) -> dict[date, Usage]:
    """Days on which nothing happened are left out."""
    db = period.db
    stored = {row.day: row.usage for row in db.all(_STORED, since=period.since, until=period.until)}
    return stored | {each.day: each.usage for each in _unstored(db, period.since, period.until)}


def _unstored(db: Db, since: date, until: date) -> Iterator[_Counted]:
    day, starts = since, start_of(db.assistant, since)
    if (last := db.one(_LAST_STORED)) and last.day + _A_DAY >= since:
        day, starts = last.day + _A_DAY, last.ends_at
    limit = start_of(db.assistant, until + _A_DAY)
    while day <= until and (
        moments := list(filter(None, db.run(_EARLIEST, starts=starts, ends=limit).one()))
    ):
        day = max(day, day_of(db.assistant, min(moments)))
        ends = start_of(db.assistant, day + _A_DAY)
        yield _Counted(day, ends, _count(db, day, starts=min(moments), ends=ends))
        day, starts = day + _A_DAY, ends


def _count(db: Db, day: date, **bounds: datetime) -> Usage:
    models = {model: [int(each or 0) for each in sums] for model, *sums in db.all(_BY_MODEL, **bounds)}
    handoffs = db.run(_HANDOFFS, **bounds).scalar_one()
    usage = Usage(turns=0, conversations=defaultdict(Counter), handoffs=handoffs, models=models)
    for channel, taken, last_before in db.all(_BY_CONVERSATION, **bounds):
        gap = max(1, (day - day_of(db.assistant, last_before)).days) if last_before else 0
        usage["turns"] += taken
        usage["conversations"][channel][str(gap)] += 1
    return usage


async def _roll_up(assistant: Assistant, job: jobs.Job) -> None:
    while counted := await assistant.read(_count_next):
        await assistant.write(Db.insert_if_new, usage_days, **counted._asdict())


def _count_next(db: Db) -> _Counted | None:
    last_settled = day_of(db.assistant, now() - SETTLES_IN) - _A_DAY
    return next(_unstored(db, date(1971, 1, 1), last_settled), None)


ROLL_UP = jobs.JobKind("reports.roll_up", _roll_up, at_once=1, every=timedelta(hours=1))
