"""One harvest's moves: of some queries and their next result pages, the one that promises most."""

from collections.abc import Iterator
from dataclasses import replace

from l2q_crawl.index.traits import Matching
from l2q_crawl.querying.candidates import Query
from l2q_crawl.querying.described.history import History
from l2q_crawl.querying.described.own_words import WHY, OwnWords
from l2q_crawl.querying.described.pages import is_own
from l2q_crawl.querying.described.vocabulary import Vocabulary
from l2q_crawl.querying.described.yields import YieldModel
from l2q_crawl.querying.rehearsed.paging import PagingState
from l2q_crawl.querying.strategy import Follow, JudgedPage, Move, Outcome, Planner, Setup, Stop
from l2q_crawl.text.entities import Entity

COVERS = (1, 2, 3, 4, 6)  # the lengths of the queries that are composed on the run's pages
MOST_PHRASES = 8  # that are weighed for one move
BARREN_ROUNDS = 4  # in a row without a new relevant page, after which a harvest stops
REPEATS = 2  # of the name, on an engine where that helps
TRIAL_AFTER = 24  # replies, so that a short list spends no call on trying that
TRIAL_SHARE = 0.4  # of a reply must be about others to try it, and be won back to adopt it
_WHOLE = "the description"


class LiveEngine:
    """What a run's replies have shown of its engine."""

    def __init__(self, setup: Setup) -> None:
        self.yields = YieldModel(setup.engine.matching)
        self.replies = 0
        self.held = False  # the latest reply listed the entity's pages, and no others
        self.heeds_repeats: bool | None = None  # unknown until it has been tried
        self._asked, self._most = setup.results, 0

    @property
    def page_size(self) -> int:
        """An engine may serve fewer results a page than it was asked for."""
        return self._most or self._asked

    def note_reply(self, outcome: Outcome) -> None:
        self.replies += 1
        self.held = bool(outcome.pages) and all(map(is_own, outcome.pages))
        self._most = max(self._most, outcome.results)


class DescribedPlanner(Planner):
    def __init__(
        self,
        setup: Setup,
        entity: Entity,
        aspect: str,
        engine: LiveEngine,
        vocabulary: Vocabulary,
        own_words: OwnWords,
    ) -> None:
        self._traits, self._entity, self._aspect = setup.engine, entity, aspect
        self._engine, self._vocabulary, self._own_words = engine, vocabulary, own_words
        self._room = max(setup.engine.max_words - len(entity.seed.split()), 0)
        self._history = History(entity, vocabulary, setup.knowledge.lexicon.language)
        self._paging = PagingState()
        self._barren = 0
        self._trial: tuple[Move, int] | None = None  # with the own pages that it has to beat

    def propose(self) -> Move | Stop:
        if self._paging.stale_rounds >= 2:
            return Stop("the last calls listed only pages that were already known")
        if self._barren >= BARREN_ROUNDS and self._vocabulary.described:
            return Stop(f"the last {BARREN_ROUNDS} calls found no new relevant page")
        if self._trial and self._engine.heeds_repeats is None:
            return self._trial[0]
        size = self._engine.page_size
        # An engine that needs every word would list only the pages that they came from.
        if self._traits.matching is not Matching.ALL and (
            move := self._own_words.propose(self._aspect, self._room, size)
        ):
            return move
        if not (moves := self._moves()):
            return Stop("no queries left")
        moves = self._opening(moves) or moves
        options = [self._history.option(move.words, move.page, size) for move in moves]
        shares, ranks = self._engine.yields.shares(self._aspect, options)
        best = int(ranks.argmax())
        return replace(moves[best], expected=size * float(shares[best]))

    def observe(self, outcome: Outcome) -> None:
        move, engine = outcome.move, self._engine
        self._own_words.note(outcome)
        if move.why == WHY:  # it tells nothing of the aspect's words
            self._history.add(outcome.pages)
            return
        engine.note_reply(outcome)
        option = self._history.option(move.words, move.page, engine.page_size)
        found = self._history.unknown(outcome.pages)
        self._barren = 0 if any(page.relevant for page in found) else self._barren + 1
        counts = self._history.note(outcome, engine.page_size)
        engine.yields.note(self._aspect, option, counts)
        strict = self._traits.matching is Matching.ALL
        self._paging.note(outcome, counts[-1], engine.page_size, strict)
        if engine.heeds_repeats is None:
            self._try_repeating(outcome)

    def overhear(self, aspect: str, outcome: Outcome) -> None:
        self._own_words.note(outcome)
        self._history.add(outcome.pages)

    def followed(self, link: Follow, page: JudgedPage | None) -> None:
        self._history.add([page] if page else [])

    def forgo(self, move: Move) -> None:
        self._paging.vetoed.add(move.words)
        self._own_words.forgo(move)
        self._trial = None

    def _opening(self, moves: list[Move]) -> list[Move]:
        """A run opens with what a person would type. If that holds, it tries the longest query."""
        engine, stated = self._engine, self._traits.matching
        if not engine.replies and stated is not Matching.ANY:
            return moves[:1]
        if engine.replies == 1 and engine.held and stated is None:
            return [move for move in moves if move.why == _WHOLE]
        return []

    def _try_repeating(self, outcome: Outcome) -> None:
        """A query that drifted is fired once more with the name repeated, and the two compared."""
        trial, self._trial = self._trial, None
        move, own = outcome.move, sum(map(is_own, outcome.pages))
        least = TRIAL_SHARE * self._engine.page_size
        if trial and move == trial[0]:
            self._engine.heeds_repeats = own - trial[1] >= least
        elif self._engine.replies >= TRIAL_AFTER and len(outcome.pages) - own >= least:
            words = self._with_name(move.words)
            if words != move.words and words not in self._paging.vetoed:
                self._trial = Move(words, move.page, "a trial of repeating the name"), own

    def _with_name(self, query: Query) -> Query:
        name = self._entity.name.split()
        return (*name * min(REPEATS, (self._room - len(query)) // len(name)), *query)

    def _moves(self) -> list[Move]:
        """The moves that are still open. The first of a harvest is the safest."""
        queries = dict.fromkeys(self._paging, "the next result page")
        for query, why in self._queries():
            queries.setdefault(query[: self._room], why)
            if self._engine.heeds_repeats and len(query) > 1:
                queries.setdefault(self._with_name(query[: self._room]), f"{why}, and the name")
        pages = {query: self._paging.next_page(query) for query in queries}
        return [
            Move(query, page, queries[query])
            for query, page in pages.items()
            if page == 1 or (page and self._traits.paged)
        ]

    def _queries(self) -> Iterator[tuple[Query, str]]:
        vocabulary, said = self._vocabulary, self._history.said
        phrases = [phrase for phrase in vocabulary.phrases if self._paging.next_page(phrase) == 1]
        yield from ((phrase, "a phrase of the description") for phrase in phrases[:MOST_PHRASES])
        described = vocabulary.whole
        yield described, _WHOLE if described else "the bare name"
        if vocabulary.learned:
            # The description is said again, to outweigh them where a repeated word counts.
            learned = vocabulary.learned.values()
            yield (*described, *learned, *described), "the description and learned words"
        for with_learned in (False, True):
            if words := vocabulary.cover(said, max(COVERS), learned=with_learned):
                why = "the words that cover most of the run's relevant pages"
                yield from ((words[:length], why) for length in COVERS)
