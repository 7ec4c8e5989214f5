"""A name that matches nothing is an error: a typo must never leave a floor unraised."""

from collections.abc import Collection, Iterator

from gateway.assistant import Assistant
from gateway.policy import Tier
from gateway.settings import Problem, closest
from tiergate.config.problems import Keys


def check_assistant(assistant: Assistant) -> Iterator[Problem]:
    settings = assistant.settings
    yield from _check_scopes(assistant, ("scopes",), settings.scopes)
    for name, role in settings.roles.items():
        yield from _check_scopes(assistant, ("roles", name, "scopes"), role.scopes or ())
        if name in list(Tier) and (name != role.tier or role.scopes is not None):
            yield Problem(("roles", name), "this is the name of a tier: call the role something else")
    yield from _check_capability_names(assistant)
    yield from _check_owners(assistant)
    for part in assistant.gateway.parts:
        yield from part.check(assistant) if part.check else ()


def _check_scopes(assistant: Assistant, path: Keys, scopes: Collection[str]) -> Iterator[Problem]:
    known = assistant.scope_patterns
    for scope in sorted(set(scopes) - known):
        yield Problem((*path, scope), closest(scope, known, "scope"))


def _check_capability_names(assistant: Assistant) -> Iterator[Problem]:
    settings = assistant.settings
    named: dict[Keys, Collection[str]] = {
        ("floors",): settings.floors.keys() - {"*"},
        ("confirmations", "add"): settings.confirmations.add,
        ("confirmations", "escalate"): settings.confirmations.escalate,
    }
    for path, names in named.items():
        for name in sorted(set(names) - assistant.capabilities.keys()):
            yield Problem((*path, name), closest(name, assistant.capabilities, "capability"))
    for name, floor in settings.floors.items():
        if (capability := assistant.capabilities.get(name)) and floor < capability.rule.own_floor:
            message = (
                f"floors can only be raised, so this one stays `{capability.rule.own_floor}`: remove the line"
            )
            yield Problem(("floors", name), message, is_warning=True)


def _check_owners(assistant: Assistant) -> Iterator[Problem]:
    seen: set[str] = set()
    for index, owner in enumerate(assistant.settings.owners):
        handles = set(filter(None, (*owner.phones, owner.email, owner.site_id, owner.known_by)))
        if shared := handles & seen:
            yield Problem(("owners", index), f"another owner has `{min(shared)}` too: give each their own")
        seen |= handles
