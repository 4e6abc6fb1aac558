"""`described`: the default without an artifact. It gets better over the entities of a run."""

from collections.abc import Sequence
from weakref import WeakValueDictionary

from l2q_crawl.querying.described.own_words import OwnWords
from l2q_crawl.querying.described.planner import DescribedPlanner, LiveEngine
from l2q_crawl.querying.described.vocabulary import Vocabulary
from l2q_crawl.querying.links.planner import LinkFollowing
from l2q_crawl.querying.strategy import Planner, Setup, Strategy
from l2q_crawl.querying.warm_up import WarmUp
from l2q_crawl.text.entities import Entity
from l2q_crawl.text.name_filter import aspect_stems


class Described(LinkFollowing):
    def __init__(self, setup: Setup) -> None:
        super().__init__(setup)
        self._engine, self._warm_up = LiveEngine(setup), WarmUp(replies_per_harvest=8)
        self._vocabularies: dict[str, Vocabulary] = {}
        self._own_words = WeakValueDictionary[Entity, OwnWords]()  # while a harvest runs

    def for_entity(self, entity: Entity, aspects: Sequence[str]) -> Strategy:
        self._warm_up.note_entity(len(aspects))
        return super().for_entity(entity, aspects)

    def start(self, entity: Entity, aspect: str) -> Planner:
        language = self.setup.knowledge.lexicon.language
        if aspect not in self._vocabularies:
            description = self.setup.descriptions.get(aspect, aspect)
            self._vocabularies[aspect] = Vocabulary(aspect, description, language)
        vocabulary = self._vocabularies[aspect]
        own_words = self._own_words.setdefault(entity, OwnWords(entity, language))
        return DescribedPlanner(self.setup, entity, aspect, self._engine, vocabulary, own_words)

    def terms(self) -> dict[str, set[str]]:
        language, descriptions = self.setup.knowledge.lexicon.language, self.setup.descriptions
        return {a: set(aspect_stems([a, text], language)) for a, text in descriptions.items()}

    def room(self) -> float:
        """It grows slowly, so that later entities start with what the earlier ones taught."""
        return self._warm_up.room(self._engine.replies)
