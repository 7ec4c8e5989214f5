"""When the business opens, what it offers, and who gives it."""

from typing import Any

from aiohttp import web

from channels.panel.area import STAY, Area, View
from channels.panel.visit import Visit
from gateway.capability.reading import WITHHELD
from gateway.errors import Refused
from gateway.language import Phrase
from gateway.search.words import fold

AREA = Area(
    "hours",
    Phrase("Hours and services", "Horarios y servicios", "Horários e serviços"),
    "appointments_setup",
    "clock",
)

WEEKDAYS = ("mon", "tue", "wed", "thu", "fri", "sat", "sun")

NAME_TAKEN = Phrase(
    "There is already one with that name. Edit it, or choose another name.",
    "Ya hay uno con ese nombre. Edítalo o elige otro nombre.",
    "Já existe um com esse nome. Edite-o ou escolha outro nome.",
)


async def set_hours(visit: Visit) -> web.Response:
    """A person or room keeps only the days that differ, and so follows the business on the others."""
    days = {day: visit.posted[day].strip() for day in WEEKDAYS}
    if resource := visit.posted["resource"] or None:
        usual = (await visit.read("appointments_setup"))["hours"]
        days = {day: hours for day, hours in days.items() if hours != usual.get(day, "")}
    changed = await visit.write("appointments_set_hours", **days, resource=resource, reset=True)
    return _after_closing(visit, changed)


async def add_closure(visit: Visit) -> web.Response:
    return _after_closing(visit, await visit.run_posted())


def _after_closing(visit: Visit, changed: dict[str, Any]) -> web.Response:
    return visit.render("hours/stranded.html", **changed["stranded"]) if changed["stranded"] else visit.done()


def _saving(among: str) -> View:
    """These commands add or change by name, so a form that adds must not name one that is there."""

    async def save(visit: Visit) -> web.Response:
        taken = {fold(each["name"]) for each in (await visit.read("appointments_setup"))[among]}
        if fold(visit.posted["name"].strip()) in taken:
            raise Refused(NAME_TAKEN)
        await visit.run_posted()
        return visit.done()

    return save


async def add_feed(visit: Visit) -> web.Response:
    address = (await visit.run_posted())["url"]
    return visit.done(message=None) if address == WITHHELD else await setup(visit, address)


@AREA.page(
    forms={
        "appointments_set_hours": set_hours,
        "appointments_set_rules": STAY,
        "appointments_add_closure": add_closure,
        "appointments_remove_closure": STAY,
        "appointments_save_service": _saving("services"),
        "appointments_save_resource": _saving("resources"),
        "appointments_add_calendar": STAY,
        "appointments_refresh_calendars": STAY,
        "appointments_remove_calendar": STAY,
        "appointments_add_feed": add_feed,
        "appointments_remove_feed": STAY,
    }
)
async def setup(visit: Visit, new_feed: str | None = None) -> web.Response:
    view = visit.request.query.get("view", "")
    view = view if view in ("services", "resources", "calendars") else "hours"
    return visit.render(
        f"hours/{view}.html",
        setup=await visit.read("appointments_setup"),
        connected=await visit.read("appointments_calendars") if view == "calendars" else None,
        new_feed=new_feed,
        WEEKDAYS=WEEKDAYS,
    )
