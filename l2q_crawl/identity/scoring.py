"""The confidence that each page of a name is about one entity, and not about a namesake.

A page's log-odds are a prior plus its weighted evidence. The prior is high until the pages show
that the name is shared, and then so low that a page needs evidence.
"""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

import numpy as np

from l2q_crawl.identity.contradictions import Contradictions
from l2q_crawl.identity.hints import Hints
from l2q_crawl.identity.page_features import PageFeatures
from l2q_crawl.identity.similarity import Matrix, PageSimilarity, groups

ALIKE = 0.025  # the mean cosine from which pages are taken to be about one entity
_SEED = np.array([0.3, 0.45, 0.25])  # of the columns of `Hints.held_by`
_ANCHOR = 0.4  # the squared share of the context from which a page speaks for the entity
_ACCEPTED = 0.5  # how far a page speaks for the entity once it is accepted on others' evidence
_NEIGHBOURS = 3
_FEWEST_SITES = 4  # from which their disagreement means something
_FEWEST_TERMS = 40  # from which a page's wording tells whose it is
_FEWEST_UNEXPLAINED = 3  # sites whose pages point to another bearer
_MOST_DEVOTED = 2  # pages of one site, beyond which they are sides of one bearer
_UNSHARED = 3.0  # the log-odds of a page before any evidence, if the name is not shared
_MARGIN = 1.0  # the log-odds that a page of a shared name needs while more pages may come


class Weights(NamedTuple):
    """What each kind of evidence adds to the log-odds. `benchmarks/namesakes.py` fits them."""

    shared: float = -3.2  # the prior, if the name is shared
    context: float = 0.2
    context_near_name: float = 3.1
    context_as_phrase: float = 1.0
    likeness: float = 2.6  # to the entity's pages that are most like it
    neighbours: float = 3.7  # the share of the pages like it that are the entity's
    rival: float = -3.1  # it holds the context of another row of the list
    rival_neighbours: float = -4.1
    # These are too rare to fit. Each is set so that it decides a page with no other evidence.
    link: float = 3.6
    best_phrase: float = 3.0  # it has the context as a phrase, and no page is a better seed
    contradiction: float = -6.0


@dataclass
class Known:
    """What is settled about an entity's pages."""

    certain: set[PageFeatures] = field(default_factory=set)  # on its site, vouched for or chosen
    accepted: set[PageFeatures] = field(default_factory=set)
    others: set[PageFeatures] = field(default_factory=set)  # of candidates that were not chosen


class PageScores:
    """Scores the pages that have the name. Nothing costly is computed for a name in no doubt."""

    def __init__(
        self,
        pages: Sequence[PageFeatures],
        hints: Hints,
        rivals: Sequence[Hints],
        known: Known,
        similarity: PageSimilarity,
        weights: Weights,
    ) -> None:
        self._pages, self._hints, self._rivals, self._known = pages, hints, rivals, known
        self._similarity, self._weights = similarity, weights
        self._row = {page: row for row, page in enumerate(pages)}

    def __contains__(self, page: PageFeatures) -> bool:
        return page in self._row

    def confidence(self, page: PageFeatures) -> float:
        return float(1 / (1 + np.exp(-self._log_odds[self._row[page]])))

    def admits(self, page: PageFeatures, *, final: bool) -> bool:
        """Whether the page is the entity's. Until `final`, an unclear page is not admitted."""
        row = self._row[page]
        if final or self._log_odds[row] <= 0:
            return bool(self._log_odds[row] > 0)
        if self.is_shared or self._may_be_shared:
            is_settled = self._seeds.any() or not (self._hints.context or self._is_crowded)
            is_clear = self._weights.shared + self._evidence[row] > _MARGIN
            return bool(is_settled and is_clear)
        awaits_context = self._hints.context and not self._anchors
        return not (awaits_context and page.states_post)

    def groups(self, pages: Sequence[PageFeatures]) -> list[list[PageFeatures]]:
        """These pages by the entity that they seem to be about, the most prominent first."""

        def prominence(group: list[PageFeatures]) -> int:
            devoted = sites(page for page in group if page.headlined)
            return sites(group) + devoted + len(self._known.accepted.intersection(group))

        if not (rows := [self._row[page] for page in pages]):
            return []
        found = groups(self._cosines[np.ix_(rows, rows)], ALIKE)
        return sorted(([pages[n] for n in group] for group in found), key=prominence, reverse=True)

    @cached_property
    def _log_odds(self) -> Matrix:
        if not self.is_shared:
            return _UNSHARED + self._weights.contradiction * self._doubt
        if self._hints.context and not self._seeds.any():  # the most prominent is someone else
            return np.full(len(self._pages), self._weights.shared)
        return self._weights.shared + self._evidence

    # Whether the name is shared

    @cached_property
    def is_shared(self) -> bool:
        if self._known.others or self._rival_seeds.any() or (self._rivals and self._anchors):
            return True
        if not self._is_person:
            return False
        if not self._hints.context or not self._seeds.any():
            return self._is_crowded
        # Pages without evidence are another bearer's if they agree, or are devoted to the name.
        devoted = [page for page in self._unexplained if page.headlined]
        return max(map(sites, [devoted, *self.groups(self._unexplained)])) >= _FEWEST_UNEXPLAINED

    @cached_property
    def _may_be_shared(self) -> bool:
        """The first results of a search with the context show few of a name's other bearers."""
        if not self._hints.context or not self._is_person:
            return False
        return not self._seeds.any() or sites(self._unexplained) > 1

    @cached_property
    def _is_person(self) -> bool:
        """Only then does disagreement tell: a country's pages on crime and on weather differ."""
        pages = self._pages
        return sites(pages) >= _FEWEST_SITES and sites(p for p in pages if p.of_person) > 1

    @cached_property
    def _is_crowded(self) -> bool:
        """Whether the sites that devote a page to the name mostly disagree."""
        devoted = [page for page in self._pages if page.headlined and _is_telling(page)]
        count = sites(devoted)
        return count >= _FEWEST_SITES and 2 * max(map(sites, self.groups(devoted))) <= count

    @cached_property
    def _unexplained(self) -> list[PageFeatures]:
        """Pages without evidence. The many that one site devotes to a name differ by topic."""
        lacking = self._weights.shared + self._evidence <= 0
        devoted = Counter(page.site for page in self._pages if page.headlined)
        return [
            page
            for page, lacks in zip(self._pages, lacking, strict=True)
            if lacks and _is_telling(page) and devoted[page.site] <= _MOST_DEVOTED
        ]

    # Evidence

    @cached_property
    def evidence(self) -> Matrix:
        """A row for each page, and a column for each of the `Weights` after the prior."""
        seeds = self._seeds
        if not seeds.any():
            seeds = self._marked(self.groups(self._pages)[0])
        rivals = self._rival_seeds
        # Unless namesakes are known too, one wrong page would draw in all that are like it.
        if rivals.any():
            seeds = np.maximum(seeds, _ACCEPTED * self._marked(self._known.accepted))
        nearest = np.sort(self._cosines * seeds)[:, -_NEIGHBOURS:].sum(1) / _NEIGHBOURS
        return np.column_stack(
            [
                self._context,
                np.log1p(nearest / 0.02),
                self._among_neighbours(seeds),
                rivals.max(1),
                self._among_neighbours(rivals).max(1),
                self._linked(seeds),
                self._best_phrase,
                self._contradicting,
            ]
        )

    @cached_property
    def _evidence(self) -> Matrix:
        total: Matrix = self.evidence @ np.array(self._weights[1:])
        return total

    @cached_property
    def _context(self) -> Matrix:
        held = self._hints.held_by(self._pages)
        held[self._marked(self._known.others) > 0] = 0
        return held

    @cached_property
    def _seeds(self) -> Matrix:
        """How far each page is the entity's on its own evidence."""
        seeds: Matrix = np.maximum(self._context @ _SEED, self._marked(self._known.certain))
        return seeds

    @cached_property
    def _best_phrase(self) -> Matrix:
        """Where no page has the whole context near the name, the best one lacks neighbours."""
        best = self._seeds.max()
        marks: Matrix = self._context[:, 2] * (self._seeds == best) * (not np.isclose(best, 1))
        return marks

    @cached_property
    def _rival_seeds(self) -> Matrix:
        """The same for the namesakes that are known, with a column for each."""
        listed = (rival.held_by(self._pages) @ _SEED for rival in self._rivals)
        seeds = np.column_stack([*listed, self._marked(self._known.others)])
        # A page with two contexts is no less this entity's: the rows may be one person's.
        unclaimed: Matrix = seeds * (1 - self._seeds[:, None])
        return unclaimed

    @cached_property
    def _anchors(self) -> list[PageFeatures]:
        shares = zip(self._pages, self._context[:, 0], strict=True)
        return [page for page, share in shares if share >= _ANCHOR or page in self._known.certain]

    @cached_property
    def _contradictions(self) -> Contradictions:
        hints, accepted = self._hints, self._known.accepted
        return Contradictions(
            self._pages, self._anchors, hints.context, hints.attributes, accepted, self._resembles
        )

    @cached_property
    def _contradicting(self) -> Matrix:
        return self._marked(page for page in self._pages if page in self._contradictions)

    @cached_property
    def _doubt(self) -> Matrix:
        """1 for a page that contradicts the entity's, or is far more like one that does."""
        doubt = self._contradicting.copy()
        if others := [page for page in self._pages if doubt[self._row[page]]]:
            own = self._contradictions.own
            for page in set(self._pages).difference(own, others):
                bar = 2 * max(ALIKE, self._likeness(page, own))
                doubt[self._row[page]] = self._likeness(page, others) > bar
        return doubt

    def _among_neighbours(self, seeds: Matrix) -> Matrix:
        """The mean of the other pages' seeds, by squared cosine. Near 0 if none is like it."""
        closeness = self._cosines**2
        mean: Matrix = closeness / (closeness.sum(1, keepdims=True) + 0.003) @ seeds
        return mean

    def _linked(self, seeds: Matrix) -> Matrix:
        """The best seed among the pages that each is linked with, or shares a home with."""
        linked = np.zeros(len(self._pages))
        sources = np.maximum(seeds, self._marked(self._known.accepted))
        for source in (page for page in self._pages if sources[self._row[page]] >= _ANCHOR):
            for row, page in enumerate(self._pages):
                if page is not source and page.is_linked_with(source):
                    linked[row] = max(linked[row], sources[self._row[source]])
        return linked

    def _resembles(self, page: PageFeatures, own: Sequence[PageFeatures]) -> bool:
        """The pages of one site are alike whoever they are about."""
        elsewhere = [other for other in own if other.site != page.site]
        return _is_telling(page) and self._likeness(page, elsewhere) > 2 * ALIKE

    def _likeness(self, page: PageFeatures, group: Iterable[PageFeatures]) -> float:
        """The mean cosine of a page with its nearest others in a group."""
        if not (rows := [self._row[other] for other in group if other is not page]):
            return 0.0
        return float(np.sort(self._cosines[self._row[page], rows])[-_NEIGHBOURS:].mean())

    def _marked(self, pages: Iterable[PageFeatures]) -> Matrix:
        marks = np.zeros(len(self._pages))
        marks[[self._row[page] for page in pages if page in self._row]] = 1
        return marks

    @cached_property
    def _cosines(self) -> Matrix:
        return self._similarity.between({page.url: page.weights for page in self._pages})


def sites(pages: Iterable[PageFeatures]) -> int:
    return len({page.site for page in pages})


def _is_telling(page: PageFeatures) -> bool:
    return len(page.weights) >= _FEWEST_TERMS
