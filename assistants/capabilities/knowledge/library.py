"""Documents: storing them, and keeping the index in step."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import PurePath
from typing import Literal, Self

from assistants.capabilities.knowledge import embeddings
from assistants.capabilities.knowledge.formats import blocks_of
from assistants.capabilities.knowledge.passages import Passage, passages_of
from assistants.capabilities.knowledge.tables import KIND, documents, passages
from assistants.capabilities.knowledge.unanswered import review_later
from gateway import search
from gateway.clock import now
from gateway.db import Db, Row, lookup
from gateway.errors import NotFound
from gateway.executor.audit import audit
from gateway.policy import Tier

DEFAULT_FLOOR = Tier.STAFF

Outcome = Literal["new", "updated", "unchanged"]

_PASSAGES = lookup(passages, "document_id").order_by(passages.c.position)


@dataclass(frozen=True, slots=True)
class Draft:
    """A file that has been read, and is not stored yet."""

    path: str
    digest: str
    passages: Sequence[Passage]

    @property
    def name(self) -> str:
        return PurePath(self.path).name

    @classmethod
    def of(cls, path: str, data: bytes) -> Self:
        """Slow for a large file: call it in a thread."""
        return cls(path, hashlib.sha256(data).hexdigest(), passages_of(blocks_of(path, data)))

    @classmethod
    def of_markdown(cls, name: str, text: str) -> Self:
        return replace(cls.of("text.md", text.encode()), path=name)


@dataclass(frozen=True, slots=True)
class Plan:
    outcome: Outcome
    floor: Tier
    existing: Row | None = None


def plan(db: Db, draft: Draft, floor: Tier | None, tier: Tier) -> Plan:
    """New words get the default floor unless one is chosen: nobody has said yet that they are public."""
    for same in (documents.c.path == draft.path, documents.c.digest == draft.digest):
        if row := db.one(db.select(documents, same, documents.c.floor.in_(tier.reaches))):
            if row.digest == draft.digest and floor in (None, row.floor):
                return Plan("unchanged", row.floor, row)
            return Plan("updated", floor or DEFAULT_FLOOR, row)
    return Plan("new", floor or DEFAULT_FLOOR)


def store(db: Db, draft: Draft, floor: Tier | None, tier: Tier) -> Row:
    db.lock("knowledge")
    planned = plan(db, draft, floor, tier)
    if (old := planned.existing) and old.digest == draft.digest:
        return set_floor(db, old, planned.floor)
    values = {
        "floor": planned.floor,
        "digest": draft.digest,
        "passages": len(draft.passages),
        "updated_at": now(),
    }
    if old:
        _empty(db, id := old.id)
        db.update(documents, id, **values)
    else:
        id = db.insert(documents, name=draft.name, path=draft.path, **values)
    db.insert_many(
        passages,
        [
            {"document_id": id, "position": at, "heading": each.heading, "text": each.text, "page": each.page}
            for at, each in enumerate(draft.passages)
        ],
    )
    embeddings.embed_later(db)
    return _index(db, id)


def visible(db: Db, id: str, tier: Tier, *, lock: bool = False) -> Row:
    document = db.get(documents, id, lock=lock)
    if document.floor > tier:
        raise NotFound
    return document


def set_floor(db: Db, document: Row, floor: Tier) -> Row:
    if floor == document.floor:
        return document
    db.update(documents, document.id, floor=floor, updated_at=now())
    return _index(db, document.id)


def remove(db: Db, id: str) -> None:
    _empty(db, id)
    db.delete(documents, documents.c.id == id)


def _empty(db: Db, id: str) -> None:
    search.remove(db, KIND, *(passage.id for passage in db.all(_PASSAGES, document_id=id)))
    db.delete(passages, passages.c.document_id == id)


def _index(db: Db, id: str) -> Row:
    """A passage is also found by its headings and, if it has none, by the name of its file."""
    document = db.get(documents, id)
    name = PurePath(document.name).stem
    entries = [
        search.Entry(passage.id, document.floor, text=f"{passage.heading or name}\n{passage.text}")
        for passage in reversed(db.all(_PASSAGES, document_id=id))  # Of equals, the one put last is first.
    ]
    search.put_many(db, KIND, entries)
    review_later(db)
    if document.floor == Tier.OWNER:
        # A document that was once written with a call still has its text in that call's audit row.
        wrote_it = (
            audit.c.capability == "knowledge_add",
            audit.c.arguments["name"].as_string() == document.path,
        )
        db.update_where(audit, *wrote_it, floor=Tier.OWNER)
    return document
