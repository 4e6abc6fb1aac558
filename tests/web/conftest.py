"""A small web, and a store that one real crawl has filled from it."""

import json
import shutil

import pytest
from fastapi.testclient import TestClient
from playwright.sync_api import expect, sync_playwright
from support.crawls import run_crawl
from support.people import ASPECTS, publish_people
from support.reviewing import fill_shops
from support.servers import chromium
from support.web import Web

from l2q_crawl.store.store import Store
from l2q_crawl.web.app import create_app
from l2q_crawl.web.app_state import AppState

QUIET = ["--disable-background-networking", "--disable-component-update", "--no-proxy-server"]

expect.set_options(timeout=60_000)


@pytest.fixture(scope="session")
def _harvested(tmp_path_factory):
    folder = tmp_path_factory.mktemp("harvested")
    (folder / "names.txt").write_text("Ada Quill\nPeru\nÉire\n", "utf-8")
    arguments = {"entities": "names.txt", "description": json.dumps(ASPECTS), "queries": 1}
    with Web() as web:
        publish_people(web)
        crawl = run_crawl(folder, arguments, {"L2Q_BACKEND": "searxng", "L2Q_BACKEND_URL": web.url})
    assert crawl.status == 0, crawl.log
    return folder / "harvest.db"


@pytest.fixture(scope="session")
def _reviewable(tmp_path_factory):
    return fill_shops(tmp_path_factory.mktemp("reviewable"))


@pytest.fixture
def reviewable(_reviewable, tmp_path):
    """The path of a store with a filled sheet."""
    return shutil.copy(_reviewable, tmp_path)


@pytest.fixture
def store(_harvested, tmp_path):
    with Store(shutil.copy(_harvested, tmp_path)) as store:
        yield store


@pytest.fixture
def visit(store):
    """Makes a client of an app in this process, which cannot harvest."""

    def visit(**options):
        app_state = AppState(options.pop("store", store), **options)
        app_state.games.random.seed(0)
        return TestClient(create_app(app_state), "http://localhost:8642")

    return visit


@pytest.fixture
def client(visit):
    return visit()


@pytest.fixture
def ada(client):
    """The path of her profile."""
    (entity,) = client.get("/api/entities?name=ada").json()["entities"]
    return f"/entities/{entity['id']}"


@pytest.fixture(scope="module")
def browser():
    program = chromium()
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program, args=QUIET)


@pytest.fixture
def page(browser):
    """It notes its requests. A script's error or a breach of the policy fails the test."""
    with browser.new_context() as context:
        page, errors = context.new_page(), []
        page.asked = []
        page.on("request", lambda request: page.asked.append(request.url))
        page.on("pageerror", errors.append)
        page.on("console", lambda line: "Security Policy" in line.text and errors.append(line.text))
        yield page
        assert not errors
