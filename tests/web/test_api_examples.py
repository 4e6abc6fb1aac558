"""The API page describes every route, and its examples run as they stand."""

import os
import re
import subprocess

from parsel import Selector
from support.apps import served, settings_for
from support.people import publish_people
from support.servers import installed, wait_until

TOKEN = "a-token-for-the-tests"


def text_of(element):
    return element.xpath("string()").get()


def examples_on(page):
    routes = Selector(page).css(".operations li")
    return {route.attrib["id"]: text_of(route.css("pre")) for route in routes if route.css("pre")}


def test_every_route_has_an_example_and_every_type_is_described(client):
    paths, page = client.get("/openapi.json").json()["paths"], client.get("/api").text
    shown = Selector(page)

    ids = {operation["operationId"] for methods in paths.values() for operation in methods.values()}
    assert examples_on(page).keys() == ids
    for link in shown.css("main a[href^='#']::attr(href)").getall():
        assert shown.css(f"[id='{link[1:]}']"), link
    assert '"running", "stopping", "finished"' in text_of(shown.css("#type-JobState"))
    assert '"waiting" | "searching"' in text_of(shown.css("#type-AspectProgress"))
    start = text_of(shown.css("#start_harvest"))
    assert "string required, at most 500 characters" in start and "list of string or null" in start
    assert "Answers 202 with ProgressView" in start


class Shell:
    """Runs the examples of an app, and gets each the ids that it needs through the API."""

    def __init__(self, app, folder):
        self.app, self.folder, self.ids = app, folder, {}

    def run(self, example):
        """Returns the status and the body."""
        needed = set(re.findall(r"\$([A-Z0-9_]+)", example)) - {"L2Q_TOKEN"}
        variables = {name: self.value_of(name) for name in sorted(needed)}
        environment = {"PATH": os.environ["PATH"], "L2Q_TOKEN": TOKEN, **variables}
        command = ["sh", "-c", example + " -s -w '\\n%{http_code}'"]
        done = subprocess.run(command, cwd=self.folder, env=environment, capture_output=True)
        body, _, status = done.stdout.decode().rpartition("\n")
        self.wait()
        return int(status), body

    def wait(self):
        wait_until(lambda: not self.app.get("/api/offer").json()["running"], "a job does not end")

    def value_of(self, name):
        if name not in self.ids:
            self.ids[name] = getattr(self, name.lower())()
        return self.ids[name]

    def harvest_id(self):
        order = self.app.order("Ada Quill", aspects=["awards"], description="prize")
        return self.app.progress(order)["id"]

    def entity_id(self):
        return self.app.get(f"/api/harvests/{self.value_of('HARVEST_ID')}").json()["entity_id"]

    def fact_id(self):
        return self.app.get(f"/api/entities/{self.value_of('ENTITY_ID')}").json()["facts"][0]["id"]

    def document_id(self):
        self.value_of("HARVEST_ID")
        return self.app.get("/api/search?q=quill").json()["hits"][0]["id"]

    def run_id(self):
        self.value_of("HARVEST_ID")
        wait_until(lambda: self.app.get("/api/report").json()["runs"], "no run is reported")
        return self.app.get("/api/report").json()["runs"][0]["run"]["id"]

    def url(self):
        return self.app.get(f"/api/entities/{self.value_of('ENTITY_ID')}").json()["sources"][-1][
            "url"
        ]

    def file(self):
        (self.folder / "my sheet.csv").write_text("entity,phone\nPeru,\n")
        return "my sheet.csv"

    def upload_id(self):
        pasted = {"text": "Ada Quill", "columns": ["phd year"]}
        return self.app.post("/api/uploads", json=pasted).json()["id"]

    def sheet_id(self):
        sheet = self.app.post(f"/api/uploads/{self.upload_id()}/start").json()["id"]
        self.wait()
        return sheet

    def game_id(self):
        game = self.app.post("/api/games", json={}).json()["id"]
        for place in (1, 2):
            self.app.post(f"/api/games/{game}/put-away", json={"place": place})
        return game


def test_the_examples_work(web, tmp_path):
    installed("curl")
    publish_people(web)
    options = ["-a", "queries=1", *settings_for(web)]
    with served(tmp_path / "harvest.db", *options, L2Q_TOKEN=TOKEN) as app:
        app.headers["Authorization"] = f"Bearer {TOKEN}"
        examples, shell = examples_on(app.get("/api").text), Shell(app, tmp_path)
        # Removals come last, and those of a part before that of its whole.
        removals = [name for name, example in examples.items() if "-X DELETE" in example]
        removals.sort(key=lambda name: -examples[name].count("/"))
        order = [*(name for name in examples if name not in removals), *removals]
        answers = {name: shell.run(examples[name]) for name in order}

    status, body = answers.pop("train_on_games")
    assert (status, "needs 20 queries" in body) == (409, True)
    assert {name: answer for name, answer in answers.items() if answer[0] // 100 != 2} == {}
    assert (tmp_path / "harvest.jsonl").stat().st_size
