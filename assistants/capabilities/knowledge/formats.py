"""A document's headings and paragraphs, whatever its format."""

import io
import re
from collections.abc import Callable, Iterable, Iterator
from pathlib import PurePath
from typing import Any

from assistants.capabilities.files import DAMAGED, TOO_LARGE, archive_of, check_size, text_of
from assistants.capabilities.knowledge.blocks import Block, table_rows
from assistants.capabilities.knowledge.webpage import html_blocks
from gateway.errors import Failure, InvalidArguments, TooLarge
from gateway.language import Phrase

MAX_CHARACTERS = 2_000_000
MAX_PAGES = 2000

_BLANK_LINE = re.compile(r"\n[^\S\n]*\n")
_FRONT_MATTER = re.compile(r"\A---[ \t]*\n(?:\w[\w-]*:.*\n(?:[ \t-].*\n)*?)+---[ \t]*\n")
_HEADING_STYLE = re.compile(r"Heading ([1-9])|Title")
_BROKEN_WORD = re.compile(r"(?<=[a-zà-ÿ])-\n(?=[a-zà-ÿ])")
_FULL_LINE = 0.85  # Of the page's long lines. A shorter one was ended on purpose.
_SHOWN_RUNS = (
    ".//w:r[not(w:rPr/w:vanish or ancestor::w:del or ancestor::w:moveFrom"
    " or ancestor::*[name()='mc:Fallback'])]"
)

_UNKNOWN_FORMAT = Phrase(
    "This kind of file cannot be read. Save it as one of: {suffixes}.",
    "Este tipo de archivo no se puede leer. Guárdalo como uno de estos: {suffixes}.",
    "Este tipo de arquivo não pode ser lido. Salve-o como um destes: {suffixes}.",
)
_NO_TEXT = Phrase(
    "The file holds no text. If it is a scan, run it through text recognition (OCR) first.",
    "El archivo no contiene texto. Si es un escaneo, pásalo antes por reconocimiento de texto (OCR).",
    "O arquivo não contém texto. Se for uma digitalização, passe-o antes por reconhecimento de texto (OCR).",
)


def blocks_of(name: str, data: bytes) -> list[Block]:
    read = _READERS.get(PurePath(name).suffix.lower())
    if read is None:
        raise InvalidArguments(_UNKNOWN_FORMAT.format(suffixes=", ".join(SUFFIXES)))
    check_size(data)
    blocks, size = [], 0
    try:
        for block in read(data):
            if (size := size + len(block.text)) > MAX_CHARACTERS:
                raise TooLarge(TOO_LARGE)
            if block.text.strip():
                blocks.append(block)
    except Failure:
        raise
    except Exception as error:  # On a damaged file, the PDF and DOCX libraries raise almost anything.
        raise InvalidArguments(DAMAGED) from error
    if not blocks:
        raise InvalidArguments(_NO_TEXT)
    return blocks


def _lines(data: bytes) -> str:
    text = text_of(data)
    if len(text) > MAX_CHARACTERS:
        raise TooLarge(TOO_LARGE)
    return "\n".join(text.splitlines()) + "\n"


def _plain(data: bytes) -> Iterable[Block]:
    return (Block(paragraph.strip()) for paragraph in _BLANK_LINE.split(_lines(data)))


def _html(data: bytes) -> Iterable[Block]:
    return html_blocks(_lines(data))


def _markdown(data: bytes) -> Iterable[Block]:
    from markdown_it import MarkdownIt

    renderer = MarkdownIt("commonmark", {"breaks": True}).enable("table")
    tokens = renderer.parse(_FRONT_MATTER.sub("", _lines(data)))
    # A link that is defined once is written out at every use.
    linked = (
        str(value) for token in tokens for each in token.children or () for value in each.attrs.values()
    )
    if sum(map(len, linked)) > MAX_CHARACTERS:
        raise TooLarge(TOO_LARGE)
    return html_blocks(renderer.renderer.render(tokens, renderer.options, {}))


def _pdf(data: bytes) -> Iterator[Block]:
    from pypdf import PdfReader

    pages = PdfReader(io.BytesIO(data)).pages
    if len(pages) > MAX_PAGES:
        raise TooLarge(TOO_LARGE)
    for number, page in enumerate(pages, 1):
        for paragraph in _printed_paragraphs(page.extract_text()):
            yield Block(paragraph, page=number)


def _printed_paragraphs(page: str) -> list[str]:
    """A PDF has only lines. A paragraph ends with a sentence that leaves its line short."""
    lines = [line.strip() for line in page.splitlines()]
    full = max(map(len, lines), default=0) * _FULL_LINE
    text = ""
    for line in lines:
        is_short = len(line) < full
        if not line or (is_short and line.endswith((".", "!"))):
            text += line + "\n\n"
        else:
            text += line + ("\n" if is_short or line.endswith("-") else " ")
    return _BLANK_LINE.split(_BROKEN_WORD.sub("", text))


def _docx(data: bytes) -> Iterator[Block]:
    import docx

    archive_of(data)
    document = docx.Document(io.BytesIO(data))
    headings = {style.style_id: _HEADING_STYLE.fullmatch(style.name or "") for style in document.styles}
    for element in document.element.body.xpath(
        ".//*[(self::w:p or self::w:tbl) and not(ancestor::w:tbl or ancestor::w:p)]"
    ):
        if element.tag.endswith("tbl"):
            rows = [[_cell_text(cell) for cell in row.tc_lst] for row in element.tr_lst]
            # With two columns, the first row is as often "Monday | 9 to 18" as a header.
            yield from table_rows(rows, has_header=bool(rows) and len(rows[0]) > 2)
        elif heading := headings.get(element.style):
            yield Block(_docx_text(element), int(heading[1] or 0) + 1)
        elif (text := _docx_text(element)) and (
            element.xpath("w:pPr/w:numPr") or "List" in (element.style or "")
        ):
            yield Block(f"- {text}", is_item=True)
        else:
            yield Block(text)


def _cell_text(cell: Any) -> str:
    return " ".join(map(_docx_text, cell.xpath(".//w:p"))).strip()


def _docx_text(paragraph: Any) -> str:
    """With tracked insertions, links and text boxes, and without what is deleted or hidden."""
    return "".join(run.text for run in paragraph.xpath(_SHOWN_RUNS)).strip()


_READERS: dict[str, Callable[[bytes], Iterable[Block]]] = {
    ".md": _markdown,
    ".markdown": _markdown,
    ".txt": _plain,
    ".html": _html,
    ".htm": _html,
    ".pdf": _pdf,
    ".docx": _docx,
}
SUFFIXES = tuple(_READERS)
