"""What a visitor sees when a harvest goes wrong, and how it is carried on."""

import json
from html import unescape
from threading import Event

import pytest
from support.apps import served, settings_for
from support.people import ASPECTS, publish_people
from support.servers import free_port, wait_until
from support.web import Answer

DESCRIBED = ("-a", f"description={json.dumps(ASPECTS)}")


def page_of(app, harvest):
    return unescape(app.get(f"/harvests/{harvest['id']}").text)


def profile_of(app, harvest):
    return unescape(app.get(f"/entities/{harvest['entity_id']}").text)


def carried_on(app, harvest):
    return app.progress(app.post(f"/api/harvests/{harvest['id']}/carry-on"))


def first_query(harvest):
    return next((query for aspect in harvest["aspects"] for query in aspect["queries"]), {})


@pytest.fixture(params=["sqlite", "postgres"])
def location(request, tmp_path):
    return tmp_path / "new.db" if request.param == "sqlite" else request.getfixturevalue("postgres")


def test_blocked_pages_are_counted_and_read_on_carrying_on(web, location):
    publish_people(web)
    pages, web.pages = web.pages, dict.fromkeys(web.pages, Answer(403))
    with served(location, *DESCRIBED, *settings_for(web), "-a", "queries=1") as app:
        end = app.progress(app.order("Ada Quill"))
        page, calls = page_of(app, end), len(web.queries)
        assert (end["status"], [lost["pages"] for lost in end["unread"]]) == ("unreadable", [3])
        assert "3 pages could not be read" in page and "3 refused by their sites" in page
        assert "Carry on, at no call" in page and "0 of 2 aspects done" in page
        assert "spelled right" not in page

        web.pages = pages
        again = carried_on(app, end)
        assert (again["status"], again["unread"], len(web.queries)) == ("found", [], calls)


def test_pages_that_the_guard_refuses_name_the_setting(web, tmp_path):
    publish_people(web)
    options = settings_for(web, L2Q_PRIVATE_HOSTS="")
    with served(tmp_path / "new.db", *DESCRIBED, *options) as app:
        page = page_of(app, app.progress(app.order("Ada Quill")))

    assert not web.downloads
    assert "3 on private hosts: list those that you trust in L2Q_PRIVATE_HOSTS" in page
    assert "needs a restart" in page and "Carry on" in page and "spelled right" not in page


def test_an_aspect_without_relevant_pages_agrees_with_the_profile(web, tmp_path):
    publish_people(web)
    with served(tmp_path / "new.db", *settings_for(web), "-a", "queries=1") as app:
        end = app.progress(app.order("Ada Quill", aspects=["volcanoes"]))
        profile = app.get(f"/api/entities/{end['entity_id']}").json()
        page, profile_page = page_of(app, end), profile_of(app, end)

    assert profile["facts"]
    assert (end["status"], end["pages_read"]) == (
        profile["entity"]["status"],
        profile["pages_read"],
    )
    assert "The profile draws on 3 pages" in page and "spelled right" not in page
    for shown in (page.lower(), profile_page.lower()):
        assert "no relevant page" in shown and "nothing found" not in shown


def test_the_retries_of_an_outage_are_shown_as_they_happen(web, tmp_path):
    web.search = lambda *_: Answer(503)
    with served(tmp_path / "new.db", *DESCRIBED, *settings_for(web, L2Q_RETRY_DELAY=200)) as app:
        order = app.order("Peru")
        now = app.progress(order, lambda now: first_query(now).get("failures"))
        page = page_of(app, now)
        app.post(f"/api/harvests/{now['id']}/stop")
        assert app.progress(order)["state"] == "stopped"

    assert now["state"] == "running"
    assert f"status 503, at {web.url}. Attempt 2 follows in" in page


def test_a_backend_that_is_down_is_named_with_what_to_do(web, tmp_path):
    address = f"http://127.0.0.1:{free_port()}"
    options = settings_for(web, L2Q_BACKEND_URL=address.replace("//", "//user:hunter2hunter2@"))
    with served(tmp_path / "new.db", *DESCRIBED, *options) as app:
        end = app.progress(app.order("Peru", aspects=["food"]))
        for page in (page_of(app, end), profile_of(app, end)):
            assert f"the backend at {address} (the connection was refused)" in page
            assert "Check that the backend is up" in page and "hunter2" not in page

    assert (end["state"], end["calls"], first_query(end)["retry_at"]) == ("incomplete", 0, None)
    assert first_query(end)["failures"] > 1


def test_a_refused_key_needs_a_restart(web, location):
    publish_people(web)
    answer, web.search = web.search, lambda *_: Answer(401)
    with served(location, *DESCRIBED, *settings_for(web)) as app:
        end = app.progress(app.order("Peru"))
        for page in (page_of(app, end), profile_of(app, end)):
            assert "status 401" in page and "restart <code>l2q serve</code>" in page
    assert len(web.queries) == 1

    web.search = answer
    with served(location, *DESCRIBED, *settings_for(web)) as app:
        assert carried_on(app, end)["state"] == "finished"
        assert "status 401" not in profile_of(app, end)


def test_stop_does_not_wait_for_a_backend_that_hangs(web, artifact, targets, tmp_path):
    web.publish(targets)
    answer, answers = web.search, Event()
    web.search = lambda *call: (len(web.queries) < 2 or answers.wait(600)) and answer(*call)
    # Nothing but Stop can end the call.
    options = ["--domain", artifact, *settings_for(web, DOWNLOAD_TIMEOUT=600)]
    try:
        with served(tmp_path / "new.db", *options) as app:
            order = app.order(targets[0].entity, aspects=["food"])
            wait_until(lambda: len(web.queries) == 2, "no second call is made")
            path = f"/harvests/{order.json()['id']}"
            assert app.post(f"/api{path}/carry-on").status_code == 409
            app.post(f"{path}/stop")
            stopped = app.progress(order)
            assert (stopped["state"], stopped["calls"]) == ("stopped", 2)
            assert "Carry on, in at most 3 calls" in page_of(app, stopped)

            answers.set()
            later = carried_on(app, stopped)
            assert (later["state"], later["most_calls"]) == ("finished", 3)
            assert not first_query(later)["paid"]
            page = page_of(app, stopped)
            assert "0 of 1 aspect done" in page and "Carry on" not in page
            assert f'href="/harvests/{later["id"]}"' in page
    finally:
        answers.set()


def test_commas_part_the_aspects_in_the_query_box(web, tmp_path):
    publish_people(web)
    typed = {"name": "Ada Quill", "aspects": "education, employment;awards, Awards,"}
    with served(tmp_path / "new.db", *settings_for(web), "-a", "queries=1") as app:
        refusal = app.post("/harvests", data={**typed, "description": "prize"})
        assert "Words describe one aspect, and 3 are named" in refusal.text
        app.progress(app.order("Ada Quill", aspects=["employment"], description="professor"))

        end = app.progress(app.get("/api" + app.post("/harvests", data=typed).headers["Location"]))

    found = {aspect["aspect"]: aspect["pages"] for aspect in end["aspects"]}
    assert (list(found), end["most_calls"]) == (["education", "employment", "awards"], 3)
    assert found["employment"] and any("professor" in query for query in web.queries)


def test_only_a_repeat_is_taken_at_the_daily_cap(web, tmp_path):
    publish_people(web)
    options = ["--daily-calls", 1, "-a", "queries=1", *settings_for(web)]
    wanted = {"aspects": ["food"], "description": "cuisine"}
    with served(tmp_path / "new.db", *options) as app:
        order = app.order("Peru", **wanted)
        assert app.get(f"/api/entities/{order.json()['entity_id']}").status_code == 200
        app.progress(order)

        again = app.progress(app.order("peru", **wanted))
        assert (again["state"], again["most_calls"], again["pages"]) == ("finished", 0, 1)
        for refusal in (
            app.order("Ada Quill", **wanted),
            app.order("Peru", aspects=["food"], description="bakery"),
        ):
            assert refusal.status_code == 429
            assert 0 < int(refusal.headers["Retry-After"]) <= 86_400
    assert len(web.queries) == 1


@pytest.mark.parametrize(
    ("content_type", "body", "status", "complaint"),
    [
        ("application/x-www-form-urlencoded", '{"name": "Peru"}', 415, "application/json"),
        ("text/plain", '{"name": "Peru"}', 415, "application/json"),
        ("application/json", '{"name": Peru}', 422, "not valid JSON, at character 9"),
    ],
)
def test_a_body_that_is_not_json_is_told_so(client, content_type, body, status, complaint):
    refusal = client.post("/api/harvests", content=body, headers={"Content-Type": content_type})

    assert (refusal.status_code, complaint in refusal.json()["detail"]) == (status, True)


@pytest.mark.parametrize("with_artifact", [True, False])
def test_a_mistyped_name_costs_a_few_calls(web, artifact, with_artifact, tmp_path):
    options = ["--domain", artifact] if with_artifact else DESCRIBED
    with served(tmp_path / "new.db", *options, *settings_for(web)) as app:
        end = app.progress(app.order("Germny"))
        assert "spelled right" in page_of(app, end)

    assert (end["state"], len(web.queries) <= 5 < end["most_calls"]) == ("finished", True)
