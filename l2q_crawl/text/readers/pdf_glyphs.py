"""From the glyphs of a printed line to its text: accents on letters, and right-to-left script."""

import re
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise

NARROWEST_GUTTER = 0.8  # font sizes between columns or cells
_NARROWEST_SPACE = 0.12  # font sizes

_ACCENTS = dict(
    zip(
        "`ˋ´ˊ^ˆ~˜¯ˉ˘˙¨˚˝ˇ¸˛",
        "\u0300\u0300\u0301\u0301\u0302\u0302\u0303\u0303\u0304\u0304"
        "\u0306\u0307\u0308\u030a\u030b\u030c\u0327\u0328",
        strict=True,
    )
)
_DOTTED = {"ı": "i", "ȷ": "j"}  # TeX takes the dot off to make room for an accent
_RIGHT_TO_LEFT = re.compile("[\u0590-\u08ff\ufb1d-\ufdff\ufe70-\ufefc]")
_PRESENTATION_FORM = re.compile("[\ufb00-\ufdff\ufe70-\ufefc]")  # ligatures and joined shapes
# These match one letter for each glyph: see `_direction`.
_LEFT_TO_RIGHT_RUN = re.compile(r"L(?:[^R]*[LN])?|N(?:\.?N)*%?")
_RIGHT_TO_LEFT_RUN = re.compile(r"R(?:[^L]*R)?")
_BRACKET = re.compile(r"(?<!\S)([)\]])(?=\w)|(?<=\S)([(\[])(?!\w)")
_MIRRORED = str.maketrans("()[]", ")(][")


@dataclass(slots=True)
class Glyph:
    """Lengths are in points. `index` is its place in the page's text."""

    text: str
    index: int
    left: float
    right: float
    bottom: float
    top: float
    after_space: bool = False
    after_break: bool = False


def with_accents(glyphs: list[Glyph]) -> list[Glyph]:
    """Join each accent that is a glyph of its own to the letter that it is drawn on."""
    texts = {glyph.text for glyph in glyphs}
    if not any(text in _ACCENTS or unicodedata.combining(text[0]) for text in texts):
        return glyphs
    kept = []
    for at, glyph in enumerate(glyphs):
        mark = _ACCENTS.get(glyph.text) or (unicodedata.combining(glyph.text[0]) and glyph.text)
        if not mark or not (letter := _beneath(glyph, glyphs[max(at - 2, 0) : at + 3])):
            kept.append(glyph)
            continue
        letter.text = unicodedata.normalize("NFC", _DOTTED.get(letter.text, letter.text) + mark)
        if at + 1 < len(glyphs):
            # PDFium takes the steps to and from an accent for spaces or new lines.
            following = glyphs[at + 1]
            before, height = kept[-1] if kept else letter, following.top - following.bottom
            if abs(before.bottom - following.bottom) < height / 4:
                following.after_space = following.left - before.right > _NARROWEST_SPACE * height
                following.after_break = False
            else:
                following.after_break |= glyph.after_break
    return kept


def _beneath(accent: Glyph, nearby: list[Glyph]) -> Glyph | None:
    middle = (accent.left + accent.right) / 2
    letters = (
        glyph
        for glyph in nearby
        if glyph.left < middle < glyph.right
        and abs(glyph.bottom - accent.bottom) < 0.6 * (glyph.top - glyph.bottom)
        and glyph.text[0].isalpha()
        and glyph.text not in _ACCENTS
    )
    return next(letters, None)


def is_right_to_left(text: str) -> bool:
    return not text.isascii() and 2 * len(_RIGHT_TO_LEFT.findall(text)) > sum(
        map(str.isalpha, text)
    )


def stretches(line: list[Glyph], size: float) -> Iterator[tuple[str, list[Glyph]]]:
    """The parts of a line between its wide gaps, each as its text and its glyphs."""
    # PDFium reorders such a line by guesswork, so only the glyphs' places can be trusted.
    by_place = _RIGHT_TO_LEFT.search("".join([glyph.text for glyph in line])) is not None
    if by_place:
        line = sorted(_with_ligatures(line), key=lambda glyph: glyph.left + glyph.right)
    gap = NARROWEST_GUTTER * size
    cuts = [
        at
        for at, (one, other) in enumerate(pairwise(line), 1)
        if other.left - one.right > gap or one.left - other.right > gap
    ]
    for start, end in pairwise([0, *cuts, len(line)]):
        glyphs = line[start:end]
        text = _in_reading_order(glyphs, size) if by_place else _as_drawn(glyphs)
        yield _PRESENTATION_FORM.sub(lambda f: unicodedata.normalize("NFKC", f[0]), text), glyphs


def _as_drawn(glyphs: list[Glyph]) -> str:
    return "".join([" " + g.text if g.after_space else g.text for g in glyphs]).lstrip()


def _with_ligatures(line: list[Glyph]) -> list[Glyph]:
    """PDFium gives each letter of a ligature the box of the whole."""
    joined = line[:1]
    for glyph in line[1:]:
        last = joined[-1]
        if (glyph.left, glyph.right) != (last.left, last.right):
            joined.append(glyph)
        elif glyph.text == "ل" and last.text in "اأإآ":  # no ligature starts with an alef
            last.text = glyph.text + last.text
        else:
            last.text += glyph.text
    return joined


def _in_reading_order(glyphs: list[Glyph], size: float) -> str:
    """The text of glyphs that are sorted from left to right."""
    units = []
    for before, glyph in zip([glyphs[0], *glyphs], glyphs, strict=False):
        # Joined letters may have boxes as narrow as their ink, but no space stands between them.
        spaces = 2 if abs(glyph.index - before.index) == 1 else 1
        if glyph.left - before.right > spaces * _NARROWEST_SPACE * size:
            units.append(" ")
        units.append(glyph.text)
    if is_right_to_left("".join(units)):
        units = _from_the_right(units)
    else:
        for run in _RIGHT_TO_LEFT_RUN.finditer("".join(map(_direction, units))):
            part = slice(*run.span())
            units[part] = _from_the_right(units[part])
    # Files name a mirrored bracket by its shape or by its meaning, so its place must tell.
    return _BRACKET.sub(lambda bracket: bracket[0].translate(_MIRRORED), "".join(units))


def _from_the_right(units: list[str]) -> list[str]:
    """Reverse them, but for numbers and words of left-to-right scripts."""
    turned = list(units)
    for run in _LEFT_TO_RIGHT_RUN.finditer("".join(map(_direction, units))):
        turned[run.start() : run.end()] = units[run.start() : run.end()][::-1]
    return turned[::-1]


def _direction(unit: str) -> str:
    """A letter's direction, N for a digit, or what else may stand in or after a number."""
    kinds = {"L": "L", "R": "R", "AL": "R", "EN": "N", "AN": "N", "CS": ".", "ES": ".", "ET": "%"}
    return kinds.get(unicodedata.bidirectional(unit[0]), " ")
