"""Random ids and short digests."""

import hashlib
import re
import secrets

import orjson

RECORD_ID = re.compile(r"([a-z]+)_[0-9a-f]{16}")


def new_id(prefix: str) -> str:
    """An id such as `ct_3f9a1c07b2e45d68`. The prefix says what kind of record it names."""
    return f"{prefix}_{secrets.token_hex(8)}"


def new_ids(prefix: str, count: int) -> list[str]:
    """Ids for rows that are written together. They begin alike and ascend, so they share the pages of an index."""
    start, rest = f"{prefix}_{secrets.token_hex(2)}", secrets.token_hex(6 * count)
    return sorted(start + rest[at : at + 12] for at in range(0, len(rest), 12))


def digest(*values: object, size: int = 12) -> str:
    """A stable fingerprint of JSON-like values."""
    encoded = orjson.dumps(values, default=str, option=orjson.OPT_SORT_KEYS)
    return hashlib.blake2b(encoded, digest_size=size).hexdigest()
