"""A stored or listed name is suggested for a mistyped one."""

import pytest
from support.apps import served, settings_for
from support.people import publish_people
from support.servers import wait_until

from l2q_crawl.index.collection import Collection, Entry
from l2q_crawl.store.records import EntityRecord
from l2q_crawl.text.documents import Document, Paragraph
from l2q_crawl.web.access import Access


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("Ada Qiull", ["Ada Quill"]),
        ("pery", ["Peru"]),
        ("Eire", ["Éire"]),
        ("Germny", ["Germany"]),
        ("Model 3 Tourer", []),
        ("Perú", []),
        ("PERU", []),
        ("Pisa", []),
    ],
)
def test_only_a_slip_gets_a_suggestion(store, client, typed, meant):
    peers = EntityRecord("a", "Germany", peer=True), EntityRecord("b", "Model 5 Tourer")
    store.write([*peers, EntityRecord("c", "República del Perú", aliases=["Perú"])])
    suggested = client.get("/api/suggestions", params={"name": typed}).json()
    assert [each["name"] for each in suggested] == meant


def test_the_names_of_an_index_are_suggested(visit, tmp_path):
    document = Document("Germany", (Paragraph("It lies in Europe."),))
    entry = Entry.of_document("https://example.org/de", "html", document, entity="Germany")
    Collection.build([entry]).save(tmp_path / "index")
    page = visit(index=tmp_path / "index").get("/entities?name=Germny").text
    assert 'href="/?name=Germany"' in page


@pytest.mark.parametrize(
    ("path", "status"),
    [("/entities?name=ada+qill", 200), ("/entities/Ada Qill", 404), ("/adaquill", 404)],
)
def test_the_filter_and_a_wrong_address_lead_to_the_profile(client, ada, path, status):
    response = client.get(path)
    assert (response.status_code, f'<a href="{ada}">' in response.text) == (status, True)


def test_the_api_names_it_but_not_without_the_token(client, visit):
    assert "did you mean Peru?" in client.get("/api/entities/Pery").json()["detail"]
    guarded = visit(access=Access(token="a-token-of-some-length"))
    assert all("Peru" not in guarded.get(path).text for path in ("/Pery", "/static/Pery"))


def test_the_query_box_asks_before_it_spends_a_call(store, web, tmp_path):
    publish_people(web)
    with served(tmp_path / "harvest.db", *settings_for(web)) as app:
        form = {"name": "Pery", "aspects": "food"}
        assert "Did you mean <bdi>Peru" in app.post("/harvests", data=form).text
        assert not app.get("/api/harvests").json()

        started = app.post("/harvests", data=form | {"is_meant": "true"})

        path = f"/api{started.headers['location']}"
        wait_until(lambda: app.get(path).json()["state"] != "running", "it does not end")
    assert web.queries[0].startswith("Pery")
