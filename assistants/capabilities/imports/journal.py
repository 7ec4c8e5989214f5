"""The import that is under way, and its undoing if it does not reach its end.

An assistant has one at a time. Its process renews a lease on it, so a job or the next import can tell that it died.
"""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from datetime import datetime
from functools import partial
from typing import Any

import sqlalchemy as sa
import structlog

from assistants.capabilities.imports.importer import Importer, Trail, all_importers
from assistants.capabilities.imports.progress import Progress, quietly
from assistants.capabilities.imports.resting import write_and_rest
from gateway import jobs
from gateway.assistant import Assistant
from gateway.clock import after, now
from gateway.db import Db, lookup, ours
from gateway.errors import Failure, Refused
from gateway.language import Phrase
from gateway.notices import Notice
from gateway.store.base import StoreUnavailable
from gateway.store.schema import Instant, Json, belongs_to, index, optional, required, table

log = structlog.get_logger()

_POLL_SECONDS = 0.2

imports = table(
    "imports",
    "imp",
    required("kind", sa.Text),
    optional("held_until", Instant),  # None once it is being undone.
    required("batches", sa.Integer, default=0),
    index("assistant", unique=True),
)
trails = table(
    "import_trails",
    "imt",
    belongs_to("import_id", imports),
    required("batch", sa.Integer),
    required("trail", Json),
    index("import_id", "batch", unique=True),
)

_UNDER_WAY = lookup(imports)
_TRAIL = lookup(trails, "import_id", "batch")
_COUNT_BATCH = (
    sa.update(imports)
    .where(ours(imports), imports.c.id == sa.bindparam("import_id"))
    .values(batches=imports.c.batches + 1, held_until=sa.bindparam("until"))
    .returning(imports.c.batches)
)

_FAILED = Phrase(
    "The import failed, so nothing of it was kept. The log has the cause.",
    "La importación falló, así que no se guardó nada. La causa está en el registro del servidor.",
    "A importação falhou, então nada foi mantido. A causa está no log do servidor.",
)
_INTERRUPTED = Phrase(
    "An import was interrupted ({kind}), so its rows are taken back. Import the file again.",
    "Se interrumpió una importación ({kind}), así que sus filas se retiran. Importa el archivo de nuevo.",
    "Uma importação foi interrompida ({kind}), então suas linhas são retiradas. Importe o arquivo de novo.",
)


@asynccontextmanager
async def opened(assistant: Assistant, importer: Importer[Any], progress: Progress) -> AsyncIterator[str]:
    """Gives an import's id. On leaving, whatever it recorded is undone unless it was finished."""
    while not (id := await assistant.write(_begin, importer.kind)):
        await settled(assistant, progress)
    renewing = asyncio.create_task(_keep_lease(assistant, id))
    try:
        yield id
    except (Failure, StoreUnavailable):
        raise
    except Exception as error:
        log.exception("import_failed", assistant=assistant.id, kind=importer.kind)
        raise Refused(_FAILED) from error
    finally:
        renewing.cancel()
        await assistant.write(Db.update, imports, id, held_until=None)
        await _undo(assistant, id, progress)


async def settled(assistant: Assistant, progress: Progress = quietly) -> None:
    """Wait until no import is under way, and undo one that has died."""
    while row := await assistant.read(Db.one, _UNDER_WAY):
        if await _undo_if_dead(assistant, row.id, progress):
            progress("waiting", 0, 0)
            await asyncio.sleep(_POLL_SECONDS)


def hold(db: Db, id: str) -> None:
    """Lets this transaction commit only if the import has not been taken for dead."""
    row = db.find(imports, id, lock=True)
    if not (row and row.held_until):
        raise Refused(_FAILED)


def record(db: Db, id: str, trail: Trail) -> None:
    """It renews the lease too, which nothing else can do while a slow batch holds the database."""
    [(batch,)] = db.all(_COUNT_BATCH, import_id=id, until=after(db.assistant.gateway.settings.lease_seconds))
    db.insert(trails, import_id=id, batch=batch, trail=trail)


def finish(db: Db, id: str) -> None:
    hold(db, id)
    _forget(db, id)


def _begin(db: Db, kind: str) -> str | None:
    until = after(db.assistant.gateway.settings.lease_seconds)
    if id := db.insert_if_new(imports, kind=kind, held_until=until):
        jobs.enqueue(db, UNDO, key=id, at=until)
    return id


async def _keep_lease(assistant: Assistant, id: str) -> None:
    def renew(db: Db) -> None:
        db.update_where(
            imports, imports.c.id == id, imports.c.held_until.is_not(None), held_until=after(seconds)
        )

    seconds = assistant.gateway.settings.lease_seconds
    while True:
        await asyncio.sleep(seconds / 3)
        with suppress(StoreUnavailable):
            await assistant.write(renew)


async def _watch(assistant: Assistant, job: jobs.Job) -> None:
    if until := await _undo_if_dead(assistant, job.key, quietly):
        await assistant.write(jobs.postpone, job, until, afresh=True)


UNDO = jobs.JobKind("import.undo", _watch, at_once=1, most_tries=None)


async def _undo_if_dead(assistant: Assistant, id: str, progress: Progress) -> datetime | None:
    """Returns the end of its lease if it is alive."""
    until = await assistant.write(_expire, id)
    if until is None:
        await _undo(assistant, id, progress)
    return until


def _expire(db: Db, id: str) -> datetime | None:
    row = db.find(imports, id, lock=True)
    until: datetime | None = row.held_until if row else None
    if not (row and until and until <= now()):
        return until
    db.update(imports, id, held_until=None)
    importer = all_importers(db.assistant)[row.kind]
    db.notify(Notice(_INTERRUPTED.format(kind=importer.title), importer.scopes("write"), link="imports"))
    return None


async def _undo(assistant: Assistant, id: str, progress: Progress) -> None:
    done = 0
    while left := await write_and_rest(assistant, partial(_undo_last, id)):
        progress("undoing", done := done + 1, done + left - 1)


def _undo_last(id: str, db: Db) -> int:
    """Returns how many batches there were. Several processes may share the work."""
    row = db.find(imports, id, lock=True)
    if not (row and row.batches):
        _forget(db, id)
        return 0
    [last] = db.all(_TRAIL, import_id=id, batch=row.batches)
    db.is_silent = True
    all_importers(db.assistant)[row.kind].undo(db, last.trail)
    db.update(imports, id, batches=row.batches - 1)
    return int(row.batches)


def _forget(db: Db, id: str) -> None:
    db.delete(imports, imports.c.id == id)
    jobs.cancel(db, UNDO, id)
