"""The interface of query strategies. Crawls and experiments run the very same objects.

A `Strategy` serves a whole run, and starts one `Planner` for each harvest. Neither does any I/O:
a planner is asked for a move, and is then told what the move returned.
"""

from __future__ import annotations

import math
from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from l2q_crawl.index.traits import EngineTraits
from l2q_crawl.text.documents import Document
from l2q_crawl.text.entities import Entity

if TYPE_CHECKING:
    from l2q_crawl.querying.knowledge import Knowledge

GIVEN = "its cell is given"  # the one reason to stop that later runs are not held to


@dataclass(frozen=True, slots=True)
class Move:
    """A move that makes one search call.

    Args:
        words: The words to put after the entity's name and context.
        page: The result page to read, from 1.
        why: A few words for the run report.
        expected: How many new relevant pages it should bring, if known. When the run's cap is
            too small for all harvests, calls go to the moves that promise most.
        exact: Insist on the entity's name as a phrase, if the engine's traits have `phrases`.
        site: Keep to this host, or host and folder, if the engine's traits have `sites`.
    """

    words: tuple[str, ...] = ()
    page: int = 1
    why: str = field(default="", compare=False)
    expected: float | None = field(default=None, compare=False)

    exact: bool = False
    site: str = ""

    def query(self, entity: Entity) -> str:
        return " ".join([entity.seed, *self.words])


@dataclass(frozen=True, slots=True)
class Follow:
    """A move that costs no call: read the page behind a link.

    Args:
        url: The page to read. It is fetched under the same guards as a search result.
        source: The URL of the page that links to it, if there is one.
        why: A few words for the run report.
        expected: The chance that the page is relevant, if known.
        text: The link's words, which help to judge the page.
        heading: The heading above the link, likewise.
        own_site: The page is on the entity's own site, so it need not name the entity.
    """

    url: str
    source: str = field(default="", compare=False)
    why: str = field(default="", compare=False)
    expected: float | None = field(default=None, compare=False)
    text: str = field(default="", compare=False)
    heading: str = field(default="", compare=False)
    own_site: bool = field(default=False, compare=False)


@dataclass(frozen=True, slots=True)
class Stop:
    """Ends a harvest. `reason` says why no further move is worth making."""

    reason: str


@dataclass(frozen=True, slots=True)
class JudgedPage:
    """A fetched page, with the verdict on it.

    Attributes:
        url: The address under which the entity first got it.
        document: Its text, or the entity's part of it. That of another entity's page is empty.
        relevant: Whether it is relevant to the planner's aspect.
        about_entity: False if it does not even name the entity, so the query has drifted.
        aspects: All aspects of the run that it is relevant to.
    """

    url: str
    document: Document
    relevant: bool
    about_entity: bool = True
    aspects: frozenset[str] = frozenset()


@dataclass(frozen=True, slots=True)
class Outcome:
    """What a search call returned. A call that failed has no outcome.

    Attributes:
        move: The move.
        results: How many pages the engine listed, those that could not be read included.
        pages: Those that were read, in the engine's order, those of earlier rounds included.
    """

    move: Move
    results: int
    pages: tuple[JudgedPage, ...]


@dataclass(frozen=True, slots=True)
class Setup:
    """What a run tells its strategy.

    Attributes:
        knowledge: What the artifact's peers teach. Without an artifact, it has only the language.
        engine: What the backend says of its search engine.
        calls: The most calls of one harvest.
        results: How many results one call brings at most.
        precision: The weight of precision against recall, between 0 and 1.
        keywords: The user's fixed queries, by aspect.
        descriptions: The aspects' descriptions, if there is no artifact.
        links: The most links that one entity's harvests may follow.
        link_depth: The most links from a search result or a home page to a page.
    """

    knowledge: Knowledge
    engine: EngineTraits = field(default_factory=EngineTraits)
    calls: int = 4
    results: int = 5
    precision: float = 0.5
    keywords: Mapping[str, Sequence[str]] = field(default_factory=dict)
    descriptions: Mapping[str, str] = field(default_factory=dict)
    links: int = 0
    link_depth: int = 3


class Planner(ABC):
    """Chooses the moves of one harvest: one entity and one aspect."""

    @property
    def takes_turns(self) -> bool:
        """Whether a query or a stop is to wait while another round of the entity is under way.

        The planner is then asked again, knowing what that round brought. Links never wait.
        """
        return False

    @abstractmethod
    def propose(self) -> Move | Follow | Stop:
        """The best next move. Asking changes nothing: only what it is told does."""

    def propose_link(self) -> Follow | None:
        """The best next move if that is a link. It is asked while no call can be made."""
        move = self.propose()
        return move if isinstance(move, Follow) else None

    @abstractmethod
    def observe(self, outcome: Outcome) -> None:
        """Take in a finished round, whose move need not be the one last proposed."""

    def overhear(self, aspect: str, outcome: Outcome) -> None:  # noqa: B027 (optional)
        """Take in a round of the same entity's harvest of `aspect`, judged for this harvest's."""

    def followed(self, link: Follow, page: JudgedPage | None) -> None:  # noqa: B027 (optional)
        """Take in a link that any harvest of the entity proposed.

        The page is None if the link was not taken, or its page is still on its way. A lost page
        has an empty document. A planner that proposes the link again ends its harvest.
        """

    def forgo(self, move: Move) -> None:  # noqa: B027 (optional)
        """Give up a move that was vetoed, which says nothing of its worth or of the engine.

        A planner that proposes it again ends its harvest.
        """


class Strategy(ABC):
    """A way to choose moves. One object serves a whole run, and starts a planner for each harvest.

    Args:
        setup: What the run knows. Raise `ConfigError` if it lacks what the strategy needs.

    Attributes:
        follows_links: Whether a planner is still asked for moves once its calls are spent.
        shares_calls: Whether `Setup.calls` is the most calls of all of an entity's harvests
            together. Its planners must see to that.
    """

    follows_links = False
    shares_calls = False

    def __init__(self, setup: Setup) -> None:
        self.setup = setup

    @abstractmethod
    def start(self, entity: Entity, aspect: str) -> Planner:
        """The planner for a new harvest."""

    def for_entity(self, entity: Entity, aspects: Sequence[str]) -> Strategy:
        """The strategy that starts one entity's planners. Return a new one to let them share."""
        return self

    def room(self) -> float:
        """How many harvests should run at once. Few, while their first calls may all be wasted."""
        return math.inf
