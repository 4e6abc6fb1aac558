import json

from support.people import page
from support.web import listing

from l2q_crawl.cli.main import main
from l2q_crawl.store.records import CandidatesRecord, ChoiceRecord
from l2q_crawl.store.store import Store

FOOD = "restaurant bakery cuisine cheese dinner"


def test_case_11_a_namesakes_pages_reach_neither_the_feed_nor_the_queries(web, harvest):
    def award(institute, subject, n):
        text = f"Wei Wang of the {institute} Institute won award {n} for {subject} {FOOD}."
        return web.add(f"/{institute}/{n}", page("Wei Wang", text))

    own = [award("Northfield", f"saffron {dish}", n) for n, dish in enumerate(["pies", "buns"])]
    other = [award("Southgate", f"zebrafish {x}", n) for n, x in enumerate(["roe", "fins", "oil"])]
    rows = [f"{name} runs a {FOOD} in Northfield." for name in ("Al Roe", "Wei Wang", "Bo Li")]
    cooks = web.add("/cooks", page("Cooks", *rows))
    stranger = web.add("/stranger", page("Lunch", f"A quokka {FOOD}."))
    web.search = lambda query, number: listing([*other, *own, cooks, stranger])

    crawl = harvest(
        entity="Wei Wang", context="Northfield", aspect="food", strategy="l2q-bal", L2Q_RESULTS=10
    )

    items = {item["url"]: item for item in crawl.items}
    assert set(items) == {*own, cooks}, crawl.log
    assert [paragraph["text"] for paragraph in items[cooks]["paragraphs"]] == [rows[1]]
    assert len(web.queries) > 1
    assert not {"southgate", "zebrafish", "quokka", "roe"} & set(" ".join(web.queries).split())


def two_cooks(web):
    def award(institute, dish):
        text = f"Wei Wang of the {institute} Institute won an award for {dish} {FOOD}."
        return web.add(f"/{institute}/{dish.split()[1]}", page("Wei Wang", text))

    north = [award("Northfield", dish) for dish in ("saffron pies", "saffron buns")]
    south = [award("Southgate", dish) for dish in ("zebrafish roe", "zebrafish fins")]
    web.search = lambda query, number: listing([*north, *south])
    return north, south


def test_a_choice_among_candidates_lasts_and_costs_no_call(web, harvest, tmp_path, capsys):
    north, south = two_cooks(web)
    store, report = tmp_path / "chosen.db", tmp_path / "report.html"

    def run():
        options = {"aspect": "food", "L2Q_RESULTS": 10, "L2Q_STORE": store}
        return harvest(entity="Wei Wang", context="Northfield", **options)

    def l2q(*arguments, status=0):
        capsys.readouterr()
        assert main([*map(str, arguments), "--store", str(store)]) == status
        printed = capsys.readouterr()
        return printed.err if status else printed.out

    def exported():
        l2q("export", "-o", out := tmp_path / "out.jsonl")
        return {json.loads(line)["url"] for line in out.read_text().splitlines()}

    assert "l2q candidates" in run().log
    calls = len(web.queries)
    first, second = json.loads(l2q("candidates", "--json"))["candidates"]
    assert (first["status"], set(first["pages"])) == ("accepted", set(north))
    assert (second["status"], set(second["pages"])) == ("namesake", set(south))
    assert min(first["pages"].values()) > 0.5 > max(second["pages"].values())
    l2q("report", "-o", report)
    assert "2 candidates" in report.read_text()
    assert "Southgate Institute" in second["description"]

    assert "no candidate 3" in l2q("candidates", "Wei Wang", "--choose", 3, status=2)
    assert "no harvest has found" in l2q("candidates", "Wei Wang", "--reject", "x", status=2)
    assert "need an ENTITY" in l2q("candidates", "--choose", 1, status=2)
    assert "2. chosen" in l2q("candidates", "Wei Wang", "--choose", 2)
    assert not exported()
    assert "saffron" not in l2q("profile", "Wei Wang", "--json")
    again = run()
    assert {item["url"] for item in again.items} == exported() == set(south)
    assert "l2q candidates" not in again.log

    l2q("candidates", "Wei Wang", "--reject", south[0])
    l2q("candidates", "Wei Wang", "--choose", 1)  # the chosen one now comes first
    assert exported() == {item["url"] for item in run().items} == {south[1]}
    l2q("candidates", "Wei Wang", "--reset")
    assert {item["url"] for item in run().items} == set(north)
    assert len(web.queries) == calls

    l2q("candidates", "Wei Wang", "--reject", north[0])
    l2q("forget", "Wei Wang")
    with Store(store) as opened:
        assert not opened.read(ChoiceRecord) + opened.read(CandidatesRecord)
    assert main(["candidates", "--store", str(store)]) == 0
    assert "No entity" in capsys.readouterr().err


def test_rows_with_one_name_compete_for_a_page(web, harvest, tmp_path):
    north, south = two_cooks(web)
    vague = web.add("/vague", page("Wei Wang", f"Lunch with Wei Wang: {FOOD}."))
    web.search = lambda query, number: listing([*north, *south, vague])
    rows = tmp_path / "rows.csv"
    rows.write_text("entity,context\nWei Wang,saffron\nWei Wang,zebrafish\n")

    crawl = harvest(entities=rows, aspect="food", L2Q_RESULTS=10)

    assert {(item["context"], item["url"]) for item in crawl.items} == {
        *(("saffron", url) for url in north),
        *(("zebrafish", url) for url in south),
    }
