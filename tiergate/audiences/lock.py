"""The lock file. Closing something never fails its check; opening anything does."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any, Literal

import orjson
from pydantic import BaseModel, ConfigDict, Field, RootModel

from gateway.assistant import Assistant
from gateway.policy import Tier
from gateway.runtime import Gateway
from tiergate.audiences.reach import audiences, reach, workflows_within_reach
from tiergate.config.document import Document

HEADER = """\
# What each tier and role can reach. `tiergate audiences --write` makes this file.
# `tiergate audiences --check` and `tiergate serve` fail when anything has opened since.
"""
_STRICTNESS = ("nobody", "speaker", "staff", "owner")


class Reached(BaseModel):
    model_config = ConfigDict(extra="forbid", coerce_numbers_to_str=True)

    via: list[str]
    tier: Tier = Field(alias="as")
    takes: list[str] = []
    returns: list[str] = []
    yes_of: Literal["nobody", "speaker", "staff", "owner"] = "nobody"


class Lock(RootModel[dict[str, dict[str, dict[str, Reached] | None]]]):
    """By assistant, audience and capability."""


def text_of(gateway: Gateway) -> str:
    lines = [HEADER]
    for id, assistant in gateway.assistants.items():
        lines.append(f"{_quoted(id)}:")
        for audience in audiences(assistant):
            lines.append(f"  {_quoted(audience)}:")
            for name, reached in _entries(assistant, audience).items():
                lines.append(f"    {_quoted(name)}:")
                lines += [
                    f"      {key}: {_flow(value)}"
                    for key, value in reached.items()
                    if value and value != "nobody"
                ]
    return "\n".join(lines) + "\n"


def openings(gateway: Gateway, path: Path) -> list[str]:
    """Everything that can be reached now and could not when the file was written. Raises `ConfigError`."""
    locked = Document(path).read_as(Lock).root
    return [
        f"{id}: {audience} {opening}"
        for id, assistant in gateway.assistants.items()
        for audience in audiences(assistant)
        for name, now in _entries(assistant, audience).items()
        for opening in _opened(
            name, (locked.get(id, {}).get(audience) or {}).get(name), Reached.model_validate(now)
        )
    ]


def _entries(assistant: Assistant, audience: str) -> dict[str, dict[str, Any]]:
    workflows = workflows_within_reach(assistant, audience)
    return reach(assistant, audience) | {
        f"workflow {name}": {"via": ["event"], "as": "staff"} for name in workflows
    }


def _opened(name: str, before: Reached | None, now: Reached) -> Iterator[str]:
    if before is None:
        yield f"can now reach {name}"
        return
    yield from (f"can now reach {name} through {each}" for each in now.via if each not in before.via)
    if now.tier > before.tier:
        yield f"now counts as {now.tier} for {name}"
    yield from (f"can now pass `{each}` to {name}" for each in now.takes if each not in before.takes)
    yield from (f"now gets `{each}` from {name}" for each in now.returns if each not in before.returns)
    if _STRICTNESS.index(now.yes_of) < _STRICTNESS.index(before.yes_of):
        yield f"no longer needs the {before.yes_of}'s yes for {name}"


def _flow(value: str | list[str]) -> str:
    return f"[{', '.join(map(_quoted, value))}]" if isinstance(value, list) else value


def _quoted(text: str) -> str:
    is_plain = text.replace(".", "_").isidentifier() and text.lower() not in ("null", "true", "false")
    return text if is_plain else orjson.dumps(text).decode()
