"""Payments, refunds and payment links."""

from assistants.capabilities.payments import links, recording, settling
from gateway.language import Phrase
from gateway.parts import Part

PART = Part(
    "payments",
    capabilities=[
        links.my_payment_link,
        links.payments_create_link,
        recording.payments_list,
        recording.payments_get,
        recording.payments_record,
        recording.payments_refund,
        recording.payments_void,
    ],
    routes=links.ROUTES,
    events=[settling.CONFIRMED, settling.REFUNDED],
    contact_data=links.CONTACT_DATA,
    labels={"pay": recording.payment_label},
    words={
        "card": Phrase("Card", "Tarjeta", "Cartão"),
        "cash": Phrase("Cash", "Efectivo", "Dinheiro"),
        "method": Phrase("Method", "Medio de pago", "Forma de pagamento"),
        "payment_id": Phrase("Payment", "Pago", "Pagamento"),
        "reference": Phrase("Reference", "Referencia", "Referência"),
        "refunds": Phrase("Refunds", "Devoluciones", "Reembolsos"),
        "transfer": Phrase("Transfer", "Transferencia", "Transferência"),
    },
)
