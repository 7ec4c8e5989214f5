from datetime import timedelta

import pytest

from tests.appointments.salon import MONDAY, TUESDAY, WEDNESDAY, book, free, furnish
from tiergate.testing.model import say, use


async def test_a_persons_own_hours_count_only_while_the_business_is_open(start):
    shop = await furnish(await start(), "Maya", "Noor")
    await shop.data("appointments_set_hours", resource="Maya", tue="11:00-18:00", wed="")
    assert await free(shop, resource="Maya") == "11:00 11:30 12:00"
    assert await free(shop, WEDNESDAY, resource="Maya") == ""
    await shop.data("appointments_save_service", name="Haircut", resources=["Maya"])
    assert await free(shop) == "11:00 11:30 12:00"
    await shop.data("appointments_set_hours", resource="Maya", reset=True)
    assert (await free(shop, WEDNESDAY)).startswith("09:00")


@pytest.mark.both_databases
async def test_a_closure_names_the_bookings_it_strands_and_removing_it_opens_again(start):
    shop = await furnish(await start(), "Maya", "Noor")
    mayas, _ = await book(shop, resource="Maya"), await book(shop, resource="Noor")
    added = await shop.data("appointments_add_closure", date=TUESDAY, until=WEDNESDAY, resource="Maya")
    assert [each["id"] for each in added["stranded"]["appointments"]] == [mayas["id"]]
    assert await free(shop) == "09:00 11:00 11:30 12:00"
    holiday = await shop.data(
        "appointments_add_closure", date="2029-01-08", name="Founders' day", is_yearly=True
    )
    assert (holiday["stranded"]["count"], await free(shop)) == (1, "")
    assert len((await shop.data("appointments_setup"))["closures"]) == 2
    await shop.data("appointments_remove_closure", id=holiday["closure"]["id"])
    assert await free(shop) == "09:00 11:00 11:30 12:00"
    assert (await shop.data("appointments_set_hours", tue="12:00-18:00"))["stranded"]["count"] == 1


async def test_the_first_person_inherits_the_single_calendar_and_cannot_leave_with_bookings(salon):
    made = await book(salon)
    await salon.data("appointments_save_resource", name="Maya")
    await salon.data("appointments_save_resource", name="Noor")
    assert (await salon.data("appointments_get", id=made["id"]))["resource"] == "Maya"
    assert (await salon.call("appointments_save_resource", name="Maya", is_active=False)).code == "refused"
    await salon.data("appointments_move", id=made["id"], resource="Noor")
    assert not (await salon.data("appointments_save_resource", name="maya", is_active=False))["is_active"]


async def test_saving_a_service_changes_only_what_is_given_and_leaves_its_bookings_alone(salon):
    made = await book(salon)
    saved = await salon.data("appointments_save_service", name=" HAIRCUT", buffer_minutes=30, new_name="Cut")
    assert (saved["name"], saved["minutes"], saved["price"]) == ("Cut", 60, "9000.00")
    assert await free(salon, service="Cut") == "11:00 11:30 12:00"
    assert (await salon.data("appointments_get", id=made["id"]))["service"] == "Cut"
    for code, arguments in (
        ("invalid_arguments", {"name": "Colour"}),
        ("refused", {"name": "Colour", "minutes": 30, "new_name": "cut"}),
        ("precondition_failed", {"name": "Cut", "minutes": 30, "ifMatch": "stale"}),
    ):
        assert (await salon.call("appointments_save_service", **arguments)).code == code


async def test_the_calendar_has_a_column_for_each_person(start):
    shop = await furnish(await start(), "Maya", "Noor")
    made = await book(shop, resource="Noor")
    maya, noor = (await shop.data("appointments_calendar", date=TUESDAY, days=1))["columns"]
    assert maya["open"] == [
        {"starts_at": "2030-01-08T09:00:00-03:00", "ends_at": "2030-01-08T13:00:00-03:00"}
    ]
    assert (maya["appointments"], [each["id"] for each in noor["appointments"]]) == ([], [made["id"]])


async def test_a_long_day_is_cut_short_and_a_long_agenda_is_paged(salon):
    await salon.data("appointments_set_hours", tue="00:00-24:00")
    await salon.data("appointments_save_service", name="Haircut", minutes=30)
    assert (await free(salon)).endswith("17:30 …")
    for number in range(41):
        await book(salon, TUESDAY, f"{number // 2}:{number % 2 * 30:02}")
    first, second = [await salon.data("appointments_list", date=MONDAY, days=2, page=page) for page in (1, 2)]
    assert [(len(each["appointments"]), each["has_more"]) for each in (first, second)] == [
        (40, True),
        (1, False),
    ]


async def asks_for_a_person(shop):
    shop.model.script(use("handoff_request"), say("Someone will answer in a minute!"))
    exchange = await (await shop.visitor()).say("A person, please")
    return [each["text"] for each in exchange.named("message") if each["author"] == "system"]


async def test_outside_opening_hours_the_server_itself_says_when_a_person_is_back(shop, clock):
    assert await asks_for_a_person(shop) == []  # Nobody has said what the hours are.
    await furnish(shop)
    [told] = await asks_for_a_person(shop)
    assert told.startswith("We are closed right now")
    assert "Monday, January 7, 2030, 9:00" in told
    clock.shift(timedelta(hours=2))
    assert await asks_for_a_person(shop) == []
    await shop.data("appointments_add_closure", date=MONDAY, until="2030-01-31")
    assert "Friday, February 1, 2030, 9:00" in (await asks_for_a_person(shop))[0]
