"""Writing the index, inside the caller's transaction."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import partial

from gateway.db import Db
from gateway.policy import Tier
from gateway.search import postings, sql, tables
from gateway.search.tables import RANK
from gateway.search.words import STOP_WORDS, likeliest_language, phone_term, stem, words_of
from gateway.store.bulk import listed

# BM25's usual constants. Weights are fixed when an entry is written, so a field's length is compared
# with a typical one and not with the average of the moment.
_K1, _B = 1.2, 0.75
_TYPICAL_TITLE_WORDS, _TYPICAL_TEXT_WORDS = 4, 60
_TITLE_WEIGHT, _LABEL_WEIGHT, _TEXT_WEIGHT = 300, 180, 100

Weights = dict[str, int]  # By term.


@dataclass(frozen=True, slots=True)
class Entry:
    """What one record can be found by."""

    key: str
    floor: Tier
    title: str = ""  # a name: counts most, and is found by the first letters of its words
    labels: Sequence[str] = ()  # emails, codes, tags: found like a title
    phones: Sequence[str] = ()  # found by their last digits, however they are typed
    text: str = ""  # prose: found by the stems of its words


def put(db: Db, kind: str, entry: Entry) -> None:
    """Add the entry, or replace the one with its key."""
    put_many(db, kind, [entry])


def put_many(db: Db, kind: str, entries: Iterable[Entry]) -> None:
    language = db.assistant.settings.language
    pending = {entry.key: (RANK[entry.floor], _weights(entry, language)) for entry in entries}
    new = _insert_new(db, kind, pending)
    db.note_growth(tables.entries, len(new))
    if db.backlog:
        db.after_commit(partial(db.backlog.add, kind, new))
    else:
        postings.write(db, kind, new)
    while pending:
        remove(db, kind, *pending)  # They were there already, or another transaction just put them.
        postings.write(db, kind, _insert_new(db, kind, pending))


def remove(db: Db, kind: str, *keys: str) -> None:
    """Forget these keys. No word of theirs stays behind."""
    if keys:
        removed = db.all(sql.of(db).delete_entries, kind=kind, keys=listed(keys))
        if rows := [(term, id) for id, terms in removed for term in terms.split()]:
            db.run(sql.of(db).delete_postings, kind=kind, rows=listed(rows))


def _insert_new(db: Db, kind: str, pending: dict[str, tuple[int, Weights]]) -> dict[int, Weights]:
    """Takes those whose key is free out of `pending`, and returns them by their new ids."""
    rows = listed((key, floor, " ".join(terms)) for key, (floor, terms) in pending.items())
    return {
        id: pending.pop(key)[1] for id, key in db.all(sql.of(db).insert_new_entries, kind=kind, rows=rows)
    }


def _weights(entry: Entry, usual_language: str) -> Weights:
    weights = dict.fromkeys(words_of(" ".join(entry.labels)), _LABEL_WEIGHT)
    for phone in entry.phones:
        weights[phone_term(phone)] = _LABEL_WEIGHT
    weights |= _bm25(words_of(entry.title), _TYPICAL_TITLE_WORDS, _TITLE_WEIGHT)
    if entry.text:
        words = words_of(entry.text)
        language = likeliest_language(words, usual_language)
        stems = [stem(word, language) for word in words if word not in STOP_WORDS[language]]
        for term, weight in _bm25(stems, _TYPICAL_TEXT_WORDS, _TEXT_WEIGHT).items():
            if weight > weights.setdefault(term, 1):
                weights[term] = weight
    return weights


def _bm25(terms: list[str], typical_length: int, weight: int) -> Weights:
    damping = _K1 * (1 - _B + _B * len(terms) / typical_length)
    weights = dict.fromkeys(terms, int(weight * (_K1 + 1) / (1 + damping)))
    if len(weights) < len(terms):
        weights = {term: int(weight * n * (_K1 + 1) / (n + damping)) for term, n in Counter(terms).items()}
    return weights
