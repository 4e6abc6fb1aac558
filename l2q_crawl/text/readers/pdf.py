"""PDF files: their lines of text, and where each one stands."""

import math
import re
import struct
import sys
from collections.abc import Iterator
from contextlib import closing
from ctypes import byref, create_string_buffer
from functools import cache, partial
from itertools import pairwise
from statistics import median, mode

import pypdfium2  # type: ignore[import-untyped]
from pypdfium2 import raw

from l2q_crawl.text.documents import Document
from l2q_crawl.text.limits import MOST_CHARACTERS, MOST_PDF_PAGES, check_size
from l2q_crawl.text.readers.blocks import assemble
from l2q_crawl.text.readers.pdf_columns import in_reading_order
from l2q_crawl.text.readers.pdf_forms import with_form_values
from l2q_crawl.text.readers.pdf_glyphs import Glyph, stretches, with_accents
from l2q_crawl.text.readers.pdf_layout import BROKEN_WORD, PrintedLine, blocks_of
from l2q_crawl.text.readers.pdf_superscripts import with_superscripts

_LAST_HYPHEN = 2  # PDFium's code for one at the end of a line; it leaves out the break after it
_BOX = struct.Struct("4f")  # of FS_RECTF
_BOLD_FONT = re.compile(rb"bold|black|medi|cmbx", re.IGNORECASE)


def read_pdf(body: bytes) -> Document:
    """Read a PDF file's text. A scan without a text layer has no paragraphs."""
    pages, characters = [], 0
    with closing(pypdfium2.PdfDocument(body)) as file:
        check_size(len(file), MOST_PDF_PAGES, "pages")
        file.init_forms()
        for page in file:
            with closing(page), closing(page.get_textpage()) as text:
                characters += text.count_chars()
                check_size(characters, MOST_CHARACTERS, "characters of text")
                pages.append(in_reading_order(with_form_values(list(_pieces(text)), page)))
        return assemble(_title(file), blocks_of(pages))


def _title(file: pypdfium2.PdfDocument) -> str:
    try:
        return str(file.get_metadata_value("Title"))
    except UnicodeDecodeError:
        return ""


def _pieces(page: pypdfium2.PdfTextPage) -> Iterator[PrintedLine]:
    """The page's lines, cut at every gap that might part columns or cells."""
    font_size = cache(partial(_font_size, page))  # a line and its stretch sample the same glyphs
    for line in _lines(with_superscripts(with_accents(list(_glyphs(page))), font_size)):
        size = median(font_size(glyph.index) for glyph in _samples(line))
        for text, glyphs in stretches(line, size):
            samples = _samples(glyphs)
            yield PrintedLine(
                # PDFium gives a character beyond 16 bits as two.
                text.encode("utf-16", "surrogatepass").decode("utf-16", "replace"),
                left=min(glyph.left for glyph in samples),
                right=max(glyph.right for glyph in samples),
                bottom=median(glyph.bottom for glyph in samples),
                size=median(font_size(glyph.index) for glyph in samples),
                is_bold=all(_is_bold(page, glyph.index) for glyph in samples),
                order=glyphs[0].index,
            )


def _samples(glyphs: list[Glyph]) -> tuple[Glyph, Glyph, Glyph]:
    return glyphs[0], glyphs[len(glyphs) // 2], glyphs[-1]


def _glyphs(page: pypdfium2.PdfTextPage) -> Iterator[Glyph]:
    """The visible characters, with the page turned so that most of them are upright."""
    box, handle, count = raw.FS_RECTF(), page.raw, page.count_chars()
    angles = (raw.FPDFText_GetCharAngle(handle, at) for at in range(0, count, count // 15 + 1))
    turns = range(mode([round(angle / (math.pi / 2)) % 4 for angle in angles] or [0]))
    after_space = after_break = False
    codes = list(map(partial(raw.FPDFText_GetUnicode, handle), range(count)))
    texts = {code: chr(min(code, sys.maxunicode)) for code in set(codes)}
    texts[_LAST_HYPHEN] = BROKEN_WORD
    fill_box, pointer = raw.FPDFText_GetLooseCharBox, byref(box)
    for index, code in enumerate(codes):
        text = texts[code]
        if text.isspace():
            after_space, after_break = True, after_break or text in "\r\n"
        elif code:
            fill_box(handle, index, pointer)
            left, top, right, bottom = _BOX.unpack(box)
            for _ in turns:
                left, right, bottom, top = -top, -bottom, left, right
            yield Glyph(text, index, left, right, bottom, top, after_space, after_break)
            after_space, after_break = False, text == BROKEN_WORD


def _lines(glyphs: list[Glyph]) -> Iterator[list[Glyph]]:
    start = 0
    for at, (before, glyph) in enumerate(pairwise(glyphs), 1):
        # PDFium runs lines together that overlap in height, as those of two columns may.
        if glyph.after_break or (
            glyph.after_space and abs(glyph.bottom - before.bottom) > glyph.top - glyph.bottom
        ):
            yield glyphs[start:at]
            start = at
    if glyphs:
        yield glyphs[start:]


def _font_size(page: pypdfium2.PdfTextPage, index: int) -> float:
    # Many programs set all text in size 1, and scale it.
    matrix = raw.FS_MATRIX()
    raw.FPDFText_GetMatrix(page.raw, index, matrix)
    return abs(float(raw.FPDFText_GetFontSize(page.raw, index))) * math.hypot(matrix.c, matrix.d)


def _is_bold(page: pypdfium2.PdfTextPage, index: int) -> bool:
    name = create_string_buffer(128)
    raw.FPDFText_GetFontInfo(page.raw, index, name, len(name), None)
    return _BOLD_FONT.search(name.value) is not None
