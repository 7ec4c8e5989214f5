"""A member's own chat with the assistant. Nobody else can read it."""

from channels.panel.area import Area
from channels.panel.talking import add_chat
from gateway.language import Phrase

AREA = Area("chat", Phrase("Assistant", "Asistente", "Assistente"), "chat_get", "chat", "today")

add_chat(AREA, "")
