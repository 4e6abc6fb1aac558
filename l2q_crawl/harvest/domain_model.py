"""What a run knows of its aspects: an artifact, or else only their descriptions."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

import regex

from l2q_crawl.aspects.classifier import Classifier
from l2q_crawl.aspects.custom import ParagraphClassifier, load_classifier
from l2q_crawl.aspects.described import DescribedClassifier
from l2q_crawl.aspects.descriptions import description_terms
from l2q_crawl.domain.artifact import Domain
from l2q_crawl.domain.saved_run import SavedEntity, SavedRun, is_saved_run
from l2q_crawl.errors import ConfigError
from l2q_crawl.harvest.config import Config
from l2q_crawl.index.traits import EngineTraits
from l2q_crawl.querying.knowledge import Knowledge, without_peers
from l2q_crawl.querying.lexicon import Lexicon
from l2q_crawl.querying.strategies import DEFAULT_STRATEGY, DEFAULT_WITHOUT_PEERS
from l2q_crawl.querying.strategy import Setup
from l2q_crawl.store.records import BACKGROUND
from l2q_crawl.text.language import ENGLISH, Language, detect_language, language_named
from l2q_crawl.text.words import aspect_key

if TYPE_CHECKING:  # the extractor is slow to import
    from l2q_crawl.filling.run import SheetRun

_NOT_LATIN = regex.compile(r"[^\P{L}\p{Latin}]")


@dataclass(frozen=True, slots=True)
class DomainModel:
    aspects: tuple[str, ...]
    classifier: Classifier | DescribedClassifier | ParagraphClassifier | SheetRun
    knowledge: Knowledge
    descriptions: dict[str, str]  # empty with an artifact
    default_strategy: str
    entities: Sequence[SavedEntity] = ()  # of an artifact that a harvest saved, to be replayed

    @property
    def is_portable(self) -> bool:
        """Whether a copy of the classifier can do its work in another process."""
        if isinstance(self.classifier, Classifier):
            return self.classifier.embeddings is None  # their model uses all cores as it is
        return isinstance(self.classifier, DescribedClassifier)

    def setup(
        self, config: Config, engine: EngineTraits, keywords: Mapping[str, Sequence[str]]
    ) -> Setup:
        """What a strategy is told."""
        limits = config.queries, config.results, config.precision
        links = config.max_links, config.link_depth
        return Setup(self.knowledge, engine, *limits, keywords, self.descriptions, *links)


def load_domain_model(config: Config) -> DomainModel:
    model = _built_in(config)
    if not config.classifier:
        return model
    return replace(model, classifier=load_classifier(config.classifier)(model.aspects))


def _built_in(config: Config) -> DomainModel:
    if config.domain is None:
        return _described(config)
    if config.description:
        raise ConfigError("pass either domain or description: an artifact knows its aspects")
    if is_saved_run(config.domain):
        return _saved(config, SavedRun.load(config.domain))
    if config.save:
        raise ConfigError(
            f"save keeps what descriptions have learned, and {config.domain} has none"
        )
    domain = Domain.load(config.domain)
    aspects = _chosen(config, domain.aspects)
    domain.load_extras()
    return DomainModel(aspects, domain.classifier, domain.knowledge, {}, DEFAULT_STRATEGY)


def _saved(config: Config, run: SavedRun) -> DomainModel:
    descriptions = {a: run.descriptions[a] for a in _chosen(config, tuple(run.descriptions))}
    model = _described(
        config.model_copy(update={"description": descriptions, "language": run.language})
    )
    return replace(model, entities=run.entities)


def _chosen(config: Config, known: tuple[str, ...]) -> tuple[str, ...]:
    if unknown := [aspect for aspect in config.aspect if aspect not in known]:
        raise ConfigError(f"unknown aspect {unknown[0]!r}; {config.domain} has {', '.join(known)}")
    return tuple(dict.fromkeys(config.aspect)) or known


def _described(config: Config) -> DomainModel:
    given = config.description
    aspects = tuple(dict.fromkeys(config.aspect or (given if isinstance(given, dict) else ())))
    if not aspects:
        raise ConfigError("nothing to look for; pass -a aspect=NAME, or -a domain=DOMAIN.l2q")
    spellings: dict[str, str] = {}
    for aspect in aspects:
        if (first := spellings.setdefault(aspect_key(aspect), aspect)) != aspect:
            raise ConfigError(f"{first!r} and {aspect!r} are one aspect; keep one")
    if isinstance(given, str):
        if given and len(aspects) > 1:
            raise ConfigError(
                "description describes one aspect; for several, pass a JSON object such as "
                '{"crime": "theft, robbery", "health": "hospitals"}'
            )
        given = {aspects[0]: given} if given else {}
    if (spare := sorted(given.keys() - set(aspects))) and (bare := set(aspects) - given.keys()):
        raise ConfigError(f"description has {spare[0]!r}, but not the aspect {min(bare)!r}")
    # Only the search for the bare name, which `l2q learn` adds, goes without words.
    descriptions = {a: given.get(a, a) if a == BACKGROUND else given.get(a) or a for a in aspects}
    language = language_of(config.language, " ".join(descriptions.values()))
    for aspect, description in descriptions.items():
        if description and aspect == BACKGROUND:
            raise ConfigError(f"{aspect!r} cannot name an aspect: use words")
        if description and not description_terms(aspect, description, language):
            raise ConfigError(
                f"no page could be relevant to {aspect!r}, which has only stop words; "
                "describe it in the words that its pages use"
            )
    classifier = DescribedClassifier(descriptions, language)
    knowledge = without_peers(Lexicon(language=language), aspects)
    return DomainModel(aspects, classifier, knowledge, descriptions, DEFAULT_WITHOUT_PEERS)


def language_of(stated: str, descriptions: str) -> Language:
    if stated:
        return language_named(stated)
    # A few words in Latin letters cannot tell a language, but another script can.
    return detect_language([descriptions]) if _NOT_LATIN.search(descriptions) else ENGLISH
