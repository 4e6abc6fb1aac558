"""A sheet in the store, and the sample that its extractor is fitted to."""

import random
from dataclasses import replace

import pytest

from l2q_crawl.answers.cells import FilledCell, Status
from l2q_crawl.answers.columns import column_of
from l2q_crawl.answers.questions import Question
from l2q_crawl.filling.sheets import content_of, keep_sheet, load_sheet, with_answer
from l2q_crawl.filling.wording import phrasings
from l2q_crawl.store.records import CellRecord
from l2q_crawl.store.sheets import page_of_rows, sort_key
from l2q_crawl.text.entities import Entity
from l2q_crawl.text.language import ENGLISH


def sheet_of(given, names=("size", "age")):
    rows = [(Entity(f"Shop {number}"), values) for number, values in enumerate(given)]
    return content_of("shops.csv", list(map(Question, names)), rows)


@pytest.mark.parametrize("order", ["position", "sort_key", "confidence"])
@pytest.mark.parametrize("descending", [False, True])
def test_pages_follow_each_other_in_any_order(store, order, descending):
    rng = random.Random(0)
    keep_sheet(store, sheet := sheet_of([{}] * 60))
    found = [
        with_answer(
            cell, FilledCell(f"{rng.randrange(12)} kg", Status.FOUND, rng.choice([0.6, 0.9]))
        )
        for cell in store.read(CellRecord, question="size")[::2]
    ]
    store.write(found)
    key = {"sort_key": lambda c: int(c.value.split()[0])}.get(order, lambda c: getattr(c, order))

    for chosen, wanted in [
        ({"status": "found"}, found),
        ({"confidence": (0.5, 0.7)}, [cell for cell in found if cell.confidence < 0.7]),
    ]:
        read, options = [], {"order": order, "descending": descending, "limit": 7, **chosen}
        while rows := page_of_rows(store, sheet.id, "size", after=(read or [None])[-1], **options):
            assert all(set(row.cells) == {"size", "age"} for row in rows)
            read += [row.cells["size"] for row in rows]
        assert read == sorted(wanted, key=lambda c: (key(c), c.position), reverse=descending)


def test_values_sort_by_their_numbers_and_without_accents():
    values = ["$9.5", "$9.75", "$80", "$1,200", "Åre", "berlin", "Bonn"]

    assert sorted(random.Random(0).sample(values, len(values)), key=sort_key) == values


def test_only_a_value_that_overrules_a_run_is_a_correction(store):
    keep_sheet(store, sheet_of([{}, {}, {}]))
    answer = FilledCell("5", Status.FOUND, 0.9)
    store.write(with_answer(cell, answer) for cell in store.read(CellRecord, position=0))
    store.write(with_answer(cell, answer) for cell in store.read(CellRecord, position=1))

    for _ in range(2):
        back = sheet_of([{"size": "5"}, {"size": "6"}, {"size": "7"}], ["size"])
        keep_sheet(store, replace(back, name="filled.csv"))
        assert [r.has_correction for r in load_sheet(store, back.id).rows] == [False, True, False]


@pytest.mark.parametrize(
    ("question", "typed"),
    [
        (Question("hq", "Where is its headquarters?"), ["hq", "headquarters"]),
        (Question("phd year", "In which year did she get a PhD?"), ["phd"]),
        (Question("weight (kg)"), ["weight"]),
        (Question("started", "In which year was the company founded?"), ["founded"]),
        (Question("Number of employees"), ["employees"]),
        (Question("Q3", "What is the company's e-mail?"), ["e-mail"]),
        (Question("seats", "How many seats does it have?"), ["seats"]),
    ],
)
def test_a_query_has_the_users_words_and_no_filler(question, typed):
    found = phrasings(column_of(question, [], ENGLISH), ENGLISH)

    assert [" ".join(words).lower() for words in found] == typed
