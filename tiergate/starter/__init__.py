"""The files of a new business."""

import secrets
from dataclasses import asdict
from importlib.resources import files

import jinja2
import orjson

from tiergate.config.schema import json_schema
from tiergate.starter.answers import Answers

SCHEMA_FILE = "tiergate.schema.json"
_TEMPLATES = {
    "tiergate.yaml": "tiergate.yaml.jinja",
    "tools.py": "tools.py.jinja",
    "scenarios.yaml": "scenarios.yaml.jinja",
}


def contents(answers: Answers) -> dict[str, str]:
    """By file name."""
    templates = jinja2.Environment(
        undefined=jinja2.StrictUndefined, keep_trailing_newline=True, trim_blocks=True
    )
    templates.filters["quoted"] = lambda text: orjson.dumps(text.replace("${", "$${")).decode()
    values = asdict(answers) | {"id": answers.id, "schema": SCHEMA_FILE}
    written = {
        name: templates.from_string(files(__name__).joinpath(template).read_text("utf-8")).render(values)
        for name, template in _TEMPLATES.items()
    }
    return written | {
        ".env": f"TIERGATE_SECRET={secrets.token_hex(32)}\nWIDGET_SECRET={secrets.token_hex(32)}\nANTHROPIC_API_KEY=\n",
        ".gitignore": ".env\n*.db\n*.db-*\n__pycache__/\n",
        SCHEMA_FILE: json_schema(),
    }
