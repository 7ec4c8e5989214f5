"""WhatsApp through Meta's Cloud API."""

import hmac
from collections.abc import Mapping
from typing import Any

import aiohttp
from yarl import URL

from channels.whatsapp.providers.downloads import MediaHosts, MediaTooLarge, MediaUnavailable, download
from channels.whatsapp.providers.interface import (
    Buttons,
    File,
    Option,
    Part,
    Registration,
    Rows,
    Template,
    Text,
    Webhook,
    call_api,
)
from channels.whatsapp.providers.meta_webhook import read_batch, verify
from channels.whatsapp.settings import MetaSettings
from channels.whatsapp.updates import Media, Update
from gateway.outbox import SendFailed, Trouble
from gateway.outgoing import Outgoing

VERSION = "v26.0"
_CODES: dict[Trouble, tuple[int, ...]] = {
    "window_closed": (131047,),
    "throttled": (4, 80007, 130429, 131056),
    "unreachable": (131000, 131016, 131057),
    "undeliverable": (131026, 131030),
    "opted_out": (131050,),
    "credentials": (0, 190),
    "account": (368, 131042, 131048),
}


class Meta:
    text_limit = 4096
    webhook_limit = 4 * 1024 * 1024  # Meta's own limit is 3 MB
    troubles: Mapping[int, Trouble] = {code: trouble for trouble, codes in _CODES.items() for code in codes}

    def __init__(self, settings: MetaSettings, http: Outgoing) -> None:
        self._settings, self._http = settings, http
        self._api = URL(settings.api_url)
        self._credentials = {"Authorization": f"Bearer {settings.access_token.get_secret_value()}"}

    def read(self, webhook: Webhook) -> list[Update]:
        verify(webhook, self._settings.app_secret.get_secret_value())
        return read_batch(webhook.body, self._settings.phone_number_id)

    async def send(self, address: str, part: Part, reference: str) -> str:
        kind, content = await self._content(part)
        message = {
            "messaging_product": "whatsapp",
            "recipient_type": "individual",
            "to" if address.startswith("+") else "recipient": address,
            "type": kind,
            kind: content,
            "biz_opaque_callback_data": reference,
        }
        match await self._post("messages", json=message):
            case {"messages": [{"id": str(message_id)}]}:
                return message_id
        raise SendFailed("unknown")

    async def show_typing(self, message_id: str) -> None:
        receipt = {"messaging_product": "whatsapp", "status": "read", "message_id": message_id}
        await self._post("messages", json=receipt | {"typing_indicator": {"type": "text"}})

    async def download(self, media: Media, limit: int) -> bytes:
        if not media.source.isalnum():
            raise MediaUnavailable("That is not a media id.")
        try:
            found = await self._call("GET", media.source)
        except SendFailed as error:
            raise MediaUnavailable(f"Meta did not say where the file is: {error}.") from error
        if int(found.get("file_size") or 0) > limit:
            raise MediaTooLarge
        hosts = MediaHosts(
            self._api, own=("fbsbx.com", "facebook.com"), storage=("fbcdn.net", "whatsapp.net")
        )
        return await download(self._http, found.get("url", ""), hosts, self._credentials, limit)

    async def look_up(self) -> Registration:
        settings = self._settings
        fields = {"fields": "display_phone_number,webhook_configuration"}
        found = await self._call("GET", settings.phone_number_id, params=fields)
        # Meta checks a proof whenever one is sent, which tests the secret without waiting for a webhook.
        secret, token = (
            each.get_secret_value().encode() for each in (settings.app_secret, settings.access_token)
        )
        proof = {"appsecret_proof": hmac.new(secret, token, "sha256").hexdigest()}
        try:
            await self._call("GET", settings.phone_number_id, params=proof)
        except SendFailed as error:
            if error.trouble != "rejected":
                raise
            return Registration(
                obstacle="`app_secret` is not that of the token's app. Copy it from the app's basic settings."
            )
        webhooks = found.get("webhook_configuration") or {}
        narrowest_first = ("phone_number", "whatsapp_business_account", "application")
        return Registration(
            found.get("display_phone_number"), next(filter(None, map(webhooks.get, narrowest_first)), None)
        )

    async def _content(self, part: Part) -> tuple[str, dict[str, Any]]:
        match part:
            case Text():
                return "text", {"body": part.body, "preview_url": False}
            case Buttons():
                buttons = [{"type": "reply", "reply": {"id": o.id, "title": o.title}} for o in part.options]
                return "interactive", {
                    "type": "button",
                    "body": {"text": part.body},
                    "action": {"buttons": buttons},
                }
            case Rows():
                action = {
                    "button": part.opener,
                    "sections": [{"title": part.opener, "rows": _rows(part.options)}],
                }
                return "interactive", {"type": "list", "body": {"text": part.body}, "action": action}
            case Template():
                parameters = [{"type": "text", "text": value} for value in part.variables]
                body = {"type": "BODY", "parameters": parameters}
                return "template", {
                    "name": part.name,
                    "language": {"code": part.language},
                    "components": [body],
                }
            case File():
                file = {"id": await self._upload(part)} | ({"caption": part.caption} if part.caption else {})
                is_image = part.media_type.startswith("image/")
                return ("image", file) if is_image else ("document", file | {"filename": part.name})

    async def _upload(self, file: File) -> str:
        form = aiohttp.FormData({"messaging_product": "whatsapp", "type": file.media_type})
        form.add_field("file", file.content, filename=file.name, content_type=file.media_type)
        try:
            return str((await self._post("media", data=form)).get("id"))
        except SendFailed as error:
            if error.trouble == "unknown":  # an upload reaches nobody, so it is safe to repeat
                raise SendFailed("unreachable", error.code) from error
            raise

    async def _post(self, edge: str, **request: Any) -> dict[str, Any]:
        return await self._call("POST", f"{self._settings.phone_number_id}/{edge}", **request)

    async def _call(self, method: str, path: str, **request: Any) -> dict[str, Any]:
        url = str(self._api / VERSION / path)
        return await call_api(self._http, method, url, self.troubles, headers=self._credentials, **request)


def _rows(options: tuple[Option, ...]) -> list[dict[str, str]]:
    return [
        {"id": option.id, "title": option.title}
        | ({"description": option.description} if option.description else {})
        for option in options
    ]
