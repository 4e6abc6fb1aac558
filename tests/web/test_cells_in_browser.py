"""Reviewing a sheet in headless Chromium."""

import re

import pytest
from playwright.sync_api import expect
from support.apps import served
from support.reviewing import NORTH, OTHER_FAX, SHOPS, SOUTH

PHONE = {"width": 390, "height": 760}


@pytest.fixture
def sheet(reviewable):
    with served(reviewable) as app:
        yield f"{app.url}/sheets/{app.get('/api/sheets').json()[0]['id']}"


def test_cells_are_checked_corrected_and_judged_again_by_keyboard(page, sheet):
    page.goto(sheet)
    keys, panel, fax = page.keyboard, page.locator("#evidence"), page.locator("#c-0-1")
    expect(page.locator("#keys")).to_be_visible()

    keys.press("ArrowDown")
    keys.press("Enter")
    expect(panel.locator("mark")).to_contain_text(SHOPS[0].phone)
    expect(panel.locator("mark")).to_be_in_viewport(ratio=1)

    keys.press("ArrowRight")
    keys.press("s")
    expect(panel.locator("mark")).to_contain_text(OTHER_FAX)
    keys.press("1")
    expect(fax).to_contain_text(OTHER_FAX)
    expect(page.locator("#view-given")).to_have_text("Given 1")
    keys.press("x")
    expect(fax).to_contain_text("cleared")
    keys.press("ArrowDown")
    keys.type("uu")  # which goes back to the cell that was changed
    expect(fax).to_contain_text(SHOPS[0].fax)
    keys.press("a")
    expect(fax).to_have_class(re.compile("is-reviewed"))

    for position in (0, 1):
        keys.type(f"neKX-{4410 + position}")  # without waiting for the panel
        expect(panel.get_by_label("The right value")).to_have_value(f"KX-{4410 + position}")
        keys.press("Enter")
        expect(page.locator(f"#c-{position}-2")).to_contain_text(f"KX-{4410 + position}")
    keys.press("j")
    expect(page.locator("#cell-news")).to_contain_text("3 cells changed")
    expect(page.locator("#c-4-2")).to_contain_text("KX-4414")
    expect(page.locator("#summary")).to_contain_text("17 of 18 cells filled")

    keys.press("Escape")
    expect(panel).to_be_hidden()
    expect(page.locator("#c-1-2 a")).to_be_focused()


def test_the_next_doubt_may_be_on_the_next_page(page, sheet):
    page.goto(f"{sheet}?size=2#c-1-2")
    expect(page.locator("#panel")).to_be_visible()
    page.keyboard.press("n")
    expect(page.locator("#panel-title")).to_have_text(f"{SHOPS[2].name} · ledger")


def test_on_a_phone_a_bearer_is_chosen_and_the_row_follows(page, sheet):
    page.set_viewport_size(PHONE)
    page.goto(sheet)
    page.get_by_role("link", name=NORTH.phone).click()
    expect(page.locator("#evidence mark")).to_be_in_viewport(ratio=1)
    page.locator("#evidence").get_by_role("link", name="2 bear this name").click()

    south = page.locator(".bearer", has_text="Southgate")
    south.get_by_role("button", name="This one", exact=True).click()

    expect(south).to_contain_text("Your choice")
    expect(page.get_by_role("status")).to_contain_text("2 cells changed")
    assert page.evaluate("document.documentElement.scrollWidth") <= PHONE["width"]
    page.get_by_role("link", name="shops.csv").click()
    expect(page.locator("#c-5-0")).to_contain_text(SOUTH.phone)


def test_without_a_script_a_cell_is_corrected_on_a_page_of_its_own(browser, sheet):
    with browser.new_context(java_script_enabled=False) as context:
        page = context.new_page()
        page.goto(sheet)
        page.get_by_role("link", name=SHOPS[0].phone).click()
        expect(page.locator("mark")).to_be_in_viewport()
        page.get_by_label("The right value").fill("555 0100")
        page.get_by_role("button", name="Correct").click()
        page.get_by_role("link", name="shops.csv").click()
        expect(page.locator("#c-0-0")).to_contain_text("555 0100")
