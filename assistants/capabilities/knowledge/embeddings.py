"""The optional search by meaning: its setting, and the job that gives passages their vectors."""

from collections.abc import Callable, Iterator
from datetime import timedelta
from importlib.util import find_spec

from pydantic import Field

from gateway.assistant import Assistant
from gateway.clock import now
from gateway.db import Db
from gateway.jobs.queue import JobKind, cancel, enqueue
from gateway.settings import Problem, Section, Settings

_EXTRA = ("numpy", "tokenizers", "safetensors", "huggingface_hub")


class KnowledgeSettings(Settings):
    embeddings: bool = Field(False, description="Also search by meaning. Needs the `embeddings` extra.")
    embedding_model: str = Field(
        "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2",
        description="A BERT sentence model: its name on the Hugging Face Hub, or the full path of its folder.",
    )


SECTION = Section("knowledge", KnowledgeSettings, KnowledgeSettings(), "How documents are searched.")


def is_on(assistant: Assistant) -> bool:
    return assistant.section(SECTION).embeddings


def check(assistant: Assistant) -> Iterator[Problem]:
    if is_on(assistant) and not all(map(find_spec, _EXTRA)):
        yield Problem(
            ("knowledge", "embeddings"), "install Tiergate with its `embeddings` extra, or turn this off"
        )


def embed_later(db: Db) -> None:
    if is_on(db.assistant):
        cancel(db, EMBED, "routine")
        enqueue(db, EMBED, key="routine", at=now())


async def embed(assistant: Assistant, progress: Callable[[int, int], object] = lambda *_: None) -> None:
    if is_on(assistant):
        from assistants.capabilities.knowledge.vectors import embed_missing

        await embed_missing(assistant, progress)


# It also runs by itself, for the documents that were there before the setting.
EMBED = JobKind("knowledge_embed", lambda assistant, _: embed(assistant), at_once=1, every=timedelta(hours=1))
