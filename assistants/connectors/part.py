"""What assembly collects. It is apart from `__init__`, which every connector's import would run."""

from assistants.connectors import registry
from assistants.connectors.health import connections_list
from assistants.connectors.joining import CHOICE
from gateway.language import Phrase
from gateway.parts import Part

PART = Part(
    "connections",
    sections=[registry.CONNECTIONS],
    capabilities=[connections_list],
    configured=registry.configured,
    check=registry.check,
    lifespan=registry.lifespan,
    words={
        CHOICE: Phrase("Connection", "Conexión", "Conexão"),
        "connections": Phrase("Connections", "Conexiones", "Conexões"),
        "connector": Phrase("Connector", "Conector", "Conector"),
        "capabilities": Phrase("Capabilities", "Capacidades", "Capacidades"),
        "detail": Phrase("Detail", "Detalle", "Detalhe"),
        "milliseconds": Phrase("Milliseconds", "Milisegundos", "Milissegundos"),
        "up": Phrase("Working", "Funciona", "Funcionando"),
        "needs_attention": Phrase("Needs attention", "Necesita atención", "Precisa de atenção"),
        "down": Phrase("Not working", "No funciona", "Fora do ar"),
        "is_cut_short": Phrase("There is more", "Hay más", "Há mais"),
    },
)
