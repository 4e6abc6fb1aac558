"""From HTML to a document: the page's own paragraphs, without the site around them.

The rules take out what is known to be chrome. Only a page that says it is an article is cut down
to one: on a home page the facts are in lists, tables and contact blocks.
"""

import re
from collections.abc import Iterator
from itertools import groupby

from l2q_crawl.text.documents import Document, Paragraph
from l2q_crawl.text.html_embedded import metadata_of, unshown_lines
from l2q_crawl.text.html_lines import Markup, read_lines
from l2q_crawl.text.html_main import with_main_marked
from l2q_crawl.text.html_model import Line, Region
from l2q_crawl.text.html_recommendations import without_recommendations
from l2q_crawl.text.json_ld import Record, records_of, type_of

_LONGEST_HEADING = 200  # characters; a longer one is a tag left open, or used for its font
_LONGEST_JOINED_LINES = 300  # characters; enough for a postal address
_FEWEST_MENU_LINKS = 3
_LONGEST_MENU_LABEL = 30  # characters, on average; longer links are titles of works

_JUMP = re.compile(r"(?:skip|jump) to\b|back to top", re.IGNORECASE)
_MENU_HEADING = re.compile(
    r"\b(menu|navigation|links|contents|categories|tags|archives?|share|follow)\b", re.IGNORECASE
)


def read_html(markup: str) -> Document:
    """Extract a page's title and paragraphs, without its navigation, banners and footer.

    Broken markup gives whatever text can be read. Raises `Unreadable` if the page passes a limit.
    """
    page = read_lines(markup)
    records = records_of(text for kind, text in page.scripts if "ld+json" in kind)
    blocks = list(_joined(page.lines))
    for block in blocks:
        if len(block.text) > _LONGEST_HEADING:
            block.level = 0
    kept = _without_menus(without_recommendations(_without_chrome(blocks)))
    # Where markup is silent, a menu shows by its lines having been dropped.
    content = {id(block) for block in kept}
    menu = "\n".join(block.text for block in blocks if block.links and id(block) not in content)
    shown = {block.text for block in kept}
    links = [
        link._replace(in_menu=True)
        if not link.in_menu and link.text not in shown and link.text in menu
        else link
        for link in page.links
    ]
    unshown = list(_joined(unshown_lines(page, records, kept)))
    # Without its body in the markup, an article's other blocks cannot be told from it.
    is_whole = sum(line.prose for line in unshown) <= sum(block.prose for block in kept) / 2
    captions = [block for block in kept if block.in_caption]
    kept = with_main_marked(kept, page.boxes, is_whole and _is_article(page, records))
    shown = {block.text for block in kept}
    metadata = metadata_of(page, records, [c.text for c in captions if c.text not in shown])
    end = max((number + 1 for number, block in enumerate(kept) if block.main), default=0)
    paragraphs = tuple(_under_headings([*kept[:end], *unshown, *kept[end:]]))
    return Document(page.title, paragraphs, tuple(links), metadata=metadata)


def _is_article(page: Markup, records: list[Record]) -> bool:
    return ("og:type", "article") in page.meta or any(
        type_of(record).endswith(("Article", "BlogPosting")) for record in records
    )


def _joined(lines: list[Line]) -> Iterator[Line]:
    """Join lines that a `<br>` parts, unless they are the items of a long list."""
    runs: list[list[Line]] = []
    for line in lines:
        if line.continues and runs and runs[-1][-1].level == line.level:
            runs[-1].append(line)
        else:
            runs.append([line])
    for block, *others in runs:
        if not others:
            yield block
            continue
        short = len(block.text) + sum(len(line.text) for line in others) <= _LONGEST_JOINED_LINES
        for line in others:
            if short or line.text[0].islower() or (block.contact and line.contact):
                block.extend(line, " ")
            else:
                yield block
                block = line
        yield block


def _without_chrome(blocks: list[Line]) -> list[Line]:
    """Drop the chrome but for its contact details. Only those keep a `region`."""
    page_prose = sum(block.prose for block in blocks)
    kept = []
    for block in blocks:
        if block.region and _is_content(block.region, page_prose):
            block.main = not block.region.holds_contact or _wraps_page(block.region, page_prose)
            block.region = None
        if block.contact or not (block.region or (not block.prose and _JUMP.match(block.text))):
            kept.append(block)
    return kept


def _is_content(region: Region, page_prose: int) -> bool:
    """Whether a region only looks like chrome: the page's wrapper, a product, an author's card."""
    is_card = region.holds_contact and not (region.parent and region.parent.certain)
    is_product = region.sells and (not region.parent or _wraps_page(region.parent, page_prose))
    return _wraps_page(region, page_prose) or is_product or (is_card and not region.certain)


def _wraps_page(region: Region, page_prose: int) -> bool:
    holds_most = 2 * region.prose > page_prose
    return region.holds_main or (holds_most and (region.holds_title or not region.certain))


def _without_menus(blocks: list[Line]) -> list[Line]:
    kept: list[Line] = []
    for only_links, group in groupby(blocks, key=_is_only_links):
        run = list(group)
        heading = kept[-1] if kept and kept[-1].level > 1 else None
        if not only_links:
            kept += run
        elif heading and _MENU_HEADING.search(heading.text) and _looks_like_menu(run):
            kept.pop()
        elif heading or not _looks_like_menu(run):
            # Under a heading of its own, a list of links is content: students, courses, awards.
            kept += run
    return kept


def _is_only_links(block: Line) -> bool:
    if not block.links or block.prose or block.level or block.contact:
        return False
    return not any(cell.column for cell in block.cells)  # a menu has no column headers


def _looks_like_menu(run: list[Line]) -> bool:
    links = sum(block.links for block in run)
    length = sum(len(block.text) for block in run)
    return links >= _FEWEST_MENU_LINKS and length <= links * _LONGEST_MENU_LABEL


def _under_headings(blocks: list[Line]) -> Iterator[Paragraph]:
    heading, unused = Line("", 0), False
    for block in blocks:
        if unused and (block.level or block.region):
            yield Paragraph(heading.text, main=heading.main)
            unused = False
        if block.region:  # a footer's address is not part of the last section
            yield Paragraph(block.text, "", block.cells, block.main, block.breaks)
        elif block.level:
            heading, unused = block, True
        else:
            yield Paragraph(block.text, heading.text, block.cells, block.main, block.breaks)
            unused = False
    if unused:
        yield Paragraph(heading.text, main=heading.main)
