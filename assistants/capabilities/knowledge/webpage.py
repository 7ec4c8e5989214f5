"""The text that a reader of an HTML page sees."""

import re
from collections import Counter
from html.parser import HTMLParser

from assistants.capabilities.knowledge.blocks import Block, table_rows

_HEADINGS = {f"h{level}": level for level in range(1, 7)} | {"summary": 7, "dt": 7}
_BLOCKS = {
    *_HEADINGS, "p", "div", "li", "dd", "ul", "ol", "pre", "blockquote", "section", "article", "main", "header",
    "footer", "aside", "address", "details", "figure", "caption", "hr", "table", "tr", "td", "th",
}  # fmt: skip
_UNSEEN = {"script", "style", "title", "template", "noscript", "svg", "nav", "select", "iframe"}
_VOID = {"area", "base", "br", "col", "embed", "hr", "img", "input", "link", "meta", "source", "track", "wbr"}
_HIDING_STYLE = re.compile(r"display\s*:\s*none|visibility\s*:\s*hidden", re.IGNORECASE)
_SPACES = re.compile(r"\s+")


def html_blocks(html: str) -> list[Block]:
    page = _Page()
    page.feed(html)
    page.close()
    page.end_block()
    page.end_table()
    return page.blocks


class _Page(HTMLParser):
    def __init__(self) -> None:
        super().__init__()
        self.blocks: list[Block] = []
        self._text: list[str] = []
        self._open: list[tuple[str, bool]] = []  # Each element, and whether it is unseen.
        self._inside: Counter[str] = Counter()
        self._heading_level = 0
        self._link = ""
        self._rows: list[list[list[str]]] = []  # Each cell is its paragraphs.
        self._has_header = False

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        attributes = dict(attrs)
        if tag in ("li", "p", "td", "th") and self._open and self._open[-1][0] == tag:
            self.handle_endtag(tag)  # These end by themselves.
        hides = (
            tag in _UNSEEN
            or "hidden" in attributes
            or bool(_HIDING_STYLE.search(attributes.get("style") or ""))
        )
        if not (is_unseen := hides or self._is_unseen()):
            self._begin(tag, attributes.get("href") or "")
        if tag not in _VOID:
            self._open.append((tag, is_unseen))
            self._inside[tag] += 1

    def handle_endtag(self, tag: str) -> None:
        if not self._inside[tag]:
            return
        if tag == "a" and self._link:
            if not self._text or self._text[-1].strip() not in self._link:
                self._text.append(f" ({self._link})")
            self._link = ""
        if tag in _BLOCKS:
            self.end_block()
        if tag == "table":
            self.end_table()
        closed = ""
        while closed != tag:
            closed, _ = self._open.pop()
            self._inside[closed] -= 1

    def handle_data(self, data: str) -> None:
        if not self._is_unseen():
            self._text.append(data if self._inside["pre"] else _SPACES.sub(" ", data))

    def end_block(self) -> None:
        text, self._text = "".join(self._text).strip(), []
        if not text:
            return
        if self._rows and self._rows[-1]:
            self._rows[-1][-1].append(text)
        elif self._inside["li"] and not self._heading_level:
            self.blocks.append(Block(f"- {text}", is_item=True))
        else:
            self.blocks.append(Block(text, self._heading_level))
        self._heading_level = 0

    def end_table(self) -> None:
        rows = [[" ".join(cell) for cell in row] for row in self._rows]
        self.blocks += table_rows(rows, has_header=self._has_header)
        self._rows = []

    def _begin(self, tag: str, href: str) -> None:
        if tag in _BLOCKS:
            self.end_block()
            self._heading_level = _HEADINGS.get(tag, 0)
        if tag == "br":
            self._text.append("\n")
        elif tag == "a" and href.startswith(("https://", "http://")):
            self._link = href
        elif tag == "tr":
            self._rows.append([])
        elif tag in ("td", "th") and self._rows:
            self._rows[-1].append([])
            if len(self._rows) == 1:
                self._has_header = tag == "th"

    def _is_unseen(self) -> bool:
        return bool(self._open) and self._open[-1][1]
