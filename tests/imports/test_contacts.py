import asyncio
from contextlib import suppress
from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from assistants.capabilities.imports import BadCell, check, load
from assistants.capabilities.imports.contacts import IMPORTER
from assistants.capabilities.imports.phones import phone_key
from gateway import search
from gateway.identity import contacts
from gateway.phones import typed_phone
from gateway.policy import Tier
from tests.imports.shell import run_import

GOOGLE = """First Name,Middle Name,Last Name,Organization Name,Notes,Labels,E-mail 1 - Label,E-mail 1 - Value,\
Phone 1 - Label,Phone 1 - Value,Phone 2 - Label,Phone 2 - Value
Eva,Luz,Paz,,"Rodado 29
Talle M",Club ::: * myContacts,* Home,Eva@Example.com,Mobile,11 5550-0111 ::: +1 202-555-0112,Fijo,011 4550-0113
,,,Ruedas Ficticias,,* myContacts,,,,,,
"""


async def everyone(shop):
    """By name: their phones and emails, their tags and their notes."""

    def read(db):
        def of(column, id):
            return sorted(
                getattr(row, column.name)
                for row in db.all(db.select(column.table, column.table.c.contact_id == id))
            )

        columns = (contacts.identities.c.value, contacts.tags.c.tag, contacts.notes.c.text)
        return sorted(
            (row.name, *(of(each, row.id) for each in columns))
            for row in db.all(db.select(contacts.contacts))
        )

    return await shop.assistant.read(read)


async def loaded(shop, text, **answers):
    return await load(shop.assistant, IMPORTER, text.encode(), answers)


def counts(report):
    return report.new, report.updated, report.unchanged


def many(count):
    return "name,email\n" + "".join(f"Person {n},p{n}@example.com\n" for n in range(count))


@pytest.mark.both_databases
async def test_google_s_export_is_loaded_once_and_can_be_searched(shop):
    assert counts(await check(shop.assistant, IMPORTER, GOOGLE.encode(), {})) == (2, 0, 0)
    assert await everyone(shop) == []
    assert counts(await loaded(shop, GOOGLE)) == (2, 0, 0)
    assert counts(await loaded(shop, GOOGLE)) == (0, 0, 2)
    handles = ["+12025550112", "+541145500113", "+5491155500111", "eva@example.com"]
    assert await everyone(shop) == [
        ("Eva Luz Paz", handles, ["club"], ["Rodado 29\nTalle M"]),
        ("Ruedas Ficticias", [], [], []),
    ]
    [id] = await shop.assistant.read(
        search.search, contacts.SEARCHED, "eva pas club", Tier.STAFF, partial=True
    )
    assert (await shop.assistant.read(contacts.find, id)).phone == "+5491155500111"


@pytest.mark.parametrize(
    ("country", "spellings", "key"),
    [
        (
            "AR",
            [
                "011 15 5550-0111",
                "+54 9 11 5550 0111",
                "5491155500111",
                "(11) 15-5550-0111",
                "'+5491155500111",
            ],
            "+5491155500111",
        ),
        ("BR", ["(11) 95550-0111", "011 95550 0111", "5511955500111", "11 95550.0111"], "+5511955500111"),
        ("MX", ["55 5550 0111", "+52 1 55 5550 0111", "5215555500111"], "+525555500111"),
        ("US", ["(202) 555-0111", "1-202-555-0111", "2025550111.0"], "+12025550111"),
    ],
)
async def test_local_spellings_of_a_phone_are_one_person(start, country, spellings, key):
    shop = await start(country=country)
    report = await loaded(
        shop, "Nombre;Apellido;Teléfono\n" + "".join(f"Eva;Paz;{each}\n" for each in spellings)
    )
    assert report.problems == []
    assert await everyone(shop) == [("Eva Paz", [key], [], [])]


async def test_a_foreign_number_that_lost_its_plus_is_not_taken_for_a_local_one(shop):
    [problem] = (await loaded(shop, "name,phone\nEva,12025550111")).problems
    assert "+ and the country code" in problem.message.en


@given(
    st.sampled_from(["AR", "BR", "MX", "CO", "US", "ES"]),
    st.from_regex(r"(\+|0|00|011 15|\+54 9|\+55|\+52 1) ?[0-9]{4,7}-[0-9]{4}", fullmatch=True),
)
def test_the_fast_reading_of_phones_gives_the_same_keys_as_every_other_entrance(country, text):
    def key(read):
        with suppress(ValueError, BadCell):
            return read(text, country)

    assert key(phone_key) == key(typed_phone)


async def test_an_argentine_number_without_its_nine_is_asked_about_once(shop):
    text = "Nombre,Teléfono\nEva,11 5550-0111\nLuz,+54 351 555 0112\n"
    report = await loaded(shop, text)
    assert ([question.name for question in report.questions], await everyone(shop)) == (["phones"], [])
    assert (await check(shop.assistant, IMPORTER, text.replace("Teléfono", "Celular").encode(), {})).is_clean
    await loaded(shop, text, phones="mobile")
    assert [handles for _, handles, *_ in await everyone(shop)] == [["+5491155500111"], ["+5493515550112"]]


@pytest.mark.both_databases
async def test_an_import_adds_to_a_contact_and_takes_nothing_away(shop):
    await loaded(shop, "name,mobile,tags,notes\nEva,11 5550 0111,Club,Old note")
    report = await loaded(shop, "name,mobile,email,tags,notes\nEva Paz,11 5550 0111,eva@example.com,VIP,")
    assert [change.label for change in report.changes] == ["Eva → Eva Paz + eva@example.com + vip"]
    assert await everyone(shop) == [
        ("Eva Paz", ["+5491155500111", "eva@example.com"], ["club", "vip"], ["Old note"])
    ]
    assert await shop.assistant.read(search.search, contacts.SEARCHED, "paz vip", Tier.STAFF)


async def test_rows_that_would_mix_two_people_up_stop_the_whole_file(shop):
    await loaded(
        shop, "name,mobile,email\nEva,11 5550 0111,eva@example.com\nLuz,11 5550 0112,luz@example.com"
    )
    before = await everyone(shop)
    report = await loaded(
        shop,
        "name,mobile,email\nSol,11 5550 0113,\nMar,11 5550 0113,\n"
        "Eva,11 5550 0111,luz@example.com\nPía,,eva@example.com",
    )
    assert [(problem.row, problem.cause.en[:42]) for problem in report.problems] == [
        (3, "+5491155500113 is also in row 2. A phone o"),
        (4, "+5491155500111, luz@example.com belong to "),
        (5, "eva@example.com belongs to a contact with "),
    ]
    assert (report.is_loaded, await everyone(shop)) == (False, before)


async def test_an_import_announces_no_events(shop):
    heard = []
    shop.assistant.listeners("contact.created").append(lambda db, event: heard.append(event))

    def write(db, changes):
        contacts.create(db, "Eva", None, is_lead=False)
        return {}

    await load(shop.assistant, replace(IMPORTER, write=write), many(1).encode(), {})
    assert (len(await everyone(shop)), heard) == (1, [])
    await shop.assistant.write(write, [])
    assert len(heard) == 1


@pytest.mark.both_databases
async def test_one_file_loaded_twice_at_once_makes_each_contact_once(shop):
    text = many(450) + "Only A Name,\n"
    reports = await asyncio.gather(loaded(shop, text), loaded(shop, text))
    assert (sorted(map(counts, reports)), len(await everyone(shop))) == ([(0, 0, 451), (451, 0, 0)], 451)


def test_the_command_names_the_flag_that_settles_a_question_and_shows_a_dry_run(write_config, tmp_path):
    config, file = write_config(), tmp_path / "clientes.csv"
    file.write_bytes("Clientes 2030\r\n\r\nNOMBRE;TELÉFONO\r\nÑata;11 5550-0111\r\n".encode("cp1252"))
    asked = run_import(config, "contacts", file)
    assert asked.exit_code == 1
    assert "Row 4, column “TELÉFONO”" in asked.output
    assert "--phones mobile or --phones landline" in asked.output
    tried = run_import(config, "contacts", file, "--phones", "landline", "--dry-run")
    assert "Row 4: new: Ñata, +541155500111" in tried.output
    for expected in ("1 new, 0 updated, 0 unchanged", "0 new, 0 updated, 1 unchanged"):
        result = run_import(config, "contacts", file, "--phones", "mobile")
        assert (result.exit_code, expected in result.output) == (0, True)
    assert "contacts" in run_import(config, "contact", file).output


def test_only_a_terminal_is_shown_a_progress_bar(write_config, tmp_path):
    config, file = write_config(), tmp_path / "many.csv"
    file.write_text(many(450))
    for is_terminal in (True, False):
        terminal = {"TTY_COMPATIBLE": str(int(is_terminal)), "TERM": "xterm"}
        result = run_import(config, "contacts", file, "--dry-run", env=terminal)
        assert ("450/450" in result.stderr) == is_terminal
