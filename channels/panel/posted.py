"""What a form or a query string sent, read by a capability's schema."""

from contextlib import suppress
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any, NamedTuple
from zoneinfo import ZoneInfo

from aiohttp import web
from multidict import MultiDict, MultiMapping

from channels.files import read_form
from gateway.capability.shape import Schema
from gateway.errors import InvalidArguments, TooLarge
from gateway.executor.request import Error

MOST_FIELDS = 5000
WAS = "_was."  # Before a field's name: a digest of the value that it was drawn with.


class File(NamedTuple):
    name: str
    content: bytes


@dataclass
class Posted:
    fields: MultiDict[str] = field(default_factory=MultiDict)
    files: MultiDict[File] = field(default_factory=MultiDict)
    error: Error | None = None  # Set once the form has been refused.
    is_shown: bool = False  # The page has put that error beside its form.

    def __getitem__(self, name: str) -> str:
        return self.fields.get(name, "")


async def read_posted(request: web.Request, most: int) -> Posted:
    posted = Posted()
    sent = await read_form(request, most)
    if len(sent) > MOST_FIELDS:
        raise TooLarge
    for name, value in sent.items():
        if isinstance(value, web.FileField):
            with value.file:
                posted.files.add(name, File(value.filename, value.file.read()))
        elif isinstance(value, str):
            posted.fields.add(name, value.replace("\r\n", "\n"))
    if any("\0" in value for value in posted.fields.values()) or len(posted["_key"]) > 64:
        raise InvalidArguments
    return posted


def arguments_in(
    schema: Schema, fields: MultiMapping[str], zone: ZoneInfo, prefix: str = ""
) -> dict[str, Any]:
    """Nested fields are named like `items.0.quantity`. A blank one is left out, unless it was emptied."""
    found = {}
    for name, each in schema.get("properties", {}).items():
        value = _value(plain(each), fields, zone, prefix + name)
        if value not in (None, "", [], {}) or (value is not None and WAS + prefix + name in fields):
            found[name] = value
    return found


def _value(schema: Schema, fields: MultiMapping[str], zone: ZoneInfo, path: str) -> Any:
    if "properties" in schema:
        return arguments_in(schema, fields, zone, f"{path}.")
    if schema.get("type") != "array":
        return _scalar(schema, fields.getall(path)[-1], zone) if path in fields else None
    item = plain(schema.get("items", {}))
    if "properties" not in item:
        return [_scalar(item, each, zone) for each in fields.getall(path, ()) if each]
    rows: dict[str, MultiDict[str]] = {}
    for name, value in fields.items():
        if name.startswith(f"{path}."):
            number, _, rest = name.removeprefix(f"{path}.").partition(".")
            rows.setdefault(number, MultiDict()).add(rest, value)
    return [found for row in rows.values() if (found := arguments_in(item, row, zone))]


def _scalar(schema: Schema, text: str, zone: ZoneInfo) -> Any:
    """Anything that cannot be read is passed on as typed, for the executor to refuse."""
    if not text.strip():
        is_text = schema.get("type") == "string" and "format" not in schema
        return "" if is_text or any(each.get("const") == "" for each in schema.get("anyOf", ())) else None
    if schema.get("type") == "boolean":
        return text == "true"
    with suppress(ValueError):
        if schema.get("type") == "integer":
            return int(text)
        if schema.get("format") == "date-time":
            moment = datetime.fromisoformat(text)
            return moment.replace(tzinfo=moment.tzinfo or zone).isoformat()
    return text


def plain(schema: Schema) -> Schema:
    """Of a value's alternatives, the one that a person types."""
    return schema | next((each for each in schema.get("anyOf", ()) if each.get("type") != "null"), {})
