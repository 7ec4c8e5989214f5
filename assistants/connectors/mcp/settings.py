"""How to reach an MCP server, and the terms of its tools."""

from pathlib import Path
from typing import Annotated, Literal, Self

from pydantic import Field, model_validator
from yarl import URL

from assistants.connectors.secrets import Headers, Private
from assistants.connectors.terms import Seconds, Terms
from gateway.settings import ConfigPath, Filled, Settings, must


class ToolTerms(Terms):
    open_world: bool = Field(
        True,
        description="Whether a query's arguments can leave the business. Then foreign text makes it ask.",
    )
    clean_errors: bool = Field(
        False,
        description="The command reports an error only when it did nothing. Otherwise one leaves it `unknown`.",
    )


class McpSettings(Settings):
    connector: Literal["mcp"] = Field(description="An MCP server, remote or started here.")
    url: (
        Annotated[
            Private,
            must(
                lambda url: (
                    (address := URL(url.get_secret_value())).scheme in ("http", "https") and address.host
                ),
                "write a full address, such as https://example.com/mcp",
            ),
        ]
        | None
    ) = Field(None, description="A remote server's streamable HTTP endpoint.")
    headers: Headers = Field({}, description="Sent to a remote server, such as `Authorization`.")
    command: tuple[Private, ...] = Field(
        (), description="Instead of `url`: a program and its arguments, spoken to over stdio."
    )
    env: dict[Filled, Private] = Field({}, description="The program's environment variables.")
    inherit: tuple[Filled, ...] = Field(
        (), description="Variables that it gets from the gateway's own environment, such as `PATH`."
    )
    folder: ConfigPath = Field(Path(), description="Where the program runs.", validate_default=True)
    connect_timeout: Seconds = Field(
        15, description="Seconds to start or reach the server and list its tools."
    )
    timeout: Seconds = Field(30, description="Seconds that a tool may take.")
    accepted: ConfigPath = Field(
        Path("connections.lock"),
        description="The file in which `tiergate accept` keeps the accepted tools.",
        validate_default=True,
    )
    tools: dict[str, ToolTerms] = Field(
        {}, description="Other terms for a tool, by the server's name for it."
    )

    @model_validator(mode="after")
    def _one_way_to_reach_it(self) -> Self:
        if (self.url is None) == (not self.command):
            raise ValueError("give it either a `url` or a `command`")
        if self.headers if self.command else self.env or self.inherit:
            raise ValueError("`headers` go with `url`, and `env` and `inherit` with `command`")
        return self
