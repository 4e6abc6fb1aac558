"""A site's template, found as the paragraphs with which its pages begin and end alike.

Content recurs too, such as a paper on two lists or a row in two products' tables. But it stands
among a page's own text, and a template stands around that.
"""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby

from l2q_crawl.text.documents import Document

_WIDEST_GAP = 1  # paragraphs in a row by which a template may differ, such as a breadcrumb
_LONGEST_LINE = 200  # characters; longer text is content until a third page has it


def template_of(page: Document, others: Iterable[Document]) -> list[int]:
    """The numbers of the paragraphs that belong to the template, given other pages of the site."""
    texts = [paragraph.text for paragraph in page.paragraphs]
    found: Counter[int] = Counter()
    for other in others:
        theirs = [paragraph.text for paragraph in other.paragraphs]
        end = (len(texts) - 1 - number for number in _shared_opening(texts[::-1], theirs[::-1]))
        found.update({*_shared_opening(texts, theirs), *end})
    template = {n for n, pages in found.items() if pages >= _fewest_others(texts[n])}
    for table in _tables(page) if template else ():
        if not table <= template:  # one row of its own makes all of it the page's
            template -= table
    # A page with nothing else is where that text belongs.
    return sorted(template) if len(template) < len(texts) else []


def _fewest_others(text: str) -> int:
    return 1 if len(text) <= _LONGEST_LINE else 2


def _tables(page: Document) -> Iterator[set[int]]:
    """The numbers of each run of rows or labelled values in the main content."""
    runs = groupby(enumerate(page.paragraphs), key=lambda pair: pair[1].main and any(pair[1].cells))
    return ({number for number, _ in run} for is_table, run in runs if is_table)


def _shared_opening(ours: Sequence[str], theirs: Sequence[str]) -> list[int]:
    """The numbers of our texts that they have in the same order, up to the first wide gap."""
    shared, start, gap = [], 0, 0
    for number, text in enumerate(ours):
        if text in (near := theirs[start : start + _WIDEST_GAP + 1]):
            start, gap = start + near.index(text) + 1, 0
            shared.append(number)
        elif (gap := gap + 1) > _WIDEST_GAP:
            break
    # A single text in two different places is a quotation.
    return shared if len(shared) > 1 or shared == [start - 1] else []
