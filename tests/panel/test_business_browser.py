"""The business pages in Chromium."""

import pytest
from playwright.async_api import expect

from tests.browser import assert_accessible
from tests.panel.people import PANEL, open_panel
from tests.panel.stocked import stock
from tests.panel.test_browser import MARKUP, press, tab_to

UNFOLD = "document.querySelectorAll('details').forEach((each) => { each.open = true; })"


@pytest.mark.parametrize("some", [slice(14), slice(14, 28), slice(28, 36), slice(36, None)], ids=str)
async def test_every_business_page_is_accessible_and_fits_its_screen(browser, shop, some):
    it = await stock(shop, MARKUP)
    screens = [
        await open_panel(browser, shop),
        await open_panel(browser, shop, width=390, color_scheme="dark"),
    ]
    for number, path in enumerate(it.pages[some]):
        page = screens[number % 2]  # They share their macros, so half of them on each screen is enough.
        await page.goto(shop.url + PANEL + path)
        await page.evaluate(UNFOLD)
        await assert_accessible(page)
        assert await page.evaluate("document.documentElement.scrollWidth <= innerWidth"), path


async def test_a_sale_at_the_counter_and_a_booking_open_by_keyboard(browser, shop):
    it = await stock(shop)
    page = await open_panel(browser, shop)
    await page.goto(f"{shop.url}{PANEL}orders/new")
    await press(page, page.get_by_role("button", name="Remove this line"))
    await page.keyboard.press("Enter")
    await page.keyboard.type("helm")
    await expect(page.locator("#products option")).to_have_attribute("value", "Helmet (M)")
    await page.keyboard.type("et (M)")
    await tab_to(page, page.get_by_label("Quantity"))
    await page.keyboard.type("3")
    await press(page, page.get_by_role("button", name="Save"))
    await press(page, page.get_by_role("button", name="Record the payment"))
    await expect(page.get_by_role("link", name="Cash")).to_be_visible()
    assert (await shop.data("orders_list"))["orders"][0]["paid"] == "300.00"

    await page.goto(f"{shop.url}{PANEL}appointments?date={it.day}")
    await press(page, page.get_by_role("link", name="Camila Paz"))
    await expect(page.get_by_role("heading", name="Tune-up")).to_be_visible()


async def choose(page, name, role="link"):
    async with page.expect_navigation():
        await page.get_by_role(role, name=name, exact=True).first.click()


async def choose_camila(page):
    await page.get_by_role("searchbox").fill("5491155500111")
    async with page.expect_navigation():
        await page.keyboard.press("Enter")
    await choose(page, "Camila Paz")


async def test_an_orders_lines_outlast_a_refusal_a_change_of_tab_and_choosing_the_customer(browser, shop):
    browser.expect_errors("status of 4")
    it, page = await stock(shop), await open_panel(browser, shop)
    await page.goto(f"{shop.url}{PANEL}orders/new")
    await page.locator("[name='items.0.item']").fill("H-M")
    await page.get_by_role("button", name="Add a line").click()
    await page.locator("[name='items.1.item']").fill("Gift wrap")
    await page.locator("[name=staff_note]").fill("For Friday")
    await choose(page, "Save", "button")
    await expect(page.get_by_role("alert")).to_be_visible()
    await page.locator("[name='items.1.price']").fill("5")
    await page.locator("[name='items.1.extra']").check()

    await choose(page, "Quote")  # It has no form until it has a customer.
    await choose_camila(page)
    await choose(page, "Save", "button")
    quote = await shop.data("orders_get", order_id=page.url.rpartition("/")[2])
    assert (quote["status"], quote["contact_id"], quote["total"]) == ("quote", it.contact, "105.00")
    assert quote["staff_note"] == "For Friday"
    assert await page.evaluate("sessionStorage.length") == 0


async def test_a_free_time_replaces_the_typed_one_and_keeps_the_rest(browser, shop):
    it, page = await stock(shop), await open_panel(browser, shop)
    await page.goto(f"{shop.url}{PANEL}appointments/new?date={it.day}")
    await page.locator("#when [name=date]").fill("2100-01-01")
    await page.locator("[name=note]").fill("Bring the basket")
    await choose(page, "3:00\N{NARROW NO-BREAK SPACE}PM")
    await choose_camila(page)
    await choose(page, "Book", "button")
    booking = await shop.data("appointments_get", id=page.url.rpartition("/")[2])
    assert (booking["starts_at"][:16], booking["note"]) == (f"{it.day}T15:00", "Bring the basket")


async def test_sending_one_form_keeps_what_is_typed_in_another_and_not_its_own(browser, shop):
    it, page = await stock(shop), await open_panel(browser, shop)
    await page.goto(f"{shop.url}{PANEL}contacts/{it.contact}")
    await page.get_by_label("New note").fill("Half a thought")
    await page.get_by_label("New tag").fill("racer")
    await choose(page, "Add", "button")
    await expect(page.get_by_label("New note")).to_have_value("Half a thought")
    await expect(page.get_by_label("New tag")).to_have_value("")


async def test_what_one_member_typed_is_not_shown_to_the_next_who_signs_in_on_that_tab(browser, shop):
    it, page = await stock(shop), await open_panel(browser, shop)
    marta = await shop.data("team_add", name="Next", role="manager")
    await page.goto(address := f"{shop.url}{PANEL}contacts/{it.contact}")
    await page.get_by_label("New note").fill("Half a thought")
    await page.get_by_label("New tag").fill("racer")
    await page.context.clear_cookies()
    await choose(page, "Add", "button")

    await page.context.add_cookies(await (await open_panel(browser, shop, marta["id"])).context.cookies())
    await page.goto(address)
    await expect(page.get_by_label("New note")).to_have_value("")
