"""Tells an open page that something changed. It carries no content: the page asks for that again."""

import asyncio
from contextlib import suppress

from aiohttp import web

from channels import streams
from channels.panel import accounts
from channels.panel.area import Page
from channels.panel.visit import Rejected, Visit
from gateway import notices
from gateway.conversations import records
from gateway.conversations.following import QUIET_SECONDS
from gateway.store.base import StoreUnavailable

SHORTEST_GAP = 0.4  # However busy the business is.


async def follow(visit: Visit) -> web.StreamResponse:
    assistant, query = visit.assistant, visit.request.query
    visit.area = next((each for each in visit.areas if each.path == query.get("area")), None)
    id = query.get("id")
    topics = (
        notices.topic(visit.member_id),
        records.inbox_topic(assistant.id),
        *visit.speaker.topics,
        *(await visit.take_pulse(id)).topics,
    )
    response = web.StreamResponse(headers=streams.HEADERS)
    told = None
    with (
        suppress(ConnectionError, StoreUnavailable, Rejected),
        assistant.gateway.hub.subscribe(*topics) as subscription,
    ):
        await response.prepare(visit.request)
        while not assistant.gateway.closing:
            if not await accounts.still_holds(assistant, visit.speaker):
                await response.write_eof(streams.event("ended", {}))
                break
            pulse = await visit.take_pulse(id, is_refresh=True)
            state = {"counts": pulse.counts, "version": pulse.version}
            await response.write(streams.STILL_HERE if state == told else streams.event("state", state))
            told = state
            await asyncio.sleep(SHORTEST_GAP)
            await subscription.take(QUIET_SECONDS)
    return response


ROUTES = [Page("GET", "live", follow, is_drawn=False)]
