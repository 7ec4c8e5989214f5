"""Markdown, rewritten in WhatsApp's own formatting."""

import re

from markdown_it import MarkdownIt
from markdown_it.rules_inline import StateInline
from markdown_it.tree import SyntaxTreeNode

MOST_CELLS = 4000
MOST_GROWTH = 8000  # Headers and indents are repeated on each line, and every message sent is billed.
_MARKS = {"strong": "*", "em": "_", "s": "~"}
_LITERAL = re.compile(
    r"(?<=\w)://[^\s<>\[\]`]*[^\s<>\[\]`*_~]"  # The rest of a URL, whose _ and * are not emphasis.
    r"|!?\[(?![^\[\]]*\]\()"  # A bracket that opens no link. Searching inside many of them is slow.
)


def to_whatsapp(markdown: str) -> str:
    """A model writes what it is told to, so what would cost too much to rewrite is left as it is."""
    lines = markdown.splitlines() or [""]
    if len(lines) * max(line.count("|") for line in lines) > MOST_CELLS:  # The parser fills out short rows.
        return markdown
    try:
        text = _blocks(SyntaxTreeNode(_PARSER.parse(markdown)))
    except RecursionError:  # Emphasis can nest without limit.
        return markdown
    return text if len(text) <= len(markdown) + MOST_GROWTH else markdown


def _literal(state: StateInline, silent: bool) -> bool:
    found = _LITERAL.match(state.src, state.pos, state.posMax)
    if found is None:
        return False
    if not silent:
        state.pending += found[0]
    state.pos = found.end()
    return True


class _Parser(MarkdownIt):
    def normalizeLink(self, url: str) -> str:
        return url


# Indented text and "[label]: value" lines are ordinary writing in a chat.
_PARSER = _Parser("js-default").disable(["code", "reference"])
_PARSER.inline.ruler.after("text", "literal", _literal)


def _blocks(parent: SyntaxTreeNode, gap: str = "\n\n") -> str:
    return gap.join(filter(None, map(_block, parent.children)))


def _block(node: SyntaxTreeNode) -> str:
    match node.type:
        case "heading":
            return _marked(_inlines(node, "*"), "*")
        case "fence":
            return f"```\n{node.content.rstrip()}\n```"
        case "blockquote":
            return "\n".join(f"> {line}" for line in _blocks(node, "\n").splitlines())
        case "bullet_list" | "ordered_list":
            return _list(node)
        case "table":
            return _table(node)
        case _:
            return _inlines(node)


def _list(node: SyntaxTreeNode) -> str:
    lines: list[str] = []
    number = 0
    for item in node.children:
        # Markdown lets every item be "1."; numbers that were chosen, as in a menu, are kept.
        written = int(item.info or 0)
        number = written if written > number or not lines else number + 1
        bullet = f"{number}. " if node.type == "ordered_list" else "- "
        lines.append(bullet + _blocks(item, "\n").replace("\n", "\n  "))
    return "\n".join(lines)


def _table(node: SyntaxTreeNode) -> str:
    """One line for each row, led by its first cell, with the other cells named by their headers."""
    header, *rows = (row.children for section in node.children for row in section.children)
    names = [_inlines(cell) for cell in header]
    lines = []
    for first, *others in rows:
        cells = zip(names[1:], map(_inlines, others), strict=True)
        named = [f"{name}: {value}" if name else value for name, value in cells if value]
        lines.append("- " + " · ".join(filter(None, [_marked(_inlines(first, "*"), "*"), *named])))
    return "\n".join(lines) or " · ".join(names)


def _inlines(parent: SyntaxTreeNode, open_marks: str = "") -> str:
    pieces = [""]
    for node in parent.children:
        if piece := _inline(node, open_marks, inside_word=pieces[-1][-1:].isalnum()):
            pieces.append(piece)
    return "".join(pieces)


def _inline(node: SyntaxTreeNode, open_marks: str, inside_word: bool) -> str:
    match node.type:
        case "text":
            return node.content
        case "softbreak" | "hardbreak":
            return "\n"
        case "code_inline":
            return f"`{node.content}`"
        case "link" | "image":
            label = _inlines(node, open_marks)
            url = str(node.attrs["href" if node.type == "link" else "src"]).removeprefix("mailto:")
            return f"{label} ({url})" if label and url and label != url else url or label
        case kind if kind in _MARKS and inside_word:  # as in 2*3*4
            return f"{node.markup}{_inlines(node, open_marks)}{node.markup}"
        case kind if kind in _MARKS and _MARKS[kind] not in open_marks:
            return _marked(_inlines(node, open_marks + _MARKS[kind]), _MARKS[kind])
        case _:
            return _inlines(node, open_marks)


def _marked(text: str, mark: str) -> str:
    """WhatsApp's marks end with the line, so each line gets its own."""
    return "\n".join(f"{mark}{line}{mark}" if line else "" for line in text.split("\n"))
