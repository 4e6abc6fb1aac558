"""Which values of a page belong together: a degree with its institution and its year."""

from bisect import bisect_right
from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import NamedTuple

import regex

from l2q_crawl.answers.page_text import PageText, Place, Statement
from l2q_crawl.answers.values.base import Value
from l2q_crawl.answers.values.periods import PERIOD

_PROSE = regex.compile(
    r"\b(?:I(?=['’]| \p{Ll})|[Mm]y|[Ss]?[Hh]e|[Hh]is|[Hh]er|[Ww]e|is|was|are|were|has|had|who|said"
    r"|says|joined|received|earned|holds|became|served)\b"
)
_CONJUNCTION = regex.compile(
    r"(?: in [\p{L} ]{3,40}?)?(?:,? and |, | ?[/&] ?)(?:an? |my |his |her )?"
)
_ADJACENT = regex.compile(r"(?: ?[,@–-]| (?:at|of|from|with|for)) (?:the )?| \(|['’]s ")
_NEW_CLAUSE = regex.compile(r";|\b(?:and|but|before|after|where|when|while|who|which|that) \p{Ll}")
_REACH, _REACH_IN_LINE = 110, 300  # characters between a value and its part
_REACH_BACK = 20  # in prose, to a part before the value
_LONGEST_LINE = 90  # characters of a line that adds to the entry of another
_LEAST_FIT, _ADJACENT_FIT, _PER_CHARACTER = 0.5, 0.4, 0.001


class Span(NamedTuple):
    start: int
    end: int

    def holds(self, value: Value) -> bool:
        return self.start <= value.start < self.end


class Entry(NamedTuple):
    """A sentence of prose, or a paragraph that is none, such as a citation or a line of a CV."""

    span: Span
    block: Span  # with the entries around it, as far as they are no prose and share its heading
    is_prose: bool


class Entries:
    def __init__(self, page: PageText) -> None:
        self._text = page.text
        self._entries = list(_entries(page))
        self._starts = [entry.span.start for entry in self._entries]

    def at(self, value: Value) -> Entry:
        return self._entries[bisect_right(self._starts, value.start) - 1]

    def part_of(self, value: Value, peers: Sequence[Value], parts: Sequence[Value]) -> Value | None:
        """The part that goes with this value, and not with one of its peers. Both are in order.

        It is looked for in the value's line, and then in the short lines around it.
        """
        entry, line = self.at(value), self._line(value)
        parts = [p for p in parts if entry.block.holds(p) and not p.overlaps(value)]
        own = entry.span if entry.is_prose else line
        found = self._nearest(value, peers, parts, own, entry.is_prose)
        if entry.is_prose or (found and found.fit >= _LEAST_FIT):
            return found
        if not _is_short(line):
            return found
        lines = {self._line(peer) for peer in peers if entry.block.holds(peer)}
        apart = [p for p in parts if (at := self._line(p)) not in lines and self._adds(at, line)]
        return self._nearest(value, peers, apart, entry.block, False) or found

    def _adds(self, other: Span, line: Span) -> bool:
        """Whether the other line may add to this one. With a date, it may be an entry itself."""
        text = self._text[other.start : other.end]
        if not PERIOD.search(text):
            return _is_short(other)
        is_bare = not regex.search(r"\p{L}{3}", PERIOD.sub("", text))
        is_below = other.start > line.start and _is_short(other)
        return not PERIOD.search(self._text, *line) and (is_bare or is_below)

    def _nearest(
        self,
        value: Value,
        peers: Sequence[Value],
        parts: Sequence[Value],
        within: Span,
        is_prose: bool,
    ) -> Value | None:
        fits = {p: self._fit(value, p, is_prose) for p in parts if within.holds(p)}
        parts = [part for part, fit in fits.items() if fit >= _LEAST_FIT]
        peers = [peer for peer in peers if within.holds(peer) and not peer.overlaps(value)]
        if not parts:
            return None
        first = max((peer.end for peer in peers if peer.end <= value.start), default=within.start)
        last, end = within.end, value.end
        for peer in (peer for peer in peers if peer.start >= value.end):
            # "A BSc and an MSc from Elm" share the institution, but not the year.
            if parts[0].text[0].isdigit() or not _CONJUNCTION.fullmatch(
                self._text, end, peer.start
            ):
                last = peer.start
                break
            end = peer.end
        before = [p for p in parts if first <= p.start < value.start]
        after = [p for p in parts if value.end <= p.start < last]
        if peers:
            # In a list, parts stand either all before their values or all after them.
            starts = [each.start for each in (value, *peers)]
            parts_lead = parts[0].start < min(starts) and parts[-1].start < max(starts)
            before, after = (
                (before, []) if parts_lead else (before * (first == within.start), after)
            )
        return max(after or before, key=fits.__getitem__, default=None)

    def _fit(self, value: Value, part: Value, is_prose: bool) -> float:
        start, end = min(value.end, part.end), max(value.start, part.start)
        is_adjacent = bool(_ADJACENT.fullmatch(self._text, start, end)) and part.start > value.start
        in_line = not is_prose and "\n" not in self._text[start:end]
        if end - start > (_REACH_IN_LINE if in_line else _REACH):
            return 0.0
        if is_prose and part.start < value.start and end - start > _REACH_BACK:
            # "In 1990, she ..." holds for all of its sentence.
            opens = (
                part.start - self.at(value).span.start <= len("From ") and part.text[0].isdigit()
            )
            return _LEAST_FIT * opens
        if is_prose and _NEW_CLAUSE.search(self._text, start, end):
            return part.fit if _CONJUNCTION.match(self._text, start, end) and part.tag else 0.0
        return (
            part.fit + _ADJACENT_FIT * is_adjacent / (1 + is_prose) - _PER_CHARACTER * (end - start)
        )

    def _line(self, value: Value) -> Span:
        start = self._text.rfind("\n", 0, value.start) + 1
        return Span(start, self._text.find("\n", value.start))


def _is_short(line: Span) -> bool:
    return line.end - line.start <= _LONGEST_LINE


def _entries(page: PageText) -> Iterator[Entry]:
    def is_alone(statement: Statement) -> bool:
        in_body = statement.place in (Place.MAIN, Place.ASIDE)
        return not in_body or bool(_PROSE.search(page.text, statement.start, statement.end))

    for (alone, _), group in groupby(page.statements, key=lambda s: (is_alone(s), s.heading)):
        run = list(group)
        if alone:
            for statement in run:
                span = Span(statement.start, statement.end)
                yield Entry(span, span, statement.paragraph is not None)
            continue
        block = Span(run[0].start, run[-1].end)
        for _, statements in groupby(run, key=lambda statement: statement.paragraph):
            own = list(statements)
            yield Entry(Span(own[0].start, own[-1].end), block, False)
