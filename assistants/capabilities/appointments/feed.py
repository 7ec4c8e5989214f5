"""Bookings as an ICS feed, for a calendar app to subscribe to. Its address is its only secret."""

import asyncio
from collections.abc import Sequence

from aiohttp import web

from assistants.capabilities.appointments.bookings import BOOKINGS, holding
from assistants.capabilities.appointments.periods import DAY, MINUTE
from assistants.capabilities.appointments.tables import appointments, feeds
from gateway.assistant import Assistant
from gateway.clock import now
from gateway.db import Db, Row, lookup
from gateway.errors import NotFound
from gateway.executor.wording import one_line
from gateway.identity import team
from gateway.identity.speaker import Proof
from gateway.ids import digest
from gateway.web import assistant_of

MOST_UPCOMING = 3000
MOST_PAST = 500

_BY_SECRET = lookup(feeds, "secret_digest")


def secret_digest(secret: str) -> str:
    return digest(secret, size=32)


def standing_of(db: Db, member_id: str) -> str | None:
    member = team.find(db, member_id)
    return member.speaker(Proof("person", member.id)).standing if member else None


def uid_ending(assistant: Assistant) -> str:
    return f"@{assistant.id}.tiergate"


async def serve_feed(request: web.Request) -> web.Response:
    assistant = assistant_of(request)
    rows = await assistant.read(_bookings, request.match_info["token"])
    return calendar_response(await asyncio.to_thread(as_ics, assistant, rows, with_names=True))


def calendar_response(body: bytes) -> web.Response:
    headers = {"Cache-Control": "no-store", "X-Content-Type-Options": "nosniff", "X-Robots-Tag": "noindex"}
    return web.Response(body=body, content_type="text/calendar", charset="utf-8", headers=headers)


def as_ics(assistant: Assistant, rows: Sequence[Row], *, with_names: bool) -> bytes:
    """Notes and phones never leave this way."""
    import icalendar

    calendar = icalendar.Calendar()
    calendar.add("prodid", "-//Tiergate//Appointments//EN")
    calendar.add("version", "2.0")
    if with_names:
        calendar.add("x-wr-calname", assistant.settings.name)
        calendar.add("refresh-interval", 15 * MINUTE, {"VALUE": "DURATION"})
    for row in rows:
        who = row.for_name or row.customer if with_names else assistant.settings.name
        event = icalendar.Event()
        event.add("uid", row.id + uid_ending(assistant))
        event.add("dtstamp", row.updated_at)
        event.add("sequence", row.revision)
        event.add("dtstart", row.starts_at)
        event.add("dtend", row.ends_at)
        event.add("summary", one_line(" · ".join(filter(None, (row.service, who, row.resource, row.room)))))
        calendar.add_component(event)
    return bytes(calendar.to_ical())


def _bookings(db: Db, secret: str) -> list[Row]:
    feed = db.one(_BY_SECRET, secret_digest=secret_digest(secret))
    if feed is None or standing_of(db, feed.member_id) != feed.standing:
        raise NotFound
    wanted = BOOKINGS.where(appointments.c.status != "cancelled")
    if feed.resource_id:
        wanted = wanted.where(holding(feed.resource_id))
    moment, starts_at = now(), appointments.c.starts_at
    past = (
        wanted.where(starts_at.between(moment - 30 * DAY, moment)).order_by(None).order_by(starts_at.desc())
    )
    return [*db.all(past.limit(MOST_PAST)), *db.all(wanted.where(starts_at > moment).limit(MOST_UPCOMING))]
