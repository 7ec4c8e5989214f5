"""The team's work on tasks and requests."""

from dataclasses import dataclass
from datetime import datetime
from typing import Annotated, Any, Literal

from pydantic import Field

from assistants.capabilities.arguments import only_given
from assistants.capabilities.tasks import records
from assistants.capabilities.tasks.records import READ, Prose, Status, Subject
from assistants.capabilities.tasks.tables import tasks
from gateway import notices, reaching
from gateway.capability.call import Call
from gateway.capability.decorators import command, query
from gateway.capability.paging import PageNumber, page_of
from gateway.capability.types import BY_STAFF, Etag, Id, IfMatch, Name, Trusted, Written, etag_of
from gateway.db import Db, Row
from gateway.errors import Refused
from gateway.identity import team
from gateway.identity.contacts import contacts
from gateway.language import Phrase, joined
from gateway.search.words import words_of
from gateway.settings import must

Assignee = Annotated[str, Field(max_length=100, description='A member\'s name, or "me".')]
Due = Annotated[datetime, must(lambda moment: 2000 <= moment.year < 2200, "use a year from 2000 to 2199")]

_GIVEN_TO_YOU = Phrase("You have a new task.", "Tienes una tarea nueva.", "Você tem uma nova tarefa.")
_WHICH_MEMBER = Phrase(
    "Name one of those who can take tasks: {names}.",
    "Hay que nombrar a una de las personas que pueden tomar tareas: {names}.",
    "Indique uma das pessoas que podem assumir tarefas: {names}.",
)
_THEIR_WORDS = Phrase(
    "A request keeps the customer's own words. Reply to it instead.",
    "Una solicitud conserva las palabras del cliente. Se puede responder, no editar.",
    "Uma solicitação mantém as palavras do cliente. É possível responder, não editar.",
)
_NOBODY_ASKED = Phrase(
    "Only a customer's request can have a reply.",
    "Solo se puede responder la solicitud de un cliente.",
    "Só é possível responder à solicitação de um cliente.",
)
_ABOUT_YOUR_REQUEST = Phrase("About your request", "Sobre tu solicitud", "Sobre a sua solicitação")


@dataclass
class Listed:
    id: Trusted
    subject: Name
    status: Status
    is_request: bool
    contact_id: Trusted | None
    contact: Name | None
    assignee: Trusted | None
    due_at: datetime | None
    created_at: datetime


@dataclass
class Task(Listed):
    details: Written | None
    reply: Written | None
    assignee_id: Trusted | None
    etag: Etag


@dataclass
class Colleague:
    id: Trusted
    name: Trusted


@dataclass
class Tasks:
    tasks: list[Listed]
    has_more: bool


@query(scopes=[READ], title=Phrase("See tasks", "Ver tareas", "Ver tarefas"))
def tasks_list(
    db: Db,
    call: Call,
    status: Status = "open",
    is_request: bool | None = None,
    assignee: Assignee | None = None,
    contact_id: Id | None = None,
    page: PageNumber = 1,
) -> Tasks:
    """The team's tasks and customers' requests. Open ones come soonest due first, the rest newest first."""
    wanted = only_given(
        status=status,
        is_request=is_request,
        assignee_id=_member_id(db, call, assignee),
        contact_id=contact_id,
    )
    found = db.select(tasks).filter_by(**wanted)
    if status == "open":
        found = found.order_by(tasks.c.due_at.nulls_last(), tasks.c.created_at)
    rows, has_more = page_of(db, found.order_by(tasks.c.created_at.desc()), page)
    return Tasks([_listed(db, row) for row in rows], has_more)


@query(scopes=[READ], title=Phrase("See a task", "Ver una tarea", "Ver uma tarefa"))
def tasks_get(db: Db, id: Id) -> Task:
    """One task or request, with its details."""
    row = db.get(tasks, id)
    details, reply = Written.of(row.details, row.details_author), Written.of(row.reply, row.reply_author)
    return Task(
        **vars(_listed(db, row)),
        details=details,
        reply=reply,
        assignee_id=row.assignee_id,
        etag=etag_of(*row),
    )


@query(
    scopes=[READ],
    tool=False,
    title=Phrase("See who can take tasks", "Ver a quién asignar tareas", "Ver a quem atribuir tarefas"),
)
def tasks_assignees(db: Db) -> list[Colleague]:
    """The members that a task can be given to."""
    return [Colleague(each.id, each.name) for each in _able(db)]


@command(
    scopes=["tasks:write"],
    title=Phrase("Add a task", "Agregar una tarea", "Adicionar uma tarefa"),
    emits=[records.TASK_CREATED.name],
)
def tasks_create(
    db: Db,
    call: Call,
    subject: Subject,
    details: Prose | None = None,
    due_at: Due | None = None,
    assignee: Assignee | None = None,
    contact_id: Id | None = None,
) -> Listed:
    """Add a task for the team, who are reminded when it is due. The contact never sees it."""
    id = db.insert(
        tasks,
        status="open",
        is_request=False,
        contact_id=db.get(contacts, contact_id, lock=True).id if contact_id else None,
        assignee_id=_member_id(db, call, assignee),
        due_at=due_at and _on_the_clock(db, due_at),
        **_authored(call, subject=subject, details=details),
    )
    task = db.get(tasks, id)
    records.announce(db, records.TASK_CREATED, task)
    records.watch_due(db, task)
    _tell_assignee(db, call, task)
    return _listed(db, task)


@command(
    scopes=["tasks:write"],
    title=Phrase("Change a task", "Modificar una tarea", "Alterar uma tarefa"),
    emits=[records.TASK_UPDATED.name, records.TASK_CLOSED.name],
)
def tasks_update(
    db: Db,
    call: Call,
    if_match: IfMatch,
    id: Id,
    status: Status | None = None,
    reply: Prose | None = None,
    subject: Subject | None = None,
    details: Prose | None = None,
    due_at: Due | Literal[""] | None = None,
    assignee: Assignee | None = None,
) -> Listed:
    """Finish, cancel or edit a task. A reply is sent to the customer who left the request. "" clears a field."""
    before = db.get(tasks, id, lock=True)
    if_match.check(etag_of(*before))
    said = {"subject": subject, "details": details, "reply": reply}
    changed = {name: text for name, text in said.items() if text not in (None, getattr(before, name) or "")}
    if before.is_request and changed.keys() - {"reply"}:
        raise Refused(_THEIR_WORDS)
    if reply and not before.is_request:
        raise Refused(_NOBODY_ASKED)
    values = {"status": status or before.status, **_authored(call, **changed)}
    if due_at is not None:
        values["due_at"] = _on_the_clock(db, due_at) if due_at else None
    if assignee is not None:
        values["assignee_id"] = _member_id(db, call, assignee)
    db.update(tasks, id, **values)
    task = db.get(tasks, id)
    if task != before:
        _follow_up(db, call, before, task)
    return _listed(db, task)


def _follow_up(db: Db, call: Call, before: Row, task: Row) -> None:
    has_closed = before.status == "open" and task.status != "open"
    records.announce(db, records.TASK_CLOSED if has_closed else records.TASK_UPDATED, task)
    if (task.due_at, task.status) != (before.due_at, before.status):
        records.watch_due(db, task)
    if task.assignee_id != before.assignee_id:
        _tell_assignee(db, call, task)
    if task.reply and task.reply != before.reply:
        text = joined("", [_ABOUT_YOUR_REQUEST, f" “{task.subject}”:\n{task.reply}"])
        is_foreign = not {task.reply_author, task.subject_author} <= {BY_STAFF, task.contact_id}
        reaching.send(db, task.contact_id, text, subject=_ABOUT_YOUR_REQUEST, is_foreign=is_foreign)


def _tell_assignee(db: Db, call: Call, task: Row) -> None:
    is_own_doing = task.assignee_id == call.speaker.member_id and not call.speaker.credential
    if task.assignee_id and not is_own_doing:
        records.tell_team(db, _GIVEN_TO_YOU, task)


def _authored(call: Call, **texts: str | None) -> dict[str, Any]:
    return {**texts, **{f"{name}_author": call.author for name in texts}}


def _on_the_clock(db: Db, moment: datetime) -> datetime:
    return moment if moment.tzinfo else moment.replace(tzinfo=db.assistant.settings.timezone)


def _able(db: Db) -> list[team.Member]:
    return [each for each in team.everyone(db) if notices.may_read(db, each, [READ])]


def _member_id(db: Db, call: Call, named: str | None) -> str | None:
    """By id, whole name or part of it, among those who may read tasks."""
    if not named:
        return None
    able = _able(db)
    id, words = call.speaker.member_id if named == "me" else named, words_of(named)
    exact = [each for each in able if each.id == id or words_of(each.name) == words]
    fitting = exact or [each for each in able if words and set(words) <= set(words_of(each.name))]
    if len(fitting) != 1:
        names = (f"{each.name} ({each.id})" if fitting else each.name for each in fitting or able)
        raise Refused(_WHICH_MEMBER.format(names=", ".join(names)))
    return fitting[0].id


def _listed(db: Db, row: Row) -> Listed:
    contact = db.find(contacts, row.contact_id) if row.contact_id else None
    assignee = team.find(db, row.assignee_id) if row.assignee_id else None
    zone = db.assistant.settings.timezone
    return Listed(
        row.id,
        Name(text=row.subject, author=row.subject_author),
        row.status,
        row.is_request,
        row.contact_id,
        Name.of(contact.name, contact.name_author) if contact else None,
        assignee.name if assignee else None,
        row.due_at and row.due_at.astimezone(zone),
        row.created_at.astimezone(zone),
    )
