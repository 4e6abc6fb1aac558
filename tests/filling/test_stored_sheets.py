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
from l2q_crawl.store.sheet_queries import RowQuery, find_rows
from l2q_crawl.store.sheets import all_rows, review_cell, sort_key
from l2q_crawl.text.entities import Entity
from l2q_crawl.text.language import ENGLISH


def sheet_of(given, names=("size", "age")):
    rows = [(Entity(f"Shop {number}"), values) for number, values in enumerate(given)]
    return content_of("shops.csv", list(map(Question, names)), rows)


def test_any_filter_and_order_gives_the_rows_that_a_plain_sort_gives(store):
    rng = random.Random(0)
    keep_sheet(store, sheet := sheet_of([{}] * 40))
    store.write(
        with_answer(cell, FilledCell(f"{rng.randrange(12)} kg", Status.FOUND, confidence))
        for cell in store.read(CellRecord)
        if (confidence := rng.choice([0, 0.6, 0.7, 0.9, 1]))
    )
    review_cell(store, store.read(CellRecord)[0], "cleared")
    rows = list(all_rows(store, sheet.id))
    orders = [("position", ""), ("name", ""), ("confidence", "")]
    orders += [(order, "age") for order in ("value", "status", "confidence")]

    for _ in range(200):
        asked, status = rng.choice([["size"], ["size", "age"]]), rng.choice(["", "found"])
        least, below = span = rng.choice([(0, 0.8), (0.5, 0.7), (0.8, 1), (0, 1)])
        name, (order, by), sign = (
            rng.choice(["", "SHÖP 7"]),
            rng.choice(orders),
            rng.choice([1, -1]),
        )
        keys = {}
        for row, cells in rows:
            matching = [
                cell.confidence * sign
                for cell in map(cells.get, asked)
                if status in ("", cell.status) and not cell.review
                if least <= cell.confidence < below + (below == 1)
            ]
            if matching and (not name or row.position == 7):
                age = cells["age"]
                keys[row.position] = {
                    "value": sign * int(age.value.split()[0]) if age.value else 99,
                    "status": sign * ["found", "incomplete", "not found"].index(age.status),
                    "confidence": sign * age.confidence if by else min(matching),
                }.get(order, sign * row.position)
        wanted = sorted(keys, key=keys.get)
        query = RowQuery(sheet.id, asked, status, span, name, order, by, sign < 0)

        assert find_rows(store, query) == (wanted, len(wanted)), query
        assert find_rows(store, query, 2, 7).positions == (wanted[7:14] or wanted)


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
        (Question("phd year", "When did she receive her PhD?"), ["phd"]),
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
