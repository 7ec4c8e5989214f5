"""Reads one operation of an OpenAPI 3 document as a request, its arguments and the types of its fields."""

import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

from assistants.connectors.http.document import read_document
from assistants.connectors.http.settings import Declaration, Returned
from assistants.connectors.http.template import PLACE, Template, as_text
from assistants.connectors.schemas import DEEPEST, imported, resolved
from gateway.capability.shape import Schema
from gateway.settings import closest

_METHODS = ("get", "post", "put", "patch", "delete")
_FORM = "application/x-www-form-urlencoded"
_SEPARATORS = {"form": ",", "spaceDelimited": " ", "pipeDelimited": "|"}
_TYPES = {"date": "date", "date-time": "datetime", "uuid": "id", "decimal": "number"}


@dataclass
class Operation:
    template: Template
    description: str = ""
    arguments: dict[str, Schema] = field(default_factory=dict)
    required: set[str] = field(default_factory=set)
    returns: dict[str, Returned] = field(default_factory=dict)


class _Parameter(NamedTuple):
    name: str
    place: str  # path, query, header, cookie or body
    is_required: bool
    schema: Any
    separator: str | None = None


class OpenApi:
    """Everything here raises `ValueError`, with the fix."""

    def __init__(self, path: Path) -> None:
        self._document = read_document(path)
        if not (isinstance(self._document, dict) and str(self._document.get("openapi")).startswith("3")):
            raise ValueError(f"{path.name} is not an OpenAPI 3 document: convert it, or use `request`")

    def operation(self, declared: Declaration, sent_headers: Collection[str]) -> Operation:
        try:
            return self._operation(declared, sent_headers)
        except (AttributeError, KeyError, TypeError):
            raise ValueError("the OpenAPI document is malformed there: mend it, or use `request`") from None

    @cached_property
    def _operations(self) -> dict[str, tuple[str, str, Schema]]:
        """By id, and by method and path for those that have none."""
        found = {}
        for path, item in self._document["paths"].items():
            item = self._at(item) if path.startswith("/") else {}
            for method in item.keys() & _METHODS:
                shared = [*item.get("parameters", ()), *item[method].get("parameters", ())]
                name = item[method].get("operationId") or f"{method.upper()} {path}"
                found[name] = method.upper(), path, item[method] | {"parameters": shared}
        return found

    def _operation(self, declared: Declaration, sent_headers: Collection[str]) -> Operation:
        if declared.operation not in self._operations:
            raise ValueError(closest(declared.operation or "", self._operations, "operation")[:500])
        method, path, spec = self._operations[declared.operation]
        # Servers ignore a GET's body, and with it any filter that was bound there.
        media, body = self._body({} if method == "GET" else spec)
        template = Template(method, path, is_form=media == _FORM)
        operation = Operation(template, str(spec.get("summary") or spec.get("description") or "").strip())
        parameters = [*self._parameters(spec), *body]
        known = {each.name for each in parameters if each.place not in ("header", "cookie")}
        for name in sorted({*declared.bind, *declared.arguments} - known):
            raise ValueError(closest(name, known, "parameter"))
        for each in parameters:
            if each.place not in ("header", "cookie"):
                self._place(each, declared, operation)
            elif (
                each.is_required
                and (each.name if each.place == "header" else "cookie").lower() not in sent_headers
            ):
                raise ValueError(f"it needs the {each.place} `{each.name}`: add it under `headers`")
        response = self._response(spec)
        for name, listed in declared.returns.items():
            steps = [*(declared.root.split(".") if declared.root else ()), *name.split(".")]
            operation.returns[name] = self._typed(listed, response, steps)
        return operation

    def _place(self, parameter: _Parameter, declared: Declaration, operation: Operation) -> None:
        """An optional parameter stays out unless the config names it."""
        name, template = parameter.name, operation.template
        if name in declared.bind:
            value = declared.bind[name]
        elif parameter.is_required or name in declared.arguments:
            argument = re.sub(r"[^a-zA-Z0-9_.-]+", "_", name).strip("_")
            operation.arguments[argument] = imported(parameter.schema, self._document)
            operation.required |= {argument} if parameter.is_required else set()
            value = f"{{{argument}}}"
        else:
            return
        if parameter.place == "path":
            if not isinstance(value, str | int) or not (PLACE.fullmatch(str(value)) or "/" not in str(value)):
                raise ValueError(f'bind `{name}` to one value in quotes, such as "{{speaker.site_id}}"')
            template.path = template.path.replace(f"{{{name}}}", as_text(value))
        else:
            (template.query if parameter.place == "query" else template.body)[name] = value
            template.joined |= {name: parameter.separator} if parameter.separator else {}

    def _parameters(self, spec: Schema) -> Iterator[_Parameter]:
        latest = {(each["name"], each["in"]): each for each in map(self._at, spec["parameters"])}
        for (name, place), each in latest.items():
            if place not in ("path", "query", "header", "cookie"):
                raise ValueError(
                    f"the document puts `{name}` in `{place}`: use path, query, header or cookie"
                )
            schema = each.get("schema", {"type": "string"})
            schema = schema | {"description": each["description"]} if "description" in each else schema
            style = each.get("style", "form")
            separator = None if each.get("explode", style == "form") else _SEPARATORS.get(style)
            yield _Parameter(name, place, place == "path" or each.get("required", False), schema, separator)

    def _body(self, spec: Schema) -> tuple[str | None, list[_Parameter]]:
        body = self._at(spec.get("requestBody", {}))
        content = body.get("content", {})
        media = _json_in(content) or (_FORM if _FORM in content else None)
        schemas = list(self._merged(content[media].get("schema", {}))) if media else []
        fields = {name: each for schema in schemas for name, each in schema.get("properties", {}).items()}
        if body.get("required") and not fields:
            raise ValueError("its body is not a JSON object or a form with named fields: use `request`")
        required = {name for schema in schemas for name in schema.get("required", ())}
        return media, [
            _Parameter(name, "body", name in required, each)
            for name, each in fields.items()
            if not self._at(each).get("readOnly")
        ]

    def _response(self, spec: Schema) -> Any:
        successes = (
            each for status, each in spec.get("responses", {}).items() if str(status).startswith("2")
        )
        content = self._at(next(successes, {})).get("content", {})
        return content[media].get("schema", {}) if (media := _json_in(content)) else {}

    def _typed(self, listed: Returned, schema: Any, steps: list[str]) -> Returned:
        """The document says what to check a value against. It cannot make one trusted."""
        for step in steps:
            schemas = list(self._merged(schema, through_lists=True))
            fields = {name: each for one in schemas for name, each in one.get("properties", {}).items()}
            is_open = any(
                each.get(key) for each in schemas for key in ("additionalProperties", "oneOf", "anyOf")
            )
            if fields and step not in fields and not is_open:
                raise ValueError(closest(step, fields, "response field"))
            schema = fields.get(step, {})
        found = {
            key: value for each in self._merged(schema, through_lists=True) for key, value in each.items()
        }
        if "properties" in found:
            raise ValueError(f"`{steps[-1]}` is an object: list its fields, as `{steps[-1]}.NAME`")
        if listed.type or listed.values:
            return listed
        values = tuple(each for each in found.get("enum", ()) if isinstance(each, str))
        return listed.model_copy(update={"values": values, "type": _TYPES.get(found.get("format", ""))})

    def _merged(self, schema: Any, *, through_lists: bool = False, depth: int = 0) -> Iterator[Schema]:
        if depth > DEEPEST:
            raise ValueError("its schema contains itself")
        schema = self._at(schema)
        yield schema
        items = [schema["items"]] if through_lists and "items" in schema else []
        for each in (*schema.get("allOf", ()), *items):
            yield from self._merged(each, through_lists=through_lists, depth=depth + 1)

    def _at(self, node: Any) -> Schema:
        found = resolved(node, self._document)
        return found if isinstance(found, dict) else {}


def _json_in(content: Collection[str]) -> str | None:
    return next((each for each in content if "json" in each or each == "*/*"), None)
