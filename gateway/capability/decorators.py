"""`@query` and `@command`: the name, the description and both schemas come from the function."""

import inspect
import re
from collections.abc import Callable, Sequence
from typing import Annotated, Any, TypedDict, Unpack, get_args, get_type_hints

from pydantic import BaseModel, ConfigDict, Field, create_model

from gateway.capability.call import Call
from gateway.capability.contract import WHICH_CUSTOMER, Capability, Consistency, Risk, Supplied
from gateway.capability.typed import TypedArguments, TypedResult
from gateway.capability.types import ConversationId, IfMatch, VerifiedPhone
from gateway.db import Db
from gateway.identity.contacts import Contact
from gateway.language import Phrase
from gateway.policy import Need, Rule, Tier
from gateway.policy.decision import PANEL_USE

Function = Callable[..., Any]

NAME = re.compile(r"[a-z][a-z0-9_]{0,63}")
SCOPE = re.compile(r"[a-z][a-z0-9_]*:[a-z][a-z0-9_]*")
LONGEST_TEXT = 20_000

# What the server fills in for a parameter of each type, and what the speaker must then have.
_SUPPLIED: list[tuple[Any, Supplied, Need | None]] = [
    (Call, "call", None),
    (Db, "db", None),
    (IfMatch, "if_match", None),
    (Contact, "contact", "contact"),
    (Contact | None, "contact", None),
    (VerifiedPhone, "phone", "phone"),
    (ConversationId, "conversation", "conversation"),
]


class Audience(TypedDict, total=False):
    scopes: Sequence[str]
    any_scopes: Sequence[str]
    min_audience: str
    tool: bool


class Options(Audience, total=False):
    title: Phrase | str
    question: Phrase | str
    version: int
    consistency: Consistency
    timeout: float
    open_world: bool
    costly: bool
    emits: Sequence[str]


# For the pages that each member has about themselves, whatever their role.
ANY_MEMBER: Audience = {"scopes": [PANEL_USE], "min_audience": "guest", "tool": False}


def query(*, cache: float | None = None, **options: Unpack[Options]) -> Callable[[Function], Capability]:
    """A capability that only reads. `cache` keeps each speaker's result for that many seconds."""
    return lambda function: _define(function, options, cache=cache)


def command(
    *,
    risk: Risk = "write",
    destructive_if: str | None = None,
    lock: str | None = None,
    reconcile: Function | None = None,
    **options: Unpack[Options],
) -> Callable[[Function], Capability]:
    """A capability with effects.

    `destructive_if` names a flag that makes one call of a plain write destructive.

    `lock` names the parameter that says which record it acts on. After an ambiguous end, `reconcile` is called with
    the same parameters: it returns the result if the effect happened, raises `Refused` if it never will, and returns
    None while it cannot tell.
    """
    if risk not in get_args(Risk):
        raise TypeError(f"risk is one of {', '.join(get_args(Risk))}, not {risk!r}")
    return lambda function: _define(
        function, options, risk=risk, destructive_if=destructive_if, lock=lock, reconcile=reconcile
    )


def _define(function: Function, options: Options, **more: Any) -> Capability:
    name = function.__name__
    hints = get_type_hints(function, include_extras=True)
    parameters = inspect.signature(function).parameters
    filled = {
        each: (kind, need) for each in parameters for hint, kind, need in _SUPPLIED if hints.get(each) == hint
    }
    asked = [each for each in parameters.values() if each.name not in filled]

    rest: dict[str, Any] = dict(options)
    floor = rest.pop("min_audience", None)
    rule = Rule(
        name,
        scopes=tuple(rest.pop("scopes", ())),
        any_scopes=tuple(rest.pop("any_scopes", ())),
        min_audience=None if floor is None else Tier(floor),
        needs=frozenset(need for _, need in filled.values() if need),
        tool=rest.pop("tool", True),
    )
    supplied = {each: kind for each, (kind, _) in filled.items()}
    capability = Capability(
        rule,
        inspect.getdoc(function) or "",
        TypedArguments(lambda: _arguments_model(name, asked, hints)),
        TypedResult(lambda: hints["return"]),
        function,
        supplied,
        source="gateway" if "db" in supplied.values() else name.partition("_")[0],
        **rest,
        **more,
    )
    if fault := _fault(capability, asked, hints):
        raise TypeError(f"{name}: {fault}")
    return capability


def _arguments_model(name: str, asked: list[inspect.Parameter], hints: dict[str, Any]) -> type[BaseModel]:
    # Aliases let a parameter be called `json`, `copy` or `schema`, which a model's own fields cannot.
    fields: dict[str, Any] = {
        f"argument_{each.name}": (
            Annotated[hints[each.name], Field(alias=each.name)],
            ... if each.default is each.empty else each.default,
        )
        for each in asked
    }
    config = ConfigDict(extra="forbid", str_max_length=LONGEST_TEXT, allow_inf_nan=False)
    return create_model(name, __config__=config, **fields)


def _fault(capability: Capability, asked: list[inspect.Parameter], hints: dict[str, Any]) -> str | None:
    if not NAME.fullmatch(capability.name):
        return "name it like `domain_verb`, in at most 64 lower-case letters, digits and underscores"
    if not capability.description:
        return "add a docstring: it is the model's only manual"
    if not all(map(SCOPE.fullmatch, capability.rule.all_scopes)):
        return 'write scopes as a list of "domain:action"'
    if untyped := [name for name in (*(each.name for each in asked), "return") if name not in hints]:
        return f"add a type annotation for `{untyped[0]}`"
    if any(each.kind not in (each.POSITIONAL_OR_KEYWORD, each.KEYWORD_ONLY) for each in asked):
        return "give every parameter a name of its own"
    for option, named in (("lock", capability.lock), ("destructive_if", capability.destructive_if)):
        if named and named not in {each.name for each in asked}:
            return f"{option}={named!r} names none of its parameters"
    if capability.is_local and inspect.iscoroutinefunction(capability.function):
        return "a function that takes `db` runs inside a transaction, so write it as a plain `def`"
    return None


def faults(capability: Capability) -> list[str]:
    """What is wrong with a capability's schemas. Building them takes time, so it is asked for separately."""
    capability.result.schema_for(Tier.OWNER)
    floor, shape = capability.rule.own_floor, capability.arguments.shape
    required = capability.arguments.schema.get("required", ())
    found = []
    for name in capability.arguments.schema.get("properties", ()):
        field = shape.field(name)
        if name in required and field.floor > floor:
            found.append(f"`{name}` has a floor of its own, so it needs a default")
        if WHICH_CUSTOMER.fullmatch(name) and max(field.floor, floor) < Tier.STAFF:
            found.append(
                f"below staff nobody may choose `{name}`: take `contact: Contact`, which the server fills in"
            )
        if "secret" in field.marks and (capability.rule.tool or not capability.is_local):
            found.append(f"`{name}` would be stored with the call: read secrets from the environment")
    return found
