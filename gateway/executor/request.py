"""What goes into the executor, and what comes out."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, NamedTuple

from gateway.capability.context import ModelContext
from gateway.db import Db
from gateway.errors import STATUS_OF_CODE
from gateway.identity.speaker import Speaker
from gateway.language import Language
from gateway.policy import Origin


class Approval(NamedTuple):
    """A person's yes to a reserved attempt."""

    attempt_id: str
    by: Speaker


@dataclass(frozen=True, slots=True)
class Request:
    speaker: Speaker
    name: str
    arguments: Any
    origin: Origin
    key: str | None = None  # The caller's idempotency key. Without one, each request is a new attempt.
    if_match: str | None = None
    language: Language | None = None
    said_yes: bool = False  # The entrance has just asked the speaker about this very call.
    said_no: bool = False
    cause: tuple[str, ...] = ()  # Passed on to the events that the call emits.
    # A page or a stream keeps an audited query's answer current. Only a refusal is audited again.
    is_refresh: bool = False
    # In a turn:
    conversation_id: str | None = None
    turn_id: str | None = None
    context: ModelContext | None = None  # Set when a model makes the call and reads its result.
    guard: Callable[[Db], None] | None = None  # Runs first in the transaction that begins an attempt.
    approval: Approval | None = None


class Error(NamedTuple):
    code: str
    message: str


@dataclass(frozen=True, slots=True)
class Outcome:
    data: Any = None
    error: Error | None = None
    etag: str | None = None
    provenance: dict[str, Any] | None = None
    key: str | None = None
    is_replay: bool = False
    is_foreign: bool = False
    # The speaker is being asked, or the effect is in doubt: the server has the next word, not the model.
    ends_turn: bool = False

    @property
    def code(self) -> str:
        return self.error.code if self.error else "ok"

    @property
    def status(self) -> int:
        return STATUS_OF_CODE[self.error.code] if self.error else 200

    def envelope(self) -> dict[str, Any]:
        if self.error:
            return {"error": self.error._asdict()}
        meta = {
            "etag": self.etag,
            "provenance": self.provenance,
            "idempotencyKey": self.key,
            "idempotentReplay": self.is_replay,
        }
        return {"data": self.data, "meta": meta}
