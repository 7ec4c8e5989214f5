"""Shortcuts that the WhatsApp tests share."""

import io
from datetime import timedelta

import pytest
import time_machine
from PIL import Image

from gateway import outbox
from gateway.clock import now
from gateway.conversations import records
from gateway.identity import contacts
from tests.shop import eventually
from tiergate.testing.doubles.meta import FakeMeta
from tiergate.testing.doubles.twilio import FakeTwilio

CUSTOMER = "+12025550123"
TEMPLATE = "From {{1}}: {{2}} Reply to go on."

only_meta = pytest.mark.parametrize("provider", [FakeMeta], indirect=True)
only_twilio = pytest.mark.parametrize("provider", [FakeTwilio], indirect=True)


def later(**delta):
    return time_machine.travel(now() + timedelta(**delta))


def photo():
    content = io.BytesIO()
    Image.new("RGB", (8, 8), "red").save(content, "JPEG")
    return content.getvalue()


def rows(shop, table):
    return shop.assistant.read(lambda db: db.all(db.select(table).order_by(table.c.created_at)))


def conversation(shop, address=CUSTOMER):
    return shop.assistant.read(records.at_address, "whatsapp", address)


async def tier_of(shop, handset):
    """The tier that the model is told, for a message from this handset."""
    await handset.ask("Hello")
    return shop.model.requests[-1].text.partition("Speaker: ")[2].split()[0]


def add_contact(shop, value=CUSTOMER, kind="phone"):
    def add(db):
        id = contacts.create(db, "Carla", "staff", is_lead=False)
        contacts.identify(db, id, kind, value)
        return id

    return shop.assistant.write(add)


async def post(shop, text, author="staff", **data):
    def write(db):
        opened = records.at_address(db, "whatsapp", CUSTOMER, lock=True)
        return records.post(db, opened, records.Draft(author, text, data))[0]

    return await shop.assistant.write(write)


async def delivery(shop, message, state):
    """Waits until a message's delivery is in this state."""

    async def reached():
        found = (await shop.assistant.read(outbox.deliveries, message.conversation_id))[message.id]
        return found.state == state and found

    return await eventually(reached)
