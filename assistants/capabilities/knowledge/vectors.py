"""Passages as vectors. Imported only when the `embeddings` setting is on."""

import asyncio
import random
import threading
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from weakref import WeakKeyDictionary

import numpy as np
import sqlalchemy as sa
from cachetools import cached

from assistants.capabilities.knowledge.embeddings import SECTION
from assistants.capabilities.knowledge.encoder import Encoder, Floats
from assistants.capabilities.knowledge.passages import sentences_of
from assistants.capabilities.knowledge.tables import documents, passages
from gateway.assistant import Assistant
from gateway.clock import now
from gateway.db import Db, Row, ours
from gateway.errors import Unavailable
from gateway.policy import Tier

_BATCH = 16
_VERSION = sa.select(sa.func.count(), sa.func.max(documents.c.updated_at)).where(ours(documents))
_MISSING = sa.select(passages).where(ours(passages), passages.c.model.is_distinct_from(sa.bindparam("model")))
_VECTORS = (
    sa.select(passages.c.id, passages.c.vector, documents.c.floor)
    .join(documents)
    .where(ours(passages), passages.c.model == sa.bindparam("model"))
)


@dataclass(frozen=True, slots=True)
class _Matrix:
    version: tuple[object, ...]
    rows: Sequence[tuple[str, Tier]]
    vectors: Floats


_matrices: WeakKeyDictionary[Assistant, _Matrix] = WeakKeyDictionary()
_encoder = cached({}, condition=threading.Condition())(Encoder)  # Each model is loaded once.


async def similarities(assistant: Assistant, question: str, tier: Tier) -> dict[str, float]:
    """By id, the cosine between the question and each passage that the tier may see."""
    matrix = await assistant.read(_matrix)

    def compare() -> dict[str, float]:
        cosines = matrix.vectors @ _encoder(_model(assistant)).encode([question])[0]
        floors = set(tier.reaches)
        return {
            id: cosine
            for (id, floor), cosine in zip(matrix.rows, cosines.tolist(), strict=True)
            if floor in floors
        }

    return await asyncio.to_thread(compare) if matrix.rows else {}


async def embed_missing(assistant: Assistant, progress: Callable[[int, int], object]) -> None:
    try:
        encoder = await asyncio.to_thread(_encoder, _model(assistant))
    except (OSError, ValueError) as error:
        raise Unavailable(
            f"Until the embedding model can be loaded, only words are searched: {error}"
        ) from error
    ids = await assistant.read(_missing)
    random.shuffle(ids)  # A server and a shell may both be at it, and should not take the same ones.
    for start in range(0, len(ids), _BATCH):
        rows = await assistant.read(_still_missing, ids[start : start + _BATCH])
        await assistant.write(_save, rows, await asyncio.to_thread(_embedded, encoder, rows))
        progress(min(start + _BATCH, len(ids)), len(ids))


def _model(assistant: Assistant) -> str:
    return assistant.section(SECTION).embedding_model


def _embedded(encoder: Encoder, rows: Sequence[Row]) -> list[bytes]:
    """The model was trained on sentences, so a passage is the mean of its own."""
    means = [encoder.encode(sentences_of(f"{row.heading}\n{row.text}")).mean(axis=0) for row in rows]
    return [(mean / np.linalg.norm(mean)).astype("<f4").tobytes() for mean in means]


def _missing(db: Db) -> list[str]:
    return list(db.run(_MISSING.with_only_columns(passages.c.id), model=_model(db.assistant)).scalars())


def _still_missing(db: Db, ids: list[str]) -> Sequence[Row]:
    return db.all(_MISSING.where(passages.c.id.in_(ids)), model=_model(db.assistant))


def _save(db: Db, rows: Sequence[Row], vectors: list[bytes]) -> None:
    db.update_where(documents, documents.c.id.in_({row.document_id for row in rows}), updated_at=now())
    for row, vector in zip(rows, vectors, strict=True):
        db.update(passages, row.id, model=_model(db.assistant), vector=vector)


def _matrix(db: Db) -> _Matrix:
    version = tuple(db.run(_VERSION).one())
    matrix = _matrices.get(db.assistant)
    if matrix is None or matrix.version != version:
        rows = db.all(_VECTORS, model=_model(db.assistant))
        vectors = np.array([np.frombuffer(row.vector, "<f4") for row in rows], np.float32)
        matrix = _matrices[db.assistant] = _Matrix(version, [(row.id, row.floor) for row in rows], vectors)
    return matrix
