"""One entity's pages: which addresses lead to the same one, and what became of each."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Any

from l2q_crawl.backends.backend import Result
from l2q_crawl.querying.strategy import JudgedPage
from l2q_crawl.text.documents import Document
from l2q_crawl.text.duplicates import Duplicates
from l2q_crawl.text.embedded import Fragments
from l2q_crawl.text.entities import Entity
from l2q_crawl.text.notices import Junk
from l2q_crawl.urls.canonical import canonical_url

Lost = str  # why a page has no verdict: a `Loss`, or a reason that a spider or pipeline gave
JunkCheck = Callable[[Document, str, str], Junk | None]  # given the entity's name and the query
canonical = lru_cache(4096)(canonical_url)  # a page's address is needed at every step
NO_TEXT = Document("", ())


@dataclass(frozen=True, slots=True)
class Page:
    """A page as the driver read it."""

    item: Any  # what the spider yielded for it
    document: Document
    url: str  # after redirects
    fetched_at: float
    fragments: Fragments = field(default_factory=dict)  # for the store, and no part of the item
    further: tuple[Any, ...] = ()  # the items that the spider yielded after the page
    reusable: bool = True  # or else a later run must read the page again
    requested: tuple[str, ...] = ()  # the URLs that the spider asked to follow from it
    is_snippet: bool = False  # it is only the search result's text, and has no item


@dataclass(frozen=True, slots=True)
class Offer:
    """A page to be judged, with the round that listed it first."""

    result: Result
    page: Page
    query: str
    round: int
    source: str = ""  # the page whose link led to it; `query` and `round` are then that page's
    depth: int = 0  # links from a search result

    @property
    def url(self) -> str:
        return self.result.url


@dataclass(frozen=True, slots=True)
class PageVerdict:
    """What the checks made of a page."""

    aspects: frozenset[str] = frozenset()  # those that it is relevant to
    items: Mapping[str, Any] = field(default_factory=dict)  # as delivered just now, by aspect
    other: bool = False  # it is not about this entity
    named: bool = True  # or else it does not even name the entity
    undecided: bool = False  # it is to be judged again once no further page will come


@dataclass(frozen=True, slots=True)
class Copy:
    """The page is one that the entity already has."""

    original: str  # its URL


class EntityPages:
    """An entity's pages while its harvests run. A pipeline gets it as `offered_page().dossier`.

    Attributes:
        entity: The entity.
        pages: The text of each page so far, by URL, in the order of listing. Copies are left out.
        vouched: The URLs that the search engine itself filed under this entity, and those that were
            followed on its own site.
        excerpts: The entity's part of a page, where that is not the whole. Strategies get this.
        final: Whether no further page will come.
        notes: For a pipeline's own state, which lasts as long as the entity is under way.
        judged: When a deferred entity comes back, the pages that have their verdict, with the
            aspects that each is relevant to.
        rivals: The other entities of the list that have its name.
        choice: Given a URL, whether the user has said that the page is the entity's, or None.
    """

    def __init__(
        self,
        entity: Entity,
        judged: Mapping[str, frozenset[str]],
        choice: Callable[[str], bool | None] = lambda url: None,
    ) -> None:
        self.entity = entity
        self.rivals: list[Entity] = []
        self.choice = choice
        self.pages: dict[str, Document] = {}
        self.vouched: set[str] = set()
        self.excerpts: dict[str, Document] = {}
        self.final = False
        self.notes: dict[object, Any] = {}
        self.judged = judged
        self.losses: dict[str, Lost] = {}  # by address
        self.undecided: list[Offer] = []
        self.postponed: dict[str, Offer] = {}  # by address; they are judged after all others
        self.offers: dict[str, Offer] = {}  # by URL
        self._originals: dict[str, str] = {}  # the URL under which each address is known
        self._duplicates = Duplicates()
        self._verdicts: dict[str, PageVerdict] = {}

    def __contains__(self, address: str) -> bool:
        return address in self._originals

    def add(self, address: str, offer: Offer, junk_in: JunkCheck) -> Copy | None:
        """Take in a page, unless it is one that the entity has under another address."""
        document, target = offer.page.document, canonical(offer.page.url)
        original = self._originals.get(address) or self._originals.get(target)
        original = original or self._duplicates.add(offer.url, document)
        # One bot check stands in for many pages, and does not make them copies of each other.
        if original and junk_in(document, self.entity.name, offer.query):
            original = None
        self._originals[address] = self._originals[target] = original or offer.url
        if offer.result.document is not None or document.origin.own_site:
            self.vouched.add(original or offer.url)
        if original:
            return Copy(original)
        self.pages[offer.url], self.offers[offer.url] = document, offer
        return None

    def note(self, offer: Offer, verdict: PageVerdict | Lost) -> bool:
        """Keep a verdict, and say whether it is final."""
        if isinstance(verdict, Lost):
            del self.pages[offer.url]
            self._originals.pop(canonical(offer.url), None)
            self._verdicts.pop(offer.url, None)
            return True
        self._verdicts[offer.url] = PageVerdict(verdict.aspects, {}, verdict.other, verdict.named)
        if again := verdict.undecided and not self.final:
            self.undecided.append(offer)
        return not again

    def overrule(self, url: str, aspects: frozenset[str]) -> None:
        """Replace the verdict on a page that has one."""
        self._verdicts[url] = PageVerdict(aspects)

    def aspects_of(self, url: str) -> frozenset[str]:
        return self._verdicts[url].aspects if url in self._verdicts else frozenset()

    def is_others(self, url: str) -> bool:
        """Whether the page was found to be about another entity."""
        return url in self._verdicts and self._verdicts[url].other

    def has_relevant(self, aspect: str) -> bool:
        return any(aspect in verdict.aspects for verdict in self._verdicts.values())

    def as_judged(self, addresses: Iterable[str], aspect: str) -> tuple[JudgedPage, ...]:
        """The distinct pages at these addresses as a strategy sees them, without the lost ones."""
        urls = dict.fromkeys(self._originals.get(address, "") for address in addresses)
        return tuple(self._as_judged(url, aspect) for url in urls if url in self._verdicts)

    def _as_judged(self, url: str, aspect: str) -> JudgedPage:
        verdict = self._verdicts[url]
        if verdict.other:
            return JudgedPage(url, NO_TEXT, relevant=False, about_entity=verdict.named)
        document = self.excerpts.get(url, self.pages[url])
        return JudgedPage(url, document, aspect in verdict.aspects, aspects=verdict.aspects)
