"""Finding an entity's own site, which on a shared host is its part of that host."""

import re
from functools import lru_cache
from typing import NamedTuple
from urllib.parse import unquote, urlsplit

from l2q_crawl.identity.names import Name
from l2q_crawl.identity.spelling import bare, plain
from l2q_crawl.text.documents import Document
from l2q_crawl.text.words import words
from l2q_crawl.urls.websites import owner_parameters

_INDEX = re.compile(r"(?:index|home|default|main)\.\w+$", re.IGNORECASE)
_SHORTEST_WORD = 4  # letters; a shorter part of a name turns up in hosts by chance
_OPENING = 3  # blocks, among which a home page has its owner's name
_LONGEST_HEADLINE = 150  # characters
_BREAK = re.compile(r"[|:;,()\[\]/@·•»«\u2013\u2014]|\s[-~*]+\s|[.!](?:\s|$)")
_LONGEST_GREETING = 5  # words before the name, as in "Welcome to the home of"
_AFTER_A_NAME = frozenset(
    "s home page homepage web website webpage site official personal academic online blog "
    "lab laboratory research group phd ph d md jr".split()
)


class Site(NamedTuple):
    host: str  # without "www."
    folder: str  # starts and ends with a slash
    parameters: frozenset[tuple[str, str]] = frozenset()  # that all its pages have

    @classmethod
    def at(cls, url: str) -> "Site":
        """The site whose home page this is."""
        host, path = host_and_path(url)
        return cls(host, _INDEX.sub("", path).rstrip("/") + "/")

    @property
    def address(self) -> str:
        return self.host + self.folder.rstrip("/")

    def holds(self, url: str) -> bool:
        host, path = host_and_path(url)
        is_below = host == self.host and f"{path}/".startswith(self.folder)
        return is_below and (not self.parameters or self.parameters <= owner_parameters(url))

    def home(self, like: str) -> str:
        """The URL of its home page, with the scheme and host as another URL spells them."""
        parts = urlsplit(like)
        return f"{parts.scheme}://{parts.netloc}{self.folder}"


def host_and_path(url: str) -> tuple[str, str]:
    parts = urlsplit(url)
    return (parts.hostname or "").removeprefix("www."), parts.path or "/"


def likely_site(url: str, name: Name) -> Site:
    """The site that a page would belong to if it were on the entity's own."""
    host, path = host_and_path(url)
    if not spells(name, host):
        segments = path.split("/")[1:]
        for depth, segment in enumerate(segments, 1):
            is_folder = depth < len(segments) or "." not in segment
            if is_folder and (unquote(segment).startswith("~") or spells(name, segment)):
                return Site(host, f"/{'/'.join(segments[:depth])}/")
    return Site(host, "/")


def given_site(url: str, name: Name) -> Site:
    """The site at an address that the user gave: all of a host that has the name, or a part."""
    if any(map(name.is_label, (host := host_and_path(url)[0]).split(".")[:-1])):
        return Site(host, "/")
    return Site.at(url)._replace(parameters=owner_parameters(url))


def stays_on_site(own_url: str, url: str, name: Name) -> bool:
    """Whether a link or a redirect from a page of the entity's own site leads to another."""
    if name.owns(own_url):
        return name.owns(url) or any(given_site(w, name).holds(url) for w in name.websites)
    return likely_site(own_url, name).holds(url)


def site_of_home_page(url: str, document: Document, name: Name) -> Site | None:
    """The site, if the page is the home page of one that goes by the entity's name."""
    site = Site.at(url)
    is_folder = host_and_path(url)[1].endswith("/") or _INDEX.search(urlsplit(url).path)
    if urlsplit(url).query or not (is_folder or site == likely_site(url, name)):
        return None
    labels = [site.folder.split("/")[-2]] if site.folder != "/" else site.host.split(".")[:-1]
    return site if goes_by(document, name) or any(map(name.is_label, labels)) else None


def goes_by(document: Document, name: Name) -> bool:
    """Whether the name heads the page, and is no part of a longer name or a news headline."""
    for block in _opening(document):
        for mention in name.find(block):
            *earlier, before = map(words, _BREAK.split(block[: mention.start]))
            after = _BREAK.split(block[mention.end :])[0]
            is_late = len(before) > _LONGEST_GREETING or (len(before) > 1 and any(earlier[:1]))
            is_whole = _AFTER_A_NAME.issuperset(re.findall(r"[a-z]+", after.lower()))
            if (is_whole or bare(mention.text + after) == mention.text) and (
                not is_late or _AFTER_A_NAME.intersection(before)
            ):
                return True
    return False


def is_headlined(document: Document, name: Name) -> bool:
    return any(map(name.find, _opening(document)))


def _opening(document: Document) -> list[str]:
    blocks = Document(document.title, document.paragraphs[:_OPENING]).blocks()[:_OPENING]
    return [plain(block) for block in blocks if len(block) <= _LONGEST_HEADLINE]


@lru_cache(1024)  # an entity's pages and links repeat their hosts and folders
def spells(name: Name, part: str) -> bool:
    """Whether a host or a folder has the name, or a person's family name."""
    letters, (*_, last) = "".join(words(plain(unquote(part)))), words(name.core) or [""]
    has_family_name = name.may_be_person and len(last) >= _SHORTEST_WORD and last in letters
    return has_family_name or name.is_in_url(f"//{part}/")
