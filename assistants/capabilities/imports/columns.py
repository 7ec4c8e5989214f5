"""Finding the header, wherever it is and whatever language it is in."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache

from assistants.capabilities.imports.cells import shown
from assistants.capabilities.imports.sheets import Cell
from gateway.search.words import words_of

_FILLERS = frozenset(("de", "del", "do", "da", "of", "the", "la", "el"))
_REMARK = re.compile(r"\([^()]*\)|\[[^][]*\]")
_LONGEST_HEADER = 100


@dataclass(frozen=True)
class Column:
    """`headers` is a comma-separated list, the preferred first. Case, accents, punctuation and "de" do not count."""

    name: str
    headers: str
    required: bool = False  # The header must be there. An empty cell is for the importer to judge.
    many: bool = False  # Takes every header that fits, numbered or not: "Phone 1", "Phone 2".

    @cached_property
    def _keys(self) -> list[str]:
        return [_key(header, self.many) for header in (*self.headers.split(","), self.name)]

    def preference(self, header: str) -> int | None:
        """Lower is better, and None if the header is not this column's."""
        for penalty, spelling in enumerate((header, _REMARK.sub(" ", header))):
            if (key := _key(spelling, self.many)) in self._keys:
                return self._keys.index(key) + penalty * len(self._keys)
        return None


# In an export, so that a row finds its own record again whatever it says and whatever has happened since.
OWN_ID = Column("tiergate_id", "Tiergate ID")


@dataclass(frozen=True)
class Header:
    row: int
    titles: list[str]
    positions: dict[str, list[int]]  # By column name. More than one for a column that is not `many` is a tie.

    @property
    def ignored(self) -> list[str]:
        used = {position for positions in self.positions.values() for position in positions}
        return [title for position, title in enumerate(self.titles) if title and position not in used]


@lru_cache(maxsize=4096)  # Every column looks at every cell that may be a header.
def _key(header: str, is_numbered: bool) -> str:
    words = words_of(header)
    return "".join(word for word in words if word not in _FILLERS and not (is_numbered and word.isdecimal()))


def as_header(row: int, cells: Sequence[Cell], columns: Sequence[Column]) -> Header:
    titles = [" ".join(shown(cell)[:_LONGEST_HEADER].split()) for cell in cells]
    while titles and not titles[-1]:
        titles.pop()
    positions = {}
    for column in columns:
        fits = {
            at: rank
            for at, title in enumerate(titles)
            if title and (rank := column.preference(title)) is not None
        }
        if fits:
            positions[column.name] = [
                at for at, rank in fits.items() if column.many or rank == min(fits.values())
            ]
    return Header(row, titles, positions)
