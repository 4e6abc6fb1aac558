"""Peers and denied sites show in nothing that is made from a store."""

import io
import json
import shutil
from dataclasses import replace

import pytest
from openpyxl import load_workbook
from support.apps import served
from support.crawls import run_crawl
from support.people import ASPECTS, publish_people
from support.released import FILES

from l2q_crawl.cli.main import main
from l2q_crawl.store.records import EntityRecord, PageRecord, RunRecord
from l2q_crawl.store.store import Store


def everything(client, entity_id):
    """The text of each download and page, by its path."""
    paths = ["/", "/entities", "/report", "/api/report.html", "/api/export.csv"]
    paths += ["/api/export.jsonl", "/api/search?q=cheese", f"/entities/{entity_id}"]
    found = {path: client.get(path).text for path in paths}
    book = load_workbook(io.BytesIO(client.get("/api/export.xlsx").content))
    return found | {"xlsx": str([list(sheet.values) for sheet in book])}


def showing(words, texts):
    return {path for path, text in texts.items() if words in text}


def test_a_peer_shows_nowhere(visit, tmp_path):
    with Store(shutil.copyfile(FILES / "harvest.db", tmp_path / "towns.db")) as store:
        client = visit(store=store)
        (peer,) = store.read(EntityRecord, name="Barminster")

        texts = everything(client, peer.id)

        assert showing("Barminster", texts) == set()
        assert len(showing("Dunminster", texts)) == 8
        assert client.get(f"/api/entities/{peer.id}").status_code == 404


def test_a_site_that_the_latest_run_denied_is_left_out_until_one_allows_it(web, visit, tmp_path):
    def harvest(name, **more):
        arguments = {"entity": name, "description": json.dumps(ASPECTS), "queries": 1}
        settings = {"L2Q_BACKEND": "searxng", "L2Q_BACKEND_URL": web.url, **more}
        assert run_crawl(folder, arguments, settings).status == 0

    (folder := tmp_path / "crawl").mkdir()
    publish_people(web)
    harvest("Ada Quill")
    with Store(folder / "harvest.db") as store:
        client, (ada,) = visit(store=store), store.entities()
        before = showing("/pies", everything(client, ada.id))
        assert len(before) == 6

        harvest("Nobody", L2Q_DENY_SITES="127.0.0.1")
        texts = everything(visit(store=store), ada.id)
        assert showing("/pies", texts) | showing("Northfield", texts) == set()
        assert "filtered: denied 3" in texts["xlsx"]
        assert "No page could be read." in texts[f"/entities/{ada.id}"]
        assert "Unreadable" in texts["/entities"]

        store.write([RunRecord("later", "", {"deny_sites": []}, 2**32)])
        assert showing("/pies", everything(visit(store=store), ada.id)) == before


@pytest.fixture
def redirected(store):
    """One of Ada's pages has turned out to be a forum's."""
    pages = [page for page in store.read(PageRecord) if page.url.endswith("/pies")]
    store.write(replace(page, url="https://old.Forum.invalid:8443/pies") for page in pages)


def test_commands_heed_their_own_setting_and_redirects(
    store, redirected, tmp_path, monkeypatch, capsys
):
    def outputs():
        file = tmp_path / "out.jsonl"
        assert main(["export", "--store", store.name, "-o", str(file)]) == 0
        assert main(["profile", "Ada Quill", "--store", store.name]) == 0
        return file.read_text("utf-8"), capsys.readouterr().out

    assert all("saffron" in text for text in outputs())
    monkeypatch.setenv("L2Q_DENY_SITES", "other.invalid,forum.invalid")
    assert all("saffron" not in text and "Lantern" in text for text in outputs())

    monkeypatch.setenv("L2Q_DENY_SITES", "https://forum.invalid/")
    assert main(["profile", "Ada Quill", "--store", store.name]) == 2
    assert "L2Q_DENY_SITES" in capsys.readouterr().err


def test_the_app_heeds_its_own_setting(store, redirected):
    with served(store.name, "-s", "L2Q_DENY_SITES=forum.invalid") as app:
        text = app.get("/api/export.jsonl").text

    assert "saffron" not in text and "Lantern" in text


def test_a_reported_fact_does_not_open_a_page_on_a_denied_site(client, visit, store, ada):
    fact = next(f for f in client.get(f"/api{ada}").json()["facts"] if "saffron" in f["value"])
    client.put(f"/api{ada}/error-reports/{fact['id']}")
    path = f"{ada}/facts/{fact['id']}"

    assert "It rained" in client.get(path).text
    with Store(store.name, deny_sites=["127.0.0.1"]) as denying:
        assert "It rained" not in visit(store=denying).get(path).text
