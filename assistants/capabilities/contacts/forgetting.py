"""Taking one person out of the gateway's own records.

What is surely about them goes whole. Elsewhere only their details go, since a namesake may be meant.
"""

from typing import Any

import sqlalchemy as sa

from assistants.capabilities.contacts.mentions import Place, Survey
from assistants.capabilities.contacts.traces import Traces
from gateway import search
from gateway.conversations import inbox, records
from gateway.conversations.history import turns
from gateway.conversations.records import conversations, messages
from gateway.db import Db, Row, ours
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

_ATTEMPTS = Place(attempts, ("person", "conversation_id", *_SAID))
_AUDIT = Place(audit, ("person", "conversation_id", "arguments"))
_TEAM_MESSAGES = Place(messages, ["text"], messages.c.conversation_id.in_(_OF_TEAM))
_TEAM_TURNS = Place(turns, ("memory", "own_words", "names"), turns.c.conversation_id.in_(_OF_TEAM))
_NOTICES = Place(notices, ("contact_id", "link", "text"))
_TEAM_SENDS = Place(
    sends, ["content"], sends.c.conversation_id.is_(None) | sends.c.conversation_id.in_(_OF_TEAM)
)

_UNSETTLED = Phrase(
    "A call about this person has not ended, or its end is unknown ({id}). Resolve it first.",
    "Una operación sobre esta persona no terminó, o no se sabe cómo terminó ({id}). Hay que resolverla antes.",
    "Uma operação sobre esta pessoa não terminou, ou seu resultado é desconhecido ({id}). Resolva-a antes.",
)


def survey_of(db: Db, traces: Traces) -> Survey:
    places = [_ATTEMPTS, _AUDIT, _TEAM_MESSAGES, _TEAM_TURNS, _NOTICES, _TEAM_SENDS, *_event_copies(db)]
    return Survey.of(db, traces, places)


def forget_calls(db: Db, survey: Survey, erasing: Row) -> None:
    """Attempts and audit rows stay, so that no key runs twice and no call is hidden. What they said goes."""
    db.update(attempts, erasing.id, wording=None)
    traces, blanked = survey.traces, set()
    for attempt, is_about in survey.rows_in(db, _ATTEMPTS):
        if attempt.id == erasing.id:
            continue
        if is_about:
            _blank(db, traces, attempt)
            blanked.add(attempt.id)
        elif attempt.state in ("confirmed", "failed") and Tier(attempt.speaker["tier"]) >= Tier.STAFF:
            db.update(
                attempts, attempt.id, **{name: traces.redacted(getattr(attempt, name)) for name in _SAID}
            )
    db.update_where(audit, audit.c.attempt_id.in_(blanked), arguments=None)
    for row, is_about in survey.rows_in(db, _AUDIT):
        if row.capability == erasing.capability:
            continue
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


def forget_conversations(db: Db, survey: Survey) -> None:
    """Their own go, with their files, turns and sends. Members keep theirs, less this person."""
    traces = survey.traces
    for session in traces.sessions:
        sessions.revoke(db, Proof(session.kind, session.id))
    db.delete(conversations, conversations.c.id.in_(traces.conversation_ids))
    search.remove(db, inbox.SEARCHED, *traces.conversation_ids)
    for each in traces.conversations:
        db.publish(records.transcript_topic(db.assistant.id, each.channel, each.address))
    db.publish(records.inbox_topic(db.assistant.id))

    for message, _ in survey.rows_in(db, _TEAM_MESSAGES):
        db.update(messages, message.id, text=traces.redacted(message.text))
    for turn, _ in survey.rows_in(db, _TEAM_TURNS):
        if turn.steps is None:  # It has ended.
            db.update(turns, turn.id, memory=None, own_words=None, names=None)


def forget_notices(db: Db, survey: Survey) -> None:
    """Notices, the sends that took them to the team, and work that was still to be done."""
    traces, deleted = survey.traces, []
    for notice, is_about in survey.rows_in(db, _NOTICES):
        if is_about:
            db.delete(notices, notices.c.id == notice.id)
            deleted.append(notice.id)
        elif notice.contact_id is None:
            db.update(notices, notice.id, text=traces.redacted(notice.text), translations=None)
    if deleted:
        db.delete(
            sends, sends.c.conversation_id.is_(None), sends.c.content["notice_id"].as_string().in_(deleted)
        )
    for send, _ in survey.rows_in(db, _TEAM_SENDS):
        db.update(sends, send.id, content=traces.redacted(send.content))
    about_them = (sa.cast(jobs.c.payload, sa.Text).contains(id, autoescape=True) for id in traces.contact_ids)
    db.delete(jobs, sa.or_(*about_them))


def forget_events(db: Db, survey: Survey) -> None:
    """What a guest did names their conversation, and no contact."""
    for place in _event_copies(db):
        for row, is_about in survey.rows_in(db, place):
            if is_about:
                db.delete(place.table, place.table.c.id == row.id)


def _event_copies(db: Db) -> list[Place]:
    holders = filter(None, (part.contact_data for part in db.assistant.gateway.parts))
    return [Place(column.table, [column.name]) for each in holders for column in each.event_copies]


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
