"""A page as the relevance model reads it: its labels, and its sections cut into passages."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple
from urllib.parse import unquote

from l2q_crawl.text.documents import Paragraph
from l2q_crawl.text.language import Language

PASSAGE = 200  # words, after which a passage ends with its paragraph
LEAD = 12  # words
_LONGEST_LINE_HEADING, _LONGEST_FIELDS = 40, 200  # characters
_MOST_TITLE_PARTS = 3  # more are a list, such as a product's features
_TITLE_BREAK = re.compile(r"\s[-\u2013—·•»/]+\s|[|\uff5c]|::")
_PATH = re.compile(r"(?:[^:/?#]+://[^/?#]*)?([^?#]*)\??([^#]*)")
_FILE_ENDING = re.compile(r"(?:(?<![^/])(?:index|default|home))?(?:\.\w{2,5})?/?$", re.IGNORECASE)
_WORD_BREAK = re.compile(r"(?<=[a-z])(?=[A-Z])|(?<=[A-Za-z])(?=\d)|(?<=\d)(?=[A-Z])")
_NO_HEADING = re.compile(r"[\d@,]|[.!?。]$|:.")
_FIELD_NAME = re.compile(r"(^[^\d.,:\uff1a]{2,25}|\b\w+)(?::\s|\uff1a)")
_DIGITS = str.maketrans("123456789", "000000000")


class Headings(NamedTuple):
    nearest: str
    above: str  # the marked heading above a line or a field's name
    outer: str  # the one above the marked heading
    earlier: str  # one with headings under it, whose part may or may not have ended


class Placed(NamedTuple):
    """A paragraph with what it stands under."""

    number: int
    text: str
    headings: Headings


@dataclass(slots=True)
class Passage:
    """Some paragraphs in a row. Its words are stems, without stop words."""

    paragraphs: dict[int, list[str]] = field(default_factory=dict)  # by number on the page
    stems: Counter[str] = field(default_factory=Counter)
    length: int = 0
    lead: list[str] = field(default_factory=list)  # its first words
    features: set[str] = field(default_factory=set)  # with its stop words and paragraphs' shapes

    def add(self, paragraph: Placed, words: list[str], language: Language) -> None:
        stop_words = language.stop_words
        plain = [w if w.isalpha() else w.translate(_DIGITS) for w in words if w not in stop_words]
        stems = self.paragraphs[paragraph.number] = language.stems(plain)
        self.stems.update(stems)
        self.length += len(stems)
        self.lead += stems[: LEAD - len(self.lead)]
        self.features.update(stems, stop_words.intersection(words), _shape(paragraph.text))


@dataclass(slots=True)
class Section:
    """The text under one heading."""

    headings: Headings
    passages: list[Passage] = field(default_factory=list)

    @property
    def length(self) -> int:
        return sum(passage.length for passage in self.passages)


def title_parts(title: str) -> list[str]:
    """A title is often the page's name and the site's, in either order."""
    parts = [part.strip() for part in _TITLE_BREAK.split(title) if part.strip()]
    return parts if len(parts) <= _MOST_TITLE_PARTS else [parts[0], " ".join(parts[1:])]


def address_steps(url: str) -> list[str]:
    """The folders and the name of a page, as text. A site's home page has none."""
    path, query = _PATH.findall(url)[0]
    steps = [step for step in _FILE_ENDING.sub("", unquote(path), 1).split("/") if step]
    if steps and steps[0].startswith("~"):
        del steps[0]
    if query:
        steps[-1:] = [" ".join([*steps[-1:], *(p.rpartition("=")[2] for p in query.split("&"))])]
    return [_WORD_BREAK.sub(" ", step) for step in steps]


def under_headings(
    paragraphs: Sequence[Paragraph], is_sought: Callable[[str], object]
) -> Iterator[Placed]:
    """The paragraphs, with the headings that markup leaves out.

    Readers give a heading with nothing under it but further headings as a paragraph. A heading
    that is only bold, or comes from a file without markup, is a short line before a longer one.
    The name of a field, as in "Phone: 555 0100", heads its own paragraph if it `is_sought`.
    """
    earlier = outer = line = marked = ""
    for number, paragraph in enumerate(paragraphs):
        text = paragraph.text
        following = paragraphs[min(number + 1, len(paragraphs) - 1)]
        if paragraph.heading != marked:
            outer, marked, line = "" if marked else outer, paragraph.heading, ""
        if not marked and following.heading and len(text) <= 2 * _LONGEST_LINE_HEADING:
            if len(_TITLE_BREAK.findall(text)) > 1:
                continue  # a menu
            earlier = outer = text
        elif following.heading == marked and _is_line_heading(text, following.text):
            line = text
        fields = _FIELD_NAME.findall(text) if len(text) <= _LONGEST_FIELDS else ()
        if name := next(filter(is_sought, fields), ""):
            yield Placed(number, text, Headings(name, line or marked, outer, earlier))
        else:
            yield Placed(
                number, text, Headings(line or marked, marked if line else "", outer, earlier)
            )


def sections_of(
    paragraphs: Iterable[Placed], words: Callable[[str], list[str]], language: Language
) -> list[Section]:
    sections: list[Section] = []
    for placed in paragraphs:
        if not sections or sections[-1].headings != placed.headings:
            sections.append(Section(placed.headings))
        passages = sections[-1].passages
        if not passages or passages[-1].length >= PASSAGE:
            passages.append(Passage())
        passages[-1].add(placed, words(placed.text), language)
    return sections


def _is_line_heading(text: str, following: str) -> bool:
    introduces = text.endswith(":") or len(following) > _LONGEST_LINE_HEADING
    return introduces and len(text) <= _LONGEST_LINE_HEADING and not _NO_HEADING.search(text)


def _shape(text: str) -> tuple[str, ...]:
    """What tells prose from a name, a date or a citation, whatever its words."""
    words = text.split()
    size, count = len(words).bit_length(), max(len(words), 1)
    capitals = 4 * sum(map(str.istitle, words)) // count
    commas = min(10 * text.count(",") // count, 3)
    return f"#{size}", f"#capitals {capitals} {size // 2}", f"#commas {commas} {text[-1:] == '.'}"
