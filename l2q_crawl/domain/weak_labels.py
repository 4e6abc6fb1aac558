"""Labelling the peers' paragraphs from the aspects' descriptions alone.

A paragraph's first score is the evidence of its words, its heading and the queries that returned
it. The scores then spread to like paragraphs of other peers, and through classifiers that are
trained on the labels so far. Both carry an aspect to words that its description lacks.
"""

from collections.abc import Mapping, Sequence
from itertools import compress, islice
from types import MappingProxyType

import numpy as np
from scipy import sparse
from sklearn.preprocessing import normalize
from sklearn.svm import LinearSVC
from sklearn.utils.extmath import randomized_svd
from threadpoolctl import threadpool_limits

from l2q_crawl.arrays import Flags, Floats, Ints
from l2q_crawl.aspects.descriptions import description_terms
from l2q_crawl.aspects.features import Vectorizer, bags
from l2q_crawl.domain.harvested import Corrections, HarvestedPage
from l2q_crawl.domain.label_propagation import spread_scores
from l2q_crawl.errors import InputError
from l2q_crawl.progress import Progress, silent
from l2q_crawl.text.corpus import LabelledPage
from l2q_crawl.text.entities import Entity
from l2q_crawl.text.language import Language, detect_language, language_named
from l2q_crawl.text.name_filter import NameFilter

# The weights of the evidence, beside 1 each for the description's words and its topics.
HEADING, RETURNED = 4.0, 0.3
OTHER_ASPECT_PENALTY = 0.5  # how much a paragraph's best other aspect counts against it
TRUST = 0.6  # the classifiers' share in a round of self-training
CORRECTION = 10  # paragraphs that one of a user's outweighs
ROUNDS, FOLDS = 2, 3
OWN = 0.3  # the weight of a paragraph's own words, beside those of its surroundings
TOPICS, BROAD_TOPICS = 100, 30


def label_weakly(
    pages: Sequence[HarvestedPage],
    descriptions: Mapping[str, str],
    corrections: Corrections = MappingProxyType({}),
    language: str = "",
    progress: Progress = silent,
) -> list[LabelledPage]:
    """The pages that have text, labelled. Their order has no effect."""
    pages = sorted((p for p in pages if p.document.paragraphs), key=lambda p: (p.entity, p.url))
    if len({page.entity for page in pages}) < 2:
        raise InputError("learning needs pages about at least 2 peers")
    advance, aspects = progress("Labelling paragraphs", ROUNDS + 1), list(descriptions)
    spoken = (
        language_named(language) if language else detect_language(p.document.text for p in pages)
    )
    terms = [description_terms(aspect, descriptions[aspect], spoken) for aspect in aspects]
    described = set[str]().union(*terms)
    texts = [paragraph.text for page in pages for paragraph in page.document.paragraphs]
    told = np.array([[corrections.get((t, a), np.nan) for a in aspects] for t in texts], float)
    sizes = [len(page.document.paragraphs) for page in pages]
    peers = np.repeat(np.unique([page.entity for page in pages], return_inverse=True)[1], sizes)

    with threadpool_limits(1):
        paragraphs = [bags(page.document, Entity(page.entity), spoken, described) for page in pages]
        vectorizer = Vectorizer.fit(bag for page in paragraphs for bag in page)
        vectors = vectorizer.transform(paragraphs).astype(float)
        vectors.sum_duplicates()
        by_words, topics = _by_words(vectorizer, vectors, terms, aspects)
        ranks = np.array([[page.ranks.get(a, np.inf) for a in aspects] for page in pages])
        by_queries = _standard(np.repeat(1 / (1 + ranks / 10), sizes, axis=0))
        headed = _by_headings(pages, terms, spoken)
        first = np.tanh(_standard(by_words + RETURNED * by_queries + HEADING * headed) / 2)
        first = np.where(np.isnan(told), first, 2 * told - 1)
        scores = spread = _standard(spread_scores(first, topics, peers, np.repeat(sizes, sizes)))
        advance()
        for _ in range(ROUNDS):
            learned = _held_out_scores(vectors, _labels(scores, told), told, peers % FOLDS)
            scores = _standard((1 - TRUST) * spread + TRUST * _standard(learned))
            advance()

    labels = (frozenset(compress(aspects, row)) for row in _labels(scores, told))
    return [
        LabelledPage(page.url, page.entity, page.document, tuple(islice(labels, size)))
        for page, size in zip(pages, sizes, strict=True)
    ]


def _by_words(
    vectorizer: Vectorizer,
    vectors: sparse.csr_array,
    terms: Sequence[Mapping[str, float]],
    aspects: Sequence[str],
) -> tuple[Floats, Floats]:
    """How well each paragraph fits each description, by words and by topic; and its topics."""
    single = [n for n, f in enumerate(vectorizer.features) if " " not in f and f[0] != "#"]
    described = np.array([[own.get(vectorizer.features[n], 0.0) for n in single] for own in terms])
    for aspect, weights in zip(aspects, described, strict=True):
        if not weights.any():
            raise InputError(
                f"the peers' pages hardly use the words that describe {aspect!r}; "
                "describe it in other words, in the pages' language"
            )
    around = np.add(single, len(vectorizer.features))
    plain = normalize(OWN * vectors[:, single] + vectors[:, around])
    axes = randomized_svd(plain, TOPICS, random_state=0)[2]
    topics = plain @ axes.T
    wanted = normalize(described * vectorizer.idf[single] @ axes[:BROAD_TOPICS].T)
    by_topic = normalize(topics[:, :BROAD_TOPICS]) @ wanted.T
    return _standard(np.sqrt(plain @ described.T)) + _standard(by_topic), normalize(topics)


def _by_headings(
    pages: Sequence[HarvestedPage], terms: Sequence[Mapping[str, float]], language: Language
) -> Floats:
    """How much of the heading above each paragraph is the description's words."""
    rows, described = [], set[str]().union(*terms)
    for page in pages:
        name = NameFilter.of(Entity(page.entity), language, described)
        for paragraph in page.document.paragraphs:
            words = [w for w in name.words(paragraph.heading) if w not in language.stop_words]
            stems = set(language.stems(words))
            rows.append([len(stems & own.keys()) / max(len(stems), 1) for own in terms])
    strength: Floats = np.sqrt(rows)
    return strength


def _held_out_scores(vectors: sparse.csr_array, labels: Flags, told: Floats, folds: Ints) -> Floats:
    """Scores from classifiers that have not seen the peer, and so cannot echo its labels."""
    learned, weights = np.zeros(labels.shape), np.where(np.isnan(told), 1, CORRECTION)
    for fold in np.unique(folds):
        test = folds == fold
        taught, tested = vectors[~test], vectors[test]
        for aspect, (label, weight) in enumerate(
            zip(labels[~test].T, weights[~test].T, strict=True)
        ):
            if label.any() and not label.all():
                model = LinearSVC(C=0.1, tol=0.1, dual=True, random_state=0)
                learned[test, aspect] = model.fit(taught, label, weight).decision_function(tested)
            else:
                learned[test, aspect] = -1
    return learned


def _labels(scores: Floats, told: Floats) -> Flags:
    others = [np.delete(scores, n, axis=1).max(axis=1, initial=0) for n in range(scores.shape[1])]
    leads = np.maximum(scores - OTHER_ASPECT_PENALTY * np.column_stack(others), 0)
    cuts = np.array([_split(lead) for lead in leads.T])
    labels: Flags = np.where(np.isnan(told), leads > cuts, told == 1)
    return labels


def _split(scores: Floats) -> float:
    """Otsu's threshold, which parts high scores from low ones however common the aspect is."""
    ordered = np.sort(scores)
    low, sums = np.arange(1, len(ordered)), np.cumsum(ordered)[:-1]
    high = len(ordered) - low
    gap = (ordered.sum() - sums) / high - sums / low
    return float(ordered[np.argmax(low * high * gap**2)])


def _standard(scores: Floats) -> Floats:
    standard: Floats = (scores - scores.mean(axis=0)) / np.maximum(scores.std(axis=0), 1e-9)
    return standard
