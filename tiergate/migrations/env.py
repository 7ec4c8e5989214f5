"""Alembic's entry point. The caller brings the connection and its transaction."""

from typing import Any, Literal

import sqlalchemy as sa
from alembic import context

from gateway.store.schema import metadata


def _plain_type(kind: str, item: Any, _: object) -> str | Literal[False]:
    """A migration names only SQL types, so that it keeps working whatever becomes of ours."""
    return f"sa.{item.impl!r}" if kind == "type" and isinstance(item, sa.TypeDecorator) else False


context.configure(
    connection=context.config.attributes["connection"],
    target_metadata=metadata,
    render_item=_plain_type,
)
context.run_migrations()
