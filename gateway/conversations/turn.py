"""One turn, as the gateway hands it to a responder."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Any, NamedTuple

from gateway import jobs
from gateway.capability.context import ModelContext
from gateway.capability.toolset import Toolset
from gateway.conversations import records
from gateway.conversations.history import History, turns
from gateway.conversations.records import Conversation, Message
from gateway.db import Db
from gateway.executor.execute import execute
from gateway.executor.request import Outcome, Request
from gateway.identity.speaker import Speaker

if TYPE_CHECKING:
    from gateway.assistant import Assistant


class Delta(NamedTuple):
    """More of the reply. Like the two below, it is published on the conversation's turn topic."""

    turn_id: str
    text: str


class Activity(NamedTuple):
    turn_id: str
    capability: str


class Ended(NamedTuple):
    turn_id: str
    messages: list[Message]


class TakenOver(Exception):
    """A person has the conversation now, so the turn may do no more."""


@dataclass(slots=True)
class Usage:
    model: str | None = None
    input_tokens: int = 0
    cache_read_tokens: int = 0
    cache_write_tokens: int = 0
    output_tokens: int = 0


@dataclass(slots=True)
class Reply:
    text: str = ""  # Markdown.
    data: dict[str, Any] = field(default_factory=dict)
    memory: str | None = None  # What later turns get in `history.memories`. The gateway never looks inside.
    own_words: str | None = None  # The same, with only what the speaker said.
    is_cut_short: bool = False  # The responder could not finish, so the server says what was done.


@dataclass(slots=True)
class Turn:
    assistant: "Assistant"
    job: jobs.Job
    conversation: Conversation
    speaker: Speaker
    inbound: list[Message]  # To be answered.
    meanwhile: list[Message]  # Said since the last turn, by staff, by the server, or to staff.
    history: History
    # The responder's own notes, as JSON. They are stored before every attempt, and come back after a crash.
    steps: dict[str, Any] = field(default_factory=dict)
    # Calls that the speaker just said yes or no to.
    answered: list[tuple[str, Outcome]] = field(default_factory=list)
    calls: list[dict[str, Any]] = field(default_factory=list)
    usage: Usage = field(default_factory=Usage)
    may_have_attempts: bool = False
    obstacle: str | None = None  # Why no responder may run.
    fallback: str | None = None  # Why the model did not answer, though there is one.

    @property
    def id(self) -> str:
        """The same however often the turn is resumed."""
        return self.inbound[0].id

    @property
    def through_seq(self) -> int:
        return self.inbound[-1].seq

    @property
    def answer(self) -> dict[str, Any] | None:
        """Set when the turn was started by the speaker's yes or no."""
        return self.inbound[0].data.get("answer")

    @property
    def context(self) -> ModelContext:
        return self.history.context

    @property
    def toolset(self) -> Toolset:
        return self.assistant.toolset(self.speaker.rights("chat"))

    @property
    def topic(self) -> str:
        return records.turn_topic(self.assistant.id, self.conversation.channel, self.conversation.address)

    def stream(self, text: str) -> None:
        self.assistant.gateway.hub.publish(self.topic, Delta(self.id, text))

    async def call(self, name: str, arguments: Any, call_id: str, *, by_model: bool) -> Outcome:
        """`call_id` must be the same after a resume: with the turn, it names the attempt."""
        if name in self.toolset:
            self.assistant.gateway.hub.publish(self.topic, Activity(self.id, name))
        request = Request(self.speaker, name, arguments, "chat", key=call_id)
        outcome = await execute(self.assistant, self.own(request, by_model=by_model))
        self.note(name, outcome)
        return outcome

    def own(self, request: Request, *, by_model: bool) -> Request:
        return replace(
            request,
            language=self.conversation.language,
            conversation_id=self.conversation.id,
            turn_id=self.id,
            context=self.context if by_model else None,
            guard=self._checkpoint,
        )

    def note(self, name: str, outcome: Outcome) -> None:
        self.calls.append({"name": name[:64], "outcome": outcome.code, "provenance": outcome.provenance})

    def save(self, db: Db, **values: Any) -> None:
        number = self.conversation.turns + 1
        values = {
            "through_seq": self.through_seq,
            "policy": self.assistant.policy_digest,
            "foreign_source": self.context.foreign,
            "foreign_turn": number if self.context.is_fresh else self.history.foreign_turn,
            **values,
        }
        identity = {"conversation_id": self.conversation.id, "number": number}
        if not db.insert_if_new(turns, id=self.id, **identity, **values):
            db.update(turns, self.id, **values)

    def _checkpoint(self, db: Db) -> None:
        """Commits with the attempt, so no effect exists without the step that asked for it."""
        conversation = records.find(db, self.conversation.id, lock=True)
        jobs.hold(db, self.job)
        if conversation is None:
            raise jobs.LeaseLost
        if conversation.mode == "human" and self.steps:
            raise TakenOver
        self.may_have_attempts = True
        self.save(db, steps=self.steps, names=self.context.names)


Responder = Callable[[Turn], Awaitable[Reply]]
