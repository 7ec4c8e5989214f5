"""The settings that the core reads. Channels, domains and connectors add their own as sections."""

import difflib
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from ipaddress import IPv4Network, IPv6Network, ip_network
from pathlib import Path
from typing import Annotated, Any, Generic, Literal, Self, TypeVar
from zoneinfo import ZoneInfo

import babel.numbers
import phonenumbers
from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    PositiveFloat,
    PositiveInt,
    SecretStr,
    ValidationInfo,
    field_validator,
    model_validator,
)
from pydantic.json_schema import GenerateJsonSchema
from sqlalchemy import URL, make_url
from sqlalchemy.exc import ArgumentError
from yarl import URL as WebAddress

from gateway.language import Language
from gateway.phones import typed_phone
from gateway.policy import Tier

T = TypeVar("T")


class Settings(BaseModel):
    """A block of the config file. An unknown key is an error."""

    model_config = ConfigDict(
        extra="forbid", frozen=True, coerce_numbers_to_str=True, hide_input_in_errors=True, defer_build=True
    )


class ForEditors(GenerateJsonSchema):
    ignored_warning_kinds = {"non-serializable-default", "skipped-choice"}  # noqa: RUF012


@dataclass(frozen=True)
class Section(Generic[T]):
    """A key that a part adds to every assistant's settings. Read it with `assistant.section(…)`."""

    key: str
    annotation: Any
    default: T
    description: str


@dataclass(frozen=True)
class Problem:
    """Something wrong in the config, at a path of keys, with the way to fix it."""

    path: tuple[str | int, ...]
    message: str
    is_warning: bool = False


def closest(word: str, known: Iterable[str], what: str) -> str:
    known = sorted(known)
    if near := difflib.get_close_matches(word.lower(), known, n=1):
        return f"there is no {what} `{word}`: did you mean `{near[0]}`?"
    return f"there is no {what} `{word}`: use one of {', '.join(known)}"


def must(holds: Callable[[Any], object], fix: str) -> AfterValidator:
    def check(value: T) -> T:
        if not holds(value):
            raise ValueError(fix)
        return value

    return AfterValidator(check)


def _beside_config(path: Path, info: ValidationInfo) -> Path:
    return Path((info.context or {}).get("folder", "."), path)


def _web_address(text: str) -> str:
    address = WebAddress(text)
    if address.scheme not in ("http", "https") or not address.host:
        raise ValueError("write a full address, such as https://example.com")
    return text


def _network(text: object) -> IPv4Network | IPv6Network:
    try:
        network = ip_network(str(text), strict=False)
    except ValueError:
        raise ValueError("write an IP address or a range, such as 127.0.0.1 or 10.0.0.0/8") from None
    if network.prefixlen == 0:
        raise ValueError("this would let anyone choose their own address: list only your proxies")
    return network


_NEVER_IN_EMAIL = frozenset('@<>,;:"()\\ ')


def typed_email(text: str) -> str:
    text = text.strip().lower()
    name, _, domain = text.partition("@")
    if (
        not name
        or "." not in domain.strip(".")
        or not _NEVER_IN_EMAIL.isdisjoint(name + domain)
        or not text.isprintable()
    ):
        raise ValueError("write an address such as name@example.com")
    return text


SHORTEST_SECRET = 32

ConfigPath = Annotated[Path, AfterValidator(_beside_config)]
Url = Annotated[str, AfterValidator(_web_address)]
BaseUrl = Annotated[Url, AfterValidator(lambda text: text.rstrip("/"))]
Email = Annotated[str, Field(max_length=254), AfterValidator(typed_email)]
Phone = Annotated[str, AfterValidator(lambda text: typed_phone(text))]
Network = Annotated[IPv4Network | IPv6Network, BeforeValidator(_network)]
Dollars = Annotated[float, Field(ge=0, le=10**9)]
Fraction = Annotated[float, Field(ge=0, le=1)]
Filled = Annotated[str, Field(min_length=1)]
Token = Annotated[
    SecretStr, must(lambda secret: secret.get_secret_value().strip(), "it is empty: fill it in")
]
SigningSecret = Annotated[
    SecretStr,
    must(
        lambda secret: len(secret) >= SHORTEST_SECRET,
        f"use at least {SHORTEST_SECRET} random characters, such as the output of `openssl rand -hex 32`",
    ),
]


class Prices(Settings):
    input: Dollars = Field(description="US dollars for a million tokens.")
    output: Dollars = Field(description="Likewise.")
    cache_read: Dollars | None = Field(None, description="Likewise. Left out, it is `input`.")
    cache_write: Dollars | None = Field(None, description="Likewise. Left out, it is `input`.")


class ModelSettings(Settings):
    api_key: Token = Field(description="The key for the model's API.")
    name: Filled = Field("claude-sonnet-5-6", description="The model's id.")
    base_url: BaseUrl = Field("https://api.anthropic.com", description="Any Anthropic-compatible server.")
    effort: Literal["low", "medium", "high"] | None = Field(
        "low", description="How hard the model thinks. `null` for a model that has no such setting."
    )
    max_tokens: PositiveInt = Field(4096, description="The most that one answer may use, thinking included.")
    silence_seconds: PositiveFloat = Field(45, description="How long the model may send nothing.")
    prices: Prices | None = Field(
        None, description="What the budget is charged, in place of the list prices."
    )


class Limits(Settings):
    messages_per_minute: PositiveInt = Field(20, description="From one speaker.")
    messages_per_day: PositiveInt = Field(
        300, description="From one guest or contact. It ends a loop with a bot."
    )
    address_messages_per_minute: PositiveInt = Field(
        60, description="From the guests at one IP address, and again from its contacts."
    )
    address_messages_per_day: PositiveInt = Field(1000, description="Likewise.")
    address_sessions_per_hour: PositiveInt = Field(120, description="New widget sessions, likewise.")
    assistant_messages_per_minute: PositiveInt = Field(
        600, description="From all guests together, and again from all contacts."
    )
    turns_at_once: PositiveInt = Field(
        16, description="Guests' turns that one server has with the model at a time, and again contacts'."
    )
    daily_budget: Dollars | None = Field(
        20, description="US dollars a day for the model. Then direct mode answers. `null` for no budget."
    )
    guest_share: Fraction = Field(0.4, description="The part of the budget that is for guests.")
    contact_share: Fraction = Field(0.3, description="The part for contacts. The rest is the team's.")
    calls_per_minute: PositiveInt = Field(600, description="From one API key or connected app.")
    message_characters: PositiveInt = Field(4096, description="The longest message.")
    upload_megabytes_per_day: PositiveInt = Field(
        50,
        description="Of files from the guests at one IP address, from its contacts, or from one WhatsApp number.",
    )
    stored_megabytes: PositiveInt = Field(
        2000, description="Of files kept from all guests together, and again from all contacts."
    )
    steps: PositiveInt = Field(8, description="Rounds of tool calls in one turn.")
    turn_seconds: PositiveFloat = Field(120, description="How long the model may take over one turn.")

    @property
    def team_share(self) -> float:
        return round(1 - self.guest_share - self.contact_share, 9)

    @model_validator(mode="after")
    def _leaves_the_team_a_share(self) -> Self:
        if self.team_share <= 0:
            raise ValueError(
                "guest_share and contact_share must add up to less than 1: the rest is the team's"
            )
        return self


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
            url = url.set(database=str(_beside_config(Path(url.database), info)))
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
