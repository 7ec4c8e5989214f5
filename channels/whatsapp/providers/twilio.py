"""WhatsApp through Twilio. Calls bypass the SDK, whose async client ignores timeouts, and reposts."""

import asyncio
import base64
import hashlib
from collections.abc import Mapping
from typing import Any

import orjson
from yarl import URL

from channels.whatsapp.providers.downloads import MediaHosts, download
from channels.whatsapp.providers.interface import (
    Buttons,
    File,
    Part,
    Registration,
    Rows,
    Template,
    Text,
    Webhook,
    call_api,
)
from channels.whatsapp.providers.twilio_webhook import read_form, verified_form
from channels.whatsapp.settings import TwilioSettings
from channels.whatsapp.updates import Media, Update
from gateway.outbox import SendFailed, Trouble
from gateway.outgoing import Outgoing

# Twilio's default is one retry, and only when it cannot connect.
WIDER_RETRIES = "#rc=3&rp=ct,rt,5xx"
_BLANK = "\u200b"  # a variable may not be empty
_TROUBLES: dict[int, Trouble] = {
    20003: "credentials",
    20429: "throttled",
    21211: "undeliverable",
    21610: "opted_out",
    63003: "undeliverable",
    63016: "window_closed",
    63018: "throttled",
    63024: "undeliverable",
    63038: "account",
}


class Twilio:
    text_limit = 1600
    webhook_limit = 128 * 1024
    troubles: Mapping[int, Trouble] = _TROUBLES

    def __init__(self, settings: TwilioSettings, http: Outgoing, webhook_url: str) -> None:
        self._settings, self._http, self._webhook_url = settings, http, webhook_url
        self._api = URL(settings.api_url)
        pair = f"{settings.account_sid}:{settings.auth_token.get_secret_value()}"
        self._credentials = {"Authorization": f"Basic {base64.b64encode(pair.encode()).decode()}"}
        self._layouts: dict[str, str] | None = None
        self._creating_layout = asyncio.Lock()

    def read(self, webhook: Webhook) -> list[Update]:
        settings = self._settings
        shared_key = settings.shared_key.get_secret_value() if settings.shared_key else None
        form = verified_form(webhook, settings.auth_token.get_secret_value(), shared_key)
        return read_form(form, settings.account_sid, settings.number, webhook.reference)

    async def send(self, address: str, part: Part, reference: str) -> str:
        form = {
            "From": f"whatsapp:{self._settings.number}",
            "To": f"whatsapp:{address}",
            "StatusCallback": f"{self._webhook_url}/{reference}{WIDER_RETRIES}",
            **await self._fields(part),
        }
        path = f"/2010-04-01/Accounts/{self._settings.account_sid}/Messages.json"
        answer = await self._call("POST", "api", path, data=form)
        if "sid" not in answer:
            raise SendFailed("unknown")
        return str(answer["sid"])

    async def show_typing(self, message_id: str) -> None:
        indicator = {"channel": "WHATSAPP", "messageId": message_id}
        await self._call("POST", "messaging", "/v3/Indicators/Typing.json", json=indicator)

    async def download(self, media: Media, limit: int) -> bytes:
        hosts = MediaHosts(self._api, storage=("twiliocdn.com", "amazonaws.com"))
        return await download(self._http, media.source, hosts, self._credentials, limit)

    async def look_up(self) -> Registration:
        account = await self._call("GET", "api", f"/2010-04-01/Accounts/{self._settings.account_sid}.json")
        if account.get("status") != "active":
            return Registration(obstacle="The account is not active. See why in Twilio's console.")
        listing = {"Channel": "whatsapp", "PageSize": 1000}
        senders = await self._call("GET", "messaging", "/v2/Channels/Senders", params=listing)
        for sender in senders.get("senders", ()):
            if sender.get("sender_id") == f"whatsapp:{self._settings.number}":
                is_online = str(sender.get("status")).startswith("ONLINE")
                return Registration(
                    self._settings.number,
                    (sender.get("webhook") or {}).get("callback_url"),
                    None if is_online else "The sender is not online. Finish its set-up in Twilio's console.",
                )
        return Registration()

    async def _fields(self, part: Part) -> dict[str, str]:
        match part:
            case Text():
                return {"Body": part.body}
            case File():
                return {"MediaUrl": part.url} | ({"Body": part.caption} if part.caption else {})
            case Template():
                return _content_fields(part.name, part.variables)
            case Buttons() | Rows():
                layout, values = _layout(part)
                return _content_fields(await self._layout_sid(layout, len(values)), values)

    async def _layout_sid(self, layout: dict[str, Any], variables: int) -> str:
        """Buttons exist only as stored content. Each layout is stored once, and holds no one's words."""
        name = "tiergate_" + hashlib.sha256(orjson.dumps(layout)).hexdigest()[:16]
        try:
            async with self._creating_layout:
                if self._layouts is None:
                    stored = await self._call("GET", "content", "/v1/Content", params={"PageSize": 500})
                    self._layouts = {item["friendly_name"]: item["sid"] for item in stored["contents"]}
                if name not in self._layouts:
                    samples = {str(n + 1): "-" for n in range(variables)}
                    content = {"friendly_name": name, "language": "en", "variables": samples, "types": layout}
                    created = await self._call("POST", "content", "/v1/Content", json=content)
                    self._layouts[name] = created["sid"]
                return self._layouts[name]
        except (SendFailed, KeyError) as error:  # no message was posted, so plain text can go instead
            raise SendFailed("rejected") from error

    async def _call(self, method: str, product: str, path: str, **request: Any) -> dict[str, Any]:
        # Each product has its own host at Twilio; any other origin serves them all.
        origin = (
            self._api.with_host(f"{product}.twilio.com") if self._api.host == "api.twilio.com" else self._api
        )
        url = str(origin.with_path(path))
        return await call_api(self._http, method, url, _TROUBLES, headers=self._credentials, **request)


def _content_fields(sid: str, values: tuple[str, ...]) -> dict[str, str]:
    variables = {str(number): value for number, value in enumerate(values, 1)}
    return {"ContentSid": sid, "ContentVariables": orjson.dumps(variables).decode()}


def _layout(part: Buttons | Rows) -> tuple[dict[str, Any], tuple[str, ...]]:
    """The content definition and its values. A variable cannot hold a line break, so each line is one."""
    values: list[str] = []

    def variable(value: str) -> str:
        values.append(" ".join(value.split()) or _BLANK)
        return f"{{{{{len(values)}}}}}"

    body = "\n".join(map(variable, part.body.split("\n")))
    if isinstance(part, Buttons):
        actions = [{"title": variable(option.title), "id": variable(option.id)} for option in part.options]
        return {"twilio/quick-reply": {"body": body, "actions": actions}}, tuple(values)
    items = [
        {
            "item": variable(option.title),
            "id": variable(option.id),
            "description": variable(option.description),
        }
        for option in part.options
    ]
    return {"twilio/list-picker": {"body": body, "button": part.opener, "items": items}}, tuple(values)
