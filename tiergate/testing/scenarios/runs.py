"""A file's scenarios, each run on its own copy of the database that the file's setup leaves."""

import shutil
import tempfile
import weakref
from collections.abc import Collection, Iterator
from contextlib import AbstractAsyncContextManager
from copy import deepcopy
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from tiergate.config.document import ConfigError, Document, variables_beside
from tiergate.setup_steps import Placeholders
from tiergate.testing.rehearsing.lines import ChannelName
from tiergate.testing.rehearsing.rehearsal import Answerer, Rehearsal, rehearsal
from tiergate.testing.scenarios.checks import check_file
from tiergate.testing.scenarios.file import Scenario, ScenarioFile, StepsFile
from tiergate.testing.scenarios.playing import Play, set_up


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
        self.document = _open(Path(path))
        self.file = self.document.read_as(ScenarioFile)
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
                    other = _open(self.document.path.parent / self.file.steps_from)
                    await set_up(stage, other, ("steps",), other.read_as(StepsFile).steps, known)
                await set_up(stage, self.document, ("setup",), self.file.setup, known)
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
                play = Play(self.document, self.file.people, stage, deepcopy(known), answerer == "scripted")
                failures = await play.through(scenario, ("scenarios", run.index), run.channel)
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


def _open(path: Path) -> Document:
    return Document(path, variables_beside(path))
