"""Types that say more about a parameter or a field than its shape."""

from dataclasses import dataclass
from typing import Annotated, Any, NewType, Self

from pydantic import BaseModel, ConfigDict, GetJsonSchemaHandler, StringConstraints
from pydantic.json_schema import JsonSchemaValue
from pydantic_core import CoreSchema

from gateway.errors import PreconditionFailed
from gateway.ids import digest
from gateway.policy import Tier

FLOOR = "x-floor"
TEXT = "x-text"

# A parameter that names a record.
Id = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=64)]

# Authors of stored text. Any other author is the contact or conversation whose own words it is.
BY_STAFF = "staff"
FROM_OUTSIDE = "outside"


@dataclass(frozen=True)
class _Mark:
    key: str
    value: str

    def __get_pydantic_json_schema__(
        self, schema: CoreSchema, handler: GetJsonSchemaHandler
    ) -> JsonSchemaValue:
        # Wrapped, so that the mark stays on this use of a type and not on its shared definition.
        return {"allOf": [handler(schema)], self.key: self.value}


class Floor(_Mark):
    """`Annotated[Decimal, Floor("staff")]`: below that tier, the field or parameter does not exist."""

    def __init__(self, tier: str) -> None:
        super().__init__(FLOOR, Tier(tier).value)


TRUSTED = _Mark(TEXT, "trusted")

# Text that only the business can have written. A plain `str` in a result is foreign.
Trusted = Annotated[str, TRUSTED]
# The version of a record, which a later write can pass as `ifMatch`.
Etag = Annotated[str, _Mark(TEXT, "etag")]
# Shown once to a person or program, and never to a model, a transcript or the ledger.
Secret = Annotated[str, _Mark(TEXT, "secret")]


class Written(BaseModel):
    """Stored text and its `call.author`. Readers get the text; who wrote it decides whether it is foreign."""

    model_config = ConfigDict(json_schema_extra={TEXT: "written"})

    text: str
    author: str

    @classmethod
    def of(cls, text: str | None, author: str | None) -> Self | None:
        return cls(text=text, author=author or FROM_OUTSIDE) if text else None


class Name(Written):
    """Short text that a model only needs to pass on. If a stranger wrote it, the model gets a reference instead."""

    model_config = ConfigDict(json_schema_extra={TEXT: "name"})


# The server fills in parameters of these types, and a capability that takes one exists only for speakers who have it.
VerifiedPhone = NewType("VerifiedPhone", str)
ConversationId = NewType("ConversationId", str)


def etag_of(*values: Any) -> str:
    return digest(*values, size=6)


@dataclass(frozen=True, slots=True)
class IfMatch:
    """The etag that the caller last read, if they gave one. A command that takes it must `check` it."""

    etag: str | None

    def check(self, current: str) -> None:
        if self.etag not in (None, current):
            raise PreconditionFailed
