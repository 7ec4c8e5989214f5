"""One person's end of each channel, over real HTTP."""

import asyncio
from dataclasses import dataclass
from typing import Any, Literal, Protocol

from yarl import URL

from channels.panel.links import new_link
from gateway.db import Db
from gateway.outbox import sends
from tiergate.testing.doubles.whatsapp import Handset, ProviderDouble, Sent
from tiergate.testing.rehearsing.casting import Actor, CannotCast
from tiergate.testing.sandbox import Sandbox
from tiergate.testing.visitor import Exchange, Visitor

ChannelName = Literal["widget", "whatsapp", "panel"]


class NotTaken(AssertionError):
    """The channel refused what was sent."""


class Line(Protocol):
    async def say(self, text: str) -> str:
        """Everything that came back."""

    async def press(self, confirmation_id: str, approve: bool) -> str | None:
        """The same for a question's button. None if this line was shown no such button."""


async def open_line(shop: Sandbox, provider: ProviderDouble, actor: Actor, channel: ChannelName) -> Line:
    if channel == "whatsapp":
        return _Phone(shop, provider.handset(actor.phone, name=actor.name), [])
    if channel == "panel":
        return _Browser(await _signed_in(shop, actor), [])
    if channel != "widget":
        raise CannotCast(f"there is no channel `{channel}`: use widget, whatsapp or panel")
    if actor.member_id and not actor.site_id:
        raise CannotCast(f"the widget cannot know {actor.name}: give them a `site_id` in the config")
    proved: dict[str, Any] = {"phone_number": actor.phone, "phone_number_verified": True}
    return _Browser(await shop.visitor(actor.site_id, **proved), [])


@dataclass
class _Browser:
    visitor: Visitor
    questions: list[str]

    async def say(self, text: str) -> str:
        return self._read(await self.visitor.say(text))

    async def press(self, confirmation_id: str, approve: bool) -> str | None:
        if confirmation_id not in self.questions:
            return None
        return self._read(await self.visitor.answer({"id": confirmation_id}, approve=approve))

    def _read(self, exchange: Exchange) -> str:
        if exchange.error:
            raise NotTaken(f"the channel answered {exchange.status}: {exchange.error['message']}")
        self.questions += (each["id"] for each in exchange.named("confirmation"))
        choices = (
            choice["label"] for each in exchange.named("message") for choice in each.get("choices", ())
        )
        return "\n".join([exchange.text, *choices])


@dataclass
class _Phone:
    shop: Sandbox
    handset: Handset
    received: list[Sent]

    async def say(self, text: str) -> str:
        return await self._read(await self.handset.say(text))

    async def press(self, confirmation_id: str, approve: bool) -> str | None:
        for message in self.received:
            for title, id in message.options.items():
                if id == f"{'yes' if approve else 'no'}:{confirmation_id}":
                    return await self._read(await self.handset.press(message, title))
        return None

    async def _read(self, status: int) -> str:
        if status != 200:
            raise NotTaken(f"the webhook answered {status}")
        await self.shop.settle()
        while await self.shop.assistant.read(self._is_more_queued):
            await asyncio.sleep(0.05)
            await self.shop.settle()
        inbox = self.handset.provider.inbox(self.handset.address)
        new = [inbox.get_nowait() for _ in range(inbox.qsize())]
        self.received += new
        return "\n\n".join("\n".join([each.text, *each.options]) for each in new)

    def _is_more_queued(self, db: Db) -> bool:
        return sends.first_in(db, "whatsapp", self.handset.address, "queued") is not None


class _Member(Visitor):
    """The panel's chat speaks as the widget's does, under a cookie."""

    @property
    def headers(self) -> dict[str, str]:
        return {"Cookie": self.token}


async def _signed_in(shop: Sandbox, actor: Actor) -> Visitor:
    if actor.member_id is None:
        raise CannotCast("only the team can sign in to the panel")
    link = URL(await shop.assistant.write(new_link, actor.member_id))
    async with shop.http.post(link.path, allow_redirects=False, raise_for_status=True) as response:
        cookie = "; ".join(f"{name}={each.value}" for name, each in response.cookies.items())
    return _Member(shop.http, f"/panel/{shop.assistant.id}/chat", cookie, "staff")
