"""What can be wrong with a file, and what it may leave open."""

from collections.abc import Mapping
from dataclasses import dataclass

from gateway.language import Phrase

Answers = Mapping[str, str]  # By a question's name, one of its choices.

_LONGEST_QUOTE = 60
_IN_ROW = Phrase("Row {row}: {cause}", "Fila {row}: {cause}", "Linha {row}: {cause}")
_IN_CELL = Phrase(
    "Row {row}, column “{header}”, “{value}”: {cause}",
    "Fila {row}, columna “{header}”, “{value}”: {cause}",
    "Linha {row}, coluna “{header}”, “{value}”: {cause}",
)
_IN_EMPTY_CELL = Phrase(
    "Row {row}, column “{header}”: {cause}",
    "Fila {row}, columna “{header}”: {cause}",
    "Linha {row}, coluna “{header}”: {cause}",
)


@dataclass(frozen=True)
class Question:
    """Something that the file does not say. It is asked once, for all rows."""

    name: str
    text: Phrase
    choices: Mapping[str, Phrase | str]


@dataclass(frozen=True, slots=True)
class Problem:
    row: int  # As a spreadsheet numbers it.
    cause: Phrase | str
    header: str = ""
    value: str = ""
    question: Question | None = None  # Whose answer would settle it.

    @property
    def message(self) -> Phrase:
        place = _IN_ROW if not self.header else _IN_CELL if self.value else _IN_EMPTY_CELL
        value = self.value if len(self.value) <= _LONGEST_QUOTE else self.value[:_LONGEST_QUOTE] + "…"
        return place.format(row=self.row, header=self.header, value=value, cause=self.cause)


class BadCell(Exception):
    """Raised while reading a row. With the name of a column, the message quotes its header and cell."""

    def __init__(self, cause: Phrase | str, column: str = "", *, question: Question | None = None) -> None:
        self.cause, self.column, self.question = cause, column, question
        self.position: int | None = None  # Which of a column's several cells.

    def at(self, column: str, position: int) -> "BadCell":
        self.column, self.position = column, position
        return self


DECIMAL = Question(
    "decimal",
    Phrase(
        "Which sign comes before the decimals?",
        "¿Qué signo va antes de los decimales?",
        "Qual sinal vem antes dos decimais?",
    ),
    {
        "comma": Phrase("A comma: 1.234,50", "Una coma: 1.234,50", "Uma vírgula: 1.234,50"),
        "point": Phrase("A point: 1,234.50", "Un punto: 1,234.50", "Um ponto: 1,234.50"),
    },
)
DATES = Question(
    "dates",
    Phrase(
        "Which comes first in a date?", "¿Qué va primero en una fecha?", "O que vem primeiro em uma data?"
    ),
    {
        "dmy": Phrase("The day: 31/12/2030", "El día: 31/12/2030", "O dia: 31/12/2030"),
        "mdy": Phrase("The month: 12/31/2030", "El mes: 12/31/2030", "O mês: 12/31/2030"),
    },
)
PHONES = Question(
    "phones",
    Phrase(
        "What are the Argentine numbers that have neither 9 nor 15?",
        "¿Qué son los números argentinos que no llevan 9 ni 15?",
        "O que são os números argentinos sem 9 nem 15?",
    ),
    {
        "mobile": Phrase("Mobiles", "Celulares", "Celulares"),
        "landline": Phrase("Landlines", "Teléfonos fijos", "Telefones fixos"),
    },
)
QUESTIONS = (DECIMAL, DATES, PHONES)


def which_sheet(names: list[str]) -> Question:
    text = Phrase(
        "Which sheet should be imported?", "¿Qué hoja hay que importar?", "Qual planilha deve ser importada?"
    )
    return Question("sheet", text, {name: name for name in names})
