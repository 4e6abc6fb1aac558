"""A page as one string, with what its layout says about each place in it."""

import re
from bisect import bisect_right
from collections.abc import Iterator
from dataclasses import replace
from enum import StrEnum
from functools import cached_property
from itertools import accumulate
from typing import NamedTuple

from l2q_crawl.text.documents import Cell, Document, Paragraph
from l2q_crawl.text.language import ENGLISH, Language
from l2q_crawl.text.sentences import sentences_of

LONGEST_TEXT = 200_000  # characters of a page that are read
_LONGEST_TITLE = 500
_WORD_LENGTH = 6
_QUOTE_REACH = 140  # characters on either side of a value
_LONGEST_LABEL = 45
# What each break adds to a distance, in words.
_GAPS = {"\n": 4, "|": 1, ";": 4, " ": 6}  # the last is for "and" before a new clause
_SENTENCE_GAP, _PARAGRAPH_GAP, _HEADING_GAP, _SECTION_GAP = 12, 7, 3, 40
_BREAK = re.compile(
    r"[\n|;]|(?<=,) (?=and the )| (?=(?:and|but|before|after) (?:an?|my|his|her|its|then|I|s?he) )"
)
_INITIAL = re.compile(r"(?:^|[\s|(])([A-Za-z])[.)]? $")
_OWN_LABEL = re.compile(
    r"(?:^|[\n|;,.•·] ?|\d )([^\W\d_][^\n|;,:\d]{0,40}?) ?[:：][ \n|]*$", re.DOTALL
)
# A bar also parts the headers of a table, so only a figure counts after it.
_LABELLED_LINE = re.compile(
    r"(?m)(?:^|(?<=\| )|(?<=, )(?=[\w ]{2,20}: ))([^\W\d_][^\n|:：]{0,40}?)"
    r"(?: ?(?:: |：|:?\n)| \| (?=\d))(?=([^\n|]{1,300}?)(?:$| \||, [\w ]{2,20}: ))"
)
_RECORD_TYPE = re.compile(r"^(?:og:|[A-Z]\w+\.)")
# As in "Its capital is Vik".
_STATED = re.compile(
    r"\b(?:[Ii]ts|[Tt]he|[Hh]is|[Hh]er|[Mm]y|[Oo]ur|(?<=\w['’])s) ([\w-]+(?: [\w-]+){0,2}?)"
    r" (?:is|are|includes?) (?!not\b|\w+ed\b)(?:the |an? )?"
    r"(?=(.{1,120}?)(?:\.?$|[;:\n|]| \(|,? (?:and (?:the|its|it|is|has|I)|but|which|who|with)\b))"
)
_VERB = re.compile(r" (?:is|are|includes?) ")  # much quicker to find than all of that
_NO_LABEL = re.compile(
    r"(?i)(?<![\w-])\d|^no[nt]?[ -](?!of )"
)  # a figure or a denial says too much
_CAMEL_HUMP = re.compile(r"(?<=[a-z])(?=[A-Z])|[_:.]")
# Where the reader may have added a link's target to the text.
_ADDED_ADDRESS = re.compile(r"(?m)(?:\(|^)\S{1,99}@\S+|(?<= )(\S{1,99}@\S+)(?= \1)")


class Place(StrEnum):
    TITLE = "title"
    METADATA = "metadata"
    HEADING = "heading"
    MAIN = "main"
    ASIDE = "aside"


class Statement(NamedTuple):
    """A sentence, or a block that is none: a title, a table's row, an address."""

    start: int
    end: int
    place: Place
    heading: str = ""  # for metadata, the name of its record
    paragraph: int | None = None  # its number in the document
    in_grid: bool = False  # of a table whose rows may repeat their headers


class Field(NamedTuple):
    """A stretch of the text that has a label or a header."""

    start: int
    end: int
    label: str
    row: str = ""  # its two headers, if it is in a grid
    column: str = ""


class PageText:
    """In `text`, a line feed stands wherever the page begins a new line or block."""

    def __init__(self, document: Document, language: Language = ENGLISH) -> None:
        self.language = language
        self.statements: list[Statement] = []
        self.fields: list[Field] = []
        self._parts: list[str] = []
        self._length = 0
        self._gaps: dict[int, int] = {}
        self._labels: dict[int, str] = {}
        self._add_block(document.title[:_LONGEST_TITLE], Place.TITLE, 0)
        heading, gap = "", _SECTION_GAP
        for number, paragraph in enumerate(document.paragraphs):
            if self._length > LONGEST_TEXT:
                break
            if paragraph.heading != heading:
                heading = paragraph.heading
                self._add_block(heading, Place.HEADING, _SECTION_GAP)
                gap = _HEADING_GAP if heading else _SECTION_GAP
            self._add_paragraph(number, paragraph, gap)
            gap = _HEADING_GAP if paragraph.text.endswith(":") else _PARAGRAPH_GAP
        for cell in document.metadata:
            self._add_metadatum(cell)
        self.text = "".join(self._parts)
        self._starts = [statement.start for statement in self.statements]
        self._field_starts = [field.start for field in self.fields]

    def number_at(self, offset: int) -> int:
        """Of the statement that holds this place."""
        return bisect_right(self._starts, offset) - 1

    def statement_at(self, offset: int) -> Statement:
        return self.statements[self.number_at(offset)]

    def text_of(self, span: Statement | Field) -> str:
        return self.text[span.start : span.end]

    def position(self, offset: int) -> float:
        """In words from the top. A break counts as some words, as it parts things for a reader."""
        places, totals = self._breaks
        return offset / _WORD_LENGTH + totals[bisect_right(places, offset)]

    def field_at(self, offset: int) -> Field | None:
        number = bisect_right(self._field_starts, offset) - 1
        return self.fields[number] if number >= 0 and offset < self.fields[number].end else None

    def label_at(self, offset: int) -> str:
        """What the page calls the value that begins here: the words before a colon, or a header."""
        if offset not in self._labels:
            self._labels[offset] = self._label_at(offset)
        return self._labels[offset]

    def _label_at(self, offset: int) -> str:
        statement, field = self.statement_at(offset), self.field_at(offset)
        if field and (field.start == offset or statement.place is Place.METADATA):
            return field.label
        earliest = max(offset - _LONGEST_LABEL, 0)
        opens_line = earliest == 0 or self.text[earliest - 1] == "\n"
        before = ("" if opens_line else "…") + self.text[earliest:offset]
        found = _OWN_LABEL.search(before) if ":" in before or "：" in before else None
        if not found and not self.text[offset].isalpha():
            found = _INITIAL.search(before[-5:].rjust(5, "…"))  # as in "F +44 20"
        return found[1] if found else field.label if field else ""

    def is_whole(self, start: int, end: int) -> bool:
        """Whether these words are all that follows a label, or all of a line."""
        is_first = self.text[max(start - 2, 0) : start].strip(" ")[-1:] in "\n:|"
        return is_first and self.text[end : end + 2].strip(" .")[:1] in "\n|"

    def line_above(self, offset: int) -> str:
        """If a value begins its line, the line above, provided that it is as short as a label."""
        if offset < 2 or self.text[offset - 1] != "\n":
            return ""
        line = self.text[max(offset - _LONGEST_LABEL, 0) : offset - 1].rpartition("\n")[2]
        return line if len(line.split()) <= 4 and not _NO_LABEL.search(line) else ""

    @cached_property
    def labelled(self) -> list[Field]:
        """Fields, lines after a colon or a short line, and what sentences say that things are."""
        # A field with labels of its own is no single value.
        fields = [field for field in self.fields if ": " not in self.text_of(field)]
        # In a row without a header above it, labels and values may alternate.
        starts = {f.start for f in fields if f.column or self._follows_label(f)}
        lines = (Field(*found.span(2), found[1]) for found in _LABELLED_LINE.finditer(self.text))
        others = [
            line
            for line in lines
            if line.start not in starts
            and not (self.text_of(line).endswith(":") or _NO_LABEL.search(line.label))
            and self.statement_at(line.start).place is not Place.HEADING
            and (":" in self.text[line.start - 2 : line.start] or self._is_in_body(line.start - 1))
        ]
        for statement in dict.fromkeys(
            self.statement_at(m.start()) for m in _VERB.finditer(self.text)
        ):
            stated = _STATED.finditer(self.text, statement.start, statement.end)
            others += (Field(*found.span(2), found[1]) for found in stated)
        others = [field for field in others if ": " not in self.text_of(field)]
        return sorted(fields + others, key=lambda field: field.start)

    def _follows_label(self, field: Field) -> bool:
        before = self.text[max(field.start - len(field.label) - 4, 0) : field.start]
        return not before.endswith("| ") or before.rstrip(":| ").endswith(field.label)

    def _is_in_body(self, offset: int) -> bool:
        """In a menu, one short line above another is no label."""
        return self.statement_at(offset).place is Place.MAIN

    def quote(self, start: int, end: int) -> str:
        """The words around a value that stand together on the page itself."""
        statement, field = self.statement_at(start), self.field_at(start)
        first, last = statement.start, max(statement.end, end)
        if field and (statement.in_grid or statement.place is Place.METADATA):
            first, last = field.start, max(field.end, end)
        elif statement.in_grid:
            first = max(first, self.text.rfind("|", first, start) + 1)
            last = cut if (cut := self.text.find("|", end, last)) >= 0 else last
        has_address = "@" in self.text[first:last]
        for added in _ADDED_ADDRESS.finditer(self.text, first, last) if has_address else ():
            if added.end() <= start:
                first = added.end()
            elif added.start() >= end:
                last = min(last, added.start())
            else:
                first, last = start, end
        if start - first > _QUOTE_REACH:
            first = self.text.find(" ", start - _QUOTE_REACH, start) + 1 or start
        if last - end > _QUOTE_REACH:
            last = max(self.text.rfind(" ", end, end + _QUOTE_REACH), end)
        return " ".join(self.text[first:last].split()).strip("| ")

    @cached_property
    def _breaks(self) -> tuple[list[int], list[int]]:
        gaps = {found.end(): _GAPS[found[0]] for found in _BREAK.finditer(self.text)} | self._gaps
        places = sorted(gaps)
        return places, [0, *accumulate(gaps[place] for place in places)]

    def _append(self, text: str, gap: int) -> int:
        start = self._length
        self._gaps[start] = gap
        self._parts.append(text + "\n")
        self._length += len(text) + 1
        return start

    def _add_block(self, text: str, place: Place, gap: int) -> None:
        start = self._append(text, gap)
        self.statements.append(Statement(start, start + len(text), place))

    def _add_paragraph(self, number: int, paragraph: Paragraph, gap: int) -> None:
        if len(paragraph.text) > LONGEST_TEXT:
            paragraph = replace(paragraph, text=paragraph.text[:LONGEST_TEXT])
        start = self._append(_with_line_feeds(paragraph), gap)
        place = Place.MAIN if paragraph.main else Place.ASIDE
        bars = paragraph.text.count(" | ")
        in_grid = bool(paragraph.cells) and (bars > 1 or any(c.column for c in paragraph.cells))
        self.fields += _fields(paragraph, start)
        for sentence in [paragraph.text] if bars else sentences_of(paragraph.text):
            self._gaps.setdefault(start, _SENTENCE_GAP)
            end = start + len(sentence.rstrip())
            self.statements.append(Statement(start, end, place, paragraph.heading, number, in_grid))
            start += len(sentence)

    def _add_metadatum(self, cell: Cell) -> None:
        label = _CAMEL_HUMP.sub(" ", _RECORD_TYPE.sub("", cell.column)).lower()
        start = self._append(f"{label}: {cell.value}", _SECTION_GAP)
        end = self._length - 1
        self.statements.append(Statement(start, end, Place.METADATA, cell.row))
        self.fields.append(Field(end - len(cell.value), end, label))


def _with_line_feeds(paragraph: Paragraph) -> str:
    text = paragraph.text
    for place in paragraph.breaks:
        # Prose that was wrapped by hand goes on in lower case.
        if text[place - 1 : place] == " " and not text[place : place + 1].islower():
            text = f"{text[: place - 1]}\n{text[place:]}"
    return text


def _fields(paragraph: Paragraph, start: int) -> Iterator[Field]:
    end = 0
    for cell in paragraph.cells:
        label = " ".join(filter(None, (cell.row, cell.column)))
        after = paragraph.text.find(cell.row, end) if cell.row else -1
        place = paragraph.text.find(cell.value, after + len(cell.row) if after >= 0 else end)
        if cell.value and place >= 0:
            end = place + len(cell.value)
            yield Field(start + place, start + end, label, cell.row, cell.column)
