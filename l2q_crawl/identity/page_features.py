"""The features of one page by which the namesake check judges it."""

import re
from contextlib import suppress
from functools import cached_property
from urllib.parse import urljoin

from l2q_crawl.identity import list_pages
from l2q_crawl.identity.attributes import (
    AttributeKind,
    Attributes,
    acronyms,
    attributes_of,
    institutions,
    speaks_of_person,
    terms,
)
from l2q_crawl.identity.names import Name, NameMention, site_of
from l2q_crawl.identity.similarity import term_weights
from l2q_crawl.identity.spelling import plain
from l2q_crawl.text.documents import Document
from l2q_crawl.text.words import words

_MOST_MENTIONS = 30  # that are read closely
_LONGEST_TEXT = 20_000  # characters that are compared with other pages
_NEAR = 200  # characters on either side of the name
_NEAR_WEIGHT = 2
_MID_SENTENCE = re.compile(r"\b[a-z]+,? $")
_INESSENTIAL = re.compile(r"^\w+://(?:www\.)?|(?:/index\.\w+|/)?(?:#.*)?$")  # of a URL
_SPEAKS = re.compile(r"(?:said|says) \||\|(?:, [^.]*,)? (?:said|says)\b")  # | is the name
_IN_ADDRESS = re.compile(r"[./@]\w")


class PageFeatures:
    """Where a page mentions a name, and what it says there. Costly features are lazy."""

    def __init__(self, url: str, document: Document, name: Name) -> None:
        self.url, self.site, self.document, self._name = url, site_of(url), document, name
        self._locate(inflected=False)
        # In English an ending makes another name: Niger and Nigeria.
        if not self.mentions and not (text := document.text).isascii() and " the " not in text:
            self._locate(inflected=True)
        paragraphs = document.paragraphs
        self._top = (paragraphs[0].heading or paragraphs[0].text) if paragraphs else ""
        tops = 0 in self._under_heading or (0 in self._in_text and name.is_all_of(plain(self._top)))
        self.headlined = bool(
            self._in_title
            or (tops and not list_pages.introduces_others(paragraphs, self._under_heading))
            or name.is_in_url(url)
        )

    def _locate(self, *, inflected: bool) -> None:
        def find(text: str) -> list[NameMention]:
            return self._name.find(plain(text), inflected=inflected) if text else []

        paragraphs = self.document.paragraphs
        headings = {text: find(text) for text in dict.fromkeys(p.heading for p in paragraphs)}
        texts = [find(paragraph.text) for paragraph in paragraphs]
        self._under_heading = {n for n, p in enumerate(paragraphs) if headings[p.heading]}
        self._in_text = {n for n, found in enumerate(texts) if found}
        self._in_title = find(self.document.title)
        self.in_body = [mention for found in texts for mention in found]
        in_headings = [mention for found in headings.values() for mention in found]
        self.mentions = [*self._in_title, *in_headings, *self.in_body][:_MOST_MENTIONS]
        self.has_section = bool(in_headings)

    @cached_property
    def excerpt(self) -> Document | None:
        """The entity's paragraphs, if the page lists or quotes many."""
        if self.headlined:
            return None
        paragraphs = self.document.paragraphs
        entry = list_pages.entry_of(paragraphs, self._in_text, self._under_heading)
        if not entry and not self.has_section and self._is_quoted():
            entry = list_pages.quoted_part(paragraphs, self._in_text, self._name.core)
        return Document(self.document.title, tuple(paragraphs[n] for n in entry)) if entry else None

    def _is_quoted(self) -> bool:
        spoken = (f"{m.before(6)}|{m.after(_NEAR // 2)}" for m in self.in_body)
        return self._name.may_be_person and any(map(_SPEAKS.search, spoken))

    @cached_property
    def subject(self) -> str:
        """The name that the page goes by, be it the entity's or another's."""
        paragraphs = self.document.paragraphs
        heading = paragraphs[0].heading if paragraphs else ""
        return list_pages.proper_name(plain(heading or self.document.title))

    @cached_property
    def attributes(self) -> Attributes:
        body = self.in_body[:_MOST_MENTIONS]
        return attributes_of(self._name, self._in_title, body)

    @property
    def is_of_variant(self) -> bool:
        """Whether a letter follows the model code all over its title, or else all over its text."""
        return all(mention.variant for mention in self._in_title or self.mentions)

    @property
    def states_post(self) -> bool:
        return AttributeKind.AFFILIATION in self.attributes

    def is_linked_with(self, other: "PageFeatures") -> bool:
        """Whether both are on one personal site, or one leads to the other on another site."""
        if self.site == other.site:
            return bool(self.home) and self.home == other.home
        return self._address in other._targets or other._address in self._targets

    @cached_property
    def _address(self) -> str:
        return _INESSENTIAL.sub("", self.document.origin.url or self.url)

    @cached_property
    def _targets(self) -> set[str]:
        """Where its links to other sites lead. Of a list, only those on the name count."""
        targets = set()
        for link in self.document.links:
            if "//" in link.href and (not self.excerpt or self._name.find(plain(link.text))):
                with suppress(ValueError):
                    targets.add(_INESSENTIAL.sub("", urljoin(self.url, link.href)))
        return targets

    @cached_property
    def institutions(self) -> frozenset[str]:
        return institutions(self.text)

    @cached_property
    def home(self) -> str:
        """The personal site that the page is part of, if its address shows one."""
        if user := re.search(r"/(?:~|%7[Ee])([^/?#]+)", self.url):
            return f"{self.site}/{user[1]}"
        return self.site if self._name.is_in_url(self.site) else ""

    @cached_property
    def of_person(self) -> bool:
        return self._name.may_be_person and speaks_of_person(self.mentions)

    @cached_property
    def capitals(self) -> int:
        """How much more often the name is written as a name than as an ordinary word."""
        balance = 0
        for mention in self.in_body[:_MOST_MENTIONS]:
            if not mention.text.islower():
                balance += bool(_MID_SENTENCE.search(mention.before(20)))
            elif not _IN_ADDRESS.match(mention.after(2)):
                balance -= 1
        return balance

    @cached_property
    def text(self) -> str:
        return plain((self.excerpt or self.document).text[:_LONGEST_TEXT])

    @cached_property
    def terms(self) -> frozenset[str]:
        """All that the page says, and what its address and its acronyms would say."""
        return terms(f"{self.text} {self.near} {self.site}") | acronyms(self.near)

    @cached_property
    def near_terms(self) -> frozenset[str]:
        return terms(f"{self.near} {plain(self.document.title)}") | acronyms(self.near)

    @cached_property
    def wording(self) -> str:
        """Its words in order, each between spaces."""
        return f" {' '.join(words(f'{self.text} {self.near}'))} "

    @cached_property
    def weights(self) -> dict[str, float]:
        """The terms by which pages are compared. Those near the name count more."""
        return term_weights("\n".join([self.text, *[self.near] * _NEAR_WEIGHT]), self._name.words)

    @cached_property
    def near(self) -> str:
        """The text around the name."""
        around = (f"{m.before(_NEAR)} {m.after(_NEAR)}" for m in self.mentions)
        return "\n".join(dict.fromkeys(around))
