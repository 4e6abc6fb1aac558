"""The pages in headless Chromium. L2Q_CHROMIUM names its program, if that is not on the PATH."""

import json
from threading import Event

import pytest
from playwright.sync_api import expect
from support.apps import served, settings_for, started
from support.dossiers import store_page
from support.people import ASPECTS, MARKUP, PIES, PLANTED, publish_people
from support.servers import free_port, wait_until
from support.web import Answer

DESCRIBED = ("-a", f"description={json.dumps(ASPECTS)}", "-a", "queries=2")
PHONE = {"width": 360, "height": 700}


def tab_to(page, target):
    for _ in range(60):
        page.keyboard.press("Tab")
        if target.evaluate("element => element === document.activeElement"):
            return
    pytest.fail(f"the keyboard does not reach {target}")


def press(page, target):
    tab_to(page, target)
    with page.expect_navigation():
        page.keyboard.press("Enter")


def test_by_keyboard_from_the_query_box_to_a_profile_a_report_and_a_search(page, web, tmp_path):
    publish_people(web)
    answer, go_on = web.search, Event()
    web.search = lambda *call: go_on.wait(100) and answer(*call)
    store, port = tmp_path / "new.db", free_port()
    with served(store, *DESCRIBED, *settings_for(web), port=port) as app:
        page.goto(app.url)
        tab_to(page, page.get_by_label("Name", exact=True))
        page.keyboard.type("Ada Quill")
        expect(page.locator("output")).to_have_text("4 search calls")
        page.get_by_text("Aspects:").press("Enter")
        page.get_by_label("Awards").press("Space")
        expect(page.locator("output")).to_have_text("2 search calls")
        page.get_by_label("Awards").press("Space")
        press(page, page.get_by_role("button", name="Harvest"))
        expect(page.locator(".query").first).to_contain_text("Ada Quill")
        page.reload()
        expect(page.get_by_role("img", name="searching")).to_have_count(1)
        tab_to(page, page.get_by_role("link", name="Profile so far"))

    expect(page.get_by_text("The app does not answer")).to_be_visible()
    with served(store, *DESCRIBED, *settings_for(web), port=port) as app:
        go_on.set()
        expect(page.get_by_role("img", name="done")).to_have_count(2)
        expect(page.get_by_text("The app does not answer")).to_be_hidden()
        expect(page.get_by_role("link", name="Read the profile")).to_be_focused()
        page.keyboard.press("Enter")

        expect(page.locator("#timeline li").first).to_contain_text("Lantern Prize")
        press(page, page.locator(".facts").get_by_role("link", name=PIES))
        expect(page.locator("mark")).to_have_text(PIES)
        expect(page.get_by_text("It rained that day.")).to_be_visible()

        page.go_back()
        row = page.get_by_role("row").filter(has_text="saffron")
        press(page, row.get_by_role("button", name="Report an error"))
        expect(row).to_have_count(0)
        page.get_by_role("button", name="Undo").click()
        row.get_by_role("button", name="Report an error").click()
        expect(page.locator("#reports")).to_contain_text("saffron")

        page.get_by_role("link", name="Search").click()
        expect(page.get_by_role("searchbox")).to_be_focused()
        page.keyboard.type("lantern cheese")
        page.get_by_label("Aspect").select_option("awards")
        press(page, page.get_by_role("button", name="Search"))
        expect(page.locator(".hit mark")).to_have_text(["Lantern"])
    assert all(url.startswith(app.url) for url in page.asked)


def test_markup_in_pages_and_names_stays_text_on_every_page(page, web, tmp_path):
    publish_people(web)
    page.set_viewport_size(PHONE)

    def check(words=MARKUP):
        expect(page.locator("main")).to_contain_text(words, use_inner_text=False)
        page.wait_for_load_state()
        assert page.locator(":is(script, img):not([src^='/static/'])").count() == 0
        assert page.evaluate("window.ran") is None
        assert page.evaluate("document.documentElement.scrollWidth") <= PHONE["width"]

    with served(tmp_path / "new.db", *settings_for(web), "-a", "queries=1") as app:
        for name, aspect in [("Ada Quill", f"food {MARKUP}"), (MARKUP, "food")]:
            page.goto(app.url)
            page.get_by_label("Name", exact=True).fill(name)
            page.get_by_label("Aspect").fill(aspect)
            page.get_by_label("Its words").fill(ASPECTS["food"])
            page.get_by_role("button", name="Harvest").click()
            expect(page.locator("#state")).to_contain_text("Finished")
            check()
        for section in ("Start", "Report", "Entities"):
            page.get_by_role("navigation").get_by_role("link", name=section).click()
            check()
            for box in page.locator(".runs, .bar").all():
                assert box.evaluate("box => box.scrollWidth <= box.clientWidth")

        page.get_by_role("link", name="Ada Quill").click()
        check(PLANTED)
        profile = page.url
        page.locator(".facts").get_by_role("link", name="Ada Quill wrote").click()
        expect(page.locator("mark")).to_have_text(PLANTED)
        check()
        page.get_by_role("button", name="Report an error").click()
        expect(page.locator("#reports")).to_contain_text(PLANTED)
        check()

        page.goto(f"{app.url}/search")
        page.get_by_role("searchbox").fill(MARKUP)
        page.keyboard.press("Enter")
        check()
        expect(page.get_by_role("searchbox")).to_have_value(MARKUP)
        page.locator(".hit h3 a").first.click()
        check(MARKUP)  # the reported sentence is gone, and the heading is left

        assert all(url.startswith(app.url) and not url.endswith("/planted") for url in page.asked)
        page.goto(profile)
        with page.expect_request(f"{web.url}/portrait.png"):
            page.get_by_role("link", name="Load it from 127.0.0.1").click()


def test_a_round_of_the_game(page, store):
    with served(store.name) as app:
        page.goto(f"{app.url}/games")
        page.get_by_label("Your name").fill(MARKUP[:40])
        page.keyboard.press("Enter")
        texts = {}
        for nth in ("first", "second"):
            expect(page.get_by_role("heading", level=1)).to_contain_text(f"Remember the {nth}")
            texts[nth] = page.locator(".sheet").inner_text()
            expect(page.get_by_role("heading", level=1)).to_be_focused()
            page.keyboard.press("Space")  # to scroll
            press(page, page.get_by_role("button", name="I have it"))
        expect(page.get_by_role("searchbox")).to_be_focused()
        wanted = page.get_by_role("heading", level=1).inner_text().split()[2]
        page.get_by_role("searchbox").fill("quokka")
        page.keyboard.press("Enter")
        expect(page.get_by_role("status")).to_contain_text("Queries left: 4")
        page.get_by_role("searchbox").fill(texts[wanted][:400])
        page.keyboard.press("Enter")
        expect(page.get_by_role("heading", level=1)).to_have_text("Found at rank 1: 9 points")
        assert page.evaluate("window.ran") is None


def test_a_timeline_entry_leads_to_its_words_and_back(page, store):
    event = "A storm closed the port in 1950."
    text = " ".join([*(f"Ship number {n} came to the port." for n in range(150)), event])
    store_page(store, "Lima", "https://pages.invalid/lima", [text], ["history"])
    page.set_viewport_size(PHONE)
    with served(store.name) as app:
        page.goto(f"{app.url}/entities/Lima")
        entry = page.locator("#timeline").get_by_role("link", name=event)
        entry.click()
        expect(page.locator("mark")).to_be_in_viewport(ratio=1)
        page.get_by_role("button", name="Report an error").click()
        expect(page.locator("#timeline")).to_be_in_viewport()
        page.go_back()
        expect(page.get_by_role("status")).to_contain_text("Reported as wrong")
        page.get_by_role("button", name="Restore").click()
        expect(entry).to_be_in_viewport()


def test_results_that_wait_for_the_index_arrive_without_a_reload(page, store):
    # Any build counts as slow, so the first search after a change gets the earlier index.
    slow = "from l2q_crawl.web import background_cache as b; b.MAX_WAIT, b.QUIET = 0, 600; "
    arguments = ["serve", "--store", store.name, "--port", "0"]
    serve = f"from l2q_crawl.cli.main import main; main({arguments!r})"
    with started(["-c", slow + serve]) as app:
        wait_until(lambda: app.get("/api/search").is_success, "it is never built")
        store_page(store, "Perth", "https://pages.invalid/perth", ["Perth has a quokka."])
        page.goto(f"{app.url}/search?q=quokka")
        expect(page.locator(".hit mark")).to_have_text("quokka")
        expect(page.get_by_text("still being indexed")).to_have_count(0)


def test_signing_in_leads_to_the_destination_and_signing_out_to_the_form(page, store, ada):
    token = "le-mot-de-passe-déjà"

    def sign_in(typed=token):
        page.get_by_label("Token").fill(typed)
        page.get_by_role("button", name="Sign in").click()

    with served(store.name, L2Q_TOKEN=token) as app:
        for path in ("/?name=Kenya", f"{ada}?passages=2#timeline"):
            page.goto(app.url + path)
            sign_in("wrong")
            expect(page.get_by_role("alert")).to_be_visible()
            sign_in()
            expect(page).to_have_url(app.url + path)
            page.get_by_role("button", name="Sign out").click()
            expect(page.get_by_label("Token")).to_be_visible()
        for path, name in [("/export/csv", "harvest.csv"), ("/api/report.html", "report.html")]:
            page.goto(app.url + path)
            with page.expect_download() as download:
                sign_in()
            assert download.value.suggested_filename == name
            expect(page.get_by_role("heading")).to_have_text("You are signed in")
            page.get_by_role("button", name="Sign out").click()
            expect(page.get_by_label("Token")).to_be_visible()


def test_another_sites_page_can_neither_start_a_harvest_nor_read(page, web, store):
    with served(store.name, *DESCRIBED, *settings_for(web)) as app:
        form = f'<form method=post action="{app.url}/harvests"><input name=name value=Peru>'
        other = f"{form}<input name=aspects value=food><button>Send</button></form>"
        page.goto(web.add("/other", Answer(200, other.encode(), {"Content-Type": "text/html"})))
        read = "url => fetch(url).then(response => response.text(), () => 'refused')"
        assert page.evaluate(read, f"{app.url}/api/entities") == "refused"
        send = "([url, body]) => fetch(url, {method: 'POST', mode: 'no-cors', body}).catch(() => 0)"
        page.evaluate(send, [f"{app.url}/api/harvests", json.dumps({"name": "Peru"})])
        page.get_by_role("button", name="Send").click()

        expect(page.get_by_role("alert")).to_contain_text("Another site cannot use this app")
        assert app.get("/api/harvests").json() == []
