"""What parsing markup gives: lines of text, and the elements that they stood in."""

from __future__ import annotations

from dataclasses import dataclass

from l2q_crawl.text.documents import Cell


@dataclass(slots=True)
class Region:
    """An element that looks like a site's chrome: navigation, a footer, a banner."""

    parent: Region | None
    certain: bool  # False if it is marked in a way that content sometimes is too
    is_form: bool = False
    prose: int = 0  # characters outside links
    holds_main: bool = False
    holds_title: bool = False
    holds_contact: bool = False
    sells: bool = False  # a form that puts something in a cart


@dataclass(slots=True, eq=False)
class Box:
    """A block element."""

    parent: Box | None
    tag: str


@dataclass(slots=True)
class Line:
    """The text between two breaks."""

    text: str
    prose: int  # characters outside links, not counting separators
    links: int = 0
    level: int = 0  # of the heading that it is; 0 for other text
    contact: bool = False
    region: Region | None = None
    continues: bool = False  # only a line break parts it from the line before
    box: Box | None = None
    cells: tuple[Cell, ...] = ()
    in_caption: bool = False
    main: bool = True
    breaks: tuple[int, ...] = ()  # where the lines begin that were joined to it

    def extend(self, other: Line, separator: str) -> None:
        start = len(self.text) + len(separator)
        self.breaks += (start, *(start + place for place in other.breaks))
        self.text += separator + other.text
        self.prose += other.prose
        self.links += other.links
        self.contact |= other.contact
        self.cells += other.cells
