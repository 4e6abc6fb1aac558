"""`l2q fill` and the `fill` spider, through real crawls."""

import json
import signal
from collections import Counter
from zipfile import ZipFile

import pytest
from support.crawls import L2Q, TESTS, run_crawl
from support.shops import cells, page, publish, shops, write_sheet
from support.web import HANG_UP, Answer, Web, listing

from l2q_crawl.cli.main import main
from l2q_crawl.filling.judging import judge_sheet
from l2q_crawl.store.records import CellRecord, ItemRecord, RowRecord, SheetRecord
from l2q_crawl.store.sheets import all_rows, review_cell
from l2q_crawl.store.store import Store

SPIDER = ("-m", "scrapy", "crawl", "fill")


@pytest.fixture
def settings(web):
    return {"L2Q_BACKEND": "searxng", "L2Q_BACKEND_URL": web.url, "L2Q_RATE": 1000}


@pytest.fixture
def fill(tmp_path, settings):
    def run(listed, given=(), *options, started=lambda process: None, **more):
        sheet = write_sheet(tmp_path / "sheet.csv", listed, given)
        command = (*L2Q, "fill", str(sheet), *map(str, options))
        output = "-o", "out.jsonl"
        return run_crawl(tmp_path, {}, settings | more, command, output=output, started=started)

    return run


def known(listed):
    return {shop.name: {"phone": shop.phone, "fax": shop.fax} for shop in listed}


def test_a_row_asks_for_its_name_and_then_for_its_open_column_and_a_rerun_is_free(fill, web):
    publish(web, listed := shops(3))

    first = fill([*listed, listed[0]])

    assert first.status == 0, first.log
    assert [row["entity"] for row in first.items] == [s.name for s in [*listed, listed[0]]]
    assert cells(first.items, "phone") == [s.phone for s in [*listed, listed[0]]]
    assert cells(first.items, "fax") == [s.fax for s in [*listed, listed[0]]]
    [source] = first.items[1]["cells"]["fax"]["sources"]
    assert source["url"].endswith(f"/orders/{listed[1].slug}.html")
    assert listed[1].fax in source["quote"]
    assert sorted(web.queries) == sorted(q for s in listed for q in (s.name, f"{s.name} fax"))
    assert "8 cells found, 0 not found, 0 incomplete; 6 search calls" in first.printed

    corrected = fill([*listed, listed[0]], {listed[1].name: {"fax": "(212) 700-0000"}})
    fed_back = fill(listed, known(listed) | {listed[2].name: {}})
    again = fill([*listed, listed[0]])

    assert len(web.queries) == 6
    assert cells(corrected.items, "fax", "status") == ["found", "given", "found", "found"]
    assert cells(fed_back.items, "fax") == [shop.fax for shop in listed]
    assert again.items == first.items


def test_a_correction_or_deletion_in_the_output_is_kept_without_a_call(tmp_path, web, settings):
    publish(web, listed := shops(2))
    command = (*L2Q, "fill", str(write_sheet(tmp_path / "sheet.csv", listed)))
    out = tmp_path / "out.csv"
    run_crawl(tmp_path, {}, settings, command, output=("-o", out.name))
    out.write_bytes(out.read_bytes().replace(listed[1].fax.encode(), b"(212) 700-0000", 1))

    crawl = run_crawl(tmp_path, {}, settings, command, output=("-o", out.name))

    assert [row["fax"] for row in crawl.items] == [listed[0].fax, "(212) 700-0000"]
    assert len(web.queries) == 4
    with Store(tmp_path / "harvest.db") as store:
        assert [cell.position for cell in store.read(CellRecord, is_correction=True)] == [1]

    out.write_bytes(out.read_bytes().replace(listed[0].fax.encode(), b"", 1))
    crawl = run_crawl(tmp_path, {}, settings, command, output=("-o", out.name))

    assert [row["fax"] for row in crawl.items] == ["", "(212) 700-0000"]
    assert "2 cells found, 1 not found" in crawl.printed


def test_the_links_of_a_given_website_spare_all_calls(tmp_path, web, settings):
    [shop] = shops(1)
    menu = "".join(f"<a href=/{to}.html>{to}</a> " for to in ("news", "gallery", "contact"))
    web.add("/", page(shop.name, f"{shop.name} sells and mends what it makes.", menu=menu))
    web.add("/contact.html", page("Contact us", f"Phone: {shop.phone}", f"Fax: {shop.fax}"))
    sheet = tmp_path / "sheet.csv"
    sheet.write_text(f"entity,website,phone,fax\n{shop.name},{web.url}/,,\n")

    crawl = run_crawl(tmp_path, {"sheet": sheet}, settings, SPIDER, TESTS.parent)

    assert cells(crawl.items, "phone") + cells(crawl.items, "fax") == [shop.phone, shop.fax]
    assert set(crawl.items[0]) == {"entity", "context", "cells"}
    assert (web.queries, crawl.stats["l2q/cells/found"]) == ([], 2)

    appended = run_crawl(
        tmp_path, {"sheet": sheet}, settings, SPIDER, TESTS.parent, ("-o", "feed.jsonl")
    )
    assert (appended.status, appended.items) == (1, crawl.items)
    assert "would repeat its rows" in appended.log


def test_a_value_in_a_sites_template_makes_only_its_first_page_relevant(fill, web, tmp_path):
    [shop] = shops(1)
    top = "Free delivery on all orders of this month.", f"Phone: {shop.phone}"
    fax, menu = f"Fax: {shop.fax}", "<a href=/a.html>Home</a>"
    about = page(shop.name, *top, f"{shop.name} mends all that it makes and sells.", menu=menu)
    form = f"Trade customers send their orders to {shop.name} on the printed form."
    orders = page(f"{shop.name}: orders", *top, form, fax, menu=menu)
    web.search = lambda *_: listing([web.add("/a.html", about), web.add("/b.html", orders)])

    crawl = fill([shop])

    assert cells(crawl.items, "phone") + cells(crawl.items, "fax") == [shop.phone, shop.fax]
    with Store(tmp_path / "harvest.db") as store:
        items = [record.item for record in store.read(ItemRecord)]
    relevant = {(i["aspect"], i["url"][-6:], p["text"]) for i in items for p in i["paragraphs"]}
    assert relevant == {("phone", "a.html", top[1]), ("fax", "b.html", fax)}


def test_a_column_that_no_call_fills_stops_costing_and_the_artifact_remembers(fill, web, tmp_path):
    publish(web, listed := shops(46), fax_page=False)
    artifact = tmp_path / "shops.l2q"

    first = fill(listed[:40], known(listed[:3]), "--save", artifact, L2Q_CONCURRENT_HARVESTS=4)

    asked = {query.removesuffix(" fax") for query in web.queries if query.endswith(" fax")}
    assert listed[0].name in asked
    assert len(asked) < 25
    assert Counter(cells(first.items, "fax", "status")) == {"given": 3, "not found": 37}
    with ZipFile(artifact) as archive:
        saved = archive.read("sheet.json").decode().lower()
    assert "phone" in saved
    assert not [s for s in listed if s.phone[-8:] in saved or s.name.split()[0].lower() in saved]

    web.queries.clear()
    second = fill(listed[40:], (), "--domain", artifact)

    assert sorted(web.queries) == sorted(shop.name for shop in listed[40:])
    assert cells(second.items, "phone") == [shop.phone for shop in listed[40:]]
    assert "phone, artifact" in second.printed


def test_corrections_overrule_an_artifact_but_a_value_on_no_page_does_not(fill, web, tmp_path):
    listed, artifact = shops(13), tmp_path / "shops.l2q"

    def search(query, number):
        shop = next(shop for shop in listed if query.startswith(shop.name))
        intro = f"{shop.name} is a family business that sells and mends what it makes."
        lines = f"Showroom: {shop.phone}", f"Workshop: {shop.fax}"
        return listing([web.add(f"/{shop.slug}.html", page(shop.name, intro, *lines))])

    def phones(given):
        crawl = fill(listed[7:], given, "--domain", artifact)
        return cells(crawl.items, "phone")[4:]

    web.search = search
    fill(listed[:7], {s.name: {"phone": s.phone} for s in listed[:6]}, "--save", artifact)

    assert phones({listed[7].name: {"phone": "(212) 700-0000"}}) == [s.phone for s in listed[11:]]
    assert phones({s.name: {"phone": s.fax} for s in listed[7:11]}) == [s.fax for s in listed[11:]]


def test_an_outage_does_not_replace_an_artifact(fill, web, tmp_path):
    web.search = lambda query, number: Answer(503)
    (artifact := tmp_path / "shops.l2q").write_bytes(b"earlier")

    crawl = fill(listed := shops(2), known(listed[:1]), "--save", artifact, L2Q_RETRIES=0)

    assert (crawl.status, artifact.read_bytes()) == (1, b"earlier")
    assert "shops.l2q was not written" in crawl.log and "--domain" not in crawl.printed


def test_the_log_warns_once_of_a_row_and_leaves_out_scrapys_details(fill):
    [shop] = shops(1)

    log = fill([shop]).log

    assert log.count("spelled right?") == log.count(f"{shop.name}: no search returned") == 1
    assert not [text for text in ("Enabled", "Overridden", "Dumping", "stops:") if text in log]
    assert "Overridden" in fill([shop], LOG_LEVEL="DEBUG").log


def test_examples_go_first_and_further_full_rows_cost_nothing(fill, web):
    publish(web, listed := shops(26))

    crawl = fill(listed, known(listed[1:]))

    asked = list(dict.fromkeys(query.removesuffix(" fax") for query in web.queries))
    assert (set(asked[:-1]), asked[-1]) == ({s.name for s in listed[1:21]}, listed[0].name)
    assert cells(crawl.items, "fax") == [shop.fax for shop in listed]


def test_a_cap_leaves_cells_incomplete_and_the_next_run_fills_them(fill, web):
    publish(web, listed := shops(3))

    dry = fill(listed, L2Q_DRY_RUN=1)
    assert (dry.status, dry.items, web.queries) == (0, [], [])
    assert "At most 9 search calls" in dry.printed
    assert ["fax", "phone", "0", "3"] in map(str.split, dry.printed.splitlines())

    capped = fill(listed, L2Q_MAX_QUERIES=3)
    assert capped.status == 1
    assert cells(capped.items, "phone") == [shop.phone for shop in listed]
    assert cells(capped.items, "fax", "status") == ["incomplete"] * 3

    whole = fill(listed)
    assert (whole.status, cells(whole.items, "fax")) == (0, [shop.fax for shop in listed])
    assert len(web.queries) == 6
    assert "At most 0 search calls" in fill(listed, L2Q_DRY_RUN=1).printed


def test_a_vetoed_query_is_left_to_a_later_run(fill, web):
    publish(web, listed := shops(1))

    vetoed = fill(listed, EXTENSIONS={"support.shops.NoFaxQueries": 0})

    assert (vetoed.status, web.queries) == (0, [listed[0].name])
    assert cells(fill(listed).items, "fax") == [listed[0].fax]


@pytest.mark.parametrize("routing", ["best", "all"])
def test_several_backends_share_a_rows_calls(fill, web, routing):
    publish(web, listed := shops(2))
    with Web() as empty:
        backends = [
            {"name": name, "backend": "searxng", "url": server.url, "private": False}
            for name, server in [("empty", empty), ("full", web)]
        ]
        alone = {"L2Q_BACKEND": "", "L2Q_BACKEND_URL": ""}
        crawl = fill(listed, L2Q_BACKENDS=json.dumps(backends), L2Q_ROUTING=routing, **alone)

    assert crawl.status == 0, crawl.log
    assert cells(crawl.items, "phone") == [shop.phone for shop in listed]
    calls = Counter(" ".join(query.split()[:2]) for query in empty.queries + web.queries)
    assert max(calls.values()) <= 3


def test_a_failed_call_is_not_sent_again_for_each_column(fill, web):
    publish(web, listed := shops(2))
    search = web.search
    web.search = lambda query, n: Answer(500) if listed[1].name in query else search(query, n)

    crawl = fill(listed, L2Q_RETRIES=0)

    assert (crawl.status, web.queries.count(listed[1].name)) == (1, 1)
    assert cells(crawl.items, "phone", "status") == ["found", "incomplete"]


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGKILL])
def test_a_stopped_run_has_its_finished_rows_and_pays_nothing_twice(fill, web, tmp_path, stop):
    publish(web, listed := shops(4))
    search, processes = web.search, []

    def stopping(query, number):
        if query != listed[2].name:
            return search(query, number)
        processes[0].send_signal(stop)
        return search(query, number) if stop == signal.SIGINT else HANG_UP

    web.search = stopping
    stopped = fill(listed, started=processes.append, L2Q_CONCURRENT_HARVESTS=1)

    with Store(tmp_path / "harvest.db") as store:
        stored = [cell.value for cell in store.read(CellRecord, question="fax")]
    assert (stored[:2], stored[3]) == ([listed[0].fax, listed[1].fax], None)
    if stop == signal.SIGINT:
        assert (stopped.status, cells(stopped.items, "fax")) == (130, stored)
        assert stopped.items[3]["cells"]["fax"]["status"] == "incomplete"

    web.search = search
    assert cells(fill(listed).items, "fax") == [shop.fax for shop in listed]
    twice = [query for query, times in Counter(web.queries).items() if times > 1]
    assert twice == ([listed[2].name] if stop == signal.SIGKILL else [])  # it was never answered


def test_a_cell_that_was_given_is_looked_for_once_it_is_blank(fill, web):
    publish(web, listed := shops(22))
    faxes = {shop.name: {"fax": shop.fax} for shop in listed}
    fill(listed, faxes | {listed[20].name: {}})
    assert f"{listed[21].name} fax" not in web.queries

    crawl = fill(listed, faxes | {listed[21].name: {}})

    assert crawl.items[21]["cells"]["fax"]["value"] == listed[21].fax


def test_the_snippet_of_a_page_that_cannot_be_read_answers(fill, web):
    [shop] = shops(1)
    url = web.add("/closed.html", Answer(403))
    result = f'{{"url": "{url}", "title": "{shop.name}", "content": "Phone: {shop.phone}"}}'
    web.search = lambda query, number: Answer(
        200, f'{{"results": [{result}]}}'.encode(), listing([]).headers
    )

    assert cells(fill([shop]).items, "phone") == [shop.phone]


def test_reviews_stand_when_rows_are_judged_again_and_forgetting_removes_cells(
    fill, web, tmp_path, settings
):
    publish(web, listed := shops(3))
    fill(listed)
    with Store(location := tmp_path / "harvest.db") as store:
        [sheet] = store.read(SheetRecord)
        faxes = [row.cells["fax"] for row in all_rows(store, sheet.id)]
        review_cell(store, faxes[0], "corrected", "(212) 700-0000")
        review_cell(store, faxes[1], "cleared")
        review_cell(store, review_cell(store, faxes[2], "cleared"), "")
        judge_sheet(store, sheet.id)
        values = [row.cells["fax"].value for row in all_rows(store, sheet.id)]
    assert values == ["(212) 700-0000", None, listed[2].fax]
    assert cells(fill(listed).items, "fax") == values
    table = run_crawl(tmp_path, {}, settings, (*L2Q, "fill", "sheet.csv"), output=("-o", "out.csv"))
    assert [row["fax"] or None for row in table.items] == values
    assert table.items[0]["fax (l2q source)"] == "reviewed"
    assert len(web.queries) == 6

    assert main(["forget", listed[2].name, "--store", str(location)]) == 0

    with Store(location) as store:
        assert [row.name for row in store.read(RowRecord)] == [s.name for s in listed[:2]]
    assert listed[2].fax.encode() not in location.read_bytes()


def test_a_reviewed_cell_costs_no_call_when_the_run_is_carried_on(fill, web, tmp_path):
    publish(web, listed := shops(4))
    fill([*listed, listed[3]], L2Q_MAX_QUERIES=1)
    with Store(tmp_path / "harvest.db") as store:
        [sheet] = store.read(SheetRecord)
        rows = [row.cells for row in all_rows(store, sheet.id)]
        review_cell(store, rows[0]["fax"], "corrected", "(212) 700-0000")
        review_cell(store, rows[1]["fax"], "cleared")
        for cell in [*rows[2].values(), rows[3]["fax"]]:  # the last one's twin stays open
            review_cell(store, cell, "cleared")

    faxes = cells(fill([*listed, listed[3]]).items, "fax")

    assert faxes == ["(212) 700-0000", None, None, None, listed[3].fax]
    assert [query for query in web.queries if "fax" in query] == [f"{listed[3].name} fax"]
    assert listed[2].name not in web.queries


@pytest.mark.parametrize(
    ("command", "complaint"),
    [
        ("fill sheet.csv -o out.jsonl -a aspect=x", "aspect has no use with a sheet"),
        ("fill sheet.csv -o out.jsonl --save out.jsonl", "cannot write out.jsonl"),
        ("fill sheet.csv -o out.jsonl --save sheet.csv", "it is the input itself"),
        ("fill sheet.csv -o out.jsonl --domain sheet.csv", "is not an artifact"),
        ("fill sheet.csv -o out.jsonl --domain {artifact}", "learned for harvesting pages"),
        ("harvest -a sheet=sheet.csv", "a sheet is filled by `l2q fill SHEET`"),
    ],
)
def test_a_mistake_is_named_before_any_call(
    tmp_path, monkeypatch, capsys, web, artifact, command, complaint
):
    monkeypatch.chdir(tmp_path)
    write_sheet(tmp_path / "sheet.csv", shops(1))
    backend = ["-sL2Q_BACKEND=searxng", f"-sL2Q_BACKEND_URL={web.url}"]

    assert main([*command.format(artifact=artifact).split(), *backend]) == 2

    assert complaint in capsys.readouterr().err
    assert web.queries == []
