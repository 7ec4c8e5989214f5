import pytest
from docx.oxml import OxmlElement
from hypothesis import given
from hypothesis import strategies as st

from assistants.capabilities.knowledge.library import Draft
from assistants.capabilities.knowledge.managing import stage
from assistants.capabilities.knowledge.passages import LONGEST
from assistants.capabilities.knowledge.tables import uploads
from gateway.errors import Failure
from tests.imports.shell import run_import
from tests.knowledge.files import pdf, word


def read(name, data):
    passages = Draft.of(name, data.encode() if isinstance(data, str) else data).passages
    return [(passage.heading, passage.text) for passage in passages]


def test_markdown_keeps_headings_links_and_tables_and_drops_what_a_reader_would_not_see():
    text = """---
title: Borrador
---
# Taller
<!-- margen: 40 % -->
Pide **turno** en [la web](https://example.com/turnos).

## Precios

| Trabajo | Precio |
|---|---|
| Pinchazo | $ 5.000 |

## Cerrado los lunes
"""
    assert read("a.md", text) == [
        ("Taller", "Pide turno en la web (https://example.com/turnos)."),
        ("Taller › Precios", "Trabajo: Pinchazo | Precio: $ 5.000"),
        ("Taller", "Cerrado los lunes"),
    ]


def test_a_web_page_gives_only_its_visible_text():
    page = """<html><head><title>x</title><style>p{}</style><script>var a = "<p>no</p>"</script></head><body>
        <nav><a href="/">Inicio</a></nav><h1>Env&iacute;os</h1><div hidden><div>no</div>no</div>
        <p style="display: none">no<p>A todo
        el país.<br>En 48 h.<ul><li>Correo<li>Moto</ul><table><tr><th>Lunes<td>9 a 18<tr><th>Martes<td>9 a 13</table>"""
    assert read("a.HTML", page) == [
        ("Envíos", "A todo el país.\nEn 48 h.\n- Correo\n- Moto\nLunes | 9 a 18\nMartes | 9 a 13")
    ]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
def test_a_list_of_questions_keeps_each_with_its_answer_in_any_encoding(encoding, newline):
    text = "¿Hacen envíos?\n\nSí, a todo el país.\n\n¿Abren mañana?\nNão, só às terças.\n".replace(
        "\n", newline
    )
    assert read("a.txt", text.encode(encoding)) == [
        ("", "¿Hacen envíos?\nSí, a todo el país."),
        ("", "¿Abren mañana?\nNão, só às terças."),
    ]


def test_a_word_document_is_read_as_it_would_print():
    def build(document):
        document.add_heading("Garantía", 1)
        paragraph = document.add_paragraph("Dura ")
        paragraph.add_run("secreto ").font.hidden = True
        for change, text in (("w:del", "seis"), ("w:ins", "doce")):
            run = paragraph.add_run(text)._r
            run.addprevious(tracked := OxmlElement(change))
            tracked.append(run)
        paragraph.add_run(" meses.")
        document.add_paragraph("Cuadro", style="List Bullet")
        table = document.add_table(2, 3)
        for cell, text in zip(table._cells, ["Pieza", "Meses", "Costo", "Rueda", "6", "0"], strict=True):
            cell.text = text

    assert read("a.docx", word(build)) == [
        ("Garantía", "Dura doce meses.\n- Cuadro\nPieza: Rueda | Meses: 6 | Costo: 0")
    ]


async def test_an_uploaded_pdf_is_for_staff_until_a_floor_is_chosen_and_names_its_page(shop):
    data = pdf(
        ["Bienvenidos."], ["Aceptamos devoluciones dentro de los treinta días si-", "guientes a la compra."]
    )
    first = await shop.call(
        "knowledge_upload", **await stage(shop.assistant, "C:\\fakepath\\Política.pdf", data)
    )
    assert first.data["min_audience"] == "staff"
    assert (await shop.data("knowledge_search", query="devolución"))["passages"] == [
        {
            "source": "Política.pdf, p. 2",
            "text": "Aceptamos devoluciones dentro de los treinta días siguientes a la compra.",
        }
    ]
    staged = await stage(shop.assistant, "Política.pdf", pdf(["No hay cambios."]))
    second = await shop.call("knowledge_upload", **staged, min_audience="guest")
    assert (second.data["id"], second.data["min_audience"]) == (first.data["id"], "guest")
    assert (await shop.data("knowledge_search", query="devolución"))["passages"] == []
    assert await shop.assistant.read(lambda db: db.all(db.select(uploads))) == []


@pytest.mark.parametrize(
    ("name", "data", "cause"),
    [
        ("scan.pdf", pdf([]), "OCR"),
        ("locked.pdf", pdf(["Text"], password="secret"), "password"),
        ("cut.pdf", pdf(["Text"])[:200], "damaged"),
        ("renamed.docx", b"plain text", "damaged"),
        ("old.doc", b"x", ".docx"),
        ("empty.md", b"", "no text"),
        ("image.txt", b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR\x81\x8d", "not text"),
        ("long.txt", b"word " * 500_000, "too large"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_file_that_cannot_be_read_says_why(name, data, cause):
    with pytest.raises(Failure, match=cause):
        Draft.of(name, data)


@given(
    st.lists(
        st.tuples(st.sampled_from(["Word ", "End. ", "Why? ", "x", "\n", "\n\n"]), st.integers(1, 500)),
        max_size=12,
    )
)
def test_cutting_loses_nothing_and_keeps_passages_short(runs):
    text = "Start " + "".join(piece * times for piece, times in runs)
    passages = [passage for _, passage in read("a.txt", text)]
    assert "".join("".join(passages).split()) == "".join(text.split())
    assert max(map(len, passages)) <= 2 * LONGEST


def test_a_folder_is_loaded_whole_or_not_at_all_and_a_repeat_changes_nothing(write_config, tmp_path):
    config = write_config()
    for name, text in {
        "public/faq.md": "We ship daily.",
        "inner/faq.md": "Alarm 4321",
        "public/logo.png": "x",
    }.items():
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(text)

    def load(path, *flags):
        return run_import(config, "knowledge", tmp_path / path, *flags).output

    (broken := tmp_path / "public/broken.pdf").write_bytes(b"%PDF")
    assert "broken.pdf: The file is damaged" in load("public", "--min-audience", "guest")
    broken.unlink()
    assert "faq.md: new, for guest" in load("public", "--min-audience", "guest", "--dry-run")
    assert "faq.md: new, for guest" in load("public", "--min-audience", "guest")
    assert "faq.md: new, for staff" in load("inner")
    assert "faq.md: unchanged, for guest" in load("public/faq.md")
    (tmp_path / "public/faq.md").write_text("We ship weekly.")
    assert "faq.md: updated, for staff" in load("public")


def test_a_document_that_only_starts_like_front_matter_is_read_whole():
    assert read("a.md", "---\nopen: yes\n" + "-day: 9 to 5\n" * 60)[0][1].count("day: 9 to 5") == 60


def test_a_paragraph_in_a_tables_first_row_is_not_repeated_as_a_columns_name():
    passages = read("a.html", "<table><tr><th>" + "Welcome! " * 200 + "<tr><td>Bell" * 2000)
    text = " ".join(text for _, text in passages)
    assert (text.count("Welcome"), text.count("Bell")) == (200, 2000)


def test_a_long_link_that_is_used_without_end_is_refused_before_it_is_written_out():
    with pytest.raises(Failure, match="too large"):
        read("a.md", f"[a]: https://example.com/{'x' * 500_000}\n\n{'[a] ' * 20_000}")
