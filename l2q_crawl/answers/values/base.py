"""What all types of values have in common."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from l2q_crawl.answers.page_text import PageText
from l2q_crawl.text.documents import Document, Paragraph
from l2q_crawl.text.words import unaccented, words

Key = tuple[str, ...]  # equal for equal values, however they are written


class Value(NamedTuple):
    """A stretch of a page that may be a value of some type."""

    start: int
    end: int
    text: str  # as a cell would show it
    key: Key
    fit: float = 1.0  # how surely it is of the type, from 0 to 1
    tag: str = ""  # what else its form says, such as `range start`


class ValueType:
    """Finds the values of one type in a page, and compares them."""

    reach = 14.0  # in words, how far a value may stand from the words that tell what it is

    def find(self, page: PageText) -> Iterator[Value]:
        raise NotImplementedError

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


def as_page(text: str) -> PageText:
    return PageText(Document("", (Paragraph(text),)))


def word_key(text: str) -> Key:
    found = words(unaccented(text).replace(".", ""))
    return tuple(found[1:] if found[:1] == ["the"] else found)


def holds(whole: Sequence[str], part: Sequence[str]) -> bool:
    return bool(part) and f" {' '.join(part)} " in f" {' '.join(whole)} "
