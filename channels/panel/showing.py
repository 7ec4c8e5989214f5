"""Dates, numbers and amounts, as the reader writes them."""

from datetime import date, datetime, time, timedelta
from decimal import Decimal
from functools import cache, lru_cache
from typing import TYPE_CHECKING

import babel.dates
import babel.numbers
from babel import Locale

from gateway import money
from gateway.clock import now
from gateway.language import Phrase

if TYPE_CHECKING:
    from channels.panel.visit import Arrival

_JUST_NOW = Phrase("now", "ahora", "agora")

# A calendar or a table writes the same few days, counts and times over and over.
_day = lru_cache(4096)(babel.dates.format_date)
_number = lru_cache(4096)(babel.numbers.format_decimal)


@cache
def _time(minute: time, locale: Locale) -> str:
    return babel.dates.format_time(minute, "short", locale=locale)


class Show:
    """`show.money(price)`, `show.moment(at)`… Each takes a value as a capability returns it, or None."""

    def __init__(self, visit: "Arrival") -> None:
        self._settings = visit.assistant.settings
        self._language = visit.language
        self.locale = money.locale_of(visit.language, self._settings.country)

    def local(self, moment: datetime | str | None = None) -> datetime:
        """On the business's clock. Without a moment, now."""
        moment = datetime.fromisoformat(moment) if isinstance(moment, str) else moment or now()
        zone = self._settings.timezone
        return moment.astimezone(zone) if moment.tzinfo else moment.replace(tzinfo=zone)

    def day(self, value: date | str | None, format: str = "medium") -> str:
        if not value:
            return "—"
        day = self.local(value).date() if isinstance(value, str | datetime) else value
        return _day(day, format, self.locale)

    def time(self, moment: datetime | str | None) -> str:
        return (
            _time(self.local(moment).time().replace(second=0, microsecond=0), self.locale) if moment else "—"
        )

    def clock(self, text: str) -> str:
        """Of a time such as "15:00"."""
        return _time(time.fromisoformat(text), self.locale)

    def moment(self, moment: datetime | str | None) -> str:
        return f"{self.day(moment)}, {self.time(moment)}" if moment else "—"

    def briefly(self, moment: datetime | str) -> str:
        """Today's time, or another day's date."""
        local, today = self.local(moment), self.local()
        if local.date() == today.date():
            return self.time(local)
        skeleton = "MMMd" if local.year == today.year else "yMMMd"
        return babel.dates.format_skeleton(skeleton, local, local.tzinfo, locale=self.locale)

    def ago(self, moment: datetime | str | None) -> str:
        """Also for what is still to come. More than a week away, it is a date."""
        if not moment:
            return "—"
        distance = self.local(moment) - now()
        if abs(distance) < timedelta(minutes=1):
            return _JUST_NOW[self._language]
        if abs(distance) > timedelta(days=7):
            return self.day(moment)
        return babel.dates.format_timedelta(distance, add_direction=True, format="short", locale=self.locale)

    def number(self, value: float | str | None) -> str:
        return "—" if value is None else _number(Decimal(str(value)), locale=self.locale)

    def compact(self, value: Decimal) -> str:
        """For an axis: 1.5M."""
        return babel.numbers.format_compact_decimal(value, locale=self.locale, fraction_digits=2)

    def money(self, amount: Decimal | str | None, currency: str | None = None) -> str:
        """Of major units, such as "12.50"."""
        if amount is None:
            return "—"
        return money.in_locale(
            Decimal(str(amount)), currency or self._settings.currency, self.locale, is_exact=False
        )
