"""Where bookings, and everything that decides when one can be made, are kept."""

from typing import Literal

import sqlalchemy as sa

from gateway.identity.contacts import contacts
from gateway.store.schema import Instant, Json, belongs_to, index, optional, required, table

Status = Literal["booked", "completed", "no_show", "cancelled"]

rules = table(
    "appointment_rules",
    "rul",
    required("hours", Json),  # By weekday, as `hours.read_spans` reads them. Empty until someone sets them.
    required("notice_minutes", sa.Integer),
    required("horizon_days", sa.Integer),
    required("step_minutes", sa.Integer),
    required("change_notice_hours", sa.Integer),
    required("reminder_hours", sa.Integer),
    index("assistant", unique=True),
)

services = table(
    "appointment_services",
    "svc",
    required("name", sa.Text),
    required("description", sa.Text),
    required("minutes", sa.Integer),
    required("buffer_minutes", sa.Integer),
    optional("price", sa.BigInteger),
    required("is_charged", sa.Boolean),  # Booking it adds its price to what the customer owes.
    required("resource_ids", Json),  # Empty: any of them.
    required("room_ids", Json),  # It also takes one of these, if there are any.
    required("is_public", sa.Boolean),
    required("is_active", sa.Boolean),
    index("assistant"),
)

resources = table(
    "appointment_resources",
    "rsc",
    required("name", sa.Text),
    required("is_room", sa.Boolean),
    required("hours", Json),  # Only the weekdays on which they differ from the business's.
    required("is_active", sa.Boolean),
    index("assistant"),
)

closures = table(
    "appointment_closures",
    "clo",
    optional("resource_id", sa.Text, sa.ForeignKey(resources.c.id)),  # None: the whole business.
    required("name", sa.Text),
    required("name_author", sa.Text),
    required("first_day", sa.Date),
    required("last_day", sa.Date),
    required("hours", sa.Text),  # Empty: all day.
    required("is_yearly", sa.Boolean),
    index("assistant", "last_day"),
)

appointments = table(
    "appointments",
    "apt",
    required("service_id", sa.Text, sa.ForeignKey(services.c.id)),
    optional("resource_id", sa.Text, sa.ForeignKey(resources.c.id)),  # None while the business has none.
    required("is_resource_chosen", sa.Boolean),  # If not, a move may give it another.
    optional("room_id", sa.Text, sa.ForeignKey(resources.c.id)),  # Taken as well, if its service needs one.
    optional("contact_id", sa.Text, sa.ForeignKey(contacts.c.id, ondelete="SET NULL")),
    required("starts_at", Instant),
    required("ends_at", Instant),
    required("busy_until", Instant),  # The end, and the buffer after it.
    required("status", sa.Text),
    required("is_unverified", sa.Boolean),  # Made by someone who proved neither a phone nor an account.
    optional("for_name", sa.Text),
    optional("for_name_author", sa.Text),
    optional("note", sa.Text),
    optional("note_author", sa.Text),
    optional("staff_note", sa.Text),
    optional("staff_note_author", sa.Text),
    optional("price", sa.BigInteger),
    optional("conversation_id", sa.Text),  # Where a customer made it.
    optional("language", sa.Text),  # And in which language.
    optional("unreminded_since", Instant),  # When it got its time, until a reminder is no longer due.
    required("moves", sa.Integer, default=0),  # By the customer.
    optional("import_key", sa.Text),
    required("revision", sa.Integer, default=0),
    required("updated_at", Instant),
    index("assistant", "starts_at", "status", "service_id", "resource_id"),  # The report reads it alone.
    index("contact_id", "starts_at", "status"),
    index("assistant", "import_key", unique=True, where="import_key IS NOT NULL"),
    index("assistant", "created_at", where="is_unverified"),
)

calendars = table(
    "appointment_calendars",
    "cal",
    optional("resource_id", sa.Text, sa.ForeignKey(resources.c.id)),  # None: it keeps everyone busy.
    optional("url", sa.Text),  # None for one that the config names, whose address stays there.
    optional("config_key", sa.Text),
    required("host", sa.Text),
    optional("fetched_at", Instant),
    required("failures", sa.Integer),  # In a row.
    optional("fault", sa.Text),
    index("assistant", "config_key", unique=True),
)

busy_times = table(
    "appointment_busy_times",
    "bsy",
    belongs_to("calendar_id", calendars),
    required("starts_at", Instant),
    required("ends_at", Instant),
    index("calendar_id", "ends_at"),
)

feeds = table(
    "appointment_feeds",
    "fed",
    optional("resource_id", sa.Text, sa.ForeignKey(resources.c.id)),
    required("member_id", sa.Text),
    required("standing", sa.Text),  # It works only while its maker has the rights they had then.
    required("secret_digest", sa.Text),
    index("assistant", "secret_digest", unique=True),
)
