"""Numbers and money. "1.250" is read only when something says which sign comes before the decimals."""

import re
from collections.abc import Callable
from decimal import Decimal
from functools import cache, lru_cache

from babel.numbers import get_currency_symbol

from assistants.capabilities.imports.problems import DECIMAL, BadCell
from gateway.language import Phrase
from gateway.money import LARGEST, TOO_MUCH, digits_of

MAX_DIGITS = 15
_AMOUNT = re.compile(
    r"(?P<open>\()?(?P<sign>[-+])? ?(?P<before>[^\d .,()+-]{1,4}(?: ?\$|(?<=/)\.)?)? ?(?P<inner>-)?"
    r"(?P<digits>[.,]?[0-9](?:[0-9., ']*[0-9])?)(?:[.,]-)? ?(?P<after>[^\d .,()+-]{1,4})?(?P<last>-)?(?(open)\))"
)
_TYPOGRAPHY = str.maketrans("\u2212\u2013\u202f\u2009\u2019", "--  '")
_SPELLINGS = {
    name: (re.compile(rf"(?:\d*|[1-9]\d{{0,2}}(?:[{thousands} ']\d{{3}})+)(?:[{mark}]\d+)?"), mark, thousands)
    for name, mark, thousands in (("comma", ",", "."), ("point", ".", ","))
}
# Where a currency has a sign of its own, beside the ones that every locale knows.
_LOCALES = (
    "en",
    "es",
    "pt",
    *(f"es_{each}" for each in ("BO", "CR", "DO", "GT", "HN", "NI", "PA", "PE", "PY", "VE")),
)
_DOLLAR_SIGN = frozenset(("USD", "ARS", "MXN", "CLP", "COP", "UYU", "CUP", "DOP", "BRL", "CAD", "AUD", "NZD"))

_NOT_A_NUMBER = Phrase("That is not a number.", "Eso no es un número.", "Isso não é um número.")
_TOO_LONG = Phrase(
    "That number is too long.", "Ese número es demasiado largo.", "Esse número é longo demais."
)
_NOT_WHOLE = Phrase("Write a whole number.", "Escribe un número entero.", "Escreva um número inteiro.")
_UNCLEAR = Phrase(
    "The sign may separate thousands or decimals.",
    "El signo puede separar miles o decimales.",
    "O sinal pode separar milhares ou decimais.",
)
_OTHER_CURRENCY = Phrase(
    "Amounts must be in {currency}.",
    "Los importes deben estar en {currency}.",
    "Os valores devem estar em {currency}.",
)
_TOO_PRECISE = Phrase(
    "An amount in {currency} has at most {places} decimals. Round it.",
    "Un importe en {currency} tiene como máximo {places} decimales. Redondéalo.",
    "Um valor em {currency} tem no máximo {places} casas decimais. Arredonde-o.",
)

DecimalSign = Callable[[], str | None]  # Looks for the file's habit, which is seldom needed.


def decimal_sign_in(text: str) -> str | None:
    """ "comma" or "point", if this number can be read in one way only."""
    readings, _ = _parsed(text)
    return next(iter(readings)) if len(readings) == 1 else None


def read_number(text: str, sign: DecimalSign, currency: str | None = None) -> Decimal:
    readings, units = _parsed(text)
    if not readings or (units and not currency):
        raise BadCell(_NOT_A_NUMBER)
    if currency and not units <= _signs_of(currency):
        raise BadCell(_OTHER_CURRENCY.format(currency=currency))
    value, *others = readings.values()
    if others and others != [value]:
        if (chosen := sign()) is None:
            raise BadCell(_UNCLEAR, question=DECIMAL)
        value = readings[chosen]
    if value.adjusted() >= MAX_DIGITS:
        raise BadCell(_TOO_LONG)
    return value


def whole(value: Decimal) -> int:
    if value != (integer := int(value)):
        raise BadCell(_NOT_WHOLE)
    return integer


def minor_units(value: Decimal, currency: str) -> int:
    places = digits_of(currency)
    if (scaled := value.scaleb(places)) != (units := int(scaled)):
        raise BadCell(_TOO_PRECISE.format(currency=currency, places=places))
    if abs(value) > LARGEST:
        raise BadCell(TOO_MUCH)
    return units


@lru_cache(4096)  # A list repeats its prices and quantities.
def _parsed(text: str) -> tuple[dict[str, Decimal], set[str]]:
    """Its value under each decimal sign that fits, and the currency signs beside it."""
    match = _AMOUNT.fullmatch(text if text.isascii() else text.translate(_TYPOGRAPHY))
    if not match:
        return {}, set()
    bracket, sign, before, inner, digits, after, last = match.groups()
    minus, readings = "-" if bracket or inner or last or sign == "-" else "", {}
    for name, (spelling, mark, thousands) in _SPELLINGS.items():
        if spelling.fullmatch(digits):
            plain = digits.replace(thousands, "").replace(" ", "").replace("'", "").replace(mark, ".")
            readings[name] = Decimal(minus + plain)
    return readings, set(map(_bare, filter(None, (before, after))))


@cache
def _signs_of(currency: str) -> frozenset[str]:
    signs = {currency, *(get_currency_symbol(currency, locale) for locale in _LOCALES)}
    if currency in _DOLLAR_SIGN:
        signs |= {"$", f"{currency}$", f"{currency[:2]}$"}
    if currency == "USD":
        signs |= {"U$S", "U$D"}
    return frozenset(map(_bare, signs))


def _bare(unit: str) -> str:
    return unit.upper().replace(" ", "").rstrip(".")
