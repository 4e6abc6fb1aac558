"""One entity's links, ranked on the paper's graph.

A link is a query that returns one page. So the graph has the followed pages, the links, and the
links' templates. Pages carry their verdicts, and templates what other entities have taught. A
link's precision on that graph is its chance of a new relevant page, which is also what a query's
`expected` counts.
"""

import re
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from l2q_crawl.arrays import Floats
from l2q_crawl.identity.names import Name
from l2q_crawl.identity.spelling import plain
from l2q_crawl.querying.graph import Graph
from l2q_crawl.querying.links.filters import main_language, media_type, target_of
from l2q_crawl.querying.links.sites import (
    Site,
    given_site,
    goes_by,
    host_and_path,
    is_headlined,
    likely_site,
    site_of_home_page,
    spells,
)
from l2q_crawl.querying.links.templates import LinkPlace, LinkTemplates, siblings_of
from l2q_crawl.querying.strategy import Follow, JudgedPage, Setup
from l2q_crawl.text.documents import Document, Link
from l2q_crawl.text.entities import Entity
from l2q_crawl.urls.canonical import canonical_url

LEAST_CHANCE = 0.08  # for a link on the entity's site
LEAST_CHANCE_ELSEWHERE = 0.4
PAGE_WEIGHT = 0.5  # of a followed page, against what the domain says of its whole list
HUB_SHARE = 0.5  # of a relevant page's credit, for the link to the page that led to it
MOST_LINKS = 600  # that are kept
_MOST_SITES, _MOST_GUESSES, _MOST_SITEMAPS = 3, 4, 3
_FEWEST_MENU_LINKS = 3  # on a site that needs no sitemap
_REPEATED = 3  # links of one page with the same words
_LONGEST_NAME = 80  # characters
_SITEMAP = "sitemap.xml"
_FRONT_PAGE = re.compile(r"\s*+(?:\w++:)?//[^/?#]++/*+(?:\w++\.\w++)?\s*+(?:[?#]|$)")


@dataclass(eq=False)
class Candidate:
    link: Follow
    depth: int
    templates: list[str]
    siblings: list[str]
    parent: "Candidate | None"
    tried: bool = False
    aspects: frozenset[str] | None = None  # those of its page, once that is read
    credited: bool = False  # as the way to a relevant page

    @property
    def names_an_aspect(self) -> bool:
        return any(template.startswith("names:") for template in self.templates)


class Frontier:
    """All harvests of an entity share one, so each link is followed once for all aspects."""

    def __init__(
        self, entity: Entity, aspects: Sequence[str], setup: Setup, templates: LinkTemplates
    ) -> None:
        self._name, self._aspects, self._setup = Name(entity), aspects, setup
        self._templates = templates
        self.sites: list[Site] = []
        self._pages: dict[str, JudgedPage] = {}  # by address, as all keys here
        self._expanded: set[str] = set()
        self._candidates: dict[str, Candidate] = {}
        self._entries: dict[str, Follow] = {}  # home pages and sitemaps, which come first
        self._tried: set[str] = set()
        self._ranking: list[tuple[Candidate, Follow]] | None = None
        self._wanted: Collection[str] | None = None  # the aspects that the ranking is for
        self._guesses = self._sitemaps = 0
        for url in self._name.websites:
            self.sites.append(given_site(url, self._name))
            self._enter(Follow(url, why="the entity's website", own_site=True))

    @property
    def site_pages(self) -> int:
        """How many pages of the entity's own sites have been read."""
        return sum(map(self._is_own, {page.document.origin.url for page in self._pages.values()}))

    @property
    def is_spent(self) -> bool:
        return len(self._tried) >= self._setup.links

    def best(self, wanted: Collection[str] | None = None) -> Follow | None:
        """The link to follow next, if any promises enough: of the wanted aspects, or of any."""
        if self.is_spent:
            return None
        for address, link in self._entries.items():
            if address not in self._tried and address not in self._pages:
                return link
        if self._ranking is None or wanted != self._wanted:
            self._wanted = wanted
            self._ranking = self._rank()
        return next((link for candidate, link in self._ranking if not candidate.tried), None)

    def followed(self, link: Follow, page: JudgedPage | None) -> None:
        """A link has been taken. Its page is None while it is on its way."""
        self._tried.add(address := canonical_url(link.url))
        if candidate := self._candidates.get(address):
            candidate.tried = True
        if page:
            self.add(page, address)

    def add(self, page: JudgedPage, address: str = "") -> None:
        address = address or canonical_url(page.url)
        if candidate := self._candidates.get(address):
            self._learn(candidate, page)
        if address in self._pages or not page.document.origin.url:  # another entity's has none
            return
        self._pages[address] = self._pages[canonical_url(page.document.origin.url)] = page
        self._look_for_site(page, address)
        for known, each in self._pages.items():
            if known not in self._expanded and self._is_own(each.document.origin.url):
                self._expanded |= {known, canonical_url(each.document.origin.url)}
                self._expand(each, self._candidates.get(known))

    def _is_own(self, url: str) -> bool:
        return any(site.holds(url) for site in self.sites)

    def _enter(self, link: Follow) -> None:
        self._entries.setdefault(canonical_url(link.url), link)

    def _look_for_site(self, page: JudgedPage, address: str) -> None:
        """Take the page for a home page, or else try those that it points to."""
        document, url = page.document, page.document.origin.url
        if len(self.sites) >= _MOST_SITES or self._is_own(url):
            return
        # A website that has moved is followed, but not to a login page or a new owner's site.
        has_moved = address in self._entries and self._entries[address].own_site
        if has_moved and goes_by(document, self._name):
            likely = likely_site(url, self._name)
            is_named = spells(self._name, likely.address)
            self.sites.append(likely if is_named else given_site(url, self._name))
            return
        # A home page may redirect to a page of its site, such as /en/welcome.
        asked = page.url if Site.at(page.url).holds(url) else url
        if site := site_of_home_page(asked, document, self._name):
            self.sites.append(site)
            if site == likely_site(url, self._name):
                return
        for home in self._likely_homes(document) if self._guesses < _MOST_GUESSES else ():
            if self._guesses < _MOST_GUESSES and canonical_url(home) not in self._entries:
                self._guesses += 1
                self._enter(Follow(home, page.url, "it may be the entity's home page"))

    def _likely_homes(self, document: Document) -> Iterator[str]:
        """That of the page's own site, and any that it links to under the entity's name."""
        url, name = document.origin.url, self._name
        site, headlined = likely_site(url, name), is_headlined(document, name)
        has_menu = any(link.in_menu for link in document.links)
        if (spells(name, site.address) or (headlined and has_menu)) and site != Site.at(url):
            yield site.home(url)
        for link in document.links if not self.sites else ():
            named = 0 < len(link.text) < _LONGEST_NAME and name.is_all_of(plain(link.text))
            # Few links lead to a user's folder or a host's front page, and a closer look is slow.
            may_be_home = headlined and ("~" in link.href or _FRONT_PAGE.match(link.href))
            if (named or may_be_home) and (target := self._target(link, url)):
                other = likely_site(target, name)
                is_home = other != site and Site.at(target) == other
                if is_home and (named or spells(name, other.host) or "~" in other.folder):
                    yield target

    def _target(self, link: Link, page_url: str, site_language: str | None = None) -> str | None:
        language = self._setup.knowledge.lexicon.language.code
        return target_of(link, page_url, language, site_language)

    def _expand(self, page: JudgedPage, parent: Candidate | None) -> None:
        url, depth = page.document.origin.url, parent.depth + 1 if parent else 1
        host_links, labels = 0, Counter(link.text for link in page.document.links)
        host, language = host_and_path(url)[0], main_language(page.document.links, url)
        for link in page.document.links if depth <= self._setup.link_depth else ():
            if len(self._candidates) >= MOST_LINKS:
                break
            if not (target := self._target(link, url, language)):
                continue
            own, address = self._is_own(target), canonical_url(target)
            host_links += host_and_path(target)[0] == host
            place = LinkPlace(depth, page.aspects, own, labels[link.text] >= _REPEATED)
            templates = self._templates.of(link, target, place)
            if address in self._pages or not (own or _may_lead_away(link, target, templates)):
                continue
            if own and _is_xml(url) and _is_xml(target):  # an index of sitemaps
                if self._sitemaps < _MOST_SITEMAPS:
                    self._sitemaps += 1
                    self._enter(Follow(target, page.url, "a part of the sitemap", own_site=True))
                continue
            if known := self._candidates.get(address):
                known.templates = list(dict.fromkeys([*known.templates, *templates]))
                continue
            move = Follow(target, page.url, text=link.text, heading=link.heading, own_site=own)
            siblings = siblings_of(link, target, url)
            tried = address in self._tried
            self._candidates[address] = Candidate(move, depth, templates, siblings, parent, tried)
        if Site.at(url) in self.sites and host_links < _FEWEST_MENU_LINKS:
            sitemap = Site.at(url).home(url) + _SITEMAP
            self._enter(Follow(sitemap, page.url, "the site's menu has few links", own_site=True))
        self._ranking = None

    def _learn(self, candidate: Candidate, page: JudgedPage) -> None:
        if candidate.aspects is not None:
            return
        candidate.tried, candidate.aspects, self._ranking = True, page.aspects, None
        self._templates.note(candidate.templates, page.aspects)
        if page.aspects and (hub := candidate.parent) and not (hub.aspects or hub.credited):
            hub.credited = True
            self._templates.note(hub.templates, page.aspects, HUB_SHARE)

    def _rank(self) -> list[tuple[Candidate, Follow]]:
        candidates = list(self._candidates.values())
        if all(candidate.tried for candidate in candidates):
            return []
        ranking = []
        counts = [self._wanted is None or aspect in self._wanted for aspect in self._aspects]
        for candidate, chances in zip(candidates, self._chances(candidates) * counts, strict=True):
            chance = min(float(chances.sum()), 1)
            least = LEAST_CHANCE if candidate.link.own_site else LEAST_CHANCE_ELSEWHERE
            if not candidate.tried and chance >= least:
                why = f"a link that promises {self._aspects[int(chances.argmax())]}"
                ranking.append((candidate, replace(candidate.link, why=why, expected=chance)))
        return sorted(ranking, key=lambda entry: -(entry[1].expected or 0))

    def _chances(self, candidates: Sequence[Candidate]) -> Floats:
        """By link and aspect: its precision, over that of a graph in which all is relevant."""
        aspects, numbers = self._aspects, dict[str, int]()
        edges = [
            (numbers.setdefault(template, len(numbers)), number)
            for number, candidate in enumerate(candidates)
            for template in candidate.siblings
        ]
        by_template, by_link = np.array(edges, int).reshape(-1, 2).T
        # However long a list is, what the domain says of its links counts as a few pages.
        longest = np.ones(len(candidates))
        np.maximum.at(longest, by_link, np.bincount(by_template)[by_template])
        weights = np.where([c.names_an_aspect for c in candidates], 1, 1 / longest)
        leaves = np.c_[self._priors(candidates), np.ones(len(candidates))] * weights[:, None]
        read = [(n, c.aspects) for n, c in enumerate(candidates) if c.aspects is not None]
        pages = np.array([[*(a in found for a in aspects), 1] for _, found in read], float)
        page_edges = np.arange(len(read)), np.array([number for number, _ in read], int)
        shape, columns = (len(read), len(candidates), len(numbers)), len(aspects) + 1
        utility = Graph(shape, page_edges, (by_template, by_link), leaves=1).precision(
            PAGE_WEIGHT * pages.reshape(-1, columns), np.zeros((len(numbers), columns)), leaves
        )
        chances: Floats = utility.queries[:, :-1] / utility.queries[:, -1:]
        return chances

    def _priors(self, candidates: Sequence[Candidate]) -> Floats:
        return self._templates.chances([c.templates for c in candidates], self._aspects)


def _is_xml(url: str) -> bool:
    return (media_type(url) or "").endswith("/xml")


def _may_lead_away(link: Link, url: str, templates: Sequence[str]) -> bool:
    """Off the site, only a link that names an aspect counts, or a menu's file, such as a CV."""
    is_file = "html" not in (media_type(url) or "html")
    return (is_file and link.in_menu) or any(t.startswith("names:") for t in templates)
