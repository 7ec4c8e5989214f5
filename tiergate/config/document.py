"""A YAML file as plain data, with the line of every key and `${VARIABLES}` filled in."""

import os
import re
from collections.abc import Callable, Iterable, Mapping
from functools import reduce
from operator import getitem
from pathlib import Path
from typing import Any, NoReturn, TypeVar

from dotenv import dotenv_values
from pydantic import BaseModel, ValidationError
from ruamel.yaml import YAML
from ruamel.yaml.error import MarkedYAMLError
from ruamel.yaml.nodes import MappingNode, Node, ScalarNode, SequenceNode
from ruamel.yaml.reader import ReaderError

from gateway.settings import Problem
from tiergate.config.problems import Keys, problems_in

Model = TypeVar("Model", bound=BaseModel)

LARGEST = 8 * 1024 * 1024
MOST_VALUES = 500_000
DEEPEST = 32
_VARIABLE = re.compile(r"\$(\$)(?=\{)|\$\{(\w+)(?::-([^}]*))?\}")
_NUMBER = re.compile(r"-?(0|[1-9][0-9]{0,17})(\.[0-9]{0,8}[1-9])?")
_HIDDEN_SPACE = re.compile(rb"(?m)^ *(- )?([\w-]+:|-)?\xc2\xa0")  # Where YAML needs a plain one.
_SYNTAX_FIX = 'Indent with spaces, and put quotes round a value that holds ": ", "*", "#" or "${…}".'


class ConfigError(Exception):
    def __init__(self, lines: Iterable[str]) -> None:
        super().__init__("\n".join(lines))


class Document:
    def __init__(self, path: Path, variables: Mapping[str, str] | None = None) -> None:
        self.path = path
        self.problems: list[Problem] = []
        self.filled: set[str] = set()  # The values that came from variables.
        self._variables = variables or {}
        self._lines: dict[Keys, int] = {(): 1}
        self._values = 0
        root = self._compose()
        self.data: Any = self._plain(root, ()) if root else None

    def read_as(self, model: type[Model]) -> Model:
        """Raises `ConfigError`."""
        self.raise_if_faulty()
        context = {"folder": self.path.parent.resolve(), "filled": self.filled}
        try:
            return model.model_validate(self.data or {}, context=context)
        except ValidationError as error:
            raise self.error(*problems_in(error, model)) from None

    def error(self, *faults: Problem) -> ConfigError:
        return ConfigError(dict.fromkeys(map(self.describe, faults)))

    def describe(self, problem: Problem) -> str:
        known: Keys = ()
        # A validator's path also names the branches of unions, which the file does not.
        for key in problem.path:
            known = (*known, key) if (*known, key) in self._lines else known
        missing = [key for key in problem.path[-1:] if known[-1:] != (key,) and str(key).isidentifier()]
        where = ".".join(map(str, [*known, *missing]))
        parts = (f"{self.path}:{self._lines[known]}", "warning" * problem.is_warning, where, problem.message)
        return ": ".join(filter(None, parts))

    def adjust(self, change: Callable[[dict[str, Any]], None]) -> None:
        """A value that is replaced or removed no longer needs its variables."""
        before = [(each, self._at(each.path)) for each in self.problems]
        change(self.data)
        self.problems = [each for each, value in before if self._at(each.path) == value]

    def _at(self, path: Keys) -> Any:
        try:
            return reduce(getitem, path, self.data)
        except (LookupError, TypeError):
            return None

    def raise_if_faulty(self) -> None:
        if faults := [each for each in self.problems if not each.is_warning]:
            raise self.error(*faults)

    def _compose(self) -> Node | None:
        try:
            if self.path.stat().st_size > LARGEST:
                self._stop(1, f"the file is larger than {LARGEST // 2**20} MB")
            content = self.path.read_bytes()
            root: Node | None = YAML(typ="safe", pure=True).compose(content)
        except OSError as error:
            raise ConfigError([f"{self.path}: {error.strerror}."]) from None
        except ReaderError as error:
            self._stop(
                content[: error.position].count(b"\n") + 1, "this is not UTF-8 text: save the file as UTF-8"
            )
        except MarkedYAMLError as error:
            line = (error.problem_mark or error.context_mark).line + 1
            if hidden := _HIDDEN_SPACE.search(content):
                at = content[: hidden.end()].count(b"\n") + 1
                self._stop(at, "this line has a no-break space, as pasted text often does: type a plain one")
            self._stop(line, f"this is not valid YAML ({error.problem or error.context}). {_SYNTAX_FIX}")
        except RecursionError:
            self._stop(1, f"values can nest {DEEPEST} deep")
        return root

    def _plain(self, node: Node, path: Keys, depth: int = 0) -> Any:
        self._values += 1
        if depth > DEEPEST or self._values > MOST_VALUES:
            self._stop(
                node.start_mark.line + 1, f"a file can hold {MOST_VALUES} values, nested {DEEPEST} deep"
            )
        if isinstance(node, MappingNode):
            return self._mapping(node, path, depth)
        if isinstance(node, SequenceNode):
            for index, item in enumerate(node.value):
                # An item of a set has no index once validated, so it is also found by its value.
                for key in (index, item.value) if isinstance(item, ScalarNode) else (index,):
                    self._lines[*path, key] = item.start_mark.line + 1
            return [self._plain(item, (*path, index), depth + 1) for index, item in enumerate(node.value)]
        return self._scalar(node, path)

    def _mapping(self, node: MappingNode, path: Keys, depth: int) -> dict[str, Any]:
        merged: dict[str, Any] = {}
        own: dict[str, Any] = {}
        # Shared keys come first, so that the line of a key that overrides one is the line that is kept.
        for key, value in sorted(node.value, key=lambda pair: pair[0].value != "<<"):
            line = key.start_mark.line + 1
            if not isinstance(key, ScalarNode):
                self._stop(line, f"a key is plain text. {_SYNTAX_FIX}")
            if key.value == "<<":
                shared = self._plain(value, path, depth + 1)
                for each in shared if isinstance(shared, list) else [shared]:
                    if not isinstance(each, dict):
                        self._stop(line, "`<<` takes a mapping")
                    merged = each | merged
            elif key.value in own:
                self._stop(
                    line,
                    f"`{key.value}` is already on line {self._lines[*path, key.value]}: keep one of them",
                )
            else:
                self._lines[*path, key.value] = line
                own[key.value] = self._plain(value, (*path, key.value), depth + 1)
        return merged | own

    def _scalar(self, node: Node, path: Keys) -> Any:
        """Only what reads back the same becomes a number, so +5491155500100 and 007 stay as they were typed."""
        text: str = node.value
        if str(node.tag).endswith(":null"):
            return None
        if str(node.tag).endswith(":bool"):
            return text.lower() == "true"
        if str(node.tag).endswith((":int", ":float")) and _NUMBER.fullmatch(text):
            return float(text) if "." in text else int(text)
        return _VARIABLE.sub(lambda match: match[1] or self._variable(match[2], match[3], path), text)

    def _variable(self, name: str, default: str | None, path: Keys) -> str:
        if given := self._variables.get(name):
            self.filled.add(given)
        value = given or default
        if value is None:
            fix = f"set {name} in the environment or in the .env file beside this one"
            self.problems.append(Problem(path, f"${{{name}}} is not set: {fix}"))
        return value or ""

    def _stop(self, line: int, message: str) -> NoReturn:
        raise ConfigError([f"{self.path}:{line}: {message}"]) from None


def variables_beside(config: Path) -> dict[str, str]:
    """The environment, over the `.env` file."""
    path = config.parent / ".env"
    try:
        from_file = dotenv_values(path, encoding="utf-8-sig", interpolate=False)
    except UnicodeDecodeError:
        raise ConfigError([f"{path}:1: this is not UTF-8 text: save the file as UTF-8"]) from None
    except OSError as error:
        raise ConfigError([f"{path}: {error.strerror}"]) from None
    return {name: value for name, value in (*from_file.items(), *os.environ.items()) if value}
