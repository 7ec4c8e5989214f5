"""What every format is read into."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

_LONGEST_COLUMN_NAME = 100


@dataclass(frozen=True, slots=True)
class Block:
    text: str
    heading_level: int = 0  # 0 is not a heading.
    is_item: bool = False  # Of a list or a table.
    page: int | None = None


def table_rows(rows: Sequence[Sequence[str]], *, has_header: bool) -> Iterator[Block]:
    """Each row names its columns, so that it makes sense in a passage without the header."""
    names_columns = (
        has_header and len(rows) > 1 and all(len(cell) <= _LONGEST_COLUMN_NAME for cell in rows[0])
    )
    header = rows[0] if names_columns else ()
    for cells in rows[bool(header) :]:
        names = header if len(header) == len(cells) else [""] * len(cells)
        named = (f"{name}: {cell}" if name else cell for name, cell in zip(names, cells, strict=True) if cell)
        yield Block(" | ".join(named), is_item=True)
