"""Reads an OpenAPI file. Some run to megabytes, so YAML goes through libyaml, and not the config's own parser."""

import json
import re
from itertools import accumulate
from pathlib import Path
from typing import Any

import yaml

LARGEST = 32 * 1024 * 1024
DEEPEST = 200  # libyaml overflows the stack where Python would raise.

# OpenAPI takes only JSON's plain values, so `NO`, `on`, `1:30` and `2030-01-31` are text.
_PLAIN_VALUES = {
    "null": "~|null|Null|NULL|",
    "bool": "true|True|TRUE|false|False|FALSE",
    "int": "-?(0|[1-9][0-9]*)",
    "float": r"-?(0|[1-9][0-9]*)(\.[0-9]*)?([eE][-+]?[0-9]+)?",
    "merge": "<<",
}


class _Loader(yaml.CSafeLoader):
    yaml_implicit_resolvers = {  # noqa: RUF012
        None: [
            (f"tag:yaml.org,2002:{tag}", re.compile(rf"({form})\Z")) for tag, form in _PLAIN_VALUES.items()
        ]
    }


def read_document(path: Path) -> Any:
    """Raises `ValueError`, with the fix."""
    try:
        if path.stat().st_size > LARGEST:
            raise ValueError(f"it is larger than {LARGEST // 2**20} MB")
        content = path.read_bytes()
        return json.loads(content) if path.suffix.lower() == ".json" else _read_yaml(content)
    except OSError as error:
        raise ValueError(f"{path}: {error.strerror}; paths are relative to the config file") from None
    except (ValueError, yaml.YAMLError, RecursionError) as error:
        raise ValueError(f"{path.name} cannot be read as UTF-8 JSON or YAML: {error}") from None


def _read_yaml(content: bytes) -> Any:
    depths = accumulate(
        isinstance(event, yaml.CollectionStartEvent) - isinstance(event, yaml.CollectionEndEvent)
        for event in yaml.parse(content, _Loader)
    )
    if any(depth > DEEPEST for depth in depths):
        raise ValueError(f"it is nested over {DEEPEST} deep")
    return yaml.load(content, _Loader)
