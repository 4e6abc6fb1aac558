"""Reading a sheet that a user has filled in."""

import logging
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from l2q_crawl.domain.harvested import Corrections
from l2q_crawl.errors import InputError
from l2q_crawl.inputs.cells import escape_cell
from l2q_crawl.inputs.tables import read_rows
from l2q_crawl.store.records import digest
from l2q_crawl.text.corpus import LabelledPage
from l2q_crawl.text.documents import Document

logger = logging.getLogger(__name__)

_ANSWERS = {"yes": True, "y": True, "1": True, "x": True, "no": False, "n": False, "0": False}


@dataclass(frozen=True, slots=True)
class ReviewAnswer:
    paragraph: str  # its id
    aspect: str
    relevant: bool
    where: str


def paragraph_id(text: str) -> str:
    """An id that survives a spreadsheet's edits to the text. A leading letter keeps it a string."""
    return "p" + digest(" ".join(text.split()))[:16]


def read_answers(sheets: Iterable[Path], aspects: Collection[str]) -> list[ReviewAnswer]:
    """Where sheets disagree, the later one counts."""
    answers: dict[tuple[str, str], ReviewAnswer] = {}
    for path in sheets:
        own: dict[tuple[str, str], ReviewAnswer] = {}
        for answer in _answers_in(path, aspects):
            first = own.setdefault((answer.paragraph, answer.aspect), answer)
            if first.relevant != answer.relevant:
                raise InputError(f"{answer.where} contradicts {first.where}")
        if not own:
            logger.warning("%s holds no answers; write yes or no in its column 'answer'", path)
        answers |= own
    return list(answers.values())


def corrections_for(documents: Iterable[Document], answers: Sequence[ReviewAnswer]) -> Corrections:
    if not answers:
        return {}
    texts = defaultdict(set)
    for paragraph in (paragraph for document in documents for paragraph in document.paragraphs):
        texts[paragraph_id(paragraph.text)].add(paragraph.text)
    if unmatched := [answer for answer in answers if answer.paragraph not in texts]:
        logger.warning(
            "%d of %d answers are about paragraphs that the pages lack, such as that of %s",
            len(unmatched),
            len(answers),
            unmatched[0].where,
        )
    return {(text, a.aspect): a.relevant for a in answers for text in texts.get(a.paragraph, ())}


def corrected(pages: Iterable[LabelledPage], corrections: Corrections) -> list[LabelledPage]:
    if not (aspects := {aspect for _, aspect in corrections}):
        return list(pages)

    def labels(page: LabelledPage) -> Iterator[frozenset[str]]:
        for paragraph, own in zip(page.document.paragraphs, page.labels, strict=True):
            candidates = own | aspects
            yield frozenset(a for a in candidates if corrections.get((paragraph.text, a), a in own))

    return [replace(page, labels=tuple(labels(page))) for page in pages]


def is_blank_sheet(path: Path, columns: list[str]) -> bool:
    """Whether it has these columns, and neither an answer nor a note beside them."""
    try:
        header, *rows = read_rows(path, ["answer"]) or [[]]
    except InputError:
        return False
    answer = columns.index("answer")
    return header == columns and not any(
        cell.strip() for row in rows for cell in [*row[answer : answer + 1], *row[len(columns) :]]
    )


def _answers_in(path: Path, aspects: Collection[str]) -> Iterator[ReviewAnswer]:
    spellings = {spelling: a for a in aspects for spelling in (escape_cell(a), a)}
    for number, row in _records(path):
        where, said = f"{path}, row {number}", row.get("answer", "")
        if not said:
            continue
        if said.lower() not in _ANSWERS:
            raise InputError(f"{where}: expected yes, no or nothing as the answer, not {said!r}")
        if (aspect := row.get("aspect", "")) not in spellings:
            raise InputError(f"{where}: unknown aspect {aspect!r}; choose {', '.join(aspects)}")
        if not row.get("id") and not row.get("text"):
            raise InputError(f"{where}: an answer needs its paragraph's id or text")
        paragraph = row.get("id") or paragraph_id(row["text"])
        yield ReviewAnswer(paragraph, spellings[aspect], _ANSWERS[said.lower()], where)


def _records(path: Path) -> Iterator[tuple[int, dict[str, str]]]:
    rows = enumerate(([cell.strip() for cell in row] for row in read_rows(path, ["answer"])), 1)
    headers = ([cell.lower() for cell in row] for _, row in rows)
    header = next((row for row in headers if {"aspect", "answer"} <= set(row)), None)
    if header is None:
        raise InputError(f"{path} lacks the columns aspect and answer; `l2q review` writes them")
    return ((number, dict(zip(header, row, strict=False))) for number, row in rows)
