"""Loads a business's own capabilities from its Python files."""

import importlib.util
import sys
import traceback
from pathlib import Path

from gateway.capability.contract import Capability
from gateway.capability.decorators import faults
from gateway.ids import digest


def load_file(path: Path) -> list[Capability]:
    """Raises `ValueError`, with the file's own line where there is one."""
    path = path.resolve()
    name = f"tiergate_capabilities_{digest(path, size=6)}"
    spec = importlib.util.spec_from_file_location(name, path)
    if not (path.is_file() and spec and spec.loader):
        raise ValueError(f"there is no Python file at {path}; paths are relative to the config file")
    if str(path.parent) not in sys.path:
        sys.path.append(str(path.parent))  # So that it can import its neighbours.
    module = sys.modules[name] = importlib.util.module_from_spec(spec)
    try:
        spec.loader.exec_module(module)
    except Exception as error:
        raise ValueError(f"{_where(path, error)}: {type(error).__name__}: {error}") from None

    capabilities = list({each: None for each in vars(module).values() if isinstance(each, Capability)})
    if not capabilities:
        raise ValueError(f"{path.name} has no function under @query(…) or @command(…)")
    for capability in capabilities:
        try:
            found = faults(capability)
        except Exception as error:
            found = [f"its types make no schema: {str(error).splitlines()[0]}"]
        if found:
            line = capability.function.__code__.co_firstlineno
            raise ValueError(f"{path.name}:{line}: {capability.name}: {'; '.join(found)}")
    return capabilities


def _where(path: Path, error: Exception) -> str:
    """A file that cannot be read has no line to blame."""
    lines = [each.lineno for each in traceback.extract_tb(error.__traceback__) if each.filename == str(path)]
    line = lines[-1] if lines else getattr(error, "lineno", None)
    return f"{path.name}:{line}" if line else path.name
