"""The report's runs, and what the export buttons give."""

import codecs
import csv
import io
import json
from dataclasses import replace

import pytest
from openpyxl import load_workbook
from parsel import Selector

from l2q_crawl.cli.main import main
from l2q_crawl.harvest.endings import CloseReason
from l2q_crawl.reports import export
from l2q_crawl.store.records import RunRecord


def buttons(client, path):
    links = Selector(client.get(path).text).css("[aria-label=Export] a")
    return {link.css("::text").get(): link.attrib["href"] for link in links}


def test_an_export_has_the_entities_that_the_filter_shows(client):
    files = {n: client.get(href) for n, href in buttons(client, "/entities?name=per").items()}

    assert {json.loads(line)["entity"] for line in files["JSON Lines"].iter_lines()} == {"Peru"}
    assert "Peru" in files["CSV"].text and "Ada" not in files["CSV"].text
    for sheet in load_workbook(io.BytesIO(files["Excel"].content)):
        assert {row[0] for row in sheet.values} == {"entity", "Peru"}
    assert not buttons(client, "/entities?name=nobody")


def test_the_csv_button_suits_excel_and_has_every_entity(client):
    content = client.get(buttons(client, "/entities")["CSV"]).content

    assert content.startswith(codecs.BOM_UTF8)
    rows = list(csv.DictReader(io.StringIO(content.decode("utf-8-sig"))))
    assert [row["entity"] for row in rows if not row["url"]] == ["Éire"]
    assert client.get("/api/export.csv?spreadsheet=true").content == content
    for_programs = client.get("/api/export.csv").content.decode()
    assert for_programs.startswith("entity,") and "Éire" not in for_programs


@pytest.mark.parametrize("installed", [True, False])
def test_parquet_has_a_button_only_with_its_extra(client, monkeypatch, installed):
    monkeypatch.setattr(export, "find_spec", lambda _: installed)

    for path in ("/entities", "/report"):
        assert ("Parquet" in buttons(client, path)) == installed


def test_a_run_has_a_name_and_leads_to_its_queries(client, store):
    (link,) = Selector(client.get("/report").text).css(".runs a")
    assert link.css("::text").get() == "Ada Quill, Peru and 1 more"

    run = client.get(f"/api{link.attrib['href']}").json()
    queries = [query for entity in run["entities"] for query in entity["queries"]]
    assert sum(query["paid"] for query in queries) == run["summary"]["paid_calls"] > 0
    assert sum(query["new_pages"] for query in queries) == client.get("/api/report").json()["pages"]
    shown = Selector(client.get(link.attrib["href"]).text).css(".calls .what bdi::text").getall()
    assert shown == [query["query"] for query in queries]

    assert main(["forget", "Peru", "--store", store.name]) == 0
    assert all("Peru" not in client.get(path).text for path in ("/report", link.attrib["href"]))
    assert client.get("/report/runs/0000").status_code == 404


def test_a_free_repeat_has_the_same_name_and_every_ending_is_in_words(client, store):
    (run,) = store.read(RunRecord)
    store.write(replace(run, id=f"r{n}", reason=each.value) for n, each in enumerate(CloseReason))

    runs = client.get("/api/report").json()["runs"]
    assert len({each["name"] for each in runs}) == 1
    assert len({each["ending"] for each in runs}) == len(CloseReason)
    assert all("l2q_" not in client.get(path).text for path in ("/report", "/report/runs/r1"))
