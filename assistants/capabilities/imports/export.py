"""Spreadsheets in which text stays text, whatever it starts with."""

import csv
import io
from collections.abc import Iterable, Sequence
from datetime import date
from decimal import Decimal

from gateway import money
from gateway.db import Db

Value = str | int | Decimal | bool | date | None
Exported = tuple[Sequence[str], Sequence[Sequence[Value]]]  # Headers and rows.

_FORMULA_STARTS = ("=", "+", "-", "@")


def amount_cell(db: Db, minor: int | None) -> Decimal | None:
    return None if minor is None else money.from_minor(db.assistant, minor)


def to_xlsx(headers: Sequence[str], rows: Iterable[Sequence[Value]]) -> bytes:
    """The better choice: it also keeps the zeros of "007" and every digit of a barcode."""
    from xlsxwriter import Workbook

    file = io.BytesIO()
    with Workbook(file, {"constant_memory": True}) as book:
        sheet = book.add_worksheet()
        as_day = book.add_format({"num_format": "yyyy-mm-dd"})
        sheet.add_write_handler(
            str, lambda _, row, column, text, style=None: sheet.write_string(row, column, text, style)
        )
        sheet.set_column(0, len(headers) - 1, 20)
        sheet.freeze_panes(1, 0)
        sheet.write_row(0, 0, headers, book.add_format({"bold": True}))
        for number, values in enumerate(rows, 1):
            for column, value in enumerate(values):
                sheet.write(number, column, value, as_day if isinstance(value, date) else None)
    return file.getvalue()


def to_csv(headers: Sequence[str], rows: Iterable[Sequence[Value]]) -> bytes:
    """Text that a spreadsheet would run gets an apostrophe, which an import takes off again."""
    file = io.StringIO()
    writer = csv.writer(file, quoting=csv.QUOTE_NONNUMERIC)
    writer.writerow(map(_guarded, headers))
    writer.writerows(map(_guarded, values) for values in rows)
    return file.getvalue().encode("utf-8-sig")  # Without the mark, Excel misreads accents.


def _guarded(value: Value) -> Value:
    return (
        f"'{value.lstrip()}"
        if isinstance(value, str) and value.lstrip().startswith(_FORMULA_STARTS)
        else value
    )
