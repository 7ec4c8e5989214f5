"""Plays a file's scenarios, each on its own copy of the database that the file's setup leaves."""

import shutil
import tempfile
import weakref
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import AbstractAsyncContextManager, contextmanager
from copy import deepcopy
from dataclasses import dataclass, field, replace
from itertools import takewhile
from pathlib import Path
from typing import Any, NoReturn

from gateway.settings import Problem
from tiergate.config.document import ConfigError, Document, Keys
from tiergate.setup_steps import CannotLoad, Placeholders, Step, run_steps
from tiergate.testing.model import ModelRequest, say, use
from tiergate.testing.model.request import parts_of, text_of
from tiergate.testing.model.steps import Answer
from tiergate.testing.rehearsing.casting import Actor, CannotCast
from tiergate.testing.rehearsing.lines import ChannelName, NotTaken
from tiergate.testing.rehearsing.rehearsal import Answerer, Heard, Party, Rehearsal, rehearsal
from tiergate.testing.scenarios.checks import check_file
from tiergate.testing.scenarios.file import ModelStep, Person, Scenario, ScenarioFile, StepsFile, Turn, read
from tiergate.testing.scenarios.judging import described, unmet


@dataclass(frozen=True)
class Result:
    answered_by: str
    failures: list[str]  # Each as `file:line: what went wrong`.
    transcript: list[str]

    @property
    def passed(self) -> bool:
        return not self.failures


@dataclass(frozen=True)
class Run:
    """One scenario on one channel."""

    scenarios: "Scenarios" = field(repr=False)
    index: int
    channel: ChannelName

    def __str__(self) -> str:
        return f"{self.scenario.name} [{self.channel}]"

    @property
    def scenario(self) -> Scenario:
        return self.scenarios.file.scenarios[self.index]

    async def play(self) -> Result:
        """Raises `ConfigError` for a mistake in the config or the file."""
        return await self.scenarios.play(self)

    async def check(self) -> None:
        """For a test: fails with what `tiergate test` would print."""
        __tracebackhide__ = True
        result = await self.play()
        if not result.passed:
            raise AssertionError("\n".join([*result.failures, *result.transcript]))


class Scenarios:
    """A file's runs. Without `model`, a scenario with a script is scripted, and the rest use the config's model."""

    def __init__(
        self,
        path: Path | str = "scenarios.yaml",
        config: Path | str | None = None,
        *,
        model: Answerer | None = None,
        reach: Collection[str] = (),
    ) -> None:
        self.document, self.file = read(Path(path), ScenarioFile)
        self._config = Path(config or Path(path).with_name("tiergate.yaml"))
        self._model, self._reach = model, reach
        self._folder = Path(tempfile.mkdtemp(prefix="tiergate-scenarios-"))
        weakref.finalize(self, shutil.rmtree, self._folder, ignore_errors=True)
        self._prepared: tuple[Path, Placeholders] | None = None

    def __iter__(self) -> Iterator[Run]:
        for index, scenario in enumerate(self.file.scenarios):
            yield from (Run(self, index, channel) for channel in scenario.channel)

    async def prepare(self) -> tuple[Path, Placeholders]:
        """Check the file against the business and run its setup, once. Raises `ConfigError`."""
        if self._prepared is None:
            folder = Path(tempfile.mkdtemp(dir=self._folder))
            async with self._rehearsal(folder, "none", self.file.results) as stage:
                self.document.problems = list(check_file(self.file, stage.assistant))
                self.document.raise_if_faulty()
                known = Placeholders.of(stage.assistant)
                if self.file.steps_from:
                    other, content = read(self.document.path.parent / self.file.steps_from, StepsFile)
                    await _set_up(stage, other, ("steps",), content.steps, known)
                await _set_up(stage, self.document, ("setup",), self.file.setup, known)
            self._prepared = folder, known
        return self._prepared

    async def play(self, run: Run) -> Result:
        prepared, known = await self.prepare()
        scenario = run.scenario
        with tempfile.TemporaryDirectory(dir=self._folder) as folder:
            shutil.copytree(prepared, folder, dirs_exist_ok=True)
            answerer = self._answerer(scenario)
            async with self._rehearsal(Path(folder), answerer, self.file.results | scenario.results) as stage:
                model = stage.assistant.model
                if model is None and self._model == answerer == "configured":
                    raise ConfigError([f"{self._config} names no `model` to play against: add one."])
                play = _Play(run, stage, deepcopy(known), is_scripted=answerer == "scripted")
                failures = await play.through()
        answered_by = "scripted model" if play.is_scripted else model.name if model else "direct mode"
        return Result(answered_by, list(map(self.document.describe, failures)), play.transcript)

    def _answerer(self, scenario: Scenario) -> Answerer:
        if scenario.model or self._model in ("configured", "none"):
            return scenario.model or self._model or "none"
        return "scripted" if scenario.is_scripted or self._model == "scripted" else "configured"

    def _rehearsal(
        self, folder: Path, model: Answerer, results: dict[str, Any]
    ) -> AbstractAsyncContextManager[Rehearsal]:
        database = f"sqlite:///{folder / 'scenario.db'}"
        return rehearsal(
            self._config,
            self.file.assistant,
            model=model,
            results=results,
            reach=self._reach,
            database=database,
        )


class _Play:
    def __init__(self, run: Run, stage: Rehearsal, known: Placeholders, *, is_scripted: bool) -> None:
        self.run, self.stage, self.known, self.is_scripted = run, stage, known, is_scripted
        self.document, self.people = run.scenarios.document, run.scenarios.file.people
        self.transcript: list[str] = []
        self._actors: dict[str, Actor] = {}
        self._parties: dict[tuple[str, ChannelName], Party] = {}
        stage.model.default = _repeat_results

    async def through(self) -> list[Problem]:
        """It stops at the first turn that fails, since the later ones build on it."""
        path, scenario = ("scenarios", self.run.index), self.run.scenario
        await _set_up(self.stage, self.document, (*path, "setup"), scenario.setup, self.known)
        for index, turn in enumerate(scenario.turns):
            here = (*path, "turns", index)
            with _blamed_on(self.document, here):
                if failures := await self._turn(turn):
                    return [replace(each, path=(*here, *each.path)) for each in failures]
        return []

    async def _turn(self, turn: Turn) -> list[Problem]:
        speaker = turn.speaker or self.run.scenario.speaker
        party = await self._party(speaker, turn.channel or self.run.channel)
        if self.is_scripted:
            self.stage.model.script(*map(self._step, turn.model))
        text = self.known.fill(turn.say)
        self._note(speaker, text or f"[{'yes' if turn.confirm else 'no'}]")
        try:
            heard = await (party.say(text) if text else party.confirm(bool(turn.confirm)))
        except NotTaken as error:
            return [Problem((), str(error))]
        self._note_answer(heard)
        return [*self._mishaps(), *unmet(turn, heard, self.known.fill)]

    async def _party(self, speaker: str, channel: ChannelName) -> Party:
        if speaker not in self._actors:
            person = self.people.get(speaker) or Person.model_validate({"is": speaker})
            self._actors[speaker] = await self.stage.cast(person.part, person.name, person.phone)
        if (speaker, channel) not in self._parties:
            self._parties[speaker, channel] = await self.stage.enter(self._actors[speaker], channel)
        return self._parties[speaker, channel]

    def _step(self, step: ModelStep) -> Answer:
        text = self.known.fill(step.say or "")
        return use(step.call, **self.known.fill(step.arguments)).saying(text) if step.call else say(text)

    def _mishaps(self) -> Iterable[Problem]:
        """What would let a must-not pass for the wrong reason."""
        for name in dict.fromkeys(self.stage.isolation.held_back):
            yield Problem((), _not_run(name))
        for step in self.stage.model.take_unused():
            if isinstance(step, Answer) and step.calls:
                yield Problem(("model",), f"the turn ended before the model could call {step.calls[0][0]}")

    def _note_answer(self, heard: Heard) -> None:
        for call in heard.calls:
            self._note("call", described(call))
        self._note("reply", heard.text or "(none)")

    def _note(self, who: str, text: str) -> None:
        first, *rest = [line for line in text.splitlines() if line.strip()] or [""]
        self.transcript += [f"{who}: {first}", *(f"{' ' * len(who)}  {line}" for line in rest)]


def _repeat_results(request: ModelRequest) -> Answer:
    """Past its script the model tells all that it was given, so `never_says` has something to catch."""
    users = [part.block for part in parts_of(request.body) if part.role == "user"]
    this_turn = list(takewhile(lambda block: block["type"] == "tool_result", reversed(users)))
    return say("\n".join(text_of(block.get("content")) for block in reversed(this_turn)) or "OK")


def _not_run(name: str) -> str:
    return f"{name} acts on a real system, so it was not run: give it a value under `results`, or pass `--reach {name}`"


async def _set_up(
    stage: Rehearsal, document: Document, path: Keys, steps: Sequence[Step], known: Placeholders
) -> None:
    try:
        await run_steps(stage.assistant, steps, document.path.parent, known)
    except CannotLoad as error:
        held_back = stage.isolation.held_back
        _stop(document, (*path, error.step), _not_run(held_back[-1]) if held_back else str(error))
    await stage.shop.settle()


@contextmanager
def _blamed_on(document: Document, path: Keys) -> Iterator[None]:
    try:
        yield
    except (CannotLoad, CannotCast) as error:
        _stop(document, path, str(error))


def _stop(document: Document, path: Keys, message: str) -> NoReturn:
    raise ConfigError([document.describe(Problem(path, message))]) from None
