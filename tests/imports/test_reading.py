"""The reader, through an importer that keeps nothing."""

import io
from dataclasses import replace
from datetime import UTC, date, datetime, time
from decimal import Decimal

import pytest
from xlsxwriter import Workbook

from assistants.capabilities.imports import Column, Row, check, to_csv, to_xlsx
from assistants.capabilities.imports.contacts import IMPORTER
from gateway.errors import Failure

COLUMNS = [
    Column("name", "Name, Nombre", required=True),
    Column("value", "Value, Precio de venta"),
    Column("at", "Hora"),
]


@pytest.fixture
def read(shop):
    async def read(data, value=Row.text, **answers):
        records = []

        def plan(db, lines):
            records.extend(line.record for line in lines)
            return []

        importer = replace(
            IMPORTER,
            columns=COLUMNS,
            read=lambda row: (row.text("name"), value(row, "value")),
            gather=iter,
            match=None,
            plan=plan,
        )
        report = await check(
            shop.assistant, importer, data.encode() if isinstance(data, str) else data, answers
        )
        report.records = records
        report.values = [value for _, value in report.records]
        report.messages = [problem.message.en for problem in report.problems]
        return report

    return read


def day(row, name):
    return row.moment(name, "at").date()


def at_noon(*cells):
    return "name;value;hora\n" + "".join(f"x;{cell};12:00\n" for cell in cells)


def column(*cells):
    return "name;value\n" + "".join(f"x;{cell}\n" for cell in cells)


def workbook(corner=(0, 0), **sheets):
    with Workbook(file := io.BytesIO(), {"default_date_format": "yyyy-mm-dd hh:mm"}) as book:
        for name, rows in sheets.items():
            sheet = book.add_worksheet(name)
            for number, cells in enumerate(rows):
                sheet.write_row(corner[0] + number, corner[1], cells)
    return file.getvalue()


async def test_a_file_as_people_save_it_reads_like_a_clean_one(read):
    text = "Nombre,Value\nPiñón,Sí\nCámara,Não\n"
    for data in (
        text,
        *(text.encode(encoding) for encoding in ("utf-8-sig", "utf-16", "cp1252")),
        *(text.replace(",", separator) for separator in (";", "\t", "|", " , ")),
        *(text.replace("\n", newline) for newline in ("\r\n", "\r", ",,\n\n,,,\n")),
        "sep=;\n" + text.replace(",", ";"),
        'Lista "nueva", enero\n\nNombre\n' + text + "Total,2\n",
        'VALUE (ARS),Otra, nombre* \nSí,"a,\nb",Pin\u0303ón\nVALUE (ARS),Otra, nombre* \n"Não",,\xa0Cámara',
        workbook(
            (3, 2),
            Notas=[["Leer"]],
            Lista=[["Título"], [], ["NOMBRE", "Precio Venta"], ["Piñón", "Sí"], ["Cámara", "Não"]],
        ),
    ):
        report = await read(data)
        assert (report.records, report.messages) == ([("Piñón", "Sí"), ("Cámara", "Não")], []), data


async def test_what_is_left_out_is_said(read):
    report = await read("name,value,Color\nx,1,red\nTOTAL,1,\n")
    assert [note.en for note in report.notes] == [
        "Columns left out: Color.",
        "Row 3 was left out as a total.",
    ]


async def test_amounts_are_exact_in_every_spelling(read):
    cells = [
        "1234,5",
        "1.234,50",
        "$ 1.234,50",
        "1,234.50",
        "ARS 1 234,5",
        "1234.50 $",
        "1\u202f234,50",
        "1'234.5",
    ]
    assert (await read(column(*cells), Row.money)).values == [1234_50] * len(cells)
    signed = await read(
        column("-5", "(5,00)", "\u22125", "$ -5", "-$5", "5-"), lambda row, name: row.money(name, signed=True)
    )
    assert signed.values == [-5_00] * 6
    typed = workbook(A=[["name", "value"], ["x", 0.1 + 0.2], ["x", 1250], ["x", None]])
    assert (await read(typed, Row.money)).values == [30, 1250_00, None]


async def test_a_thousands_sign_is_never_guessed(read):
    unclear = await read(column("1.250", "30"), Row.money)
    assert unclear.messages == [
        "Row 2, column “value”, “1.250”: The sign may separate thousands or decimals."
    ]
    assert [question.name for question in unclear.questions] == ["decimal"]
    assert (await read(column("1.250"), Row.money, decimal="comma")).values == [1250_00]
    assert (await read(column("1.250", "3,5"), Row.money)).values[0] == 1250_00
    assert (await read(column("1.250", "3.5"), Row.money)).values[0] == 1_25
    assert (await read(column("1.250", "3.5", "3,5"), Row.money)).questions
    assert (await read(workbook(A=[["name", "value"], ["x", 1.25]]), Row.money, decimal="comma")).values == [
        1_25
    ]


async def test_the_order_of_day_and_month_is_never_guessed(read):
    assert [question.name for question in (await read(at_noon("01/02/2030"), day)).questions] == ["dates"]
    assert (await read(at_noon("01/02/2030"), day, dates="mdy")).values == [date(2030, 1, 2)]
    assert (await read(at_noon("01/02/2030", "13/2/30"), day)).values[0] == date(2030, 2, 1)
    cells = [
        "2030-03-04",
        "2030/3/4",
        "4 de marzo de 2030",
        "seg, 4 de março de 2030",
        "March 4th, 2030",
        "04-Mar-30",
        "Mar 4 2030",
    ]
    assert (await read(at_noon(*cells), day)).values == [date(2030, 3, 4)] * len(cells)


async def test_a_time_is_in_the_business_s_zone_unless_it_has_an_offset(read):
    def moment(row, name):
        return row.moment(name, "at")

    cells = [
        "2030-03-24 14:30",
        "24/3/2030 2:30 p. m.",
        "2030-03-24T17:30:00Z",
        "24.03.2030 14h30",
        "2030-03-24 18:30+01:00",
    ]
    expected = datetime(2030, 3, 24, 17, 30, tzinfo=UTC)
    assert (await read(column(*cells), moment)).values == [expected] * len(cells)
    typed = workbook(
        A=[["name", "value", "Hora"], ["x", date(2030, 3, 24), time(14, 30)], ["x", "24/3/2030", "14.30 hs"]]
    )
    assert (await read(typed, moment)).values == [expected] * 2
    for cell, cause in {
        "2030-03-24": "time of day",
        "2008-10-19 00:30": "clocks",
        "2009-03-14 23:30": "clocks",
    }.items():
        assert cause in (await read(column(cell), moment)).messages[0]


@pytest.mark.parametrize(
    ("value", "causes"),
    [
        (Row.money, {"US$ 5": "ARS", "5 €": "ARS", "0,125": "2 decimals"}),
        (Row.money, {"-1": "negative", "NaN": "not a number", "1.2.3": "not a number", "9" * 400: "too long"}),
        (Row.integer, {"2,5": "whole", "3 kg": "not a number"}),
        (Row.moment, {"31/02/2030": "not a date", "47000": "not a date"}),
        (Row.text, {"5,49116E+12": "lost digits", "#¡REF!": "formula", "#N/A": "formula", "a;b": "more cells"}),
        (Row.yes_or_no, {"quizá": "yes or no"}),
        (Row.phones, {"5550-0100": "area code", "call me": "area code"}),
        (Row.emails, {"ana@": "not an email"}),
    ],
)  # fmt: skip
async def test_every_bad_row_is_named_with_its_cause(read, value, causes):
    report = await read(column(*causes), value)
    for row, (message, cause) in enumerate(zip(report.messages, causes.values(), strict=True), 2):
        assert message.startswith(f"Row {row}")
        assert cause in message


async def test_rows_are_numbered_as_the_workbook_shows_them(read):
    report = await read(workbook((6, 3), A=[["name", "value"], [], ["x", "many"]]), Row.integer)
    assert report.messages == ["Row 9, column “value”, “many”: That is not a number."]


async def test_a_workbook_with_two_tables_asks_which(read):
    data = workbook(Old=[["name"], ["a"]], New=[["name"], ["b"]])
    assert [list(question.choices) for question in (await read(data)).questions] == [["Old", "New"]]
    assert (await read(data, sheet="New")).records == [("b", "")]
    assert (await read(data, sheet="Newer")).questions


async def test_a_file_that_is_no_table_says_why(read):
    with Workbook(stray := io.BytesIO()) as book:
        sheet = book.add_worksheet()
        sheet.write("A1", "name")
        sheet.write("XFD1048576", "x")
    for data, cause in (
        ("", "No row of headers"),
        ("Ana,5\nEva,6", "No row of headers"),
        ("value\n5", "A column is missing.*Name, Nombre"),
        ("name,value,Value\nx,1,2", "Two columns"),
        ('name,value\nx,1\n"y,2\nz,3', "Row 3: A quotation mark"),
        (workbook(A=[["name"]])[:300], "damaged"),
        (stray.getvalue(), "too large"),
    ):
        with pytest.raises(Failure, match=cause):
            await read(data)


@pytest.mark.parametrize("export", [to_csv, to_xlsx])
async def test_an_export_keeps_text_as_text_and_comes_back_the_same(read, export):
    texts = [
        "=1+1",
        "{=A1}",
        "+5491155500100",
        "-2",
        "@SUM(A1)",
        "007",
        "https://example.com",
        'a;"b",\nc',
        "Ñandú",
    ]
    assert (await read(export(["name", "value"], [("x", text) for text in texts]))).values == texts
    assert (await read(export(["name", "value"], [("x", Decimal("12.50"))]), Row.money)).values == [12_50]


def test_a_csv_export_starts_no_cell_with_a_formula():
    assert to_csv(["=a"], [["\t=b"], [-1]]).decode("utf-8-sig").split() == ['"\'=a"', '"\'=b"', "-1"]
