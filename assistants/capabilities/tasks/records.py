"""What tasks and requests share: their fields, events and reminders."""

from typing import Annotated, Literal

from pydantic import StringConstraints

from assistants.capabilities.tasks.tables import tasks
from gateway import jobs, notices
from gateway.assistant import Assistant
from gateway.db import Db, Row
from gateway.events import EventKind
from gateway.executor.wording import one_line
from gateway.identity import team
from gateway.language import Phrase, joined
from gateway.notices import Notice
from gateway.parts import Personal

READ = "tasks:read"

Status = Literal["open", "done", "cancelled"]
Subject = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=120)]
Prose = Annotated[str, StringConstraints(strip_whitespace=True, max_length=2000)]

_FIELDS = ("task_id", "subject", "status", "is_request", "contact_id", "assignee_id", "due_at")
TASK_CREATED = EventKind("task.created", "Staff added a task, or a customer left a request.", _FIELDS, READ)
TASK_UPDATED = EventKind("task.updated", "A task was changed or reopened.", _FIELDS, READ)
TASK_CLOSED = EventKind("task.closed", "A task was done or cancelled.", _FIELDS, READ, ends_record=True)

_IS_DUE = Phrase("A task is due.", "Vence una tarea.", "Uma tarefa venceu.")


def announce(db: Db, kind: EventKind, task: Row) -> None:
    db.emit(kind.name, task_id=task.id, **{name: getattr(task, name) for name in _FIELDS[1:]})


def label(db: Db, id: str) -> Personal | None:
    task = db.find(tasks, id)
    return Personal(task.subject, task.contact_id if task.is_request else None) if task else None


def tell_team(db: Db, heading: Phrase, task: Row) -> None:
    """Its assignee, while they may still read it. Otherwise everyone who may."""
    assignee = team.find(db, task.assignee_id) if task.assignee_id else None
    to = [assignee.id] if assignee and notices.may_read(db, assignee, [READ]) else None
    text = joined("\n", [heading, f"“{one_line(task.subject)}”"])
    db.notify(Notice(text, [READ], to=to, link=f"tasks/{task.id}", contact_id=task.contact_id))


def watch_due(db: Db, task: Row) -> None:
    jobs.cancel(db, DUE, task.id)
    if task.due_at and task.status == "open":
        jobs.enqueue(db, DUE, key=task.id, at=task.due_at)


async def _remind(assistant: Assistant, job: jobs.Job) -> None:
    def remind(db: Db) -> None:
        jobs.finish(db, job)
        if task := db.find(tasks, job.key):
            tell_team(db, _IS_DUE, task)

    await assistant.write(remind)


DUE = jobs.JobKind("task.due", _remind)
