"""Exact money: stored as an integer of the currency's minor units, and never a float."""

import re
from decimal import Decimal
from functools import cache, lru_cache
from typing import TYPE_CHECKING, Annotated

from babel import Locale, UnknownLocaleError
from babel.numbers import format_currency
from pydantic import Field

from gateway.errors import InvalidArguments
from gateway.language import LANGUAGES, Language, Phrase

if TYPE_CHECKING:
    from gateway.assistant import Assistant

LARGEST = 10**11

_CODE_THEN_DIGIT = re.compile(
    r"(?<=[A-Z])(?=\d)"
)  # Locale data asks for a space there, which Babel leaves out.

# An argument in the assistant's currency. Only `to_minor` knows how many decimals that has.
Amount = Annotated[Decimal, Field(ge=0, le=LARGEST)]
PositiveAmount = Annotated[Decimal, Field(gt=0, le=LARGEST)]

# From ISO 4217. Locale data changes its digits between releases, which would rescale every stored amount.
_UNUSUAL_DIGITS = {
    0: "BIF CLP DJF GNF ISK JPY KMF KRW PYG RWF UGX UYI VND VUV XAF XOF XPF",
    3: "BHD IQD JOD KWD LYD OMR TND",
    4: "CLF UYW",
}
_DIGITS = {code: digits for digits, codes in _UNUSUAL_DIGITS.items() for code in codes.split()}

TOO_PRECISE = Phrase(
    "An amount in {currency} has at most {digits} decimals. Write it with no thousands separator.",
    "Un monto en {currency} lleva {digits} decimales como máximo. Hay que escribirlo sin separador de miles.",
    "Um valor em {currency} tem no máximo {digits} casas decimais. Escreva sem separador de milhar.",
)
TOO_MUCH = Phrase("That amount is too large.", "Ese monto es demasiado grande.", "Esse valor é alto demais.")


def digits_of(currency: str) -> int:
    return _DIGITS.get(currency, 2)


def to_minor(assistant: "Assistant", amount: Decimal) -> int:
    """Refuses what it would have to round, and `1.500`, by which many people mean fifteen hundred."""
    currency = assistant.settings.currency
    digits = digits_of(currency)
    if amount.copy_abs() > LARGEST:
        raise InvalidArguments(TOO_MUCH)
    looks_grouped = amount.as_tuple().exponent == -3 and digits < 3
    if looks_grouped or amount != round(amount, digits):
        raise InvalidArguments(TOO_PRECISE.format(currency=currency, digits=digits))
    return int(amount.scaleb(digits))


def from_minor(assistant: "Assistant", minor: int | Decimal) -> Decimal:
    """For a result. PostgreSQL gives a sum of integers as a `Decimal`, so that is taken too."""
    return Decimal(minor).scaleb(-digits_of(assistant.settings.currency))


def written(assistant: "Assistant", minor: int) -> Phrase:
    return written_amount(assistant, from_minor(assistant, minor))


def written_amount(assistant: "Assistant", amount: Decimal) -> Phrase:
    """As people write it in the business's country, such as `$ 1.500,00`."""
    settings = assistant.settings
    return Phrase(
        *(in_locale(amount, settings.currency, locale_of(each, settings.country)) for each in LANGUAGES)
    )


@lru_cache(4096)
def in_locale(amount: Decimal, currency: str, locale: Locale, *, is_exact: bool = True) -> str:
    text = format_currency(amount, currency, locale=locale, decimal_quantization=not is_exact)
    return _CODE_THEN_DIGIT.sub("\N{NO-BREAK SPACE}", text)


@cache
def locale_of(language: Language, country: str | None) -> Locale:
    try:
        return Locale(language, country)
    except UnknownLocaleError:
        return Locale("es", "419") if language == "es" else Locale(language)
