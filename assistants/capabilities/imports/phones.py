"""Phone numbers by the hundred thousand."""

import re
from functools import lru_cache

import phonenumbers

from assistants.capabilities.imports.problems import PHONES, BadCell
from gateway.language import Phrase
from gateway.phones import is_in_service, typed_phone
from gateway.search.words import fold

_AS_DECIMAL = re.compile(r"\.0(?<=\d{7}\.0)$")  # From a program that took the column for numbers.
_PUNCTUATION = b" ().-"
_LONG_NUMBER = re.compile(r"\+?[0-9]{10,15}")
_STAND_IN = "55555"
_MOBILE = re.compile(r"\b(cel|movil|movel|mobile|whatsapp|wsp|wpp|iphone)")
_LANDLINE = re.compile(r"\b(fijo|fixo|landline|fax)")

_NOT_A_PHONE = Phrase(
    "That is not a whole phone number. Include the area code, or + and the country code.",
    "Eso no es un teléfono completo. Incluye el código de área, o + y el código de país.",
    "Isso não é um telefone completo. Inclua o DDD, ou + e o código do país.",
)
_MOBILE_OR_NOT = Phrase(
    "This may be a mobile or a landline.",
    "Puede ser un celular o un teléfono fijo.",
    "Pode ser um celular ou um fixo.",
)


def phone_key(text: str, country: str | None) -> str:
    """A typed phone's key, several times faster in a list than `typed_phone`.

    How a number is read depends on its length and its first digits, which many numbers share.
    """
    text = _AS_DECIMAL.sub("", text.strip())
    bare = text.encode().translate(None, _PUNCTUATION).decode()
    try:
        if _LONG_NUMBER.fullmatch(bare):
            return _first_digits(bare[: -len(_STAND_IN)], country) + bare[-len(_STAND_IN) :]
        return typed_phone(text, country)
    except ValueError:
        raise BadCell(_NOT_A_PHONE) from None


@lru_cache(256)
def means_mobile(label: str, answer: str | None) -> bool:
    """For a number that does not say so itself: by its label, or else by what the person answered."""
    is_mobile, is_landline = _MOBILE.search(fold(label)), _LANDLINE.search(fold(label))
    if bool(is_mobile) != bool(is_landline):
        return bool(is_mobile)
    if answer is None:
        raise BadCell(_MOBILE_OR_NOT, question=PHONES)
    return answer == "mobile"


@lru_cache(maxsize=50_000)
def _first_digits(typed: str, country: str | None) -> str:
    whole = typed + _STAND_IN
    key = typed_phone(whole, country)
    # A spreadsheet drops the + of a foreign number, which may then pass for a local one by its length.
    if whole[0] not in "+0" and key != f"+{whole}" and not _is_in_use(key) and _is_in_use(f"+{whole}"):
        raise ValueError("The number lacks its +.")
    return key.removesuffix(_STAND_IN)


def _is_in_use(key: str) -> bool:
    try:
        return is_in_service(key)
    except phonenumbers.NumberParseException:
        return False
