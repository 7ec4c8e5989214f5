"""The manual's reference pages, written from the code. `python -m tiergate.reference docs/reference` renews them."""

import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Literal, get_args, get_origin

import click
from pydantic import BaseModel, SecretStr
from pydantic.fields import FieldInfo
from pydantic_core import to_json

from gateway.capability.contract import Capability
from gateway.policy import Tier
from tiergate.cli import main
from tiergate.config.problems import models_in
from tiergate.config.schema import Config
from tiergate.parts import PARTS


def pages() -> dict[str, str]:
    sections = {
        "settings": _settings(),
        "capabilities": _capabilities(),
        "events": _events(),
        "commands": _commands(),
    }
    note = "<!-- Written by `python -m tiergate.reference docs/reference`. -->"
    return {f"{name}.md": "\n".join([note, "", *lines]).rstrip() + "\n" for name, lines in sections.items()}


def _table(header: list[str], rows: list[list[str]]) -> Iterator[str]:
    for row in (header, ["---"] * len(header), *rows):
        yield "| " + " | ".join(" ".join(cell.split()).replace("|", "\\|") for cell in row) + " |"
    yield ""


def _code(*names: object, between: str = ", ") -> str:
    return between.join(f"`{name}`" for name in names)


def _settings() -> Iterator[str]:
    yield from (
        "# Settings",
        "",
        "Every key of the [config file](../configuration.md). `NAME` is one that you choose.",
        "",
    )
    yield from _block(Config, "", set())


def _block(model: type[BaseModel], path: str, seen: set[type[BaseModel]]) -> Iterator[str]:
    seen.add(model)
    fields = {field.alias or name: field for name, field in model.model_fields.items()}
    tags = (
        (key, get_args(field.annotation))
        for key, field in fields.items()
        if get_origin(field.annotation) is Literal
    )
    choice = "".join(f" with `{key}: {values[0]}`" for key, values in tags if len(values) == 1)
    yield from (f"## {_code(path) if path else 'Top level'}{choice}", "")
    rows = [[_code(key), _default_cell(field), field.description or ""] for key, field in fields.items()]
    yield from _table(["Key", "Default", "Meaning"], rows)
    for key, field in fields.items():
        name = f"{key}.NAME" if get_origin(field.annotation) is dict else key
        for inner in models_in(field.annotation):
            if inner not in seen:
                yield from _block(inner, f"{path}.{name}".strip(".").removeprefix("assistants.NAME."), seen)


def _default_cell(field: FieldInfo) -> str:
    if field.is_required():
        return "required"
    value = field.get_default(call_default_factory=True)
    value = value.get_secret_value() if isinstance(value, SecretStr) else value
    if isinstance(value, BaseModel) or (not value and not isinstance(value, int)):
        return ""
    return _code(
        to_json(sorted(value) if isinstance(value, frozenset) else value, fallback=str).decode().strip('"')
    )


def _capabilities() -> Iterator[str]:
    yield from ("# Built-in capabilities", "")
    yield "A `?` marks an optional argument. Those marked *panel* are no tools: only the panel and the shell call them."
    yield ""
    for part in sorted(PARTS, key=lambda each: each.name):
        if part.capabilities:
            yield from (f"## {part.name.capitalize()}", "")
            rows = [_capability(each) for each in sorted(part.capabilities, key=lambda each: each.name)]
            yield from _table(["Name", "Floor", "Scopes", "Risk", "Arguments", "Description"], rows)


def _capability(capability: Capability) -> list[str]:
    rule, schema = capability.rule, capability.arguments.schema_for(Tier.OWNER)
    marks = [
        capability.risk or "query",
        *["costly"] * capability.costly,
        *["open world"] * capability.open_world,
    ]
    return [
        _code(capability.name) + ("" if rule.tool else " *panel*"),
        rule.own_floor,
        ", ".join(filter(None, [_code(*rule.scopes), _code(*rule.any_scopes, between=" or ")])),
        ", ".join(marks),
        ", ".join(
            name + ("" if name in schema.get("required", ()) else "?") for name in schema["properties"]
        ),
        capability.description.partition("\n\n")[0],
    ]


def _events() -> Iterator[str]:
    yield from ("# Events", "", "For [webhooks](../webhooks.md) and [workflows](../workflows.md).", "")
    events = sorted((kind for part in PARTS for kind in part.events), key=lambda each: each.name)
    rows = [
        [_code(each.name), each.description, ", ".join(each.fields), _code(each.scope)] for each in events
    ]
    yield from _table(["Event", "When", "Fields", "Scope"], rows)


def _commands() -> Iterator[str]:
    yield from ("# Commands", "")
    yield from _command(click.Context(main, info_name="tiergate"))


def _command(context: click.Context) -> Iterator[str]:
    command = context.command
    if isinstance(command, click.Group):
        for name in command.list_commands(context):
            if inner := command.get_command(context, name):
                yield from _command(click.Context(inner, context, name))
        return
    usage = " ".join([context.command_path, *command.collect_usage_pieces(context)[1:]])
    yield from (f"## `{usage}`", "", " ".join((command.help or "").split()), "")
    records = (each.get_help_record(context) for each in command.params if isinstance(each, click.Option))
    if rows := [[_code(record[0]), record[1]] for record in records if record]:
        yield from _table(["Option", "Meaning"], rows)


if __name__ == "__main__":
    for file, text in pages().items():
        Path(sys.argv[1], file).write_text(text, encoding="utf-8")
