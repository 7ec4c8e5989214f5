import pytest

from tests.appointments.test_menus import tap


@pytest.fixture
async def shop(start):
    return await start(scripted=False)


async def test_a_balance_with_nothing_unpaid_is_still_told(shop):
    rita = await shop.visitor("customer-1", name="Rita")
    assert "Balance: " in (await rita.say("/my_balance")).text
    (found,) = (await shop.data("contacts_list"))["contacts"]
    await shop.data("payments_record", method="cash", contact_id=found["id"], amount=500)
    assert "500" in (await rita.say("/my_balance")).text
    assert (await rita.say("/my_orders")).text == "Nothing was found."


async def test_a_long_list_goes_on_by_a_button_and_a_question_leaves_it(shop):
    for number in range(20):
        await shop.data("inventory_create", name=f"Bell {number}", price=1)
    await shop.data("inventory_create", name="Helmet", price=1)
    guest = await shop.visitor()
    first = await guest.say("bell")
    second = await tap(guest, first, "More")
    third = await tap(guest, second, "More")
    names = [line for each in (first, second, third) for line in each.text.splitlines() if "Bell" in line]
    assert len(set(names)) == len(names) == 20
    await guest.say("bell")
    assert "Helmet" in (await guest.say("helmet")).text
