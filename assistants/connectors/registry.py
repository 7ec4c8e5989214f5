"""Every connector, and what an assistant's `connections` make of them."""

import asyncio
from collections import defaultdict
from collections.abc import AsyncIterator, Iterator
from contextlib import asynccontextmanager
from dataclasses import replace
from functools import reduce
from importlib import import_module
from operator import or_
from typing import Annotated, Any

from pydantic import Field

from assistants.connectors.connector import KEY, Connection, Connector, connections_of
from assistants.connectors.joining import can_join, served_by
from gateway.assistant import Assistant
from gateway.capability.contract import Capability
from gateway.capability.decorators import NAME
from gateway.policy import Tier
from gateway.runtime import Gateway
from gateway.settings import ForEditors, Problem, Section, Settings, must

# Each of these folders exports one `CONNECTOR`.
_FOLDERS = [
    "http",
    "mcp",
    "shopify",
    "stripe",
    "mercadopago",
]

CONNECTORS: list[Connector[Any]] = [import_module(f"{__package__}.{name}").CONNECTOR for name in _FOLDERS]

_Name = Annotated[
    str,
    must(
        lambda name: NAME.fullmatch(name) and len(name) <= 24,
        "name it with at most 24 lower-case letters, digits and underscores, starting with a letter",
    ),
]
_Settings: Any = Annotated[
    reduce(or_, (each.settings for each in CONNECTORS)), Field(discriminator="connector")
]

CONNECTIONS: Section[dict[str, Settings]] = Section(
    KEY, dict[_Name, _Settings], {}, "The business's other systems, each under a name of your choice."
)


def connected(assistant: Assistant) -> Iterator[tuple[Connector[Any], Connection[Any]]]:
    """In the order of the config."""
    by_settings = {each.settings: each for each in CONNECTORS}
    for connection in connections_of(assistant, Settings).values():
        yield by_settings[type(connection.settings)], connection


def _declare(assistant: Assistant) -> tuple[dict[str, dict[str, Capability]], list[Problem]]:
    """By capability and connection, what is offered; and what is wrong."""
    offers: dict[str, dict[str, Capability]] = defaultdict(dict)
    problems = []
    for connector, connection in connected(assistant):
        declared = connector.declared(connection) if connector.declared else ()
        for each in (*connector.capabilities, *declared):
            if isinstance(each, Problem):
                problems.append(_within(connection, each))
            elif rival := next(
                (n for n, other in offers[each.name].items() if not can_join(each, other)), None
            ):
                fix = "declare both alike, `scopes` included, or rename one"
                message = f"`{rival}` serves `{each.name}` too, on other terms: {fix}"
                problems.append(Problem((KEY, connection.name), message))
            else:
                offers[each.name][connection.name] = each
    return offers, problems


def offers_of(assistant: Assistant) -> dict[str, dict[str, Capability]]:
    return assistant.kept(_declare)[0]


def configured(assistant: Assistant) -> Iterator[Capability | Problem]:
    offers, problems = assistant.kept(_declare)
    yield from problems
    for connector, _ in connected(assistant):
        assistant.offer(connector.shared, withdraw=connector.withdraws)
    yield from map(served_by, offers.values())


def check(assistant: Assistant) -> Iterator[Problem]:
    for connector, connection in connected(assistant):
        yield from (
            _within(connection, each) for each in (connector.check(connection) if connector.check else ())
        )


def _within(connection: Connection[Any], problem: Problem) -> Problem:
    return replace(problem, path=(KEY, connection.name, *problem.path))


@asynccontextmanager
async def lifespan(gateway: Gateway) -> AsyncIterator[None]:
    """Nothing is opened here: a connection that is down must not hold up the start."""
    try:
        yield
    finally:
        await asyncio.gather(
            *(
                connector.close(connection)
                for assistant in gateway.assistants.values()
                for connector, connection in connected(assistant)
                if connector.close
            )
        )


def catalog() -> list[dict[str, Any]]:
    """Every connector, for programs."""
    return [_described(each) for each in CONNECTORS]


def _described(connector: Connector[Any]) -> dict[str, Any]:
    capabilities = [*connector.capabilities, *connector.shared]
    return {
        "name": connector.name,
        "description": connector.description,
        "settings": connector.settings.model_json_schema(schema_generator=ForEditors),
        "scopes": sorted({scope for each in capabilities for scope in each.rule.all_scopes}),
        "capabilities": [
            {
                "name": each.name,
                "description": each.description,
                "scopes": list(each.rule.all_scopes),
                "floor": each.rule.own_floor.value,
                "risk": each.risk or "read",
                "arguments": each.arguments.schema_for(Tier.OWNER),
                "result": each.result.schema_for(Tier.OWNER),
            }
            for each in capabilities
        ],
        "capabilities_from_config": connector.declared is not None,
        "withdraws": list(connector.withdraws),
    }
