"""Taking one person out of the gateway's own records.

What is surely about them goes whole. Elsewhere only their details go, since a namesake may be meant.
"""

from collections.abc import Iterator
from typing import Any

import sqlalchemy as sa

from assistants.capabilities.contacts.traces import Traces
from gateway import search
from gateway.conversations import inbox, records
from gateway.conversations.history import turns
from gateway.conversations.records import conversations, messages
from gateway.db import Condition, Db, Row, ours
from gateway.errors import NotFound, Refused
from gateway.executor import ledger
from gateway.executor.asking import confirmations
from gateway.executor.audit import audit
from gateway.executor.ledger import attempts
from gateway.identity import sessions
from gateway.identity.speaker import Proof
from gateway.jobs.queue import jobs
from gateway.language import Phrase
from gateway.notices import notices
from gateway.outbox.sends import sends
from gateway.policy import Tier

_SAID = ("given", "arguments", "wording", "result", "error")
_OF_TEAM = sa.select(conversations.c.id).where(ours(conversations), conversations.c.member_id.is_not(None))

_UNSETTLED = Phrase(
    "A call about this person has not ended, or its end is unknown ({id}). Resolve it first.",
    "Una operación sobre esta persona no terminó, o no se sabe cómo terminó ({id}). Hay que resolverla antes.",
    "Uma operação sobre esta pessoa não terminou, ou seu resultado é desconhecido ({id}). Resolva-a antes.",
)


def forget_calls(db: Db, traces: Traces, erasing: Row) -> None:
    """Attempts and audit rows stay, so that no key runs twice and no call is hidden. What they said goes."""
    db.update(attempts, erasing.id, wording=None)
    blanked = set()
    others = attempts.c.id != erasing.id
    for attempt, is_about in _mentions(db, traces, attempts, others, "person", "conversation_id", *_SAID):
        if is_about:
            _blank(db, traces, attempt)
            blanked.add(attempt.id)
        elif attempt.state in ("confirmed", "failed") and Tier(attempt.speaker["tier"]) >= Tier.STAFF:
            db.update(
                attempts, attempt.id, **{name: traces.redacted(getattr(attempt, name)) for name in _SAID}
            )
    db.update_where(audit, audit.c.attempt_id.in_(blanked), arguments=None)
    others = audit.c.capability != erasing.capability
    for row, is_about in _mentions(db, traces, audit, others, "person", "conversation_id", "arguments"):
        if traces.is_theirs(row):
            # A guest's own yes is filed under their proof, which on WhatsApp is their phone.
            confirmed_by = (
                row.proof if (row.confirmed_by or "").startswith(f"{row.proof}:") else row.confirmed_by
            )
            db.update(audit, row.id, arguments=None, name="", confirmed_by=confirmed_by)
        elif is_about:
            db.update(audit, row.id, arguments=None)
        elif row.tier >= Tier.STAFF:
            db.update(audit, row.id, arguments=traces.redacted(row.arguments))
    db.delete(confirmations, confirmations.c.conversation_id.in_(traces.conversation_ids))


def forget_conversations(db: Db, traces: Traces) -> None:
    """Their own go, with their files, turns and sends. Members keep theirs, less this person."""
    for session in traces.sessions:
        sessions.revoke(db, Proof(session.kind, session.id))
    db.delete(conversations, conversations.c.id.in_(traces.conversation_ids))
    search.remove(db, inbox.SEARCHED, *traces.conversation_ids)
    for each in traces.conversations:
        db.publish(records.transcript_topic(db.assistant.id, each.channel, each.address))
    db.publish(records.inbox_topic(db.assistant.id))

    for message, _ in _mentions(db, traces, messages, messages.c.conversation_id.in_(_OF_TEAM), "text"):
        db.update(messages, message.id, text=traces.redacted(message.text))
    ended = turns.c.conversation_id.in_(_OF_TEAM) & turns.c.steps.is_(None)
    for turn, _ in _mentions(db, traces, turns, ended, "memory", "own_words", "names"):
        db.update(turns, turn.id, memory=None, own_words=None, names=None)


def forget_news(db: Db, traces: Traces) -> None:
    """Notices, the sends that took them to the team, and work that was still to be done."""
    for notice, is_about in _mentions(db, traces, notices, sa.true(), "contact_id", "link", "text"):
        if is_about:
            db.delete(notices, notices.c.id == notice.id)
            _forget_sends_of(db, notice)
        elif notice.contact_id is None:
            db.update(notices, notice.id, text=traces.redacted(notice.text), translations=None)
    to_team = sends.c.conversation_id.is_(None) | sends.c.conversation_id.in_(_OF_TEAM)
    for send, _ in _mentions(db, traces, sends, to_team, "content"):
        db.update(sends, send.id, content=traces.redacted(send.content))
    about_them = (sa.cast(jobs.c.payload, sa.Text).contains(id, autoescape=True) for id in traces.contact_ids)
    db.delete(jobs, sa.or_(*about_them))


def forget_events(db: Db, traces: Traces, column: sa.Column[Any]) -> None:
    """What a guest did names their conversation, and no contact."""
    for row, is_about in _mentions(db, traces, column.table, sa.true(), column.name):
        if is_about:
            db.delete(column.table, column.table.c.id == row.id)


def _forget_sends_of(db: Db, notice: Row) -> None:
    """Notices about two people may read alike, and differ only in their links."""
    text = sends.c.content["text"].as_string()
    carries_it = (
        text.startswith(notice.text, autoescape=True),
        text.endswith(notice.link or "", autoescape=True),
    )
    db.delete(sends, sends.c.conversation_id.is_(None), *carries_it)


def _mentions(
    db: Db, traces: Traces, table: sa.Table, among: Condition, *columns: str
) -> Iterator[tuple[Row, bool]]:
    """The rows whose columns tell of them, and whether surely. All are read, so they are streamed, as text."""
    every = sa.select(table.c.id, *(sa.cast(table.c[name], sa.Text) for name in columns)).where(
        ours(table), among
    )
    found = []
    for id, *values in db.run(every.execution_options(yield_per=1000)):
        text = " ".join(filter(None, values))
        if (is_about := traces.is_about(text)) or traces.names(text):
            found.append((id, is_about))
    return ((db.get(table, id, lock=True), is_about) for id, is_about in found)


def _blank(db: Db, traces: Traces, attempt: Row) -> None:
    if attempt.state in ("executing", "unknown"):
        raise Refused(_UNSETTLED.format(id=attempt.id))
    blank: dict[str, Any] = {"given": {}, "arguments": None, "wording": None}
    if traces.is_theirs(attempt):
        blank["speaker"] = {"tier": attempt.speaker["tier"], "proof": [attempt.speaker["proof"][0], ""]}
    db.update(attempts, attempt.id, **blank)
    if attempt.state == "confirmed":
        ledger.confirm(db, attempt.id, None, None)
    else:
        ledger.fail(db, attempt.id, NotFound())
