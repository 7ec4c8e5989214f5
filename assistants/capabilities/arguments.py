"""An argument that was left out changes nothing, and filters nothing."""

from typing import Any


def only_given(**values: Any) -> dict[str, Any]:
    return {name: value for name, value in values.items() if value is not None}
