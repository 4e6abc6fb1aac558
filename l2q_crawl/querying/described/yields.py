"""What a move is likely to bring, as the run's calls so far show.

A result is of use if it is the entity's page, is new, and is relevant. Each of the three chances
is a Bayesian logistic regression on the move's features and words, updated after every reply.
"""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy.special import expit

from l2q_crawl.arrays import Floats
from l2q_crawl.index.traits import Matching
from l2q_crawl.querying.described.features import SPREADS, WEIGHTS, Features

# Each has a value for each of the three chances.
OPTIMISM = np.array([0.8, 0.0, 0.5])  # standard deviations in favour of a move that is little known
CARE = np.array([1.2, 1.0, 1.0])  # exponents: a query that drifts has poor later pages too
WORD_SPREAD = np.array([0.7, 0.3, 0.25])  # of what the features leave unsaid about a word
ASPECT_SPREAD = np.array([0.5, 0.3, 1.0])  # and about an aspect
NOISE = np.array([1.0, 1.0, 0.5])  # the variance of what holds for one reply only

_STATED_SIZE = {Matching.ANY: 0.0, Matching.ALL: -4.0}  # the first weight of a query's size
_GRID = np.linspace(-5, 5, 81)


class Option(NamedTuple):
    """A move as the model sees it."""

    features: Features
    stems: tuple[str, ...]


class YieldModel:
    """One for a run: what it learns of the engine holds for all entities and aspects."""

    def __init__(self, matching: Matching | None) -> None:
        self._weights = WEIGHTS.copy()
        if matching in _STATED_SIZE:
            self._weights[0, Features._fields.index("size")] = _STATED_SIZE[matching]
        self._covariance = np.array([np.diag(spread**2) for spread in SPREADS])
        # The means and variances of the terms of an aspect, and of each of its words.
        self._aspects = defaultdict[str, Floats](lambda: _unknown(ASPECT_SPREAD))
        self._words = defaultdict[tuple[str, str], Floats](lambda: _unknown(WORD_SPREAD))

    def shares(self, aspect: str, options: Sequence[Option]) -> tuple[Floats, Floats]:
        """For each option, the share of its results that will be of use, and how it ranks."""
        expected, hoped = self._log_odds(aspect, options)
        return expit(expected).prod(axis=1), (expit(hoped) ** CARE).prod(axis=1)

    def note(self, aspect: str, option: Option, counts: Sequence[float]) -> None:
        """Take in a reply: its places, and in turn how many were own, new and relevant pages."""
        features = np.array(option.features, float)
        terms = [(1 / len(option.stems), self._words[aspect, stem]) for stem in option.stems]
        terms.append((1.0, self._aspects[aspect]))
        for stage in np.flatnonzero(counts[:3]).tolist():
            shared = self._covariance[stage] @ features
            mean = self._weights[stage] @ features + sum(p * t[0, stage] for p, t in terms)
            variance = shared @ features + sum(p**2 * t[1, stage] for p, t in terms) + NOISE[stage]
            shift, shrink = _update(mean, variance, counts[stage], counts[stage + 1])
            self._weights[stage] += shift * shared
            self._covariance[stage] -= shrink * np.outer(shared, shared)
            for part, term in terms:
                gain = part * term[1, stage]
                term[:, stage] += shift * gain, -shrink * gain**2

    def _log_odds(self, aspect: str, options: Sequence[Option]) -> tuple[Floats, Floats]:
        """By option and chance: as expected, and as hoped. A query takes its words' mean term."""
        features = np.array([option.features for option in options], float)
        stems = list(dict.fromkeys(stem for option in options for stem in option.stems))
        parts = np.array([[(s in o.stems) / max(len(o.stems), 1) for s in stems] for o in options])
        unasked = _unknown(WORD_SPREAD)  # not entered, as every entity offers words of its own
        terms = np.array([self._words.get((aspect, s), unasked) for s in stems]).reshape(-1, 2, 3)
        expected = features @ self._weights.T + parts @ terms[:, 0] + self._aspects[aspect][0]
        variance = (features @ self._covariance * features).sum(axis=2).T + parts**2 @ terms[:, 1]
        return expected, expected + OPTIMISM * np.sqrt(variance)


def _unknown(spread: Floats) -> Floats:
    return np.array([np.zeros(3), spread**2])


def _update(mean: float, variance: float, trials: float, hits: float) -> tuple[float, float]:
    """How far normal log odds move per unit of variance, and their variance per its square."""
    spread = np.sqrt(variance)
    log_odds = mean + spread * _GRID
    logs = hits * log_odds - trials * np.logaddexp(0, log_odds) - _GRID**2 / 2
    weights = np.exp(logs - logs.max())
    weights /= weights.sum()
    moved = weights @ _GRID
    return moved / spread, max(1 - weights @ (_GRID - moved) ** 2, 0) / variance
