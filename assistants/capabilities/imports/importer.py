"""What a domain says about its spreadsheets, and what an import reports."""

from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any, Generic, TypeVar

from assistants.capabilities.imports.columns import Column
from assistants.capabilities.imports.export import Exported
from assistants.capabilities.imports.problems import Problem, Question
from assistants.capabilities.imports.rows import Row
from gateway.assistant import Assistant
from gateway.db import Db
from gateway.language import Phrase

T = TypeVar("T")
Trail = dict[str, Any]  # What a batch did, as JSON.

REPEATS = Phrase(
    "Row {row} has the same “{key}” with other data. Keep one of them.",
    "La fila {row} tiene el mismo “{key}” con otros datos. Deja solo una.",
    "A linha {row} tem o mesmo “{key}” com outros dados. Mantenha só uma.",
)


@dataclass(slots=True)
class Line(Generic[T]):
    """A record, and the row that it came from."""

    row: int
    record: T


@dataclass(slots=True)
class Change(Generic[T]):
    line: Line[T]
    existing: Any = None  # What `write` needs to update a record. None means that it is new.


@dataclass(frozen=True, eq=False, kw_only=True)
class Importer(Generic[T]):
    kind: str
    title: Phrase
    domains: Sequence[str]  # Whose scopes a person needs, to use it from the panel.
    columns: Sequence[Column]
    # One row as a record, or None to skip it. Raises `BadCell`.
    read: Callable[[Row], T | None]
    # Sees the whole file, to join rows or to find those that clash.
    gather: Callable[[Sequence[Line[T]]], Iterable[Line[T] | Problem]] = iter
    # Sees the whole file and the database, once, and adds to the records what no batch could find out.
    match: Callable[[Db, Sequence[Line[T]]], None] | None = None
    # Compares some lines with the database, and writes nothing. It leaves out those that are there already.
    plan: Callable[[Db, Sequence[Line[T]]], Iterable[Change[T] | Problem]]
    # A change in a few words, for the dry run.
    describe: Callable[[Db, Change[T]], str]
    # Makes the changes that `plan` just found in this transaction. Events are not announced.
    write: Callable[[Db, Sequence[Change[T]]], Trail]
    # Takes one `write` back, except for what people have used or changed since.
    undo: Callable[[Db, Trail], None]
    # Every record, under headers that `columns` reads.
    export: Callable[[Db], Exported]

    def scopes(self, action: str) -> list[str]:
        return [f"{domain}:{action}" for domain in self.domains]


@dataclass
class Changed:
    row: int
    label: str
    is_new: bool


@dataclass
class Report:
    """With any problem or question, nothing is loaded."""

    new: int = 0
    updated: int = 0
    unchanged: int = 0
    changes: list[Changed] = field(default_factory=list)  # The first few.
    problems: list[Problem] = field(default_factory=list)
    questions: list[Question] = field(default_factory=list)
    notes: list[Phrase] = field(default_factory=list)
    is_loaded: bool = False

    @property
    def is_clean(self) -> bool:
        return not self.problems and not self.questions


def all_importers(assistant: Assistant) -> dict[str, Importer[Any]]:
    return {each.kind: each for part in assistant.gateway.parts for each in part.importers}


def importers_of(assistant: Assistant) -> dict[str, Importer[Any]]:
    """Less those whose tables a connection stands in for, which leaves no capability with their scopes."""
    scopes = assistant.scope_patterns
    return {
        kind: each
        for kind, each in all_importers(assistant).items()
        if scopes.issuperset(each.scopes("write"))
    }


def without_repeats(lines: Iterable[Line[T]], key: Callable[[T], Hashable]) -> Iterator[Line[T] | Problem]:
    """For `gather`: a row that is there twice counts once, and two that differ under one key are a problem."""
    seen: dict[Hashable, Line[T]] = {}
    for line in lines:
        first = seen.setdefault(name := key(line.record), line)
        if first is line:
            yield line
        elif first.record != line.record:
            yield Problem(line.row, REPEATS.format(row=first.row, key=name))
