"""Pydantic's errors, reworded to say what to write instead."""

from collections.abc import Iterator
from typing import Any, get_args

from pydantic import BaseModel, ValidationError
from pydantic_core import ErrorDetails

from gateway.settings import Problem, closest

Keys = tuple[str | int, ...]

_PLAIN_WORDS = {
    "missing": "this key is required: add it",
    "too_short": "it is empty: add at least one",
    "string_type": "write one piece of text here, in quotes if need be",
    "model_type": "write keys and values here, each indented on its own line",
    "dict_type": "write keys and values here, each indented on its own line",
    "tuple_type": "write a list here, such as [one, two]",
    "list_type": "write a list here, such as [one, two]",
    "frozen_set_type": "write a list here, such as [one, two]",
    "zoneinfo_str": "use a name such as America/Mexico_City",
}


def problems_in(error: ValidationError, model: type[BaseModel]) -> Iterator[Problem]:
    for each in error.errors():
        yield Problem(each["loc"], _message(each, model))


def _message(error: ErrorDetails, model: type[BaseModel]) -> str:
    if error["type"] == "extra_forbidden":
        return closest(str(error["loc"][-1]), _keys_at(model, error["loc"][:-1]), "key")
    if error["type"] == "union_tag_not_found":
        return f"say which kind this is, with the key {error['ctx']['discriminator']}"
    if error["type"] == "union_tag_invalid":
        return f"for {error['ctx']['discriminator']} use one of {error['ctx']['expected_tags']}"
    if error["type"] in ("enum", "literal_error"):
        return f"use {error['ctx']['expected']}"
    return _PLAIN_WORDS.get(error["type"]) or error["msg"].removeprefix("Value error, ")


def _keys_at(model: type[BaseModel], path: Keys) -> set[str]:
    models = [model]
    for key in path:
        fields = [each.model_fields[key] for each in models if key in each.model_fields]
        models = [inner for field in fields for inner in models_in(field.annotation)] or models
    return {field.alias or name for each in models for name, field in each.model_fields.items()}


def models_in(annotation: Any) -> Iterator[type[BaseModel]]:
    if isinstance(annotation, type) and issubclass(annotation, BaseModel):
        yield annotation
    for argument in get_args(annotation):
        yield from models_in(argument)
