import pytest
from click.testing import CliRunner

from assistants.capabilities.imports import importers_of, to_csv, to_xlsx
from gateway.identity import contacts
from gateway.store.schema import metadata
from tests.contacts.people import leave_lead
from tests.imports.shell import loaded, run_import
from tests.selling.counter import balance
from tiergate.cli import main

SHEETS = {
    "contacts": "Name,Mobile,Email,Tags\n=1+1,+5491155500123; +12025550123,a@example.com,club; vip\nOtto,,,\n",
    "products": "Name,Size,SKU,Price,Stock,Tags\n=1+1,S,007,1200.50,3,a\n=1+1,M,008,9,,\n",
    "appointments": "Start,Client,Landline,For,Price,Status,Notes\n"
    "2009-03-14 23:30-03:00,=1+1,+541145500113,@Bo,9.50,no-show,-x\n"
    "2090-01-20 10:00,Otto,,,,,\n",
    "balances": "Name,Landline,Balance\n=1+1,+541145500113,1200.50\nOtto,,-3\n",
}


def run_export(config, kind, path):
    return CliRunner().invoke(main, ["export", "-c", str(config), "shop", kind, str(path)])


@pytest.mark.parametrize(
    ("kind", "unchanged"), [("contacts", 2), ("products", 1), ("appointments", 2), ("balances", 2)]
)
def test_an_export_keeps_text_as_text_loads_again_unchanged_and_replaces_no_file(
    write_config, tmp_path, kind, unchanged
):
    config, given = write_config(), tmp_path / "given.csv"
    given.write_text(SHEETS[kind])
    assert run_import(config, kind, given).exit_code == 0
    for path in (tmp_path / "out.xlsx", tmp_path / "out.csv"):
        assert "Wrote 2 rows" in run_export(config, kind, path).output
        assert f"0 new, 0 updated, {unchanged} unchanged" in run_import(config, kind, path).output
    assert "'=1+1" in (tmp_path / "out.csv").read_text()
    assert (run_export(config, kind, given).exit_code, given.read_text()) == (1, SHEETS[kind])


async def exported(shop, kind, write=to_csv):
    return write(*await shop.assistant.read(importers_of(shop.assistant)[kind].export))


@pytest.mark.both_databases
@pytest.mark.parametrize("kind", SHEETS)
async def test_an_export_moves_everything_to_an_empty_business(shop, kind):
    async def cells():
        headers, rows = await shop.assistant.read(importers_of(shop.assistant)[kind].export)
        return [row[: -1 if headers[-1] == "Tiergate ID" else None] for row in rows]

    def empty(db):
        for name in ("appointments", "charges", "payments", "products", "contacts"):
            db.delete(metadata.tables[name])

    await loaded(shop, kind, SHEETS[kind])
    before, file = await cells(), await exported(shop, kind, to_xlsx)
    await shop.assistant.write(empty)
    assert (await loaded(shop, kind, file)).new
    assert (await cells(), (await loaded(shop, kind, file)).new) == (before, 0)


async def test_bookings_that_were_moved_or_whose_customer_is_a_lead_or_erased_come_back_unchanged(shop):
    await loaded(shop, "appointments", SHEETS["appointments"] + "2090-01-20 11:00,Eva,,,,,\n")
    otto, eva = (await shop.data("appointments_list", date="2090-01-20"))["appointments"]
    await shop.data("appointments_move", id=otto["id"], date="2020-01-21", any_time=True)
    await shop.data("contacts_erase", id=eva["contact_id"])
    await shop.assistant.write(contacts.change, otto["contact_id"], name="🌸", is_lead=True)
    report = await loaded(shop, "appointments", await exported(shop, "appointments"))
    assert (report.new, report.updated, report.unchanged) == (0, 0, 3)


@pytest.mark.both_databases
async def test_exported_balances_are_todays_and_loading_them_again_counts_nothing_twice(shop):
    lead = await leave_lead(shop, name="Eva", phone="+12025550123")
    await shop.data("payments_charge", contact_id=lead, amount=7, description="Repair")
    await loaded(shop, "balances", "Name,Email,Balance\nOtto,otto@example.com,100")
    otto = await shop.assistant.read(contacts.holder, "email", "otto@example.com")
    await shop.data("payments_record", method="cash", contact_id=otto, amount=30)
    file = await exported(shop, "balances")
    assert (b"70.00,-30.00" in file, b"5550123" in file) == (True, False)

    await shop.data("payments_record", method="cash", contact_id=otto, amount=20)
    assert (await loaded(shop, "balances", file)).unchanged == 2
    assert (await loaded(shop, "balances", file.replace(b"70.00", b"75.00"))).updated == 1
    assert (await balance(shop, otto), await balance(shop, lead)) == ("55.00", "7.00")


async def test_products_with_one_name_stay_apart_and_a_copied_row_is_a_new_product(shop):
    await loaded(shop, "products", "Handle,Title,Price\ncap,Cap,5\ncap-2,Cap,6\n")
    file = (await exported(shop, "products")).decode()
    report = await loaded(shop, "products", file + file.splitlines()[1].replace("Cap", "Hat"))
    assert (report.new, report.updated, report.unchanged) == (1, 0, 2)


async def test_contacts_who_are_known_only_to_the_website_come_back_unchanged(shop):
    for site_id in ("customer-1", "customer-2"):
        await shop.visitor(site_id, name="Eva")
    assert (await loaded(shop, "contacts", await exported(shop, "contacts"))).unchanged == 2
