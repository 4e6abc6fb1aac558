"""What a run has learned about the live engine, across all of its entities."""

from collections import Counter, defaultdict
from collections.abc import Hashable

import numpy as np

from l2q_crawl.arrays import Floats
from l2q_crawl.index.engine_models import BM25, MODELS, OPEN, WEB
from l2q_crawl.index.traits import EngineTraits

MIN_BELIEF = 0.02  # no single harvest, and no run, rules an engine model out by more than this
PRIOR_PAGES = 50.0  # the rehearsal counts as this many pages of live experience
_SETTLED = 3  # replies alike, after which a page size, or a lack of paging, counts as the engine's
_FIRST_PROBE, _PROBE_EVERY = 2, 8  # the 2nd, 16th, 128th... harvest tests the run's beliefs
_WEB_LEAD = 0.6  # in log odds


class EngineBeliefs:
    """The run's estimates of the engine's model, page size and yields, shared by its harvests."""

    def __init__(self, traits: EngineTraits, results: int) -> None:
        stated = np.array([model.matching is traits.matching for model in MODELS])
        self._log_belief: Floats = -np.log(MIN_BELIEF) * stated - 0.1 * np.arange(len(MODELS))
        # With nothing known, `web` leads by a little: its short queries lose least if it is wrong.
        self._log_belief[WEB] += _WEB_LEAD
        self._repeats_tried = False
        self._results = results
        self._sizes: Counter[int] = Counter()
        self._expected: defaultdict[Hashable, float] = defaultdict(float)
        self._found: defaultdict[Hashable, float] = defaultdict(float)
        self._later_pages: Counter[bool] = Counter()
        self._harvests, self._next_probe = 0, _FIRST_PROBE

    @property
    def replies(self) -> int:
        return self._sizes.total()

    @property
    def page_size(self) -> int:
        """An engine may serve fewer results a page than it was asked for."""
        largest = max(self._sizes, default=0)
        return largest if largest and self._sizes[largest] >= _SETTLED else self._results

    @property
    def paging_works(self) -> bool:
        return self._later_pages[True] > 0 or self._later_pages[False] < _SETTLED

    def next_harvest_probes(self) -> bool:
        """Whether it should try a long query and paging, whatever the run believes.

        Short queries look alike on all engines, so a wrong belief would never be found out.
        """
        if probes := self._harvests + 1 >= self._next_probe:
            self._next_probe *= _PROBE_EVERY
        return probes

    def model_to_probe(self) -> int:
        """One long query that repeats the name tells `web` from all of the other models."""
        believed = self.likeliest_model(np.ones(len(MODELS)))
        return OPEN if believed == WEB else BM25

    def note_repeated_name(self) -> None:
        """Such a query has listed pages, which are yet to be weighed."""
        if not self._repeats_tried:
            # No earlier reply could tell these two apart.
            self._log_belief[OPEN] = self._log_belief[WEB] - _WEB_LEAD
            self._repeats_tried = True

    def note_first_call(self) -> None:
        self._harvests += 1

    def note_later_page(self, *, worked: bool) -> None:
        self._later_pages[worked] += 1

    def likeliest_model(self, evidence: Floats) -> int:
        """For a harvest with this evidence of its own, which can overrule the other harvests'."""
        others = self._log_belief - _tempered(evidence)
        prior = np.exp(others - others.max())
        belief = np.maximum(prior, MIN_BELIEF) * evidence
        if not self._repeats_tried:
            belief[OPEN], belief[WEB] = 0, belief[[OPEN, WEB]].max()
        return int(np.argmax(belief))

    def note_reply(self, results: int, evidence_before: Floats, evidence: Floats) -> None:
        self._sizes[results] += 1
        self._log_belief += _tempered(evidence) - _tempered(evidence_before)

    def note_yield(self, kind: Hashable, expected: float, found: float) -> None:
        self._expected[kind] += expected
        self._found[kind] += found

    def ratio(self, kind: Hashable, prior: float = 1.0) -> float:
        """The pages that moves of a kind really find, for each that was expected."""
        found, expected = self._found.get(kind, 0), self._expected.get(kind, 0)
        return (PRIOR_PAGES * prior + found) / (PRIOR_PAGES + expected)


def _tempered(evidence: Floats) -> Floats:
    logs: Floats = np.log(evidence / evidence.max() + MIN_BELIEF)
    return logs
