"""The table that a file holds: its header, its rows, and its habits in writing numbers and dates."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from itertools import islice

from assistants.capabilities.imports.cells import shown
from assistants.capabilities.imports.columns import Column, Header, as_header
from assistants.capabilities.imports.problems import Answers, Problem, Question, which_sheet
from assistants.capabilities.imports.sheets import MAX_CELLS, Cell, Sheet, sheets_of
from gateway.errors import InvalidArguments, TooLarge
from gateway.language import Phrase
from gateway.search.words import words_of

MAX_ROWS = 500_000
MAX_COLUMNS = 500
_ROWS_ABOVE_HEADER = 50
_TOTALS = ("total", "totals", "totales", "totais", "total general", "total geral", "grand total")

_TOO_MANY_ROWS = Phrase(
    "The file has too many rows or columns. Split it into smaller ones.",
    "El archivo tiene demasiadas filas o columnas. Divídelo en otros más pequeños.",
    "O arquivo tem linhas ou colunas demais. Divida-o em arquivos menores.",
)
_NO_HEADER = Phrase(
    "No row of headers was found. Add one, with names such as: {names}.",
    "No se encontró una fila de encabezados. Agrega una, con nombres como: {names}.",
    "Nenhuma linha de cabeçalho foi encontrada. Inclua uma, com nomes como: {names}.",
)
_NO_COLUMN = Phrase(
    "A column is missing. Give it one of these headers: {names}.",
    "Falta una columna. Ponle uno de estos encabezados: {names}.",
    "Falta uma coluna. Dê a ela um destes cabeçalhos: {names}.",
)
_TWICE = Phrase(
    "Two columns have this header. Rename or delete one.",
    "Dos columnas tienen este encabezado. Cambia el nombre de una o elimínala.",
    "Duas colunas têm este cabeçalho. Renomeie ou exclua uma delas.",
)


class Unanswered(Exception):
    def __init__(self, question: Question) -> None:
        self.question = question


class Table:
    def __init__(self, data: bytes, columns: Sequence[Column], answers: Answers) -> None:
        self.answers = answers
        self.sheet, self.header = _find(sheets_of(data), columns, answers.get("sheet"))
        self.totals_row: int | None = None
        self.rows = list(self._below_header())
        if self.rows and " ".join(words_of(next(filter(None, map(shown, self.rows[-1][1]))))) in _TOTALS:
            self.totals_row, _ = self.rows.pop()
        self._habits: dict[tuple[str, int], str | None] = {}

    def habit(self, question: Question, position: int, evidence: Callable[[str], str | None]) -> str | None:
        """The answer, if it was given or if every cell of the column that settles the matter agrees."""
        if question.name in self.answers:
            return self.answers[question.name]
        if (question.name, position) not in self._habits:
            cells = {cells[position] for _, cells in self.rows}
            seen = {evidence(shown(cell)) for cell in cells if isinstance(cell, str)} - {None}
            self._habits[question.name, position] = seen.pop() if len(seen) == 1 else None
        return self._habits[question.name, position]

    def _below_header(self) -> Iterator[tuple[int, Sequence[Cell]]]:
        """Short rows are filled up with empty cells."""
        rows = islice(enumerate(self.sheet.rows(), 1), self.header.row - 1, None)
        _, titles = next(rows)
        size, width = 0, len(self.header.titles)
        for count, (number, cells) in enumerate(each for each in rows if any(map(shown, each[1]))):
            size += max(len(cells), width)
            if count == MAX_ROWS or size > MAX_CELLS:
                raise TooLarge(_TOO_MANY_ROWS)
            if cells != titles:  # Printed reports repeat the header on each page.
                yield number, cells if len(cells) >= width else [*cells, *[""] * (width - len(cells))]


def _find(sheets: list[Sheet], columns: Sequence[Column], wanted: str | None) -> tuple[Sheet, Header]:
    found = [
        (sheet, header)
        for sheet in sheets
        if (not sheet.name or wanted in (None, sheet.name)) and (header := _best_header(sheet, columns))
    ]
    if (
        not found
        and wanted
        and sheets
        and sheets[0].name
        and wanted not in (named := [each.name for each in sheets])
    ):
        raise Unanswered(which_sheet(named))
    if not found:
        names = ", ".join(column.headers.partition(",")[0] for column in columns[:8])
        raise InvalidArguments(_NO_HEADER.format(names=names))
    whole = [each for each in found if not _missing(each[1], columns)]
    if len(names_of_sheets := [sheet.name for sheet, _ in whole if sheet.name]) > 1:
        raise Unanswered(which_sheet(names_of_sheets))
    sheet, header = max(whole or found, key=lambda each: _fit(each[1]))
    for column in _missing(header, columns):
        raise InvalidArguments(Problem(header.row, _NO_COLUMN.format(names=column.headers)).message)
    for column in columns:
        if not column.many and len(tied := header.positions.get(column.name, [])) > 1:
            raise InvalidArguments(Problem(header.row, _TWICE, header.titles[tied[0]]).message)
    return sheet, header


def _best_header(sheet: Sheet, columns: Sequence[Column]) -> Header | None:
    headers = []
    with suppress(InvalidArguments):  # With the wrong separator, quotation marks make no sense.
        for number, cells in enumerate(islice(sheet.rows(), _ROWS_ABOVE_HEADER), 1):
            headers.append(as_header(number, cells[:MAX_COLUMNS], columns))
    return max((header for header in headers if header.positions), key=_fit, default=None)


def _fit(header: Header) -> tuple[int, int]:
    return len(header.positions), -header.row


def _missing(header: Header, columns: Sequence[Column]) -> list[Column]:
    return [column for column in columns if column.required and column.name not in header.positions]
