"""Composing a query word by word, for the relevant pages that it ranks first across peers."""

from collections import Counter
from functools import cached_property

import numpy as np
from scipy import sparse

from l2q_crawl.arrays import Flags, Floats, Ints
from l2q_crawl.index.engine_models import RankingFunction
from l2q_crawl.index.simulator import Simulator
from l2q_crawl.text.tokens import is_keyword

POOL = 120  # words that a query is composed from
PEER_SHARE = 0.08  # of the peers must use a word on a relevant page, or it overfits
MOST_REPEATS = 4
SOFTNESS = 0.45  # of the cut-off between pages read and unread, in typical word weights
PRIOR = 0.03  # the weight of a word's plain statistics, which matters when peers are few
_SMOOTHING = 0.003


class QueryComposer:
    """Composes long queries for one aspect, from the labels of the given peers."""

    def __init__(self, simulator: Simulator, relevant: Flags, peers: Ints) -> None:
        self._simulator = simulator
        taught = np.isin(simulator.owner, peers)
        found = np.bincount(simulator.owner, relevant & taught)[simulator.owner]
        # Each peer counts about the same, however many pages it has.
        self.worth: Floats = (relevant & taught) / np.maximum(found, 3)
        self._pages = np.flatnonzero(found > 0)
        self._rows = np.unique(simulator.owner[self._pages], return_inverse=True)[1]
        self.pool, self._prior = self._discriminative_words(taught & ~relevant)

    def compose(self, length: int, depth: int, worth: Floats) -> tuple[str, ...]:
        """The query whose first `depth` results hold the most `worth`, under both rankers."""
        if not self.pool:
            return ()
        rankings, worth = self._rankings, worth[self._pages]
        for ranking in rankings:
            ranking.restart()
        bonus = PRIOR * self._prior * np.sqrt(self._rows[-1] + 1)
        chosen: list[int] = []
        for _ in range(min(length, MOST_REPEATS * len(self.pool))):
            uses = np.bincount(np.array(chosen, int), minlength=len(self.pool))
            gains = np.mean([r.gains(worth, depth) for r in rankings], axis=0)
            gains = np.where(uses < MOST_REPEATS, gains + bonus * (uses == 0), -np.inf)
            chosen.append(int(gains.argmax()))
            for ranking in rankings:
                ranking.add(chosen[-1])
        return tuple(self.pool[word] for word in chosen)

    @cached_property
    def _rankings(self) -> list["_Ranking"]:
        return [
            _Ranking(self._simulator, ranker, self.pool, self._pages, self._rows)
            for ranker in RankingFunction
        ]

    def _discriminative_words(self, irrelevant: Flags) -> tuple[list[str], Floats]:
        """The words that many peers' relevant pages hold and their others do not, best first."""
        simulator = self._simulator
        if not len(self._pages):
            return [], np.empty(0)
        holds, owner = simulator.holds, simulator.owner
        positive, negative = self.worth**0.7, irrelevant / np.bincount(owner)[owner]
        p, q = (weight @ holds / max(weight.sum(), 1e-9) for weight in (positive, negative))
        relevant = np.flatnonzero(self.worth)
        by_peer = sparse.csr_array(
            (np.ones(len(relevant)), (owner[relevant], relevant)), (owner[-1] + 1, len(owner))
        )
        spread = np.bincount((by_peer @ holds).indices, minlength=holds.shape[1])
        peers = self._rows[-1] + 1
        score = np.sqrt(p) * np.log((p + _SMOOTHING) / (q + _SMOOTHING))
        score[spread < min(max(2, PEER_SHARE * peers), peers)] = 0
        vocabulary = list(simulator.vocabulary)
        language = simulator.language
        names = Counter(word for name in simulator.entities for word in language.words(name))
        best = [
            number
            for number in np.argsort(-score, kind="stable")[: np.count_nonzero(score > 0)]
            if is_keyword(word := vocabulary[number])
            if spread[number] > names[word]
            # Engines cut particles and endings each in their own way.
            if language.spaced or word not in language.stop_words
        ][:POOL]
        return [vocabulary[number] for number in best], score[best] / score[best].max(initial=1e-9)


def logistic(values: Floats) -> Floats:
    """SciPy's `expit` to seven digits. NumPy's exponential is much faster in single precision."""
    odds_against = np.exp(-values.astype(np.float32).clip(-80, 80))
    chances: Floats = 1 / (1 + odds_against.astype(float))
    return chances


class _Ranking:
    """The peers' pages under one ranker, as a query grows."""

    def __init__(
        self,
        simulator: Simulator,
        ranker: RankingFunction,
        pool: list[str],
        pages: Ints,
        rows: Ints,
    ) -> None:
        self._weights = simulator.weights(ranker, pool)[pages].tocsc()
        self._cost = simulator.word_cost(ranker)[pages]
        self._softness = SOFTNESS * self._weights.data.mean()
        self._sizes = np.bincount(rows)
        self._starts = self._sizes.cumsum() - self._sizes
        # A weight w lifts a page's chance r of being read by r (1 - r) / (r + 1 / (e^w - 1)).
        self._lifts = self._weights.T.copy()
        self._inertia = 1 / np.expm1(self._lifts.data / self._softness)
        self._holders = self._lifts.indices.astype(np.intp)
        self.restart()

    def restart(self) -> None:
        self._scores = -self._cost  # with the cost of the next word paid

    def add(self, word: int) -> None:
        span = slice(*self._weights.indptr[word : word + 2])
        self._scores[self._weights.indices[span]] += self._weights.data[span]
        self._scores -= self._cost

    def gains(self, worth: Floats, depth: int) -> Floats:
        """The worth that each word would lift above the cut-off, less what it would push below.

        The cut-off is soft, so that a word is judged by all the pages that it moves, and not by
        the few that happen to cross a line.
        """
        read = logistic((self._scores - self._cut_offs(depth).repeat(self._sizes)) / self._softness)
        wavering = read * (1 - read)
        at_stake, total = (np.add.reduceat(a, self._starts) for a in (wavering * worth, wavering))
        advantage = worth - (at_stake / (total + 1e-9)).repeat(self._sizes)
        lifts = read.take(self._holders, out=self._lifts.data, mode="clip")
        lifts += self._inertia
        np.divide(1, lifts, out=lifts)
        gains: Floats = self._lifts @ (advantage * wavering)
        return gains

    def _cut_offs(self, depth: int) -> Floats:
        # Peers lie so far apart that one sort ranks the pages of each.
        apart = np.arange(len(self._sizes)) * (np.ptp(self._scores) + 1)
        ranked = np.sort(apart.repeat(self._sizes) - self._scores)
        # A peer with fewer pages than that still teaches which half should come first.
        cut = np.where(self._sizes > depth, depth, self._sizes // 2)
        last_read = ranked[self._starts + np.maximum(cut - 1, 0)]
        cut_offs: Floats = apart - (last_read + ranked[self._starts + cut]) / 2
        return cut_offs
