"""Phone numbers as identity keys.

A key is "+" and digits, and two numbers are one person only when their keys are equal. Matching a WhatsApp
sender grants a tier, so nothing here is fuzzy.
"""

import re

import phonenumbers
from phonenumbers import PhoneNumberFormat, ValidationResult

_TYPED = re.compile(r"\+?[0-9 ().-]{1,40}")
_DELIVERED = re.compile(r"[1-9][0-9]{6,14}")
_ARGENTINE_WITHOUT_NINE = re.compile(r"\+54[1-3][0-9]{9}")

# WhatsApp still delivers these retired spellings. Neither is a valid number today, so no two people merge.
_MEXICAN_WITH_ONE = re.compile(r"\+521([2-9][0-9]{9})")
_BRAZILIAN_WITHOUT_NINE = re.compile(r"\+55([1-9]{2})([689][0-9]{7})")

# Phones and spreadsheets wrap a copied number in direction marks, and swap in their own spaces and dashes.
_TYPOGRAPHY = str.maketrans(
    dict.fromkeys("\u200e\u200f\u202a\u202c\u202d\u2066\u2069", "")
    | dict.fromkeys("\u00a0\u202f", " ")
    | dict.fromkeys("\u2010\u2011\u2013", "-")
)
_HOW = "Write it with + and the country code, such as +1 202 555 0123."


def typed_phone(text: str, country: str | None = None) -> str:
    """The key of a number that a person wrote. With `country` ("AR"), local spellings are read too."""
    text = text.translate(_TYPOGRAPHY).strip()
    if not _TYPED.fullmatch(text):
        raise ValueError(f"A phone number holds only digits, spaces and ( ) . - signs. {_HOW}")
    if not text.startswith("+") and country is None:
        raise ValueError(f"The country code is missing. {_HOW}")
    try:
        number = phonenumbers.parse(text, country and country.upper())
        key = _modern(spelled := phonenumbers.format_number(number, PhoneNumberFormat.E164))
        length = phonenumbers.is_possible_number_with_reason(
            number if key == spelled else phonenumbers.parse(key)
        )
    except phonenumbers.NumberParseException:
        raise ValueError(f"That is not a phone number. {_HOW}") from None
    if length != ValidationResult.IS_POSSIBLE:
        raise ValueError(f"That number has too few or too many digits. Include the area code. {_HOW}")
    return key


def delivered_phone(provider_id: str) -> str | None:
    """The key for the digits that a provider reports as a sender, or None when they are not a phone."""
    return _modern(f"+{provider_id}") if _DELIVERED.fullmatch(provider_id) else None


def is_in_service(phone: str) -> bool:
    """Whether a key falls in a range that its country gives out today."""
    return phonenumbers.is_valid_number(phonenumbers.parse(phone))


def is_landline(phone: str) -> bool:
    return phonenumbers.number_type(phonenumbers.parse(phone)) == phonenumbers.PhoneNumberType.FIXED_LINE


def spaced(key: str) -> str:
    """A key in its country's groups of digits, for people to read. Any other text is returned as it is."""
    try:
        spelled = phonenumbers.format_number(phonenumbers.parse(key), PhoneNumberFormat.INTERNATIONAL)
    except phonenumbers.NumberParseException:
        return key
    return spelled if re.sub("[ -]", "", spelled) == key else key


def is_mobile_unclear(phone: str) -> bool:
    """Whether a key is Argentine and lacks the 9: a landline, or a mobile that WhatsApp would never match."""
    return _ARGENTINE_WITHOUT_NINE.fullmatch(phone) is not None


def as_mobile(phone: str) -> str:
    """The key with Argentina's 9, once a person has said that it is a mobile. Other keys are unchanged."""
    return f"+549{phone[3:]}" if is_mobile_unclear(phone) else phone


def spellings_of(phone: str) -> set[str]:
    """The keys that someone may have typed for this number. Only for suggestions: they prove nothing."""
    mobile = as_mobile(phone)
    return {mobile, f"+54{mobile[4:]}"} if mobile.startswith("+549") else {phone}


def _modern(phone: str) -> str:
    if mexican := _MEXICAN_WITH_ONE.fullmatch(phone):
        return f"+52{mexican[1]}"
    if brazilian := _BRAZILIAN_WITHOUT_NINE.fullmatch(phone):
        return f"+55{brazilian[1]}9{brazilian[2]}"
    return phone
