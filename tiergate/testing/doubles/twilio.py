"""A loopback Twilio that refuses what the real one refuses, and signs webhooks with the `twilio` SDK."""

import base64
import json
import re
import secrets
from typing import Any

from aiohttp import web
from twilio.request_validator import RequestValidator

from tiergate.testing.doubles.whatsapp import (
    VARIABLE,
    Draft,
    Handset,
    ProviderDouble,
    Refusal,
    Sent,
    fits,
    is_variable,
    require,
)

_ADDRESS = re.compile(r"whatsapp:(\+[1-9]\d{6,14}|[A-Z]{2}\.[A-Za-z0-9.]+)")


class FakeTwilio(ProviderDouble):
    name = "twilio"
    window_closed = 63016
    template_name = "HX{:032}"

    def __init__(self, number: str = "+12025550100") -> None:
        super().__init__(number)
        self.account_sid, self.auth_token = "AC" + "0" * 32, secrets.token_hex(16)
        self.account_status, self.sender_status = "active", "ONLINE"
        self.contents: dict[str, dict[str, Any]] = {}

    @property
    def settings(self) -> dict[str, Any]:
        account = {"account_sid": self.account_sid, "auth_token": self.auth_token}
        return {"provider": "twilio", "number": self.number, **account, "api_url": self.url}

    def new_id(self) -> str:
        return f"SM{secrets.token_hex(16)}"

    async def post(self, form: dict[str, str], public_url: str | None = None) -> int:
        """Sign any form and post it as a webhook."""
        public_url = (public_url or self.public_webhook_url).partition("#")[0]
        headers = {
            "X-Twilio-Signature": RequestValidator(self.auth_token).compute_signature(public_url, form)
        }
        async with self.http.post(self._reachable(public_url), data=form, headers=headers) as response:
            return response.status

    def form(self, handset: Handset, draft: Draft) -> dict[str, str]:
        form = {
            "MessageSid": draft.id,
            "AccountSid": self.account_sid,
            "From": f"whatsapp:{handset.address}",
            "To": f"whatsapp:{self.number}",
            "Body": draft.text,
            "MessageType": "reaction" if draft.reacting_to else "text",
            "SmsStatus": "received",
            "ProfileName": handset.name,
            "WaId": handset.digits or "",
            "NumMedia": "0",
            "Forwarded": json.dumps(draft.forwarded),
        }
        if handset.user_id:
            form["ExternalUserId"] = f"whatsapp:{handset.user_id}"
        if draft.quoting:
            form["OriginalRepliedMessageSid"] = draft.quoting
        if draft.file:
            self.files[draft.id] = draft.file
            url = f"{self.url}/2010-04-01/Accounts/{self.account_sid}/Messages/{draft.id}/Media/ME1"
            form |= {"NumMedia": "1", "MediaUrl0": url, "MediaContentType0": draft.file[1]}
        if draft.location:
            latitude, longitude = map(str, draft.location)
            form |= {"Latitude": latitude, "Longitude": longitude, "Label": draft.text, "Body": ""}
        if draft.pressed:
            message, option_id = draft.pressed
            names = ("ListId", "ListTitle") if message.is_list else ("ButtonPayload", "ButtonText")
            form |= dict(zip(names, (option_id, draft.text), strict=True))
        return form

    async def deliver(self, handset: Handset, draft: Draft) -> int:
        return await self.post(self.form(handset, draft))

    async def report(self, message: Sent, status: str, error_code: int | None = None) -> int:
        form = {name: message.request[name] for name in ("From", "To")}
        form |= {"MessageSid": message.id, "AccountSid": self.account_sid, "MessageStatus": status}
        if error_code is not None:
            form["ErrorCode"] = str(error_code)
        return await self.post(form, message.request["StatusCallback"])

    def routes(self) -> list[web.RouteDef]:
        account = f"/2010-04-01/Accounts/{self.account_sid}"
        return [
            web.post(f"{account}/Messages.json", self._create_message),
            web.get(account + "/Messages/{id}/Media/ME1", self._locate_file),
            web.get(f"{account}.json", self._describe_account),
            web.get("/v2/Channels/Senders", self._list_senders),
            web.get("/storage/{id}", self._serve_file),
            web.get("/v1/Content", self._list_content),
            web.post("/v1/Content", self._create_content),
            web.post("/v3/Indicators/Typing.json", self._show_typing),
        ]

    def error_body(self, refusal: Refusal) -> dict[str, Any]:
        return {"code": refusal.code, "message": str(refusal), "status": refusal.status}

    def _reachable(self, public_url: str) -> str:
        """Where a URL that the gateway published is found on loopback. Nothing else is ever fetched."""
        require(public_url.startswith(self.public_webhook_url), 21609, f"{public_url} is not the gateway's")
        return self.webhook_url + public_url.removeprefix(self.public_webhook_url)

    def _authenticate(self, request: web.Request) -> None:
        pair = base64.b64encode(f"{self.account_sid}:{self.auth_token}".encode()).decode()
        if request.headers.get("Authorization") != f"Basic {pair}":
            raise Refusal(401, 20003, "Authenticate")

    async def _create_message(self, request: web.Request) -> web.Response:
        self._authenticate(request)
        form = {name: str(value) for name, value in (await request.post()).items()}
        require(form.get("From") == f"whatsapp:{self.number}", 63007, "No channel with that From address")
        require(_ADDRESS.fullmatch(form.get("To", "")), 21211, "Invalid To")
        message = Sent(self.new_id(), form["To"].removeprefix("whatsapp:"), form, form.get("Body", ""))
        if "ContentSid" in form:
            require("Body" not in form, 21654, "ContentSid and Body exclude each other")
            self._fill(message, form["ContentSid"], json.loads(form.get("ContentVariables", "{}")))
        else:
            require(message.text.strip() or "MediaUrl" in form, 21602, "A body or media is required")
            require(not message.text or fits(message.text, 1600), 21617, "The body exceeds 1600 characters")
        if "MediaUrl" in form:
            async with self.http.get(self._reachable(form["MediaUrl"])) as response:
                require(response.status == 200, 21620, "Invalid media URL")
                message.file = await response.read()
        self.accept(request, message)
        return web.json_response({"sid": message.id, "status": "queued"}, status=201)

    def _fill(self, message: Sent, sid: str, values: dict[str, str]) -> None:
        require(sid in self.templates or sid in self.contents, 21655, "Invalid ContentSid")
        require(all(map(is_variable, values.values())), 21656, "Invalid ContentVariables")

        def filled(text: str, limit: int) -> str:
            require(set(VARIABLE.findall(text)) <= set(values), 21656, "A variable has no value")
            text = VARIABLE.sub(lambda variable: values[variable[1]], text)
            require(fits(text, limit), 63021, f"Over {limit} characters: {text}")
            return text

        if sid in self.templates:
            message.template, message.variables = sid, list(values.values())
            message.text = filled(self.templates[sid], 1024)
            return
        [content] = self.contents[sid]["types"].values()
        message.text, message.is_list = filled(content["body"], 1024), "items" in content
        for action in content.get("actions", []):
            message.options[filled(action["title"], 20)] = filled(action["id"], 200)
        for item in content.get("items", []):
            filled(item["description"], 72)
            message.options[filled(item["item"], 24)] = filled(item["id"], 200)

    async def _describe_account(self, request: web.Request) -> web.Response:
        self._authenticate(request)
        return web.json_response({"sid": self.account_sid, "status": self.account_status})

    async def _list_senders(self, request: web.Request) -> web.Response:
        self._authenticate(request)
        require(request.query.get("Channel") == "whatsapp", 20001, "Channel is required")
        sender = {"sender_id": f"whatsapp:{self.number}", "status": self.sender_status}
        webhook = {"callback_url": self.public_webhook_url, "callback_method": "POST"}
        return web.json_response({"senders": [sender | {"webhook": webhook}], "meta": {"key": "senders"}})

    async def _list_content(self, request: web.Request) -> web.Response:
        self._authenticate(request)
        return web.json_response({"contents": list(self.contents.values())})

    async def _create_content(self, request: web.Request) -> web.Response:
        self._authenticate(request)
        content = await request.json() | {"sid": f"HX{secrets.token_hex(16)}"}
        require(
            content.get("language") and len(content.get("variables", {})) <= 100, 20001, "Invalid content"
        )
        match content["types"]:
            case {"twilio/quick-reply": {"body": str(), "actions": actions}}:
                require(1 <= len(actions) <= 3, 20001, "Unapproved content takes up to 3 buttons")
            case {"twilio/list-picker": {"body": str(), "button": button, "items": items}}:
                require(1 <= len(items) <= 10 and fits(button, 20), 20001, "Invalid list")
            case _:
                raise Refusal(400, 20001, "Unknown content type")
        self.contents[content["sid"]] = content
        return web.json_response(content, status=201)

    async def _show_typing(self, request: web.Request) -> web.Response:
        self._authenticate(request)
        indicator = await request.json()
        require(
            indicator.get("channel") == "WHATSAPP" and indicator.get("messageId"), 20001, "Invalid indicator"
        )
        self.typing.append(indicator["messageId"])
        return web.json_response({"success": True})

    async def _locate_file(self, request: web.Request) -> web.Response:
        self._authenticate(request)
        raise web.HTTPTemporaryRedirect(f"/storage/{request.match_info['id']}")

    async def _serve_file(self, request: web.Request) -> web.Response:
        if (file := self.files.get(request.match_info["id"])) is None:
            raise Refusal(404, 20404, "Not found")
        return web.Response(body=file[0], headers={"Content-Type": file[1]})
