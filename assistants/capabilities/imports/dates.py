"""Dates and times. "01/02/2030" is read only when something says whether the day or the month is first."""

import re
from collections.abc import Callable
from contextlib import suppress
from datetime import UTC, date, datetime, time, tzinfo
from functools import lru_cache

from assistants.capabilities.imports.problems import DATES, BadCell
from gateway.language import Phrase
from gateway.search.words import fold

_MONTH_NAMES = (
    "january enero janeiro", "february febrero fevereiro", "march marzo marco", "april abril", "may mayo maio",
    "june junio junho", "july julio julho", "august agosto", "september septiembre setiembre setembro sept",
    "october octubre outubro", "november noviembre novembro", "december diciembre dezembro",
)  # fmt: skip
_MONTHS = {
    spelling: number
    for number, names in enumerate(_MONTH_NAMES, 1)
    for name in names.split()
    for spelling in (name, name[:3])
}
_MONTH = rf"(?P<month>{'|'.join(_MONTHS)})\b\.?"
_YEAR = r"(?P<year>\d{4}|\d\d)"
_WEEKDAY = (
    r"(?:(?:mon|tue|wed|thu|fri|sat|sun|lun|mar|mie|jue|vie|sab|dom|seg|ter|qua|qui|sex)[a-z-]*\.?,? )??"
)
_GAP = r"(?: de | del | of |[ /.-]|, )"
_DATES = [
    re.compile(rf"{_WEEKDAY}{spelling}(?:(?:t|,? (?:at |a las? |as |- )?)(?P<time>\d.*))?")
    for spelling in (
        r"(?P<year>\d{4})[/.-](?P<month>\d\d?)[/.-](?P<day>\d\d?)",
        r"(?P<year>20\d\d)(?P<month>\d\d)(?P<day>\d\d)",
        rf"(?P<first>\d\d?)[/.-](?P<second>\d\d?)[/.-]{_YEAR}",
        rf"(?P<day>\d\d?)(?:st|nd|rd|th|o)?{_GAP}{_MONTH}{_GAP}{_YEAR}",
        rf"{_MONTH} (?P<day>\d\d?)(?:st|nd|rd|th)?,? {_YEAR}",
    )
]
_TIME = re.compile(
    r"(?P<hour>\d\d?)(?:[:.h](?P<minute>\d\d)(?::(?P<second>\d\d)(?:\.\d+)?)?)? ?"
    r"(?:(?P<half>[ap])\.? ?m\.?|h(?:r?s)?\.?|min)? ?(?P<offset>z|utc|[+-]\d\d:?\d\d)?"
)
_LAST_SHORT_YEAR = 68  # As POSIX reads two digits.

_NOT_A_DATE = Phrase(
    "That is not a date. Write it like 2030-12-31.",
    "Eso no es una fecha. Escríbela como 2030-12-31.",
    "Isso não é uma data. Escreva-a como 2030-12-31.",
)
_NOT_A_TIME = Phrase(
    "Write a time of day, such as 14:30.", "Escribe una hora, como 14:30.", "Escreva um horário, como 14:30."
)
_UNCLEAR = Phrase(
    "Either the day or the month may come first.",
    "Puede ir primero el día o el mes.",
    "O dia ou o mês pode vir primeiro.",
)
_CLOCKS_CHANGE = Phrase(
    "The clocks change then, so that time is skipped or comes twice. Add its offset, such as -03:00.",
    "En ese momento cambia la hora, así que no existe o se repite. Agrega su desfase, como -03:00.",
    "O relógio muda nesse momento, então o horário não existe ou se repete. Inclua o fuso, como -03:00.",
)

DateOrder = Callable[[], str | None]  # Looks for the file's habit, which is seldom needed.


def date_order_in(text: str) -> str | None:
    """ "dmy" or "mdy", if this date can be read in one way only."""
    parts, readings = _parsed(text)
    return next(iter(readings)) if "first" in parts and len(readings) == 1 else None


def read_date(text: str, order: DateOrder) -> tuple[date, time | None]:
    """The day, and the time if one follows it."""
    parts, readings = _parsed(text)
    if not readings:
        raise BadCell(_NOT_A_DATE)
    days = set(readings.values())
    day = days.pop() if len(days) == 1 else readings.get(order() or "")
    if day is None:
        raise BadCell(_UNCLEAR, question=DATES)
    return day, read_time(parts["time"]) if parts["time"] else None


@lru_cache(1024)  # An agenda repeats its days and times.
def read_time(text: str) -> time:
    match = _TIME.fullmatch(" ".join(fold(text).split()))
    if not match or (match["half"] and not 1 <= int(match["hour"]) <= 12):
        raise BadCell(_NOT_A_TIME)
    hour = int(match["hour"]) % 12 + 12 * (match["half"] == "p") if match["half"] else int(match["hour"])
    offset = "Z" if match["offset"] in ("z", "utc") else match["offset"] or ""
    try:
        return time.fromisoformat(f"{hour:02}:{match['minute'] or '00'}:{match['second'] or '00'}{offset}")
    except ValueError:
        raise BadCell(_NOT_A_TIME) from None


def is_on_clock_change(moment: datetime) -> bool:
    """Whether its time of day is skipped or comes twice."""
    return moment.utcoffset() != moment.replace(fold=1 - moment.fold).utcoffset()


def moment_of(day: date, at: time | None, zone: tzinfo) -> datetime:
    if at is None:
        raise BadCell(_NOT_A_TIME)
    moment = datetime.combine(day, at, at.tzinfo or zone)
    if is_on_clock_change(moment):
        raise BadCell(_CLOCKS_CHANGE)
    return moment.astimezone(UTC)


@lru_cache(1024)
def _parsed(text: str) -> tuple[dict[str, str], dict[str, date]]:
    text = " ".join(fold(text).split())
    parts = next((match.groupdict() for spelling in _DATES if (match := spelling.fullmatch(text))), {})
    return parts, _readings(parts) if parts else {}


def _readings(parts: dict[str, str]) -> dict[str, date]:
    year = int(parts["year"])
    if len(parts["year"]) == 2:
        year += 2000 if year <= _LAST_SHORT_YEAR else 1900
    if "first" in parts:
        orders = {"dmy": (parts["second"], parts["first"]), "mdy": (parts["first"], parts["second"])}
    else:
        orders = {"": (parts["month"], parts["day"])}
    readings = {}
    for order, (month, day) in orders.items():
        with suppress(ValueError):
            if 1900 <= year < 2200:
                readings[order] = date(year, _MONTHS.get(month) or int(month), int(day))
    return readings
