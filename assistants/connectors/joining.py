"""Joins the connections that serve one name into one capability."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import cached_property
from typing import Any

from gateway.capability.call import Call
from gateway.capability.contract import Capability, Contract
from gateway.capability.shape import Schema

CHOICE = "connection"
_CALL = "serving call"  # No parameter can have this name.


class _WithChoice(Contract):
    def __init__(self, contracts: Mapping[str, Contract]) -> None:
        super().__init__()
        self._contracts = contracts

    @cached_property
    def schema(self) -> Schema:
        schema = next(iter(self._contracts.values())).schema
        choice = {"type": "string", "enum": list(self._contracts), "description": "Which account to use."}
        return schema | {
            "properties": {CHOICE: choice} | schema.get("properties", {}),
            "required": [CHOICE, *schema.get("required", ())],
        }

    def validate(self, value: Any) -> tuple[Any, Any]:
        rest = dict(value)
        name = rest.pop(CHOICE, None)
        if not (isinstance(name, str) and name in self._contracts):
            raise ValueError(f"{CHOICE}: use one of {', '.join(self._contracts)}")
        values, as_json = self._contracts[name].validate(rest)
        return values | {CHOICE: name}, as_json | {CHOICE: name}


def can_join(one: Capability, other: Capability) -> bool:
    """One contract must hold for both, or the laxer would open the stricter."""

    def terms(each: Capability) -> tuple[Any, ...]:
        schemas = each.arguments.schema, each.result.schema
        return (
            each.rule,
            each.risk,
            each.costly,
            each.open_world,
            each.lock,
            each.cache,
            each.supplied,
            schemas,
        )

    return terms(one) == terms(other) and CHOICE not in one.arguments.schema.get("properties", ())


def served_by(offers: Mapping[str, Capability]) -> Capability:
    """`offers` holds each connection's own capability, by the connection's name."""
    only, first = next(iter(offers.items()))
    has_choice = len(offers) > 1
    own_call = [name for name, kind in first.supplied.items() if kind == "call"]

    def dispatching(pick: Callable[[Capability], Callable[..., Any] | None]) -> Callable[..., Any]:
        async def run(**keywords: Any) -> Any:
            call: Call = keywords[own_call[0]] if own_call else keywords.pop(_CALL)
            name = keywords.pop(CHOICE) if has_choice else only
            call.connection = call.provenance.source = name
            function = pick(offers[name])
            return await function(**keywords) if function else None

        return run

    return replace(
        first,
        arguments=(
            _WithChoice({name: each.arguments for name, each in offers.items()})
            if has_choice
            else first.arguments
        ),
        function=dispatching(lambda each: each.function),
        reconcile=(
            dispatching(lambda each: each.reconcile)
            if any(each.reconcile for each in offers.values())
            else None
        ),
        supplied=first.supplied if own_call else {**first.supplied, _CALL: "call"},
        timeout=max(each.timeout for each in offers.values()),
        source=", ".join(offers),
    )
