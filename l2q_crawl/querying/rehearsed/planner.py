"""One harvest's moves: a rehearsed query, the next page of one, or the entity's own words."""

from collections.abc import Iterator
from dataclasses import replace

from l2q_crawl.arrays import Ints
from l2q_crawl.index.engine_models import MODELS, OPEN, WEB
from l2q_crawl.index.traits import Matching
from l2q_crawl.querying.candidates import Query
from l2q_crawl.querying.entity_graph import EntityGraphs
from l2q_crawl.querying.rehearsed.engine_beliefs import EngineBeliefs
from l2q_crawl.querying.rehearsed.forecast import YieldForecast
from l2q_crawl.querying.rehearsed.own_words import own_words_move
from l2q_crawl.querying.rehearsed.paging import PagingState
from l2q_crawl.querying.rehearsed.query_pool import MAIN
from l2q_crawl.querying.strategy import JudgedPage, Move, Outcome, Planner, Setup, Stop
from l2q_crawl.text.entities import Entity

LEAST_WORTH = 0.04  # new relevant pages for a call, when precision and recall weigh the same
CAUTION = 0.7  # the best of many untried queries owes some of its rehearsed yield to luck
MOMENTUM = 0.3  # the least that a next page yields, as a share of the last one's yield
OWN_SHARE = 0.12  # of the relevant pages that are left, which own words find
OWN_LENGTH = 16
STALE_ROUNDS = 2  # in a row that list nothing but known pages, after which a harvest stops
EMPTY_ROUNDS = 4  # the same for replies with no results
_OWN = "own words"


class Spellings(dict[str, dict[Query, int]]):
    """By aspect, the numbers of the queries that fit after an entity's seed, by their words."""

    def __init__(self, setup: Setup, entity: Entity) -> None:
        self._query_pools, self._entity = setup.knowledge.query_pools, entity
        self.room = max(setup.engine.max_words - len(entity.seed.split()), 0)

    def __missing__(self, aspect: str) -> dict[Query, int]:
        numbers = self[aspect] = {}
        for number, query in enumerate(self._query_pools[aspect].queries):
            if (words := query.words_for(self._entity, self.room)) is not None:
                numbers.setdefault(words, number)
        return numbers


class RehearsedPlanner(Planner):
    def __init__(
        self,
        setup: Setup,
        beliefs: EngineBeliefs,
        entity: Entity,
        aspect: str,
        graphs: EntityGraphs,
        spellings: Spellings,
    ) -> None:
        self._setup, self._beliefs, self._graphs = setup, beliefs, graphs
        self._entity, self._aspect = entity, aspect
        self._query_pool = setup.knowledge.query_pools[aspect]
        self._forecast = YieldForecast(self._query_pool)
        self._spellings, self._numbers, self._room = spellings, spellings[aspect], spellings.room
        self._probes = beliefs.next_harvest_probes()
        self._paging = PagingState()
        self._pages: dict[str, JudgedPage] = {}
        # The share of relevant results that a call must promise rises with precision's odds.
        odds = (setup.precision / (1 - setup.precision)) ** 2 * LEAST_WORTH / setup.results
        self._least_worth = setup.results * odds / (1 + odds)

    def propose(self) -> Move | Stop:
        paging = self._paging
        if paging.stale_rounds >= STALE_ROUNDS:
            return Stop("the last calls listed only pages that were already known")
        if paging.empty_rounds >= EMPTY_ROUNDS:
            return Stop("the last calls returned nothing")
        probing = self._probes and not paging
        model = self._beliefs.likeliest_model(self._forecast.evidence())
        model = self._beliefs.model_to_probe() if probing else model
        moves = [*self._rehearsed_move(model, probing), *self._momentum_moves()]
        move = max(moves, key=_expected, default=Move(expected=0))
        own = self._own_yield(model)
        if own > max(_expected(move), self._least_worth):
            move = self._own_move(own) or move
        if _expected(move) > self._least_worth or not paging:
            return move
        return Stop(
            f"another call would find about {_expected(move):.2f} new relevant pages, "
            f"and must promise {self._least_worth:.2f}"
        )

    def observe(self, outcome: Outcome) -> None:
        move, forecast, beliefs = outcome.move, self._forecast, self._beliefs
        before = forecast.evidence()
        model = beliefs.likeliest_model(before)
        found = self._take(outcome)
        if not self._paging:
            beliefs.note_first_call()
        strict = MODELS[model].matching is Matching.ALL
        repeated = self._paging.note(outcome, found, beliefs.page_size, strict)
        if move.page > 1:
            beliefs.note_later_page(worked=bool(outcome.results) and not repeated)
        if (query := self._numbers.get(move.words)) is None:
            beliefs.note_yield((_OWN, model), OWN_SHARE * forecast.remaining(model), found)
        # An echo of an earlier page, or pages that could not be fetched, say nothing of the query.
        elif not (repeated and move.page > 1) and (outcome.pages or not outcome.results):
            self._compare_with_rehearsal(outcome, found, model, query)
        beliefs.note_reply(outcome.results, before, forecast.evidence())

    def overhear(self, aspect: str, outcome: Outcome) -> None:
        found = self._take(outcome)
        if outcome.pages and (query := self._spellings[aspect].get(outcome.move.words)) is not None:
            results = self._setup.knowledge.query_pools[aspect].results
            self._forecast.replay(results[:, query, :, self._ranks(outcome.move.page)], found)

    def forgo(self, move: Move) -> None:
        self._paging.vetoed.add(move.words)

    def _compare_with_rehearsal(
        self, outcome: Outcome, found: float, model: int, query: int
    ) -> None:
        forecast, beliefs = self._forecast, self._beliefs
        results = self._query_pool.results[:, query, :, self._ranks(outcome.move.page)]
        expected = forecast.expected(model, results[model])
        others = sum(not page.about_entity for page in outcome.pages)
        if outcome.pages and self._query_pool.queries[query].names > 1:
            beliefs.note_repeated_name()
        if outcome.pages or outcome.move.page == 1:
            forecast.weigh_reply(results, len(outcome.pages), others)
        if outcome.pages:
            forecast.replay(results, found)
        # A miss that another engine model explains is not the query's fault.
        if beliefs.likeliest_model(forecast.evidence()) == model:
            beliefs.note_yield((self._aspect, model, query), expected, found)
            beliefs.note_yield((self._aspect, model), expected, found)

    @property
    def _paged(self) -> bool:
        return self._setup.engine.paged and (self._probes or self._beliefs.paging_works)

    def _ranks(self, page: int) -> slice:
        size = self._beliefs.page_size
        return slice((page - 1) * size, page * size)

    def _take(self, outcome: Outcome) -> float:
        """Keep the new pages. Returns how many are relevant, as if none had been lost."""
        new = [p for p in outcome.pages if p.about_entity and p.url not in self._pages]
        self._pages |= {page.url: page for page in new}
        return sum(page.relevant for page in new) * outcome.results / max(len(outcome.pages), 1)

    def _rehearsed_move(self, model: int, probing: bool) -> Iterator[Move]:
        """The unread result page with the most new relevant pages over all peers."""
        queries = self._query_pool.queries
        pages = {
            words: page
            for words, number in self._numbers.items()
            if (page := self._paging.next_page(words))
            and (self._paged if page > 1 else queries[number].suits(MODELS[model]))
        }
        if probing and model == OPEN:
            pages = {w: n for w, n in pages.items() if queries[self._numbers[w]].names > 1} or pages
        overall, unseen = (
            self._beliefs.ratio((self._aspect, model)),
            self._forecast.unseen(model),
        )

        def results(words: tuple[str, ...]) -> Ints:
            ranks = self._ranks(pages[words])
            return self._query_pool.results[model, self._numbers[words], :, ranks]

        def trust(words: tuple[str, ...]) -> float:
            return self._beliefs.ratio((self._aspect, model, self._numbers[words]), overall)

        def worth(words: tuple[str, ...]) -> float:
            number = self._numbers[words]
            made_for_it = queries[number].for_web if model == WEB else number == MAIN
            untried = pages[words] == 1 and not made_for_it
            return unseen(results(words)) * trust(words) * (CAUTION if untried else 1)

        if pages:
            words = max(pages, key=worth)
            expected = trust(words) * self._forecast.expected(model, results(words))
            kind = "the next result page" if pages[words] > 1 else "a rehearsed query"
            yield Move(words, pages[words], f"{kind}, {MODELS[model].premise}", expected)

    def _momentum_moves(self) -> Iterator[Move]:
        """The live engine may hold far more than the peers' pages show."""
        for words in self._paging:
            if self._paged and (page := self._paging.next_page(words)):
                why = "the next result page, as the last ones paid off"
                yield Move(words, page, why, MOMENTUM * self._paging.pace(words))

    def _own_yield(self, model: int) -> float:
        # On other engines a handful of rare words finds nothing, or finds other entities.
        selects = MODELS[model].matching is Matching.ANY
        if not (selects and any(page.relevant for page in self._pages.values())):
            return 0.0
        return OWN_SHARE * self._forecast.remaining(model) * self._beliefs.ratio((_OWN, model))

    def _own_move(self, expected: float) -> Move | None:
        move = own_words_move(
            self._graphs.new(self._entity, self._aspect),
            self._entity,
            list(self._pages.values()),
            {word for words in [*self._paging, *self._paging.vetoed] for word in words},
            min(OWN_LENGTH, self._room),
            self._beliefs.page_size if self._paged else None,
            self._setup.knowledge.lexicon.language,
        )
        return replace(move, why="the entity's own words", expected=expected) if move else None


def _expected(move: Move) -> float:
    return move.expected or 0.0
