"""What all types of values have in common."""

from collections.abc import Iterator, Sequence
from functools import lru_cache
from math import floor, inf, log10
from typing import NamedTuple

from l2q_crawl.answers.page_text import Field, PageText
from l2q_crawl.text.documents import Document, Paragraph
from l2q_crawl.text.words import unaccented, words

Key = tuple[str, ...]  # equal for equal values, however they are written
_MOST_WORDS, _CLEAR_FIT = 6, 0.7

_PER_POWER_OF_TEN = 0.15


class Value(NamedTuple):
    """A stretch of a page that may be a value of some type."""

    start: int
    end: int
    text: str  # as a cell would show it
    key: Key
    fit: float = 1.0  # how surely it is of the type, from 0 to 1
    tag: str = ""  # what else its form says, such as `range start`

    def overlaps(self, other: "Value") -> bool:
        return self.start < other.end and other.start < self.end


class Form(NamedTuple):
    """How a column's cells are written, as its question or its examples show."""

    unit: str = ""  # of its numbers, with any space before it
    is_bare: bool = False  # a number has no unit or currency beside it
    precision: int = 3  # of a date: 1 for its year, and 2 for its month too
    sizes: tuple[int, int] | None = None  # the powers of ten between which its examples lie
    is_unannounced: bool = False  # pages often give it with none of the question's words

    def oddness(self, key: Key) -> float:
        """From 0 to 1, how far a number is from the examples' size. A town has no 23 people."""
        size = size_of(key) if self.sizes else None
        if self.sizes is None or size is None:
            return 0.0
        beyond = max(self.sizes[0] - size, size - self.sizes[1]) - 1
        return min(max(beyond, 0) * _PER_POWER_OF_TEN, 1)


class ValueType:
    """Finds the values of one type in a page, and compares them."""

    reach = 14.0  # in words, how far a value may stand from the words that tell what it is

    def find(self, page: PageText) -> Iterator[Value]:
        raise NotImplementedError

    def under_label(self, page: PageText, field: Field, found: Sequence[Value]) -> Sequence[Value]:
        """The values of a field whose label is what was asked. `found` are those within it."""
        return found

    def key_of(self, text: str) -> Key:
        """Of a value that a user typed. It is empty if that is none of this type."""
        best = max(self.find(as_page(text)), key=lambda v: (v.fit, v.end - v.start), default=None)
        return best.key if best else ()

    def fit_of(self, text: str) -> float:
        """How surely all of this text is one value of the type."""
        found = self.find(as_page(text))
        return max((v.fit * min((v.end - v.start) / len(text) / 0.8, 1) for v in found), default=0)

    def same(self, one: Key, other: Key) -> bool:
        """Whether both may be one value, such as a date and its year."""
        return one == other


class Wording(ValueType):
    """A type whose values may be any words, so that a label tells more than their form does."""

    def under_label(self, page: PageText, field: Field, found: Sequence[Value]) -> Sequence[Value]:
        text = page.text_of(field).partition(" (")[0].rstrip(" ,;")
        is_wording = len(text.split()) <= _MOST_WORDS and not any(map(str.isdigit, text))
        is_common = text.islower() or (text.isalpha() and f" {text.lower()} " in page.text)
        if any(value.fit >= _CLEAR_FIT for value in found) or not is_wording or is_common:
            return found
        key = word_key(text)
        return [Value(field.start, field.start + len(text), text, key, 0.8)] if key else found


def size_of(key: Key) -> int | None:
    """The power of ten of a number's key, or of the start of a range."""
    digits = key[0].partition("–")[0].lstrip("-") if key else ""
    is_number = digits.replace(".", "", 1).isdecimal() and float(digits) < inf
    return floor(log10(float(digits) or 1)) if is_number else None


def as_page(text: str) -> PageText:
    return PageText(Document("", (Paragraph(text),)))


@lru_cache(5000)  # several types read the same names
def word_key(text: str) -> Key:
    found = words(unaccented(text).replace(".", ""))
    return tuple(found[1:] if found[:1] == ["the"] else found)


def holds(whole: Sequence[str], part: Sequence[str]) -> bool:
    return bool(part) and f" {' '.join(part)} " in f" {' '.join(whole)} "
