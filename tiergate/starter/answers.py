"""What `tiergate init` asks: each answer's usual value in a country, and how people type it."""

import re
import unicodedata
from dataclasses import dataclass
from typing import Annotated, Any
from zoneinfo import available_timezones

from babel.core import get_global
from babel.dates import get_timezone_location
from babel.numbers import get_territory_currencies
from pydantic import TypeAdapter, ValidationError
from yarl import URL

from channels.widget.settings import WidgetSettings
from gateway.language import LANGUAGES
from gateway.phones import as_mobile, typed_phone
from gateway.search.words import fold
from gateway.settings import AssistantSettings, Owner
from tiergate.config.problems import problems_in

_SETTING_OF = {
    **{
        key: AssistantSettings.model_fields[key]
        for key in ("name", "country", "language", "currency", "timezone")
    },
    "owner": Owner.model_fields["name"],
    "email": Owner.model_fields["email"],
    "phone": Owner.model_fields["phones"],
    "site": WidgetSettings.model_fields["origins"],
}
_IN_A_LIST = ("phone", "site")


@dataclass(frozen=True)
class Answers:
    name: str
    language: str
    country: str
    currency: str
    timezone: str
    owner: str
    email: str
    phone: str
    site: str

    @property
    def id(self) -> str:
        plain = unicodedata.normalize("NFKD", self.name).encode("ascii", "ignore").decode().lower()
        return "-".join(re.findall(r"[a-z0-9]+", plain))[:40].strip("-") or "shop"


def checked(key: str, answer: str) -> str:
    """By the config's own setting, so that the file written is one that loads. Raises `ValueError`."""
    setting = _SETTING_OF[key]
    annotation: Any = Annotated[setting.annotation, setting]
    try:
        TypeAdapter(annotation).validate_python([answer] if key in _IN_A_LIST else answer)
    except ValidationError as error:
        raise ValueError(next(problems_in(error, AssistantSettings)).message) from None
    return answer


def usual_currency(country: str) -> str:
    return next(iter(get_territory_currencies(country)), "USD")


def usual_language(country: str) -> str:
    spoken = get_global("territory_languages").get(country, {})
    return max(LANGUAGES, key=lambda each: spoken.get(each, {}).get("population_percent", 0))


def timezones_of(country: str) -> dict[str, str]:
    """By the city that each is named after."""
    zones = get_global("territory_zones").get(country, ())
    current = sorted({get_global("zone_aliases").get(each, each) for each in zones})
    return {each.rpartition("/")[2].replace("_", " "): each for each in current}


def usual_timezone(country: str) -> str | None:
    """None for a country that has several: a wrong guess would move every booking."""
    zones = list(timezones_of(country).values()) or ["UTC"]
    return zones[0] if len(zones) == 1 else None


def read_timezone(text: str, country: str) -> str:
    """A zone's name, or its city in any of the three languages."""
    zones = timezones_of(country)
    for city, zone in zones.items():
        names = (get_timezone_location(zone, each, return_city=True) for each in LANGUAGES)
        if fold(text) in map(fold, (city, *names)):
            return zone
    if zones and text not in available_timezones():
        raise ValueError(f"name the city whose clock you keep: {', '.join(sorted(zones))}")
    return text


def read_phone(text: str, country: str) -> str:
    """A WhatsApp number that is written the local way is a mobile."""
    return text if text.startswith("+") else as_mobile(typed_phone(text, country or None))


def read_site(text: str) -> str:
    """A site on this machine is one in the making, which has no certificate."""
    if "://" not in text:
        is_local = URL(f"//{text}").host in ("localhost", "127.0.0.1")
        text = f"{'http' if is_local else 'https'}://{text}"
    return text.removesuffix("/")
