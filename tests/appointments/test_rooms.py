import asyncio
from collections import Counter

import pytest

from assistants.capabilities import imports
from assistants.capabilities.appointments import tables
from assistants.capabilities.appointments.importer import IMPORTER
from tests.appointments.salon import TUESDAY, WEDNESDAY, as_guest, book, booking, free, furnish
from tests.imports.shell import loaded

both = pytest.mark.both_databases


async def with_rooms(shop, *rooms):
    await furnish(shop, "Maya", "Noor", "Omar")
    for name in rooms:
        await shop.data("appointments_save_resource", name=name, is_room=True)
    await shop.data("appointments_save_service", name="Haircut", rooms=rooms)
    return shop


@pytest.fixture
async def clinic(start):
    return await with_rooms(await start(), "Blue room")


def held(made):
    return made["resource"], made["room"]


@both
async def test_fifty_requests_for_the_last_room_have_one_winner_though_people_are_free(clinic, start):
    replicas = [clinic, await start()]
    outcomes = await asyncio.gather(
        *(
            as_guest(
                replicas[n % 2], "appointments_create", **booking(resource=("Maya", "Noor", "Omar")[n % 3])
            )
            for n in range(50)
        )
    )
    assert Counter(each.code for each in outcomes) == {"ok": 1, "refused": 49}
    assert await free(clinic) == "09:00 11:00 11:30 12:00"


async def test_a_time_is_offered_only_when_a_person_and_a_room_are_both_free(clinic):
    await clinic.data("appointments_set_hours", resource="Blue", tue="10:15-13:00")
    await clinic.data("appointments_set_hours", resource="Maya", tue="09:00-11:30")
    offered = await free(clinic, resource="Maya")
    assert offered == "10:15 10:30"
    refused = await clinic.call("appointments_create", **booking(TUESDAY, "09:00"))
    assert refused.error.message.startswith("That is outside working hours.")
    made = await as_guest(clinic, "appointments_create", **booking(TUESDAY, "10:15", resource="Maya"))
    assert held(made.data) == ("Maya", "Blue room")
    assert await free(clinic) == "11:15 11:30 11:45 12:00"
    over_it = booking(TUESDAY, "10:30", resource="Noor", any_time=True)
    assert (await clinic.call("appointments_create", **over_it)).code == "refused"


async def test_a_room_never_stands_in_for_a_person(clinic):
    await clinic.data("appointments_save_service", name="Talk", minutes=60)
    made = [await book(clinic, service="Talk") for _ in range(3)]
    assert [held(each) for each in made] == [("Maya", None), ("Noor", None), ("Omar", None)]
    for service in ("Talk", "Haircut"):
        assert "10:00" not in await free(clinic, service=service)


async def test_a_room_that_is_also_ticked_as_giving_the_service_is_still_taken_with_a_person(clinic):
    await clinic.data("appointments_save_service", name="Haircut", resources=["Noor", "Blue room"])
    assert held(await book(clinic)) == ("Noor", "Blue room")
    assert "10:00" not in await free(clinic)


async def test_in_a_business_with_only_rooms_each_takes_a_booking_by_itself(salon):
    for name in ("Court 1", "Court 2"):
        await salon.data("appointments_save_resource", name=name, is_room=True)
    assert [held(await book(salon)) for _ in range(2)] == [("Court 1", None), ("Court 2", None)]
    await salon.data("appointments_save_service", name="Haircut", rooms=["Court 2"])
    assert held(await book(salon, WEDNESDAY)) == ("Court 2", None)


async def test_a_move_keeps_its_room_while_that_is_free_and_staff_can_name_another(start):
    clinic = await with_rooms(await start(), "Blue room", "Green room")
    first, second = await book(clinic, TUESDAY, "09:00"), await book(clinic, TUESDAY, "10:00")
    assert (held(first), held(second)) == (("Maya", "Blue room"), ("Noor", "Green room"))
    assert held(await clinic.data("appointments_move", id=second["id"], date=WEDNESDAY)) == held(second)
    in_blue = await clinic.data("appointments_move", id=second["id"], resource="blue")
    assert held(in_blue) == ("Noor", "Blue room")
    beside = await clinic.data("appointments_move", id=second["id"], date=TUESDAY, time="09:00")
    assert held(beside) == ("Noor", "Green room")
    assert "09:00" not in await free(clinic)


@both
async def test_a_rooms_bookings_are_on_its_agenda_and_keep_it_from_closing_unnoticed(clinic):
    made = await book(clinic)
    listed = await clinic.data("appointments_list", date=TUESDAY, resource="Blue")
    assert [each["id"] for each in listed["appointments"]] == [made["id"]]
    columns = (await clinic.data("appointments_calendar"))["columns"]
    assert [each["resource"] for each in columns if each["appointments"]] == ["Maya", "Blue room"]
    assert (
        await clinic.call("appointments_save_resource", name="Blue room", is_active=False)
    ).code == "refused"
    closed = await clinic.data("appointments_add_closure", date=TUESDAY, resource="Blue")
    assert closed["stranded"]["count"] == 1


async def test_a_no_show_frees_its_room_and_cannot_take_it_back_from_another(clinic):
    missed = await book(clinic, resource="Maya")
    await clinic.data("appointments_update", id=missed["id"], status="no_show")
    await book(clinic, resource="Noor")
    assert (await clinic.call("appointments_update", id=missed["id"], status="booked")).code == "refused"


async def test_with_its_only_room_retired_a_service_has_no_free_time(clinic):
    await clinic.data("appointments_save_resource", name="Blue room", is_active=False)
    assert await free(clinic) == ""


async def test_visitors_cannot_fill_a_room_by_asking_for_different_people(clinic):
    outcomes = [
        await as_guest(clinic, "appointments_create", **booking(TUESDAY, time, resource=name))
        for time, name in (("09:00", "Maya"), ("10:00", "Noor"), ("11:00", "Omar"))
    ]
    assert [each.code for each in outcomes] == ["ok", "ok", "refused"]


async def test_a_time_that_follows_someones_booking_goes_to_them_and_leaves_no_gap(start):
    shop = await furnish(await start(), "Maya", "Noor")
    await book(shop, TUESDAY, "09:15", resource="Maya")
    assert (await as_guest(shop, "appointments_create", **booking(TUESDAY, "10:15"))).data[
        "resource"
    ] == "Maya"


async def agenda(shop):
    return sorted(map(held, (await shop.data("appointments_list", date=TUESDAY))["appointments"]))


def sheet(*rows):
    lines = (f"{TUESDAY},Haircut,Client {number},{row}\n" for number, row in enumerate(rows))
    return "Date,Service,Client,Time,Staff,Room\n" + "".join(lines)


@both
async def test_bookings_get_a_room_when_their_service_comes_to_need_one_or_needs_another(start):
    shop = await furnish(await start(), "Maya", "Noor")
    await book(shop, resource="Maya")
    for name in ("Blue room", "Green room"):
        await shop.data("appointments_save_resource", name=name, is_room=True)
        await shop.data("appointments_save_service", name="Haircut", rooms=[name])
        assert await agenda(shop) == [("Maya", name)]
        assert await free(shop) == "09:00 11:00 11:30 12:00"


async def test_a_service_cannot_need_a_room_that_its_bookings_would_have_to_share(start):
    shop = await furnish(await start(), "Maya", "Noor")
    await book(shop, resource="Maya")
    second = await book(shop, TUESDAY, "10:30", resource="Noor")
    await shop.data("appointments_save_resource", name="Blue room", is_room=True)
    refused = await shop.call("appointments_save_service", name="Haircut", rooms=["Blue room"])
    assert (refused.code, "Haircut (Noor)" in refused.error.message) == ("refused", True)
    assert await agenda(shop) == [("Maya", None), ("Noor", None)]

    await shop.data("appointments_update", id=second["id"], status="no_show")
    await shop.data("appointments_save_service", name="Haircut", rooms=["Blue room"])
    assert (await shop.call("appointments_update", id=second["id"], status="booked")).code == "refused"


@both
async def test_imported_bookings_get_the_room_that_they_name_or_else_a_free_one_that_is_open(start):
    clinic = await with_rooms(await start(), "Shut room", "Blue room", "Green room")
    await clinic.data("appointments_add_closure", date=TUESDAY, resource="Shut")
    rows = ("10:00,Maya,", "10:30,Noor,blue room")
    await loaded(clinic, "appointments", sheet(*rows))
    assert await agenda(clinic) == [("Maya", "Green room"), ("Noor", "Blue room")]
    assert "10:30" not in await free(clinic)
    again = await loaded(clinic, "appointments", sheet(*rows, "10:30,Omar,"))
    assert (again.new, again.unchanged) == (1, 2)


@pytest.mark.parametrize(
    ("rows", "cause"),
    [
        (("11:00,Noor,", "11:30,Omar,"), "needs a room, and none is free"),
        (("11:00,Noor,", "09:30,Omar,"), "needs a room, and none is free"),
        (("11:00,Noor,Blue room", "11:30,Omar,Blue room"), "room is taken"),
        (("11:00,Noor,", "09:30,Omar,Blue room"), "room is taken"),
        (("11:00,Noor,", "12:00,Omar,Bleu room"), "no person or room called “Bleu room”"),
    ],
)
async def test_a_dry_run_names_a_row_that_can_have_no_room(clinic, rows, cause):
    await book(clinic, resource="Maya")
    [problem] = (await imports.check(clinic.assistant, IMPORTER, sheet(*rows).encode(), {})).problems
    assert (problem.row, cause in problem.cause.en) == (3, True)


async def test_a_sheet_that_names_only_the_room_still_takes_the_person_whom_the_service_needs(clinic):
    await clinic.data("appointments_save_service", name="Haircut", resources=["Noor"])
    await loaded(clinic, "appointments", sheet("10:00,,Blue room"))
    assert await agenda(clinic) == [("Noor", "Blue room")]


async def test_an_export_takes_its_rooms_to_an_empty_business(clinic):
    def empty(db):
        for table in (tables.appointments, tables.services, tables.resources):
            db.delete(table)

    await book(clinic)
    file = imports.to_csv(*await clinic.assistant.read(IMPORTER.export))
    assert (await loaded(clinic, "appointments", file)).unchanged == 1
    await clinic.assistant.write(empty)
    await loaded(clinic, "appointments", file)
    assert await agenda(clinic) == [("Maya", "Blue room")]
    resources = (await clinic.data("appointments_setup"))["resources"]
    assert [each["name"] for each in resources if each["is_room"]] == ["Blue room"]
