"""Reading a whole file and comparing it with the database. It writes nothing."""

import asyncio
from collections.abc import Iterable, Sequence
from typing import Any

from assistants.capabilities.imports.cells import shown
from assistants.capabilities.imports.importer import Change, Changed, Importer, Line, Report
from assistants.capabilities.imports.problems import QUESTIONS, Answers, BadCell, Problem
from assistants.capabilities.imports.progress import Progress, quietly
from assistants.capabilities.imports.rows import Row
from assistants.capabilities.imports.table import Table, Unanswered
from gateway.assistant import Assistant
from gateway.db import Db
from gateway.errors import InvalidArguments
from gateway.language import Phrase

_BATCH = 1000
_LISTED_CHANGES = 20

_TOO_MANY_CELLS = Phrase(
    "It has more cells than the header. Put quotation marks round text or numbers that hold the separator.",
    "Tiene más celdas que el encabezado. Pon entre comillas los textos o números que contienen el separador.",
    "Tem mais células que o cabeçalho. Ponha entre aspas os textos ou números que contêm o separador.",
)
_IGNORED = Phrase(
    "Columns left out: {titles}.", "Columnas omitidas: {titles}.", "Colunas ignoradas: {titles}."
)
_TOTALS = Phrase(
    "Row {row} was left out as a total.",
    "La fila {row} se omitió por ser un total.",
    "A linha {row} foi ignorada por ser um total.",
)


class Check:
    """One file's dry run. A file that cannot be read as a table at all raises a `Failure`."""

    def __init__(self, assistant: Assistant, importer: Importer[Any], progress: Progress) -> None:
        self._assistant, self._importer, self._progress = assistant, importer, progress
        self.report = Report()
        self.changing: list[Line[Any]] = []

    async def run(self, data: bytes, answers: Answers) -> Report:
        report = self.report
        try:
            await self._compare(await self._read(data, answers))
        except Unanswered as unanswered:
            report.questions.append(unanswered.question)
        report.problems.sort(key=lambda problem: problem.row)
        report.questions += {
            each.question.name: each.question for each in report.problems if each.question
        }.values()
        return report

    async def _read(self, data: bytes, answers: Answers) -> list[Line[Any]]:
        for question in QUESTIONS:
            if answers.get(question.name) not in (None, *question.choices):
                raise InvalidArguments(question.text)
        table = await asyncio.to_thread(Table, data, self._importer.columns, answers)
        if table.header.ignored:
            self.report.notes.append(_IGNORED.format(titles=", ".join(table.header.ignored)))
        if table.totals_row:
            self.report.notes.append(_TOTALS.format(row=table.totals_row))
        read: list[Line[Any]] = []
        for start in range(0, len(table.rows), _BATCH):
            read += await asyncio.to_thread(self._read_rows, table, start)
            self._progress("reading", min(start + _BATCH, len(table.rows)), len(table.rows))
        lines, problems = await asyncio.to_thread(lambda: _sifted(self._importer.gather(read)))
        self.report.problems += problems
        if self._importer.match:
            await self._assistant.read(self._importer.match, lines)
        return lines

    def _read_rows(self, table: Table, start: int) -> list[Line[Any]]:
        lines, width = [], len(table.header.titles)
        for number, cells in table.rows[start : start + _BATCH]:
            row = Row(table, number, cells, self._assistant.settings)
            try:
                if len(cells) > width and not table.sheet.name and any(map(shown, cells[width:])):
                    raise BadCell(_TOO_MANY_CELLS)
                if (record := self._importer.read(row)) is not None:
                    lines.append(Line(number, record))
            except BadCell as error:
                self.report.problems.append(row.problem(error))
        return lines

    async def _compare(self, lines: list[Line[Any]]) -> None:
        for start in range(0, len(lines), _BATCH):
            await self._assistant.read(self._count, lines[start : start + _BATCH])
            self._progress("checking", min(start + _BATCH, len(lines)), len(lines))

    def _count(self, db: Db, lines: list[Line[Any]]) -> None:
        report, (changes, problems) = self.report, planned(db, self._importer, lines)
        listed = [
            Changed(each.line.row, self._importer.describe(db, each), each.existing is None)
            for each in changes[: _LISTED_CHANGES - len(report.changes)]
        ]
        new = sum(change.existing is None for change in changes)
        report.new += new
        report.updated += len(changes) - new
        report.unchanged += len(lines) - len(changes) - len(problems)
        report.changes += listed
        report.problems += problems
        self.changing += [change.line for change in changes]


async def check(
    assistant: Assistant, importer: Importer[Any], data: bytes, answers: Answers, progress: Progress = quietly
) -> Report:
    return await Check(assistant, importer, progress).run(data, answers)


def planned(
    db: Db, importer: Importer[Any], lines: Sequence[Line[Any]]
) -> tuple[list[Change[Any]], list[Problem]]:
    return _sifted(importer.plan(db, lines))


def _sifted(found: Iterable[Any]) -> tuple[list[Any], list[Problem]]:
    kept: list[Any] = []
    problems: list[Problem] = []
    for each in found:
        (problems if isinstance(each, Problem) else kept).append(each)
    return kept, problems
