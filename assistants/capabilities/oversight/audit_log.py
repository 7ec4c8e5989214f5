"""Reading the audit log."""

from dataclasses import dataclass
from datetime import datetime
from typing import Annotated

import sqlalchemy as sa
from pydantic import Field

from gateway.capability.call import Call
from gateway.capability.decorators import query
from gateway.capability.types import BY_STAFF, FROM_OUTSIDE, Name, Trusted
from gateway.days import Day, within
from gateway.db import Condition, Db, Row
from gateway.executor import wording
from gateway.executor.audit import UNUSUAL, audit, verdict_on
from gateway.identity import team
from gateway.language import Phrase, said
from gateway.policy import Origin, Tier
from gateway.policy.decision import PANEL_USE

PAGE = 30
# Every page of the panel makes these calls, so they are listed only when asked for by name or refused.
ROUTINE = ("badges_get", "conversations_version")

Short = Annotated[str, Field(max_length=64)]


@dataclass
class Entry:
    id: Trusted
    at: datetime
    capability: Name  # A refused call may name anything.
    arguments: Name | None
    outcome: Trusted
    who: Name | None
    tier: Tier
    role: Trusted | None
    proof: Trusted
    origin: Origin
    credential: Name | None
    confirmed_by: Trusted | None


@dataclass
class Entries:
    entries: list[Entry]
    after: Trusted | None  # Pass it back for the next page.


@query(scopes=["audit:read"], title=Phrase("Audit log", "Registro de auditoría", "Registro de auditoria"))
def audit_list(
    call: Call,
    db: Db,
    capability: Short | None = None,
    outcome: Annotated[Short, Field(description="`ok`, or an error code")] | None = None,
    origin: Origin | None = None,
    who: Annotated[Short, Field(description="A member's or contact's id")] | None = None,
    since: Day | None = None,
    until: Day | None = None,
    only_commands: bool = False,
    after: Short | None = None,
) -> Entries:
    """Calls that were made, refused ones too, newest first."""
    equal = {"capability": capability, "outcome": outcome, "origin": origin, "person": who}
    conditions = [audit.c[name] == value for name, value in equal.items() if value]
    usual = {"outcome": "ok", "origin": "chat"}
    indexed = [sa.text(UNUSUAL[name]) for name in usual if equal[name] and equal[name] != usual[name]]
    if not capability:
        conditions.append(audit.c.capability.not_in(ROUTINE) | (audit.c.outcome != "ok"))
    if call.tier < Tier.OWNER:  # Every role has this scope, but for its holder's own account alone.
        conditions.append((audit.c.scopes != PANEL_USE) | (audit.c.person == call.speaker.person))
    if only_commands:
        conditions.append(audit.c.attempt_id.is_not(None))
    conditions += within(db.assistant, audit.c.created_at, since, until)
    if after:
        last = db.get(audit, after)
        conditions += [
            audit.c.created_at <= last.created_at,
            (audit.c.created_at < last.created_at) | (audit.c.id < after),
        ]
    newest = (
        db.select(audit, *conditions, _within_reach(call))
        .where(*indexed)
        .order_by(audit.c.created_at.desc(), audit.c.id.desc())
    )
    rows = db.all(newest.limit(PAGE + 1))
    entries = [_entry(call, db, row) for row in rows[:PAGE] if verdict_on(db, row, call.speaker).allowed]
    return Entries(entries, rows[PAGE - 1].id if len(rows) > PAGE else None)


def _within_reach(call: Call) -> Condition:
    """Narrows the search so that pages are full. Each row's own scopes and floor have the last word."""
    reached = audit.c.floor.in_(call.tier.reaches)
    if call.speaker.role_scopes is None and call.speaker.credential_scopes is None:
        return reached
    verdicts = call.assistant.toolset(call.speaker.rights("panel")).verdicts
    names = [
        name
        for name, each in verdicts.items()
        if each.reason in ("allowed", "lacks") and each.tier >= Tier.STAFF
    ]
    return sa.and_(reached, audit.c.capability.in_(names))


def _entry(call: Call, db: Db, row: Row) -> Entry:
    is_known = row.capability in db.assistant.capabilities
    arguments = (
        said(wording.value_of(db, row.arguments, call.speaker), call.language) if row.arguments else None
    )
    confirmer = team.find(db, row.confirmed_by) if row.confirmed_by else None
    return Entry(
        row.id,
        row.created_at,
        Name(text=row.capability, author=BY_STAFF if is_known else FROM_OUTSIDE),
        Name.of(arguments, FROM_OUTSIDE),
        row.outcome,
        Name.of(row.name, BY_STAFF if row.tier >= Tier.STAFF else FROM_OUTSIDE),
        row.tier,
        row.role,
        row.proof,
        row.origin,
        Name.of(row.credential, FROM_OUTSIDE),
        confirmer.name if confirmer else row.confirmed_by,
    )
