"""One row, read by column name. An empty cell, or a column that the file lacks, gives "" or None."""

import re
from collections.abc import Callable, Sequence
from datetime import date, datetime, time
from decimal import Decimal
from functools import partial
from typing import TypeVar

from pydantic import TypeAdapter, ValidationError

from assistants.capabilities.imports import dates, numbers
from assistants.capabilities.imports.cells import read_text, read_yes_or_no, shown
from assistants.capabilities.imports.phones import means_mobile, phone_key
from assistants.capabilities.imports.problems import DATES, DECIMAL, PHONES, BadCell, Problem
from assistants.capabilities.imports.sheets import Cell
from assistants.capabilities.imports.table import Table
from gateway.language import Phrase
from gateway.phones import as_mobile, is_mobile_unclear
from gateway.settings import AssistantSettings, Email

T = TypeVar("T")

LONGEST_TEXT = 20_000
_NOTHING = frozenset(("", "-", "--", "—", "n/a", "n/d", "s/d", "s/n", "null"))
_SEVERAL_PHONES = re.compile(r":::|[;,/\n|]")
_SEVERAL_EMAILS = re.compile(r":::|[;,\n|]| / ")
_read_email: Callable[[str], str] = TypeAdapter(Email).validator.validate_python

_EMPTY = Phrase("This cannot be empty.", "No puede estar vacía.", "Não pode ficar vazia.")
_TOO_LONG = Phrase(
    "Use at most {longest} characters.",
    "Usa como máximo {longest} caracteres.",
    "Use no máximo {longest} caracteres.",
)
_NEGATIVE = Phrase("This cannot be negative.", "No puede ser negativo.", "Não pode ser negativo.")
_NOT_AN_EMAIL = Phrase(
    "That is not an email address.", "Eso no es una dirección de correo.", "Isso não é um endereço de e-mail."
)


class Row:
    __slots__ = ("_cells", "_positions", "_table", "row_number", "settings")

    def __init__(self, table: Table, number: int, cells: Sequence[Cell], settings: AssistantSettings) -> None:
        self._table, self._cells, self._positions = table, cells, table.header.positions
        self.row_number = number
        self.settings = settings

    def has(self, column: str) -> bool:
        """Whether the file has the column at all."""
        return column in self._positions

    def require(self, column: str) -> None:
        if not self.text(column):
            raise BadCell(_EMPTY, column)

    def text(self, column: str, longest: int = LONGEST_TEXT) -> str:
        """Of a column that takes many headers, the filled cells with spaces between them."""
        return " ".join(self.texts(column, longest)) if column in self._positions else ""

    def texts(self, column: str, longest: int = LONGEST_TEXT) -> list[str]:
        """The filled cells of a column that takes many headers."""
        texts = []
        for position in self._positions.get(column, ()):
            try:
                text = read_text(self._cells[position])
                if len(text) > longest:
                    raise BadCell(_TOO_LONG.format(longest=longest))
            except BadCell as error:
                raise error.at(column, position) from None
            if text:
                texts.append(text)
        return texts

    def line(self, column: str, longest: int) -> str:
        """Text on one line, with single spaces."""
        return " ".join(self.text(column, longest).split()) if column in self._positions else ""

    def yes_or_no(self, column: str) -> bool | None:
        return self._one(column, lambda text, _: read_yes_or_no(text))

    def integer(self, column: str, *, signed: bool = False) -> int | None:
        return self._one(column, lambda text, at: numbers.whole(self._number(text, at, signed)))

    def money(self, column: str, *, signed: bool = False) -> int | None:
        """An exact amount in the assistant's currency, in minor units."""
        currency = self.settings.currency
        return self._one(
            column, lambda text, at: numbers.minor_units(self._number(text, at, signed, currency), currency)
        )

    def time_of_day(self, column: str) -> time | None:
        return self._one(column, self._time)

    def moment(self, column: str, time_column: str = "") -> datetime | None:
        """A date with its time, in one cell or two, in the assistant's time zone unless it has an offset."""
        is_apart = self._positions.get(time_column) != self._positions.get(column)  # "Start" may be both.
        apart = self.time_of_day(time_column) if is_apart else None

        def read(text: str, position: int) -> datetime:
            day, at = self._date(text, position)
            return dates.moment_of(day, apart or at, self.settings.timezone)

        return self._one(column, read)

    def emails(self, column: str) -> list[str]:
        return self._several(column, _emails)

    def phones(self, column: str) -> list[str]:
        """Identity keys. A cell may hold several numbers."""
        return self._several(column, self._phones)

    def problem(self, error: BadCell) -> Problem:
        header = self._table.header
        position = header.positions.get(error.column, [None])[0] if error.position is None else error.position
        if position is None:
            return Problem(self.row_number, error.cause, error.column, question=error.question)
        return Problem(
            self.row_number,
            error.cause,
            header.titles[position],
            shown(self._cells[position]),
            error.question,
        )

    def _one(self, column: str, read: Callable[[str, int], T]) -> T | None:
        return self._value(column, self._positions[column][0], read) if column in self._positions else None

    def _several(self, column: str, read: Callable[[str, int], list[str]]) -> list[str]:
        values: list[str] = []
        for position in self._positions.get(column, ()):
            values += self._value(column, position, read) or ()
        return list(dict.fromkeys(values)) if len(values) > 1 else values

    def _value(self, column: str, position: int, read: Callable[[str, int], T]) -> T | None:
        try:
            text = read_text(self._cells[position])
            return None if text.lower() in _NOTHING else read(text, position)
        except BadCell as error:
            raise error.at(column, position) from None

    def _number(self, text: str, position: int, signed: bool, currency: str | None = None) -> Decimal:
        if isinstance(self._cells[position], str):
            sign = partial(self._table.habit, DECIMAL, position, numbers.decimal_sign_in)
            value = numbers.read_number(text, sign, currency)
        else:
            value = numbers.read_number(text, lambda: "point")
        if value < 0 and not signed:
            raise BadCell(_NEGATIVE)
        return value

    def _date(self, text: str, position: int) -> tuple[date, time | None]:
        return dates.read_date(text, partial(self._table.habit, DATES, position, dates.date_order_in))

    def _time(self, text: str, position: int) -> time:
        cell = self._cells[position]
        return cell.time() if isinstance(cell, datetime) else dates.read_time(text)

    def _phones(self, text: str, position: int) -> list[str]:
        keys = []
        for each in filter(str.strip, _SEVERAL_PHONES.split(text)):
            key = phone_key(each, self.settings.country)
            keys.append(as_mobile(key) if is_mobile_unclear(key) and self._holds_mobiles(position) else key)
        return keys

    def _holds_mobiles(self, position: int) -> bool:
        titles = self._table.header.titles
        label = titles[position]
        if (
            position
            and label.endswith("Value")
            and titles[position - 1].startswith(label.removesuffix("Value"))
        ):
            label = shown(self._cells[position - 1])  # Google Contacts says it in the column before.
        return means_mobile(label, self._table.answers.get(PHONES.name))


def _emails(text: str, _: int) -> list[str]:
    try:
        return list(map(_read_email, filter(str.strip, _SEVERAL_EMAILS.split(text))))
    except ValidationError:
        raise BadCell(_NOT_AN_EMAIL) from None
