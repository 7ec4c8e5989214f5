"""Cutting a document into passages that each make sense alone."""

import math
import re
import textwrap
import unicodedata
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace

from assistants.capabilities.knowledge.blocks import Block

LONGEST = 1500
_KEPT_WHOLE = 2500  # One paragraph may be longer, since cutting it would part words that belong together.
_STANDS_ALONE = 200  # A shorter paragraph is joined by the next.
_LONGEST_LIST = 800
_LONGEST_HEADING = 200
_SENTENCE_END = re.compile(r"(?<=[.!?…])\s+(?=[^a-zà-ÿ])|\n")
_UNPRINTABLE = re.compile("[\x00-\x08\x0b-\x1f\x7f\xad\u200b\ufeff\ud800-\udfff]")


@dataclass(frozen=True, slots=True)
class Passage:
    heading: str  # The headings above it, outermost first.
    text: str
    page: int | None = None


def sentences_of(text: str) -> list[str]:
    return [sentence for sentence in _SENTENCE_END.split(text) if sentence.strip()]


def passages_of(blocks: Iterable[Block]) -> list[Passage]:
    passages: list[Passage] = []
    for heading, body in _sections(blocks):
        first = len(passages)
        for block in body:
            for text in _pieces(block.text):
                if len(passages) > first and _continues(last := passages[-1], text, block):
                    passages[-1] = replace(last, text=f"{last.text}\n{text}")
                else:
                    passages.append(Passage(heading, text, block.page))
    return passages


def _sections(blocks: Iterable[Block]) -> Iterator[tuple[str, list[Block]]]:
    above: list[Block] = []
    body: list[Block] = []
    for block in (*map(_tidied, blocks), Block("", heading_level=1)):
        if not block.heading_level or len(block.text) > _LONGEST_HEADING:
            body.append(block)
            continue
        if not body and above and (block.heading_level <= above[-1].heading_level or not block.text):
            body = [above.pop()]  # A heading with nothing under it says something itself: "Closed on Monday".
        yield " › ".join(each.text for each in above), body
        above, body = [*(each for each in above if each.heading_level < block.heading_level), block], []


def _tidied(block: Block) -> Block:
    lines = unicodedata.normalize("NFC", _UNPRINTABLE.sub("", block.text)).splitlines()
    return replace(block, text="\n".join(" ".join(line.split()) for line in lines if line.strip()))


def _continues(passage: Passage, text: str, block: Block) -> bool:
    length = len(passage.text) + len(text)
    if passage.page != block.page:
        return False
    if passage.text.endswith(("?", ":")) and length < _KEPT_WHOLE:
        return True
    if text.partition("\n")[0].endswith("?") or text.startswith("¿"):  # The next question of a list of them.
        return False
    return length < LONGEST and (
        len(passage.text) < _STANDS_ALONE or (block.is_item and length < _LONGEST_LIST)
    )


def _pieces(text: str) -> Iterator[str]:
    """A long paragraph in pieces of like size, cut between sentences."""
    if len(text) <= _KEPT_WHOLE:
        yield from filter(None, [text])
        return
    target, piece = len(text) / math.ceil(len(text) / LONGEST), ""
    for sentence in sentences_of(text):
        for part in textwrap.wrap(sentence, LONGEST):
            if piece and (len(piece) >= target or len(piece) + len(part) >= LONGEST):
                yield piece
                piece = ""
            piece = f"{piece} {part}".lstrip()
    yield piece
