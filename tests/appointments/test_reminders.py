import pytest

from gateway.notices import notices
from tests.appointments.salon import (
    FRIDAY,
    THURSDAY,
    TUESDAY,
    WEDNESDAY,
    book,
    booking,
    furnish,
    rows,
    through_model,
    wait,
)
from tests.whatsapp.line import CUSTOMER, TEMPLATE
from tiergate.testing.doubles.twilio import FakeTwilio
from tiergate.testing.model import say, use


async def books(salon, visitor, *when):
    return (await through_model(salon, visitor, "appointments_create", **booking(*when)))["data"]["id"]


async def told(visitor):
    messages = (await visitor.transcript()).named("message")
    return [each["text"].partition("\n")[0] for each in messages if "booking" in each["text"]]


@pytest.mark.both_databases
async def test_a_customer_is_reminded_once_a_day_before_and_the_reminder_follows_a_move(salon, clock):
    guest = await salon.visitor()
    id = await books(salon, guest, WEDNESDAY)
    await salon.data("appointments_move", id=id, date=THURSDAY, tell_customer=False)
    await wait(salon, clock, days=2, hours=1)
    assert await told(guest) == []
    for _ in range(2):
        await wait(salon, clock, hours=2)
    [reminder] = await told(guest)
    assert reminder.startswith("A reminder of your booking: Haircut, Thursday, January 10, 2030, 10:00")

    await salon.data("appointments_move", id=id, date=FRIDAY, tell_customer=False)
    await wait(salon, clock, days=1)
    assert "Friday" in (await told(guest))[1]


async def test_a_cancelled_booking_and_one_made_a_moment_ago_get_no_reminder(salon, clock):
    guest = await salon.visitor()
    await salon.data(
        "appointments_cancel", id=await books(salon, guest, TUESDAY, "12:00"), tell_customer=False
    )
    await wait(salon, clock, hours=6)
    await books(salon, guest, TUESDAY, "09:00")
    await wait(salon, clock, hours=1)
    assert await told(guest) == []


async def test_reminders_can_be_turned_off_for_bookings_already_made(salon, clock):
    guest = await salon.visitor()
    await books(salon, guest, TUESDAY)
    await salon.data("appointments_set_rules", reminder_hours=0)
    await wait(salon, clock, hours=20)
    assert await told(guest) == []


async def test_a_customer_hears_when_staff_move_or_cancel_their_booking(salon):
    guest = await salon.visitor()
    id = await books(salon, guest)
    assert (await salon.data("appointments_move", id=id, date=WEDNESDAY))["customer_was_told"]
    await salon.data("appointments_cancel", id=id)
    assert [each.partition(":")[0] for each in await told(guest)] == [
        "Your booking has changed. It is now",
        "Your booking has been cancelled",
    ]


async def test_on_whatsapp_a_booking_is_verified_and_its_news_and_reminder_reach_the_phone(start, clock):
    async with FakeTwilio() as provider:
        templates = {purpose: provider.approve_template(TEMPLATE) for purpose in ("reminder", "notice")}
        shop = await furnish(
            await start(whatsapp=provider.settings | {"templates": templates, "voice_model": None})
        )
        provider.connect(shop.url, "shop")
        phone = provider.handset(CUSTOMER)
        shop.model.script(use("appointments_create", **booking(WEDNESDAY)), say("Booked."))
        await phone.ask("Wednesday at ten, please")
        [made] = (await shop.data("appointments_list", date=WEDNESDAY))["appointments"]
        assert not made["is_unverified"]

        await shop.data("appointments_move", id=made["id"], date=THURSDAY)
        assert "Thursday" in (await phone.receive()).text
        await wait(shop, clock, days=2, hours=3)
        reminder = await phone.receive()
        assert reminder.template == templates["reminder"]
        assert "A reminder of your booking" in reminder.variables[1]


async def test_a_timed_workflow_follows_a_moved_booking_and_is_dropped_with_a_cancelled_one(start, clock):
    steps = [{"notify": "owner", "text": "Prepare {appointment_id}"}]
    workflow = {"on": "appointment.created", "at": "starts_at", "before": "1h", "steps": steps}
    shop = await furnish(await start(workflows={"prepare": workflow}))
    moved, cancelled = [(await book(shop, TUESDAY, hour))["id"] for hour in ("9", "10")]
    await shop.data("appointments_move", id=moved, date=WEDNESDAY)
    await shop.data("appointments_cancel", id=cancelled)
    await wait(shop, clock, days=1, hours=12)
    assert not await rows(shop, notices)
    await wait(shop, clock, hours=12, minutes=5)
    assert [row.text for row in await rows(shop, notices)] == [f"Prepare {moved}"]
