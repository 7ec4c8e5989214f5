import pytest

from tests.appointments.salon import book, furnish


@pytest.fixture
async def salon(clock, start):
    return await furnish(await start(scripted=False, language="es", scopes=["appointments:*"]), "Maya")


async def tap(visitor, exchange, *labels):
    for label in labels:
        choices = exchange.named("message")[-1]["choices"]
        texts = [each["text"] for each in choices if label in each["label"]]
        assert len(texts) == 1, (label, exchange.text, choices)
        exchange = await visitor.say(texts[0])
    return exchange


async def test_with_no_ai_a_guest_books_by_tapping_and_types_only_a_name(salon):
    guest = await salon.visitor()
    await tap(guest, await guest.say("hola"), "Hacer una reserva", "Haircut", "8 ene", "10:30")
    done = await tap(guest, await guest.say("Lucía Prueba"), "Eso es todo")
    assert "martes, 8 de enero de 2030, 10:30" in done.text
    assert "Estado: Reservada" in done.text
    assert f"{salon.url}/booking/shop/" in done.text


async def test_a_wrong_service_or_date_is_asked_for_again(salon):
    guest = await salon.visitor()
    await guest.say("/appointments_create")
    assert "elige entre Haircut" in (await guest.say("masaje")).text
    await guest.say("haircut")
    assert "Escribe la fecha" in (await guest.say("algún día")).text
    assert [each["label"] for each in (await guest.say("viernes")).named("message")[-1]["choices"]][:2] == [
        "09:00",
        "09:30",
    ]


async def test_free_times_are_a_tap_away(salon):
    guest = await salon.visitor()
    assert "09:00 09:30" in (await tap(guest, await guest.say("hola"), "Ver horarios libres", "Haircut")).text


async def test_with_no_ai_a_contact_moves_and_then_cancels_by_tapping(salon):
    rita = await salon.visitor("customer-1", name="Rita")
    await rita.say("/appointments_create haircut date=mañana time=10")
    moved = await tap(
        rita, await rita.say("/menu my"), "Cambiar mi reserva", "10:00 Haircut", "No", "9 ene", "11:00"
    )
    assert "miércoles, 9 de enero de 2030, 11:00" in moved.text
    asked = await tap(rita, await rita.say("/menu my"), "Cambiar mi reserva", "11:00 Haircut", "Sí")
    await rita.answer(asked.confirmation)
    assert (await salon.data("appointments_list", days=7))["appointments"] == []


async def test_prices_are_written_as_money(salon):
    rita = await salon.visitor("customer-1", name="Rita")
    booked = await rita.say("/appointments_create haircut date=mañana time=10")
    for exchange in (booked, await rita.say("/my_appointments")):
        assert "9.000,00" in exchange.text and "ARS" not in exchange.text


async def test_a_customer_is_shown_no_id_and_can_type_what_a_button_says(salon):
    rita = await salon.visitor("customer-1", name="Rita")
    await salon.data("appointments_save_resource", name="Noor")
    for more in ("", " for_name=Teo"):
        await rita.say(f"/appointments_create haircut date=mañana time=10{more}")
    await rita.say("/my_appointments")
    offered = (await rita.say("/my_appointments_change")).named("message")[-1]["choices"]
    assert [each["text"] for each in offered[:2]] == [
        "mar, 8 ene 10:00 Haircut",
        "mar, 8 ene 10:00 Haircut (2)",
    ]
    for typed in ("MAR, 8 ENE 10:00 haircut (2)", "no", "mie, 9 ene"):
        await rita.say(typed)
    assert "miércoles, 9 de enero de 2030, 11:00" in (await rita.say("11:00")).text
    assert "apt" not in (await rita.transcript()).text


async def test_a_wrong_email_or_a_time_just_taken_is_corrected_without_starting_over(salon):
    guest = await salon.visitor()
    for typed in ("/appointments_create", "Haircut", "mañana", "10:00", "Lucía Prueba", "/skip", "lucia"):
        await guest.say(typed)
    refused = await guest.say("/done")
    assert refused.text == "Correo: falta o no es válido\n\n¿Qué quieres cambiar?"
    await tap(guest, refused, "Correo")
    await book(salon)
    taken = await guest.say("lucia@example.com")
    assert taken.text.startswith("Ese horario no está libre.")
    assert "8 de enero de 2030, 11:30" in (await tap(guest, taken, "Hora", "11:30")).text
