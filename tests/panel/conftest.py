from dataclasses import replace
from pathlib import Path

import pytest

from tests.core import world
from tiergate.testing.doubles.twilio import FakeTwilio

WORKSHOP = Path(world.__file__).with_name("workshop.py")
ROLES = {
    "manager": {"tier": "staff"},
    "receptionist": {"tier": "staff", "scopes": ["appointments:*", "conversations:*"]},
    "mechanic": {"tier": "staff", "scopes": ["repairs:*"]},
}


@pytest.fixture
async def twilio():
    async with FakeTwilio() as double:
        yield double


@pytest.fixture
def open_shop(start, twilio):
    """The shop with its workshop, three roles, WhatsApp, and refunds that wait for the owner."""
    world.reset()

    async def opened(**config):
        usual = {
            "whatsapp": twilio.settings | {"voice_model": None},
            "capabilities": [WORKSHOP],
            "roles": ROLES,
            "confirmations": {"escalate": {"repairs_refund": "owner"}},
        }
        shop = await start(**usual | config)
        shop.gateway.channels["whatsapp"] = replace(shop.gateway.channels["whatsapp"], pause=0.01)
        twilio.connect(shop.url, "shop")
        return shop

    return opened


@pytest.fixture
async def workshop(open_shop):
    return await open_shop()
