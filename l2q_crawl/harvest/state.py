"""The state of an entity under way: its harvests, and their rounds."""

from __future__ import annotations

from collections import deque
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property

from l2q_crawl.backends.backend import Result
from l2q_crawl.harvest.budget import Claim
from l2q_crawl.harvest.endings import Ending, unread_ending
from l2q_crawl.harvest.history import History
from l2q_crawl.harvest.pages import NO_TEXT, EntityPages, Lost, Page, canonical
from l2q_crawl.harvest.routing.moves import RoutedMove
from l2q_crawl.identity.names import Name
from l2q_crawl.querying.strategy import Follow, JudgedPage, Move, Outcome, Planner, Strategy
from l2q_crawl.text.entities import Entity


class EntityState:
    """The harvests of one entity. They start together, share pages, and are released together.

    A page is known by its *address*, which is its canonical URL.
    """

    def __init__(
        self, entity: Entity, queries: Mapping[str, int], strategy: Strategy, history: History
    ) -> None:
        self.entity = entity
        self.strategy = strategy.for_entity(entity, list(queries))
        self.history = history
        self.pages = EntityPages(entity, history.judged_in_this_run(), history.choice)
        self.harvests = {aspect: Harvest(self, aspect, most) for aspect, most in queries.items()}
        # Rounds are judged in the order of their replies. The store keeps it, so reruns agree.
        self.open_rounds: deque[Round] = deque()
        self.closed_rounds: list[Round] = []
        self.listed: set[str] = set()  # the addresses of all its rounds
        self.late: dict[str, Round] = {}  # by address, the pages that their rounds closed without
        self.links = 0  # how many it has followed
        self.requested: deque[Follow] = deque()  # links that the spider asked to follow
        self.judging = False  # a `Judge` task is pending
        self.only_expired_pages = False  # it was deferred, and is back just to deliver those

    @property
    def awaits_late_pages(self) -> bool:
        return bool(self.late) or self.judging

    @cached_property
    def name(self) -> Name:
        return Name(self.entity)

    @property
    def is_busy(self) -> bool:
        """Whether any of its rounds is under way."""
        return bool(self.open_rounds) or any(h.awaits_reply for h in self.harvests.values())

    @property
    def is_over(self) -> bool:
        """Whether no further page will come."""
        ended = all(h.ending and not h.awaits_reply for h in self.harvests.values())
        return ended and not self.open_rounds and not self.late


@dataclass(eq=False)
class Harvest:
    """The search for one aspect of one entity. It makes one move at a time."""

    state: EntityState
    aspect: str
    most_calls: int
    calls: int = 0  # that were answered
    awaits_reply: bool = False  # a call is under way
    unjudged_rounds: int = 0  # more than one only while stored rounds are replayed
    listed: set[str] = field(default_factory=set)  # the addresses of its rounds
    ending: Ending | None = None
    reason: str | None = None  # for its ending; None if it is deferred, or was reported before
    claim: Claim | None = None  # on the run's budget
    deferred: bool = False  # it is back from being deferred, and has asked for no call since
    missed_pages: bool = False  # its planner was told of a round without its late pages
    paused: bool = False  # its planner would stop, and is asked again once the late pages are in
    waiting: bool = False  # for its turn, while another round of its entity is under way
    declined: set[Move | Follow] = field(default_factory=set)  # vetoed queries, and links not taken

    @property
    def entity(self) -> Entity:
        return self.state.entity

    @property
    def needs_move(self) -> bool:
        busy = self.awaits_reply or self.unjudged_rounds
        return not (self.ending or busy or self.paused or self.waiting)

    @property
    def may_move(self) -> bool:
        return self.calls < self.most_calls or self.state.strategy.follows_links

    @property
    def got_no_results(self) -> bool:
        """Whether it made calls, and no call of its entity listed anything, spared or not."""
        listed = self.state.listed or any(h.listed for h in self.state.harvests.values())
        return bool(self.calls) and not listed

    def turn(self) -> tuple[int, bool]:
        """Of harvests that take turns, the lowest goes next: by calls, and then by need."""
        return self.calls, self.waiting and self.state.pages.has_relevant(self.aspect)

    def final_ending(self) -> tuple[Ending, str]:
        """The ending and its reason, which blame the lost pages if nothing relevant was found."""
        ending, pages = self.ending or Ending.STOPPED, self.state.pages
        empty = ending.complete and not pages.has_relevant(self.aspect)
        unread = unread_ending(self.listed, pages.losses) if empty else None
        return unread or (ending, self.reason or "")

    @cached_property
    def planner(self) -> Planner:
        return self.state.strategy.start(self.entity, self.aspect)

    def __str__(self) -> str:
        return f"{self.entity.seed} / {self.aspect}"


@dataclass(eq=False)
class Round:
    """One move and the pages that it brings: a call's results, or the page behind a link."""

    harvest: Harvest
    number: int  # of its call within the harvest, from 1; 0 for a link
    move: Move | Follow
    call: str = ""  # the key of its call, which is equal for identical calls
    paid: bool = False  # it made a call of its own, rather than reuse a reply
    capped: bool = False  # its call failed, and the budget has none for another attempt
    already_logged: bool = False  # it closed earlier in this run, before its entity was deferred
    listed: dict[str, Result] = field(default_factory=dict)  # by address, in the engine's order
    new: list[str] = field(default_factory=list)  # the addresses that the entity did not have
    other_aspect: str = ""  # whose round it was in an earlier run, if this run lacks that aspect
    spared: list[str] = field(default_factory=list)  # new addresses that are not downloaded
    requested: bool = False  # its new pages have been asked for
    read: dict[str, Page | Lost] = field(default_factory=dict)  # the new pages so far, by address
    overdue: bool = False  # it waits no longer for the new pages that are not read

    @property
    def query(self) -> str:
        return self.move.query(self.harvest.entity) if isinstance(self.move, Move) else ""

    @property
    def backend(self) -> str:
        """Its name in L2Q_BACKENDS. The backend of L2Q_BACKEND has an empty name."""
        return self.move.backend if isinstance(self.move, RoutedMove) else ""

    @property
    def is_linked(self) -> bool:
        """Whether another page led to its page, and not a search or the user."""
        return isinstance(self.move, Follow) and bool(self.move.source)

    @property
    def is_ready(self) -> bool:
        """Whether its pages can be judged."""
        return self.overdue or len(self.read) == len(self.new)

    def open(
        self,
        results: Sequence[Result],
        most: int | None = None,
        spares: Callable[[Result], bool] = lambda result: False,
    ) -> None:
        """Take the first `most` distinct results, and join the entity's open rounds."""
        for result in results:
            if most is None or len(self.listed) < most:
                self.listed.setdefault(canonical(result.url), result)
        harvest, state = self.harvest, self.harvest.state
        for address, result in self.listed.items():
            if address not in state.listed:
                (self.spared if spares(result) else self.new).append(address)
        state.listed.update(self.new)
        state.open_rounds.append(self)
        state.links += isinstance(self.move, Follow)
        if self.number and not self.other_aspect:
            harvest.calls = self.number
        harvest.unjudged_rounds += 1
        harvest.listed.update(() if self.is_linked else self.listed)

    def outcome(self, move: Move, aspect: str) -> Outcome:
        """What the planner of `aspect` is told of this round."""
        pages = self.harvest.state.pages.as_judged(self.listed, aspect)
        spared = (self.listed[a].url for a in self.spared if a not in self.harvest.state.pages)
        pages += tuple(JudgedPage(url, NO_TEXT, False, about_entity=False) for url in spared)
        return Outcome(move, len(self.listed), pages)
