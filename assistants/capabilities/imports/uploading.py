"""Imports as capabilities, for the panel: a dry run, a load and a download of each kind."""

import asyncio
import base64
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from datetime import timedelta
from functools import cache
from typing import Annotated, Any

import sqlalchemy as sa
from pydantic import Field

from assistants.capabilities.files import check_size
from assistants.capabilities.imports.checking import check
from assistants.capabilities.imports.export import to_xlsx
from assistants.capabilities.imports.importer import Changed, Importer, Report, importers_of
from assistants.capabilities.imports.journal import settled
from assistants.capabilities.imports.loading import load
from gateway import jobs
from gateway.assistant import Assistant
from gateway.capability.call import Call
from gateway.capability.contract import Capability
from gateway.capability.decorators import command, query
from gateway.capability.types import Trusted
from gateway.clock import now
from gateway.db import Db
from gateway.errors import Refused
from gateway.language import Language, Phrase, said
from gateway.store.schema import required, table

_KEPT = timedelta(days=1)
_LISTED_PROBLEMS = 100
_LONGEST_RUN_SECONDS = 600

import_files = table("import_files", "imf", required("data", sa.LargeBinary))

Short = Annotated[str, Field(max_length=100)]
GivenAnswers = Annotated[dict[Short, Short], Field(max_length=10)]

_CHECK = Phrase("Check a file: {kind}", "Revisar un archivo: {kind}", "Conferir um arquivo: {kind}")
_LOAD = Phrase("Import: {kind}", "Importar: {kind}", "Importar: {kind}")
_DOWNLOAD = Phrase("Download: {kind}", "Descargar: {kind}", "Baixar: {kind}")
_GONE = Phrase(
    "That file was already imported, or is more than a day old. Upload it again.",
    "Ese archivo ya se importó o tiene más de un día. Súbelo de nuevo.",
    "Esse arquivo já foi importado ou tem mais de um dia. Envie-o de novo.",
)

WORDS = {
    "imports": Phrase("Imports", "Importaciones", "Importações"),
    "answers": Phrase("Answers", "Respuestas", "Respostas"),
}


@dataclass
class Heading:
    names: list[Trusted]  # Any one of them.
    is_required: bool


@dataclass
class Kind:
    kind: Trusted
    title: Trusted
    headings: list[Heading]


@dataclass
class Asked:
    name: Trusted
    text: Trusted
    choices: dict[str, str]


@dataclass
class Download:
    content: str  # An XLSX file, in base64.


@dataclass
class Loaded:
    is_loaded: bool
    new: int
    updated: int
    unchanged: int
    problem_count: int
    problems: list[str]  # The first ones.


@dataclass
class Checked(Loaded):
    questions: list[Asked]
    changes: list[Changed]  # The first ones.
    notes: list[str]


async def stage(assistant: Assistant, name: str, data: bytes) -> dict[str, Any]:
    check_size(data)
    return {"upload_id": await assistant.write(_keep, data)}


def _keep(db: Db, data: bytes) -> str:
    id = db.insert(import_files, data=data)
    jobs.enqueue(db, DISCARD, key=id, at=now() + _KEPT)
    return id


def _discard(db: Db, id: str) -> None:
    db.delete(import_files, import_files.c.id == id)
    jobs.cancel(db, DISCARD, id)


async def _discard_unused(assistant: Assistant, job: jobs.Job) -> None:
    await assistant.write(_discard, job.key)


DISCARD = jobs.JobKind("import.discard", _discard_unused)


def capabilities(assistant: Assistant) -> list[Capability]:
    # The simplest first, which is also the order to import them in.
    return _shared(*sorted(importers_of(assistant).values(), key=lambda each: (len(each.domains), each.kind)))


@cache
def _shared(*importers: Importer[Any]) -> list[Capability]:
    """Defined once, however many assistants there are."""

    @query(
        any_scopes=sorted({scope for each in importers for scope in each.scopes("write")}),
        tool=False,
        title=Phrase("See what can be imported", "Ver qué se puede importar", "Ver o que pode ser importado"),
    )
    def imports_kinds(call: Call) -> list[Kind]:
        """The kinds of spreadsheet that can be imported, and the headings that each one reads."""
        return [Kind(each.kind, each.title[call.language], _headings(each)) for each in importers]

    return [imports_kinds, *(each for importer in importers for each in _capabilities_of(importer))]


def _capabilities_of(importer: Importer[Any]) -> Iterator[Capability]:
    async def dry_run(call: Call, upload_id: Short, answers: GivenAnswers | None = None) -> Checked:
        """What importing an uploaded spreadsheet would do. It changes nothing."""
        report = await check(call.assistant, importer, await _staged(call, upload_id), answers or {})
        return _checked(report, call.language)

    async def run(call: Call, upload_id: Short, answers: GivenAnswers | None = None) -> Loaded:
        """Import every row of an uploaded spreadsheet or, if any has a problem, none."""
        report = await load(call.assistant, importer, await _staged(call, upload_id), answers or {})
        if report.is_loaded:
            await call.assistant.write(_discard, upload_id)
        return _loaded(report, call.language)

    async def download(call: Call) -> Download:
        """Every record of this kind, as a spreadsheet that can be imported again."""
        await settled(call.assistant)
        content = await asyncio.to_thread(to_xlsx, *await call.assistant.read(importer.export))
        return Download(base64.b64encode(content).decode())

    def define(
        decorator: Any, function: Callable[..., Any], verb: str, title: Phrase, *also: str
    ) -> Capability:
        function.__name__ = f"imports_{verb}_{importer.kind}"
        title, scopes = title.format(kind=importer.title), [*importer.scopes("write"), *also]
        defining = decorator(scopes=scopes, tool=False, timeout=_LONGEST_RUN_SECONDS, title=title)
        capability: Capability = defining(function)
        return capability

    yield define(query, dry_run, "check", _CHECK)
    yield define(command, run, "load", _LOAD)
    yield define(query, download, "download", _DOWNLOAD, *importer.scopes("read"))


async def _staged(call: Call, id: str) -> bytes:
    row = await call.assistant.read(Db.find, import_files, id)
    if row is None:
        raise Refused(_GONE)
    return bytes(row.data)


def _headings(importer: Importer[Any]) -> list[Heading]:
    return [
        Heading([name.strip() for name in each.headers.split(",")], each.required)
        for each in importer.columns
    ]


def _loaded(report: Report, language: Language) -> Loaded:
    problems = [each.message[language] for each in report.problems[:_LISTED_PROBLEMS]]
    counts = (report.new, report.updated, report.unchanged, len(report.problems))
    return Loaded(report.is_loaded, *counts, problems)


def _checked(report: Report, language: Language) -> Checked:
    return Checked(
        **vars(_loaded(report, language)),
        questions=[
            Asked(
                each.name, each.text[language], {key: said(to, language) for key, to in each.choices.items()}
            )
            for each in report.questions
        ],
        changes=report.changes,
        notes=[each[language] for each in report.notes],
    )
