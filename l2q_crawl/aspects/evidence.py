"""What descriptions alone say of a page: the log odds of each passage for each aspect.

There are two ways to be relevant, and the better one counts. By structure, the page's labels or a
section's heading name the aspect. By words, the passage itself says the description's words.
"""

import math
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from itertools import islice
from typing import NamedTuple

from l2q_crawl.aspects import outline
from l2q_crawl.aspects.descriptions import Descriptions, Strengths, strongest
from l2q_crawl.aspects.mentions import Mention, Mentions
from l2q_crawl.aspects.outline import Passage, Section
from l2q_crawl.aspects.sites import SiteMemory, text_hash
from l2q_crawl.text.documents import Document, Origin, has_only_links
from l2q_crawl.text.language import Language

# How much of its strength a label passes on to a page or a section.
OWN_LABEL = 0.9  # the page's title, first heading, name in its address, or the words of its link
FOLDER = 0.7
LINK_HEADING = 0.7
LINKING_PAGE = 0.6
EARLIER_HEADING = 0.75
HOME = 0.85  # a home page opens as if under the heading "About"

# Log odds by structure.
STRUCTURE_BIAS = -3.0
SUBJECT, OTHER_SUBJECT = 6.0, -2.5
HEADING = 4.5
SUPPORT = 0.5  # for the description's words in the passage

# Log odds by words.
WORDS_BIAS = -3.1
DENSITY, LEAD_DENSITY = 1.3, 2.0
COVERAGE = 4.0  # for saying all of the description's words, and not one many times
NAMED, OTHER_NAMED = 2.0, -3.0
LONG_PAGE = -0.7  # times the log of its length, as a long page says any word somewhere
OWN_SITE, HEADED = -4.5, -1.0  # its author would have named the aspect
INTRODUCES = 2.5  # for the description's words in a passage that says who the entity is
_EVEN, _FAINT = 0.085, 0.3  # the unit of density, and the units from which it begins to count
_DILUTION = 0.6  # the power of a text's length by which its match is divided

# Lengths in words.
_SHORT_TEXT, _SHORT_PAGE = 8, 100  # a shorter one is no surer for it
_SMALL_SECTION = 25  # at which its heading's strength is squared
_OPENING = 24
_LONGEST_NAME = 3  # a longer label does not recur on other sites

_LONGEST_MENU = 20  # links that are read


class Odds(NamedTuple):
    by_structure: float
    by_words: float


@dataclass(frozen=True, slots=True)
class Evidence:
    key: int  # tells the page from the entity's others
    subject: Strengths  # what the page is about as a whole
    names: set[str]  # the stems of its short labels; "/" for a home page
    title_parts: list[str]  # some may be the site's and not its own
    passages: list[tuple[Passage, list[Odds]]]


@dataclass(frozen=True, slots=True)
class EvidenceReader:
    """For one entity. `words` cuts a text into words, without the entity's name."""

    descriptions: Descriptions
    language: Language
    words: Callable[[str], list[str]]
    site: SiteMemory
    mentions: Mentions

    def read(self, document: Document) -> Evidence:
        origin, parts = document.origin, outline.title_parts(document.title)
        key, steps = text_hash(origin.url or document.text), outline.address_steps(origin.url)
        is_home = bool(origin.url) and not steps
        is_own = origin.own_site or is_home or self._looks_like_own_site(document)
        titles = [part for part in parts if not (is_own and self.site.recurs(part, key))]
        labels = [*titles, origin.link_text, *steps[-1:]]
        sections = self._sections(document)
        # A home page's labels name the whole site.
        subject = {} if is_home else self._subject(origin, [*labels, _top(sections)], steps[:-1])
        length = sum(section.length for section in sections)
        prior = WORDS_BIAS + LONG_PAGE * math.log(max(length / _SHORT_PAGE, 1))
        prior += OWN_SITE * is_own
        passages, before, is_divided = [], 0, len({s.headings.nearest for s in sections} - {""}) > 1
        for section in sections:
            heading = self._heading(section, opens_home=is_home and before < _OPENING)
            doubt = 1 + _SMALL_SECTION / max(section.length, 1)
            here = prior + HEADED * bool(is_divided and self.words(section.headings.nearest))
            for passage in section.passages:
                mention = Mention.NONE if is_own else self._mention(document, passage)
                # Where another's page names the entity, the rest of that page does not matter.
                start = WORDS_BIAS if mention else here
                odds = self._odds(passage, subject, heading, doubt, start, mention)
                passages.append((passage, odds))
            before += section.length
        names = {"/"} if is_home else self._names(labels)
        return Evidence(key, subject, names, parts, passages)

    def _mention(self, document: Document, passage: Passage) -> Mention:
        return max(self.mentions.within(document.paragraphs[n].text) for n in passage.paragraphs)

    def _sections(self, document: Document) -> list[Section]:
        if has_only_links(document):
            return []
        placed = outline.under_headings(document.paragraphs, self._is_sought)
        return outline.sections_of(placed, self.words, self.language)

    def _is_sought(self, label: str) -> bool:
        return max(self._named(1, label).values(), default=0) == 1

    def _looks_like_own_site(self, document: Document) -> bool:
        """Whether a search result's site has the entity's name, and an aspect in its menu."""
        if all(map(self.words, outline.title_parts(document.title))):
            return False
        menu = islice((link.text for link in document.links if link.in_menu), _LONGEST_MENU)
        return any(map(self._is_sought, menu))

    def _subject(self, origin: Origin, labels: list[str], folders: list[str]) -> Strengths:
        """The page's own labels are one witness, and each place that it stands in is another."""
        witnesses = [self._named(OWN_LABEL, *labels), self._named(FOLDER, *folders)]
        if (around := self.site.subject_around(origin)) is not None:
            witnesses.append(self._named(LINK_HEADING, origin.link_heading))
            witnesses.append(strongest([around], LINKING_PAGE))
        found = {
            aspect: 1 - math.prod(1 - witness.get(aspect, 0) for witness in witnesses)
            for aspect in strongest(witnesses)
        }
        best = max(found.values(), default=0)
        return {aspect: s * s / best for aspect, s in found.items() if s}

    def _heading(self, section: Section, opens_home: bool) -> Strengths:
        implied = self._named(HOME, "about") if opens_home else {}
        *certain, earlier = section.headings
        return strongest([self._named(1, *certain), self._named(EARLIER_HEADING, earlier), implied])

    def _odds(
        self,
        passage: Passage,
        subject: Strengths,
        heading: Strengths,
        doubt: float,
        prior: float,
        mention: Mention,
    ) -> list[Odds]:
        named = strongest([subject, heading])
        best_subject, best_named = (max(s.values(), default=0) for s in (subject, named))
        lead, found = Counter(passage.lead), []
        for aspect in self.descriptions.terms:
            density = self._density(aspect, passage.stems, passage.length)
            page, either = subject.get(aspect, 0), named.get(aspect, 0)
            # A heading often repeats the page's label, so the two do not add up.
            by_structure = max(SUBJECT * page, HEADING * heading.get(aspect, 0) ** doubt)
            by_structure += STRUCTURE_BIAS + OTHER_SUBJECT * (best_subject - page)
            by_words = prior + NAMED * either + OTHER_NAMED * (best_named - either)
            if density:
                by_structure += SUPPORT * math.log1p(density)
                by_words += DENSITY * math.log1p(density / _FAINT)
                by_words += INTRODUCES * (mention is Mention.INTRODUCTION)
                by_words += COVERAGE * self.descriptions.coverage(aspect, passage.stems)
                by_words += LEAD_DENSITY * math.log1p(self._density(aspect, lead, outline.LEAD))
            found.append(Odds(by_structure, by_words))
        return found

    def _density(self, aspect: str, stems: Counter[str], length: int) -> float:
        diluted = math.pow(max(length, _SHORT_TEXT), _DILUTION)
        return self.descriptions.match(aspect, stems) / diluted / _EVEN

    def _named(self, share: float, *labels: str) -> Strengths:
        said = (tuple(self.words(label)) for label in labels if label)
        return strongest(map(self.descriptions.named_by, said), share)

    def _names(self, labels: list[str]) -> set[str]:
        short = [words for words in map(self.words, labels) if len(words) <= _LONGEST_NAME]
        plain = {word for words in short for word in words} - self.language.stop_words
        return set(self.language.stems([word for word in plain if word.isalpha()]))


def _top(sections: list[Section]) -> str:
    """The heading with which the page begins, if it does."""
    for section in sections:
        nearest, above, outer, _ = section.headings
        if (top := outer or above or nearest) or section.length >= _SHORT_TEXT:
            return top
    return ""
