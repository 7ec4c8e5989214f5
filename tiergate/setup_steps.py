"""Steps that fill a business's database as an owner would, with `tiergate import` and `tiergate call`."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import date, timedelta
from itertools import count, islice
from pathlib import Path
from typing import Annotated, Any

from jinja2 import StrictUndefined, Template
from pydantic import Discriminator, Field, Tag

from assistants.capabilities import imports
from assistants.capabilities.files import read_file
from assistants.capabilities.knowledge import folder as knowledge
from gateway.assistant import Assistant
from gateway.clock import now
from gateway.errors import Failure
from gateway.executor.execute import execute
from gateway.executor.request import Request
from gateway.identity.proofs import shell_owner
from gateway.language import said
from gateway.policy import Tier
from gateway.settings import Settings, closest


class CannotLoad(Exception):
    def __init__(self, reason: str, step: int = 0) -> None:
        super().__init__(reason)
        self.step = step  # Its place in the list.


class Documents(Settings):
    knowledge: Path
    min_audience: Tier


class Spreadsheet(Settings):
    kind: str = Field(alias="import")
    file: Path
    answers: dict[str, str] = Field({})  # What `tiergate import` takes as flags, such as `decimal: comma`.


class Command(Settings):
    call: str
    arguments: dict[str, Any] = Field({}, alias="with")
    name: str = Field("_", alias="as")


def _kind_of(step: Any) -> str | None:
    keys = step if isinstance(step, dict) else ()
    return next((f"<{key}>" for key in ("call", "import", "knowledge") if key in keys), None)


Step = Annotated[
    Annotated[Command, Tag("<call>")]
    | Annotated[Spreadsheet, Tag("<import>")]
    | Annotated[Documents, Tag("<knowledge>")],
    Discriminator(
        _kind_of, custom_error_type="step", custom_error_message="a step has `call`, `import` or `knowledge`"
    ),
]


@dataclass
class Placeholders:
    """Fills `{{ day(2) }}`, and parts of the results that earlier steps kept with `as`."""

    today: date
    results: dict[str, Any] = field(default_factory=dict)

    @classmethod
    def of(cls, assistant: Assistant) -> "Placeholders":
        return cls(now().astimezone(assistant.settings.timezone).date())

    def day(self, number: int) -> date:
        """The first, second… weekday after today."""
        days = (self.today + timedelta(days=ahead) for ahead in count(1))
        return next(islice((each for each in days if each.weekday() < 5), number - 1, None))

    def fill(self, value: Any) -> Any:
        if isinstance(value, dict):
            return {name: self.fill(each) for name, each in value.items()}
        if isinstance(value, list):
            return [self.fill(each) for each in value]
        if not (isinstance(value, str) and "{{" in value):
            return value
        try:
            return Template(value, undefined=StrictUndefined).render(self.results | {"day": self.day})
        except Exception as error:
            raise CannotLoad(f"`{value}` cannot be filled in: {error}") from None


async def run_steps(assistant: Assistant, steps: Sequence[Step], folder: Path, known: Placeholders) -> None:
    """Files are relative to `folder`."""
    for index, step in enumerate(steps):
        try:
            match step:
                case Documents():
                    await _load_documents(assistant, step, folder)
                case Spreadsheet():
                    await _load_spreadsheet(assistant, step, folder)
                case Command():
                    known.results[step.name] = await _call(assistant, step.call, known.fill(step.arguments))
        except (CannotLoad, Failure) as error:
            raise CannotLoad(str(error), index) from None


async def _call(assistant: Assistant, name: str, arguments: dict[str, Any]) -> Any:
    if name not in assistant.capabilities:
        raise CannotLoad(closest(name, assistant.capabilities, "capability"))
    outcome = await execute(assistant, Request(shell_owner(assistant), name, arguments, "shell"))
    if outcome.error:
        raise CannotLoad(f"{name}: {outcome.error.message}")
    return outcome.data


async def _load_documents(assistant: Assistant, step: Documents, folder: Path) -> None:
    if not (path := folder / step.knowledge).exists():
        raise CannotLoad(f"there is nothing at {path}")
    report = await knowledge.load(assistant, path, step.min_audience, home=folder)
    for file, problem in report.problems.items():
        raise CannotLoad(f"{file}: {said(problem, 'en')}")


async def _load_spreadsheet(assistant: Assistant, step: Spreadsheet, folder: Path) -> None:
    importers = imports.importers_of(assistant)
    if step.kind not in importers:
        raise CannotLoad(closest(step.kind, importers, "kind of spreadsheet"))
    if not (path := folder / step.file).is_file():
        raise CannotLoad(f"there is no file at {path}")
    report = await imports.load(assistant, importers[step.kind], read_file(path), step.answers)
    for question in report.questions:
        choices = ", ".join(question.choices)
        raise CannotLoad(
            f"{step.file} is unclear: under `answers`, set `{question.name}` to one of {choices}"
        )
    for problem in report.problems:
        raise CannotLoad(f"{step.file}: {problem.message.en}")
