"""Harvests that are ordered from a real server, and run in their own processes."""

import json
import os
import signal
import time
from pathlib import Path
from threading import Semaphore

import pytest
from support.apps import served, settings_for
from support.people import ASPECTS, PIES, publish_people
from support.servers import wait_until
from support.web import Answer, listing

from l2q_crawl.cli.main import main
from l2q_crawl.store.store import Store
from l2q_crawl.web.harvests.jobs import HEARTBEAT_TIMEOUT, WebJob, add_job
from l2q_crawl.web.harvests.pace import AppPace
from l2q_crawl.web.tables import create_tables, daily_calls, jobs

DESCRIBED = ("-a", f"description={json.dumps(ASPECTS)}")


@pytest.fixture
def gate(web):
    """Each search call waits for one release."""
    gate = Semaphore(0)

    def hold():
        answer = web.search
        web.search = lambda *call: gate.acquire(timeout=100) and answer(*call)

    gate.hold = hold
    yield gate
    gate.release(1000)


def fired(progress):
    return [query for aspect in progress["aspects"] for query in aspect["queries"]]


def change(location, statement):
    with Store(location) as store, store.database.transaction("write to") as connection:
        connection.execute(statement)


def test_a_harvest_shows_its_queries_live_and_outlives_the_server(
    web, gate, artifact, targets, tmp_path
):
    web.publish(targets)
    gate.hold()
    name, store = targets[0].entity, tmp_path / "new.db"
    options = ["--domain", artifact, *settings_for(web, L2Q_PRICE=0.5)]
    with served(store, *options) as app:
        assert "12 search calls, costing 6.00" in app.get("/").text
        order = app.order(name)
        assert (order.status_code, order.json()["most_calls"]) == (202, 12)
        assert app.order(name.lower()).json()["id"] == order.json()["id"]
        wait_until(lambda: web.queries, "no call is made")
        unanswered = fired(app.progress(order, fired))
        assert [query["results"] for query in unanswered] == [None]  # the other aspects wait
        assert app.order(name, most_calls=1).status_code == 409
        assert main(["forget", name, "--store", str(store)]) == 2
        assert "carry on" in app.interrupt()

    with served(store, *options) as app:
        assert app.progress(order, bool)["state"] == "running"
        gate.release(1000)
        end = app.progress(order)
        assert end["state"] == "finished"
        assert {(aspect["state"], aspect["pages"] > 0) for aspect in end["aspects"]} == {
            ("done", True)
        }
        assert sum(query["paid"] for query in fired(end)) == end["calls"] == len(web.queries)
        profile = app.get(f"/api/entities/{end['entity_id']}").json()
        assert {fact["aspect"] for fact in profile["facts"]} == {"food", "transport", "weather"}

        again = app.progress(app.order(name.upper(), aspects=["food"]))
        assert (again["name"], again["state"], again["calls"]) == (name, "finished", 0)
        assert fired(again)
        assert app.get("/api/offer").json()["calls_left"] == 1000 - len(web.queries)


def test_the_caps_hold_across_harvests(web, gate, artifact, targets, tmp_path):
    web.publish(targets)
    gate.hold()
    first, second, third = sorted({page.entity for page in targets})[:3]
    store = tmp_path / "new.db"
    options = ["--domain", artifact, "--daily-calls", 7, *settings_for(web)]
    with served(store, *options) as app:
        both = [app.order(first, most_calls=4), app.order(second)]
        assert [order.json()["most_calls"] for order in both] == [4, 3]
        refusal = app.order(third)
        assert (refusal.status_code, "running harvests" in refusal.text) == (429, True)
        assert refusal.headers["Retry-After"] == "10"
        gate.release(1000)
        for end in map(app.progress, both):
            assert (end["state"], end["calls"]) == ("incomplete", end["most_calls"])
            assert None not in [query["results"] for query in fired(end)]
        assert len(web.queries) == 7

        assert main(["forget", first, "--store", str(store)]) == 0
        assert [order["name"] for order in app.get("/api/harvests").json()] == [second]
        page = app.post("/harvests", data={"name": third, "aspects": "food"})
        assert (page.status_code, "calls are spent" in page.text) == (429, True)
        assert f'value="{third}"' in page.text

        change(store, daily_calls.update().values(day=daily_calls.c.day - 1))
        assert app.get("/api/offer").json()["calls_left"] == 7


def children_of(pid):
    lists = Path(f"/proc/{pid}/task").glob("*/children")
    return [int(child) for listed in lists for child in listed.read_text().split()]


@pytest.mark.skipif(not Path("/proc/thread-self/children").exists(), reason="needs Linux's /proc")
def test_a_stopped_or_killed_harvest_is_carried_on(web, gate, artifact, targets, postgres):
    web.publish(targets)
    gate.hold()
    name = targets[0].entity
    with served(postgres, "--domain", artifact, *settings_for(web)) as app:
        order = app.order(name, aspects=["food"])
        wait_until(lambda: web.queries, "no call is made")
        assert app.post(f"/api/harvests/{order.json()['id']}/stop").json()["state"] == "stopping"
        gate.release()
        assert (app.progress(order)["state"], len(web.queries)) == ("stopped", 1)
        wait_until(lambda: not children_of(app.process.python_pid), "its process stays")

        order = app.order(name, aspects=["food"], most_calls=1)
        wait_until(lambda: len(web.queries) == 2, "the cap of the stopped one still counts")
        os.kill(*children_of(app.process.python_pid), signal.SIGKILL)
        killed = app.progress(order)
        assert (killed["state"], killed["calls"]) == ("interrupted", 1)
        assert "Carry on" in app.get(f"/harvests/{killed['id']}").text

        gate.release(1000)
        end = app.progress(app.order(name, aspects=["food"]))
        assert (end["state"], fired(end)[0]["paid"]) == ("finished", False)
        assert app.get("/api/offer").json()["calls_left"] == 1000 - len(web.queries)
        for path in ("/", "/entities", "/search?q=soup", "/report", "/games"):
            assert app.get(path).status_code == 200

        # As after a power cut, when nobody was there to see it end.
        cut_off = {"state": "running", "heard_at": time.time() - HEARTBEAT_TIMEOUT}
        change(postgres, jobs.update().values(cut_off))
        assert {order["state"] for order in app.get("/api/harvests").json()} == {"interrupted"}


def test_without_a_domain_a_visitor_names_the_aspect(web, tmp_path):
    publish_people(web)
    store = tmp_path / "new.db"
    with served(store, *settings_for(web), "-a", "queries=1") as app:
        for wanted, complaint in [
            ({}, "name one aspect"),
            ({"aspects": [" "]}, "type at least one word"),
            ({"aspects": ["the"]}, "only stop words"),
            ({"aspects": ["food"], "name": " ?! "}, "name: type at least one word"),
            ({"aspects": ["food"], "name": "a" * 501}, "at most 500 characters"),
            ({"aspects": ["food"], "max_calls": 1}, "max_calls: extra inputs"),
        ]:
            assert complaint in app.order(**{"name": "Ada Quill", **wanted}).json()["detail"]
        assert not app.get("/api/harvests").json()

        order = app.order(" Ada\u200b  Quill ", aspects=["food, drink"], description="{bakery}")
        end = app.progress(order)
        assert (end["name"], end["state"]) == ("Ada Quill", "finished")
        facts = app.get(f"/api/entities/{end['entity_id']}").json()["facts"]
        assert ("food, drink", PIES) in [(fact["aspect"], fact["value"]) for fact in facts]

        again = app.progress(app.order("ada quill", aspects=["Food, Drink"]))
        assert (again["description"], again["calls"]) == ("{bakery}", 0)
        assert app.get(f"/api/entities/{end['entity_id']}").json()["facts"] == facts


def test_a_harvest_whose_pages_are_gone_does_not_blame_the_name(web, tmp_path):
    web.search = lambda *_: listing([f"{web.url}/gone"])
    with served(tmp_path / "new.db", *DESCRIBED, *settings_for(web)) as app:
        end = app.progress(app.order("Ada Quill"))
        page = app.get(f"/harvests/{end['id']}").text

    assert [aspect["unreadable"] for aspect in end["aspects"]] == [True, True]
    assert "1 page could not be read" in page and "1 gone (404 or 410)" in page
    assert "no relevant page" not in page and "spelled right" not in page


def test_a_failing_backend_is_named_and_its_secret_is_kept(web, tmp_path):
    web.search = lambda *call: Answer(401, b"wrong password hunter2hunter2")
    secret_url = web.url.replace("//", "//user:hunter2hunter2@")
    options = [*DESCRIBED, *settings_for(web, L2Q_BACKEND_URL=secret_url)]
    with served(tmp_path / "new.db", *options) as app:
        assert "unknown aspect 'wine'" in app.order("Peru", aspects=["wine"]).json()["detail"]
        end = app.progress(app.order("Peru"))
        assert (end["state"], "search failed" in end["reason"]) == ("incomplete", True)
        assert {aspect["state"] for aspect in end["aspects"]} == {"undone"}
        assert "hunter2" not in app.get(f"/harvests/{end['id']}").text
    assert not any(b"hunter2" in file.read_bytes() for file in tmp_path.iterdir())


def test_harvests_share_one_pace(store):
    create_tables(store.database)
    with store.database.transaction("write to") as connection:
        for id in "ab":
            add_job(connection, WebJob(id, id, id, "", [], "", 5, time.time(), time.time()))
    first, second = (AppPace(store.database, id, rate=1 / 3600) for id in "ab")

    assert first.admit() == 0
    assert second.admit() > 1800
