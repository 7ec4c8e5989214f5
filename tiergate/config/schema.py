"""The whole config: the core's settings, and the sections that parts add."""

from typing import Annotated, Any

import orjson
from pydantic import Field, create_model

from gateway.settings import AssistantSettings, ForEditors, GatewaySettings, must
from tiergate.parts import PARTS

_SECTIONS: dict[str, Any] = {
    section.key: (section.annotation, Field(section.default, description=section.description))
    for part in PARTS
    for section in part.sections
}
AssistantConfig = create_model("AssistantConfig", __base__=AssistantSettings, **_SECTIONS)

AssistantId = Annotated[
    str,
    must(
        lambda id: id.isascii() and 0 < len(id) <= 40 and id.replace("-", "").replace("_", "").isalnum(),
        "it goes in addresses, so use at most 40 letters, digits, - and _",
    ),
]


class Config(GatewaySettings):
    assistants: Annotated[dict[AssistantId, AssistantConfig], Field(min_length=1)] = Field(
        description="The businesses, by the id that goes in their addresses."
    )


def json_schema() -> str:
    schema = Config.model_json_schema(schema_generator=ForEditors)
    return orjson.dumps(schema, option=orjson.OPT_INDENT_2 | orjson.OPT_APPEND_NEWLINE).decode()
