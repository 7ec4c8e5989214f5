"""Loading documents from files: all of them or, if one cannot be read, none."""

import asyncio
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path

from assistants.capabilities.files import read_file
from assistants.capabilities.knowledge import embeddings, library
from assistants.capabilities.knowledge.formats import SUFFIXES
from assistants.capabilities.knowledge.library import Draft, Plan
from gateway.assistant import Assistant
from gateway.errors import Failure
from gateway.language import Phrase
from gateway.policy import Tier

Progress = Callable[[str, int, int], object]  # The stage, how many are done, and of how many.


@dataclass
class Report:
    plans: dict[Path, Plan] = field(default_factory=dict)
    problems: dict[Path, Phrase | str] = field(default_factory=dict)
    skipped: list[Path] = field(default_factory=list)  # Of other kinds, such as a web page's images.


async def load(
    assistant: Assistant,
    path: Path,
    floor: Tier | None,
    *,
    home: Path | None = None,
    dry_run: bool = False,
    progress: Progress = lambda *_: None,
) -> Report:
    """A file, or a folder's files. Those under `home` are known by their path from it, so that it can move."""
    report = Report()
    drafts = await asyncio.to_thread(_read, path, home, report, progress)
    for file, draft in drafts.items():
        report.plans[file] = await assistant.read(library.plan, draft, floor, Tier.OWNER)
    if dry_run or report.problems:
        return report
    for done, draft in enumerate(drafts.values(), 1):
        await assistant.write(library.store, draft, floor, Tier.OWNER)
        progress("loading", done, len(drafts))
    await embeddings.embed(assistant, lambda done, total: progress("embedding", done, total))
    return report


def _read(path: Path, home: Path | None, report: Report, progress: Progress) -> dict[Path, Draft]:
    drafts, files = {}, _files_in(path) if path.is_dir() else [path]
    for done, file in enumerate(files, 1):
        if file != path and file.suffix.lower() not in SUFFIXES:
            report.skipped.append(file)
            continue
        place = file.parent.resolve() / file.name
        if home and place.is_relative_to(home.resolve()):
            place = place.relative_to(home.resolve())
        try:
            drafts[file] = Draft.of(place.as_posix(), read_file(file))
        except Failure as failure:
            report.problems[file] = failure.message
        progress("reading", done, len(files))
    return drafts


def _files_in(folder: Path) -> list[Path]:
    """Without hidden files, and the "~$" ones that Word keeps beside an open document."""
    files = (file for file in sorted(folder.rglob("*")) if file.is_file())
    return [
        file
        for file in files
        if not any(part.startswith((".", "~$")) for part in file.relative_to(folder).parts)
    ]
