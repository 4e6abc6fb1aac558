"""Plain text, with headings as Markdown writes them."""

import re
from collections.abc import Iterator
from itertools import accumulate, groupby, pairwise

from l2q_crawl.text.documents import Document, runs_on
from l2q_crawl.text.limits import MOST_CHARACTERS, check_size
from l2q_crawl.text.readers.blocks import LIST_ITEM, Block, assemble, tidy

_HASHES = re.compile(r"#{1,6}\s")
_RULE = re.compile(r"[-=~_*]{3,}")
_WRAPPED_WIDTHS = range(50, 121)  # characters in a line that was broken to fit a screen


def read_plain(text: str) -> Document:
    check_size(len(text), MOST_CHARACTERS, "characters of text")
    runs = groupby(map(str.strip, text.splitlines()), key=bool)
    return assemble("", (block for filled, run in runs if filled for block in _blocks(list(run))))


def _blocks(lines: list[str]) -> Iterator[Block]:
    """The blocks between two blank lines."""
    held: list[str] = []
    for line in lines:
        if _RULE.fullmatch(line):
            yield _joined(held)._replace(is_heading=len(held) == 1)
            held = []
        elif _HASHES.match(line):
            yield _joined(held)
            yield Block(line.lstrip("#"), is_heading=True)
            held = []
        elif held and not _continues(held[-1], line):
            yield _joined(held)
            held = [line]
        else:
            held.append(line)
    yield _joined(held)


def _joined(lines: list[str]) -> Block:
    """It keeps the breaks that no wrapping explains, as in a list without bullets."""
    lines = list(filter(None, map(tidy, lines)))
    starts = accumulate(len(line) + 1 for line in lines)
    pairs = zip(starts, pairwise(lines), strict=False)
    breaks = (at for at, (above, line) in pairs if line[0].islower() and not runs_on(above, line))
    return Block(" ".join(lines), breaks=tuple(breaks))


def _continues(above: str, line: str) -> bool:
    return not LIST_ITEM.match(line) and (line[0].islower() or len(above) in _WRAPPED_WIDTHS)
