"""Documents, their passages, uploads that wait for a yes, and unanswered questions."""

import sqlalchemy as sa

from gateway.conversations.records import conversations
from gateway.store.schema import Instant, Json, TierName, belongs_to, index, optional, required, table

KIND = "passage"  # In the search index.

documents = table(
    "knowledge_documents",
    "doc",
    required("name", sa.Text),  # What an answer calls its source.
    required("path", sa.Text),  # Where it came from. A file from the same place replaces it.
    required("floor", TierName),
    required("digest", sa.Text),
    required("passages", sa.Integer),
    required("updated_at", Instant),
    index("assistant", "path"),
    index("assistant", "digest"),
)

passages = table(
    "knowledge_passages",
    "psg",
    belongs_to("document_id", documents),
    required("position", sa.Integer),
    required("heading", sa.Text),
    required("text", sa.Text),
    optional("page", sa.Integer),
    optional("model", sa.Text),  # The one that made `vector`.
    optional("vector", sa.LargeBinary),
    index("document_id", "position"),
)

uploads = table(
    "knowledge_uploads",
    "upl",
    required("name", sa.Text),
    required("digest", sa.Text),
    required("passages", Json),
)

questions = table(
    "knowledge_questions",
    "qst",
    required("text", sa.Text),
    required("topic", sa.Text),  # The same for two wordings of one question.
    required("asker", sa.Text),  # A conversation, or a speaker outside any. Each counts once.
    required("author", sa.Text),
    required("tier", TierName),
    optional("conversation_id", sa.Text, sa.ForeignKey(conversations.c.id, ondelete="CASCADE")),
    index("assistant", "topic", "asker", unique=True),
    index("conversation_id"),
)
