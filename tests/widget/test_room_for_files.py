"""Customers cannot fill the disk."""

import asyncio
import secrets
from datetime import timedelta

import pytest
import time_machine

from gateway.clock import now
from gateway.conversations.attachments import attachments
from gateway.db import Db
from gateway.notices import notices
from tests.shop import owner
from tests.widget.conftest import rows
from tests.widget.test_http import form, post

SCAN = b"%PDF-" + bytes(900_000)


async def send_scan(visitor):
    return await post(visitor, form(("scan.pdf", SCAN), id=secrets.token_hex(4)))


@pytest.mark.both_databases
async def test_new_sessions_give_a_guest_no_more_room_until_the_next_day(start):
    shop = await start(limits={"upload_megabytes_per_day": 2})
    guests = [await shop.visitor() for _ in range(4)]
    sent = await asyncio.gather(*map(send_scan, guests))

    assert sorted(each.status for each in sent) == [200, 200, 413, 413]
    assert "2 MB a day" in str(max(sent, key=lambda each: each.status))
    assert len(await rows(shop, attachments)) == 2
    assert (await guests[0].say("Then in words")).status == 200
    with time_machine.travel(now() + timedelta(hours=25)):
        assert (await send_scan(guests[0])).status == 200


@pytest.mark.both_databases
async def test_guests_who_fill_their_room_take_none_from_contacts_or_the_team_and_the_owner_is_told(start):
    shop = await start(limits={"stored_megabytes": 2})
    guest = await shop.visitor()
    assert [(await send_scan(guest)).status for _ in range(3)] == [200, 200, 413]
    assert [(await send_scan(each)).status for each in (await shop.visitor("carla"), await owner(shop))] == [
        200,
        200,
    ]
    (told,) = await rows(shop, notices)
    assert "guests take 2 of their 2 MB" in told.text

    await shop.assistant.write(Db.delete, attachments)
    assert (await send_scan(guest)).status == 200
