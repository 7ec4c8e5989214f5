"""Cells as text, and as yes or no."""

import re
import unicodedata
from datetime import date, datetime, time
from decimal import Decimal

from assistants.capabilities.imports.problems import BadCell
from assistants.capabilities.imports.sheets import Cell
from gateway.language import Phrase
from gateway.search.words import fold

# How programs keep a spreadsheet from reading text as a number or a formula: ="007" and '+54.
_GUARDED = re.compile(r"""="([^"]*)"|'([=+\-@].*)""", re.DOTALL)
_INVISIBLE = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\x7f\u200b\u200e\u200f\u202a-\u202e\u2060\ufeff]")
_FORMULA_ERROR = re.compile(r"#(?:N/[AD]|[¡¿]?[A-ZÚ/0]{3,9}[!?]|ERROR!|#{3,})")
_ROUNDED = re.compile(r"\d[.,]\d+E\+\d\d")
_YES = frozenset(("true", "yes", "y", "si", "s", "sim", "verdadero", "verdadeiro", "x", "1"))
_NO = frozenset(("false", "no", "n", "nao", "falso", "0"))

_HOLDS_ERROR = Phrase(
    "A formula failed here. Correct it or empty the cell.",
    "Aquí falló una fórmula. Corrígela o vacía la celda.",
    "Uma fórmula falhou aqui. Corrija-a ou esvazie a célula.",
)
_LOST_DIGITS = Phrase(
    "The spreadsheet rounded this number and lost digits. Format the column as text and type it again.",
    "La hoja de cálculo redondeó este número y perdió dígitos. Da formato de texto a la columna y escríbelo de nuevo.",
    "A planilha arredondou este número e perdeu dígitos. Formate a coluna como texto e digite-o novamente.",
)
_NOT_YES_OR_NO = Phrase("Write yes or no.", "Escribe sí o no.", "Escreva sim ou não.")


def shown(cell: Cell) -> str:
    """The cell as the person who typed it would read it."""
    if isinstance(cell, str):
        if not cell.isprintable():
            cell = _INVISIBLE.sub("", cell).replace("\xa0", " ").replace("\r\n", "\n").replace("\r", "\n")
        cell = (cell if cell.isascii() else unicodedata.normalize("NFC", cell)).strip()
        guarded = cell[:1] in "='" and _GUARDED.fullmatch(cell)
        return (guarded[1] or guarded[2] or "") if guarded else cell
    if isinstance(cell, bool):
        return str(cell).lower()
    if isinstance(cell, int | float):
        return f"{Decimal(f'{cell:.15g}'):f}"  # The digits that a spreadsheet keeps.
    if isinstance(cell, datetime):
        return cell.isoformat(" ").removesuffix(" 00:00:00")
    return cell.isoformat() if isinstance(cell, date | time) else str(cell)


def read_text(cell: Cell) -> str:
    text = shown(cell)
    if "#" in text and _FORMULA_ERROR.fullmatch(text):
        raise BadCell(_HOLDS_ERROR)
    if ("E+" in text and _ROUNDED.fullmatch(text)) or (isinstance(cell, float) and abs(cell) >= 1e15):
        raise BadCell(_LOST_DIGITS)
    return text


def read_yes_or_no(text: str) -> bool:
    if (word := fold(text)) not in _YES and word not in _NO:
        raise BadCell(_NOT_YES_OR_NO)
    return word in _YES
