"""The list, profiles, error reports and downloads, on a store that a real crawl has filled."""

import csv
import io
from dataclasses import replace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from parsel import Selector
from support.dossiers import store_page
from support.people import CEVICHE, DEGREE, PIES

from l2q_crawl.cli.main import main
from l2q_crawl.domain.report_labels import SkipReason, read_labels
from l2q_crawl.store.records import EntityRecord, FindingRecord, ItemRecord, PageRecord
from l2q_crawl.store.store import Store
from l2q_crawl.web.views.marking import MarkedLine, with_quote


def marked(lines):
    return [line["text"][start:end] for line in lines for start, end in line["marks"]]


def fact_that(profile, **wanted):
    return next(fact for fact in profile["facts"] if wanted.items() <= fact.items())


def test_the_list_has_coverage_and_pages_and_filters(client, store):
    store.write(EntityRecord(f"{n:02}", f"filler {n:02}") for n in range(30))

    first, last = (client.get(f"/api/entities?page={page}").json() for page in (1, 99))
    assert (first["total"], last["page"], last["pages"]) == (33, 2, 2)
    listed = {entity["name"]: entity for entity in first["entities"] + last["entities"]}
    assert len(listed) == 33
    assert [*listed][:3] == ["Ada Quill", "Éire", "filler 00"]
    assert {c["aspect"]: c["pages"] for c in listed["Ada Quill"]["coverage"]} == {
        "awards": 1,
        "food": 2,
    }
    assert [listed[n]["status"] for n in ("Éire", "filler 00")] == ["nothing found", "not started"]
    for typed, names in [("EIRE", ["Éire"]), ("%", []), ("a  quill", ["Ada Quill"])]:
        found = client.get("/api/entities", params={"name": typed}).json()["entities"]
        assert [entity["name"] for entity in found] == names
    for entity in listed["Éire"], listed["filler 00"]:
        assert "No facts" in client.get(f"/entities/{entity['id']}").text


def test_a_profile_is_in_order_and_each_fact_leads_to_its_words(client, ada):
    profile = client.get(f"/api{ada}").json()

    assert [fact["aspect"] for fact in profile["snapshot"]] == [
        "employment",
        "birthday",
        "portrait",
    ]
    assert [event["date"][:4] for event in profile["timeline"]] == ["2015", "2010", "2001", "1974"]
    confidences = [source["confidence"] for source in profile["sources"]]
    assert confidences == sorted(confidences, reverse=True) and len(set(confidences)) > 1
    assert len(fact_that(profile, aspect="education")["sources"]) == 2
    for fact in profile["facts"]:
        for number, source in enumerate(fact["sources"]):
            path = f"{ada}/facts/{fact['id']}?source={number}"
            in_text = fact["aspect"] not in ("birthday", "portrait")
            assert marked(client.get(f"/api{path}").json()["lines"]) == [source["quote"]] * in_text
            shown = Selector(client.get(path).text).css("#marked mark::text").getall()
            assert shown == [source["quote"]]


def test_every_fact_on_the_page_has_an_error_button(client, ada):
    page = Selector(client.get(ada).text)

    places = page.css("#snapshot li, .facts tbody tr, #timeline li")
    assert len(places) > len(client.get(f"/api{ada}").json()["facts"])
    assert all(len(place.css("form.report button")) == 1 for place in places)


def test_a_report_hides_a_fact_everywhere_until_it_is_withdrawn(client, ada, store, capsys):
    before = client.get(f"/api{ada}").json()
    wrong = [fact_that(before, value=PIES), fact_that(before, aspect="education")]
    paths = [f"/api{ada}/error-reports/{fact['id']}" for fact in wrong]

    assert [client.put(path).status_code for path in paths * 2] == [200] * 4
    after = client.get(f"/api{ada}").json()
    wrong += [fact for fact in before["facts"] if fact["value"] == DEGREE]  # the field's sentence
    assert after["facts"] == [fact for fact in before["facts"] if fact not in wrong]
    assert "2001" not in [event["date"] for event in after["timeline"]]
    assert len(after["error_reports"]) == 2
    assert "saffron" not in client.get("/api/export.jsonl").text
    assert main(["profile", "Ada Quill", "--store", store.name]) == 0
    assert "saffron" not in capsys.readouterr().out

    assert [client.delete(path).status_code for path in paths] == [204, 204]
    assert client.get(f"/api{ada}").json() == before


def test_a_sentence_of_the_timeline_is_marked_and_reported_alone(client, store):
    events = ["The port opened in 1903.", "A storm closed it in 1950."]
    store_page(store, "Lima", "https://pages.invalid/lima", [" ".join(events)], ["history"])
    before = client.get("/api/entities/Lima").json()
    newest = before["timeline"][0]["fact_id"]

    assert marked(client.get(f"/api/entities/Lima/facts/{newest}").json()["lines"]) == events[1:]
    assert client.put(f"/api/entities/Lima/error-reports/{newest}").is_success
    after = client.get("/api/entities/Lima").json()
    assert [event["value"] for event in after["timeline"]] == events[:1]
    assert [fact["value"] for fact in after["facts"]] == events[:1]
    assert [each.skip_reason for each in read_labels(store, ["history"], [])] == [SkipReason.EVENT]


def test_a_founding_is_on_the_timeline_once_and_passages_are_no_facts(client, store, capsys):
    founding, plant = "Acme is a company that was founded in 1950.", "It opened a plant in 1950."
    store_page(store, "Acme", "https://pages.invalid/acme", [f"{founding} {plant}"], ["history"])
    store.write([EntityRecord("Acme", "Acme", columns={"kind": "organisation"})])

    page = Selector(client.get("/entities/Acme").text)
    assert page.css("#timeline a::text").getall() == [plant, founding]
    assert "1 fact and 1 passage from 1 source" in page.css(".heading .meta").get()
    assert main(["profile", "Acme", "--store", store.name]) == 0
    text = capsys.readouterr().out
    assert "Facts: 1. Passages: 1." in text
    timeline = text.partition("TIMELINE")[2].strip().splitlines()
    assert [line.split(maxsplit=1) for line in timeline] == [["1950", founding], ["1950", plant]]


def test_a_bare_date_on_the_timeline_says_what_happened(client, ada, store, capsys):
    assert Selector(client.get(ada).text).css("#timeline a::text").getall()[-1] == "Birthday"
    assert main(["profile", "Ada Quill", "--store", store.name]) == 0
    assert capsys.readouterr().out.partition("TIMELINE")[2].split()[:2] == [
        "1974-05-06",
        "birthday",
    ]


def lands(client, response):
    """Whether the place that a redirect names is on its page."""
    address, _, anchor = response.headers["Location"].partition("#")
    return bool(Selector(client.get(address).text).xpath("//*[@id=$id]", id=anchor))


def test_from_every_source_page_the_way_back_error_and_restore_lead_somewhere(client, store):
    texts = [f"The {name} opened in 19{n}0. It is old." for n, name in enumerate("abcdefg")]
    store_page(store, "Lima", "https://pages.invalid/lima", texts, ["history"])
    client.follow_redirects = False
    profile = Selector(client.get("/entities/Lima?passages=50").text)

    for section in ("#snapshot", ".details", "#timeline", "#sources"):
        link = profile.css(f"{section} a.fact::attr(href)").getall()[-1]
        source = Selector(client.get(link).text)
        address, _, anchor = source.css(".heading a::attr(href)").get().partition("#")
        assert Selector(client.get(address).text).css(f"#{anchor}")
        place = {"place": source.css("[name=place]::attr(value)").get()}
        assert lands(client, client.post(source.css("main form::attr(action)").get(), data=place))

        again = Selector(client.get(link).text)
        assert "Reported" in again.css("[role=status]::text").get() and again.css("#marked")
        # From the list of reports, which knows neither the section nor the number of passages.
        restore = Selector(client.get("/entities/Lima").text).css("#reports form::attr(action)")
        assert lands(client, client.post(restore.get()))


def test_what_a_crawl_wrote_after_its_entity_was_forgotten_can_be_forgotten(store):
    (peru,) = store.read(EntityRecord, name="Peru")
    store.write([], remove=[peru])

    assert main(["forget", "Peru", "--store", store.name]) == 0
    assert not store.read(ItemRecord, entity_id=peru.id)


def test_downloads_and_the_report(client):
    rows = csv.DictReader(io.StringIO(client.get("/api/export.csv").text))
    assert [row["entity"] for row in rows if CEVICHE in row["paragraphs"]] == ["Peru"]
    for path, start in [("export.xlsx", b"PK"), ("report.html", b"<!doctype")]:
        response = client.get(f"/api/{path}")
        assert response.content.startswith(start)
        assert response.headers["Content-Disposition"].startswith("attachment")
    report = client.get("/api/report").json()
    assert (report["entities"], report["pages"]) == ({"found": 2, "nothing found": 1}, 4)
    assert "Yield per call" in client.get("/report").text


def test_text_that_utf8_lacks_and_addresses_that_are_not_the_webs(client, ada, store):
    odd, script = "Ada Quill eats \ud800 cheese for dinner at a bakery.", "javascript:alert(1)"
    owner, paragraphs = ada.rpartition("/")[2], [{"text": odd, "relevance": 0.9}]
    finding = FindingRecord(owner, "x", script, "x", "run", "judged")
    item = {"title": "Odd \ud800", "paragraphs": paragraphs}
    store.write([finding, PageRecord("x", script, "", item, 0)])
    store.write([ItemRecord(owner, "food", "x", item, "run", "run")])
    store.write([replace(finding, address="y", page_key="gone", url=f"{script}#y")])
    store.write([ItemRecord(owner, "wine", "y", item, "run", "run")])

    facts = client.get(f"/api{ada}").json()["facts"]
    paths = [ada, "/search?q=eats", *(f"{ada}/facts/{fact['id']}" for fact in facts)]
    for path in paths:
        assert client.get(f"/api{path}").status_code == 200
        links = Selector(client.get(path).text).css("a::attr(href)").getall()
        assert all(link.startswith(("/", "#", "?", "http://127.0.0.1")) for link in links)
    assert script in client.get(ada).text


@pytest.mark.parametrize(
    ("path", "status", "complaint"),
    [
        ("/entities/0000", 404, "no such entity"),
        ("{ada}/facts/0000", 404, "no such fact"),
        ("/harvests/0000", 404, "no such harvest"),
        ("/games/0000", 404, "no such game"),
        ("/documents/0000", 404, "no such document"),
        ("/nowhere", 404, "nothing at this address"),
        ("/entities?page=0", 422, "greater than or equal to 1"),
        ("/search?q=a&type=scroll", 400, "its types are: html"),
    ],
)
def test_a_refusal_is_a_page_or_json(client, ada, path, status, complaint):
    page, data = (client.get(prefix + path.format(ada=ada)) for prefix in ("", "/api"))

    assert page.status_code == data.status_code == status
    assert complaint in Selector(page.text).css("main [role=alert]::text").get()
    assert complaint in data.json()["detail"]


def test_an_empty_store_explains_itself_on_every_page(visit, tmp_path):
    with Store(tmp_path / "empty.db", create=True) as store:
        client = visit(store=store)
        for path in ("/", "/entities", "/search?q=a", "/report"):
            assert Selector(client.get(path).text).css(".empty b::text").get()
        assert "at least two documents" in client.get("/games").text
        assert client.post("/api/games").status_code == 409


def test_the_description_covers_the_api_and_the_page_shows_it(client):
    paths = client.get("/openapi.json").json()["paths"]
    page = client.get("/api").text

    assert "/api/entities/{entity_id}/error-reports/{fact_id}" in paths
    assert all(path.startswith("/api/") and path in page for path in paths)


@settings(derandomize=True, max_examples=200)
@given(st.lists(st.text("ab \n\xa0é", min_size=1), min_size=1, max_size=5), st.data())
def test_any_stretch_of_a_page_is_marked_whatever_its_white_space(texts, data):
    whole = " ".join(texts)
    start = data.draw(st.integers(0, len(whole) - 1))
    quote = whole[start : data.draw(st.integers(start + 1, len(whole)))]

    lines = with_quote([MarkedLine(text) for text in texts], " ".join(quote.split()))

    found = "".join(line.text[a:b] for line in lines for a, b in line.marks)
    assert "".join(found.split()) == "".join(quote.split())
