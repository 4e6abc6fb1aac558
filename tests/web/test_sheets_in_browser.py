"""A sheet in headless Chromium, from its upload to its download."""

import csv
from threading import Event

from playwright.sync_api import expect
from support.apps import served, settings_for
from support.shops import publish, shops, write_sheet


def test_from_upload_to_download(page, web, tmp_path):
    publish(web, listed := shops(3))
    answer, go_on = web.search, Event()

    def search(query, number):
        if query.startswith(listed[2].name):
            go_on.wait(100)
        return answer(query.replace("fax", "") if listed[1].name in query else query, number)

    web.search = search
    file = write_sheet(tmp_path / "shops.csv", listed, columns=("phone", "fax", "remarks"))
    (large := tmp_path / "large.csv").write_bytes(b"x" * (51 * 2**20))
    page.set_viewport_size({"width": 420, "height": 700})
    with served(tmp_path / "new.db", *settings_for(web, L2Q_PRICE=0.5)) as app:
        page.goto(app.url)
        (upload := page.get_by_label("Upload a sheet")).set_input_files(large)
        assert "at most 50 MB" in upload.evaluate("input => input.validationMessage")
        upload.set_input_files(file)
        expect(page.locator("#bill")).to_contain_text("At most 9 search calls, costing 4.50")
        for column in ("remarks", "fax", "phone"):
            page.get_by_role("checkbox", name=column).uncheck()
        expect(page.locator("#start")).to_contain_text("Choose or add a column")
        for column in ("fax", "phone"):
            page.get_by_role("checkbox", name=column).check()
        page.get_by_label("Name of the sheet").fill("Suppliers")
        with page.expect_navigation():
            page.keyboard.press("Enter")
        assert not web.queries
        page.get_by_role("button", name="Start filling").click()

        expect(page.locator("#c-0-1")).to_contain_text(listed[0].fax)
        expect(page.locator("#c-2-1")).to_contain_text("incomplete")
        page.get_by_role("button", name="Stop").click()
        page.get_by_role("link", name="Carry on").click()
        page.get_by_role("button", name="Carry on").click()
        page.locator("#c-2-0 a").focus()
        go_on.set()
        expect(page.locator("#summary")).to_contain_text("Finished")
        expect(page.locator("#c-2-0 a")).to_contain_text(listed[2].phone)
        expect(page.locator("#c-2-0 a")).to_be_focused()

        page.locator("#c-2-1").scroll_into_view_if_needed()
        expect(page.get_by_role("link", name=listed[2].name)).to_be_in_viewport(ratio=1)
        assert page.evaluate("document.documentElement.scrollWidth") <= 420
        page.get_by_role("link", name="Gaps and doubts").click()
        expect(page.locator("#rows tr").first).to_contain_text(listed[1].name)
        page.get_by_role("link", name="All rows").click()
        page.get_by_label("Column", exact=True).select_option("fax")
        page.get_by_label("Status").select_option("Found")
        page.get_by_role("button", name="Apply").click()
        expect(page.locator("#rows tr")).to_have_count(2)
        page.get_by_role("link", name="Name", exact=True).click()
        page.get_by_role("link", name="Name ↑").click()
        with page.expect_download() as download:
            page.get_by_role("link", name="CSV").click()

        assert download.value.suggested_filename == "Suppliers filled.csv"
        rows = list(csv.DictReader(download.value.path().read_text("utf-8-sig").splitlines()))
        assert [(row["fax"], row["remarks"]) for row in rows] == [(s.fax, "") for s in listed[::-2]]

        page.get_by_role("link", name="Remove…").click()
        page.get_by_role("button", name="Remove the sheet").click()
        expect(page.get_by_text("There is no sheet yet")).to_be_visible()
