import pytest

from tests.providers.till import open_till
from tiergate.testing.doubles.mercadopago import FakeMercadoPago
from tiergate.testing.doubles.stripe import FakeStripe


@pytest.fixture(autouse=True)
def short_pauses(monkeypatch):
    monkeypatch.setattr("assistants.connectors.paying.api.PAUSES", (0, 0))


@pytest.fixture
async def stripe():
    async with FakeStripe() as double:
        yield double
    assert double.rejected == []


@pytest.fixture
async def mercadopago():
    async with FakeMercadoPago() as double:
        yield double
    assert double.rejected == []


@pytest.fixture(params=["stripe", "mercadopago"])
def provider(request):
    return request.getfixturevalue(request.param)


@pytest.fixture
async def till(start, provider):
    return await open_till(start, provider)
