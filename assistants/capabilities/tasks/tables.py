"""A task is something for the team to do. A request is a task that a customer left, and can follow."""

import sqlalchemy as sa

from gateway.store.schema import Instant, index, optional, required, table

tasks = table(
    "tasks",
    "tsk",
    required("subject", sa.Text),
    required("subject_author", sa.Text),
    optional("details", sa.Text),
    optional("details_author", sa.Text),
    optional("reply", sa.Text),
    optional("reply_author", sa.Text),
    required("status", sa.Text),
    required("is_request", sa.Boolean),
    optional("contact_id", sa.Text),
    optional("assignee_id", sa.Text),
    optional("due_at", Instant),
    index("assistant", "status", "created_at"),
    index("contact_id", where="contact_id IS NOT NULL"),
)
