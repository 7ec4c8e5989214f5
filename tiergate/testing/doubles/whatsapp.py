"""What the loopback Twilio and the loopback Meta share: the people who write, and what they were sent."""

import asyncio
import re
import time
from abc import abstractmethod
from collections import deque
from dataclasses import dataclass, field
from typing import Any

from aiohttp import web

from tiergate.testing.doubles.loopback import Loopback

WINDOW_SECONDS = 24 * 3600
VARIABLE = re.compile(r"\{\{(\d+)\}\}")


@dataclass
class Sent:
    """A message that the provider accepted. `options` maps each button's or row's title to its id."""

    id: str
    to: str
    request: dict[str, Any]
    text: str = ""
    options: dict[str, str] = field(default_factory=dict)
    is_list: bool = False
    template: str | None = None
    variables: list[str] = field(default_factory=list)
    file: bytes | None = None


@dataclass
class Draft:
    """A message that a person sends, before a provider gives it its own shape."""

    id: str
    text: str = ""
    file: tuple[bytes, str] | None = None
    location: tuple[float, float] | None = None
    pressed: tuple[Sent, str] | None = None
    reacting_to: str | None = None
    quoting: str | None = None
    forwarded: bool = False


@dataclass
class Handset:
    """One person's phone. Each method that sends returns the webhook's HTTP status."""

    provider: "ProviderDouble"
    digits: str | None
    user_id: str | None
    name: str

    @property
    def address(self) -> str:
        return f"+{self.digits}" if self.digits else str(self.user_id)

    async def say(
        self, text: str, *, id: str | None = None, quoting: str | None = None, forwarded: bool = False
    ) -> int:
        return await self._send(id, text=text, quoting=quoting, forwarded=forwarded)

    async def send_file(
        self, content: bytes, media_type: str, caption: str = "", *, forwarded: bool = False
    ) -> int:
        return await self._send(None, text=caption, file=(content, media_type), forwarded=forwarded)

    async def send_location(self, latitude: float, longitude: float, label: str = "") -> int:
        return await self._send(None, text=label, location=(latitude, longitude))

    async def press(self, message: Sent, title: str) -> int:
        return await self._send(
            None, text=title, pressed=(message, message.options[title]), quoting=message.id
        )

    async def react(self, message: Sent, emoji: str) -> int:
        return await self._send(None, text=emoji, reacting_to=message.id)

    async def receive(self, timeout: float = 30) -> Sent:
        """The next message that reached this handset."""
        return await asyncio.wait_for(self.provider.inbox(self.address).get(), timeout)

    async def ask(self, text: str) -> Sent:
        if (status := await self.say(text)) != 200:
            raise AssertionError(f"The webhook answered {status}.")
        return await self.receive()

    async def _send(self, id: str | None, **content: Any) -> int:
        self.provider.last_heard[self.address] = time.time()
        return await self.provider.deliver(self, Draft(id or self.provider.new_id(), **content))


class Refusal(Exception):
    """An error answer, as the real API would give it."""

    def __init__(self, status: int, code: int, message: str = "Scripted failure") -> None:
        super().__init__(message)
        self.status, self.code = status, code


def require(condition: object, code: int, message: str) -> None:
    if not condition:
        raise Refusal(400, code, message)


def fits(text: str, limit: int) -> bool:
    return 0 < len(text.encode("utf-16-le")) // 2 <= limit


def is_variable(value: object) -> bool:
    return isinstance(value, str) and bool(value) and not re.search(r"[\n\t]| {5}", value)


class ProviderDouble(Loopback):
    """A provider on loopback. Enter it, put `settings` in the config, then `connect` it to the gateway."""

    name: str
    window_closed: int
    template_name: str  # With a place for its number.

    def __init__(self, number: str = "+12025550100") -> None:
        self.number = number
        self.webhook_url = self.public_webhook_url = ""
        self.sent: list[Sent] = []
        self.typing: list[str] = []
        self.refused: list[Refusal] = []
        self.last_heard: dict[str, float] = {}
        self.files: dict[str, tuple[bytes, str]] = {}
        self.templates: dict[str, str] = {}
        self._inboxes: dict[str, asyncio.Queue[Sent]] = {}
        self._script: deque[Refusal | None] = deque()
        self._reports: set[asyncio.Task[int]] = set()

    def application(self) -> web.Application:
        app = web.Application(middlewares=[self._refusals], client_max_size=100 * 1024 * 1024)
        app.add_routes(self.routes())
        return app

    async def __aexit__(self, *_: object) -> None:
        await asyncio.gather(*self._reports, return_exceptions=True)
        await super().__aexit__()

    def connect(self, gateway_url: str, assistant: str, public_url: str | None = None) -> None:
        """Post webhooks to `gateway_url`. `public_url` is the config's, when it differs as behind a proxy."""
        path = f"/whatsapp/{assistant}/{self.name}"
        self.webhook_url = gateway_url.rstrip("/") + path
        self.public_webhook_url = (public_url or gateway_url).rstrip("/") + path

    def handset(self, phone: str | None = None, *, user_id: str | None = None, name: str = "Ada") -> Handset:
        """A person whose digits are delivered exactly as given. Without a phone, it is hidden."""
        return Handset(self, phone and re.sub(r"\D", "", phone), user_id, name)

    def inbox(self, address: str) -> asyncio.Queue[Sent]:
        return self._inboxes.setdefault(address, asyncio.Queue())

    def approve_template(self, text: str) -> str:
        """The name to put in the config, for a text with {{1}}, {{2}}… in it."""
        name = self.template_name.format(len(self.templates) + 1)
        self.templates[name] = text
        return name

    def refuse_next(self, status: int, code: int) -> None:
        self._script.append(Refusal(status, code))

    def hang_up_next(self) -> None:
        """Deliver the next message, but drop the connection instead of answering."""
        self._script.append(None)

    def accept(self, request: web.Request, message: Sent) -> None:
        if self._script:
            if refusal := self._script.popleft():
                raise refusal
            if request.transport:
                request.transport.abort()
        self.sent.append(message)
        if message.template or time.time() - self.last_heard.get(message.to, 0) < WINDOW_SECONDS:
            self.inbox(message.to).put_nowait(message)
        else:  # both providers accept it, and report the failure afterwards
            self._reports.add(asyncio.create_task(self.report(message, "failed", self.window_closed)))

    @web.middleware
    async def _refusals(self, request: web.Request, handler: Any) -> Any:
        try:
            return await handler(request)
        except Refusal as refusal:
            self.refused.append(refusal)
            return web.json_response(self.error_body(refusal), status=refusal.status)

    @property
    @abstractmethod
    def settings(self) -> dict[str, Any]:
        """The assistant's `whatsapp` config."""

    @abstractmethod
    async def report(self, message: Sent, status: str, error_code: int | None = None) -> int:
        """Post a signed delivery status."""

    @abstractmethod
    async def deliver(self, handset: Handset, draft: Draft) -> int: ...

    @abstractmethod
    def new_id(self) -> str: ...

    @abstractmethod
    def routes(self) -> list[web.RouteDef]: ...

    @abstractmethod
    def error_body(self, refusal: Refusal) -> dict[str, Any]: ...
