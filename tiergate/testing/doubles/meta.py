"""A loopback Cloud API that refuses what Meta refuses, and signs webhooks as Meta does."""

import hmac
import json
import re
import secrets
import time
from typing import Any

from aiohttp import web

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

Json = dict[str, Any]


class FakeMeta(ProviderDouble):
    name = "meta"
    window_closed = 131047
    template_name = "template_{}"

    def __init__(self, number: str = "+12025550100") -> None:
        super().__init__(number)
        self.phone_number_id = "2002"
        self.access_token, self.app_secret, self.verify_token = (secrets.token_hex(16) for _ in range(3))

    @property
    def settings(self) -> Json:
        names = ("phone_number_id", "access_token", "app_secret", "verify_token")
        return {"provider": "meta", **{name: getattr(self, name) for name in names}, "api_url": self.url}

    def new_id(self) -> str:
        return f"wamid.{secrets.token_hex(16)}"

    def change(
        self, field: str = "messages", phone_number_id: str | None = None, **arrays: list[Json]
    ) -> Json:
        """One element of a batch, holding `messages`, `contacts`, `statuses` or `message_echoes`."""
        metadata = {
            "display_phone_number": self.number[1:],
            "phone_number_id": phone_number_id or self.phone_number_id,
        }
        return {"field": field, "value": {"messaging_product": "whatsapp", "metadata": metadata, **arrays}}

    def signed(self, *changes: Json) -> tuple[bytes, dict[str, str]]:
        entries = [{"id": "1001", "changes": [change]} for change in changes]
        body = json.dumps({"object": "whatsapp_business_account", "entry": entries}).encode()
        return body, self._headers_for(body)

    async def post(self, *changes: Json) -> int:
        """Sign any batch and post it as a webhook."""
        return await self.post_body(self.signed(*changes)[0])

    async def post_body(self, body: bytes) -> int:
        headers = self._headers_for(body)
        async with self.http.post(self.webhook_url, data=memoryview(body), headers=headers) as response:
            return response.status

    def written(self, handset: Handset, draft: Draft, **overrides: Any) -> Json:
        """The change that reports a person's message."""
        kind, content = self._content(draft)
        message = {"id": draft.id, "timestamp": str(int(time.time())), "type": kind, kind: content}
        contact: Json = {"profile": {"name": handset.name}}
        if handset.digits:
            message["from"] = contact["wa_id"] = handset.digits
        if handset.user_id:
            message["from_user_id"] = contact["user_id"] = handset.user_id
        if draft.quoting or draft.forwarded:
            message["context"] = {"id": draft.quoting} if draft.quoting else {"forwarded": True}
        return self.change(contacts=[contact], messages=[message | overrides])

    async def deliver(self, handset: Handset, draft: Draft) -> int:
        return await self.post(self.written(handset, draft))

    async def report(self, message: Sent, status: str, error_code: int | None = None) -> int:
        update: Json = {"id": message.id, "status": status, "timestamp": str(int(time.time()))}
        update["recipient_id" if message.to.startswith("+") else "recipient_user_id"] = message.to.lstrip("+")
        if reference := message.request.get("biz_opaque_callback_data"):
            update["biz_opaque_callback_data"] = reference
        if error_code is not None:
            update["errors"] = [{"code": error_code}]
        return await self.post(self.change(statuses=[update]))

    async def change_number(self, handset: Handset, new_digits: str) -> int:
        system = {"type": "user_changed_number", "wa_id": new_digits, "previous_user_id": handset.user_id}
        message = {"id": self.new_id(), "from": handset.digits, "timestamp": str(int(time.time()))}
        return await self.post(self.change(messages=[message | {"type": "system", "system": system}]))

    async def reply_from_business_app(self, handset: Handset, text: str) -> int:
        echo = {"id": self.new_id(), "from": self.number[1:], "to": handset.digits, "type": "text"}
        echoes = [echo | {"timestamp": str(int(time.time())), "text": {"body": text}}]
        return await self.post(self.change("smb_message_echoes", message_echoes=echoes))

    def routes(self) -> list[web.RouteDef]:
        return [
            web.post(f"/v26.0/{self.phone_number_id}/messages", self._create_message),
            web.post(f"/v26.0/{self.phone_number_id}/media", self._upload),
            web.get(f"/v26.0/{self.phone_number_id}", self._describe_number),
            web.get("/v26.0/{id}", self._locate_file),
            web.get("/attachments/{id}", self._serve_file),
        ]

    def error_body(self, refusal: Refusal) -> Json:
        return {"error": {"code": refusal.code, "message": str(refusal), "type": "OAuthException"}}

    def _headers_for(self, body: bytes) -> dict[str, str]:
        signature = hmac.new(self.app_secret.encode(), body, "sha256").hexdigest()
        return {"X-Hub-Signature-256": f"sha256={signature}", "Content-Type": "application/json"}

    def _content(self, draft: Draft) -> tuple[str, Json]:
        if draft.file:
            family = draft.file[1].partition("/")[0]
            file = {"id": self._keep(*draft.file), "mime_type": draft.file[1]}
            kind = family if family in ("image", "audio", "video") else "document"
            return kind, file | ({"caption": draft.text} if draft.text else {})
        if draft.location:
            return "location", {
                "latitude": draft.location[0],
                "longitude": draft.location[1],
                "name": draft.text,
            }
        if draft.pressed:
            reply = "list_reply" if draft.pressed[0].is_list else "button_reply"
            return "interactive", {"type": reply, reply: {"id": draft.pressed[1], "title": draft.text}}
        if draft.reacting_to:
            return "reaction", {"message_id": draft.reacting_to, "emoji": draft.text}
        return "text", {"body": draft.text}

    def _keep(self, content: bytes, media_type: str) -> str:
        media_id = str(9000 + len(self.files))
        self.files[media_id] = content, media_type
        return media_id

    def _authenticate(self, request: web.Request) -> None:
        if request.headers.get("Authorization") != f"Bearer {self.access_token}":
            raise Refusal(401, 190, "Invalid OAuth access token")

    async def _describe_number(self, request: web.Request) -> web.Response:
        self._authenticate(request)
        proof = hmac.new(self.app_secret.encode(), self.access_token.encode(), "sha256").hexdigest()
        require(request.query.get("appsecret_proof", proof) == proof, 100, "Invalid appsecret_proof")
        number = {"id": self.phone_number_id, "display_phone_number": f"{self.number[:2]} {self.number[2:]}"}
        return web.json_response(number | {"webhook_configuration": {"application": self.public_webhook_url}})

    async def _create_message(self, request: web.Request) -> web.Response:
        self._authenticate(request)
        body = await request.json()
        require(body.get("messaging_product") == "whatsapp", 100, "messaging_product is required")
        if body.get("status") == "read":
            require(body.get("typing_indicator") == {"type": "text"}, 100, "Invalid typing_indicator")
            self.typing.append(body["message_id"])
            return web.json_response({"success": True})
        address, shape = (
            (body["to"], r"\+\d{7,15}") if "to" in body else (body.get("recipient", ""), r"[A-Z]{2}\..+")
        )
        require(re.fullmatch(shape, address), 131009, "Invalid recipient")
        require(len(body.get("biz_opaque_callback_data", "")) <= 512, 100, "Callback data is too long")
        message = Sent(self.new_id(), address, body)
        self._fill(message, body["type"], body[body["type"]])
        self.accept(request, message)
        return web.json_response(
            {
                "messaging_product": "whatsapp",
                "contacts": [{"input": address}],
                "messages": [{"id": message.id}],
            }
        )

    def _fill(self, message: Sent, kind: str, content: Json) -> None:
        match kind, content:
            case "text", {"body": text}:
                require(fits(text, 4096) and text.strip(), 100, "The text must have 1 to 4096 characters")
                message.text = text
            case "interactive", {"type": "button", "body": {"text": text}, "action": {"buttons": buttons}}:
                require(fits(text, 1024) and 1 <= len(buttons) <= 3, 131009, "Invalid button message")
                message.text, message.options = (
                    text,
                    _options([button["reply"] for button in buttons], 20, 256),
                )
                require(len(message.options) == len(buttons), 131009, "Duplicate button title")
            case "interactive", {"type": "list", "body": {"text": text}, "action": action}:
                rows = [row for section in action["sections"] for row in section["rows"]]
                require(
                    fits(text, 4096) and fits(action["button"], 20) and 1 <= len(rows) <= 10,
                    131009,
                    "Invalid list",
                )
                message.text, message.options, message.is_list = text, _options(rows, 24, 200), True
            case "template", {
                "name": name,
                "language": {"code": str()},
                "components": [{"parameters": given}],
            }:
                require(name in self.templates, 132001, "Template name does not exist in the translation")
                values = [parameter["text"] for parameter in given]
                require(
                    len(set(VARIABLE.findall(self.templates[name]))) == len(values), 132000, "Wrong count"
                )
                require(all(map(is_variable, values)), 132018, "Invalid template parameter")
                message.template, message.variables = name, values
                message.text = VARIABLE.sub(
                    lambda variable: values[int(variable[1]) - 1], self.templates[name]
                )
                require(fits(message.text, 1024), 132005, "Translated text too long")
            case (("image" | "document"), {"id": media_id}) if media_id in self.files:
                message.file, message.text = self.files[media_id][0], content.get("caption", "")
                require(not message.text or fits(message.text, 1024), 100, "The caption is too long")
            case _:
                raise Refusal(400, 100, "Invalid parameter")

    async def _upload(self, request: web.Request) -> web.Response:
        self._authenticate(request)
        form = await request.post()
        file = form.get("file")
        if not isinstance(file, web.FileField) or form.get("messaging_product") != "whatsapp":
            raise Refusal(400, 100, "file and messaging_product are required")
        with file.file:
            content = file.file.read()
        if file.content_type.startswith("image/"):
            require(
                file.content_type in ("image/jpeg", "image/png") and len(content) <= 5 << 20,
                131053,
                "Bad image",
            )
        return web.json_response({"id": self._keep(content, file.content_type)})

    def _file(self, request: web.Request) -> tuple[bytes, str]:
        self._authenticate(request)
        require(request.match_info["id"] in self.files, 100, "Unknown media id")
        return self.files[request.match_info["id"]]

    async def _locate_file(self, request: web.Request) -> web.Response:
        content, media_type = self._file(request)
        url = f"{self.url}/attachments/{request.match_info['id']}"
        return web.json_response({"url": url, "mime_type": media_type, "file_size": len(content)})

    async def _serve_file(self, request: web.Request) -> web.Response:
        content, media_type = self._file(request)
        return web.Response(body=content, headers={"Content-Type": media_type})


def _options(options: list[Json], title_limit: int, id_limit: int) -> dict[str, str]:
    for option in options:
        within = fits(option["title"], title_limit) and fits(option["id"], id_limit)
        require(within and fits(option.get("description", "-"), 72), 131009, f"Invalid option {option}")
    require(len({option["id"] for option in options}) == len(options), 131009, "Duplicate option id")
    return {option["title"]: option["id"] for option in options}
