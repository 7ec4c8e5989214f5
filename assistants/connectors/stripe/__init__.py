"""Payments through Stripe Checkout."""

from collections.abc import Iterator
from typing import Literal

from pydantic import Field

from assistants.connectors.connector import Connection, Connector
from assistants.connectors.paying.provider import ProviderSettings, problems_of
from assistants.connectors.paying.refunding import payments_refund
from assistants.connectors.stripe.client import UNCLEAR_CURRENCIES, Stripe
from gateway.assistant import Assistant
from gateway.language import Phrase
from gateway.settings import BaseUrl, Filled, Problem, Token

TEST_KEY = Phrase(
    "This is a test key: orders are marked as paid, and no money moves.",
    "Es una clave de prueba: los pedidos figuran como pagados y no se mueve dinero.",
    "É uma chave de teste: os pedidos constam como pagos e nenhum dinheiro é movimentado.",
)


class StripeSettings(ProviderSettings):
    connector: Literal["stripe"] = Field(description="Takes payments through Stripe Checkout.")
    secret_key: Token = Field(description="A secret or restricted API key.")
    webhook_secret: Token = Field(description="The signing secret of the webhook endpoint.")
    label: Filled = Field("Stripe", description="What follows “Pay with” on the button.")
    api_url: BaseUrl = Field("https://api.stripe.com", description="The provider's origin.")

    def provider(self, assistant: Assistant) -> Stripe:
        return Stripe(assistant, self.api_url, self.secret_key, self.webhook_secret)


async def _check(connection: Connection[StripeSettings]) -> Phrase | None:
    await connection.settings.provider(connection.assistant).check()
    is_test = "_test_" in connection.settings.secret_key.get_secret_value()
    return TEST_KEY if is_test else None


def _problems(connection: Connection[StripeSettings]) -> Iterator[Problem]:
    is_clear = connection.assistant.settings.currency not in UNCLEAR_CURRENCIES
    return problems_of(connection.name, connection.assistant, takes_currency=is_clear)


CONNECTOR = Connector(
    "stripe",
    "Takes payments for orders and balances through Stripe Checkout, and refunds them.",
    StripeSettings,
    health=_check,
    declared=_problems,
    shared=[payments_refund],
)
