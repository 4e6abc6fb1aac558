"""A list of names as people type it: under a heading, with numbers or with bullets."""

import logging
import re
from itertools import pairwise
from pathlib import Path

from l2q_crawl.inputs.name_columns import is_kind

logger = logging.getLogger(__name__)

Line = tuple[str, str]  # its place, such as "line 3", and its text

# No name starts like this.
_MARK = re.compile(r"(?:[-*+\u2013—]\s+(?:\[[ xX]\]\s+)?|[•·◦▪‣●\uf0b7]\s*|\(?\d+\.?\)\s*)(?=\S)")
# A name can, as 1. FC Köln does, so it takes a list that counts.
_NUMBER = re.compile(r"(\d+)(?:[.:]\s+|\.(?=[^\W\d_])|\s+[-\u2013]\s+)(?=\S)")
_RULE = re.compile(r"[-=_*]{3,}")


def names_in(lines: list[Line], path: Path, *, headed: bool = False) -> list[Line]:
    """The lines that hold names, without their marks. `headed` lines have lost their heading."""
    underlined = len(lines) > 1 and bool(_RULE.fullmatch(lines[1][1]))
    lines = [line for line in lines if not _RULE.fullmatch(line[1])]
    texts = [text for _, text in lines]
    numbered = _is_numbered(texts)
    marks = [_MARK.match(text) or (_NUMBER.match(text) if numbered else None) for text in texts]
    if not numbered and texts and all(map(_NUMBER.match, texts)):
        logger.warning("%s: the numbers do not count up, so they are read as parts of names", path)
    names = [
        (place, text[mark.end() :] if mark else text)
        for (place, text), mark in zip(lines, marks, strict=True)
    ]
    if headed or len(names) < 2 or marks[0]:
        return names
    place, first = names[0]
    above_marks = len(marks) > 2 and all(marks[1:])
    if underlined or above_marks or first.endswith(":") or is_kind(first):
        logger.warning(
            "%s, %s: %r is taken for a heading. If it is a name, put a line 'entity' above it.",
            *(path, place, first),
        )
        return names[1:]
    return names


def _is_numbered(texts: list[str]) -> bool:
    """Whether most lines start with a number, which mostly changes from one to the next."""
    numbers = [found[1] for found in map(_NUMBER.match, texts) if found]
    changes = sum(this != following for this, following in pairwise(numbers))
    return 2 * len(numbers) > len(texts) and 2 * changes >= max(len(numbers), 1)
