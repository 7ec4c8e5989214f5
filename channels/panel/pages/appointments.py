"""The calendar, and booking, moving and cancelling from it."""

from datetime import date, timedelta
from typing import Any

from aiohttp import web
from pydantic import TypeAdapter, ValidationError

from channels.panel.area import STAY, Area
from channels.panel.business import RECORD, customer_choice
from channels.panel.timetable import column_of, hours_of
from channels.panel.visit import Rejected, Visit
from gateway.clock import now
from gateway.days import Day, day_of
from gateway.errors import InvalidArguments
from gateway.language import Phrase

AREA = Area("appointments", Phrase("Calendar", "Agenda", "Agenda"), "appointments_calendar", "calendar")

TOLD = Phrase(
    "Done. The customer is being told.", "Listo. Se le avisará al cliente.", "Pronto. O cliente será avisado."
)
NOT_TOLD = Phrase(
    "Done. The customer has not been told.",
    "Listo. No se le avisó al cliente.",
    "Pronto. O cliente não foi avisado.",
)


@AREA.page()
async def calendar(visit: Visit) -> web.Response:
    query = visit.request.query
    day, is_week = _day(visit), query.get("view") == "week"
    first, length = (day - timedelta(days=day.weekday()), 7) if is_week else (day, 1)
    found = await visit.read("appointments_calendar", date=first.isoformat(), days=length)
    everyone = found["columns"]
    shown = [each for each in everyone if each["resource_id"] == query.get("resource", "")] or everyone
    if is_week:
        columns = [column_of(first + timedelta(days=each), shown) for each in range(length)]
    else:
        columns = [column_of(day, [each]) for each in shown]
    return visit.render(
        "appointments/calendar.html",
        day=day,
        is_week=is_week,
        step=timedelta(days=length),
        columns=columns,
        hours=hours_of(columns),
        resources=[(each["resource_id"], each["resource"]) for each in everyone if each["resource_id"]],
        has_more=found["has_more"],
    )


@AREA.page("/new", forms={"appointments_create": "appointments/{id}"})
async def new(visit: Visit) -> web.Response:
    # Everyone may book for themselves, so it is moving that tells who keeps the calendar.
    visit.require("appointments_move")
    setup = await visit.read("appointments_setup")
    services = [each for each in setup["services"] if each["is_active"]]
    wanted = visit.request.query.get("service")
    service = next((each for each in services if each["id"] == wanted), services[0] if services else None)
    return visit.render(
        "appointments/new.html",
        services=services,
        service=service,
        **await _free_times(visit, setup, service["name"], service=service["id"]) if service else {},
        **await customer_choice(visit),
    )


async def change(visit: Visit) -> web.Response:
    changed = await visit.run_posted()
    return visit.done(f"appointments/{changed['id']}", TOLD if changed["customer_was_told"] else NOT_TOLD)


@AREA.page(
    RECORD, forms={"appointments_update": STAY, "appointments_charge": STAY, "appointments_cancel": change}
)
async def detail(visit: Visit) -> web.Response:
    return visit.render(
        "appointments/one.html", booking=await visit.read("appointments_get", id=visit.params["id"])
    )


@AREA.page(f"{RECORD}/move", forms={"appointments_move": change})
async def move(visit: Visit) -> web.Response:
    visit.require("appointments_move")
    booking = await visit.read("appointments_get", id=visit.params["id"])
    setup = await visit.read("appointments_setup")
    free = await _free_times(visit, setup, booking["service"], moving=booking["id"])
    return visit.render("appointments/move.html", booking=booking, **free)


async def _free_times(visit: Visit, setup: dict[str, Any], name: str, **what: str) -> dict[str, Any]:
    """If there can be none, as for someone who does not give the service, the page says why and stays."""
    asked = {"date": _day(visit).isoformat(), "resource": visit.request.query.get("resource") or None}
    try:
        days, why_none = (await visit.read("appointments_availability", **what, **asked))["days"], None
    except Rejected as rejected:
        days, why_none = [], rejected.error.message
    return {"free_days": days, "why_none": why_none, "resources": await _choices(visit, setup, name)}


async def _choices(visit: Visit, setup: dict[str, Any], service: str) -> list[tuple[str, str]]:
    """Who gives a service, and its rooms."""
    offers = (await visit.read_if_there("appointments_availability") or {}).get("services", ())
    names = {name for each in offers if each["name"] == service for name in each["resources"]}
    names |= {name for each in setup["services"] if each["name"] == service for name in each["rooms"]}
    return [
        (each["id"], each["name"])
        for each in setup["resources"]
        if each["is_active"] and each["name"] in names
    ]


def _day(visit: Visit) -> date:
    typed = visit.request.query.get("date")
    try:
        return TypeAdapter(Day).validate_python(typed) if typed else day_of(visit.assistant, now())
    except ValidationError:
        raise InvalidArguments from None
