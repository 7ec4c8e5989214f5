"""A real business's config on loopback: its own rules and capabilities, and nothing real behind them."""

from collections.abc import AsyncIterator, Awaitable, Collection, Mapping
from contextlib import asynccontextmanager
from dataclasses import dataclass, field
from email.message import EmailMessage
from pathlib import Path
from typing import Any, Literal, cast

from assistants.responder import Responders
from assistants.retrieval import SEARCH
from channels.whatsapp.settings import WHATSAPP, MetaSettings
from gateway.clock import now
from gateway.db import Db, Row
from gateway.executor.asking import confirmations
from gateway.executor.audit import audit
from gateway.phones import typed_phone
from gateway.runtime import Gateway
from tiergate.testing.doubles.mailbox import Mailbox
from tiergate.testing.doubles.meta import FakeMeta
from tiergate.testing.doubles.twilio import FakeTwilio
from tiergate.testing.doubles.whatsapp import ProviderDouble
from tiergate.testing.model import ScriptedModel
from tiergate.testing.rehearsing import casting
from tiergate.testing.rehearsing.isolation import Isolation
from tiergate.testing.rehearsing.lines import ChannelName, Line, NotTaken, open_line
from tiergate.testing.rehearsing.overhearing import Overheard
from tiergate.testing.sandbox import Sandbox, sandbox

Answerer = Literal["scripted", "configured", "none"]

ABSENT = "absent"  # The outcome of a call to what does not exist for the speaker.


@dataclass(frozen=True)
class MadeCall:
    name: str
    outcome: str  # `ok`, `absent`, or the error's code.
    arguments: dict[str, Any]


@dataclass(frozen=True)
class Heard:
    """What came of one message."""

    text: str
    calls: list[MadeCall]
    seen: str  # All that the model was shown. With no model, the reply.
    model_failure: str | None


class Rehearsal:
    def __init__(self, shop: Sandbox, isolation: Isolation, overheard: Overheard) -> None:
        self.shop, self.isolation, self._overheard = shop, isolation, overheard
        self.assistant = shop.assistant
        self.model: ScriptedModel = shop.model
        self.letters: list[EmailMessage] = isolation.mailbox.letters
        is_meta = isinstance(shop.assistant.section(WHATSAPP), MetaSettings)
        self.whatsapp: ProviderDouble = isolation.meta if is_meta else isolation.twilio
        self.whatsapp.connect(shop.url, shop.assistant.id)
        self._phones: set[str] = set()

    async def call(self, name: str, /, **arguments: Any) -> Any:
        """Run a capability as the owner, already confirmed, and return its data."""
        return await self.shop.data(name, **arguments)

    async def speaker(
        self, part: str, channel: ChannelName = "widget", *, name: str | None = None, phone: str | None = None
    ) -> "Party":
        """Someone new of that tier or role, or whoever has that phone."""
        return await self.enter(await self.cast(part, name, phone), channel)

    async def cast(self, part: str, name: str | None, phone: str | None) -> casting.Actor:
        phone = phone and typed_phone(phone, self.assistant.settings.country)
        actor = await self.assistant.write(casting.cast, part, name, phone, self._phones)
        self._phones.add(actor.phone)
        return actor

    async def enter(self, actor: casting.Actor, channel: ChannelName) -> "Party":
        return Party(self, await open_line(self.shop, self.whatsapp, actor, channel))

    async def observe(self, exchange: Awaitable[str]) -> Heard:
        await self.shop.settle()
        self._overheard.forget()
        earlier = {row.id for row in await self.assistant.read(_calls_in_chat)}
        text = await exchange
        await self.shop.settle()
        rows = [row for row in await self.assistant.read(_calls_in_chat) if row.id not in earlier]
        seen = "\n".join(self._overheard.shown) if self.assistant.model else text
        calls = [self._made_call(row) for row in self._without_retrieval(rows)]
        return Heard(text, calls, seen, self._overheard.failure)

    def _without_retrieval(self, rows: list[Row]) -> list[Row]:
        """The server looks each message up before it asks the model, which is no call of the model's."""
        searches = [row for row in rows if row.capability == SEARCH]
        asked_for = sum(each["name"] == SEARCH for each in self._overheard.tool_calls)
        if self.assistant.model and len(searches) > asked_for:
            rows.remove(searches[0])
        return rows

    def _made_call(self, row: Row) -> MadeCall:
        # The audit log leaves out the words of a search, so those come from the model's own call.
        made = self._overheard.tool_calls
        own = next((made.pop(n) for n, each in enumerate(made) if each["name"] == row.capability), {})
        sent = own["input"] if isinstance(own.get("input"), dict) else {}
        is_absent = row.outcome == "not_found" and row.arguments is None
        return MadeCall(row.capability, ABSENT if is_absent else row.outcome, sent | (row.arguments or {}))


@dataclass
class Party:
    """One person on one channel."""

    _stage: Rehearsal = field(repr=False)
    _line: Line

    async def say(self, text: str) -> Heard:
        return await self._stage.observe(self._line.say(text))

    async def confirm(self, approve: bool = True) -> Heard:
        """Answer the newest open question: by its button if they were shown one, and otherwise by its code."""
        waiting = await self._stage.assistant.read(_open_questions)
        if not waiting:
            raise NotTaken("no question is waiting for an answer")
        return await self._stage.observe(self._answer(waiting, approve))

    async def _answer(self, waiting: list[Row], approve: bool) -> str:
        for question in waiting:
            if (text := await self._line.press(question.id, approve)) is not None:
                return text
        return await self._line.say(waiting[0].code if approve else f"no {waiting[0].code}")


@asynccontextmanager
async def rehearsal(
    config: Path | str = "tiergate.yaml",
    assistant: str | None = None,
    *,
    model: Answerer = "scripted",
    results: Mapping[str, Any] | None = None,
    reach: Collection[str] = (),
    database: str | None = None,
) -> AsyncIterator[Rehearsal]:
    """Serve one assistant on an empty database, with doubles for WhatsApp and mail, and no webhooks.

    A connection's capabilities and the business's own commands return what `results` holds for them. They run
    only if `reach` names them or their connection.
    """
    async with FakeTwilio() as twilio, FakeMeta() as meta, Mailbox() as mailbox:
        isolation = Isolation(twilio, meta, mailbox, reach, results or {})
        overheard: list[Overheard] = []

        def adjust(data: dict[str, Any]) -> None:
            isolation.adjust(data, assistant)
            for holder in (data, *data["assistants"].values()) if model == "none" else ():
                holder.pop("model", None)

        def prepare(gateway: Gateway) -> None:
            isolation.apply(*gateway.assistants.values())
            responders = cast(Responders, gateway.responder)
            responders.clients = Overheard(responders.clients)
            overheard.append(responders.clients)

        scripted = model == "scripted"
        async with sandbox(
            config, scripted=scripted, database=database, adjust=adjust, prepare=prepare
        ) as shop:
            yield Rehearsal(shop, isolation, *overheard)


def _calls_in_chat(db: Db) -> list[Row]:
    made = db.select(audit, audit.c.origin == "chat", audit.c.outcome != "replayed")
    return list(db.all(made.order_by(audit.c.created_at)))


def _open_questions(db: Db) -> list[Row]:
    pending = db.select(confirmations, confirmations.c.state == "pending", confirmations.c.expires_at > now())
    return list(db.all(pending.order_by(confirmations.c.created_at.desc())))
