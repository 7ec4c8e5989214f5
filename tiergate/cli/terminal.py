"""The terminal as a channel. Whoever can read the config may speak as anyone."""

import asyncio
import io
import sys
import threading
from dataclasses import dataclass

import click
from rich.console import Console
from rich.markdown import Markdown
from rich.text import Text

from gateway.assistant import Assistant
from gateway.capability.types import BY_STAFF
from gateway.conversations.following import TurnWatch
from gateway.conversations.inbound import Incoming
from gateway.conversations.records import Message
from gateway.conversations.runner import TURN
from gateway.db import Db
from gateway.errors import Failure
from gateway.identity import contacts, proofs
from gateway.identity.speaker import Proof
from gateway.ids import new_id
from gateway.policy import Tier
from gateway.settings import closest


@dataclass
class _Terminal:
    assistant: Assistant
    proof: Proof
    console: Console
    address: str

    async def send(self, text: str) -> None:
        with TurnWatch(self.assistant) as watch, self.console.status(""):
            await watch.send(
                lambda db: (proofs.require(db, self.proof), Incoming("terminal", self.address, text))
            )
            messages = [each async for batch in watch.events() for each in batch if isinstance(each, Message)]
        for call in (call for message in messages for call in message.data.get("calls", ())):
            self.console.print(Text(harmless(f"  {call['name']}: {call['outcome']}"), "dim"))
        for message in messages:
            self._show(message)

    def _show(self, message: Message) -> None:
        text = harmless(message.text)
        self.console.print(
            Markdown(text, hyperlinks=False) if message.author == "assistant" else Text(text, "yellow")
        )
        for number, choice in enumerate(message.data.get("choices", ()), 1):
            self.console.print(Text(harmless(f"  {number}. {choice['label']}")))
        if code := message.data.get("confirmation", {}).get("code"):
            self.console.print(Text(f"Type {code} to confirm, or no {code}.", "bold"))


async def chat(assistant: Assistant, part: str, contact_id: str | None) -> None:
    parts = [*map(str, Tier), *assistant.settings.roles]
    if part not in parts:
        raise click.ClickException(closest(part, parts, "tier or role"))
    if contact_id and part != Tier.CONTACT:
        raise click.UsageError("--contact goes with --as contact.")
    if part == Tier.CONTACT:
        part = contact_id or await assistant.write(_terminal_contact)
    terminal = _Terminal(assistant, Proof("shell", part), Console(), new_id("tty"))
    speaker = await assistant.read(proofs.resolve, terminal.proof)
    if speaker is None or (contact_id and speaker.contact_id != contact_id):
        raise click.ClickException(f"There is no contact `{contact_id}`. Find its id with contacts_search.")

    assistant.gateway.worker.accepting = {TURN.name}
    tools = ", ".join(assistant.toolset(speaker.rights("chat")).tools) or "none"
    terminal.console.print(
        Text(f"You are {speaker.role or speaker.tier}. Tools: {tools}. End with Ctrl-D.", "dim")
    )
    while line := await _next_line():
        try:
            if line.strip():
                await terminal.send(line.strip())
        except Failure as failure:
            terminal.console.print(Text(str(failure), "red"))


async def _next_line() -> str:
    """Read in a daemon thread: Ctrl-C must not have to wait for a line."""
    loop = asyncio.get_running_loop()
    line: asyncio.Future[str] = loop.create_future()
    if sys.stdin.isatty():
        click.echo("\n> ", nl=False)

    def read() -> None:
        with io.FileIO(
            sys.stdin.fileno(), closefd=False
        ) as unbuffered:  # A buffer's lock would hold up the exit.
            typed = unbuffered.readline().decode(errors="replace")
        loop.call_soon_threadsafe(line.set_result, typed)

    threading.Thread(target=read, daemon=True).start()
    return await line


def _terminal_contact(db: Db) -> str:
    contacts.lock_identities(db)
    id = contacts.holder(db, "terminal", "shell") or contacts.create(db, "Terminal", BY_STAFF, is_lead=False)
    contacts.identify(db, id, "terminal", "shell")
    return id


def harmless(text: str) -> str:
    """Someone's text must not drive the terminal."""
    return "".join(each if each.isprintable() or each == "\n" else " " for each in text)
