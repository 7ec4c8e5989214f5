from assistants.capabilities.reports.activity import (
    reports_bookings,
    reports_conversations,
    reports_handoffs,
    reports_leads,
)
from assistants.capabilities.reports.sales import reports_best_sellers, reports_sales
from assistants.capabilities.reports.spending import reports_spend
from assistants.capabilities.reports.usage import ROLL_UP
from gateway.language import Phrase
from gateway.parts import Part

PART = Part(
    "reports",
    capabilities=[
        reports_sales,
        reports_best_sellers,
        reports_bookings,
        reports_leads,
        reports_conversations,
        reports_handoffs,
        reports_spend,
    ],
    jobs=[ROLL_UP],
    words={
        "reports": Phrase("Reports", "Informes", "Relatórios"),
        "accepted": Phrase("Accepted", "Aceptados", "Aceitos"),
        "bookings": Phrase("Bookings", "Reservas", "Reservas"),
        "bought_or_booked": Phrase("Bought or booked", "Compraron o reservaron", "Compraram ou reservaram"),
        "breakdown": Phrase("Breakdown", "Desglose", "Detalhamento"),
        "cache_read_tokens": Phrase(
            "Tokens read from the cache", "Tokens leídos de la caché", "Tokens lidos do cache"
        ),
        "cache_write_tokens": Phrase(
            "Tokens cached", "Tokens guardados en caché", "Tokens gravados no cache"
        ),
        "channels": Phrase("Channels", "Canales", "Canais"),
        "collected": Phrase("Collected", "Cobrado", "Recebido"),
        "daily": Phrase("Day by day", "Día por día", "Dia a dia"),
        "handoffs": Phrase("Handoffs", "Derivaciones", "Transferências"),
        "input_tokens": Phrase("Input tokens", "Tokens de entrada", "Tokens de entrada"),
        "leads": Phrase("Leads", "Interesados", "Interessados"),
        "methods": Phrase("By method", "Por medio de pago", "Por forma de pagamento"),
        "models": Phrase("Models", "Modelos", "Modelos"),
        "output_tokens": Phrase("Output tokens", "Tokens de salida", "Tokens de saída"),
        "owed_now": Phrase("Owed now", "Por cobrar hoy", "A receber hoje"),
        "sales": Phrase("Sales", "Ventas", "Vendas"),
        "top_products": Phrase("Best sellers", "Más vendidos", "Mais vendidos"),
        "turns": Phrase("Turns", "Turnos", "Turnos"),
        "unpriced_models": Phrase(
            "Models with no known price", "Modelos sin precio conocido", "Modelos sem preço conhecido"
        ),
        "waiting_now": Phrase("Waiting for a person", "Esperan a una persona", "Esperando uma pessoa"),
    },
)
