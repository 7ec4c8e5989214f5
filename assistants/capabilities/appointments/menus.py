"""What direct mode offers as buttons, so that booking takes taps and no typing but a name."""

from datetime import date, datetime
from typing import Any

from babel.dates import format_skeleton

from assistants.capabilities.arguments import only_given
from gateway.language import LANGUAGES, Phrase, joined
from gateway.parts import Suggestion

AVAILABILITY = "appointments_availability"
DAYS_OFFERED = 7

Given = dict[str, Any]


def _day(day: date) -> Phrase:
    return Phrase(*(format_skeleton("MMMEd", day, locale=each) for each in LANGUAGES))


def _services(overview: Any) -> dict[str, str]:
    return {each["name"]: each["name"] for each in overview["services"]}


def _days(free: Any) -> dict[str, Phrase]:
    return {each["date"]: _day(date.fromisoformat(each["date"])) for each in free.get("days", ())}


def _times(free: Any) -> dict[str, str]:
    return {
        time: time for each in free.get("days", ()) for time in each["free_times"].removesuffix("…").split()
    }


def _own(mine: Any) -> dict[str, Phrase]:
    def label(booking: Any) -> Phrase:
        start = datetime.fromisoformat(booking["starts_at"])
        return joined(" ", [_day(start.date()), f"{start:%H:%M}", booking["service"]])

    return {each["id"]: label(each) for each in mine["appointments"]}


def _searched(given: Given) -> Given:
    return only_given(moving=given.get("id"), service=given.get("service"), resource=given.get("resource"))


def _for_days(given: Given) -> Given | None:
    return None if given.get("cancel") else _searched(given) | {"days": DAYS_OFFERED}


def _for_times(given: Given) -> Given | None:
    return _searched(given) | {"date": given["date"], "until": given["date"]} if "date" in given else None


_SERVICE = Suggestion(AVAILABILITY, lambda given: {}, _services)
_DATE = Suggestion(AVAILABILITY, _for_days, _days)
_TIME = Suggestion(AVAILABILITY, _for_times, _times)
# The times that were offered already say who is free.
_NOT_ASKED = Suggestion(AVAILABILITY, lambda given: None, lambda result: {})

SUGGESTIONS = {
    f"{AVAILABILITY}.service": _SERVICE,
    "appointments_create.service": _SERVICE,
    "appointments_create.date": _DATE,
    "appointments_create.time": _TIME,
    "appointments_move.date": _DATE,
    "appointments_move.time": _TIME,
    "my_appointments_change.id": Suggestion("my_appointments", lambda given: {}, _own),
    "my_appointments_change.date": _DATE,
    "my_appointments_change.time": _TIME,
    "my_appointments_change.resource": _NOT_ASKED,
}
