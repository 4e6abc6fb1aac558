"""A page's text, whatever format it came in."""

import re
from dataclasses import dataclass, field
from itertools import groupby, pairwise
from typing import NamedTuple

ONLY_LINKS = "({} links)"  # stands for the text of a page that has none
_ONLY_LINKS = re.compile(r"\(\d+ links\)")
_NARROWEST = 30  # characters; a shorter line was ended on purpose, as in a list without bullets


class Cell(NamedTuple):
    """A value with what it is the value of: a table's cell, or what follows a label.

    Parameters
    ----------
    value : str
        Its text.
    row : str, default=""
        The header of its row, its label, or the name of its record.
    column : str, default=""
        The header of its column, or the name of its property.
    """

    value: str
    row: str = ""
    column: str = ""


@dataclass(frozen=True, slots=True)
class Paragraph:
    """A block of a page's text.

    Parameters
    ----------
    text : str
        The text, without markup.
    heading : str, default=""
        The nearest heading above it.
    cells : tuple of Cell, default=()
        The values in it that have a header or a label.
    main : bool, default=True
        Whether it is part of the page's main content, unlike a footer's address.
    breaks : tuple of int, default=()
        The places in its text at which the page begins a new line.
    """

    text: str
    heading: str = ""
    cells: tuple[Cell, ...] = field(default=(), compare=False, repr=False)
    main: bool = field(default=True, compare=False, repr=False)
    breaks: tuple[int, ...] = field(default=(), compare=False, repr=False)

    @property
    def in_lines(self) -> str:
        """Its text with a line feed at each break, except where prose was wrapped by hand."""
        text = self.text
        for start, end in pairwise((0, *self.breaks)):
            if text[end - 1 : end] == " " and not runs_on(text[start : end - 1], text[end:]):
                text = f"{text[: end - 1]}\n{text[end:]}"
        return text


def runs_on(above: str, line: str) -> bool:
    """Whether a line goes on with the sentence of the line above it."""
    return line[:1].islower() and len(above) >= _NARROWEST


class Link(NamedTuple):
    """A link on a page.

    Parameters
    ----------
    href : str
        Its address as the page has it, which may be relative to the page's own.
    text : str, default=""
        Its words.
    heading : str, default=""
        The nearest heading above it.
    in_menu : bool, default=False
        Whether it stands in the site's navigation, and not in the page's own text.
    """

    href: str
    text: str = ""
    heading: str = ""
    in_menu: bool = False


class Origin(NamedTuple):
    """Where a page is, and how a harvest came to it.

    Parameters
    ----------
    url : str, default=""
        Its address, after redirects.
    link_text, link_heading : str, default=""
        The words of the link that was followed to it, and the heading above that link.
    source_aspects : frozenset of str
        The aspects of the page with that link.
    own_site : bool, default=False
        Whether it was followed as a page of the entity's own site.
    """

    url: str = ""
    link_text: str = ""
    link_heading: str = ""
    source_aspects: frozenset[str] = frozenset()
    own_site: bool = False


@dataclass(frozen=True, slots=True)
class Document:
    """The text of a page or a file, whatever format it came in.

    Parameters
    ----------
    title : str
        Its title, which may be empty.
    paragraphs : tuple of Paragraph
        Its paragraphs, in reading order.
    links : tuple of Link, default=()
        Its links, those of its menus too.
    origin : Origin, optional
        In a harvest, where the page is and what led to it.
    metadata : tuple of Cell, default=()
        What its `meta` tags and JSON-LD state.
    """

    title: str
    paragraphs: tuple[Paragraph, ...]
    links: tuple[Link, ...] = field(default=(), compare=False, repr=False)
    origin: Origin = field(default=Origin(), compare=False, repr=False)
    metadata: tuple[Cell, ...] = field(default=(), compare=False, repr=False)

    def blocks(self) -> list[str]:
        """The title, then each heading followed by its paragraphs."""
        blocks = [self.title]
        for heading, section in groupby(self.paragraphs, key=lambda p: p.heading):
            blocks += [heading, *(paragraph.text for paragraph in section)]
        return [block for block in blocks if block]

    @property
    def text(self) -> str:
        """The title, headings and paragraphs as one string, each on its own line."""
        return "\n".join(self.blocks())


def has_only_links(document: Document) -> bool:
    """Whether a page has no text but the count of its links, as a sitemap does."""
    paragraphs = document.paragraphs
    return len(paragraphs) == 1 and bool(_ONLY_LINKS.fullmatch(paragraphs[0].text))
