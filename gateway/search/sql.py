"""The index's statements.

Each goes from a list, passed as JSON, straight to whole keys, in a form that leaves the planner no other way:
just after an import, PostgreSQL's statistics would lead it to scan. Postings come back as text, which is several
times faster than rows.
"""

from sqlalchemy import text

from gateway.db import Db
from gateway.store.bulk import each_of

WEIGHT_BITS = 10  # A posting travels as one integer: its entry's id, and then its weight.
_LAST_CHARACTER = "\U0010ffff"
_OURS = "assistant = :tenant AND kind = :kind"
_VISIBLE = f"{_OURS} AND floor <= :tier"


class Statements:
    def __init__(self, *, is_postgres: bool) -> None:
        item = "(CAST(value AS json) ->> {})" if is_postgres else "json_extract(value, '$[{}]')"
        join = "array_to_string(array_agg({}), ',')" if is_postgres else "group_concat({})"
        terms, keys, ids, rows = (each_of(name, is_postgres) for name in ("terms", "keys", "ids", "rows"))
        packed = f"{join.format('entry_id')} || '],[' || {join.format('weight')}"
        postings = f"SELECT entry_id, weight FROM search_postings WHERE {_VISIBLE}"

        def delete(table: str, row: str, condition: str, source: str) -> str:
            found = f"SELECT (SELECT {row} FROM {table} WHERE {_OURS} AND {condition}) FROM {source}"
            return f"DELETE FROM {table} WHERE {row} " + (
                f"= ANY(ARRAY({found}))" if is_postgres else f"IN ({found})"
            )

        self.by_terms = text(
            f"SELECT value, (SELECT {packed} FROM ({postings} AND term = value LIMIT :limit) AS found) FROM {terms}"
            f" WHERE (SELECT 1 FROM search_postings WHERE {_VISIBLE} AND term = value LIMIT 1) = 1"
        )
        longer = f"term > value AND term < value || '{_LAST_CHARACTER}'"
        self.by_prefixes = text(
            f"SELECT value, (SELECT {packed} FROM ({postings} AND {longer} LIMIT :limit) AS found) FROM {terms}"
        )
        self.among = text(
            f"SELECT {join.format('coalesce(weight, 0)')} FROM (SELECT (SELECT weight FROM search_postings"
            f" WHERE {_VISIBLE} AND term = :term AND entry_id = CAST(value AS bigint)) AS weight FROM {ids}) AS found"
        )
        self.size = text(
            f"SELECT count(*) FROM (SELECT 1 FROM search_entries WHERE {_VISIBLE} ORDER BY key LIMIT :limit) AS counted"
        )
        self.keys = text(
            f"SELECT (SELECT e.key FROM search_entries e WHERE e.id = CAST(value AS bigint)) FROM {ids}"
        )
        self.insert_new_entries = text(
            "INSERT INTO search_entries (assistant, kind, key, floor, terms)"
            f" SELECT :tenant, :kind, {item.format(0)}, CAST({item.format(1)} AS smallint), {item.format(2)}"
            f" FROM {rows} WHERE true ON CONFLICT DO NOTHING RETURNING id, key"
        )
        posting = "CAST(p.value AS bigint)"
        by_term = (
            "json_each(CAST(:rows AS json)) AS t, json_array_elements_text(t.value) AS p,"
            f" LATERAL (SELECT id, floor FROM search_entries WHERE id = {posting} >> {WEIGHT_BITS} LIMIT 1) AS e"
            if is_postgres
            else "json_each(:rows) AS t CROSS JOIN json_each(t.value) AS p"
            f" CROSS JOIN search_entries AS e WHERE e.id = {posting} >> {WEIGHT_BITS}"
        )
        self.insert_postings = text(
            "INSERT INTO search_postings (assistant, kind, term, entry_id, floor, weight)"
            f" SELECT :tenant, :kind, t.key, e.id, e.floor, {posting} & {2**WEIGHT_BITS - 1} FROM {by_term}"
        )
        self.delete_entries = text(
            delete("search_entries", "id", "key = value", keys) + " RETURNING id, terms"
        )
        term, entry_id = item.format(0), f"CAST({item.format(1)} AS bigint)"
        # Without the cast SQLite takes the whole row for text, and reads every posting of each term.
        self.delete_postings = text(
            delete("search_postings", "ctid", f"term = {term} AND entry_id = {entry_id}", rows)
            if is_postgres
            else "DELETE FROM search_postings WHERE (assistant, kind, term, entry_id)"
            f" IN (SELECT CAST(:tenant AS text), :kind, {term}, {entry_id} FROM {rows})"
        )


_SQLITE, _POSTGRES = Statements(is_postgres=False), Statements(is_postgres=True)


def of(db: Db) -> Statements:
    return _POSTGRES if db.is_postgres else _SQLITE
