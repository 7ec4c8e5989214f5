"""Asks for a command's arguments one at a time, so that nobody has to learn the syntax."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any

from assistants.direct import phrases, syntax
from assistants.direct.menus import MOST_CHOICES, Choice, choice
from gateway import markdown
from gateway.capability.shape import Schema
from gateway.conversations.turn import Turn
from gateway.errors import InvalidArguments
from gateway.executor.wording import word_for
from gateway.language import NO, YES, Phrase, said
from gateway.parts import Suggestion
from gateway.search.words import fold

SKIP, FINISH, CANCEL = "/skip", "/done", "/cancel"
_EXAMPLES = {"date": "2030-01-31", "date-time": "2030-01-31T15:30", "time": "15:30"}

Labels = Mapping[str, Phrase | str]  # By value.


@dataclass
class Form:
    """It travels in the data of the message that asks, so it needs no state of its own.

    With nothing left to ask, its call was made. It can then be made again: with one argument corrected, or for its
    next page.
    """

    name: str
    arguments: dict[str, Any] = field(default_factory=dict)
    to_ask: list[str] = field(default_factory=list)
    # By label: a value for what is being asked, or after the call a parameter to ask for again, if any.
    offered: dict[str, str] = field(default_factory=dict)


@dataclass
class Screen:
    text: str
    choices: list[Choice] = field(default_factory=list)
    form: Form | None = None
    is_menu: bool = False


def schema_of(turn: Turn, name: str) -> Schema:
    capability, tier = turn.toolset.tools[name]
    return capability.arguments.schema_for(tier)


def begin(turn: Turn, name: str, typed: str) -> Form:
    """With nothing typed, a command asks for all that it takes, and a query for what it can offer values for."""
    schema = schema_of(turn, name)
    arguments = syntax.read_arguments(typed, schema)
    required = [each for each in schema.get("required", ()) if each not in arguments]
    asks_all = required and turn.toolset.tools[name].capability.is_command
    optional = [
        each
        for each in (() if typed else schema["properties"])
        if each not in required and (asks_all or _suggestion_for(turn, name, each))
    ]
    return Form(name, arguments, [*required, *optional])


def answered(turn: Turn, form: Form, text: str) -> Form | None:
    """The form with that answer in it, or None if the text is no answer to it."""
    chosen = next((value for label, value in form.offered.items() if fold(label) == fold(text)), None)
    if not form.to_ask:
        return None if chosen is None else Form(form.name, form.arguments, [chosen] if chosen else [])
    name, *rest = form.to_ask
    others = {key: value for key, value in form.arguments.items() if key != name}
    if text in (SKIP, FINISH):
        return Form(form.name, others, rest if text == SKIP else [])
    if chosen is None and text.startswith("/"):
        return None
    parameter = schema_of(turn, form.name)["properties"].get(name, {})
    return Form(form.name, others | {name: syntax.read_value(chosen or text, parameter)}, rest)


async def next_question(turn: Turn, form: Form, call_id: str) -> Screen | None:
    """None once nothing is left that is worth asking for."""
    for at, name in enumerate(form.to_ask):
        if (labels := await _suggested(turn, form, name, call_id)) is not None:
            return _question(turn, replace(form, to_ask=form.to_ask[at:]), labels)
    return None


def with_corrections(turn: Turn, form: Form, refusal: str) -> Screen:
    """So that one wrong answer, or a time that has just been taken, does not lose all the others."""
    taken = schema_of(turn, form.name)["properties"]
    names = sorted(taken, key=lambda name: name not in form.arguments)[: MOST_CHOICES - 1]
    offered = _by_label(turn, {name: _word(turn, form, name) for name in names})
    text = f"{refusal}\n\n{phrases.WHAT_TO_CHANGE[turn.conversation.language]}"
    choices = [*_buttons(turn, offered), choice(turn, phrases.CANCEL, CANCEL)]
    return Screen(text, choices, Form(form.name, form.arguments, offered=offered))


def with_next_page(turn: Turn, form: Form, screen: Screen) -> Screen:
    offered = _by_label(turn, {"": phrases.MORE})
    page = int(float(form.arguments.get("page") or 1)) + 1
    following = Form(form.name, form.arguments | {"page": page}, offered=offered)
    return Screen(screen.text, [*_buttons(turn, offered), *screen.choices], following)


def _suggestion_for(turn: Turn, capability: str, parameter: str) -> Suggestion | None:
    suggestion = turn.assistant.gateway.suggestions.get(f"{capability}.{parameter}")
    return suggestion if suggestion and suggestion.query in turn.toolset else None


async def _suggested(turn: Turn, form: Form, parameter: str, call_id: str) -> Labels | None:
    """Values to offer for a parameter, or None if it is not worth asking for."""
    suggestion = _suggestion_for(turn, form.name, parameter)
    if suggestion is None:
        return {}
    arguments = suggestion.arguments(form.arguments)
    if arguments is None:
        return None
    outcome = await turn.call(suggestion.query, arguments, f"{call_id} {parameter}", by_model=False)
    if outcome.error:
        raise InvalidArguments(outcome.error.message)  # The last answer was wrong, so it is asked for again.
    return suggestion.choices(outcome.data)


def _question(turn: Turn, form: Form, labels: Labels) -> Screen:
    name, schema = form.to_ask[0], schema_of(turn, form.name)
    parameter = schema["properties"][name]
    if parameter.get("type") == "boolean":
        labels = {"true": YES, "false": NO}
    elif not labels:
        labels = {str(each): word_for(turn.assistant, str(each)) for each in parameter.get("enum", ())}
    offered = _by_label(turn, labels)
    ways_out = [choice(turn, phrases.CANCEL, CANCEL)]
    if name not in schema.get("required", ()):
        ways_out = [choice(turn, phrases.SKIP, SKIP), choice(turn, phrases.FINISH, FINISH), *ways_out]
    word = markdown.escape(said(_word(turn, form, name), turn.conversation.language))
    example = _EXAMPLES.get(parameter.get("format", ""))
    text, room = f"**{word}**{f' ({example})' if example else ''}:", MOST_CHOICES - len(ways_out)
    if len(offered) > room:  # Those without a button can still be typed.
        text += " " + markdown.escape(" · ".join(offered))
    return Screen(text, [*_buttons(turn, offered)[:room], *ways_out], replace(form, offered=offered))


def _word(turn: Turn, form: Form, parameter: str) -> Phrase | str:
    is_picked = parameter == "id" and _suggestion_for(turn, form.name, parameter)
    return phrases.WHICH_ONE if is_picked else word_for(turn.assistant, parameter)


def _by_label(turn: Turn, labels: Labels) -> dict[str, str]:
    """Values by their labels, of which any that repeats gets a number."""
    offered: dict[str, str] = {}
    for value, label in labels.items():
        text = said(label, turn.conversation.language)
        offered[f"{text} ({len(offered) + 1})" if text in offered else text] = value
    return offered


def _buttons(turn: Turn, offered: Mapping[str, str]) -> list[Choice]:
    """Each sends its own label, so that no id or code shows in the chat."""
    return [choice(turn, label, label) for label in offered]
