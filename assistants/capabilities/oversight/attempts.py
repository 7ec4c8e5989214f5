"""Attempts whose end is in doubt."""

from dataclasses import dataclass
from datetime import datetime
from typing import Literal

import sqlalchemy as sa

from gateway.capability.call import Call
from gateway.capability.decorators import command, query
from gateway.capability.types import FROM_OUTSIDE, Id, Name, Trusted
from gateway.db import Db, Row, lookup
from gateway.errors import NotFound, Refused
from gateway.executor import audit, recovery, wording
from gateway.executor.ledger import UNSETTLED, attempts
from gateway.identity.speaker import Speaker
from gateway.language import Phrase
from gateway.parts import Personal

MOST_LISTED = 100

_UNKNOWN = (
    lookup(attempts).where(attempts.c.state == "unknown", sa.text(UNSETTLED)).order_by(attempts.c.created_at)
)

NOT_IN_DOUBT = Phrase(
    "That call is no longer in doubt.", "Esa acción ya no está en duda.", "Essa ação não está mais em dúvida."
)


@dataclass
class Attempt:
    id: Trusted
    capability: Trusted
    what: Name  # Its arguments may be anyone's words.
    who: Name | None
    at: datetime


@dataclass
class Attempts:
    attempts: list[Attempt]


@dataclass
class Resolved:
    status: Literal["confirmed", "failed"]


def in_doubt(db: Db, speaker: Speaker) -> list[Row]:
    return [row for row in db.all(_UNKNOWN) if audit.verdict_on(db, row, speaker).allowed]


@query(scopes=["attempts:read"], title=Phrase("Calls in doubt", "Acciones en duda", "Ações em dúvida"))
def attempts_list(call: Call, db: Db) -> Attempts:
    """Commands whose outcome is unknown. Each stays locked until it is resolved."""
    return Attempts(
        [
            Attempt(
                row.id,
                row.capability,
                Name(text=wording.describe(db, row)[call.language], author=FROM_OUTSIDE),
                Name.of(row.speaker.get("credential") or row.speaker["name"], FROM_OUTSIDE),
                row.created_at,
            )
            for row in in_doubt(db, call.speaker)[:MOST_LISTED]
        ]
    )


@command(
    scopes=["attempts:resolve"],
    risk="irreversible",
    title=Phrase("Settle a call in doubt", "Resolver una acción en duda", "Resolver uma ação em dúvida"),
)
def attempts_resolve(call: Call, db: Db, id: Id, happened: bool) -> Resolved:
    """Record what a person found out about an unknown attempt, and release its lock. It runs nothing."""
    attempt = db.get(attempts, id, lock=True)
    if not audit.verdict_on(db, attempt, call.speaker).allowed:
        raise NotFound
    if attempt.state != "unknown":
        raise Refused(NOT_IN_DOUBT)
    return Resolved(recovery.resolve(db, attempt, happened=happened, by=call.speaker).state)


def attempt_label(db: Db, id: str) -> Personal | None:
    """Without its arguments, which not everyone who may resolve attempts may see."""
    attempt = db.find(attempts, id)
    if attempt is None:
        return None
    return Personal(wording.moment_of(db.assistant, attempt.created_at), None)
