"""Training the classifier. Every threshold and figure comes from entities that were held out."""

from collections.abc import Callable, Sequence

import numpy as np
from scipy import sparse
from scipy.special import expit
from sklearn.linear_model import LogisticRegression

from l2q_crawl.arrays import Flags, Floats, Ints
from l2q_crawl.aspects.classifier import AspectModel, Classifier
from l2q_crawl.aspects.counterexamples import Counterexample, refitted
from l2q_crawl.aspects.embeddings import Embeddings
from l2q_crawl.aspects.features import Vectorizer, bags
from l2q_crawl.aspects.svm import fit_svm
from l2q_crawl.text.corpus import LabelledPage
from l2q_crawl.text.entities import Entity
from l2q_crawl.text.language import ENGLISH, Language
from l2q_crawl.text.name_filter import aspect_stems

FOLDS = 4
THRESHOLDS = np.linspace(0.02, 0.98, 49)


def steps(aspects: Sequence[str]) -> int:
    """How often `train` reports progress: after reading the pages, and after each fit."""
    return 1 + (FOLDS + 1) * len(aspects)


def train(
    pages: Sequence[LabelledPage],
    aspects: Sequence[str],
    advance: Callable[[], None],
    language: Language = ENGLISH,
    embedded: tuple[Embeddings, sparse.csr_array] | None = None,
    counterexamples: Sequence[Counterexample] = (),
) -> Classifier:
    """Fit on pages of at least two entities. `embedded` is what `Embeddings.fit` made of them.

    `counterexamples` enter the last fit alone: they are picked errors, and would skew any figure.
    """
    pages = [page for page in pages if page.labels]
    stems = aspect_stems(aspects, language)
    vectorizer, vectors = Vectorizer.fit_transform(
        bags(p.document, Entity(p.entity), language, stems) for p in pages
    )
    vectors = vectors.astype(float)
    embeddings = None
    if embedded:
        embeddings, meanings = embedded
        vectors = sparse.hstack([vectors, meanings], format="csr")
    vectors.sum_duplicates()  # sorted once here, and not again by every fit
    labels = np.array([[a in label for a in aspects] for p in pages for label in p.labels])
    sizes = np.array([len(page.labels) for page in pages])
    entities = np.unique([page.entity for page in pages], return_inverse=True)[1]
    advance()

    scores, folds = np.zeros(labels.shape), np.repeat(entities % FOLDS, sizes)
    for fold in range(FOLDS):
        if (test := folds == fold).any():
            weights, bias = _fit(vectors[~test], labels[~test], advance)
            scores[test] = vectors[test] @ weights + bias
        else:
            for _ in aspects:
                advance()
    starts = np.cumsum(sizes) - sizes
    page_scores, page_labels = (np.maximum.reduceat(a, starts).T for a in (scores, labels))
    slope, shift = np.array(list(map(_calibration, page_scores, page_labels))).T
    chances = expit(slope[:, None] * page_scores + shift[:, None])
    models = [
        _best_threshold(a, chances[n], page_labels[n], entities) for n, a in enumerate(aspects)
    ]
    weights, bias = _fit(vectors, labels, advance)
    classifier = Classifier(
        models,
        vectorizer,
        (slope * weights).astype(np.float32),
        slope * bias + shift,
        language,
        embeddings,
    )
    for n, aspect in enumerate(aspects):
        if own := [example for example in counterexamples if example.aspect == aspect]:
            classifier = refitted(classifier, own, n, vectors, labels[:, n], (slope[n], shift[n]))
    return classifier


def _fit(
    vectors: sparse.csr_array, labels: Flags, advance: Callable[[], None]
) -> tuple[Floats, Floats]:
    """A linear SVM for each column of labels: the weights and the biases."""
    weights, bias = np.zeros((vectors.shape[1], labels.shape[1])), np.zeros(labels.shape[1])
    for column, label in enumerate(labels.T):
        weights[:, column], bias[column] = fit_svm(vectors, label)
        advance()
    return weights, bias


def _calibration(scores: Floats, labels: Flags) -> tuple[float, float]:
    """Platt scaling: the slope and shift that turn a page's best score into log odds."""
    if labels.all() or not labels.any():
        return 1.0, 0.0
    model = LogisticRegression(C=10).fit(scores[:, None], labels)
    # A score that says nothing must not be read upside down.
    return max(model.coef_[0, 0], 1e-3), model.intercept_[0]


def _best_threshold(aspect: str, chances: Floats, labels: Flags, entities: Ints) -> AspectModel:
    """The threshold with the best mean F-score over the peers that have the aspect."""
    wanted = np.bincount(entities, labels)

    def f_scores(threshold: float) -> Floats:
        kept = chances >= threshold
        right, total = np.bincount(entities, kept & labels), np.bincount(entities, kept) + wanted
        return np.asarray(2 * right[wanted > 0] / total[wanted > 0])

    scores = np.array([f_scores(threshold).mean() for threshold in THRESHOLDS])
    # The middle of the near-best ones, as the very best owes its lead to a few pages.
    threshold = float(np.median(THRESHOLDS[scores >= 0.99 * scores.max()]))
    kept = chances >= threshold
    right = int((kept & labels).sum())
    precision, recall = right / max(int(kept.sum()), 1), right / int(labels.sum())
    return AspectModel(aspect, threshold, int(labels.sum()), precision, recall)
