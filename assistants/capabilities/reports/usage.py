"""Each day's turns, added up once the day is over. There are too many to count again for every report.

A job does it, so a turn pays nothing. A day that it has not reached is counted on the spot.
"""

from collections import Counter, defaultdict
from datetime import date, timedelta
from typing import TypedDict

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

usage_days = table(
    "usage_days",
    "usd",
    required("day", sa.Date),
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
_HANDOFFS = sa.select(sa.func.count(audit.c.conversation_id.distinct())).where(
    ours(audit),
    audit.c.capability == "handoff_request",
    audit.c.outcome == "ok",
    audit.c.created_at >= _STARTS,
    audit.c.created_at < _ENDS,
)
_NEXT_TURN = sa.select(sa.func.min(turns.c.created_at)).where(*_ON_THE_DAY)
_STORED = lookup(usage_days).where(usage_days.c.day.between(sa.bindparam("since"), sa.bindparam("until")))
_LAST_STORED = sa.select(sa.func.max(usage_days.c.day)).where(ours(usage_days))


def usage_in(period: Period) -> dict[date, Usage]:
    """Days without a turn are left out."""
    db = period.db
    usage = {row.day: row.usage for row in db.all(_STORED, since=period.since, until=period.until)}
    day = max(_first_unstored(db), period.since)
    while found := _next_busy_day(db, day, period.until):
        usage[found], day = _count(db, found), found + timedelta(days=1)
    return usage


def _first_unstored(db: Db) -> date:
    last: date = db.run(_LAST_STORED).scalar() or date(1970, 1, 1)
    return last + timedelta(days=1)


def _next_busy_day(db: Db, since: date, until: date) -> date | None:
    moment = db.run(_NEXT_TURN, **_bounds(db, since, until)).scalar()
    return day_of(db.assistant, moment) if moment else None


def _bounds(db: Db, since: date, until: date) -> dict[str, object]:
    return {
        "starts": start_of(db.assistant, since),
        "ends": start_of(db.assistant, until + timedelta(days=1)),
    }


def _count(db: Db, day: date) -> Usage:
    bounds = _bounds(db, day, day)
    models = {model: [int(each or 0) for each in sums] for model, *sums in db.all(_BY_MODEL, **bounds)}
    handoffs = db.run(_HANDOFFS, **bounds).scalar_one()
    usage = Usage(turns=0, conversations=defaultdict(Counter), handoffs=handoffs, models=models)
    for channel, taken, last_before in db.all(_BY_CONVERSATION, **bounds):
        gap = (day - day_of(db.assistant, last_before)).days if last_before else 0
        usage["turns"] += taken
        usage["conversations"][channel][str(gap)] += 1
    return usage


async def _roll_up(assistant: Assistant, job: jobs.Job) -> None:
    while counted := await assistant.read(_count_next):
        await assistant.write(Db.insert_if_new, usage_days, **counted)


def _count_next(db: Db) -> dict[str, object] | None:
    last_settled = day_of(db.assistant, now() - SETTLES_IN) - timedelta(days=1)
    day = _next_busy_day(db, _first_unstored(db), last_settled)
    return {"day": day, "usage": _count(db, day)} if day else None


ROLL_UP = jobs.JobKind("reports.roll_up", _roll_up, at_once=1, every=timedelta(hours=1))
