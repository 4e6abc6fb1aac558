"""Cutting markup into lines of text, each with what is known of where it stood."""

import re
from collections.abc import Mapping
from typing import NamedTuple
from urllib.parse import unquote

from lxml import etree

from l2q_crawl.text.documents import Cell, Link
from l2q_crawl.text.html_inline import LABEL_TAGS, Element, Spacing, is_raised, protected_address
from l2q_crawl.text.html_links import LinkCollector
from l2q_crawl.text.html_model import Box, Line, Region
from l2q_crawl.text.html_roles import BLOCK_TAGS, HEADING_LEVELS, Role, is_buy_label, role_of, sells
from l2q_crawl.text.html_streams import with_streamed_blocks
from l2q_crawl.text.html_tables import Table
from l2q_crawl.text.limits import DEEPEST_NESTING, MOST_PARAGRAPHS, Refusal, Unreadable, check_size
from l2q_crawl.text.superscripts import (
    CONTEXT,
    levelled,
    with_formulas_on_one_line,
    with_raised_digits_levelled,
)

_LONGEST_NOTICE = 400  # characters
_SHORTEST_BESIDE_NOTICE = 80
_LONGEST_LABEL = 100
_LONGEST_RAISED = 40
_LABELLED = re.compile(
    r"([^\W\d_][^\s:：,]{0,24}(?: [^\s:：,]{1,24}){0,3}) ?(?:: |：|:$)(.{0,200})"
)
_ASKS_FOR_SCRIPTS = re.compile(
    r"^(?=.*(?:java ?script|\bjs\b|scripts\b|your browser|flash player|\bframes\b))"
    r".*(?:abled?\b|enabl|a[ck]tiv(?!it)|browser|habilit|install|\bneed|requi|support(?:ed)?\b|"
    r"\bturn|without|включ|启用|有効)",
    re.IGNORECASE,
)
_ADVICE = re.compile(
    r"script|browser|frames|\b(?:js|you|your|please|site|website)\b", re.IGNORECASE
)
_SENTENCE_BREAK = re.compile(r"(?<=[.!?]) ")
_NOFRAMES = re.compile(r"<(/?)(?:noframes|NOFRAMES|NoFrames)\b")
_ISOTOPE = re.compile(r"(?:[CFHINOPSU]|He|Li)\b(?! ?[a-z]*[A-Z][a-z]|\.)")
# An enum is slow to ask, and these are needed for every element.
_HIDDEN, _LINK, _CONTACT = Role.HIDDEN, Role.LINK, Role.CONTACT
_TABLE_TAGS = frozenset("table tbody td tfoot th thead tr".split())
_STRUCK_TAGS = frozenset("del s strike".split())
_NOTED_TAGS = frozenset("a b form input meta noscript strong".split())
_EMAIL = re.compile(r"\w@[\w-]+\.\w")
_SEPARATORS = " \t\r\n\xa0|·•/[]-–—»>*"
_BLANK_LINE = re.compile(r"\n\s*\n")
_INVISIBLE_CHARACTERS = re.compile("[\x00-\x08\xad\u200b\ufeff]")


class Markup(NamedTuple):
    """What one pass over a page's markup finds."""

    title: str
    lines: list[Line]  # the visible ones
    links: list[Link]
    boxes: list[Box]  # in the order in which they open
    meta: list[tuple[str, str]]  # names and values
    properties: list[Cell]  # of microdata's `meta` tags
    scripts: list[tuple[str, str]]  # types and texts


def read_lines(markup: str) -> Markup:
    """Parse the markup as a stream of events, so that any depth is harmless."""
    collector = _Collector("email-protection" in markup or "data-cfemail" in markup)
    parser = etree.HTMLParser(target=collector, encoding="utf-8", huge_tree=True)
    # As bytes, because lxml refuses a string that declares an encoding.
    # The parser would give the markup in a `noframes` as text.
    markup = _NOFRAMES.sub(r"<\1noscript", _with_comments_closed(markup))
    markup = with_formulas_on_one_line(markup)
    parser.feed(with_streamed_blocks(markup.encode(errors="replace")))
    parser.close()
    return Markup(
        collector.title,
        collector.lines,
        list(collector.anchors.links.values()),
        collector.boxes,
        collector.meta,
        collector.properties,
        [(kind, "".join(parts)) for kind, parts in collector.scripts],
    )


def _with_comments_closed(markup: str) -> str:
    """End an unclosed comment at the next `>`, as early browsers did, or it eats the page."""
    head, last_close, tail = markup.rpartition("-->")
    return head + last_close + tail.replace("<!--", "<!") if "<!--" in tail else markup


def _tidy(parts: list[str]) -> str:
    text = " ".join("".join(parts).split())
    return text if text.isprintable() else " ".join(_INVISIBLE_CHARACTERS.sub("", text).split())


class _Collector:
    """An lxml parser target."""

    def __init__(self, has_encoded_addresses: bool) -> None:
        self._has_encoded_addresses = has_encoded_addresses
        self.title = ""
        self.lines: list[Line] = []
        self.anchors = LinkCollector()
        self.boxes: list[Box] = []
        self.meta: list[tuple[str, str]] = []
        self.properties: list[Cell] = []
        self.scripts: list[tuple[str, list[str]]] = []
        # For each open element, its role, the heading level outside it, and its attributes.
        self._open: list[tuple[Role | None, int, Mapping[str, str]]] = []
        self._box: Box | None = None
        self._spacing = Spacing()
        self._hidden_depth = 0
        self._link_depth = 0
        self._contact_depth = 0
        self._caption_depth = 0
        self._pre_depth = 0
        self._level = 0
        self._region: Region | None = None
        self._tables: list[Table] = []
        self._hidden_parts: list[str] | None = None  # of a title, a script or a style sheet
        self._term = ""  # the latest of a definition list
        self._mailto = ""
        # The line being read.
        self._parts: list[str] = []
        self._prose = 0
        self._links = 0
        self._in_new_link = False
        self._contact = False
        self._continues = False
        self._noscript_from: int | None = None  # a number of parts
        self._raised_from: int | None = None
        self._raised_link = False
        self._raised_depth = 0  # the number of elements around the raised one
        self._starts_bold = False
        self._raised = ""  # the text of a `sup` that followed no word
        # Since the last text, the inline element that ended and the one that then started.
        self._ended: Element | None = None
        self._started: Element | None = None

    def start(self, tag: str, attributes: Mapping[str, str]) -> None:
        if len(self._open) + self._hidden_depth >= DEEPEST_NESTING:
            raise Unreadable(Refusal.TOO_DEEP, f"it nests more than {DEEPEST_NESTING:,} elements")
        attributes = attributes or {}  # lxml's empty mapping is slow to ask
        address = self._has_encoded_addresses and protected_address(attributes)
        if address and tag == "a":
            attributes = {**attributes, "href": f"mailto:{address}"}
        if tag in ("a", "img", "html", "base"):
            self.anchors.start(tag, attributes, bool(self._hidden_depth or self._region))
        if self._hidden_depth:
            self._hidden_depth += 1
            return
        role = role_of(tag, attributes)
        # An accordion's heading is often a button.
        if role is _HIDDEN or (tag == "button" and not self._level):
            self._hidden_depth = 1
            self._start_hidden(tag, attributes)
            return
        if address and "data-cfemail" in attributes:  # its own text is a placeholder
            self.data(address)
            self._hidden_depth = 1
            return
        self._open.append((role, self._level, attributes))
        if tag == "br":
            self._break_line()
        elif tag in BLOCK_TAGS:
            self._start_block(tag, attributes)
        elif self._ended and tag in LABEL_TAGS:
            self._started = self._started or (tag, attributes)
        if role is not None:
            self._enter(role, tag, attributes)
        if tag in _NOTED_TAGS:
            self._note(tag, attributes)
        elif attributes and (data := attributes.get("data-page") or attributes.get("props")):
            self.scripts.append(("application/json", [data]))  # of Inertia and of Astro
        elif tag == "sup" or (tag == "span" and attributes and is_raised(attributes)):
            if self._raised_from is None:
                self._raised_from, self._raised_link = len(self._parts), False
                self._raised_depth = len(self._open) - 1
            self._ended = self._started = None

    def end(self, tag: str) -> None:
        if tag == "a":
            self.anchors.end()
        if self._hidden_depth:
            self._hidden_depth -= 1
            if self._hidden_parts is not None and tag == "title":
                self.title = _tidy(self._hidden_parts)
            self._hidden_parts = None
            return
        role, outer_level, attributes = self._open.pop()
        if tag in BLOCK_TAGS:
            self._end_block(tag)
        elif self._raised_from is not None and len(self._open) == self._raised_depth:
            self._end_raised()
        elif tag in LABEL_TAGS:
            if self._parts and not self._started:
                self._ended = tag, attributes
            if self._starts_bold and tag in ("b", "strong") and self._tables:
                self._tables[-1].note_bold(_tidy(self._parts))
                self._starts_bold = False
        elif tag in _STRUCK_TAGS:  # an old price must not run into the new one
            self._parts += " " * any(part[-1:].isdigit() for part in self._parts[-1:])
        elif tag == "noscript":
            self._drop_script_notice()
            self._noscript_from = None
        self._level = outer_level
        if role is not None:
            self._leave(role)

    def data(self, text: str) -> None:
        if self.anchors.open:
            self.anchors.data(text)
        if self._hidden_depth:
            if self._hidden_parts is not None:
                self._hidden_parts.append(text)
            elif self._region and self._region.is_form:
                self._region.sells |= is_buy_label(text)
        elif not self._parts and text.isspace():
            return
        elif self._pre_depth:
            first, *others = _BLANK_LINE.split(text)
            self._add(first)
            for paragraph in others:
                self._end_line()
                self._continues = False
                self._add(paragraph)
        else:
            self._add(text)

    def close(self) -> None:
        self._end_line()

    def _start_hidden(self, tag: str, attributes: Mapping[str, str]) -> None:
        if tag == "title" and not self.title:
            self._hidden_parts = []
        elif tag == "script":
            self._hidden_parts = []
            self.scripts.append((attributes.get("type", "").lower(), self._hidden_parts))
        elif tag == "style":
            self._hidden_parts = self._spacing.styles
        elif tag == "button":
            self._note(tag, attributes)

    def _note(self, tag: str, attributes: Mapping[str, str]) -> None:
        if tag == "a":
            self._raised_link = True
        elif tag in ("b", "strong"):
            self._starts_bold = not self._parts
        elif tag == "noscript":
            self._noscript_from = len(self._parts)
        elif tag == "meta":
            value = attributes.get("content")
            if value and (name := attributes.get("property") or attributes.get("name")):
                self.meta.append((name, value))
            elif value and (name := attributes.get("itemprop")):
                self.properties.append(Cell(value, "", name))
        elif self._region and self._region.is_form:
            self._region.sells |= sells(tag, attributes)

    def _end_raised(self) -> None:
        start, self._raised_from = self._raised_from, None
        raised = "" if start is None else "".join(self._parts[start:])
        if start is None or not 0 < len(raised) <= _LONGEST_RAISED:
            return
        before = "".join(self._parts[max(0, start - CONTEXT) : start])[-CONTEXT:]
        self._parts[start:] = [levelled(before, raised, self._raised_link)]
        if raised.isdecimal() and not (self._raised_link or before[-1:].strip(" (")):
            self._raised = raised

    def _drop_script_notice(self) -> None:
        """A request for JavaScript or for frames is no part of what the page says."""
        if (start := self._noscript_from) is not None:
            text = _tidy(self._parts[start:])
            if len(text) <= _LONGEST_NOTICE and _ASKS_FOR_SCRIPTS.match(text):
                others = [s for s in _SENTENCE_BREAK.split(text) if not _ADVICE.search(s)]
                said = " ".join(others)
                self._parts[start:] = [said] if len(said) >= _SHORTEST_BESIDE_NOTICE else []

    def _add(self, text: str) -> None:
        if self._ended:
            left, right, self._ended, self._started = self._ended, self._started, None, None
            if right and text and self._parts and not self._pre_depth:
                self._parts += " " * self._spacing.parts(left, self._parts[-1], right, text)
        if self._raised:
            if _ISOTOPE.match(text) or text.startswith(("/", "⁄")):
                self._parts.append(self._raised)
            self._raised = ""
        if text.isspace():
            if self._parts:
                self._parts.append(" ")
            return
        self._parts.append(text)
        if not self._link_depth:
            self._contact |= self._contact_depth > 0
            self._prose += len(text.strip(_SEPARATORS))
        elif self._in_new_link:
            self._links += 1
            self._in_new_link = False

    def _end_line(self) -> None:
        if not self._parts:
            return
        if self._noscript_from is not None:
            self._drop_script_notice()
            self._noscript_from = 0
        if text := _tidy(self._parts):
            if not text.isascii():
                text = with_raised_digits_levelled(text)
            prose = self._prose
            links = self._links or int(self._link_depth > 0)
            contact = self._contact or ("@" in text and _EMAIL.search(text) is not None)
            line = Line(text, prose, links, self._level, contact, self._region, self._continues)
            line.box, line.in_caption = self._box, self._caption_depth > 0
            if self._term or self._continues or ":" in text or "：" in text:
                line.cells = self._labelled(text)
            if self._box and self._box.tag == "dt":
                self._term = text.rstrip(": ") if len(text) <= _LONGEST_LABEL else ""
            self.lines.append(line)
            if self._level and not self._region:
                self.anchors.heading = text
            check_size(len(self.lines), MOST_PARAGRAPHS, "paragraphs")
            if self._region:
                self._region.prose += prose
                self._region.holds_contact |= contact
        self._parts, self._prose = [], 0
        self._links, self._contact, self._continues = 0, False, False
        self._ended = self._started = self._raised_from = None

    def _labelled(self, text: str) -> tuple[Cell, ...]:
        """The line as the value of a term, of a label on the line above, or of its own label."""
        tag = self._box.tag if self._box else ""
        if self._term and self._box and "dd" in (tag, self._box.parent and self._box.parent.tag):
            return (Cell(text, self._term),)
        if self._level or tag == "dt":
            return ()
        if found := _LABELLED.fullmatch(text):
            return (Cell(found[2].strip(), found[1]),) if found[2] else ()
        above = self.lines[-1].text if self._continues and self.lines else ""
        found = _LABELLED.fullmatch(above) if above.endswith(":") else None
        return (Cell(text, found[1]),) if found else ()

    def _break_line(self) -> None:
        """One `<br>` ends a line, and a second one the paragraph."""
        lines_before = len(self.lines)
        self._end_line()
        self._continues = len(self.lines) > lines_before

    def _start_block(self, tag: str, attributes: Mapping[str, str]) -> None:
        if self._parts:
            self._end_line()
        self._continues = self._continues and tag == "dd"
        self._level = HEADING_LEVELS.get(tag, self._level)
        self._box = Box(self._box, tag)
        self.boxes.append(self._box)
        if tag in _TABLE_TAGS:
            self._start_table_part(tag, attributes)
        elif tag == "pre":
            self._pre_depth += 1
        elif tag == "h1" and self._region:
            self._region.holds_title = True

    def _end_block(self, tag: str) -> None:
        if self._parts:
            self._end_line()
        self._continues = tag == "dt"
        if tag in _TABLE_TAGS and self._tables:
            if self._tables[-1].box is self._box:
                self._tables.pop().close()
            elif tag in ("td", "th"):
                self._tables[-1].end_cell()
            elif tag == "thead":
                self._tables[-1].start_section(is_head=False)
        elif tag == "pre":
            self._pre_depth -= 1
        elif tag == "dl":
            self._term = ""
        self._box = self._box and self._box.parent

    def _start_table_part(self, tag: str, attributes: Mapping[str, str]) -> None:
        if tag == "table" or not self._tables:
            self._tables.append(Table(self.lines, self._box, self._region))
        if tag == "tr":
            self._tables[-1].start_row()
        elif tag in ("td", "th"):
            self._tables[-1].start_cell(tag, attributes)
        else:
            self._tables[-1].start_section(is_head=tag == "thead")

    def _enter(self, role: Role, tag: str, attributes: Mapping[str, str]) -> None:
        if role is _LINK:
            self._link_depth += 1
            self._in_new_link = True
        elif role is _CONTACT:
            self._contact_depth += 1
            scheme, _, target = attributes.get("href", "").partition(":")
            if scheme.lower() == "mailto":
                self._mailto = unquote(target.partition("?")[0]).strip()
        elif role is Role.CAPTION:
            self._caption_depth += 1
        elif role is Role.MAIN:
            if self._box:
                self._box.tag = "main"
            if self._region:
                self._region.holds_main = True
        else:
            self._region = Region(self._region, role is Role.CHROME, is_form=tag == "form")

    def _leave(self, role: Role) -> None:
        if role is _LINK:
            self._link_depth -= 1
        elif role is _CONTACT:
            # A link that reads "Email" would otherwise lose its address.
            if self._mailto and self._mailto.lower() not in "".join(self._parts[-8:]).lower():
                self._add(f" ({self._mailto})" if self._parts else f"{self._mailto} ")
            self._mailto = ""
            self._contact_depth -= 1
        elif role is Role.CAPTION:
            self._caption_depth -= 1
        elif role is not Role.MAIN and (region := self._region):
            self._region = region.parent
            if region.parent:
                region.parent.prose += region.prose
                region.parent.holds_main |= region.holds_main
                region.parent.holds_title |= region.holds_title
                region.parent.holds_contact |= region.holds_contact
