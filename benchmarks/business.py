"""An empty business for a benchmark to fill."""

import argparse
import json
import statistics
from collections.abc import Sequence
from pathlib import Path

from tiergate.testing.limits import HIGH_LIMITS


def parser(doc: str | None) -> argparse.ArgumentParser:
    arguments = argparse.ArgumentParser(description=doc, formatter_class=argparse.RawDescriptionHelpFormatter)
    arguments.add_argument(
        "--database", help="The URL of an empty PostgreSQL database. Without it, a new SQLite file."
    )
    return arguments


def write_config(folder: str, database: str | None, id: str = "shop", **settings: object) -> tuple[Path, str]:
    """Returns the config's path and the database's URL."""
    database = database or f"sqlite:///{folder}/benchmark.db"
    shop = {
        "name": "Benchmark",
        "language": "es",
        "country": "AR",
        "scopes": ["*"],
        "owners": [{"name": "Ana", "email": "ana@example.com"}],
        "widget": {"origins": ["https://shop.example.com"]},
        "limits": HIGH_LIMITS,
    }
    path = Path(folder, "tiergate.yaml")
    path.write_text(
        json.dumps({"secret": "s" * 32, "database": database, "assistants": {id: shop | settings}})
    )
    return path, database


def spread(seconds: Sequence[float]) -> str:
    cuts = statistics.quantiles(seconds, n=20, method="inclusive")
    return f"median {cuts[9] * 1000:5.1f} ms, p95 {cuts[18] * 1000:5.1f} ms, slowest {max(seconds) * 1000:5.1f} ms"
