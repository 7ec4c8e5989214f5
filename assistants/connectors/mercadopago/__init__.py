"""Payments through Mercado Pago's Checkout Pro."""

from collections.abc import Iterator
from typing import Literal

from pydantic import Field

from assistants.connectors.connector import Connection, Connector, Unhealthy
from assistants.connectors.mercadopago.client import CURRENCY_OF_SITE, MercadoPago
from assistants.connectors.paying.provider import ProviderSettings, problems_of
from assistants.connectors.paying.refunding import payments_refund
from gateway.assistant import Assistant
from gateway.language import Phrase
from gateway.settings import BaseUrl, Filled, Problem, Token

OTHER_COUNTRY = Phrase(
    "The account is from a country that does not charge in {currency}.",
    "La cuenta es de un país que no cobra en {currency}.",
    "A conta é de um país que não cobra em {currency}.",
)


class MercadoPagoSettings(ProviderSettings):
    connector: Literal["mercadopago"] = Field(description="Takes payments through Checkout Pro.")
    access_token: Token = Field(description="The application's access token.")
    webhook_secret: Token = Field(description="The secret signature of the application's webhooks.")
    label: Filled = Field("Mercado Pago", description="What follows “Pay with” on the button.")
    api_url: BaseUrl = Field("https://api.mercadopago.com", description="The provider's origin.")

    def provider(self, assistant: Assistant) -> MercadoPago:
        return MercadoPago(assistant, self.api_url, self.access_token, self.webhook_secret)


async def _check(connection: Connection[MercadoPagoSettings]) -> None:
    ours = connection.assistant.settings.currency
    if await connection.settings.provider(connection.assistant).currency() != ours:
        raise Unhealthy(OTHER_COUNTRY.format(currency=ours))


def _problems(connection: Connection[MercadoPagoSettings]) -> Iterator[Problem]:
    is_local = connection.assistant.settings.currency in CURRENCY_OF_SITE.values()
    return problems_of(connection.name, connection.assistant, takes_currency=is_local)


CONNECTOR = Connector(
    "mercadopago",
    "Takes payments for orders and balances through Mercado Pago's Checkout Pro, and refunds them.",
    MercadoPagoSettings,
    health=_check,
    declared=_problems,
    shared=[payments_refund],
)
