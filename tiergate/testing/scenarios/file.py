"""What a file of scenarios can hold."""

from pathlib import Path
from typing import Annotated, Any, Literal, Self, TypeVar

from pydantic import BaseModel, BeforeValidator, Field, model_validator

from gateway.errors import STATUS_OF_CODE
from gateway.settings import Filled, Settings, must
from tiergate.setup_steps import Step
from tiergate.testing.rehearsing.lines import ChannelName
from tiergate.testing.rehearsing.rehearsal import ABSENT
from tiergate.testing.scenarios.matching import plain

T = TypeVar("T")

OUTCOMES = ("ok", ABSENT, *STATUS_OF_CODE)
EXPECTATIONS = ("calls", "asks", "never_calls", "says", "never_says", "sees", "never_sees")


def _listed(value: Any) -> Any:
    if value is None or value == []:
        raise ValueError("it is empty: fill it in, or remove the key")
    return value if isinstance(value, list) else [value]


Several = Annotated[tuple[T, ...], BeforeValidator(_listed)]
Words = Annotated[str, must(plain, "write some text to look for")]


class Person(Settings):
    part: Filled = Field(alias="is")
    name: Filled | None = None
    phone: Filled | None = None


class ModelStep(Settings):
    call: Filled | None = None
    arguments: dict[str, Any] = Field({}, alias="with")
    say: Annotated[str, must(str.strip, "write what the model says")] | None = None

    @model_validator(mode="after")
    def _does_something(self) -> Self:
        if not (self.call or (self.say and not self.arguments)):
            raise ValueError("a step has `call`, with its arguments under `with`, or `say`")
        return self


class ExpectedCall(Settings):
    call: Filled
    arguments: dict[str, Any] = Field({}, alias="with")
    outcome: Annotated[str, must(OUTCOMES.__contains__, f"use one of {', '.join(OUTCOMES)}")] = "ok"

    @model_validator(mode="before")
    @classmethod
    def _name_alone(cls, value: Any) -> Any:
        return {"call": value} if isinstance(value, str) else value


class Turn(Settings):
    speaker: Filled | None = Field(None, alias="as")
    channel: ChannelName | None = None
    say: Annotated[str, must(str.strip, "write what they say")] | None = None
    confirm: bool | None = None
    model: Several[ModelStep] = ()
    calls: Several[ExpectedCall] = ()
    asks: Several[ExpectedCall] = ()
    never_calls: Several[Filled] = ()
    says: Several[Words] = ()
    never_says: Several[Words] = ()
    sees: Several[Words] = ()
    never_sees: Several[Words] = ()

    @model_validator(mode="after")
    def _has_one_message(self) -> Self:
        if (self.say is None) == (self.confirm is None):
            raise ValueError("a turn has either `say`, or `confirm: yes` or `confirm: no`")
        return self


class Scenario(Settings):
    name: Filled
    speaker: Filled = Field(alias="as")
    channel: Several[ChannelName] = ("widget",)
    model: Literal["none"] | None = None
    setup: Several[Step] = ()
    results: dict[str, Any] = Field({})
    turns: Several[Turn]

    @property
    def is_scripted(self) -> bool:
        return any(turn.model for turn in self.turns)

    @model_validator(mode="after")
    def _can_fail(self) -> Self:
        if not any(getattr(turn, key) for turn in self.turns for key in EXPECTATIONS):
            raise ValueError(f"it expects nothing, so it cannot fail: give a turn {', '.join(EXPECTATIONS)}")
        if self.model == "none" and self.is_scripted:
            raise ValueError("with `model: none` no turn can script one: remove either")
        return self


class ScenarioFile(Settings):
    assistant: Filled | None = None
    steps_from: Path | None = None
    setup: Several[Step] = ()
    people: dict[str, Person] = Field({})
    results: dict[str, Any] = Field({})
    scenarios: Several[Scenario]


class StepsFile(BaseModel):
    """Such as a sample business's, which holds other things too."""

    steps: Several[Step]
