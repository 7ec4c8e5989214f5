"""Questions that wait for someone other than their speaker. No model may read or answer these."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime

import sqlalchemy as sa

from gateway.capability.call import Call
from gateway.capability.decorators import command, query
from gateway.capability.types import Id, Trusted
from gateway.clock import now
from gateway.db import Db, Row, lookup
from gateway.executor import asking
from gateway.executor.answering import Answer, record_answer
from gateway.executor.asking import confirmations
from gateway.identity.speaker import Speaker
from gateway.language import Phrase

_PENDING = (
    lookup(confirmations)
    .where(confirmations.c.state == "pending", confirmations.c.expires_at > sa.bindparam("now"))
    .order_by(confirmations.c.created_at)
)


@dataclass
class Question:
    id: Trusted
    text: str
    at: datetime
    expires_at: datetime
    may_answer: bool  # If not, it is the speaker's own request, waiting for someone else.


@dataclass
class Questions:
    confirmations: list[Question]


def pending(db: Db) -> Sequence[Row]:
    return db.all(_PENDING, now=now())


# Each member gets only their own, so no scope is needed, whatever their role lists.
@query(min_audience="contact", tool=False, title=Phrase("Approvals", "Aprobaciones", "Aprovações"))
def confirmations_list(call: Call, db: Db) -> Questions:
    """Calls that wait for the speaker's approval, and the speaker's own that wait for someone else's."""
    questions = []
    for row in pending(db):
        if asking.is_for_speaker(row):
            continue
        may_answer = asking.may_answer(db, row, call.speaker)
        if may_answer or Speaker.from_json(row.requester).standing == call.speaker.standing:
            text = asking.question(db, row)[call.language]
            questions.append(Question(row.id, text, row.created_at, row.expires_at, may_answer))
    return Questions(questions)


@command(
    min_audience="contact",
    tool=False,
    title=Phrase("Answer a request", "Responder un pedido", "Responder a um pedido"),
)
def confirmations_answer(call: Call, db: Db, id: Id, approve: bool) -> None:
    """Approve or decline a call that waits for the speaker. An approved one then runs in the background."""
    record_answer(db, Answer(id, approve), call.speaker)
