import io
import json

from l2q_crawl.profiles.error_reports import report_error
from l2q_crawl.profiles.facts import Citation, Fact
from l2q_crawl.reports.export import export
from l2q_crawl.reports.page import write_report
from l2q_crawl.reports.results import results_of
from l2q_crawl.reports.rows import entity_row
from l2q_crawl.store.records import EntityRecord

FORMULA = '=HYPERLINK("x")'


def report(store, text, entity="ada", aspect="food"):
    report_error(store, entity, Fact(aspect, text, 0.9, (Citation("", text),), "passage"))


def exported(store):
    export(store, "jsonl", file := io.BytesIO())
    rows = map(json.loads, file.getvalue().splitlines())
    return [(row["aspect"], row["relevance"], len(row["paragraphs"])) for row in rows]


def test_a_reported_passage_goes_and_then_a_page_that_has_no_other(store):
    report(store, FORMULA, entity="bo")
    assert exported(store) == [("food", 0.9, 2), ("food", 0.7, 2), ("weather", 0.6, 2)]

    report(store, FORMULA)
    assert exported(store) == [("food", 0.7, 2), ("food", 0.1, 1), ("weather", 0.6, 2)]
    best = entity_row(results_of(store, EntityRecord("ada", "Ada")), {})["food: best passage"]
    assert best.startswith("Soup")

    report(store, "Aside.")
    assert exported(store) == [("food", 0.7, 1), ("weather", 0.6, 1)]
    result = results_of(store, EntityRecord("ada", "Ada"))
    assert (result.pages, len(result.aspects["food"].items)) == (2, 1)
    assert result.left_out == {"reported": 1, "irrelevant": 1, "copy": 1}
    assert [round_.gain for round_ in result.rounds] == [2, 0, 0]
    write_report(store, page := io.BytesIO())
    assert b"reported 1" in page.getvalue() and b"pages.invalid/b" not in page.getvalue()
