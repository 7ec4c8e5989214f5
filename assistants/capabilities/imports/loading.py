"""Loading a file that has passed its check.

One transaction for a large file would hold up every chat, so it is loaded in short ones. Each leaves a trail in the
journal, by which it is undone unless the import reaches its end.
"""

import asyncio
import time
from collections.abc import Iterator, Sequence
from functools import partial
from typing import Any, TypeVar

from assistants.capabilities.imports import journal
from assistants.capabilities.imports.checking import Check, planned
from assistants.capabilities.imports.importer import Importer, Line, Report
from assistants.capabilities.imports.problems import Answers, Problem
from assistants.capabilities.imports.progress import Progress, Stage, quietly
from assistants.capabilities.imports.resting import write_and_rest
from gateway.assistant import Assistant
from gateway.db import Db
from gateway.search.postings import Backlog, Piece, write_pieces

T = TypeVar("T")

_BATCH_SECONDS = 0.25  # What a reply may have to wait.
_ROWS_AT_ONCE, _PIECES_AT_ONCE = (200, 5000), (4, 500)  # The least and the most.


async def load(
    assistant: Assistant, importer: Importer[Any], data: bytes, answers: Answers, progress: Progress = quietly
) -> Report:
    """Load every row or, with any problem, question or error, none."""
    async with journal.opened(assistant, importer, progress) as id:
        check, backlog = Check(assistant, importer, progress), Backlog()
        report = await check.run(data, answers)
        if not report.is_clean:
            return report
        for lines in _batches(check.changing, *_ROWS_AT_ONCE, "loading", progress):
            report.problems = await write_and_rest(assistant, partial(_write, id, importer, lines, backlog))
            if report.problems:
                return report
        pieces = await asyncio.to_thread(backlog.pieces)
        for some in _batches(pieces, *_PIECES_AT_ONCE, "indexing", progress):
            await write_and_rest(assistant, partial(_index, id, some))
        await assistant.write(journal.finish, id)
        report.is_loaded = True
        return report


def _batches(
    items: Sequence[T], least: int, most: int, stage: Stage, progress: Progress
) -> Iterator[Sequence[T]]:
    """Sized by the work that the last one took, since a row may be a name or a page of text.

    By the clock, a busy machine would get tiny batches, which cost far more in all.
    """
    done, size = 0, least
    while batch := items[done : done + size]:
        work = time.process_time()
        yield batch
        halfway = (_BATCH_SECONDS / max(time.process_time() - work, 0.001)) ** 0.5
        done, size = done + len(batch), min(max(int(size * halfway), least), most)
        progress(stage, done, len(items))


def _write(
    id: str, importer: Importer[Any], lines: Sequence[Line[Any]], backlog: Backlog, db: Db
) -> list[Problem]:
    """Returns the rows that someone's work has made impossible since the check."""
    journal.hold(db, id)
    changes, problems = planned(db, importer, lines)
    if changes and not problems:
        db.is_silent, db.backlog = True, backlog
        journal.record(db, id, importer.write(db, changes))
    return problems


def _index(id: str, pieces: Sequence[Piece], db: Db) -> None:
    journal.hold(db, id)
    write_pieces(db, pieces)
