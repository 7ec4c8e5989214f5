"""Postings on their way to the index."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

import orjson

from gateway.db import Db
from gateway.search import sql, tables

_PIECE = 500  # Postings.


class Piece(NamedTuple):
    kind: str
    terms: dict[str, list[int]]


class Backlog:
    """An import's postings, kept to its end.

    Written batch by batch, they would touch most pages of the index each time. In order, they touch each once.
    """

    def __init__(self) -> None:
        self._kinds: dict[str, dict[str, list[int]]] = defaultdict(lambda: defaultdict(list))

    def add(self, kind: str, weights: Mapping[int, Mapping[str, int]]) -> None:
        _file(self._kinds[kind], weights)

    def pieces(self) -> list[Piece]:
        return [Piece(kind, each) for kind, terms in self._kinds.items() for each in _in_pieces(terms)]


def write(db: Db, kind: str, weights: Mapping[int, Mapping[str, int]]) -> None:
    """Takes the weights of each entry's terms, by its id."""
    terms: dict[str, list[int]] = defaultdict(list)
    _file(terms, weights)
    write_pieces(db, [Piece(kind, terms)] if terms else [])


def write_pieces(db: Db, pieces: Sequence[Piece]) -> None:
    """Postings of an entry that has been removed or replaced meanwhile are left out."""
    for kind, terms in pieces:
        db.all(sql.of(db).insert_postings, kind=kind, rows=orjson.dumps(terms).decode())
    db.note_growth(tables.postings, sum(len(each) for piece in pieces for each in piece.terms.values()))


def _file(terms: dict[str, list[int]], weights: Mapping[int, Mapping[str, int]]) -> None:
    for id, of_entry in weights.items():
        packed = id << sql.WEIGHT_BITS
        for term, weight in of_entry.items():
            terms[term].append(packed | weight)


def _in_pieces(terms: Mapping[str, list[int]]) -> Iterator[dict[str, list[int]]]:
    piece: dict[str, list[int]] = {}
    room = _PIECE
    for term in _in_order(terms):
        postings, done = terms[term], 0
        while len(postings) - done >= room:
            yield piece | {term: postings[done : done + room]}
            piece, done, room = {}, done + room, _PIECE
        if rest := postings[done:]:
            piece[term] = rest
            room -= len(rest)
    if piece:
        yield piece


def _in_order(terms: Iterable[str]) -> Iterator[str]:
    """One sort of them all would keep Python's lock from the event loop for too long."""
    by_start = defaultdict(list)
    for term in terms:
        by_start[term[:2]].append(term)
    for start in sorted(by_start):
        yield from sorted(by_start[start])
