"""The titles of works, such as papers, books and courses, and their venues and disciplines."""

from collections.abc import Iterator
from itertools import groupby

import regex

from l2q_crawl.answers.lexicon import heads
from l2q_crawl.answers.page_text import PageText
from l2q_crawl.answers.values.base import Key, Value, ValueType, Wording, word_key
from l2q_crawl.answers.values.periods import PERIOD
from l2q_crawl.text.language import ENGLISH

CITED = "cited"
_QUOTED = regex.compile(r"(?:[\"“]|``)(\p{Lu}[^\"“”]{10,250}?)[,.]?(?:[\"”]|'')")
_CAPITALISED = r"\p{Lu}[\p{L}'’-]*"
_NAMED = rf"{_CAPITALISED}(?::?(?: (?:of|and|the|to|in|on|for|with|an?|&)){{0,2}} {_CAPITALISED})*"
_ANNOUNCED = regex.compile(
    rf"\b(?:(?:text)?book|novel|memoir|course|class|titled|entitled),? (?:on )?({_NAMED})"
)
_CODED = regex.compile(
    rf"\b(?!ISBN|ISSN)\p{{Lu}}{{2,6}} ?-?(?!(?:19|20)\d\d)\d{{3,4}}\p{{Lu}}?(?:/\w+)?"
    rf"[:, –—-]+{_NAMED}"
)
_PARTICLE = r"(?:(?:van|von|de[nlr]?|d[aiu]|l[ae]) )*"
_WORD = rf"{_PARTICLE}\p{{Lu}}[\p{{L}}'’-]+"
_INITIALS = r"\p{Lu}\.(?:[ -]?\p{Lu}\.)*"
_FAMILY = rf"{_WORD}(?:[,.:]| (?:and|&) \p{{Lu}}\S+ \p{{Lu}})"
_AUTHOR = (
    rf"(?:{_INITIALS} ?{_WORD}(?: {_WORD}(?=[,.]| and))?|{_WORD},? {_INITIALS}(?! ?{_FAMILY})"
    rf"|{_WORD} \p{{Lu}}{{1,3}}\b(?!\. {_FAMILY})"
    rf"|{_WORD},?(?: {_INITIALS})? {_WORD}(?: {_WORD}| {_INITIALS})??)[*†]?"
    r"(?=[,;.:]| and | & | \(| et al|\n|(?<=\.) )"
)
_AUTHORS = regex.compile(
    rf"[\W\d]*+(?>{_AUTHOR})(?:(?:[,;]?\s(?:and|&)\s|[,;]\s)(?>{_AUTHOR}))*+(?:,? et al)?"
    r"(?:[,.]? \(?(?:[Ee]ds?\.?|(?:19|20)\d\d[a-z]?)\)?)*[\s,.:]+"
)
# A title ends at a stop, or at a comma before a name such as its journal's.
_UP_TO_END = regex.compile(
    r"\p{Lu}.{10,250}?(?:\?|(?=(?<!\b\p{Lu}|vs)\.(?:\s|$)|, [\p{Lu}\d]"
    r"|,? [(\[]|,? with \p{Lu}\S+ \p{Lu}\S+[,;.]|\n|$))"
)
_VENUE = regex.compile(rf"(?:(?:Proc|Int|Trans|J)\. )*{_NAMED}")
_PLAIN = r"(?!University|College|Institute|School|Ph\.?D|[BM]\.)\p{Lu}[\p{L}-]+"
_COMMON = r"(?!(?:at|from|and|with|in|of|the|an?|for|on|under|by|to|as|which|both)\b)\p{Ll}{3,}"
_DISCIPLINE = regex.compile(
    rf"(?<= (?:in|of|for|studie[ds]|studying) )"
    rf"(?:{_PLAIN}(?: (?:and |& )?{_PLAIN}){{0,5}}(?! ?[\w'’]*(?:\d|Univ))\b"
    rf"|(?<= (?:in|studie[ds]|studying) ){_COMMON}(?: {_COMMON}){{0,2}}(?=[,.]| (?:at|from|in) ))"
)
_LONGEST_ENTRY = 700  # characters
_FEWEST_WORDS = 3


class Title(ValueType):
    """A title is in quotation marks, announced, numbered as a course is, or part of a citation."""

    reach = 25.0

    def find(self, page: PageText) -> Iterator[Value]:
        text = page.text
        for found in _CODED.finditer(text):
            yield _value(text, found.span(), 1.0, "coded")
        for found in _ANNOUNCED.finditer(text):
            if " " in found[1]:
                yield _value(text, found.span(1), 0.9, "announced")
        for number, group in groupby(page.statements, key=lambda statement: statement.paragraph):
            statements = list(group)
            if number is not None:
                yield from self._in_paragraph(text, statements[0].start, statements[-1].end)

    def key_of(self, text: str) -> Key:
        return word_key(text)

    def _in_paragraph(self, text: str, start: int, end: int) -> Iterator[Value]:
        is_entry = end - start <= _LONGEST_ENTRY and bool(PERIOD.search(text, start, end))
        authors = _AUTHORS.match(text, start, end) if is_entry else None
        if quoted := list(_QUOTED.finditer(text, start, end)):
            for found in quoted:
                is_cited = is_entry and found.start() <= (authors.end() if authors else start) + 5
                if is_cited or _is_capitalised(found[1]):
                    yield _value(text, found.span(1), 1.0, CITED if is_cited else "quoted")
            return
        after = _UP_TO_END.match(text, authors.end(), end) if authors else None
        if after and _is_title(after[0]):
            yield _value(text, after.span(), 1.0, CITED)
        elif is_entry and (first := _UP_TO_END.match(text, start, end)) and _is_title(first[0]):
            authors = _AUTHORS.match(text, first.end(), end)
            if authors and regex.search(r", | and |\p{Lu}\.", authors[0].strip(" ,.")):
                yield _value(text, first.span(), 0.9, CITED)


class Venue(ValueType):
    """The name of a journal, a conference or a publisher."""

    def find(self, page: PageText) -> Iterator[Value]:
        for found in _VENUE.finditer(page.text):
            start = found.start() + 3 * found[0].startswith("In ")
            if " " in page.text[start : found.end()] and _is_venue(found[0]):
                yield _value(page.text, (start, found.end()), 1.0, "")


class Discipline(Wording):
    """What a degree or a post is in or of, as in "MSc in Logic"."""

    reach = 4.0

    def find(self, page: PageText) -> Iterator[Value]:
        for found in _DISCIPLINE.finditer(page.text):
            if not PERIOD.match(page.text, found.start()):
                yield _value(page.text, found.span(), 0.8, "")


def _value(text: str, span: tuple[int, int], fit: float, tag: str) -> Value:
    start, end = span
    title = " ".join(text[start:end].split()).rstrip(",")
    return Value(start, end, title, word_key(title), fit, tag)


def _is_venue(text: str) -> bool:
    return not heads("venue").isdisjoint(word_key(text))


def _is_title(text: str) -> bool:
    """A list of authors is none, nor is the name of a journal or a university."""
    key = word_key(text)
    is_name = len(key) < 9 and (_is_venue(text) or not heads("school").isdisjoint(key))
    is_name |= key[:1] == ("in",) and _is_venue(text)
    return len(key) >= _FEWEST_WORDS and not is_name and not _AUTHORS.fullmatch(f"{text}.")


def _is_capitalised(text: str) -> bool:
    words = [word for word in text.split() if word.lower() not in ENGLISH.stop_words]
    return len(words) > 1 and all(not word[0].islower() for word in words)
