"""A row's moves: its site's links, its name, and then the words of the cells that are open."""

from collections.abc import Sequence
from typing import NamedTuple

from l2q_crawl.filling.rows import RowCall
from l2q_crawl.filling.run import SheetRun
from l2q_crawl.filling.wording import MOST_WORDS, Words, distinct
from l2q_crawl.index.traits import Matching
from l2q_crawl.querying.links.frontier import Frontier
from l2q_crawl.querying.strategy import (
    GIVEN,
    Follow,
    JudgedPage,
    Move,
    Outcome,
    Planner,
    Setup,
    Stop,
    Strategy,
)
from l2q_crawl.text.entities import Entity

LEAST_YIELD = 0.1  # the cells that a call must be expected to fill
_AFTER_JOINED = 0.5  # of their chance, for words that have been sent with others


class _Option(NamedTuple):
    chance: float
    question: str
    words: Words
    was_joined: bool  # they have been sent, but with other columns' words, which may drown them


class FillStrategy(Strategy):
    """The strategy of `l2q fill`. `setup.calls` is the most calls of a row."""

    follows_links = shares_calls = True

    def __init__(self, run: SheetRun, setup: Setup) -> None:
        super().__init__(setup)
        self.run = run

    def for_entity(self, entity: Entity, aspects: Sequence[str]) -> Strategy:
        return _RowStrategy(self, entity)

    def start(self, entity: Entity, aspect: str) -> Planner:
        return _RowStrategy(self, entity).start(entity, aspect)

    def room(self) -> float:
        return self.run.room()


class _RowStrategy(Strategy):
    """One row's moves on one backend."""

    follows_links = True

    def __init__(self, backend: FillStrategy, entity: Entity) -> None:
        super().__init__(backend.setup)
        self._backend, self._run, self.row = backend, backend.run, backend.run.open(entity)
        self._frontier = Frontier(entity, self._run.questions, self.setup, self._run.links)
        self._drifts = False  # a call listed strangers, and none of the entity's pages

    def start(self, entity: Entity, aspect: str) -> Planner:
        return _CellPlanner(self, aspect)

    def propose(self, question: str) -> Move | Follow | Stop:
        row = self.row
        if question not in row.blank and question not in row.examples:
            return Stop(GIVEN)
        row.has_moved = True
        if question not in (wanted := row.open_questions()):
            return Stop("its cell is sure" if question in row.blank else "its example is found")
        if link := self._frontier.best(wanted):
            return link
        if len(row.calls) >= self.setup.calls:
            return Stop(f"its row has made its {len(row.calls)} calls")
        if not self._moves() and () not in row.vetoed:
            return Move(why="the name and context")
        return self._query(question, wanted)

    def _query(self, question: str, wanted: Sequence[str]) -> Move | Stop:
        """The column's best words, with those of other open columns while there is room."""
        options = sorted(filter(None, map(self._option, wanted)), reverse=True)
        if not (own := next((each for each in options if each.question == question), None)):
            return Stop("its words have been tried")
        taken, words = [own], own.words
        # Where all words must occur, those of another column would rule out this one's pages.
        may_join = self.setup.engine.matching is not Matching.ALL and not own.was_joined
        for other in (each for each in options if may_join and not each.was_joined):
            longer = distinct(words + other.words, self._run.language)
            if other is not own and len(longer) <= MOST_WORDS and longer not in self.row.vetoed:
                taken, words = [*taken, other], longer
        if (expected := sum(each.chance for each in taken)) < LEAST_YIELD:
            return Stop(f"a further call fills about {expected:.2f} cells")
        why = f"the words of {', '.join(each.question for each in taken)}"
        return Move(words, 1, why, expected, exact=self._drifts and self.setup.engine.phrases)

    def _option(self, question: str) -> _Option | None:
        """Of a column's phrasings that the row has not tried, the one that promises most."""
        run, row, options = self._run, self.row, []
        situation = row.situation(question, self._has_site)
        for phrasing in run.phrasings[question]:
            words = distinct(phrasing, run.language, [row.entity.seed])
            sent = [m.words for m in self._moves() if not distinct(words, run.language, m.words)]
            is_tried = any(len(query) == len(words) for query in sent)
            if words and not is_tried and words not in row.vetoed:
                chance = run.chance(situation, phrasing) * (_AFTER_JOINED if sent else 1)
                options.append(_Option(chance, question, words, bool(sent)))
        return max(options, key=lambda option: option.chance, default=None)

    @property
    def _has_site(self) -> bool:
        return self._frontier.site_pages > 1

    def _moves(self) -> list[Move]:
        return [call.move for call in self.row.calls if call.backend is self._backend]

    def note_call(self, outcome: Outcome) -> None:
        """Each of the row's planners passes on each call, and the first one counts."""
        row, move = self.row, outcome.move
        if move not in self._moves():
            row.calls.append(RowCall(self._backend, move, self._has_site, frozenset(row.told)))
            has_strangers = not all(page.about_entity for page in outcome.pages)
            has_own = any(page.document.origin.url for page in outcome.pages)
            self._drifts = has_strangers and not has_own and not move.exact
        for page in outcome.pages:
            if self._note_page(page) and self.setup.links:
                self._frontier.add(page)

    def note_link(self, link: Follow, page: JudgedPage | None) -> None:
        self._frontier.followed(link, page)
        if page:
            self._note_page(page)

    def _note_page(self, page: JudgedPage) -> bool:
        """Says whether it is the entity's own."""
        if url := page.document.origin.url:
            self.row.add(page.document)
            self.row.told.add(url)
        return bool(url)


class _CellPlanner(Planner):
    takes_turns = True

    def __init__(self, shared: _RowStrategy, question: str) -> None:
        self._shared, self._question = shared, question

    def propose(self) -> Move | Follow | Stop:
        return self._shared.propose(self._question)

    def observe(self, outcome: Outcome) -> None:
        self._shared.note_call(outcome)

    def overhear(self, aspect: str, outcome: Outcome) -> None:
        self._shared.note_call(outcome)

    def followed(self, link: Follow, page: JudgedPage | None) -> None:
        self._shared.note_link(link, page)

    def forgo(self, move: Move) -> None:
        self._shared.row.vetoed.add(move.words)
