"""What a capability knows about the call that it is serving."""

from collections.abc import Callable
from dataclasses import dataclass, field
from datetime import datetime
from typing import TYPE_CHECKING, Any, Literal, TypeVar

from gateway.clock import now
from gateway.errors import InvalidArguments
from gateway.identity.speaker import Speaker
from gateway.language import Language, Phrase
from gateway.phones import typed_phone
from gateway.policy import Origin, Tier

if TYPE_CHECKING:
    from gateway.assistant import Assistant
    from gateway.db import Db

T = TypeVar("T")

_NOT_A_PHONE = Phrase(
    "That is not a whole phone number. Write it with + and the country and area codes.",
    "Ese teléfono no está completo. Hay que escribirlo con + y los códigos de país y de área.",
    "Esse telefone não está completo. Escreva com + e os códigos do país e de área.",
)


@dataclass(slots=True)
class Provenance:
    source: str
    observed_at: datetime = field(default_factory=now)
    freshness: Literal["live", "fresh", "stale"] = "live"
    authoritative: bool = True
    fallback: bool = False

    def to_json(self) -> dict[str, Any]:
        return {
            "source": self.source,
            "observedAt": self.observed_at.isoformat(timespec="seconds"),
            "freshness": self.freshness,
            "authoritative": self.authoritative,
            "fallback": self.fallback,
        }


class ReadFirst(Exception):
    """See `Call.read_first`."""

    def __init__(self, read: Callable[["Db"], Any]) -> None:
        self.read = read


@dataclass(slots=True)
class Call:
    assistant: "Assistant"
    speaker: Speaker
    tier: Tier  # What the speaker counts as here. Filter records by it, not by `speaker.tier`.
    origin: Origin
    language: Language
    conversation_id: str | None
    author: str  # Store it beside any text taken from the arguments, and return both as `Written`.
    provenance: Provenance
    already_read: tuple[Any, ...] = ()
    shows_secrets: bool = False  # Whether a `Secret` in the result reaches whoever asked.
    idempotency_key: str = ""  # For a command: the same in every run and reconciliation of one attempt.
    connection: str | None = None  # For a connector's capability: the name of the connection that serves it.
    statement: Phrase | None = None  # For a command: what the server itself says in the chat if it succeeds.
    # For a query: brief writes that commit with its audit row.
    afterwards: list[Callable[["Db"], None]] = field(default_factory=list)

    def read_first(self, read: Callable[["Db"], T]) -> T:
        """For one slow read by a command that takes `db`, so that other writes do not wait for it.

        The transaction is undone, `read` runs by itself, and the command starts again and gets its result here.
        Rows may have changed in between.
        """
        if not self.already_read:
            raise ReadFirst(read)
        result: T = self.already_read[0]
        return result

    def phone(self, typed: str) -> str:
        """A number as someone typed it, read the way it is dialled in the business's country."""
        try:
            return typed_phone(typed, self.assistant.settings.country)
        except ValueError:
            raise InvalidArguments(_NOT_A_PHONE) from None
