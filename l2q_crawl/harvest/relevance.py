"""Asking the classifier, in such a way that a rerun gets the same verdicts."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from l2q_crawl.aspects.verdicts import LearningClassifier, ScoredParagraph, Verdict
from l2q_crawl.store.records import digest
from l2q_crawl.text.documents import Document
from l2q_crawl.text.entities import Entity

if TYPE_CHECKING:
    from l2q_crawl.harvest.domain_model import DomainModel


class RelevanceCheck:
    """One for a run. `recipe` stands for all settings that the verdicts depend on."""

    def __init__(self, model: DomainModel, precision: float, recipe: str = "") -> None:
        self._classifier = model.classifier.weighing(precision)
        self._recipe = recipe, sorted(model.aspects)
        self._learner = (
            self._classifier if isinstance(self._classifier, LearningClassifier) else None
        )

    def judge(
        self, document: Document, entity: Entity, scores: dict[str, Any]
    ) -> dict[str, Verdict]:
        """The page's verdict for each aspect.

        A classifier that learns during the run would judge a page otherwise the next time. So its
        first verdicts go into `scores`, which the store keeps with the entity's page, and stand.
        """
        if (classifier := self._learner) is None:
            return self._classifier.judge(document, entity)
        texts = [paragraph.text for paragraph in document.paragraphs]
        if (key := digest(self._recipe, texts)) not in scores:
            numbers = {text: number for number, text in enumerate(texts)}
            scores[key] = {
                aspect: [v.relevance, [[numbers[p.text], p.relevance] for p in v.paragraphs]]
                for aspect, v in classifier.judge(document, entity).items()
            }
        classifier.learn(document, entity)
        return {
            aspect: Verdict(best, tuple(ScoredParagraph(texts[n], score) for n, score in found))
            for aspect, (best, found) in scores[key].items()
        }
