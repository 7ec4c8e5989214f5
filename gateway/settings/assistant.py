"""One business."""

from typing import Annotated, Literal
from zoneinfo import ZoneInfo

import babel.numbers
import phonenumbers
from pydantic import (
    Field,
    PositiveFloat,
    field_validator,
)

from gateway.language import Language
from gateway.policy import Tier
from gateway.settings.limits import Limits
from gateway.settings.model import ModelSettings
from gateway.settings.sections import Settings
from gateway.settings.values import ConfigPath, Email, Filled, Phone, Token, Url, must


class Role(Settings):
    tier: Annotated[
        Tier, must(lambda tier: tier <= Tier.STAFF, "a role is `staff` at most; list owners under `owners`")
    ] = Field(description="`guest`, `contact` or `staff`.")
    scopes: frozenset[str] | None = Field(
        None, description="Where the tier applies. Elsewhere the holder counts as a contact."
    )

    @field_validator("scopes", mode="before")
    @classmethod
    def _not_left_blank(cls, scopes: object) -> object:
        if scopes is None:
            raise ValueError("list the scopes, or remove this key to apply the tier everywhere")
        return scopes


class Owner(Settings):
    name: Filled = Field(description="How the assistant addresses them.")
    email: Email | None = Field(None, description="For signing in to the panel, and for notices.")
    phones: tuple[Phone, ...] = Field((), description="WhatsApp numbers, each with its leading +.")
    site_id: Filled | None = Field(None, description="Their `sub` in the identities that your site signs.")

    @property
    def known_by(self) -> str:
        """What stays the same about this owner when the rest is edited."""
        return self.email or next(iter(self.phones), None) or self.site_id or self.name


class Confirmations(Settings):
    add: frozenset[str] = Field(frozenset(), description="More capabilities that need a person's yes.")
    escalate: dict[str, Literal[Tier.STAFF, Tier.OWNER]] = Field(
        {}, description="Capabilities that wait for the yes of a higher tier."
    )
    minutes: PositiveFloat = Field(15, description="How long a speaker has to answer their own question.")
    escalation_hours: Annotated[PositiveFloat, Field(le=72)] = Field(
        72, description="How long a question waits for someone else."
    )


class EmailSettings(Settings):
    host: Filled = Field(description="The SMTP server.")
    port: int = Field(587, description="Its port.")
    sender: Email = Field(description="The address that mail comes from.")
    username: str | None = Field(None, description="For signing in to the server.")
    password: Token | None = Field(None, description="Likewise.")
    security: Literal["starttls", "tls", "none"] = Field(
        "starttls", description="How the connection is encrypted."
    )


class AssistantSettings(Settings):
    name: Filled = Field(description="The business's name.")
    scopes: frozenset[str] = Field(description="What the assistant may do in chat. `*` grants every scope.")
    owners: Annotated[tuple[Owner, ...], Field(min_length=1)] = Field(description="Who owns the business.")
    language: Language = Field("en", description="`en`, `es` or `pt`: used until a speaker shows another.")
    country: Annotated[
        str | None,
        must({None, *phonenumbers.SUPPORTED_REGIONS}.__contains__, "use a two-letter code, such as AR"),
    ] = Field(None, description="Lets people type local phone numbers.")
    currency: Annotated[str, must(babel.numbers.is_currency, "use a three-letter code, such as ARS")] = Field(
        "USD", description="Of every price and payment."
    )
    timezone: ZoneInfo = Field(ZoneInfo("UTC"), description="Of opening hours, bookings and reports.")
    instructions: str = Field("", description="Added to the model's prompt. Every tier's model reads them.")
    privacy_url: Url | None = Field(None, description="The business's privacy notice.")
    floors: dict[str, Tier] = Field({}, description="Raises the floor of a capability, or with `*` of all.")
    roles: dict[str, Role] = Field({}, description="The labels that members of the team can hold.")
    capabilities: tuple[ConfigPath, ...] = Field((), description="Python files with your own capabilities.")
    confirmations: Confirmations = Field(default_factory=Confirmations, description="What needs whose yes.")
    limits: Limits = Field(default_factory=Limits, description="Caps on use.")
    model: ModelSettings | None = Field(None, description="This assistant's own model.")
    email: EmailSettings | None = Field(None, description="The mail server, for notices and email.")
