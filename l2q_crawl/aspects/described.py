"""The relevance model of harvests without an artifact: it starts from descriptions, and learns.

The descriptions' evidence is the only teacher. What was learned never teaches in its turn, so a
mistake cannot feed on itself.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator, Mapping
from copy import copy

from l2q_crawl.aspects.associations import Associations
from l2q_crawl.aspects.descriptions import Descriptions
from l2q_crawl.aspects.evidence import Evidence, EvidenceReader, Odds
from l2q_crawl.aspects.mentions import Mentions
from l2q_crawl.aspects.outline import Passage
from l2q_crawl.aspects.sites import SiteMemories, text_hash
from l2q_crawl.aspects.verdicts import ScoredParagraph, Verdict
from l2q_crawl.text.documents import Document
from l2q_crawl.text.entities import Entity
from l2q_crawl.text.language import Language
from l2q_crawl.text.name_filter import NameFilter, aspect_stems

# The weights of learned log odds: of a passage's features in either way, and of a page's labels.
FEATURES_BY_STRUCTURE, FEATURES_BY_WORDS, NAMES = 2.0, 7.0, 1.5
BLANKS = 8  # see `Associations`
MARGIN, SHARPNESS = 0.5, 1.5  # a lesson is stricter and more decided than a verdict
ASIDE = -3.5  # for a paragraph without the description's words, beside one that has them


class DescribedClassifier:
    """A `LearningClassifier`. Its copies share what it has learned."""

    def __init__(self, descriptions: Mapping[str, str], language: Language) -> None:
        self.threshold = 0.5
        self._language = language
        self._descriptions = Descriptions(descriptions, language)
        self._features = Associations(len(descriptions), BLANKS)
        self._names = Associations(len(descriptions))
        self._sites = SiteMemories()
        self._last: tuple[Document, Entity, Evidence] | None = None

    def weighing(self, precision: float) -> DescribedClassifier:
        weighed = copy(self)
        weighed.threshold = precision
        return weighed

    def judge(self, document: Document, entity: Entity) -> dict[str, Verdict]:
        evidence = self._evidence(document, entity)
        aspects = list(self._descriptions.terms)
        names = self._names.odds(evidence.names)
        scores: dict[str, list[tuple[int, float]]] = {aspect: [] for aspect in aspects}
        for passage, given in evidence.passages:
            features = self._features.odds(passage.features)
            for aspect, odds, learned, name in zip(aspects, given, features, names, strict=True):
                odds = Odds(
                    odds.by_structure + FEATURES_BY_STRUCTURE * learned + NAMES * name,
                    odds.by_words + FEATURES_BY_WORDS * learned,
                )
                scores[aspect] += self._scores(passage, aspect, odds)
        return {aspect: self._verdict(document, scored) for aspect, scored in scores.items()}

    def learn(self, document: Document, entity: Entity) -> None:
        evidence, site = self._evidence(document, entity), self._sites.of(entity)
        if not site.is_new(evidence.key) or not evidence.passages:
            return
        site.note(evidence.key, evidence.title_parts, document.links, evidence.subject)
        lessons = [
            [_chance(SHARPNESS * (max(odds) - MARGIN)) for odds in given]
            for _, given in evidence.passages
        ]
        whose = text_hash(entity.key)
        for (passage, _), lesson in zip(evidence.passages, lessons, strict=True):
            self._features.learn(passage.features, lesson, len(lessons) ** -0.5, whose)
        best = [max(chances) for chances in zip(*lessons, strict=True)]
        self._names.learn(evidence.names, best, 1, whose)

    def _scores(self, passage: Passage, aspect: str, odds: Odds) -> Iterator[tuple[int, float]]:
        """Structure speaks for all of a passage, and words for the paragraphs that have them."""
        terms = self._descriptions.terms[aspect].keys()
        best = aside = _chance(max(odds))
        if not terms.isdisjoint(passage.stems):
            aside = _chance(max(odds.by_structure, odds.by_words + ASIDE))
        for number, stems in passage.paragraphs.items():
            yield number, aside if best == aside or terms.isdisjoint(stems) else best

    def _verdict(self, document: Document, scored: list[tuple[int, float]]) -> Verdict:
        relevant = tuple(
            ScoredParagraph(document.paragraphs[number].text, score)
            for number, score in scored
            if score >= self.threshold
        )
        return Verdict(max((score for _, score in scored), default=0.0), relevant)

    def _evidence(self, document: Document, entity: Entity) -> Evidence:
        """A page is judged and then learned from, and is read once for both."""
        if not self._last or self._last[0] is not document or self._last[1] != entity:
            words, site = self._reader(entity), self._sites.of(entity)
            mentions = Mentions(entity, self._language)
            reader = EvidenceReader(self._descriptions, self._language, words, site, mentions)
            self._last = document, entity, reader.read(document)
        return self._last[2]

    def _reader(self, entity: Entity) -> Callable[[str], list[str]]:
        name = aspect_stems([entity.name], self._language)
        if name and any(terms.keys() == name for terms in self._descriptions.terms.values()):
            return self._language.words  # the name is all that is known of the aspect
        return NameFilter.of(entity, self._language, self._descriptions.stems).words


def _chance(odds: float) -> float:
    return round(0.5 + math.tanh(odds / 2) / 2, 4)
