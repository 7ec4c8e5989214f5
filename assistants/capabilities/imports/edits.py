"""Changes to stored rows, in a form that can be taken back."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import Any

import sqlalchemy as sa

from gateway.db import Db, Row, ours
from gateway.store.bulk import among
from gateway.store.schema import metadata

Edit = dict[str, Sequence[Any]]  # By column: the value before, and the value after.
Edits = dict[str, Edit]  # By row id.


def between(row: Row, values: Mapping[str, Any]) -> Edit:
    stored = row._mapping
    return {name: (stored[name], value) for name, value in values.items() if stored[name] != value}


def new_values(edit: Edit) -> dict[str, Any]:
    return {name: after for name, (_, after) in edit.items()}


def apply(db: Db, table: sa.Table, edits: Edits, /, **alike: Any) -> None:
    db.update_many(table, {id: new_values(edit) | alike for id, edit in edits.items()})


def revert(db: Db, table: sa.Table, edits: Edits) -> list[Row]:
    """A value that someone has changed since stays. Returns the rows that are still there, as they were found."""
    rows = locked(db, table, edits)
    db.update_many(table, {row.id: _earlier(row, edits[row.id]) for row in rows})
    return rows


def _earlier(row: Row, edit: Edit) -> dict[str, Any]:
    """A name or a code and its key stay together."""
    changed = {name.removesuffix("_key") for name, (_, after) in edit.items() if getattr(row, name) != after}
    return {name: before for name, (before, _) in edit.items() if name.removesuffix("_key") not in changed}


def unnamed(db: Db, column: str, ids: set[str], *, apart_from: Collection[sa.Table] = ()) -> set[str]:
    """Those that no table has in a column of that name."""
    for table in metadata.tables.values():
        if ids and column in table.c and table not in apart_from:
            naming = sa.select(table.c[column]).where(ours(table), among(table.c[column], "ids"))
            ids = ids - {id for (id,) in db.all(naming, ids=ids)}
    return ids


def locked(db: Db, table: sa.Table, ids: Iterable[str]) -> list[Row]:
    query = db.select(table, among(table.c.id, "ids")).order_by(table.c.id).with_for_update()
    return list(db.all(query, ids=list(ids)))


def delete(db: Db, table: sa.Table, ids: Iterable[str]) -> None:
    if doomed := list(ids):
        db.run(sa.delete(table).where(ours(table), among(table.c.id, "ids")), ids=doomed)
