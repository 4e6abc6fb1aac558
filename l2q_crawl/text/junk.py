"""Recognising junk pages, such as a soft 404 or a bot check.

A notice such as "page not found" is not enough: the page must also say little else.
"""

import re
from collections import Counter
from collections.abc import Iterator
from functools import lru_cache

from l2q_crawl.text.documents import Document
from l2q_crawl.text.language import stop_words
from l2q_crawl.text.notices import Junk, is_filler, notice_in
from l2q_crawl.text.words import unaccented, words

_LONGEST_NOTICE_PAGE = 4000  # characters
_OPENING = 3  # sentences
# The most other words on a junk page that has:
_BESIDE_ANY_NOTICE = 2
_BESIDE_AN_OPENING_NOTICE = 30  # or one as its title
_BESIDE_SEVERAL_NOTICES = 80
_LONGEST_LABEL = 3  # words
_FEWEST_STUFFED_WORDS = 60
_STUFFED_SAMPLE = 2000  # characters
_FEWEST_LISTED_WORDS = 150
_LONGEST_ENTRY = 30  # words; a longer run without a comma is no title, but words in a row
_LONGEST_LOWER_CASE_ENTRY = 5
_FULL_STOP = re.compile(r"\.(?<!\d\.)[ \n]")  # not that of a numbered list
_ENTRY_BREAK = re.compile(r"[\n,;|·•]")

# It starts with one class, which scans fastest.
_SENTENCE_BREAK = re.compile(r"[\s。！？](?:(?<=[。！？])|(?<=[.!?…]\s)|[-–—|·»]+\s)")
_SEARCH_TITLE = re.compile(r"(?:search results|you searched)(?: for |$)")
_TO_THE_READER = re.compile(r"\b(?:you|your|please)\b")


def junk_in(document: Document, name: str = "", query: str = "") -> Junk | None:
    """Why the page is junk, if it is. Echoing the entity's name or the query says nothing."""
    title = list(_sentences(document.title))
    echo = set(words(unaccented(f"{name} {query}")))
    if any(map(_SEARCH_TITLE.match, title)) and not echo.isdisjoint(" ".join(title).split()):
        return Junk.SEARCH_PAGE
    blocks = Document("", document.paragraphs).blocks()
    if _is_stuffed(blocks) or _is_word_list(blocks):
        return Junk.SPAM
    if sum(map(len, blocks)) > _LONGEST_NOTICE_PAGE:
        return None
    body, found = _read_short_page(tuple(title), tuple(blocks))
    own_name = _plain(name)  # a film may be called "Access Denied"
    notices = {sentence: junk for sentence, junk in found.items() if sentence != own_name}
    if not notices:
        return None
    others = [s for s in body if s not in notices and not is_filler(s)]
    refusals = [sentence for sentence, junk in notices.items() if _is_refusal(sentence, junk)]
    if any(sentence in refusals for sentence in [*title, *body[:_OPENING]]):
        most = _BESIDE_SEVERAL_NOTICES if len(refusals) > 1 else _BESIDE_AN_OPENING_NOTICE
        others = [sentence for sentence in others if not _TO_THE_READER.search(sentence)]
    elif any(sentence in notices for sentence in title):
        most = _BESIDE_AN_OPENING_NOTICE
    else:
        most = _BESIDE_ANY_NOTICE
    said = sum(word not in echo for sentence in others for word in sentence.split())
    return notices[(refusals or list(notices))[0]] if said <= most else None


@lru_cache(512)  # a crawl asks when it stores a page, and again when it judges it
def _read_short_page(
    title: tuple[str, ...], blocks: tuple[str, ...]
) -> tuple[list[str], dict[str, Junk]]:
    """The body's sentences, and the notices among those and the title's."""
    body = [sentence for block in blocks for sentence in _sentences(block)]
    return body, {s: junk for s in [*title, *body] if (junk := notice_in(s))}


def _is_refusal(sentence: str, junk: Junk) -> bool:
    """Good pages have cookie notices too, and search boxes that say "No results"."""
    if junk is Junk.SEARCH_PAGE:
        return len(sentence.split()) > _LONGEST_LABEL
    return junk is not Junk.NOTICE


def _sentences(text: str) -> Iterator[str]:
    for sentence in _SENTENCE_BREAK.split(text):
        head, _, tail = sentence.partition(": ")
        head, tail = _plain(head), _plain(tail)
        # "Access denied: the politics of filtering" is one title, and no notice.
        if len(tail.split()) > _LONGEST_LABEL and not notice_in(tail):
            yield f"{head} {tail}".lstrip()
        else:
            yield from filter(None, [head, tail])


def _plain(text: str) -> str:
    return " ".join(words(unaccented(text))) if text else ""


def _is_stuffed(blocks: list[str]) -> bool:
    """Whether the page is mostly one run of a few keywords, over and over, with no grammar."""
    longest = max(blocks, key=len, default="")
    if 5 * len(longest) < 4 * sum(map(len, blocks)) or not longest.isascii():
        return False
    run = words(longest[:_STUFFED_SAMPLE])
    return (
        len(run) >= _FEWEST_STUFFED_WORDS
        and 6 * len(set(run)) <= len(run)
        and 20 * sum(word in stop_words() or not word.isalpha() for word in run) <= len(run)
    )


def _is_title(entry: list[str]) -> bool:
    """Whether the words may be one name or title, and not just a line of a word list."""
    is_lower_case = all(map(str.islower, entry))
    return 1 < len(entry) <= (_LONGEST_LOWER_CASE_ENTRY if is_lower_case else _LONGEST_ENTRY)


def _is_word_list(blocks: list[str]) -> bool:
    """Whether the page is little but a list of common words, as a dictionary's index is.

    Names have capitals, and the entries in a list of courses or products have several words.
    """
    text = "\n".join(blocks)
    tokens = text.count(" ") + len(blocks)
    if tokens < _FEWEST_LISTED_WORDS or 50 * len(_FULL_STOP.findall(text)) > tokens:
        return False
    entries = [
        [word for word in entry.split() if word[0].isalpha()] for entry in _ENTRY_BREAK.split(text)
    ]
    loose = [word for entry in entries if not _is_title(entry) for word in entry]
    common = Counter(word for word in loose if word.islower() and word.isalpha())
    return (
        common.total() >= max(_FEWEST_LISTED_WORDS, 0.8 * sum(map(len, entries)))
        # In any language, running text repeats its few commonest words.
        and sum(count for _, count in common.most_common(3)) <= 0.06 * common.total()
    )
