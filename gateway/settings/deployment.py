"""What all of a deployment's assistants share."""

from pathlib import Path
from typing import Literal, Self

from pydantic import (
    Field,
    PositiveFloat,
    SecretStr,
    ValidationInfo,
    field_validator,
    model_validator,
)
from sqlalchemy import URL, make_url
from sqlalchemy.exc import ArgumentError
from yarl import URL as WebAddress

from gateway.settings.model import ModelSettings
from gateway.settings.sections import Settings
from gateway.settings.values import BaseUrl, ConfigPath, Network, SigningSecret, beside_config


class GatewaySettings(Settings):
    secret: SigningSecret = Field(description="Signs tokens and links. Changing it signs everyone out.")
    public_url: BaseUrl = Field(
        "http://127.0.0.1:8080", description="Where people and providers reach the gateway."
    )
    database: SecretStr = Field(
        SecretStr("sqlite:///tiergate.db"),
        description="`sqlite:///FILE` or `postgresql://…`.",
        validate_default=True,
    )
    model: ModelSettings | None = Field(None, description="Leave it out for direct mode.")
    audiences_lock: ConfigPath = Field(
        Path("audiences.lock"),
        description="`serve` stops if access has opened since this file was written, or if it is set and missing.",
        validate_default=True,
    )
    proxies: tuple[Network, ...] = Field(
        (), description="The addresses or ranges of your proxies. Only their `X-Forwarded-For` is believed."
    )
    metrics_token: SigningSecret | None = Field(
        None, description="Turns on `/metrics`, for whoever sends it as a bearer token."
    )
    log_level: Literal["debug", "info", "warning"] = Field(
        "info", description="`debug` adds a line for each turn, model call and capability call."
    )
    lease_seconds: PositiveFloat = Field(15, description="How long after a crash its work is taken up again.")

    @property
    def database_url(self) -> URL:
        return make_url(self.database.get_secret_value())

    @field_validator("database")
    @classmethod
    def _known_database(cls, database: SecretStr, info: ValidationInfo) -> SecretStr:
        fix = "write sqlite:///tiergate.db or postgresql://user:password@host/name"
        try:
            url = make_url(database.get_secret_value())
        except ArgumentError:
            raise ValueError(fix) from None
        if url.get_backend_name() in ("postgresql", "postgres"):
            url = url.set(drivername="postgresql+psycopg")
        elif url.drivername == "sqlite" and url.database and url.database != ":memory:":
            url = url.set(database=str(beside_config(Path(url.database), info)))
        else:
            raise ValueError(fix)
        return SecretStr(url.render_as_string(hide_password=False))

    @model_validator(mode="after")
    def _public_url_is_bare(self) -> Self:
        address = WebAddress(self.public_url)
        if address.path != "/" or address.query_string or address.fragment or address.user:
            raise ValueError(
                "public_url takes only a scheme, a host and a port, such as https://chat.example.com"
            )
        return self
