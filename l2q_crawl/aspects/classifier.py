"""The relevance function Y: which of a page's paragraphs are about which aspects."""

from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from l2q_crawl.arrays import Floats
from l2q_crawl.aspects.embeddings import Embeddings
from l2q_crawl.aspects.features import Bag, Vectorizer, bags
from l2q_crawl.aspects.sequence.chains import Chains
from l2q_crawl.aspects.sequence.crf import Crf
from l2q_crawl.aspects.verdicts import ScoredParagraph, Verdict
from l2q_crawl.text.documents import Document
from l2q_crawl.text.entities import Entity
from l2q_crawl.text.language import ENGLISH, Language
from l2q_crawl.text.name_filter import aspect_stems


@dataclass(frozen=True)
class AspectModel:
    """An aspect's threshold, and how its page verdicts did in cross-validation over entities."""

    name: str
    threshold: float
    pages: int
    precision: float
    recall: float


@dataclass(frozen=True)
class Classifier:
    """A linear model that scores paragraphs for each aspect. `training.train` fits one."""

    aspects: list[AspectModel]
    vectorizer: Vectorizer
    weights: Floats  # by feature and aspect; they give log odds
    bias: Floats
    language: Language = ENGLISH
    embeddings: Embeddings | None = None  # their features follow the vectorizer's
    # An artifact of format 1 may hold a CRF for an aspect, whose threshold was chosen with it.
    crfs: dict[str, Crf] = field(default_factory=dict)

    def weighing(self, precision: float) -> "Classifier":
        """Return a copy whose thresholds' odds are multiplied by the odds of `precision`."""
        aspects = [
            replace(aspect, threshold=_moved(aspect.threshold, precision))
            for aspect in self.aspects
        ]
        return replace(self, aspects=aspects)

    def bags(self, document: Document, entity: Entity) -> list[Bag]:
        """Each paragraph's features."""
        return bags(document, entity, self.language, self._aspect_stems)

    def probabilities(self, document: Document, entity: Entity) -> Floats:
        """Return the probabilities, with a row for each paragraph and a column for each aspect."""
        lexical = 2 * len(self.vectorizer.features)
        odds = self.vectorizer.weigh(self.bags(document, entity), self.weights[:lexical])
        if self.embeddings:
            odds += self.embeddings.transform(document) @ self.weights[lexical:]
        odds = odds + self.bias
        # Not SciPy's `expit`, whose import takes longer than classifying a hundred pages.
        found: Floats = np.exp(-np.logaddexp(0, -odds))
        if self.crfs and len(odds):
            page = Chains(np.array([len(odds)]))
            for column, aspect in enumerate(self.aspects):
                if crf := self.crfs.get(aspect.name):
                    found[:, column] = crf.marginals(odds[:, [column]], page)[:, 1]
        return found

    def judge(self, document: Document, entity: Entity) -> dict[str, Verdict]:
        """The page's verdict for every aspect."""
        verdicts = {}
        found = self.probabilities(document, entity)
        highest = found.max(axis=0, initial=0).tolist()
        for column, (aspect, best) in enumerate(zip(self.aspects, highest, strict=True)):
            scores = found[:, column].tolist() if best >= aspect.threshold else []
            relevant = tuple(
                ScoredParagraph(paragraph.text, round(score, 4))
                for paragraph, score in zip(document.paragraphs, scores, strict=False)
                if score >= aspect.threshold
            )
            verdicts[aspect.name] = Verdict(round(best, 4), relevant)
        return verdicts

    @cached_property
    def _aspect_stems(self) -> frozenset[str]:
        return aspect_stems((aspect.name for aspect in self.aspects), self.language)


def _moved(threshold: float, precision: float) -> float:
    """The probability whose odds are the product of theirs."""
    both = threshold * precision
    return both / (both + (1 - threshold) * (1 - precision))
