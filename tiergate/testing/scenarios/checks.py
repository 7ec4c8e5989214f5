"""A name that matches nothing is an error: under a must-not, a typo would pass for ever."""

from collections.abc import Iterator, Mapping
from typing import Any

from gateway.assistant import Assistant
from gateway.capability.contract import IF_MATCH
from gateway.phones import typed_phone
from gateway.policy import Tier
from gateway.settings import Problem, closest
from tiergate.config.problems import Keys
from tiergate.testing.rehearsing.casting import CannotCast, role_for
from tiergate.testing.scenarios.file import Scenario, ScenarioFile, Turn


def check_file(file: ScenarioFile, assistant: Assistant) -> Iterator[Problem]:
    parts = [*map(str, Tier), *assistant.settings.roles]
    for name, person in file.people.items():
        if name in parts:
            yield Problem(("people", name), "this is the name of a tier or a role: call them something else")
        elif person.part not in parts:
            yield Problem(("people", name, "is"), closest(person.part, parts, "tier or role"))
        try:
            person.phone and typed_phone(person.phone, assistant.settings.country)
        except ValueError as error:
            yield Problem(("people", name, "phone"), str(error))
    yield from _check_results(("results",), file.results, assistant)
    names: set[str] = set()
    for index, scenario in enumerate(file.scenarios):
        if scenario.name in names:
            yield Problem(("scenarios", index, "name"), "another scenario has this name: rename one")
        names.add(scenario.name)
        yield from _check_scenario(("scenarios", index), scenario, file, assistant)


def _check_scenario(
    path: Keys, scenario: Scenario, file: ScenarioFile, assistant: Assistant
) -> Iterator[Problem]:
    yield from _check_results((*path, "results"), scenario.results, assistant)
    for index, turn in enumerate(scenario.turns):
        here = (*path, "turns", index)
        channels = (turn.channel,) if turn.channel else scenario.channel
        if fault := _speaker_fault(turn.speaker or scenario.speaker, "panel" in channels, file, assistant):
            yield Problem((*(here if turn.speaker else path), "as"), fault)
        yield from _check_calls(here, turn, assistant)


def _speaker_fault(speaker: str, is_in_panel: bool, file: ScenarioFile, assistant: Assistant) -> str | None:
    known = [*map(str, Tier), *assistant.settings.roles, *file.people]
    if speaker not in known:
        return closest(speaker, known, "tier, role or person")
    person = file.people.get(speaker)
    part = person.part if person else speaker
    if is_in_panel and part in (Tier.GUEST, Tier.CONTACT):
        return f"a {part} cannot sign in to the panel: use the widget or whatsapp"
    try:
        if not (person and person.phone):
            role_for(assistant, part)
    except CannotCast as error:
        return str(error)
    return None


def _check_calls(path: Keys, turn: Turn, assistant: Assistant) -> Iterator[Problem]:
    for index, name in enumerate(turn.never_calls):
        yield from _check_call((*path, "never_calls", index), name, {}, assistant)
    for key in ("model", "calls", "asks"):
        for index, each in enumerate(getattr(turn, key)):
            if each.call:
                yield from _check_call((*path, key, index), each.call, each.arguments, assistant)
    for index, each in enumerate(turn.asks):
        if "outcome" in each.model_fields_set:
            yield Problem((*path, "asks", index, "outcome"), "what waits for a yes has no outcome: remove it")


def _check_call(
    path: Keys, name: str, arguments: Mapping[str, Any], assistant: Assistant
) -> Iterator[Problem]:
    if name not in assistant.capabilities:
        yield Problem(path, closest(name, assistant.capabilities, "capability"))
        return
    known = assistant.capabilities[name].arguments.schema.get("properties", {})
    for key in sorted(arguments.keys() - {*known, IF_MATCH}):
        fault = closest(key, known, "argument") if known else f"`{name}` takes no arguments"
        yield Problem((*path, "with", key), fault)


def _check_results(path: Keys, results: Mapping[str, Any], assistant: Assistant) -> Iterator[Problem]:
    for name, result in results.items():
        capability = assistant.capabilities.get(name)
        if capability is None:
            yield Problem((*path, name), closest(name, assistant.capabilities, "capability"))
        elif capability.is_local:
            yield Problem((*path, name), "this one works on the database: put its records in `setup`")
        else:
            try:
                capability.result.validate(result)
            except ValueError as error:
                yield Problem((*path, name), f"this is not what it returns: {error}")
