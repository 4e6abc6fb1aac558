"""What the formats share: tidy text, and paragraphs under their headings."""

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from l2q_crawl.text.documents import Cell, Document, Paragraph
from l2q_crawl.text.limits import within_limits

LIST_ITEM = re.compile(r"\s*(?:[•◦▪■●‣\ue000-\uf8ff]|(?:[-–*+]|\[\d{1,3}\]|\(?\d{1,2}[.)])\s)")

_LONGEST_HEADING = 200  # characters
_LETTER_OR_DIGIT = re.compile(r"[^\W_]")
_COLOUR_CODE = r"\x1b\[[0-9;]*m"  # whole, or its "m" would join the next word
_INVISIBLE = re.compile(_COLOUR_CODE + "|[\x00-\x08\x0e-\x1b\xad\u200b\ufeff\ufffe\ud800-\uf8ff]")
# What programs write when the author gave no title.
_NO_TITLE = re.compile(
    r"(?:untitled|document|slide|(?:powerpoint )?presentation|word document)\W*\d*|"
    r"microsoft (?:word|powerpoint) - .*|.*\.(?:docx?|pptx?|pdf|dvi|tex|indd|qxd|fm)",
    re.IGNORECASE,
)


class Block(NamedTuple):
    text: str
    is_heading: bool = False
    cells: tuple[Cell, ...] = ()
    breaks: tuple[int, ...] = ()  # only in a text that is tidy already


def tidy(text: str) -> str:
    return " ".join(_INVISIBLE.sub("", text).split())


def table_row(cells: Iterable[str]) -> Block:
    return Block(" | ".join(filter(None, map(tidy, cells))))


def assemble(stated_title: str, blocks: Iterable[Block]) -> Document:
    """A document that takes its title from its opening, if the file states none."""
    paragraphs = within_limits(_under_headings(blocks))
    title = tidy(stated_title)
    if not title or _NO_TITLE.fullmatch(title):
        opening = (paragraphs[0].heading or paragraphs[0].text) if paragraphs else ""
        title = opening if len(opening) <= _LONGEST_HEADING else ""
    return Document(title, paragraphs)


def _under_headings(blocks: Iterable[Block]) -> Iterator[Paragraph]:
    heading, unused = "", False
    for block in blocks:
        text = tidy(block.text)
        if block.is_heading and len(text) <= _LONGEST_HEADING:
            if unused:
                yield Paragraph(heading)
            heading, unused = text, bool(text)
        elif _LETTER_OR_DIGIT.search(text):
            yield Paragraph(text, heading, block.cells, breaks=block.breaks)
            unused = False
    if unused:
        yield Paragraph(heading)
