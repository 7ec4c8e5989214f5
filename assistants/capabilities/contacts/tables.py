"""The contacts themselves are the gateway's. This domain adds only what it remembers of their past."""

import sqlalchemy as sa

from gateway.identity import contacts
from gateway.store.schema import belongs_to, index, required, table

# What a contact was once known under, so that an export or an erasure reaches that too.
origins = table(
    "contact_origins",
    "ori",
    belongs_to("contact_id", contacts.contacts),
    required("origin_id", sa.Text),  # A contact that was merged into it, or the conversation that left it.
    index("contact_id"),
)
