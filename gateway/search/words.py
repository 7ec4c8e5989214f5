"""Text as the index sees it: words without case or accents, their language, and their stems."""

import re
import threading
import unicodedata
from collections.abc import Sequence
from functools import lru_cache
from typing import Any

import Stemmer

from gateway.language import LANGUAGES

MAX_WORD_LENGTH = 40

# Accents, and the invisible characters that word processors leave inside words.
_IGNORED = re.compile("[\u0300-\u036f\u00ad\u200b-\u200d\u2060\ufeff]")
# Letters and digits are separate words, so "500ml" finds "500 ml" and "ab123" finds "AB-123".
_WORD = re.compile(r"[^\W\d_]+|\d+")
_ASCII_WORD = re.compile("[a-z]+|[0-9]+")  # The same, and much faster.
_NOT_DIGITS = re.compile(r"\D+")
_END_OF_DOMAIN = re.compile(r"(@(?<=\w@)[\w-]+)\.[\w.-]+")  # The ".com" that every address has.

_STOP_WORDS = {
    "es": """a al algo algun alguna algunas alguno algunos ante aquel aquella aqui asi como con cual cuales
        cuando cuanta cuantas cuanto cuantos de del desde donde durante e el ella ellas ellos en entre era
        eran eres es esa esas ese eso esos esta estaba estaban estan estar estas este esto estos estoy fue
        fueron ha habia han hasta hay he hubo la las le les lo los mas me mi mis muy ni no nos nosotros
        nuestra nuestro o os para pero por porque que quien quienes se sea ser sera si sido sobre somos son
        soy su sus tambien te tenemos tener tenes tengo tenia tiene tienen tienes tu tus tuvo u un una unas
        uno unos usted ustedes vos y ya yo""",
    "pt": """a algo algum alguma algumas alguns ao aos aquela aquele aqui as ate com como da das de dela dele
        deles desde do dos durante e ela elas ele eles em entre era eram essa essas esse esses esta estao
        estar estas estava este estes estou eu foi foram ha havia isso isto ja lhe mais mas me meu meus
        minha minhas muito na nao nas nem no nos nossa nosso num numa o onde os ou para pela pelas pelo
        pelos por porque pra quais qual quando quanta quantas quanto quantos que quem sao se seja ser sera
        seu seus sido sobre somos sou sua suas tambem te tem temos tenho ter teve tinha tu um uma umas uns
        vc vcs voce voces""",
    "en": """a about am an and any are as at be been being but by can could d did do does doing don during for
        from had has have having he her here him his how i if in into is it its ll m many me much my no nor
        not of on or our re s she should so some such t than that the their them then there these they this
        those to too us ve very was we were what when where which while who whom whose why will with would
        you your""",
}
STOP_WORDS = {language: frozenset(listed.split()) for language, listed in _STOP_WORDS.items()}

# Words are stemmed without accents, so that typing them makes no difference. Snowball knows these
# endings only with their accents, so they are put back.
_ACCENTED_ENDINGS = {
    "es": {"cion": "ción", "logia": "logía", "logias": "logías", "ia": "ía", "ias": "ías", "ian": "ían",
           "io": "ió", "ios": "ió", "ara": "ará", "eran": "erán", "iran": "irán"},
    "pt": {"cao": "ção", "coes": "ção", "ao": "ão", "oes": "ão", "encia": "ência", "encias": "ências",
           "ancia": "ância", "avel": "ável", "aveis": "ável", "ivel": "ível", "iveis": "ível"},
    "en": {},
}  # fmt: skip
_STEMMERS: dict[str, Any] = {language: Stemmer.Stemmer(language, 0) for language in LANGUAGES}
_stemming = threading.Lock()  # a Snowball stemmer keeps its word in itself


def fold(text: str) -> str:
    """The text in lower case and without accents."""
    if text.isascii():
        return text.lower()
    return _IGNORED.sub("", unicodedata.normalize("NFKD", text).casefold())


def words_of(text: str) -> list[str]:
    if "@" in text:
        text = "".join(_END_OF_DOMAIN.split(text))
    text = fold(text)
    words = (_ASCII_WORD if text.isascii() else _WORD).findall(text)
    return words if len(text) <= MAX_WORD_LENGTH else [word[:MAX_WORD_LENGTH] for word in words]


def phone_prefix(phone: str) -> str:
    """A phone is filed backwards, so that its last digits are a prefix of its term."""
    return "#" + _NOT_DIGITS.sub("", phone)[:-MAX_WORD_LENGTH:-1]


def phone_term(phone: str) -> str:
    return phone_prefix(phone) + "+"


def likeliest_language(words: Sequence[str], usual: str) -> str:
    """The language with the most stop words among these; the usual one wins a tie."""
    return max(
        LANGUAGES,
        key=lambda language: (sum(map(STOP_WORDS[language].__contains__, words)), language == usual),
    )


@lru_cache(maxsize=50_000)
def stem(word: str, language: str) -> str:
    for plain, accented in _ACCENTED_ENDINGS[language].items():
        if word.endswith(plain):
            word = word.removesuffix(plain) + accented
            break
    with _stemming:
        return fold(_STEMMERS[language].stemWord(word))
