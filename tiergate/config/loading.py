from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

from assistants.responder import Responders
from gateway.assistant import Assistant
from gateway.capability.contract import Capability
from gateway.runtime import Gateway
from gateway.settings import Problem
from tiergate.config.checks import check_assistant
from tiergate.config.document import ConfigError, Document, variables_beside
from tiergate.config.own_capabilities import load_file
from tiergate.config.schema import Config
from tiergate.parts import PARTS


class Loaded(NamedTuple):
    gateway: Gateway
    warnings: list[str]


def load(
    path: Path,
    variables: Mapping[str, str] | None = None,
    adjust: Callable[[dict[str, Any]], None] | None = None,
    *,
    checks_names: bool = True,
) -> Loaded:
    """Touches no database or network. `adjust` may change the file's data before it is validated."""
    if not path.exists():
        raise ConfigError(
            [f"{path}: there is no such file. Name yours with -c, or make one with `tiergate init`."]
        )
    document = Document(path, variables_beside(path) | dict(variables or {}))
    if adjust and isinstance(document.data, dict):
        document.adjust(adjust)
    config = document.read_as(Config)

    responders = Responders()
    gateway = Gateway(config, config.assistants, [*PARTS, responders.part], responders)
    load_once = cache(load_file)
    for assistant in gateway.assistants.values():
        problems = list(_equip(assistant, load_once))
        if checks_names and all(each.is_warning for each in problems):
            problems += check_assistant(assistant)
        document.problems += (
            replace(each, path=("assistants", assistant.id, *each.path)) for each in problems
        )
    document.raise_if_faulty()
    return Loaded(gateway, [document.describe(each) for each in document.problems])


def _equip(assistant: Assistant, load_once: Callable[[Path], list[Capability]]) -> Iterator[Problem]:
    """Built-in capabilities first, so that a connection's or the business's own can take their place."""
    assistant.offer(capability for part in PARTS for capability in part.capabilities)
    for part in PARTS:
        found = list(part.configured(assistant)) if part.configured else []
        assistant.offer(each for each in found if isinstance(each, Capability))
        yield from (each for each in found if isinstance(each, Problem))
    own: dict[str, Path] = {}
    for index, path in enumerate(assistant.settings.capabilities):
        try:
            capabilities = load_once(path)
        except ValueError as error:
            yield Problem(("capabilities", index), str(error))
            continue
        for name in (each.name for each in capabilities if own.setdefault(each.name, path) != path):
            yield Problem(
                ("capabilities", index), f"`{name}` is also in {own[name].name}: rename one of them"
            )
        assistant.offer(capabilities)
