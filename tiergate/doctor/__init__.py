"""Asks everything that a config depends on whether it works. It stores no data, and writes to nobody."""

import asyncio

from assistants.connectors import registry
from assistants.connectors.health import check_connections
from assistants.model.client import ModelClients
from channels.whatsapp.settings import WHATSAPP
from gateway.assistant import Assistant
from gateway.runtime import Gateway
from tiergate.doctor.database import check_database
from tiergate.doctor.finding import Finding, Status
from tiergate.doctor.mail import check_mail
from tiergate.doctor.model import check_model
from tiergate.doctor.public_url import check_public_url
from tiergate.doctor.whatsapp import check_voice, check_whatsapp

_OF_HEALTH: dict[str, Status] = {"up": "ok", "needs_attention": "warn", "down": "fail"}


async def examine(gateway: Gateway) -> dict[str, Finding]:
    """By what was examined."""
    clients = ModelClients()
    try:
        async with clients.lifespan(gateway), registry.lifespan(gateway):
            checks = {
                "database": asyncio.to_thread(check_database, gateway.settings.database_url),
                "public URL": check_public_url(gateway),
            }
            for id, assistant in gateway.assistants.items():
                checks[f"{id}: model"] = check_model(assistant.model, clients)
                checks[f"{id}: WhatsApp"] = check_whatsapp(assistant)
                if settings := assistant.section(WHATSAPP):
                    checks[f"{id}: voice notes"] = asyncio.to_thread(check_voice, settings)
                checks[f"{id}: mail"] = check_mail(assistant.settings.email)
            found, connections = await asyncio.gather(
                asyncio.gather(*checks.values()),
                asyncio.gather(*map(_check_connections, gateway.assistants.values())),
            )
    finally:
        await gateway.outgoing.close()
    return dict(zip(checks, found, strict=True)) | {
        subject: finding for each in connections for subject, finding in each.items()
    }


async def _check_connections(assistant: Assistant) -> dict[str, Finding]:
    return {
        f"{assistant.id}: connection {each.name}": Finding(
            _OF_HEALTH[each.status],
            each.detail or f"It answered in {each.milliseconds} ms.",
            f"Check its address and credentials under `connections.{each.name}`, and that it is running."
            if each.status == "down"
            else None,
        )
        for each in await check_connections(assistant)
    }
