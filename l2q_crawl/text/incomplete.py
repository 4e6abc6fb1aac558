"""Telling when a page's text is elsewhere: in frames, in what scripts add, or at a new address."""

import re
from contextlib import suppress
from typing import Any, NamedTuple
from urllib.parse import urldefrag, urljoin

from lxml import etree

from l2q_crawl.text.documents import Document
from l2q_crawl.text.junk import junk_in
from l2q_crawl.text.notices import Junk

# In characters of a page's own text.
_FULL_PAGE = 2000  # its frames are accessories
_LONGEST_FORWARDING_NOTE = 800
LITTLE_TEXT = 200

_READING_TIME = 30  # seconds; a note that forwards its reader rarely waits so long
_FEWEST_LINKS = 2  # of a page that is a list of links
_SMALLEST_FRAME = 100  # pixels
_PARSED = 2**19  # bytes, so that a huge page without text cannot hold up a crawl
_FRAME = re.compile(rb"<i?frame\s", re.IGNORECASE)
_SCRIPT = re.compile(rb"<script(?![^>]{0,200}json)[\s>]", re.IGNORECASE)
_CHROME = ("nav", "aside", "footer", "header", "noscript", "template")
_HIDDEN = re.compile(r"display\s*:\s*none|visibility\s*:\s*hidden", re.IGNORECASE)
_ACCESSORY = re.compile(
    r"(?<![a-z])(?:ads?|advert\w*|banner|sponsor\w*|comments?|cookies?|consent|chat|newsletter)"
    r"(?![a-z])",
    re.IGNORECASE,
)
# The element that a framework fills.
_EMPTY_ROOT = re.compile(
    rb"""<(?:\w+\s[^<>]{0,200}?\bid=["']?_*(?:root|app|next|nuxt|gatsby|main|content)\b"""
    rb"|app-root)[^<>]{0,200}>\s*</",
    re.IGNORECASE,
)
_PLACEHOLDER = re.compile(r"\W*(?:(?:loading|please wait)\b.{0,30})?", re.IGNORECASE)
_FORWARDING = re.compile(
    r"\b(?:redirect(?:ed|ing)|(?:page|site|website) has (?:been )?moved|"
    r"you (?:will be|are being) (?:\w+ )?(?:taken|forwarded|sent|transferred))\b",
    re.IGNORECASE,
)


class Frame(NamedTuple):
    url: str
    markup: str = ""  # of a frame that is written into its page


def text_length(document: Document) -> int:
    return sum(len(paragraph.text) for paragraph in document.paragraphs)


def may_be_incomplete(document: Document) -> bool:
    return text_length(document) < _FULL_PAGE


def frames_in(body: bytes, url: str, encoding: str | None) -> list[Frame]:
    """The frames that may hold a page's content, in order."""
    if not _FRAME.search(body := body[:_PARSED]):
        return []
    markup = body.decode(encoding or "utf-8", "replace").encode()
    root = etree.fromstring(markup, etree.HTMLParser(encoding="utf-8"))
    if root is None:
        return []
    base = absolute(url, next(iter(root.xpath("//base/@href")), "")) or url
    frames = []
    for element in root.iter("frame", "iframe"):
        if element.tag == "iframe" and _is_accessory(element):
            continue
        if element.get("srcdoc"):
            frames.append(Frame(base, element.get("srcdoc")))
        elif source := element.get("src") or element.get("data-src"):
            frames.append(Frame(urldefrag(absolute(base, source)).url))
    return frames


def absolute(base: str, href: str) -> str:
    """Empty if the address is malformed."""
    with suppress(ValueError):
        return urljoin(base, href.strip())
    return ""


def _is_accessory(iframe: Any) -> bool:
    sizes = (iframe.get(side, "").removesuffix("px") for side in ("width", "height"))
    names = " ".join(iframe.get(name, "") for name in ("id", "class", "name", "title"))
    return (
        any(size.isdecimal() and float(size) < _SMALLEST_FRAME for size in sizes)
        or _ACCESSORY.search(names) is not None
        or any(
            each.tag in _CHROME or "hidden" in each.attrib or _HIDDEN.search(each.get("style", ""))
            for each in (iframe, *iframe.iterancestors())
        )
    )


def is_shell(document: Document, body: bytes) -> bool:
    """Whether the page leaves its text to scripts. A bot check or an error page is no shell."""
    if not _SCRIPT.search(body) or (junk := junk_in(document)) not in (None, Junk.NOTICE):
        return False
    text = " ".join(paragraph.text for paragraph in document.paragraphs)
    if junk and "javascript" in text.lower():
        return True
    if len(text) >= LITTLE_TEXT:
        return False
    is_blank = _PLACEHOLDER.fullmatch(text) and (text or len(document.links) < _FEWEST_LINKS)
    return bool(is_blank or _EMPTY_ROOT.search(body[:_PARSED]))


def only_forwards(document: Document, url: str, target: str, delay: float) -> bool:
    """Whether a page that refreshes to `target` after `delay` seconds says no more than that."""
    if (length := text_length(document)) > _LONGEST_FORWARDING_NOTE:
        return False
    offered = (absolute(url, link.href) for link in document.links if not link.in_menu)
    # Articles send idle readers to the front page, and link to it as well.
    is_offered = target in offered and target != absolute(url, "/")
    is_brief = length < (LITTLE_TEXT if delay < _READING_TIME else LITTLE_TEXT // 2)
    return is_brief or is_offered or _FORWARDING.search(document.text) is not None
