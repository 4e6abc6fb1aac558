"""Raised glyphs in a PDF, such as an exponent or an author's affiliation mark."""

from collections.abc import Callable

from l2q_crawl.text.readers.pdf_glyphs import Glyph, is_right_to_left
from l2q_crawl.text.superscripts import CONTEXT, levelled

# These are shares of the height of the glyph before.
_LEAST_RISE = 0.2
_LARGEST_RAISED = 0.9
_WIDEST_GAP = 0.2
_NARROWEST_SPACE = 0.12
_LONGEST_RAISED = 20  # glyphs


def with_superscripts(glyphs: list[Glyph], size_at: Callable[[int], float]) -> list[Glyph]:
    """Write each raised run into the glyph that it follows, as a page's `sup` is written.

    `size_at` gives the font size for a glyph's index.
    """
    kept, at = glyphs[:1], 1
    while at < len(glyphs):
        base, glyph = kept[-1], glyphs[at]
        # A quotation mark may have a small, high box too, but it has its line's font size.
        if not (
            glyph.bottom > base.bottom
            and _is_raised(glyph, base)
            and size_at(glyph.index) < _LARGEST_RAISED * size_at(base.index)
        ):
            kept.append(glyph)
            at += 1
            continue
        run = _run(glyphs[at : at + _LONGEST_RAISED])
        at += len(run)
        before = "".join(" " * g.after_space + g.text for g in kept[-CONTEXT:])
        base.text += levelled(before, "".join(g.text for g in run)).rstrip()
        base.right = run[-1].right
        # PDFium takes the step back down for a new line.
        height = base.top - base.bottom
        if at < len(glyphs) and abs(glyphs[at].bottom - base.bottom) < _LEAST_RISE * height:
            glyphs[at].after_space = glyphs[at].left - base.right > _NARROWEST_SPACE * height
            glyphs[at].after_break = False
    return kept


def _is_raised(glyph: Glyph, base: Glyph) -> bool:
    height = base.top - base.bottom
    return (
        _LEAST_RISE * height < glyph.bottom - base.bottom < height
        and abs(glyph.left - base.right) < _WIDEST_GAP * height
        and not is_right_to_left(base.text)
    )


def _run(glyphs: list[Glyph]) -> list[Glyph]:
    """The first glyph, and those that follow it closely at its height."""
    run, height = glyphs[:1], glyphs[0].top - glyphs[0].bottom
    for glyph in glyphs[1:]:
        is_level = abs(glyph.bottom - run[0].bottom) < _LEAST_RISE * height
        if not is_level or abs(glyph.left - run[-1].right) > height / 2:
            break
        run.append(glyph)
    return run
