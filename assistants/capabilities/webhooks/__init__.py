"""Events, sent to the business's own systems in the Standard Webhooks format."""

from assistants.capabilities.webhooks import delivery
from assistants.capabilities.webhooks.contact_data import CONTACT_DATA
from assistants.capabilities.webhooks.log import webhooks_deliveries, webhooks_redeliver
from assistants.capabilities.webhooks.settings import WEBHOOKS, check
from gateway.language import Phrase
from gateway.parts import Part

PART = Part(
    "webhooks",
    capabilities=[webhooks_deliveries, webhooks_redeliver],
    sections=[WEBHOOKS],
    check=check,
    jobs=[delivery.DELIVER, delivery.PRUNE],
    listeners=delivery.listeners,
    contact_data=CONTACT_DATA,
    labels={"whd": delivery.label},
    words={
        "deliveries": Phrase("Deliveries", "Envíos", "Envios"),
        "delivered": Phrase("Delivered", "Entregado", "Entregue"),
        "webhooks": Phrase("Webhooks", "Webhooks", "Webhooks"),
        "endpoint": Phrase("Endpoint", "Destino", "Destino"),
        "event": Phrase("Event", "Evento", "Evento"),
        "tries": Phrase("Tries", "Intentos", "Tentativas"),
        "last_answer": Phrase("Last answer", "Última respuesta", "Última resposta"),
        "next_try_at": Phrase("Next try", "Próximo intento", "Próxima tentativa"),
    },
)
