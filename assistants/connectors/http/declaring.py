"""From a declaration in the config to a capability, or to what is wrong with it."""

from collections.abc import Iterator
from typing import Any

from assistants.connectors.connector import Connection
from assistants.connectors.http import speaker
from assistants.connectors.http.calling import KEY, Endpoint
from assistants.connectors.http.fields import ListedFields
from assistants.connectors.http.openapi import OpenApi, Operation
from assistants.connectors.http.settings import Argument, Declaration, HttpSettings
from assistants.connectors.http.template import Template
from assistants.connectors.schemas import SchemaArguments
from gateway.capability.contract import Capability
from gateway.capability.shape import Schema
from gateway.capability.types import FLOOR
from gateway.policy import Tier
from gateway.settings import Problem, closest

LONGEST_TEXT = 200
_TYPES: dict[str, Schema] = {
    "text": {"type": "string", "maxLength": LONGEST_TEXT},
    "integer": {"type": "integer"},
    "number": {"type": "number"},
    "boolean": {"type": "boolean"},
    "date": {"type": "string", "format": "date"},
    "datetime": {"type": "string", "format": "date-time"},
}
_NOT_THEIR_OWN = (
    "any customer can reach any record with this: put a value such as {speaker.phone} in the request, "
    "or add `belongs_to`"
)


def declared(connection: Connection[HttpSettings]) -> Iterator[Capability | Problem]:
    settings = connection.settings
    try:
        document = OpenApi(settings.openapi) if settings.openapi else None
    except ValueError as error:
        yield Problem(("openapi",), str(error))
        return
    for name, declaration in settings.capabilities.items():
        try:
            capability = _capability(
                connection, name, declaration, _operation(settings, declaration, document)
            )
        except ValueError as error:
            yield Problem(("capabilities", name), str(error))
            continue
        yield capability
        if capability.rule.own_floor == Tier.CONTACT and not capability.rule.needs:
            yield Problem(("capabilities", name), _NOT_THEIR_OWN, is_warning=True)


def _operation(settings: HttpSettings, declared: Declaration, document: OpenApi | None) -> Operation:
    if bool(declared.request) == bool(declared.operation):
        raise ValueError("give it either a `request`, such as `GET /orders/{number}`, or an `operation`")
    if declared.request:
        if declared.bind:
            raise ValueError("`bind` is for an operation: put these values in the path, `query` or `body`")
        return _written_by_hand(Template.of_line(declared.request), declared)
    if document is None:
        raise ValueError("an `operation` needs a document: name its file under the connection's `openapi`")
    if declared.query or declared.body or declared.form:
        raise ValueError("an operation brings its own `query`, `body` and `form`: fix values with `bind`")
    return document.operation(
        declared, {each.lower() for each in (*settings.headers, settings.idempotency_header)}
    )


def _written_by_hand(template: Template, declared: Declaration) -> Operation:
    """An argument that has no place goes under its own name: in the body, or in the query if there is none."""
    template.query |= declared.query
    template.body, template.is_form = dict(declared.body), declared.form
    if template.method == "GET" and template.body:
        raise ValueError("a GET has no `body`: use `query`")
    places = template.places
    for name in (each for each in declared.arguments if each not in places):
        if name in template.query or name in template.body:
            raise ValueError(f"`{name}` is an argument and also has a value of its own: remove one")
        (template.query if template.method in ("GET", "DELETE") else template.body)[name] = f"{{{name}}}"
    in_path = [each for each in template.path_places if not each.startswith("speaker.") and each != KEY]
    arguments = dict.fromkeys((*in_path, *declared.arguments), _TYPES["text"])
    return Operation(template, "", arguments, set(arguments), dict(declared.returns))


def _capability(
    connection: Connection[HttpSettings], name: str, declared: Declaration, operation: Operation
) -> Capability:
    template = operation.template
    risk = declared.risk or ("read" if template.method == "GET" else "irreversible")
    finder = Template.of_line(declared.reconcile) if declared.reconcile else None
    owners = {path: value.strip("{}") for path, value in declared.belongs_to.items()}
    places = template.places | (finder.places if finder else set())

    if risk == "read" and (finder or KEY in places or not operation.returns):
        raise ValueError(
            "a query lists its fields under `returns`, and has no `reconcile` or idempotency key"
        )
    if risk != "read" and owners:
        raise ValueError("`belongs_to` is checked on the response, which is too late for a command")
    if finder and (finder.method != "GET" or KEY not in finder.places):
        raise ValueError(f"`reconcile` is a GET that holds {{{KEY}}}, so that it finds this one attempt")
    for each in operation.arguments.keys() & {*speaker.NEEDS, KEY}:
        raise ValueError(f"the server fills in `{each}`, so it cannot be an argument")
    for each in sorted(set(owners.values()) - speaker.NEEDS.keys()):
        raise ValueError(closest(each, speaker.NEEDS, "value of the speaker's"))
    for each in sorted(places - (known := {*operation.arguments, *speaker.NEEDS, KEY})):
        raise ValueError(closest(each, known, "argument or value"))
    for each in sorted(template.query.keys() & connection.settings.query.keys()):
        raise ValueError(f"the connection's `query` already sends `{each}`")

    bound = frozenset(speaker.NEEDS.keys() & {*places, *owners.values()})
    fields = ListedFields(operation.returns)
    endpoint = Endpoint(connection, template, finder, risk != "read", bound, owners, declared.root, fields)
    return declared.capability(
        connection.name,
        name,
        description=operation.description,
        arguments=_arguments(declared, operation),
        result=fields,
        function=endpoint.run,
        risk=risk,
        needs=frozenset(speaker.NEEDS[each] for each in bound),
        reconcile=endpoint.reconcile if finder else None,
        timeout=connection.settings.timeout + 1,
        open_world=declared.open_world,
    )


def _arguments(declared: Declaration, operation: Operation) -> SchemaArguments:
    properties, required, defaults = {}, [], {}
    for name, schema in operation.arguments.items():
        argument = declared.arguments.get(name) or Argument()
        properties[name] = _refined(schema, argument)
        if argument.default is not None:
            defaults[name] = argument.default
        elif argument.required or (
            name in operation.required and argument.required is None and not argument.floor
        ):
            required.append(name)
        elif name in operation.template.path_places:
            raise ValueError(f"`{name}` is in the path, so it is required or has a `default`")
    schema = {"type": "object", "properties": properties}
    try:
        if defaults:
            SchemaArguments(schema).validate(defaults)
    except ValueError as error:
        raise ValueError(f"the default of {error}") from None
    return SchemaArguments(schema | {"required": required}, defaults)


def _refined(schema: Schema, argument: Argument) -> Schema:
    schema = _TYPES[argument.type] if argument.type else schema
    if argument.values and schema.get("type", "string") != "string":
        raise ValueError("`values` are for text: bound a number with `minimum` and `maximum`")
    said: dict[str, Any] = {
        "enum": list(argument.values) or None,
        "description": argument.description,
        "default": argument.default,
        "pattern": argument.pattern and f"^(?:{argument.pattern})$",
        "maxLength": argument.max_length,
        "minimum": argument.minimum,
        "maximum": argument.maximum,
        FLOOR: argument.floor,
    }
    return schema | {key: value for key, value in said.items() if value is not None}
