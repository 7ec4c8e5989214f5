"""Does the provider take the credentials, and does it know the number and where to deliver?"""

import re

from channels.whatsapp import voice
from channels.whatsapp.providers import provider_of
from channels.whatsapp.providers.interface import Registration
from channels.whatsapp.settings import WHATSAPP, WhatsAppSettings
from gateway.assistant import Assistant
from gateway.outbox import SendFailed
from gateway.phones import delivered_phone, spellings_of
from tiergate.doctor.finding import Finding

_CREDENTIALS = {
    "twilio": "Copy `account_sid` and `auth_token` again from Twilio's console.",
    "meta": "Put a system user's token in `access_token`: the one on the app's set-up page soon expires.",
}
_ACCOUNT = {
    "twilio": _CREDENTIALS["twilio"],
    "meta": "Check `phone_number_id`, which is not the number, and that the token's user may manage it.",
}


async def check_whatsapp(assistant: Assistant) -> Finding:
    settings = assistant.section(WHATSAPP)
    if settings is None:
        return Finding("off", "There is no `whatsapp` section.")
    provider = settings.provider.title()
    try:
        registration = await provider_of(assistant).look_up()
    except SendFailed as error:
        if error.trouble == "credentials":
            return Finding("fail", f"{provider} refused the credentials.", _CREDENTIALS[settings.provider])
        if error.trouble in ("unreachable", "unknown", "throttled"):
            fix = "Try again. If it lasts, check `api_url` and that this machine may connect to it."
            return Finding("fail", f"{settings.api_url} does not answer.", fix)
        return Finding("fail", f"{provider} refused the request: {error}.", _ACCOUNT[settings.provider])
    return _judge(registration, settings, assistant.url(f"/whatsapp/{assistant.id}/{settings.provider}"))


def check_voice(settings: WhatsAppSettings) -> Finding:
    """The model is loaded, and so downloaded if need be: otherwise the first customer would wait for that."""
    if settings.voice_model is None or not voice.is_installed():
        why = "The `voice` extra is not installed" if settings.voice_model else "`voice_model` is null"
        return Finding("off", f"{why}, so senders are asked to type.")
    try:
        voice.load_model(settings.voice_model)
    except Exception as error:  # The hub, the disk and the decoder each raise their own kinds.
        fix = "Check `voice_model`. A name is downloaded from huggingface.co, and a folder needs no network."
        return Finding("fail", f"{settings.voice_model} cannot be loaded ({type(error).__name__}).", fix)
    return Finding("ok", f"{settings.voice_model} transcribes them.")


def _judge(found: Registration, settings: WhatsAppSettings, webhook_url: str) -> Finding:
    provider, set_webhook = settings.provider.title(), f"Set the number's webhook to {webhook_url}"
    if found.obstacle:
        return Finding(
            "fail", f"{provider} took the credentials, but messages will not pass.", found.obstacle
        )
    if found.number is None:
        fix = f"Unless it is the provider's sandbox, check `number`. {set_webhook}"
        return Finding("warn", f"{provider} took the credentials, but does not list this number.", fix)
    number = delivered_phone(re.sub(r"\D", "", found.number)) or found.number
    if settings.number and number not in spellings_of(settings.number):
        fix = "Correct `number` or `phone_number_id`."
        return Finding("fail", f"{provider} has {number} under this id, not {settings.number}.", fix)
    if not found.webhook_url:
        return Finding("warn", f"{provider} shows no webhook for {number}.", set_webhook)
    if found.webhook_url.partition("#")[0] != webhook_url:  # Twilio keeps its retry settings after the #.
        elsewhere = found.webhook_url.partition("?")[0]
        return Finding("fail", f"{provider} delivers {number}'s messages to {elsewhere}.", set_webhook)
    return Finding("ok", f"{provider} delivers {number}'s messages here.")
