"""Twilio and Meta, behind one interface."""

from weakref import WeakKeyDictionary

from channels.whatsapp.providers.interface import Provider
from channels.whatsapp.providers.meta import Meta
from channels.whatsapp.providers.twilio import Twilio
from channels.whatsapp.settings import WHATSAPP, MetaSettings, TwilioSettings
from gateway.assistant import Assistant
from gateway.outbox import SendFailed

_MADE: WeakKeyDictionary[Assistant, Provider] = WeakKeyDictionary()


def provider_of(assistant: Assistant) -> Provider:
    if assistant not in _MADE:
        http = assistant.gateway.outgoing
        match assistant.section(WHATSAPP):
            case TwilioSettings() as twilio:
                _MADE[assistant] = Twilio(twilio, http, assistant.url(f"/whatsapp/{assistant.id}/twilio"))
            case MetaSettings() as meta:
                _MADE[assistant] = Meta(meta, http)
            case None:  # The number left the config while work for it was waiting.
                raise SendFailed("credentials")
    return _MADE[assistant]
