"""How far an import has got."""

from collections.abc import Callable
from typing import Literal

Stage = Literal["waiting", "reading", "checking", "loading", "indexing", "undoing"]
Progress = Callable[[Stage, int, int], None]  # The stage, how much of it is done, and of how much.


def quietly(stage: Stage, done: int, total: int) -> None:
    """Progress that nobody watches."""
