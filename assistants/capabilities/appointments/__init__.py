"""Bookings: services, people and rooms, opening hours, and calendars in and out."""

from aiohttp import web

from assistants.capabilities.appointments import (
    agenda,
    bookings,
    calendars,
    catalog,
    editing_hours,
    events,
    feed,
    for_customers,
    offering,
    page,
    syncing,
    telling,
)
from assistants.capabilities.appointments.contact_data import CONTACT_DATA
from assistants.capabilities.appointments.importer import IMPORTER
from assistants.capabilities.appointments.menus import SUGGESTIONS
from assistants.capabilities.appointments.settings import APPOINTMENTS
from assistants.capabilities.appointments.words import WORDS
from gateway.parts import Part

PART = Part(
    "appointments",
    capabilities=[
        for_customers.appointments_availability,
        for_customers.appointments_create,
        for_customers.my_appointments,
        for_customers.my_appointments_change,
        agenda.appointments_list,
        agenda.appointments_calendar,
        agenda.appointments_get,
        agenda.appointments_move,
        agenda.appointments_cancel,
        agenda.appointments_update,
        agenda.appointments_charge,
        editing_hours.appointments_setup,
        editing_hours.appointments_set_hours,
        editing_hours.appointments_set_rules,
        editing_hours.appointments_add_closure,
        editing_hours.appointments_remove_closure,
        offering.appointments_save_service,
        offering.appointments_save_resource,
        calendars.appointments_calendars,
        calendars.appointments_add_calendar,
        calendars.appointments_refresh_calendars,
        calendars.appointments_remove_calendar,
        calendars.appointments_add_feed,
        calendars.appointments_remove_feed,
    ],
    sections=[APPOINTMENTS],
    routes=[
        web.get("/booking/{assistant}/{token}", page.show),
        web.post("/booking/{assistant}/{token}", page.submit),
        web.get("/calendar/{assistant}/{token}.ics", feed.serve_feed),
    ],
    jobs=[telling.REMIND, syncing.REFRESH, syncing.FETCH],
    events=events.ALL,
    importers=[IMPORTER],
    contact_data=CONTACT_DATA,
    labels={
        "apt": bookings.label,
        "svc": catalog.service_label,
        "rsc": catalog.resource_label,
        "clo": editing_hours.closure_label,
    },
    words=WORDS,
    suggestions=SUGGESTIONS,
)
