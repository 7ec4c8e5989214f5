"""The passages that answer a question."""

import heapq
from collections.abc import Mapping, Sequence

import sqlalchemy as sa
import structlog

from assistants.capabilities.knowledge import embeddings
from assistants.capabilities.knowledge.tables import KIND, documents, passages
from gateway import search
from gateway.capability.call import Call
from gateway.db import Db, Row, ours
from gateway.policy import Tier
from gateway.store.bulk import among

log = structlog.get_logger()

MOST_PASSAGES = 4
_CANDIDATES = 30
_LEAST_COVERAGE = 0.15  # Of the question's words, weighed by their rarity.
_LEAST_COSINE = 0.35  # For a passage that shares too few of them.
_LEAST_SHARE_OF_BEST = 0.25
_MEANING_WEIGHT = 2  # Cosines spread over about half the range that word scores do.

_FOUND = (
    sa.select(
        passages.c.id,
        passages.c.heading,
        passages.c.text,
        passages.c.page,
        documents.c.name,
        documents.c.floor,
    )
    .join(documents)
    .where(ours(passages), among(passages.c.id, "ids"))
)


async def find(call: Call, question: str, subject: str) -> Sequence[Row]:
    return await call.assistant.read(best_passages, subject, call.tier, await _cosines(call, question))


def best_passages(db: Db, subject: str, tier: Tier, cosines: Mapping[str, float]) -> Sequence[Row]:
    hits = search.retrieve(db, KIND, subject, tier, limit=_CANDIDATES if cosines else 2 * MOST_PASSAGES)
    by_score = {hit.key: hit.score / hits[0].score for hit in hits}
    candidates = [hit.key for hit in hits if hit.coverage >= _LEAST_COVERAGE]
    candidates += [id for id, cosine in cosines.items() if cosine >= _LEAST_COSINE]
    scores = {id: by_score.get(id, 0) + _MEANING_WEIGHT * max(cosines.get(id, 0), 0) for id in candidates}
    best = heapq.nlargest(MOST_PASSAGES, scores, key=scores.__getitem__)
    best = [id for id in best if scores[id] >= _LEAST_SHARE_OF_BEST * scores[best[0]]]
    rows = {row.id: row for row in db.all(_FOUND, ids=best) if row.floor <= tier} if best else {}
    return [rows[id] for id in best if id in rows]


async def _cosines(call: Call, question: str) -> Mapping[str, float]:
    if not embeddings.is_on(call.assistant):
        return {}
    from assistants.capabilities.knowledge.vectors import similarities

    try:
        return await similarities(call.assistant, question, call.tier)
    except (OSError, ValueError) as error:  # The model cannot be loaded. Words still find passages.
        log.warning("embeddings_unavailable", assistant=call.assistant.id, error=str(error))
        call.provenance.fallback = True
        return {}
