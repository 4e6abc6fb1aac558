"""One run's work on a sheet: which rows it harvests, and what they teach each other."""

import math
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, Self

from l2q_crawl.answers.extractor import Extractor
from l2q_crawl.answers.llm.reader import ModelReader
from l2q_crawl.answers.mention_cache import MentionCache
from l2q_crawl.answers.mentions import Mention
from l2q_crawl.aspects.verdicts import ScoredParagraph, Verdict
from l2q_crawl.filling.fitting import examples_of, fitted, unfitted
from l2q_crawl.filling.rows import OpenRow
from l2q_crawl.filling.sheets import SheetContent
from l2q_crawl.filling.wording import Words, distinct, link_terms, phrasings, stems_of
from l2q_crawl.filling.yields import MoveYields, Situation
from l2q_crawl.querying.links.templates import LinkTemplates
from l2q_crawl.querying.strategy import Move
from l2q_crawl.store.store import Store
from l2q_crawl.text.documents import Document
from l2q_crawl.text.entities import Entity
from l2q_crawl.text.language import Language

FIRST_ROWS = 10  # at least, which are harvested before the extractor is fitted
LEAST_CHANCE = 0.3  # from which a mention makes its paragraph relevant
_MOST_REPLAYED = 30  # stored rows that are read again, to learn what their calls brought


class SheetRun:
    """The state that a sheet's rows share during a run.

    It is also the run's relevance model: a paragraph with a likely mention is relevant.

    Args:
        sheet: The sheet, or a part of it.
        store: Has its rows' pages.
        extractors: With a part, the `extractors` of the run that harvested the first rows.

    Attributes:
        entities: Those to harvest, the examples first. A row with nothing blank is among them only
            if it is an example.
        extractor: An unfitted one for the first rows, and then the one that was fitted to them.
        first_rows: How many entities are harvested before the extractor is fitted.
        rows_before: With a part, how many entities precede it.
        model: The language model that the last pass asks, if the user has named one.
    """

    def __init__(
        self, sheet: SheetContent, store: Store | None, extractors: Mapping[str, Any] | None = None
    ) -> None:
        self.sheet, self._store, self.language = sheet, store, Language(sheet.language)
        cache = MentionCache()
        self.extractor = (
            Extractor.from_json(extractors["unfitted"]) if extractors else unfitted(sheet, cache)
        )
        self.model: ModelReader | None = None
        self.questions = tuple(question.name for question in sheet.questions)
        self._examples: defaultdict[Entity, dict[str, str]] = defaultdict(dict)
        for number, values in () if extractors else examples_of(sheet).items():
            row = sheet.rows[number]
            if sought := {name: values[name] for name in values if name not in row.reviewed}:
                self._examples[row.entity].update(sought)
        self._blank: defaultdict[Entity, set[str]] = defaultdict(set)
        for row in sheet.rows:
            if blank := set(self.questions) - row.given.keys() - row.reviewed:
                self._blank[row.entity] |= blank
        self.entities = list(dict.fromkeys([*self._examples, *self._blank]))
        self.first_rows = 0 if extractors else max(len(self._examples), FIRST_ROWS)
        columns = self.extractor.columns.items()
        self.phrasings = {name: phrasings(column, self.language) for name, column in columns}
        terms = {name: link_terms(column, self.language) for name, column in columns}
        self.links = LinkTemplates(terms, self.language)
        self._yields = MoveYields.model_validate(sheet.learned.get("moves", {}))
        self._yields.teach(self.links)
        self.rows: dict[Entity, OpenRow] = {}  # under way
        self._started = self.rows_before = 0
        self._replayed: list[OpenRow] = []  # read only once what they teach is needed
        self._is_fitted = False
        if extractors:
            self.use(Extractor.from_json(extractors["fitted"], cache))

    def sought(self, entity: Entity) -> set[str]:
        """The questions for which an entity may make moves."""
        return {*self._blank.get(entity, ()), *self._examples.get(entity, ())}

    def open(self, entity: Entity) -> OpenRow:
        """The entity's row, which all of its planners share."""
        if entity not in self.rows:
            self._started += 1
            reader = self._fitted if self._started > self.first_rows else lambda: self.extractor
            blank, examples = self._blank.get(entity, ()), self._examples.get(entity, {})
            self.rows[entity] = OpenRow(entity, blank, examples, reader)
        return self.rows[entity]

    def close(self, entity: Entity, is_complete: bool) -> OpenRow:
        """Learn from a row whose harvests have ended."""
        row = self.rows.pop(entity)
        if is_complete and any(call.move.words for call in row.calls):
            if row.has_moved:
                self._learn_from(row)
            elif len(self._replayed) < _MOST_REPLAYED:
                self._replayed.append(row)
        return row

    def chance(self, situation: Situation, words: Words) -> float:
        """The chance that a call with a column's words fills its cell."""
        self._learn_from_replayed()
        rows = self.rows_before + self._started
        return self._yields.chance(situation, " ".join(words).casefold(), rows)

    def use(self, extractor: Extractor) -> None:
        """Read the further rows with a fitted extractor."""
        self.extractor, self._is_fitted = extractor, True

    def room(self) -> float:
        """The other rows wait for the first ones, which the extractor is fitted to."""
        return 0 if 0 < self._started == self.first_rows else math.inf

    def extractors(self) -> dict[str, Any]:
        """The one that words the queries, and the one that reads the further rows, as JSON."""
        return {"unfitted": unfitted(self.sheet).as_json(), "fitted": self._fitted().as_json()}

    def learned_moves(self) -> MoveYields:
        names = {stem for row in self.sheet.rows for stem in self._stems(row.entity.seed)}
        self._learn_from_replayed()
        self._yields.keep_links(self.links, names)
        return self._yields

    def _words_in(self, move: Move, question: str, entity: Entity) -> Words | None:
        """Those of a column's phrasings that a query has."""
        said = [entity.seed, *move.words]
        found = (p for p in self.phrasings[question] if not distinct(p, self.language, said))
        return max(found, key=len, default=None)

    def _learn_from_replayed(self) -> None:
        while self._replayed:
            self._learn_from(self._replayed.pop(0))

    def _learn_from(self, row: OpenRow) -> None:
        for call, question, situation, gain in row.gains():
            if call.move.words and (words := self._words_in(call.move, question, row.entity)):
                self._yields.note(situation, " ".join(words).casefold(), gain)

    def _fitted(self) -> Extractor:
        if not self._is_fitted and self._store:
            self.use(fitted(self._store, self.sheet, self.extractor.cache))
        return self.extractor

    def _stems(self, text: str) -> list[str]:
        """The stems of its words, and of them run together as in a web address."""
        return stems_of([text, "".join(self.language.words(text))], self.language)

    # The relevance model

    def weighing(self, precision: float) -> Self:
        return self

    def judge(self, document: Document, entity: Entity) -> dict[str, Verdict]:
        """The document may be a part of a page that `learn` was given, such as its own text.

        The row reads the whole page, as the last pass will, and only that part is judged.
        """
        row = self.open(entity)
        whole, verdicts = row.add(document), {}
        for name, mentions in row.mentions_at(document.origin.url).items():
            places = _places(mentions, whole, document)
            verdicts[name] = _verdict(document, [(n, _chance(row, name, m)) for n, m in places])
        return verdicts

    def learn(self, document: Document, entity: Entity) -> None:
        self.open(entity).add(document)


def _chance(row: OpenRow, question: str, mention: Mention) -> float:
    """An example says which pages state its value, and so which links lead to such pages."""
    if question in row.examples:
        return float(row.states_example(question, mention))
    return 0.5 + math.tanh(mention.odds / 2) / 2


def _places(
    mentions: Sequence[Mention], whole: Document, part: Document
) -> Iterator[tuple[int, Mention]]:
    """The mentions within a part of their page, each with its paragraph's number there."""
    numbers = {paragraph: number for number, paragraph in enumerate(part.paragraphs)}
    for mention in mentions:
        if mention.paragraph is not None:
            if (number := numbers.get(whole.paragraphs[mention.paragraph])) is not None:
                yield number, mention
        elif (
            mention.evidence.in_title
            or mention.evidence.in_metadata
            or any(mention.quote in paragraph.heading for paragraph in numbers)
        ):
            yield 0, mention  # the first paragraph stands for what is in none


def _verdict(document: Document, chances: Sequence[tuple[int, float]]) -> Verdict:
    best: dict[int, float] = {}
    for number, chance in chances:
        if chance >= max(best.get(number, 0), LEAST_CHANCE) and document.paragraphs:
            best[number] = chance
    paragraphs = (ScoredParagraph(document.paragraphs[n].text, best[n]) for n in sorted(best))
    return Verdict(max((chance for _, chance in chances), default=0.0), tuple(paragraphs))
