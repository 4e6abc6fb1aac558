"""A profile: what is known of an entity, and who says so."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from math import prod
from typing import Literal

from l2q_crawl.answers.values.periods import PERIOD
from l2q_crawl.identity.names import site_of
from l2q_crawl.store.records import digest


@dataclass(frozen=True, slots=True)
class Mention:
    """What one source states about an entity, before it is merged with others into a `Fact`."""

    aspect: str  # a field's name, such as `employment`
    value: str  # the whole fact in one readable line
    url: str
    quote: str  # the source's exact words
    # Only those that are stated: title, organization, degree, field, institution, email, phone,
    # office, venue, network, and `start`, `end` or `date` in ISO 8601 to the precision given.
    # An `end` may be "present".
    parts: Mapping[str, str] = field(default_factory=dict)
    confidence: float = 0.5
    current: bool | None = None  # whether a post is still held, if the source tells


_MOST_CONFIDENCE = 0.99
_ID_LENGTH = 16


@dataclass(frozen=True, slots=True)
class Citation:
    """A page that states a fact, and its exact words."""

    url: str
    quote: str


@dataclass(frozen=True, slots=True)
class Fact:
    """A field, passage or event of a profile, with its confidence and its sources."""

    id: str = field(default="", kw_only=True)  # always that of what it says, whoever says so
    aspect: str
    value: str
    confidence: float
    sources: tuple[Citation, ...]
    kind: Literal["field", "passage", "event"] = "field"  # an event stands only in the timeline
    parts: Mapping[str, str] = field(default_factory=dict)
    conflicts: tuple[str, ...] = ()  # the values of the facts that say otherwise
    current: bool | None = None  # whether a post is still held, if a source tells

    def __post_init__(self) -> None:
        key = digest(self.kind, self.aspect, self.value, dict(self.parts))
        object.__setattr__(self, "id", key[:_ID_LENGTH])


@dataclass(frozen=True, slots=True)
class Event:
    """A dated fact on a profile's timeline."""

    date: str
    end: str | None
    aspect: str
    value: str
    sources: tuple[Citation, ...]
    fact_id: str

    @property
    def is_bare(self) -> bool:
        """Whether its value is only its date, so that its aspect has to say what happened."""
        return self.value == self.date or bool(PERIOD.fullmatch(self.value))

    def order(self) -> tuple[str, str, str]:
        return self.date, self.end or "", self.value


@dataclass(frozen=True, slots=True)
class Profile:
    """What is known of an entity, with the source of each fact.

    Attributes
    ----------
    entity, context : str
        The entity's name and context.
    pages : int
        The number of its pages that were read.
    facts : sequence of Fact
        Its fields and its best passages.
    timeline : sequence of Event
        The dated facts, the earliest first.
    failures : sequence of str
        The errors of structured sources that gave no answer.
    snippets : sequence of str
        The sources that could not be read, and are quoted from a search result's snippet.
    kind : str
        `person`, `organisation`, `place` or `product`. It is empty if no ready set was asked.
    snapshot : sequence of str
        The ids of the facts that sum the entity up, such as its current post.
    """

    entity: str
    context: str
    pages: int
    facts: Sequence[Fact]
    timeline: Sequence[Event]
    failures: Sequence[str] = ()  # of structured sources
    snippets: Sequence[str] = ()
    kind: str = ""
    snapshot: Sequence[str] = ()


def confidence_of(mentions: Iterable[Mention]) -> float:
    """The chance that some site is right. A site that repeats itself counts once."""
    best = defaultdict[str, float](float)
    for mention in mentions:
        site = site_of(mention.url)
        best[site] = max(best[site], min(mention.confidence, 1.0))
    return round(min(1 - prod(1 - each for each in best.values()), _MOST_CONFIDENCE), 3)


def sources_of(mentions: Iterable[Mention]) -> tuple[Citation, ...]:
    return tuple(dict.fromkeys(Citation(mention.url, mention.quote) for mention in mentions))


def timeline_of(facts: Iterable[Fact]) -> list[Event]:
    """The dated facts, the earliest first."""
    events = []
    for fact in facts:
        start, end = fact.parts.get("start"), fact.parts.get("end")
        date = start or fact.parts.get("date") or end
        if date and date[0].isdigit():
            events.append(
                Event(date, end if start else None, fact.aspect, fact.value, fact.sources, fact.id)
            )
    return sorted(events, key=Event.order)
