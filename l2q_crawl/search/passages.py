"""The stretch of a document that best shows why it was found."""

import re
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass

from l2q_crawl.search.parameters import BODY
from l2q_crawl.text.words import WORD_PATTERN, plain_words

LENGTH = 200  # characters
_LEAD = 40  # of them, before the first match
# As in a list, whose lines must stay apart.
_OPEN_LINE_END = re.compile(r"(?<![.!?:;,。！？\n])\n+")


@dataclass(frozen=True, slots=True)
class Passage:
    text: str
    highlights: list[tuple[int, int]]  # start and end, in characters


def passage(fields: Mapping[str, str], query: str) -> Passage:
    """From the body if it holds a word of the query, or else from the field that holds most.

    A hit's title is shown anyway, so the body's opening stands for it.
    """
    wanted = set(plain_words(query))
    found = _window(fields.get(BODY, ""), wanted)
    if found.highlights:
        return found
    title = fields.get("title") or fields.get("subject", "")
    others = [_window(text, wanted) for name, text in fields.items() if name != BODY]
    best = max([found, *others], key=lambda each: len(each.highlights))
    in_title = len(_window(title, wanted).highlights)
    return found if found.text and in_title >= len(best.highlights) else best


def one_line(text: str) -> str:
    """Without line breaks, or anything else that a terminal would obey."""
    line = " ".join(text.split())
    return line if line.isprintable() else "".join(filter(str.isprintable, line))


def _window(text: str, wanted: set[str]) -> Passage:
    text = one_line(_OPEN_LINE_END.sub(" · ", text.strip()))
    words = set(WORD_PATTERN.findall(text))
    matching = {word: held for word in words if (held := wanted.intersection(plain_words(word)))}
    matches = (
        [match for match in WORD_PATTERN.finditer(text) if match[0] in matching] if matching else []
    )
    start, most, last = 0, 0, 0
    inside: Counter[str] = Counter()
    for first, match in enumerate(matches):
        limit = match.start() + LENGTH - _LEAD
        while last < len(matches) and (last <= first or matches[last].end() <= limit):
            inside.update(matching[matches[last][0]])
            last += 1
        if len(inside) > most:
            start, most = match.start(), len(inside)
        inside -= Counter(matching[match[0]])
    start = text.find(" ", start - _LEAD, start) + 1 or start if start > _LEAD else 0
    end = start + LENGTH
    if end < len(text) and (space := text.rfind(" ", end - _LEAD, end + 1)) > 0:
        end = space
    before, after = "…" * (start > 0), "…" * (end < len(text))
    shift = len(before) - start
    spans = [(m.start(), min(m.end(), end)) for m in matches if start <= m.start() < end]
    return Passage(before + text[start:end] + after, [(a + shift, b + shift) for a, b in spans])
