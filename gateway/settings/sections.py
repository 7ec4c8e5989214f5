"""How a part declares its settings, and says what is wrong with them."""

import difflib
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, Generic, TypeVar

from pydantic import (
    BaseModel,
    ConfigDict,
)
from pydantic.json_schema import GenerateJsonSchema

T = TypeVar("T")


class Settings(BaseModel):
    """A block of the config file. An unknown key is an error."""

    model_config = ConfigDict(
        extra="forbid", frozen=True, coerce_numbers_to_str=True, hide_input_in_errors=True, defer_build=True
    )


class ForEditors(GenerateJsonSchema):
    ignored_warning_kinds = {"non-serializable-default", "skipped-choice"}  # noqa: RUF012


@dataclass(frozen=True)
class Section(Generic[T]):
    """A key that a part adds to every assistant's settings. Read it with `assistant.section(…)`."""

    key: str
    annotation: Any
    default: T
    description: str


@dataclass(frozen=True)
class Problem:
    """Something wrong in the config, at a path of keys, with the way to fix it."""

    path: tuple[str | int, ...]
    message: str
    is_warning: bool = False


def closest(word: str, known: Iterable[str], what: str) -> str:
    known = sorted(known)
    if near := difflib.get_close_matches(word.lower(), known, n=1):
        return f"there is no {what} `{word}`: did you mean `{near[0]}`?"
    return f"there is no {what} `{word}`: use one of {', '.join(known)}"
