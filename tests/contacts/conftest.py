import pytest

from tests.contacts.people import mail_server
from tiergate.testing.doubles.twilio import FakeTwilio


@pytest.fixture
async def twilio():
    async with FakeTwilio() as double:
        yield double


@pytest.fixture
async def mailbox():
    async with mail_server() as server:
        yield server
