"""The extractor: it reads an entity's pages, and answers questions about it."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import asdict
from typing import Any, Self

import numpy as np
from pydantic import TypeAdapter

from l2q_crawl.answers.columns import Column, column_of
from l2q_crawl.answers.cues import CueWords
from l2q_crawl.answers.mentions import Mention, ReadPage
from l2q_crawl.answers.questions import Answer, Question, Row
from l2q_crawl.answers.scoring import Scorer, prior_odds
from l2q_crawl.answers.training import ReadRow, trained
from l2q_crawl.answers.values.base import Key
from l2q_crawl.answers.voting import answers_of
from l2q_crawl.identity.names import Name
from l2q_crawl.text.documents import Document
from l2q_crawl.text.entities import Entity
from l2q_crawl.text.language import ENGLISH, Language

_MOST_MENTIONS, _MOST_OF_SEVERAL = 20, 300  # of one page
_MOST_RESCORED = 300  # of one page, by what was learned
_MOST_EXAMPLES = 100  # of one column, that tell its type


class Extractor:
    """Answers questions about entities from their pages.

    It works from the questions' wording alone, and does better once `fit` has seen some rows.

    Parameters
    ----------
    questions : sequence of Question
        What to ask of each entity.
    given : iterable of mapping, default=()
        For each row, the values that the user gave, by the question's name. They tell the types.
    language : Language, optional
        That of the questions and the pages. English by default.
    """

    def __init__(
        self,
        questions: Sequence[Question],
        given: Iterable[Mapping[str, str]] = (),
        language: Language = ENGLISH,
    ) -> None:
        examples: dict[str, list[str]] = {question.name: [] for question in questions}
        for row in given:
            for name in row.keys() & examples.keys():
                if row[name] and len(examples[name]) < _MOST_EXAMPLES:
                    examples[name].append(row[name])
        self.language = language
        self.columns = {q.name: column_of(q, examples[q.name], language) for q in questions}
        self._words = {name: CueWords(column, language) for name, column in self.columns.items()}
        self._scorers = dict.fromkeys(self.columns, Scorer())

    def fit(self, rows: Iterable[Row]) -> None:
        """Learn where answers stand, from the rows' given values and from where sources agree.

        What was learned before is replaced, for each column of which these rows have a mention.
        """
        read: dict[str, list[ReadRow]] = {name: [] for name in self.columns}
        for row in rows:
            keys = {n: _keys(row.given.get(n, ""), column) for n, column in self.columns.items()}
            pages = [
                {n: self._scored(c, page, Scorer(), keys[n]) for n, c in self.columns.items()}
                for page in self._read(row.entity, row.pages)
            ]
            for name, column in self.columns.items():
                found = [page[name] for page in pages if page[name]]
                own = (
                    m for each in found for m in each if _is_among(m.value.key, keys[name], column)
                )
                read[name].append(ReadRow(found, frozenset(own)))
        for name, column in self.columns.items():
            if any(row.pages for row in read[name]):
                self._scorers[name] = trained(column, read[name])

    def answers(self, row: Row) -> dict[str, list[Answer]]:
        """For each question, its likeliest answer, or all of them if it has several.

        An answer may be unsure: compare its confidence with `LEAST_CONFIDENCE`.
        """
        return self.answers_from(self.mentions(row.entity, row.pages))

    def mentions(self, entity: Entity, pages: Mapping[str, Document]) -> dict[str, list[Mention]]:
        """For each question, the scored candidates. A page's do not depend on the other pages."""
        found: dict[str, list[Mention]] = {name: [] for name in self.columns}
        for page in self._read(entity, pages):
            for name in self.columns:
                found[name] += self.mentions_on(page, name)
        return found

    def mentions_on(self, page: ReadPage, name: str) -> list[Mention]:
        """Those of one question on one page, in reading order."""
        return self._scored(self.columns[name], page, self._scorers[name])

    def answers_from(self, mentions: Mapping[str, Sequence[Mention]]) -> dict[str, list[Answer]]:
        """The answers, given the `mentions` of all of an entity's pages."""
        return {name: answers_of(mentions.get(name, ()), c) for name, c in self.columns.items()}

    def as_json(self) -> dict[str, Any]:
        """The questions with their types, and what was learned of each."""
        columns = [
            {"question": asdict(column.question), "scorer": self._scorers[name].as_json()}
            for name, column in self.columns.items()
        ]
        return {"language": self.language.code, "columns": columns}

    @classmethod
    def from_json(cls, saved: Mapping[str, Any]) -> Self:
        """Raises `KeyError`, `TypeError` or `ValueError` if it is not what `as_json` gives."""
        questions = [TypeAdapter(Question).validate_python(c["question"]) for c in saved["columns"]]
        extractor = cls(questions, (), Language(saved["language"]))
        for question, column in zip(questions, saved["columns"], strict=True):
            extractor._scorers[question.name] = Scorer.from_json(column["scorer"])
        return extractor

    def _read(self, entity: Entity, pages: Mapping[str, Document]) -> Iterator[ReadPage]:
        name = Name(entity)
        return (ReadPage(url, document, name, self.language) for url, document in pages.items())

    def _scored(
        self, column: Column, page: ReadPage, scorer: Scorer, given: Sequence[Key] = ()
    ) -> list[Mention]:
        """The page's likeliest mentions, and those of the given values, in reading order."""
        candidates = list(page.candidates(self._words[column.name]))
        most = _MOST_OF_SEVERAL if column.question.several else _MOST_MENTIONS
        order = np.argsort(-prior_odds([evidence for _, evidence in candidates]), kind="stable")
        of_given = [n for n in order if given and _is_among(candidates[n][0].key, given, column)]
        kept = {*order[: _MOST_RESCORED if scorer.crf else most], *of_given[:most]}
        mentions = [page.mention(*candidates[number]) for number in sorted(kept)]
        if scorer.crf and len(mentions) > most:
            best = np.argsort(-scorer.alone(mentions), kind="stable")[:most]
            mentions = [mentions[number] for number in sorted(best)]
        for mention, odds in zip(mentions, scorer.odds(mentions), strict=True):
            mention.odds = float(odds)
        return mentions


def _keys(given: str, column: Column) -> list[Key]:
    return list(filter(None, map(column.values.key_of, column.parts_of(given)))) if given else []


def _is_among(key: Key, given: Sequence[Key], column: Column) -> bool:
    return any(column.values.same(key, other) for other in given)
