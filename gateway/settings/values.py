"""Kinds of value that settings share. Each one's error says how to write it."""

from collections.abc import Callable
from ipaddress import IPv4Network, IPv6Network, ip_network
from pathlib import Path
from typing import Annotated, Any, TypeVar

from pydantic import (
    AfterValidator,
    BeforeValidator,
    Field,
    SecretStr,
    ValidationInfo,
)
from yarl import URL as WebAddress

from gateway.phones import typed_phone

T = TypeVar("T")


def must(holds: Callable[[Any], object], fix: str) -> AfterValidator:
    def check(value: T) -> T:
        if not holds(value):
            raise ValueError(fix)
        return value

    return AfterValidator(check)


def beside_config(path: Path, info: ValidationInfo) -> Path:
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

ConfigPath = Annotated[Path, AfterValidator(beside_config)]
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
