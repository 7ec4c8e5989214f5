"""Asking the documents."""

from dataclasses import dataclass
from functools import partial

from assistants.capabilities.knowledge import unanswered
from assistants.capabilities.knowledge.finding import find
from assistants.capabilities.knowledge.small_talk import subject_of
from gateway.capability.call import Call
from gateway.capability.decorators import query
from gateway.capability.types import Trusted
from gateway.db import Row
from gateway.language import Phrase


@dataclass
class Found:
    source: Trusted
    text: Trusted


@dataclass
class Answer:
    passages: list[Found]


@query(
    scopes=["knowledge_base:read"], title=Phrase("Ask a question", "Hacer una pregunta", "Fazer uma pergunta")
)
async def knowledge_search(call: Call, query: str) -> Answer:
    """Passages from the business's own documents that bear on a question, best first, each with its source."""
    subject = subject_of(query)
    rows = await find(call, query, subject) if subject else ()
    if subject and not rows and unanswered.is_worth_listing(call, query):
        call.afterwards.append(partial(unanswered.remember, call, query, subject))
    return Answer([Found(_source(row), f"{row.heading}\n{row.text}".lstrip()) for row in rows])


def _source(row: Row) -> str:
    return f"{row.name}, p. {row.page}" if row.page else str(row.name)
