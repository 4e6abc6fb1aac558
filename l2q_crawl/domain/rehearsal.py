"""Building each aspect's query pool, by trying queries on the peers' pages.

A long query overfits the peers that it was composed on. So each peer's results are those of the
same kind of query composed without that peer.
"""

from collections.abc import Callable, Iterator, Mapping, Sequence
from concurrent.futures import Executor
from itertools import combinations

import numpy as np

from l2q_crawl.arrays import Flags, Ints
from l2q_crawl.domain.query_composer import QueryComposer
from l2q_crawl.domain.web_composer import WebComposer
from l2q_crawl.index.engine_models import MODELS, WEB, EngineModel
from l2q_crawl.index.simulator import NO_PAGE, Simulator
from l2q_crawl.index.traits import Matching
from l2q_crawl.querying.rehearsed.query_pool import (
    FIRST_OWN,
    NOTHING,
    OTHER_ENTITY,
    QueryPool,
    RehearsedQuery,
)
from l2q_crawl.text.corpus import LabelledPage
from l2q_crawl.text.language import ENGLISH, Language

DEPTH = 40  # results recorded for each query
MAX_PEERS = 100  # whose results are recorded; all of them teach the composer
FOLDS = 5
READ = 20  # results that the main query is composed for
LONGEST = 30
# The main query is rehearsed at these lengths, with the name said so many times.
CUTS = ((LONGEST, 1), (16, 1), (8, 1), (4, 1), (22, 7), (14, 5), (6, 3))
FOLLOW_UPS, FOLLOW_UP_LENGTH = 3, 12  # queries for what the earlier ones miss
# For web engines: series of queries, as their number and the results that each is composed for.
WEB_SERIES = ((1, 20), (3, 10))
DISCRIMINATIVE = 12  # words that follow a description
SHORT_QUERIES, SINGLES, PAIRED = 20, 50, 10
_FIRST_PAGES = (slice(0, 5), slice(5, 10))


def rehearse(
    pages: Sequence[LabelledPage],
    aspects: Sequence[str],
    advance: Callable[[], None],
    language: Language = ENGLISH,
    descriptions: Mapping[str, str] | None = None,
    threads: Executor | None = None,
) -> dict[str, QueryPool]:
    """Build each aspect's query pool. `descriptions` are given for aspects with weak labels."""
    simulator = Simulator(pages, language)
    everyone = np.arange(len(simulator.entities))
    sample = np.unique(
        np.linspace(0, everyone[-1], min(len(everyone), MAX_PEERS)).round().astype(int)
    )

    def query_pool(aspect: str) -> QueryPool:
        relevant = np.array([aspect in page.aspects for page in simulator.pages])
        described = language.words((descriptions or {}).get(aspect, ""))
        pool = _Rehearsal(simulator, relevant, everyone, sample, described).query_pool()
        advance()
        return pool

    pools = threads.map(query_pool, aspects) if threads else map(query_pool, aspects)
    return dict(zip(aspects, pools, strict=True))


class _Rehearsal:
    def __init__(
        self,
        simulator: Simulator,
        relevant: Flags,
        everyone: Ints,
        sample: Ints,
        described: list[str],
    ) -> None:
        self._simulator, self._relevant = simulator, relevant
        self._everyone, self._sample = everyone, sample
        self._described = self._keywords(described)

    def query_pool(self) -> QueryPool:
        composer = QueryComposer(self._simulator, self._relevant, self._everyone)
        long, short = self._long_queries(composer), self._short_queries(composer.pool)
        results = np.empty((len(MODELS), len(long), len(self._sample), DEPTH), int)
        folds = np.arange(len(self._sample)) % FOLDS
        for fold in np.unique(folds):
            held_out = self._sample[folds == fold]
            others = QueryComposer(
                self._simulator, self._relevant, np.setdiff1d(self._everyone, held_out)
            )
            results[:, :, folds == fold] = self._results(self._long_queries(others), held_out)
        results = np.concatenate([results, self._results(short, self._sample)], axis=1)
        queries = [*long, *short]
        distinct = sorted(queries.index(query) for query in set(queries))
        return self._recorded([queries[n] for n in distinct], results[:, distinct])

    def _long_queries(self, composer: QueryComposer) -> list[RehearsedQuery]:
        """The same kinds of query in the same order, whichever peers the composer learned from."""
        worth = composer.worth.copy()
        latest = self._main_query(composer)
        queries = [RehearsedQuery(latest[:length], names) for length, names in CUTS]
        for _ in range(FOLLOW_UPS):
            found = self._simulator.search(MODELS[0], latest, self._everyone, READ // 2)
            worth[found[found != NO_PAGE]] = 0
            latest = composer.compose(FOLLOW_UP_LENGTH, READ // 2, worth)
            queries.append(RehearsedQuery(latest))
        return [*queries, *self._web_queries(composer)]

    def _web_queries(self, composer: QueryComposer) -> Iterator[RehearsedQuery]:
        """Each query of a series is for the pages that the earlier ones miss."""
        web = WebComposer(self._simulator, composer)
        for count, depth in WEB_SERIES:
            worth = composer.worth.copy()
            for _ in range(count):
                words = web.compose(depth, worth)
                found = self._simulator.search(MODELS[WEB], words, self._everyone, depth)
                own = self._simulator.owner[found] == self._everyone[:, None]
                worth[found[own & (found != NO_PAGE)]] = 0
                yield RehearsedQuery(words, for_web=True)

    def _main_query(self, composer: QueryComposer) -> tuple[str, ...]:
        composed = composer.compose(LONGEST, READ, composer.worth)
        if not self._described:
            return composed
        # Composing fits the weak labels' mistakes too, so their plain statistics come first.
        best = [word for word in self._keywords(composer.pool) if word not in self._described]
        return (*self._described, *best[:DISCRIMINATIVE], *composed)[:LONGEST]

    def _keywords(self, words: list[str]) -> list[str]:
        """Without stop words, which some engines skip."""
        return [word for word in words if word not in self._simulator.language.stop_words]

    def _short_queries(self, pool: list[str]) -> list[RehearsedQuery]:
        """The bare name, and the words and pairs that cover most where a page must hold them."""
        strict = next(model for model in MODELS if model.matching is Matching.ALL)
        pool = self._keywords(pool)
        options = [*combinations(pool[:SINGLES], 1), *combinations(pool[:PAIRED], 2)]
        found = [
            self._simulator.search(strict, o, self._sample, _FIRST_PAGES[-1].stop) for o in options
        ]
        left = np.append(self._relevant, False)  # the last entry stands for `NO_PAGE`
        moves = [
            (o, f[:, page]) for o, f in zip(options, found, strict=True) for page in _FIRST_PAGES
        ]
        chosen: dict[tuple[str, ...], None] = {(): None}
        while moves and len(chosen) < SHORT_QUERIES:
            option, pages = moves.pop(int(np.argmax([left[pages].sum() for _, pages in moves])))
            chosen[option], left[pages] = None, False
        return [RehearsedQuery(option, composed=False) for option in chosen]

    def _results(self, queries: list[RehearsedQuery], peers: Ints) -> Ints:
        def search(model: EngineModel, query: RehearsedQuery) -> Ints:
            return self._simulator.search(model, query.words, peers, DEPTH, query.names)

        return np.array([[search(model, query) for query in queries] for model in MODELS])

    def _recorded(self, queries: list[RehearsedQuery], pages: Ints) -> QueryPool:
        """All aspects number a peer's pages alike, so one harvest can replay another's moves."""
        owner = self._simulator.owner
        place = FIRST_OWN + np.arange(len(owner)) - np.searchsorted(owner, owner)
        results = np.where(owner[pages] == self._sample[:, None], place[pages], OTHER_ENTITY)
        results[pages == NO_PAGE] = NOTHING
        shown = np.isin(owner, self._sample)
        relevant = np.zeros((len(self._sample), place[shown].max() + 1), bool)
        cells = np.searchsorted(self._sample, owner[shown]), place[shown]
        relevant[cells] = self._relevant[shown]
        return QueryPool(queries, results.astype(np.min_scalar_type(place.max())), relevant)
