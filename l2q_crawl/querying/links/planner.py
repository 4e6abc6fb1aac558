"""The base of the default strategies: links first, then the calls that are worth their price."""

from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from functools import cached_property

from l2q_crawl.querying.links.call_yields import CallYields, Situation
from l2q_crawl.querying.links.frontier import Frontier
from l2q_crawl.querying.links.templates import LinkTemplates
from l2q_crawl.querying.strategy import (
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

LEAST_YIELD = 0.05  # new relevant pages for a call, when precision and recall weigh the same
CALLS_IN_TURN = 2  # that bring new pages, after which an entity's harvests call side by side


class LinkFollowing(Strategy):
    """A subclass's `start` gives the planner of a harvest's queries, and this adds the links."""

    follows_links = True

    def __init__(self, setup: Setup) -> None:
        super().__init__(setup)
        self.call_yields = CallYields()

    def terms(self) -> Mapping[str, Collection[str]]:
        """For each aspect, the stems by which a link may name it."""
        raise NotImplementedError

    @cached_property
    def link_templates(self) -> LinkTemplates:
        return LinkTemplates(self.terms(), self.setup.knowledge.lexicon.language)

    def for_entity(self, entity: Entity, aspects: Sequence[str]) -> Strategy:
        self.call_yields.entities += 1
        return _EntityStrategy(self, entity, aspects)


class _EntityStrategy(Strategy):
    """What the harvests of one entity share: its links, and how its calls have fared."""

    follows_links = True

    def __init__(self, run: LinkFollowing, entity: Entity, aspects: Sequence[str]) -> None:
        super().__init__(run.setup)
        self._run = run
        self.frontier = Frontier(entity, aspects, run.setup, run.link_templates)
        self._calls: set[tuple[str, Move]] = set()
        self._seen: set[str] = set()
        self._added: set[str] = set()  # to the frontier
        self._scopes: dict[tuple[str, ...], Move] = {}  # the first call of each query
        self._barren = self._stale = self._fruitful = 0
        self._drifts = self._phrase_fails = self._is_spelled_so = False
        self._name = entity.name.casefold()
        self._least = LEAST_YIELD * (run.setup.precision / (1 - run.setup.precision)) ** 2

    def start(self, entity: Entity, aspect: str) -> Planner:
        return _LinkPlanner(self, self._run.start(entity, aspect), aspect)

    @property
    def takes_turns(self) -> bool:
        """One call may find the entity's site, and that may serve all aspects."""
        return bool(self.frontier.sites) or self._fruitful < CALLS_IN_TURN

    @property
    def _situation(self) -> Situation:
        return Situation(self.frontier.site_pages > 1, min(self._barren, 4), min(self._stale, 2))

    def stop(self, aspect: str) -> Stop | None:
        calls = Counter(of for of, _ in self._calls)
        if not calls[aspect] and max(calls.values(), default=0) > 1:
            return None  # it was added to an earlier run, whose calls ran dry on other aspects
        situation = self._situation
        expected = self._run.call_yields.expected(situation)
        if expected >= self._least or not (self._calls or situation.has_site):
            return None
        after = "the entity's own site was read" if situation.has_site else "calls like the last"
        return Stop(f"after {after}, a call brings about {expected:.2f} new relevant pages")

    def held_to_entity(self, move: Move) -> Move:
        """With the means that the backend has to keep other entities' pages out of the results."""
        if first := self._scopes.get(move.words):  # its pages must follow each other
            return replace(move, exact=first.exact, site=first.site)
        engine, frontier = self.setup.engine, self.frontier
        if engine.sites and frontier.is_spent and frontier.site_pages > 1 and not self._barren:
            return replace(move, site=frontier.sites[0].address)  # the links did not exhaust it
        # Pages that spell the name otherwise, as with an initial, would all be missed.
        safe = self._is_spelled_so or not self._fruitful
        return replace(
            move, exact=engine.phrases and self._drifts and safe and not self._phrase_fails
        )

    def note_call(self, aspect: str, outcome: Outcome) -> None:
        """Each of the entity's planners passes on each call, and the first one counts."""
        move, pages = outcome.move, outcome.pages
        if (aspect, move) not in self._calls:
            new = [page for page in pages if page.url not in self._seen and page.about_entity]
            found = sum(bool(page.aspects) for page in new)
            if self._calls or self.frontier.site_pages > 1:
                self._run.call_yields.note(self._situation, found)
            self._calls.add((aspect, move))
            self._scopes.setdefault(move.words, move)
            self._barren = 0 if found else self._barren + 1
            known = bool(pages) and all(page.url in self._seen for page in pages)
            self._stale = self._stale + 1 if known else 0
            self._fruitful += bool(new)
            self._is_spelled_so = self._is_spelled_so or any(
                self._name in page.document.text.casefold() for page in new
            )
            self._drifts |= 3 * sum(not page.about_entity for page in pages) > len(pages)
            self._phrase_fails |= move.exact and not outcome.results
        for page in pages:
            self._seen.add(page.url)
            if self.setup.links and page.document.origin.url and page.url not in self._added:
                self._added.add(page.url)
                self.frontier.add(page)

    def note_link(self, link: Follow, page: JudgedPage | None) -> None:
        self.frontier.followed(link, page)
        if page:
            self._seen.add(page.url)


class _LinkPlanner(Planner):
    def __init__(self, shared: _EntityStrategy, queries: Planner, aspect: str) -> None:
        self._shared, self._queries, self._aspect = shared, queries, aspect

    @property
    def takes_turns(self) -> bool:
        return self._shared.takes_turns

    def propose(self) -> Move | Follow | Stop:
        # A link that is worth its download costs no call, and may spare one.
        shared = self._shared
        move = shared.frontier.best() or shared.stop(self._aspect) or self._queries.propose()
        return shared.held_to_entity(move) if isinstance(move, Move) else move

    def propose_link(self) -> Follow | None:
        return self._shared.frontier.best()

    def observe(self, outcome: Outcome) -> None:
        self._shared.note_call(self._aspect, outcome)
        self._queries.observe(_with_plain_move(outcome))

    def overhear(self, aspect: str, outcome: Outcome) -> None:
        self._shared.note_call(aspect, outcome)
        self._queries.overhear(aspect, _with_plain_move(outcome))

    def followed(self, link: Follow, page: JudgedPage | None) -> None:
        self._shared.note_link(link, page)
        self._queries.followed(link, page)

    def forgo(self, move: Move) -> None:
        self._queries.forgo(_plain(move))


def _plain(move: Move) -> Move:
    return replace(move, exact=False, site="") if move.exact or move.site else move


def _with_plain_move(outcome: Outcome) -> Outcome:
    return Outcome(_plain(outcome.move), outcome.results, outcome.pages)
