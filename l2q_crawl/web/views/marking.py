"""A document with some of its words marked: those of a quote, or of a query."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from l2q_crawl.text.documents import Document
from l2q_crawl.text.words import WORD_PATTERN, plain_words, unspaced

Span = tuple[int, int]  # start and end, in characters


@dataclass(frozen=True, slots=True)
class MarkedLine:
    text: str
    is_heading: bool = False
    marks: Sequence[Span] = ()


def lines_of(document: Document) -> list[MarkedLine]:
    lines = [MarkedLine(document.title, True)] if document.title else []
    heading = document.title
    for paragraph in document.paragraphs:
        if paragraph.heading and paragraph.heading != heading:
            lines.append(MarkedLine(heading := paragraph.heading, True))
        lines.append(MarkedLine(paragraph.in_lines))
    return lines


def with_quote(lines: Sequence[MarkedLine], quote: str) -> list[MarkedLine]:
    """White space does not count, and a quote may run over several lines."""
    wanted = unspaced(quote)
    # A quote that runs over lines passes by their headings, unless it is from one.
    for headings in (False, True):
        texts = [unspaced(line.text) if headings or not line.is_heading else "" for line in lines]
        if wanted and (start := _find(texts, wanted)) >= 0:
            return list(_marked(lines, texts, start, start + len(wanted)))
    return list(lines)


def with_words(lines: Sequence[MarkedLine], query: str) -> list[MarkedLine]:
    wanted = set(plain_words(query))

    def marks(text: str) -> list[Span]:
        found = WORD_PATTERN.finditer(text)
        return [word.span() for word in found if wanted.intersection(plain_words(word[0]))]

    return (
        [MarkedLine(n.text, n.is_heading, marks(n.text)) for n in lines] if wanted else list(lines)
    )


def _find(texts: Sequence[str], wanted: str) -> int:
    """A line that is just the quote comes before a longer one that holds it."""
    if wanted in texts:
        return sum(map(len, texts[: texts.index(wanted)]))
    return "".join(texts).find(wanted)


def _marked(
    lines: Sequence[MarkedLine], texts: Sequence[str], start: int, end: int
) -> Iterator[MarkedLine]:
    for line, text in zip(lines, texts, strict=True):
        first, last = max(start, 0), min(end, len(text))
        if first < last:
            places = [place for place, letter in enumerate(line.text) if not letter.isspace()]
            yield MarkedLine(line.text, line.is_heading, [(places[first], places[last - 1] + 1)])
        else:
            yield line
        start, end = start - len(text), end - len(text)
