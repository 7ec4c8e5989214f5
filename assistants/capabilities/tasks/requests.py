"""A customer's own requests to the team."""

from dataclasses import dataclass
from datetime import datetime

import sqlalchemy as sa

from assistants.capabilities.tasks.records import (
    READ,
    TASK_CREATED,
    Prose,
    Status,
    Subject,
    announce,
    tell_team,
)
from assistants.capabilities.tasks.tables import tasks
from gateway.capability.call import Call
from gateway.capability.decorators import command, query
from gateway.capability.paging import PageNumber, page_of
from gateway.capability.types import Name, Trusted, Written
from gateway.db import Db, Row
from gateway.errors import Refused
from gateway.identity.contacts import Contact, contacts
from gateway.language import Phrase

MOST_OPEN = 10

_NEW_REQUEST = Phrase(
    "A customer left a request.", "Un cliente dejó una solicitud.", "Um cliente deixou uma solicitação."
)
_TOO_MANY = Phrase(
    "There are {most} requests waiting already. Please wait for the team to answer.",
    "Ya hay {most} solicitudes en espera. Por favor, espera la respuesta del equipo.",
    "Já há {most} solicitações aguardando. Por favor, espere a resposta da equipe.",
)


@dataclass
class Request:
    id: Trusted
    subject: Name
    status: Status
    created_at: datetime
    reply: Written | None


@dataclass
class Requests:
    requests: list[Request]
    has_more: bool


@query(
    scopes=[READ],
    min_audience="contact",
    title=Phrase("My requests", "Mis solicitudes", "Minhas solicitações"),
)
def my_requests(db: Db, contact: Contact, page: PageNumber = 1) -> Requests:
    """The speaker's own requests to the team, newest first, with any reply."""
    theirs = db.select(tasks, tasks.c.contact_id == contact.id, tasks.c.is_request)
    rows, has_more = page_of(db, theirs.order_by(tasks.c.created_at.desc()), page)
    return Requests([_shown(row) for row in rows], has_more)


@command(
    scopes=["tasks:write"],
    min_audience="contact",
    title=Phrase("Leave a request", "Dejar una solicitud", "Deixar uma solicitação"),
    emits=[TASK_CREATED.name],
)
def my_requests_create(
    db: Db, call: Call, contact: Contact, subject: Subject, details: Prose | None = None
) -> Request:
    """Leave the team a request, complaint or question of the speaker's, to be answered later."""
    db.get(contacts, contact.id, lock=True)
    waiting = (tasks.c.contact_id == contact.id, tasks.c.is_request, tasks.c.status == "open")
    if db.run(sa.select(sa.func.count()).where(*waiting)).scalar_one() >= MOST_OPEN:
        raise Refused(_TOO_MANY.format(most=MOST_OPEN))
    words = {
        "subject": subject,
        "subject_author": call.author,
        "details": details,
        "details_author": call.author,
    }
    task = db.get(tasks, db.insert(tasks, status="open", is_request=True, contact_id=contact.id, **words))
    announce(db, TASK_CREATED, task)
    tell_team(db, _NEW_REQUEST, task)
    return _shown(task)


def _shown(row: Row) -> Request:
    subject = Name(text=row.subject, author=row.subject_author)
    return Request(row.id, subject, row.status, row.created_at, Written.of(row.reply, row.reply_author))
