"""How a customer is told to pay. It is in the config, so that no chat can change the bank account."""

from dataclasses import dataclass

from pydantic import Field

from assistants.connectors.connector import connections_of
from gateway import money
from gateway.assistant import Assistant
from gateway.language import Phrase
from gateway.settings import Section, Settings

HOW_TO_PAY = Phrase("How to pay", "Cómo pagar", "Como pagar")
_WE_WILL_TELL = Phrase(
    "We will get in touch to arrange the payment.",
    "Nos pondremos en contacto para coordinar el pago.",
    "Entraremos em contato para combinar o pagamento.",
)
_AMOUNT = Phrase("Amount to pay: {amount}", "Monto a pagar: {amount}", "Valor a pagar: {amount}")
_RECORDED_LATER = Phrase(
    "Your payment will show here once we have recorded it.",
    "Tu pago aparecerá aquí cuando lo hayamos registrado.",
    "Seu pagamento aparecerá aqui assim que o registrarmos.",
)
_PAY_WITH = Phrase("Pay with {label}", "Pagar con {label}", "Pagar com {label}")
_CONFIRMED_LATER = Phrase(
    "Your payment will show here once it is confirmed. If you have just paid, there is no need to pay again.",
    "Tu pago aparecerá aquí cuando se confirme. Si acabas de pagar, no hace falta pagar de nuevo.",
    "Seu pagamento aparecerá aqui assim que for confirmado. Se você acabou de pagar, não precisa pagar de novo.",
)


class TakesPayments(Settings):
    """A connection with such settings gets a button on every page that asks for money."""

    label: str


class PaymentSettings(Settings):
    instructions: str = Field(
        "",
        max_length=2000,
        description="How to pay, as customers read it: a bank account, an alias, a Pix key.",
    )
    link_days: int = Field(7, ge=1, le=365, description="How long a payment link works.")


PAYMENTS = Section("payments", PaymentSettings, PaymentSettings(), "How customers pay.")


@dataclass(frozen=True)
class HowToPay:
    """What `how_to_pay.html` shows."""

    title: Phrase
    amount: Phrase
    buttons: dict[str, Phrase]  # By address.
    instructions: Phrase | str
    afterwards: Phrase


def how_to_pay(assistant: Assistant, due: int, page_url: str) -> HowToPay:
    buttons = {
        f"{page_url}/with/{name}": _PAY_WITH.format(label=connection.settings.label)
        for name, connection in connections_of(assistant, TakesPayments).items()
    }
    return HowToPay(
        HOW_TO_PAY,
        _AMOUNT.format(amount=money.written(assistant, due)),
        buttons,
        assistant.section(PAYMENTS).instructions.strip() or ("" if buttons else _WE_WILL_TELL),
        _CONFIRMED_LATER if buttons else _RECORDED_LATER,
    )
