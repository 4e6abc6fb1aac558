"""From the peers' labelled pages to a domain."""

import logging
from collections import Counter
from collections.abc import Mapping, Sequence
from concurrent.futures import Executor
from dataclasses import dataclass, field, replace

from threadpoolctl import threadpool_limits

from l2q_crawl.aspects import training
from l2q_crawl.aspects.counterexamples import Counterexample
from l2q_crawl.aspects.embeddings import Embeddings
from l2q_crawl.aspects.encoder import Encoder
from l2q_crawl.domain import seed_recall
from l2q_crawl.domain.artifact import Domain
from l2q_crawl.domain.induction import induce_lexicon, with_named_entities
from l2q_crawl.domain.peer_graph import PeerGraph
from l2q_crawl.domain.rehearsal import rehearse
from l2q_crawl.domain.threads import Threads
from l2q_crawl.domain.training_process import pays_off, train_in_subprocess
from l2q_crawl.errors import InputError
from l2q_crawl.progress import Progress, silent
from l2q_crawl.querying.knowledge import Knowledge
from l2q_crawl.text.corpus import LabelledPage, by_entity
from l2q_crawl.text.language import Language, detect_language, language_named
from l2q_crawl.text.named_entities import Recogniser
from l2q_crawl.text.words import words

logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class LearningOptions:
    """How `learn_domain` reads the pages."""

    language: str = ""  # a code or a name; detected from the pages when empty
    embeddings: str = ""  # a sentence model's name on the hub, or its folder
    named_entities: str = ""  # a spaCy model's name, or its folder
    # By aspect, where the labels are weak ones that were drawn from these descriptions.
    descriptions: Mapping[str, str] = field(default_factory=dict)

    def check(self) -> None:
        """Raise now what learning would raise about the options, before peers are paid for."""
        if self.language:
            language_named(self.language)
        if self.embeddings:
            Encoder(self.embeddings)
        if self.named_entities:
            Recogniser.named(self.named_entities)


def learn_domain(
    pages: Sequence[LabelledPage],
    types: dict[str, list[str]] | None = None,
    progress: Progress = silent,
    options: LearningOptions = LearningOptions(),
    counterexamples: Sequence[Counterexample] = (),
) -> Domain:
    """Learn every aspect that the labels name. The pages' order has no effect."""
    pages = sorted(pages, key=lambda page: (page.entity, page.url))
    aspects = learnable_aspects(pages)
    language = language_named(options.language) if options.language else language_of(pages)
    encoder = Encoder(options.embeddings) if options.embeddings else None
    recogniser = Recogniser.named(options.named_entities) if options.named_entities else None
    types, embedded = types or {}, None
    # The libraries' threads gain nothing on sparse work, and would make sums depend on the machine.
    with threadpool_limits(1), Threads() as threads:
        if encoder:
            documents = [page.document for page in pages if page.labels]
            advance = progress("Embedding paragraphs", len(documents))
            embedded = Embeddings.fit(encoder, documents, advance)
        if recogniser:
            advance = progress("Recognising names", len(pages))
            types = with_named_entities(types, pages, recogniser, language, advance)
        # One task makes all the fits, as liblinear has one random generator for a whole process.
        advance = threads.stopping(progress("Training classifiers", training.steps(aspects)))
        arguments = (pages, aspects, advance, language)
        if embedded or not pays_off(pages):
            trained = threads.submit(training.train, *arguments, embedded, counterexamples)
        else:
            trained = threads.submit(train_in_subprocess, *arguments, counterexamples)
        knowledge = learn_knowledge(
            pages, aspects, types, progress, None, language, options.descriptions, threads
        )
        classifier = trained.result()
    # Added last, as the peers' names are among the types already.
    knowledge = replace(knowledge, lexicon=replace(knowledge.lexicon, recogniser=recogniser))
    return Domain(len(by_entity(pages)), len(pages), classifier, knowledge)


def learn_knowledge(
    pages: Sequence[LabelledPage],
    aspects: Sequence[str],
    types: dict[str, list[str]],
    progress: Progress = silent,
    validation: Sequence[LabelledPage] | None = None,
    language: Language | None = None,
    descriptions: Mapping[str, str] | None = None,
    threads: Executor | None = None,
) -> Knowledge:
    """Learn what the strategies use: the lexicon, the templates and the rehearsed queries.

    The seed query's recall r0 is chosen on `validation`, the pages of further entities, or else on
    held-out peers.
    """
    advance = progress("Learning templates", 3)
    language = language or language_of(pages)
    lexicon = induce_lexicon(pages, types, language)
    advance()
    graph = PeerGraph(pages, lexicon)
    advance()
    held_out = set() if validation else seed_recall.validation_peers(list(by_entity(pages)))
    draft = graph.knowledge(aspects, seed_recall.CHOICES[0], held_out)
    advance()

    advance = progress("Choosing r0 on peers", len(seed_recall.CHOICES) + 1)
    trial = validation or [page for page in pages if page.entity in held_out]
    r0 = seed_recall.choose_seed_recall(draft, trial, advance)
    knowledge = graph.knowledge(aspects, r0) if held_out else replace(draft, seed_recall=r0)
    advance()
    advance = progress("Rehearsing queries", len(aspects))
    query_pools = rehearse(pages, aspects, advance, language, descriptions, threads)
    return replace(knowledge, query_pools=query_pools)


def language_of(pages: Sequence[LabelledPage]) -> Language:
    return detect_language(page.document.text for page in pages)


def learnable_aspects(pages: Sequence[LabelledPage]) -> list[str]:
    """The aspects that at least two peers have: with one, nothing shows what carries over."""
    peers = Counter(aspect for aspect, _ in {(a, p.entity) for p in pages for a in p.aspects})
    if not peers:
        raise InputError('no paragraph has a label: list its aspects under "aspects"')
    if max(peers.values()) < 2:
        raise InputError("learning needs an aspect that is labelled for at least 2 entities")
    if not any(words(paragraph.text) for page in pages for paragraph in page.document.paragraphs):
        raise InputError("no paragraph holds any words")
    for aspect in peers:
        if all(aspect in label for page in pages for label in page.labels):
            raise InputError(f"every paragraph is labelled {aspect!r}: add some that are not")
    for aspect in sorted(a for a, count in peers.items() if count < 2):
        logger.warning("the aspect %r is left out: only one entity has it", aspect)
    return sorted(aspect for aspect, count in peers.items() if count > 1)
