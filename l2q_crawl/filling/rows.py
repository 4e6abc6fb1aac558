"""A row while it is harvested: its pages, its calls, and how sure its cells are."""

from collections.abc import Callable, Collection, Iterator, Mapping
from dataclasses import dataclass, field

from l2q_crawl.answers.extractor import Extractor
from l2q_crawl.answers.mentions import Mention
from l2q_crawl.answers.questions import LEAST_CONFIDENCE, SURE, Answer
from l2q_crawl.filling.yields import Situation
from l2q_crawl.querying.strategy import Move
from l2q_crawl.text.documents import Document
from l2q_crawl.text.entities import Entity

_LEAST_ODDS = -2.5  # from which a mention of an example's value is taken to state it
_GAIN_OF_CERTAINTY = 0.3  # of a call that only confirms a value, against one that finds it

Mentions = Mapping[str, list[Mention]]  # by question


@dataclass(frozen=True, slots=True)
class Reading:
    """What some of a row's pages say of one cell."""

    value: str = ""
    is_sure: bool = False


@dataclass(frozen=True, slots=True)
class RowCall:
    backend: object
    move: Move
    has_site: bool  # the entity's own site had been read before this call
    pages: frozenset[str]  # those that the row had before it


@dataclass(eq=False)
class OpenRow:
    """A row that is being harvested.

    The extractor reads a page once, and only when a cell or a verdict is asked for. A page is
    known by its URL after redirects.
    """

    entity: Entity
    blank: Collection[str]  # the questions that it is to answer
    examples: Mapping[str, str]  # the given values that are looked for on its pages
    get_extractor: Callable[[], Extractor]
    calls: list[RowCall] = field(default_factory=list)
    vetoed: set[tuple[str, ...]] = field(default_factory=set)  # the words of queries
    told: set[str] = field(default_factory=set)  # the pages that its planners have heard of
    has_moved: bool = False  # its planners were asked, so it was not only replayed
    _pages: dict[str, Document] = field(default_factory=dict)
    _mentions: dict[str, Mentions] = field(default_factory=dict)
    _readings: dict[str, Reading] | None = None
    _extractor: Extractor | None = None

    @property
    def extractor(self) -> Extractor:
        """The same one for all of the row's pages, so that their odds can be compared."""
        self._extractor = self._extractor or self.get_extractor()
        return self._extractor

    def add(self, document: Document) -> Document:
        """Returns the page as the row has it, which is how it was first added."""
        if document.origin.url not in self._pages:
            self._pages[document.origin.url], self._readings = document, None
        return self._pages[document.origin.url]

    def mentions_at(self, url: str) -> Mentions:
        if url not in self._mentions:
            self._mentions[url] = self.extractor.mentions(self.entity, {url: self._pages[url]})
        return self._mentions[url]

    def answers(self) -> dict[str, list[Answer]]:
        return self.extractor.answers_from(self._mentions_on(self._pages))

    def states_example(self, question: str, mention: Mention) -> bool:
        column = self.extractor.columns[question]
        return mention.odds > _LEAST_ODDS and column.is_among(
            mention.value.key, column.keys_in(self.examples[question])
        )

    def open_questions(self) -> list[str]:
        """Those whose cells are unsure, or whose example has not been found on a page."""
        return [name for name, reading in self._now().items() if not reading.is_sure]

    def situation(self, question: str, has_site: bool) -> Situation:
        return _situation(len(self.calls), self._now()[question], has_site, self._pages)

    def gains(self) -> Iterator[tuple[RowCall, str, Situation, float]]:
        """What each call, with the links that followed, did for each cell that was open."""
        steps = [*(self._read(call.pages) for call in self.calls), self._now()]
        for number, call in enumerate(self.calls):
            for name, before in steps[number].items():
                if not before.is_sure:
                    situation = _situation(number, before, call.has_site, call.pages)
                    yield call, name, situation, self._gain(name, before, steps[number + 1][name])

    def _gain(self, question: str, before: Reading, after: Reading) -> float:
        values = self.extractor.columns[question].values
        old, new = values.key_of(before.value), values.key_of(after.value)
        is_same = before.value == after.value or (old and new and values.same(old, new))
        return 1.0 if after.value and not is_same else _GAIN_OF_CERTAINTY * after.is_sure

    def _now(self) -> dict[str, Reading]:
        if self._readings is None:
            self._readings = self._read(self._pages)
        return self._readings

    def _read(self, urls: Collection[str]) -> dict[str, Reading]:
        mentions = self._mentions_on(urls)
        answers, readings = self.extractor.answers_from(mentions), {}
        for name in self.extractor.columns:
            if name in self.blank:
                best = next((a for a in answers[name] if a.confidence >= LEAST_CONFIDENCE), None)
                readings[name] = Reading(best.value, best.confidence >= SURE) if best else Reading()
            elif name in self.examples:
                found = any(self.states_example(name, mention) for mention in mentions[name])
                readings[name] = Reading(self.examples[name], True) if found else Reading()
        return readings

    def _mentions_on(self, urls: Collection[str]) -> dict[str, list[Mention]]:
        pages = [self.mentions_at(url) for url in sorted(urls)]
        return {name: [m for page in pages for m in page[name]] for name in self.extractor.columns}


def _situation(calls: int, reading: Reading, has_site: bool, pages: Collection[str]) -> Situation:
    return Situation(min(calls, 2), bool(reading.value), has_site, bool(pages))
