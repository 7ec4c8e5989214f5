"""What was done, what is in doubt, what waits for a yes, and what each member was told."""

from assistants.capabilities.oversight.attempts import attempt_label, attempts_list, attempts_resolve
from assistants.capabilities.oversight.audit_log import audit_list
from assistants.capabilities.oversight.badges import badges_get
from assistants.capabilities.oversight.confirmations import confirmations_answer, confirmations_list
from assistants.capabilities.oversight.notices import notices_list, notices_mark_read
from gateway.language import Phrase
from gateway.parts import Part

PART = Part(
    "oversight",
    capabilities=[
        audit_list,
        attempts_list,
        attempts_resolve,
        confirmations_list,
        confirmations_answer,
        notices_list,
        notices_mark_read,
        badges_get,
    ],
    labels={"att": attempt_label},
    words={
        "entries": Phrase("Entries", "Registros", "Registros"),
        "arguments": Phrase("Arguments", "Argumentos", "Argumentos"),
        "api": Phrase("API", "API", "API"),
        "chat": Phrase("Chat", "Chat", "Chat"),
        "mcp": Phrase("MCP", "MCP", "MCP"),
        "panel": Phrase("Panel", "Panel", "Painel"),
        "shell": Phrase("Shell", "Terminal", "Terminal"),
        "attempts": Phrase("Calls in doubt", "Acciones en duda", "Ações em dúvida"),
        "approve": Phrase("Approve", "Aprobar", "Aprovar"),
        "happened": Phrase("It took effect", "Tuvo efecto", "Teve efeito"),
        "capability": Phrase("Capability", "Capacidad", "Capacidade"),
        "outcome": Phrase("Outcome", "Resultado", "Resultado"),
        "origin": Phrase("Origin", "Origen", "Origem"),
        "proof": Phrase("Proof", "Prueba", "Prova"),
        "who": Phrase("Who", "Quién", "Quem"),
        "what": Phrase("What", "Qué", "O quê"),
        "at": Phrase("When", "Cuándo", "Quando"),
        "since": Phrase("From", "Desde", "De"),
        "until": Phrase("Until", "Hasta", "Até"),
        "credential": Phrase("Credential", "Credencial", "Credencial"),
        "confirmed_by": Phrase("Confirmed by", "Confirmado por", "Confirmado por"),
        "only_commands": Phrase("Changes only", "Solo cambios", "Só alterações"),
        "after": Phrase("Continue after", "Seguir después de", "Continuar após"),
    },
)
