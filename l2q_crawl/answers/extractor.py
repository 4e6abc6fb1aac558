"""The extractor: it reads an entity's pages, and answers questions about it."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import asdict, replace
from typing import Any, NamedTuple, Self

from pydantic import TypeAdapter

from l2q_crawl.answers.columns import column_of
from l2q_crawl.answers.cues import CueWords
from l2q_crawl.answers.examples import (
    DEEPEST,
    ReadRow,
    depth_for,
    is_unannounced,
    new_labels,
    usual_unit,
)
from l2q_crawl.answers.mention_cache import MentionCache, key_of, page_key
from l2q_crawl.answers.mentions import Mention, ReadPage
from l2q_crawl.answers.questions import Answer, Question, Row
from l2q_crawl.answers.scoring import Scorer, by_prior
from l2q_crawl.answers.training import trained
from l2q_crawl.answers.values.base import Form, Key
from l2q_crawl.answers.values.numbers import Number
from l2q_crawl.answers.values.phrases import Text
from l2q_crawl.answers.voting import answers_of
from l2q_crawl.identity.names import Name
from l2q_crawl.text.documents import Document
from l2q_crawl.text.entities import Entity
from l2q_crawl.text.language import ENGLISH, Language

_DEPTH, _DEPTH_OF_SEVERAL = 20, 300  # how many of a page's candidates are scored in full
_DEEPEST_UNLABELLED = 40


class _Wanted(NamedTuple):
    """Which of a page's candidates for a column become mentions."""

    depth: int  # so many of the best, by their general odds
    given: tuple[Key, ...] = ()  # and those of these values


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
    cache : MentionCache, optional
        Spares it the reading of a page that it, or another extractor, has read for the same
        questions. The answers are the same without it.
    """

    def __init__(
        self,
        questions: Sequence[Question],
        given: Iterable[Mapping[str, str]] = (),
        language: Language = ENGLISH,
        cache: MentionCache | None = None,
    ) -> None:
        examples: dict[str, list[str]] = {question.name: [] for question in questions}
        for row in given:
            for name in row.keys() & examples.keys():
                if row[name]:
                    examples[name].append(row[name])
        self.language, self.cache = language, cache
        self.columns = {q.name: column_of(q, examples[q.name], language) for q in questions}
        self._words = {name: CueWords(column, language) for name, column in self.columns.items()}
        self._scorers = dict.fromkeys(self.columns, Scorer())

    def fit(self, rows: Iterable[Row]) -> None:
        """Learn where answers stand, from the rows' given values and from where sources agree.

        What was learned before is replaced, for each column of which these rows have a mention.
        """
        rows = list(rows)
        examples = self._read_examples(rows, self.columns)
        relabelled = [name for name in self.columns if self._reword(name, examples[name])]
        examples |= self._read_examples(rows, relabelled)
        depths = {name: depth_for(read, self._depth(name)) for name, read in examples.items()}
        # Where the wording misses the answers, it cannot tell which rows agree on them either.
        shallow = [name for name, depth in depths.items() if depth <= _DEEPEST_UNLABELLED]
        others: dict[str, list[ReadRow]] = {name: [] for name in self.columns}
        for row in rows:
            blank = {name: depths[name] for name in shallow if not row.given.get(name)}
            for name, read in self._read_row(row, blank).items():
                others[name].append(read)
        for name, column in self.columns.items():
            read_rows = [*(row.cut_to(depths[name]) for row in examples[name]), *others[name]]
            if any(row.pages for row in read_rows):
                self._scorers[name] = replace(trained(column, read_rows), depth=depths[name])

    def answers(self, row: Row) -> dict[str, list[Answer]]:
        """For each question, its likeliest answer, or all of them if it has several.

        An answer may be unsure: compare its confidence with `LEAST_CONFIDENCE`.
        """
        return self.answers_from(self.mentions(row.entity, row.pages))

    def mentions(self, entity: Entity, pages: Mapping[str, Document]) -> dict[str, list[Mention]]:
        """For each question, the scored candidates. A page's do not depend on the other pages."""
        found: dict[str, list[Mention]] = {name: [] for name in self.columns}
        for page in self._read(entity, pages, {name: self._scored_part(name) for name in found}):
            for name, mentions in page.items():
                found[name] += self._scored(mentions, name)
        return found

    def mentions_on(self, page: ReadPage, name: str) -> list[Mention]:
        """Those of one question on one page, in reading order."""
        return self._scored(self._likeliest(page, name, self._scored_part(name)), name)

    def answers_from(self, mentions: Mapping[str, Sequence[Mention]]) -> dict[str, list[Answer]]:
        """The answers, given the `mentions` of all of an entity's pages."""
        return {name: answers_of(mentions.get(name, ()), c) for name, c in self.columns.items()}

    def as_json(self) -> dict[str, Any]:
        """The questions with their types, and what was learned of each."""
        columns = [
            {
                "question": asdict(column.question),
                "form": column.form._asdict(),
                "scorer": self._scorers[name].as_json(),
            }
            for name, column in self.columns.items()
        ]
        return {"language": self.language.code, "columns": columns}

    @classmethod
    def from_json(cls, saved: Mapping[str, Any], cache: MentionCache | None = None) -> Self:
        """Raises `KeyError`, `TypeError` or `ValueError` if it is not what `as_json` gives."""
        questions = [TypeAdapter(Question).validate_python(c["question"]) for c in saved["columns"]]
        extractor = cls(questions, (), Language(saved["language"]), cache)
        for question, column in zip(questions, saved["columns"], strict=True):
            extractor._set_column(question, TypeAdapter(Form).validate_python(column["form"]))
            extractor._scorers[question.name] = Scorer.from_json(column["scorer"])
        return extractor

    def _read(
        self, entity: Entity, pages: Mapping[str, Document], wanted: Mapping[str, _Wanted]
    ) -> Iterator[dict[str, list[Mention]]]:
        """For each page, these columns' mentions. They are not scored yet."""
        entity_name, cache = Name(entity), self.cache
        for url, document in pages.items() if wanted else ():
            found, read = {}, None
            page = page_key(entity, url, document) if cache else b""
            for name, part in wanted.items():
                column = self.columns[name]
                key = key_of(page, self.language, column.question, column.form, part)
                if (mentions := cache.get(key) if cache else None) is None:
                    read = read or ReadPage(url, document, entity_name, self.language)
                    mentions = self._likeliest(read, name, part)
                    if cache:
                        cache.put(key, mentions)
                found[name] = mentions
            yield found

    def _scored(self, mentions: list[Mention], name: str) -> list[Mention]:
        for mention, odds in zip(mentions, self._scorers[name].odds(mentions), strict=True):
            mention.odds = float(odds)
        return mentions

    def _scored_part(self, name: str) -> _Wanted:
        return _Wanted(self._scorers[name].depth or self._depth(name))

    def _depth(self, name: str) -> int:
        return _DEPTH_OF_SEVERAL if self.columns[name].question.several else _DEPTH

    def _read_examples(self, rows: Sequence[Row], names: Iterable[str]) -> dict[str, list[ReadRow]]:
        examples: dict[str, list[ReadRow]] = {name: [] for name in names}
        for row in rows:
            given = {name: DEEPEST for name in examples if row.given.get(name)}
            for name, read in self._read_row(row, given).items():
                examples[name].append(read)
        return examples

    def _read_row(self, row: Row, depths: Mapping[str, int]) -> dict[str, ReadRow]:
        """For each of these columns, so many mentions of each page."""
        keys = {name: tuple(self.columns[name].keys_in(row.given.get(name, ""))) for name in depths}
        wanted = {name: _Wanted(depth, keys[name]) for name, depth in depths.items()}
        pages: dict[str, list[list[Mention]]] = {name: [] for name in depths}
        for page in self._read(row.entity, row.pages, wanted):
            for name, mentions in page.items():
                if mentions:
                    pages[name].append(mentions)
        read = {}
        for name, found in pages.items():
            mentions = [mention for page in found for mention in page]
            given = (m for m in mentions if self.columns[name].is_among(m.value.key, keys[name]))
            read[name] = ReadRow(found, frozenset(given), is_example=bool(keys[name]))
        return read

    def _reword(self, name: str, examples: Sequence[ReadRow]) -> bool:
        """Take on how pages label and write the examples. Returns whether any of it is new."""
        question, form = self.columns[name].question, self.columns[name].form
        labels = new_labels(examples)
        unit = usual_unit(examples) if form.is_bare and not form.unit else ""
        is_unsaid = not isinstance(self.columns[name].values, Text | Number) and is_unannounced(
            examples
        )
        if labels or unit or is_unsaid:
            form = form._replace(unit=unit or form.unit, is_unannounced=is_unsaid)
            self._set_column(replace(question, words=question.words + labels), form)
        return bool(labels or unit or is_unsaid)

    def _set_column(self, question: Question, form: Form) -> None:
        self.columns[question.name] = column = column_of(question, (), self.language, form)
        self._words[question.name] = CueWords(column, self.language)

    def _likeliest(self, page: ReadPage, name: str, wanted: _Wanted) -> list[Mention]:
        """In reading order."""
        depth, given = wanted
        column, candidates = self.columns[name], list(page.candidates(self._words[name]))
        order = by_prior([evidence for _, evidence in candidates])
        of_given = [n for n in order if given and column.is_among(candidates[n][0].key, given)]
        return [page.mention(*candidates[n]) for n in sorted({*order[:depth], *of_given[:_DEPTH]})]
