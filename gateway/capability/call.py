"""What a capability knows about the call that it is serving."""

from collections.abc import Callable
from dataclasses import dataclass, field
from datetime import datetime
from typing import TYPE_CHECKING, Any, Literal

from gateway.clock import now
from gateway.errors import InvalidArguments
from gateway.identity.speaker import Speaker
from gateway.language import Language, Phrase
from gateway.phones import typed_phone
from gateway.policy import Origin, Tier

if TYPE_CHECKING:
    from gateway.assistant import Assistant
    from gateway.db import Db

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
    shows_secrets: bool = False  # Whether a `Secret` in the result reaches whoever asked.
    idempotency_key: str = ""  # For a command: the same in every run and reconciliation of one attempt.
    connection: str | None = None  # For a connector's capability: the name of the connection that serves it.
    statement: Phrase | None = None  # For a command: what the server itself says in the chat if it succeeds.
    # For a query: brief writes that commit with its audit row.
    afterwards: list[Callable[["Db"], None]] = field(default_factory=list)

    def phone(self, typed: str) -> str:
        """A number as someone typed it, read the way it is dialled in the business's country."""
        try:
            return typed_phone(typed, self.assistant.settings.country)
        except ValueError:
            raise InvalidArguments(_NOT_A_PHONE) from None
