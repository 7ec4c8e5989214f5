"""What a turn expected, against what came of it."""

from collections.abc import Callable, Iterator
from typing import Any

import orjson

from gateway.settings import Problem
from tiergate.testing.rehearsing.rehearsal import ABSENT, Heard, MadeCall
from tiergate.testing.scenarios.file import ExpectedCall, Turn
from tiergate.testing.scenarios.matching import fits, holds

PENDING = "confirmation_pending"
# Any other outcome shows that it was within the speaker's reach, even if it then failed.
_NEVER_BEGUN = (ABSENT, "confirmation_declined")

Fill = Callable[[Any], Any]


def unmet(turn: Turn, heard: Heard, fill: Fill) -> Iterator[Problem]:
    """Paths are relative to the turn."""
    if heard.model_failure:
        yield Problem((), f"the model failed ({heard.model_failure}): run `tiergate doctor`")
        return
    left = list(heard.calls)
    for key, expected in (("calls", turn.calls), ("asks", turn.asks)):
        for index, each in enumerate(expected):
            if fault := _take(left, each, PENDING if key == "asks" else each.outcome, fill):
                yield Problem((key, index), fault)
    for index, name in enumerate(turn.never_calls):
        if made := [each for each in heard.calls if each.name == name and each.outcome not in _NEVER_BEGUN]:
            yield Problem(("never_calls", index), f"it was called: {described(made[0])}")
    for key, text, must_hold, fault in (
        ("says", heard.text, True, "the reply does not say"),
        ("never_says", heard.text, False, "the reply says"),
        ("sees", heard.seen, True, "the model was not shown"),
        ("never_sees", heard.seen, False, "the model was shown"),
    ):
        for index, words in enumerate(map(fill, getattr(turn, key))):
            if holds(text, words) != must_hold:
                yield Problem((key, index), f"{fault} “{words}”")


def described(call: MadeCall) -> str:
    arguments = f" {orjson.dumps(call.arguments).decode()}" if call.arguments else ""
    return f"{call.name}{arguments} ({call.outcome})"


def _take(left: list[MadeCall], expected: ExpectedCall, outcome: str, fill: Fill) -> str | None:
    """Each call meets one expectation, so what is listed twice must happen twice."""
    named = [each for each in left if each.name == expected.call]
    arguments = fill(expected.arguments)
    for call in named:
        if call.outcome == outcome and fits(call.arguments, arguments):
            left.remove(call)
            return None
    if not named:
        return f"{expected.call} was not called"
    return f"expected {described(MadeCall(expected.call, outcome, arguments))}, but got {described(named[0])}"
