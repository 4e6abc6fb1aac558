"""An in-memory index that answers like any of the engine models, for many entities at once."""

from collections.abc import Iterable, Sequence
from zlib import crc32

import numpy as np
from scipy import sparse

from l2q_crawl.arrays import Floats, Ints
from l2q_crawl.index.engine_models import EngineModel, RankingFunction
from l2q_crawl.index.postings import MU, Postings
from l2q_crawl.index.traits import Matching
from l2q_crawl.text.corpus import LabelledPage
from l2q_crawl.text.language import ENGLISH, Language

K1, B = 1.2, 0.75
NO_PAGE = -1


class Simulator:
    """Searches labelled pages in memory as any of the engine models would.

    Pages are numbered by entity and then by a hash of the URL, which is also how ties rank.
    """

    def __init__(self, pages: Iterable[LabelledPage], language: Language = ENGLISH) -> None:
        self.language = language
        words, stems = language.words, language.stems
        self.pages = sorted(pages, key=lambda p: (p.entity, crc32(p.url.encode()), p.url))
        names, self.owner = np.unique([p.entity for p in self.pages], return_inverse=True)
        self.entities: list[str] = names.tolist()
        self._first_pages = self.owner.searchsorted(np.arange(len(names) + 1))
        # A page on the web names its subject, even where a corpus's excerpt does not.
        postings = Postings.build(words(f"{p.entity} {p.document.text}") for p in self.pages)
        self.vocabulary = postings.terms
        shape = (len(self.pages), len(self.vocabulary))
        counts = sparse.csc_array((postings.counts, postings.pages, postings.starts), shape)
        self.holds = counts.tocsr().sign().astype(float)  # by page and word
        bm25, stem_numbers = _bm25(counts, stems(list(self.vocabulary)), postings.lengths)
        likelihood = counts.multiply(1 / (MU * postings.shares)).tocsc().log1p()
        self._weights = {RankingFunction.BM25: bm25, RankingFunction.DIRICHLET: likelihood}
        self._stem_numbers = stem_numbers
        self._length_cost = np.log1p(postings.lengths / MU)
        self._named = sparse.vstack(
            [
                sparse.csr_array(self.scores(RankingFunction.BM25, words(n))[None, :])
                for n in self.entities
            ],
            format="csr",
        )
        # What its entity's name adds to each page's BM25 score.
        self.name_scores: Floats = self._named[self.owner, np.arange(len(self.pages))]

    def weights(self, ranker: RankingFunction, query: Sequence[str]) -> sparse.csc_array:
        """What each known word of the query adds to each page that holds it."""
        return self._weights[ranker][:, self._columns(ranker, query)]

    def word_cost(self, ranker: RankingFunction) -> Floats:
        """What each word of a query takes from each page, whether it holds the word or not."""
        cost: Floats = self._length_cost * (ranker is RankingFunction.DIRICHLET)
        return cost

    def scores(self, ranker: RankingFunction, query: Sequence[str]) -> Floats:
        pages, weights = _entries(self._weights[ranker], columns := self._columns(ranker, query))
        added = np.bincount(pages, weights, len(self.pages))
        scores: Floats = added - len(columns) * self.word_cost(ranker)
        return scores

    def search(
        self, model: EngineModel, query: Sequence[str], entities: Ints, depth: int, names: int = 1
    ) -> Ints:
        """For each entity, in ascending order, the best pages for its name and then the query.

        The name is said `names` times. Rows with too few results are padded with `NO_PAGE`.
        """
        if not model.heeds_repeats:
            by_stem = dict(zip(self.language.stems(list(query)), query, strict=True))
            query, names = list(by_stem.values()), 1
        scores = self.scores(model.ranker, query)
        if model.matching is Matching.OPEN:
            contenders = self._naming_or_best(entities, scores, depth, names)
            return best_in_rows(*contenders, len(entities), depth)
        rows, pages = _spans(self._first_pages, entities)
        if model.matching is Matching.ALL:
            holders, _ = _entries(self._weights[model.ranker], self._columns(model.ranker, query))
            eligible = np.bincount(holders, minlength=len(scores))[pages] == len(query)
            rows, pages = rows[eligible], pages[eligible]
        # The first mention selects the pages. Further ones rank them, like any other word.
        scores = scores[pages] + (names - 1) * self.name_scores[pages]
        return best_in_rows(rows, pages, scores, len(entities), depth)

    def _columns(self, ranker: RankingFunction, query: Sequence[str]) -> list[int]:
        if ranker is RankingFunction.BM25:
            columns = [self._stem_numbers.get(stem) for stem in self.language.stems(list(query))]
        else:
            columns = [self.vocabulary.get(word) for word in query]
        return [column for column in columns if column is not None]

    def _naming_or_best(
        self, entities: Ints, scores: Floats, depth: int, names: int
    ) -> tuple[Ints, Ints, Floats]:
        """Only a page with the name, or one of the best without it, can rank high."""
        best = _best(scores, depth)
        pages, name = _entries(self._named, entities.tolist())
        named = scores[pages] + names * name
        high = (named >= scores[best].min()).nonzero()[0]
        ends = np.diff(self._named.indptr)[entities].cumsum()
        rows, pages = ends.searchsorted(high, "right"), pages[high]
        column = np.full(len(scores), len(best))
        column[best] = np.arange(len(best))
        unnamed = np.ones((len(entities), len(best) + 1), bool)
        unnamed[rows, column[pages]] = False
        more_rows, more = unnamed[:, :-1].nonzero()
        return (
            np.concatenate([rows, more_rows]),
            np.concatenate([pages, best[more]]),
            np.concatenate([named[high], scores[best[more]]]),
        )


def best_in_rows(rows: Ints, pages: Ints, scores: Floats, height: int, depth: int) -> Ints:
    """A table of each row's best pages, padded with `NO_PAGE`."""
    sizes, ranks = np.bincount(rows, minlength=height), np.arange(depth)
    places = np.where(ranks < sizes[:, None], (sizes.cumsum() - sizes)[:, None] + ranks, -1)
    table: Ints = np.append(ranked_in_rows(rows, pages, scores), NO_PAGE)[places]
    return table


def ranked_in_rows(rows: Ints, pages: Ints, scores: Floats) -> Ints:
    """The pages by row, and then by falling score. Ties go to the lower page."""
    if not len(rows):
        return pages
    # Row, score and page share one integer, as a plain sort is many times faster than `argsort`.
    page_bits, row_shift = int(pages.max()).bit_length(), 63 - int(rows.max()).bit_length()
    behind = scores.max() - scores
    behind *= (1 << row_shift - page_bits - 1) / (behind.max() + 1)
    keys: Ints = rows << row_shift | behind.astype(np.int64) << page_bits | pages
    keys.sort()
    return keys & (1 << page_bits) - 1


def _best(scores: Floats, count: int) -> Ints:
    """The pages with the highest scores. Ties go to the lower page."""
    count = min(count, len(scores))
    least = np.partition(scores, -count)[-count]
    return np.concatenate([np.flatnonzero(scores > least), np.flatnonzero(scores == least)])[:count]


def _entries(matrix: sparse.csr_array | sparse.csc_array, lines: list[int]) -> tuple[Ints, Floats]:
    """The pages and weights in these compressed rows or columns, without SciPy's fixed costs."""
    spans = [slice(0), *(slice(matrix.indptr[n], matrix.indptr[n + 1]) for n in lines)]
    return (
        np.concatenate([matrix.indices[span] for span in spans], dtype=np.intp),
        np.concatenate([matrix.data[span] for span in spans]),
    )


def _spans(starts: Ints, chosen: Ints) -> tuple[Ints, Ints]:
    """Every position from `starts[n]` up to `starts[n + 1]`, after the place of n in `chosen`."""
    sizes = starts[chosen + 1] - starts[chosen]
    rows = np.arange(len(chosen)).repeat(sizes)
    return rows, np.arange(len(rows)) + (starts[chosen + 1] - sizes.cumsum()).repeat(sizes)


def _bm25(
    counts: sparse.csc_array, word_stems: list[str], lengths: Ints
) -> tuple[sparse.csc_array, dict[str, int]]:
    """Each stem's weight in each page, and the stems' numbers."""
    numbers = {stem: number for number, stem in enumerate(dict.fromkeys(word_stems))}
    columns = [numbers[stem] for stem in word_stems]
    merge = sparse.csr_array((np.ones(len(columns)), columns, np.arange(len(columns) + 1)))
    weights = (counts @ merge).tocsc()
    holders = np.diff(weights.indptr)
    idf = np.log((len(lengths) + 1) / (holders + 0.5))
    damping = K1 * (1 - B + B * lengths / lengths.mean())
    weights.data *= np.repeat(idf, holders) / (weights.data + damping[weights.indices])
    return weights, numbers
