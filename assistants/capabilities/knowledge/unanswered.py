"""The questions that no document answered. One leaves the list when it is dismissed, or a new document answers it."""

from dataclasses import dataclass
from datetime import datetime

import sqlalchemy as sa

from assistants.capabilities.knowledge.finding import best_passages
from assistants.capabilities.knowledge.small_talk import subject_of, topic_of
from assistants.capabilities.knowledge.tables import questions
from gateway.assistant import Assistant
from gateway.capability.call import Call
from gateway.capability.decorators import command, query
from gateway.capability.paging import PageNumber, page_of
from gateway.capability.types import Id, Trusted, Written
from gateway.clock import now
from gateway.db import Db, ours
from gateway.errors import NotFound
from gateway.jobs.queue import Job, JobKind, cancel, enqueue
from gateway.language import Phrase
from gateway.policy import Tier

_LONGEST_QUESTION = 300
_MOST_REVIEWED = 2000
_NEWEST = (
    sa.select(questions.c.id, questions.c.text, questions.c.tier)
    .where(ours(questions))
    .order_by(questions.c.created_at.desc())
    .limit(_MOST_REVIEWED)
)


@dataclass
class Question:
    id: Trusted
    text: Written
    times: int
    last_asked: datetime


@dataclass
class Questions:
    questions: list[Question]
    has_more: bool


@dataclass
class Dismissed:
    id: Trusted


@query(
    scopes=["knowledge_base:read", "conversations:read"],
    title=Phrase("Unanswered questions", "Preguntas sin respuesta", "Perguntas sem resposta"),
)
def knowledge_questions(call: Call, db: Db, page: PageNumber = 1) -> Questions:
    """What people asked that no document answered, the most asked first."""
    times, last = sa.func.count(), sa.func.max(questions.c.created_at)
    ordered = (
        sa.select(sa.func.min(questions.c.id), times, last)
        .where(ours(questions), questions.c.tier.in_(call.tier.reaches))
        .group_by(questions.c.topic)
        .order_by(times.desc(), last.desc())
    )
    topics, has_more = page_of(db, ordered, page)
    rows = ((db.find(questions, id), count, when) for id, count, when in topics)
    listed = [
        Question(row.id, Written(text=row.text, author=row.author), *rest) for row, *rest in rows if row
    ]
    return Questions(listed, has_more)


@command(
    scopes=["knowledge_base:write", "conversations:read"],
    tool=False,
    title=Phrase("Dismiss a question", "Descartar una pregunta", "Descartar uma pergunta"),
)
def knowledge_dismiss_question(call: Call, db: Db, id: Id) -> Dismissed:
    """Take a question off the list of unanswered ones."""
    question = db.get(questions, id)
    if question.tier > call.tier:
        raise NotFound
    db.delete(questions, questions.c.topic == question.topic, questions.c.tier.in_(call.tier.reaches))
    return Dismissed(id)


def is_worth_listing(call: Call, text: str) -> bool:
    """Every message is searched for. A phone number is no question, and nobody else may read a member's chat."""
    if call.origin == "chat" and (call.speaker.member_id or call.tier >= Tier.STAFF):
        return False
    if "?" in text or "¿" in text:
        return True
    return not any(character.isdigit() or character == "@" for character in text)


def remember(call: Call, text: str, subject: str, db: Db) -> None:
    db.insert_if_new(
        questions,
        text=" ".join(text.split())[:_LONGEST_QUESTION],
        topic=topic_of(subject, call.language),
        asker=call.conversation_id or call.speaker.key,
        conversation_id=call.conversation_id,
        author=call.author,
        tier=call.tier,
    )


def review_later(db: Db) -> None:
    cancel(db, REVIEW, "questions")  # One that is running has not seen this change.
    enqueue(db, REVIEW, key="questions", at=now())


async def _review(assistant: Assistant, job: Job) -> None:
    answered = [
        question.id
        for question in await assistant.read(Db.all, _NEWEST)
        if await assistant.read(best_passages, subject_of(question.text), question.tier, {})
    ]
    if answered:
        await assistant.write(Db.delete, questions, questions.c.id.in_(answered))


REVIEW = JobKind("knowledge_review", _review, at_once=1)
