"""Search over the harvest and indexed files, while both change."""

from threading import Event

import pytest
from parsel import Selector
from support.desktops import message
from support.dossiers import store_page
from support.people import CEVICHE
from support.servers import wait_until

from l2q_crawl.cli.main import main
from l2q_crawl.index.updating import update_index
from l2q_crawl.web import app_state, background_cache


@pytest.fixture
def files(tmp_path):
    (folder := tmp_path / "files").mkdir()
    (folder / "lunch.eml").write_bytes(message("Lunch", "Shall we have ceviche on Friday?"))
    update_index([folder], tmp_path / "index")
    return folder


def found(client, **parameters):
    hits = client.get("/api/search", params=parameters).json()["hits"]
    return [(hit["type"], hit["title"]) for hit in hits]


def test_the_harvest_and_files_are_searched_together_and_filtered(visit, files):
    client = visit(index=files.parent / "index")
    mail, page = ("email", "Lunch"), ("html", "Peru")

    assert sorted(found(client, q="ceviche")) == [mail, page]
    assert found(client, q="ceviche friday")[0] == mail
    assert found(client, q="ceviche", type="email") == [mail]
    assert found(client, q="ceviche", aspect="Food") == [page]
    assert found(client, q="ceviche", aspect="awards") == []

    (hit,) = client.get("/api/search?q=ceviche&type=html").json()["hits"]
    assert client.get(f"/api/entities/{hit['entity_id']}").json()["entity"]["name"] == "Peru"
    lines = client.get(f"/api/documents/{hit['id']}?q=CEVICHE").json()["lines"]
    assert {"text": CEVICHE, "is_heading": False, "marks": [[11, 18]]} in lines
    assert 'href="file:' not in client.get("/search?q=friday").text

    for number in range(12):
        (files / f"{number}.txt").write_text(f"Note {number} on a quokka.")
    update_index([files], files.parent / "index")
    pages = [client.get(f"/api/search?q=quokka&page={page}").json() for page in (1, 2)]
    assert [page["has_more"] for page in pages] == [True, False]
    assert len({hit["url"] for page in pages for hit in page["hits"]}) == 12


def test_the_index_follows_the_store_without_a_visitor(client, store, monkeypatch):
    monkeypatch.setattr(background_cache, "QUIET", 0.01)
    built, build = [], app_state.DocumentIndex
    monkeypatch.setattr(app_state, "DocumentIndex", lambda *a: built.append(1) or build(*a))

    with client:
        assert found(client, q="quokka") == []
        store_page(store, "Perth", "https://pages.invalid/perth", ["Perth has a quokka."])
        wait_until(lambda: len(built) > 1, "it waits for the next search")
        assert found(client, q="quokka") == [("html", "Perth")]


def test_accents_do_not_matter_and_the_typed_spelling_comes_first(client, store):
    for name in ("Renée Müller", "Renee Muller", "Łódź"):
        store_page(store, name, f"https://pages.invalid/{name}", [f"This is {name}."])

    for names in (["Renée Müller", "Renee Muller"], ["Renee Muller", "Renée Müller"]):
        assert [title for _, title in found(client, q=names[0])] == names
    results = Selector(client.get("/search?q=lodz").text)
    stored = Selector(client.get(results.css(".hit h3 a::attr(href)").get()).text)
    assert results.css("mark::text").get() == stored.css("p mark::text").get() == "Łódź"


def test_the_way_back_from_a_document_keeps_the_filters(client):
    search = "/search?q=ceviche&type=html&aspect=food"
    hit = Selector(client.get(search).text).css(".hit h3 a::attr(href)").get()

    assert Selector(client.get(hit).text).css(".kicker a::attr(href)").get() == search


def test_a_lists_lines_stay_apart(visit, files):
    (files / "list.txt").write_text("milk\nfresh eggs\nbread\n")
    (files / "list.html").write_text("<html><body><p>milk<br>fresh eggs<br>bread</p></body></html>")
    update_index([files], files.parent / "index")
    client = visit(index=files.parent / "index")

    hits = client.get("/api/search?q=eggs").json()["hits"]
    assert [hit["passage"]["text"] for hit in hits] == ["milk · fresh eggs · bread"] * 2
    for hit in hits:
        lines = client.get(f"/api/documents/{hit['id']}").json()["lines"]
        assert "milk\nfresh eggs\nbread" in "\n".join(line["text"] for line in lines)


def test_a_hit_in_the_title_alone_shows_how_the_text_opens(visit, files):
    page = Selector(visit(index=files.parent / "index").get("/search?q=lunch&type=email").text)

    assert page.css(".hit h3 mark::text").get() == "Lunch"
    assert page.css(".hit p::text").get() == "Shall we have ceviche on Friday?"


def test_a_slow_rebuild_keeps_nobody_waiting_and_shows_nothing_forgotten(
    client, store, monkeypatch
):
    go_on, build = Event(), app_state.DocumentIndex
    monkeypatch.setattr(background_cache, "MAX_WAIT", 0)
    monkeypatch.setattr(app_state, "DocumentIndex", lambda *a: go_on.wait(100) and build(*a))

    assert client.get("/api/search?q=ceviche").status_code == 503
    assert "The documents are being indexed" in client.get("/search?q=ceviche").text
    go_on.set()
    wait_until(lambda: client.get("/api/search").is_success, "it is never built")
    (hit,) = client.get("/api/search?q=ceviche").json()["hits"]

    go_on.clear()
    assert main(["forget", "Peru", "--store", store.name]) == 0
    stale = client.get("/api/search?q=ceviche+saffron").json()
    assert (stale["up_to_date"], [each["entity"] for each in stale["hits"]]) == (
        False,
        ["Ada Quill"],
    )
    assert client.get(f"/api/documents/{hit['id']}").status_code == 404
    waiting = Selector(client.get("/search?q=quokka").text)
    assert waiting.css("[data-live] .empty b::text").get() == "No match so far."
    go_on.set()
    wait_until(lambda: client.get("/api/search").json()["up_to_date"], "it stays stale")
