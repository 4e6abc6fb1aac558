"""What a harvest can still expect, judged by replaying its moves on the peers.

Every pair of an engine model and a peer is a guess at what the harvest is facing. A guess gains
weight when its rehearsed results resemble the live ones, and it remembers which of the peer's pages
the moves so far would have returned. A move's worth is then the new relevant pages that it has
in the weighted guesses: collective recall, counted in pages.
"""

from collections.abc import Callable

import numpy as np

from l2q_crawl.arrays import Flags, Floats, Ints
from l2q_crawl.querying.rehearsed.query_pool import NOTHING, OTHER_ENTITY, QueryPool

# How far a live reply strays from a like peer's, in its shares of unrelated and new relevant pages.
DRIFT_SPREAD, YIELD_SPREAD = 0.25, 0.4
SURPRISE = 0.03  # the chance that a reply is unlike the rehearsal for no reason that lasts
UNKNOWN = 0.05  # the prior chance of an entity on which the engine has nothing


class YieldForecast:
    """Estimates how many new relevant pages a move will find.

    `results` are a move's rehearsed results: by peer and rank, or by model, peer and rank.
    """

    def __init__(self, query_pool: QueryPool) -> None:
        models, _, peers, _ = query_pool.results.shape
        self._left: Flags = np.repeat(query_pool.relevant[None], models, axis=0)
        self._offsets = np.arange(models * peers).reshape(models, peers) * self._left.shape[2]
        self._reply_fit = np.ones((models, peers))
        self._yield_fit = np.ones((models, peers))
        self._anything = False
        self._weigh_models()

    def evidence(self) -> Floats:
        """How likely the replies so far are under each engine model, up to a constant."""
        return self._evidence

    def unseen(self, model: int) -> Callable[[Ints], int]:
        """Counts the new relevant pages among results, over all peers alike.

        This is for ranking moves. The few peers that resemble the entity tell how much is left,
        but are too few to tell which query finds it.
        """
        offsets = self._offsets[model]
        return lambda results: int(np.count_nonzero(self._left.take(_places(results, offsets))))

    def expected(self, model: int, results: Ints) -> float:
        """The new relevant pages that a move would find."""
        new = self._left.take(_places(results, self._offsets[model]))
        return self._mean(model, new.sum(axis=0))

    def remaining(self, model: int) -> float:
        """The relevant pages that no move has found yet."""
        return self._mean(model, np.count_nonzero(self._left[model], axis=1))

    def weigh_reply(self, results: Ints, listed: int, others: int) -> None:
        """Engines differ in whether they find anything, and in whether it is about the entity."""
        self._anything |= listed > 0
        if results.size:
            by_rank = results.transpose(2, 0, 1).copy()
            agrees = (by_rank[0] != NOTHING) == (listed > 0)
            drift = (by_rank == OTHER_ENTITY).sum(axis=0) / len(by_rank) - others / max(listed, 1)
            self._reply_fit *= SURPRISE + agrees * _resemblance(drift / DRIFT_SPREAD)
        self._weigh_models()

    def replay(self, results: Ints, new_relevant: float) -> None:
        """Favour the peers for which the move finds as much, and mark its results as found."""
        if results.size:
            places = _places(results, self._offsets)
            new = self._left.take(places)
            miss = new.sum(axis=0) - new_relevant
            self._yield_fit *= SURPRISE + _resemblance(miss / len(new) / YIELD_SPREAD)
            self._yield_fit /= self._yield_fit.max(axis=1, keepdims=True)
            self._left.put(places[new], False)

    def _weigh_models(self) -> None:
        known = (1 - UNKNOWN) * self._reply_fit.mean(axis=1)
        self._evidence: Floats = known + UNKNOWN * (not self._anything)
        self._known = known / self._evidence  # the chance that the engine knows the entity

    def _mean(self, model: int, by_peer: Ints) -> float:
        weights = self._reply_fit[model] * self._yield_fit[model]
        return float(self._known[model] * (weights * by_peer).sum() / weights.sum())


def _places(results: Ints, offsets: Ints) -> Ints:
    """With the rank as the first axis, as NumPy is slow along a short last one."""
    places: Ints = results.transpose(-1, *range(results.ndim - 1)).astype(np.intp, order="C")
    places += offsets
    return places


def _resemblance(distance: Floats) -> Floats:
    closeness: Floats = np.exp(-0.5 * distance**2)
    return closeness
