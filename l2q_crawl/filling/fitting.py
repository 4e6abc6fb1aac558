"""Fitting a sheet's extractor to a bounded sample of its stored rows."""

from collections import Counter
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import asdict
from itertools import islice
from typing import Any

from l2q_crawl.answers.cells import cell_of
from l2q_crawl.answers.columns import Column
from l2q_crawl.answers.extractor import Extractor
from l2q_crawl.answers.mention_cache import MentionCache
from l2q_crawl.answers.questions import Question, Row
from l2q_crawl.filling.pages import pages_of_row
from l2q_crawl.filling.sheets import GivenRow, SheetContent
from l2q_crawl.store.sheets import harvested_entities
from l2q_crawl.store.store import Store
from l2q_crawl.text.entities import Entity
from l2q_crawl.text.language import Language

MOST_EXAMPLES = 20  # of one column that are harvested for their own sake
MOST_ROWS = 80  # in a sample
_MOST_WITH_VALUES = 60  # rows of a sample; the others teach where sources agree


def examples_of(sheet: SheetContent) -> dict[int, dict[str, str]]:
    """Each column's first given values, by the number of their row.

    A value that is given later can thus make no example of a row that was not harvested.
    """
    examples: dict[int, dict[str, str]] = {}
    counts: Counter[str] = Counter()
    for number, row in enumerate(sheet.rows):
        if values := {n: value for n, value in row.given.items() if counts[n] < MOST_EXAMPLES}:
            examples[number] = values
            counts.update(values.keys())
    return examples


def unfitted(sheet: SheetContent, cache: MentionCache | None = None) -> Extractor:
    """An extractor with the types that the given values tell, and what the artifact knows."""
    return _with_saved(_plain(sheet, sheet.questions, cache), _saved_columns(sheet), sheet)


def fitted(store: Store, sheet: SheetContent, cache: MentionCache | None = None) -> Extractor:
    """An extractor fitted to the stored pages, whatever the order in which they were harvested.

    A column of the artifact is learned anew if that gets more of the given values right.
    """
    saved, before = _saved_columns(sheet), unfitted(sheet, cache)
    new = [question for question in sheet.questions if question.name not in saved]
    if not (new or any(row.given for row in sheet.rows)):
        return before
    rows = list(_sample(store, sheet))
    missed = _misses(before, rows, saved)
    extractor = _plain(sheet, [*new, *(before.columns[name].question for name in missed)], cache)
    extractor.fit(rows)
    outdone = missed - _misses(extractor, rows, missed)
    kept = {name: column for name, column in saved.items() if name not in outdone}
    return _with_saved(extractor, kept, sheet)


def as_saved(extractor: Extractor, sheet: SheetContent) -> dict[str, Any]:
    """What an artifact keeps of an extractor. It says how many examples each column had."""
    plain, saved, counts = extractor.as_json(), _saved_columns(sheet), _example_counts(sheet)
    before = unfitted(sheet).as_json()["columns"]
    for column in plain["columns"]:
        name = column["question"]["name"]
        is_kept = name in saved and column in before
        column["examples"] = saved[name]["examples"] if is_kept else counts[name]
    return plain


def saved_questions(sheet: SheetContent) -> list[str]:
    """The columns that the artifact answers."""
    return list(_saved_columns(sheet))


def _plain(
    sheet: SheetContent, questions: Sequence[Question], cache: MentionCache | None
) -> Extractor:
    return Extractor(questions, (row.given for row in sheet.rows), Language(sheet.language), cache)


def _sample(store: Store, sheet: SheetContent) -> Iterator[Row]:
    """Rows that have pages: corrections and examples first, and then in the sheet's order."""
    examples, rows = examples_of(sheet), sheet.rows
    order = sorted(range(len(rows)), key=lambda n: not (rows[n].has_correction or n in examples))
    first: dict[Entity, GivenRow] = {}
    for number in order:
        first.setdefault(rows[number].entity, rows[number])
    ids, harvested = store.entity_ids(first), harvested_entities(store, sheet.id)

    def with_pages(has_values: bool) -> Iterator[Row]:
        for entity, row in first.items():
            is_wanted = bool(row.given) == has_values and ids[entity] in harvested
            if is_wanted and (pages := pages_of_row(store, ids[entity], entity)):
                yield Row(entity, pages, row.given)

    taken = 0
    for row in islice(with_pages(True), _MOST_WITH_VALUES):
        taken += 1
        yield row
    yield from islice(with_pages(False), MOST_ROWS - taken)


def _misses(extractor: Extractor, rows: Sequence[Row], names: Collection[str]) -> Counter[str]:
    """For each of these columns, how many of its given values would not have been found."""
    misses = Counter[str]()
    for row in rows:
        if given := [name for name in names if name in row.given]:
            answers = extractor.answers(row)
            for name in given:
                found = cell_of(answers[name]).value or ""
                misses[name] += not _share_a_value(found, row.given[name], extractor.columns[name])
    return +misses


def _share_a_value(found: str, given: str, column: Column) -> bool:
    """Whether two cells have a value in common."""
    given_keys = column.keys_in(given)
    return any(column.is_among(key, given_keys) for key in column.keys_in(found))


def _example_counts(sheet: SheetContent) -> Counter[str]:
    counts = Counter(name for row in sheet.rows for name in row.given)
    return Counter({name: min(count, _MOST_WITH_VALUES) for name, count in counts.items()})


def _saved_columns(sheet: SheetContent) -> dict[str, dict[str, Any]]:
    """The artifact's columns that ask the same as one here, and had at least as many examples."""
    extractor, counts = sheet.learned.get("extractor", {}), _example_counts(sheet)
    if extractor.get("language") != sheet.language:
        return {}
    return {
        question.name: column | {"question": column["question"] | {"name": question.name}}
        for question in sheet.questions
        for column in extractor["columns"]
        if _asks_the_same(question, column["question"])
        and column["examples"] >= counts[question.name]
    }


def _asks_the_same(question: Question, saved: Mapping[str, Any]) -> bool:
    """Whether it has the same heading, and states nothing that the saved one does not."""
    stated = {k: list(v) if isinstance(v, tuple) else v for k, v in asdict(question).items()}
    return question.name.casefold() == saved["name"].casefold() and all(
        key == "name" or value in (None, "", [], saved.get(key)) for key, value in stated.items()
    )


def _with_saved(
    extractor: Extractor, saved: Mapping[str, dict[str, Any]], sheet: SheetContent
) -> Extractor:
    if not saved:
        return extractor
    plain = extractor.as_json()
    columns = {column["question"]["name"]: column for column in plain["columns"]} | dict(saved)
    plain["columns"] = [columns[question.name] for question in sheet.questions]
    return Extractor.from_json(plain, extractor.cache)
