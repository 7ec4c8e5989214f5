"""Stored turns: the steps of one that is running, and what later ones remember of it."""

from dataclasses import dataclass, field

import sqlalchemy as sa

from gateway.capability.context import ModelContext
from gateway.conversations.records import Conversation, conversations
from gateway.db import Db, Row, ours
from gateway.store.schema import Json, belongs_to, index, optional, required, table

# The window moves ten turns at a time, so that nine turns in ten repeat a prefix that the model has cached.
WINDOW_STEP = 10
MOST_CHARACTERS = 150_000
FOREIGN_STAYS_TURNS = 3

turns = table(
    "turns",
    "trn",
    belongs_to("conversation_id", conversations),
    required("number", sa.Integer),
    required("through_seq", sa.Integer),
    required("policy", sa.Text),
    optional("steps", Json),  # Only while it runs.
    optional("memory", sa.Text),
    optional("own_words", sa.Text),  # Takes the place of `memory` once its foreign text has to leave.
    optional("foreign_source", sa.Text),
    optional("foreign_turn", sa.Integer),
    optional("names", Json),
    optional("model", sa.Text),
    *(
        optional(name, sa.Integer)
        for name in ("input_tokens", "cache_read_tokens", "cache_write_tokens", "output_tokens")
    ),
    index("conversation_id", "number", unique=True),
    index("assistant", "created_at"),
)

_READ = (
    "id",
    "number",
    "through_seq",
    "policy",
    "steps",
    "memory",
    "own_words",
    "foreign_source",
    "foreign_turn",
    "names",
)
_SINCE = (
    sa.select(*(turns.c[name] for name in _READ))
    .where(ours(turns), turns.c.conversation_id == sa.bindparam("conversation_id"))
    .where(turns.c.number > sa.bindparam("since"))
    .order_by(turns.c.number)
)


@dataclass(slots=True)
class History:
    context: ModelContext
    # One for each whole turn, so no trim can split a tool pair.
    memories: list[str] = field(default_factory=list)
    foreign_turn: int | None = None  # When foreign text last came in, while it stays.
    unfinished: Row | None = None


def load(db: Db, conversation: Conversation) -> History:
    history = History(ModelContext(conversation.id))
    since = max(conversation.turns // WINDOW_STEP - 1, 0) * WINDOW_STEP
    rows = list(db.all(_SINCE, conversation_id=conversation.id, since=since))
    if rows and rows[-1].number > conversation.turns:
        history.unfinished = rows.pop()

    room = MOST_CHARACTERS
    for row in reversed(rows):
        has_left = (
            row.foreign_turn is not None and conversation.turns + 1 - row.foreign_turn > FOREIGN_STAYS_TURNS
        )
        memory = row.own_words if has_left else row.memory
        room -= len(memory or "")
        if room < 0 or row.policy != db.assistant.policy_digest:
            break
        if memory:
            history.memories.append(memory)
        if not has_left:
            _recall(history, row)
    history.memories.reverse()
    if history.unfinished:
        _recall(history, history.unfinished)
    return history


def _recall(history: History, row: Row) -> None:
    history.context.names.update(row.names or {})
    if row.foreign_turn and row.foreign_turn > (history.foreign_turn or 0):
        history.foreign_turn, history.context.foreign = row.foreign_turn, row.foreign_source
