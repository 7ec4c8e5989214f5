import pytest

from assistants.capabilities import imports
from assistants.capabilities.appointments.importer import IMPORTER
from assistants.capabilities.appointments.tables import appointments
from gateway.conversations.records import messages
from gateway.identity.contacts import contacts
from gateway.notices import notices
from tests.appointments.salon import (
    MONDAY,
    THURSDAY,
    TUESDAY,
    WEDNESDAY,
    book,
    free,
    furnish,
    heard_events,
    rows,
    wait,
)

SAMPLE = """\
Turnos de enero
;;;
FECHA;Hora;Duración;Servicio;Profesional;Cliente;Celular;Precio;Estado;Observaciones
15/01/2030;10:00;45 min;Haircut;Maya;Lucía Prueba;011 5550-0111;9.500,50;Confirmado;Llega tarde
15/01/2030;10:00;1:30;Coloración;Noor;Teo Prueba;011 5550-0111;;;
08/01/2030;9 hs;;haircut;maya;Inés Ejemplo;;;Cancelada;
20/12/2029;20:00;30;Haircut;Maya;INES EJEMPLO;;;No asistió;
"""


async def load(shop, text, encoding="utf-8"):
    return await imports.load(shop.assistant, IMPORTER, text.encode(encoding), {})


@pytest.mark.both_databases
async def test_a_sheet_as_people_save_it_is_loaded_silently_and_only_once(salon):
    heard = heard_events(salon)
    assert (await load(salon, SAMPLE, "cp1252")).new == 4
    listed = (await salon.data("appointments_list", date="2030-01-15"))["appointments"]
    assert {
        tuple(each[name] for name in ("resource", "service", "minutes", "customer", "for_name"))
        for each in listed
    } == {
        ("Maya", "Haircut", 45, "Lucía Prueba", None),
        ("Noor", "Coloración", 90, "Lucía Prueba", "Teo Prueba"),
    }
    stored = sorted(await rows(salon, appointments), key=lambda row: (row.starts_at, row.ends_at))
    assert [(row.status, row.price) for row in stored] == [
        ("no_show", 9000_00), ("cancelled", 9000_00), ("booked", 9500_50), ("booked", None),
    ]  # fmt: skip
    assert (len(await rows(salon, contacts)), heard, list(await rows(salon, notices))) == (2, [], [])
    assert await free(salon, "2030-01-15", resource="Maya") == "09:00 10:45 11:00 11:30 12:00"
    services = (await salon.data("appointments_setup"))["services"]
    assert [(each["name"], each["is_public"]) for each in services] == [
        ("Haircut", True),
        ("Coloración", False),
    ]

    await salon.data("appointments_move", id=listed[0]["id"], date="2030-01-16")
    again = await load(salon, SAMPLE)
    assert (again.new, again.updated, again.unchanged) == (0, 0, 4)


async def test_a_later_export_brings_only_its_outcomes(salon):
    sheet = "Start,End,Client,Status\n2030-01-08 10:00,2030-01-08 11:00,Ann Example,{}\n"
    await load(salon, sheet.format("Booked"))
    assert await free(salon) == "09:00 11:00 11:30 12:00"
    assert (await load(salon, sheet.format("Canceled"))).updated == 1
    assert "10:00" in await free(salon)


async def test_a_booking_made_here_is_recognised_and_a_name_alone_never_picks_a_contact(salon):
    made = await book(salon, email="lucia@example.com")
    report = await load(
        salon,
        f"Date,Time,Service,Name,Email\n{TUESDAY},10:00,Haircut,Lucía,LUCIA@example.com\n"
        f"{TUESDAY},11:00,Haircut,Lucía Prueba,\n",
    )
    assert (report.new, report.unchanged) == (1, 1)
    assert len((await salon.data("appointments_list", contact_id=made["contact_id"]))["appointments"]) == 1


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        ("2030-01-09,10:30,,Maya,Bo,", "overlaps row 2"),
        ("2030-01-08,09:45,,Maya,Bo,", "already in the agenda"),
        ("2030-01-10,10:00,,Mya,Bo,", "no person or room called “Mya”"),
        ("2030-01-10,10:00,,,Bo,", "Say who it is with"),
        ("2030-01-10,,,Maya,Bo,", "time of day"),
        ("2030-01-10,10:00,09:00,Maya,Bo,", "between 5 minutes and 24 hours"),
        ("2030-01-10,10:00,,Maya,,", "customer's name"),
        ("2030-01-10,10:00,,Maya,Bo,Maybe", "Write booked"),
        ("01/02/2030,10:00,,Maya,Bo,", "day or the month"),
    ],
)
async def test_a_bad_row_is_named_with_its_cause_and_nothing_is_loaded(start, row, cause):
    shop = await furnish(await start(), "Maya", "Noor")
    await book(shop, resource="Maya")
    report = await load(shop, f"Date,Time,End,Staff,Client,Status\n2030-01-09,10:00,11:00,Maya,Al,\n{row}\n")
    [problem] = report.problems
    assert (problem.row, cause in problem.cause.en) == (3, True)
    assert len(await rows(shop, appointments)) == 1


async def test_a_file_longer_than_one_batch_adds_each_person_and_contact_once(salon):
    lines = (
        f"2030-02-{n // 48 + 1:02},{n % 48 // 2}:{n % 2 * 30:02},{'Maya' if n < 550 else 'Noor'},Client {n % 7}"
        for n in range(600)
    )
    report = await load(salon, "\n".join(["Date,Time,Staff,Client", *lines]))
    assert (report.new, report.problems, len(await rows(salon, appointments))) == (600, [], 600)
    assert len(await rows(salon, contacts)) == 7


async def test_a_booking_that_a_later_export_cancels_is_no_longer_owed(salon):
    sheet = "Date,Time,Service,Client,Status\n2030-01-08,10:00,Haircut,Otto,{}\n"
    await load(salon, sheet.format("booked"))
    (row,) = await rows(salon, appointments)
    await salon.data("appointments_charge", id=row.id)
    assert (await load(salon, sheet.format("cancelled"))).updated == 1
    assert (await salon.data("payments_balance", contact_id=row.contact_id))["balance"] == "0.00"


async def test_an_imported_booking_is_reminded_of_unless_its_reminder_was_due_already(salon, clock):
    async def reminders():
        return [row.text for row in await rows(salon, messages) if row.text.startswith("A reminder")]

    guest = await salon.visitor("customer-1", email="lucia@example.com", email_verified=True)
    await guest.say("Hello")
    lines = (f"{MONDAY},booked", f"{WEDNESDAY},booked", f"{THURSDAY},cancelled")
    await load(
        salon, "Date,Status,Time,Email\n" + "".join(f"{each},12:00,lucia@example.com\n" for each in lines)
    )
    await wait(salon, clock, hours=1)
    assert await reminders() == []
    for _ in range(3):
        await wait(salon, clock, hours=22)
    [reminder] = await reminders()
    assert "Wednesday" in reminder
