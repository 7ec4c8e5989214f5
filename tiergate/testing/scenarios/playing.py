"""One scenario, turn by turn."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from itertools import takewhile

from gateway.settings import Problem
from tiergate.config.document import Document
from tiergate.config.problems import Keys
from tiergate.setup_steps import CannotLoad, Placeholders, Step, run_steps
from tiergate.testing.model import ModelRequest, say, use
from tiergate.testing.model.request import parts_of, text_of
from tiergate.testing.model.steps import Answer
from tiergate.testing.rehearsing.casting import Actor, CannotCast
from tiergate.testing.rehearsing.lines import ChannelName, NotTaken
from tiergate.testing.rehearsing.rehearsal import Heard, Party, Rehearsal
from tiergate.testing.scenarios.file import ModelStep, Person, Scenario, Turn
from tiergate.testing.scenarios.judging import described, unmet


class Play:
    def __init__(
        self,
        document: Document,
        people: dict[str, Person],
        stage: Rehearsal,
        known: Placeholders,
        is_scripted: bool,
    ) -> None:
        self.document, self.people = document, people
        self.stage, self.known, self.is_scripted = stage, known, is_scripted
        self.transcript: list[str] = []
        self._actors: dict[str, Actor] = {}
        self._parties: dict[tuple[str, ChannelName], Party] = {}
        stage.model.default = _repeat_results

    async def through(self, scenario: Scenario, path: Keys, channel: ChannelName) -> list[Problem]:
        """It stops at the first turn that fails, since the later ones build on it."""
        await set_up(self.stage, self.document, (*path, "setup"), scenario.setup, self.known)
        for index, turn in enumerate(scenario.turns):
            here = (*path, "turns", index)
            with _blamed_on(self.document, here):
                if failures := await self._turn(
                    turn, turn.speaker or scenario.speaker, turn.channel or channel
                ):
                    return [replace(each, path=(*here, *each.path)) for each in failures]
        return []

    async def _turn(self, turn: Turn, speaker: str, channel: ChannelName) -> list[Problem]:
        party = await self._party(speaker, channel)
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


async def set_up(
    stage: Rehearsal, document: Document, path: Keys, steps: Sequence[Step], known: Placeholders
) -> None:
    try:
        await run_steps(stage.assistant, steps, document.path.parent, known)
    except CannotLoad as error:
        held_back = stage.isolation.held_back
        reason = _not_run(held_back[-1]) if held_back else str(error)
        raise document.error(Problem((*path, error.step), reason)) from None
    await stage.shop.settle()


@contextmanager
def _blamed_on(document: Document, path: Keys) -> Iterator[None]:
    try:
        yield
    except (CannotLoad, CannotCast) as error:
        raise document.error(Problem(path, str(error))) from None
