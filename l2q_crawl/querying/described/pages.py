"""What `described` keeps of a fetched page."""

import math
from collections import Counter
from collections.abc import Mapping
from functools import lru_cache
from itertools import filterfalse
from typing import NamedTuple

from l2q_crawl.querying.described.vocabulary import by_stem
from l2q_crawl.querying.strategy import JudgedPage
from l2q_crawl.text.documents import Document
from l2q_crawl.text.language import Language
from l2q_crawl.text.name_filter import NameFilter

# The chance that a page is relevant: if judged not to be, and at least and at most if judged so.
UNLIKELY, DOUBTFUL, SURE = 0.05, 0.2, 0.95


class ReadPage(NamedTuple):
    words: dict[str, str]  # by stem
    weights: dict[str, float]  # by stem, between 0 and 1: how well a query for it matches
    credit: float  # the chance that it is relevant


def read_page(
    page: JudgedPage, name: NameFilter, described: Mapping[str, float], language: Language
) -> ReadPage:
    """A verdict counts for more where the description's words are dense.

    Every result holds a word of its query, so verdicts alone would make all queries look good.
    """
    words, counts, weights = _stems_of(page.document, name, language)
    length = counts.total()
    weighed = sum([counts[stem] * trust for stem, trust in described.items() if stem in counts])
    density = weighed / math.sqrt(max(length, 6))
    sureness = min(density, 1) if length and described else 0.5
    credit = DOUBTFUL + (SURE - DOUBTFUL) * sureness if page.relevant else UNLIKELY
    return ReadPage(words, weights, credit)


@lru_cache(64)  # all harvests of an entity are told of a round's pages in turn
def _stems_of(
    document: Document, name: NameFilter, language: Language
) -> tuple[dict[str, str], Counter[str], dict[str, float]]:
    """For each stem, its first word, its count and its weight."""
    words = list(filterfalse(language.stop_words.__contains__, name.words(document.text)))
    counts = Counter(language.stems(words))
    damping = 0.3 + min(len(words) / 45, 4)  # as in BM25
    weights = {stem: count / (count + damping) for stem, count in counts.items()}
    return by_stem(words, language), counts, weights


def is_own(page: JudgedPage) -> bool:
    """Another entity's page comes without text, even if it names this one."""
    return page.about_entity and (page.relevant or bool(page.document.paragraphs))
