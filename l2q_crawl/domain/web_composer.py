"""Composing a query for an engine on which the name is just more words, and each counts once.

Every word lifts other entities' pages too, and the name's weight is fixed. So a query grows only
while a word brings in more of the peers' relevant pages than it lets other pages push out.
"""

import numpy as np

from l2q_crawl.arrays import Floats, Ints
from l2q_crawl.domain.query_composer import QueryComposer, logistic
from l2q_crawl.index.engine_models import RankingFunction
from l2q_crawl.index.simulator import Simulator, best_in_rows, ranked_in_rows

POOL, LONGEST = 60, 12
SOFTNESS = 0.15  # of the cut-off between pages read and unread, in typical word weights
LEAST_GAIN = 0.01  # the share by which a word must raise the query's worth


class WebComposer:
    """Composes queries from the best words of a `QueryComposer`, one for each stem."""

    def __init__(self, simulator: Simulator, composer: QueryComposer) -> None:
        language, by_stem = simulator.language, dict[str, str]()
        for stem, word in zip(language.stems(composer.pool), composer.pool, strict=True):
            if word not in language.stop_words:
                by_stem.setdefault(stem, word)
        self._simulator, self._pool = simulator, list(by_stem.values())[:POOL]
        self._weights = simulator.weights(RankingFunction.BM25, self._pool).sorted_indices()
        self._pages = self._weights.indices.astype(np.intp)
        self._words = np.repeat(np.arange(len(self._pool)), np.diff(self._weights.indptr))

    def compose(self, depth: int, worth: Floats) -> tuple[str, ...]:
        """The query whose first `depth` results hold the most `worth`."""
        simulator, wanted = self._simulator, np.flatnonzero(worth)
        weights, scores = self._weights[wanted].toarray(order="F").T, np.zeros(len(worth))
        chosen: list[int] = []
        best = 0.0
        for _ in range(min(LONGEST, len(self._pool))):
            named = scores + simulator.name_scores
            cut_offs = self._cut_offs(named, scores, depth)[:, simulator.owner[wanted]]
            margins = named[wanted] + weights - cut_offs
            read = logistic(margins / (SOFTNESS * self._weights.data.mean())) @ worth[wanted]
            read[chosen] = 0
            if read.max() <= best * (1 + LEAST_GAIN):
                break
            best = read.max()
            chosen.append(int(read.argmax()))
            span = slice(*self._weights.indptr[chosen[-1] : chosen[-1] + 2])
            scores[self._pages[span]] += self._weights.data[span]
        return tuple(self._pool[word] for word in chosen)

    def _cut_offs(self, named: Floats, scores: Floats, depth: int) -> Floats:
        """By next word and peer, the score between the last result read and the first unread."""
        own = self._best_scores(self._simulator.owner, named, depth + 1)
        others = self._best_scores(np.zeros(len(scores), int), scores, depth + 1)
        others = np.sort(others)[:, :, -depth - 1 :].repeat(own.shape[1], axis=1)
        ranked = np.concatenate([own, others], axis=2)
        ranked.sort()
        cut_offs: Floats = (ranked[:, :, -depth - 1] + ranked[:, :, -depth]) / 2
        return cut_offs

    def _best_scores(self, rows: Ints, scores: Floats, depth: int) -> Floats:
        """By next word and row of pages, scores that include the `depth` best.

        They are those of the pages that lead now, and of the best that the word lifts among them.
        """
        height, width = rows[-1] + 1, len(self._pool)
        top = best_in_rows(rows, np.arange(len(rows)), scores, height, depth)
        now = np.append(scores, 0)[top]
        # Single precision sorts several times faster.
        table = np.tile(np.pad(now.astype(np.float32), [(0, 0), (0, depth)]), (width, 1))
        places = np.full(len(rows) + 1, -1)  # the last entry stands for `NO_PAGE`
        places[top] = np.arange(depth)
        place, row = places[self._pages], rows[self._pages]
        cells, lifted = self._words * height + row, scores[self._pages] + self._weights.data
        leads = np.flatnonzero(place >= 0)
        table[cells[leads], place[leads]] = lifted[leads]
        rises = np.flatnonzero((lifted > now[:, -1][row]) & (place < 0))
        cells = cells[rises]
        ranked = ranked_in_rows(cells, rises, lifted[rises])
        sizes = np.bincount(cells)
        place = np.arange(len(cells)) - (sizes.cumsum() - sizes)[cells]
        kept = np.flatnonzero(place < depth)
        table[cells[kept], depth + place[kept]] = lifted[ranked[kept]]
        return table.reshape(width, height, -1)
