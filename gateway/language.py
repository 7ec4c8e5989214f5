"""What the server itself says, in each language it speaks."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal, get_args

Language = Literal["en", "es", "pt"]
LANGUAGES: tuple[Language, ...] = get_args(Language)


@dataclass(frozen=True, slots=True)
class Phrase:
    """One thing to say, in every language, so that none can be forgotten."""

    en: str
    es: str
    pt: str

    def __getitem__(self, language: Language) -> str:
        text: str = getattr(self, language)
        return text

    def format(self, **values: object) -> "Phrase":
        """Fill in `{placeholders}`. A value may be a phrase itself."""
        return Phrase(
            *(
                self[language].format(**{name: said(value, language) for name, value in values.items()})
                for language in LANGUAGES
            )
        )


def said(text: object, language: Language) -> str:
    return text[language] if isinstance(text, Phrase) else str(text)


def joined(separator: str, pieces: Iterable[Phrase | str]) -> Phrase:
    pieces = list(pieces)
    return Phrase(*(separator.join(said(piece, language) for piece in pieces) for language in LANGUAGES))


YES = Phrase("Yes", "Sí", "Sim")
NO = Phrase("No", "No", "Não")

# Common words that belong to just one of the three languages.
_MARKERS = Phrase(
    en="the is are you your i my what how when where much have has want need please thanks thank hello hi "
    "can could would with for and this that it of to does there today tomorrow",
    es="el la los las es son usted ustedes yo mi mis qué cómo cuándo cuando dónde donde cuánto cuanto "
    "tienen tienes tenés tengo quiero necesito gracias hola puedo puede con y una un del hay hoy mañana "
    "buenos buenas quisiera",
    pt="os é são você vocês voce eu meu minha quando onde quanto tem têm tenho quero preciso obrigado "
    "obrigada olá oi posso pode com uma um da não hoje amanhã bom boa gostaria qual",
)
_LANGUAGE_OF_WORD = {word: language for language in LANGUAGES for word in _MARKERS[language].split()}
_WORD = re.compile(r"[^\W\d_]+")
_ADDRESS = re.compile(r"\S*(?:@|://|\.com\b)\S*")  # Or the "com" of an email would count as Portuguese.


def language_of(text: str, so_far: Language) -> Language:
    """The language of a message. It stays `so_far` unless the words clearly say otherwise."""
    if text.startswith("/"):
        return so_far
    words = _WORD.findall(_ADDRESS.sub(" ", text[:300].lower()))
    votes = [_LANGUAGE_OF_WORD.get(word) for word in words]
    best = max(LANGUAGES, key=votes.count)
    lead = votes.count(best) - votes.count(so_far)
    return best if lead >= 2 or (lead == 1 and len(words) <= 3) else so_far
