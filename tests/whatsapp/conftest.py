from dataclasses import replace
from pathlib import Path

import pytest

from tests.core import world
from tests.whatsapp.line import TEMPLATE
from tiergate.testing.doubles.meta import FakeMeta
from tiergate.testing.doubles.twilio import FakeTwilio

WORKSHOP = Path(world.__file__).with_name("workshop.py")


@pytest.fixture(params=[FakeTwilio, FakeMeta])
async def provider(request):
    async with request.param() as double:
        yield double


@pytest.fixture
def start(provider, start):
    """The shop, on the provider's number. Bursts end sooner than they really do, unless `pause` says so."""
    world.reset()

    async def connected(*, templates=(), whatsapp=None, pause=0.01, **config):
        approved = {purpose: provider.approve_template(TEMPLATE) for purpose in templates}
        settings = provider.settings | {"templates": approved, "voice_model": None} | (whatsapp or {})
        shop = await start(whatsapp=settings, capabilities=[WORKSHOP], **config)
        if pause:
            shop.gateway.channels["whatsapp"] = replace(shop.gateway.channels["whatsapp"], pause=pause)
        provider.connect(shop.url, "shop")
        return shop

    return connected
