"""A query of the entity's own words, chosen on the paper's graph by template utility."""

from collections import Counter
from collections.abc import Collection, Sequence
from functools import lru_cache
from itertools import chain, compress

import numpy as np

from l2q_crawl.querying.candidates import BITS
from l2q_crawl.querying.entity_graph import EntityGraph
from l2q_crawl.querying.strategy import JudgedPage, Move
from l2q_crawl.text.documents import Document
from l2q_crawl.text.entities import Entity
from l2q_crawl.text.language import Language


def own_words_move(
    graph: EntityGraph,
    entity: Entity,
    pages: Sequence[JudgedPage],
    said: Collection[str],
    length: int,
    page_size: int | None,
    language: Language,
) -> Move | None:
    """The best words of the relevant pages that no query has said, if there are any.

    The pages that they came from will rank first, so the move starts past them where it can.
    """
    held = [_words_of(page.document, language) for page in pages]
    holders = Counter(chain.from_iterable(held))
    relevant = Counter(chain.from_iterable(compress(held, (page.relevant for page in pages))))
    said = {*said, *entity.seed_words, *language.words(entity.context)}
    graph.add(pages)
    candidates, precision = graph.candidates, graph.precision()
    single = np.flatnonzero(candidates.keys >> BITS == 0)
    utility = {
        word: own * relevant[word] * (relevant[word] / holders[word]) ** 2
        for token, own in zip(
            candidates.keys[single].tolist(), precision[single].tolist(), strict=True
        )
        if (word := candidates.tokens[token]) in relevant and word not in said
    }
    chosen = tuple(sorted(utility, key=lambda word: (-round(utility[word], 6), word))[:length])
    if not chosen:
        return None
    sources = sum(not own.isdisjoint(chosen) for own in held)
    return Move(chosen, 1 + sources // page_size if page_size else 1)


@lru_cache(256)  # an entity's harvests meet the same pages
def _words_of(document: Document, language: Language) -> frozenset[str]:
    return frozenset(language.words(document.text))
