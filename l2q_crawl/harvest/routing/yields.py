"""Predicting how many new relevant pages a call to a backend brings, from the run's own calls."""

import math
from collections import Counter, defaultdict
from dataclasses import dataclass

_DEPTHS = 3  # a harvest's first, second and later calls to a backend are averaged apart
_EXPLORATION = 0.5  # the weight of the UCB1 bonus, in units of the aspect's mean yield
_DECAY = 0.5  # of a harvest's earlier calls to a backend, with each further one


@dataclass
class CallHistory:
    """One harvest's calls to one backend."""

    calls: int = 0
    fruitless: int = 0  # calls since the last find; one with no page of the entity counts twice
    found: float = 0.0  # new relevant pages
    usual: float = 0.0  # what other harvests found with as many calls

    @property
    def misses(self) -> int:
        """A backend that has given this harvest something is forgiven one."""
        return max(self.fruitless - bool(self.found), 0)


class Yields:
    """The new relevant pages that each backend's calls have brought for one aspect."""

    def __init__(self) -> None:
        self._calls: defaultdict[str, Counter[int]] = defaultdict(Counter)  # by backend and depth
        self._found: defaultdict[str, Counter[int]] = defaultdict(Counter)
        self._all_calls = self._all_found = 0
        self._counted: defaultdict[str, Counter[str]] = defaultdict(Counter)  # by entity, backend

    def note(self, entity: str, backend: str, record: CallHistory, found: int, empty: bool) -> None:
        depth = min(record.calls, _DEPTHS - 1)
        record.usual = _DECAY * record.usual + self._usual(backend, depth)
        record.found = _DECAY * record.found + found
        record.calls += 1
        record.fruitless = 0 if found else record.fruitless + 1 + empty
        if record.calls > self._counted[entity][backend]:  # a deferred entity is replayed
            self._counted[entity][backend] = record.calls
            self._calls[backend][depth] += 1
            self._found[backend][depth] += found
            self._all_calls += 1
            self._all_found += found

    def release(self, entity: str) -> None:
        self._counted.pop(entity, None)

    def expected(self, backend: str, record: CallHistory) -> float:
        """The usual yield at this depth, scaled by how the harvest has fared against the usual."""
        usual = self._usual(backend, min(record.calls, _DEPTHS - 1))
        return usual * (record.found + 1) / (record.usual + 1)

    def upper_bound(self, backend: str, record: CallHistory) -> float:
        """The expected yield, plus UCB1's bonus for a seldom-used backend (Auer et al., 2002)."""
        uncertainty = math.sqrt(
            2 * math.log(self._all_calls + 1) / (self._calls[backend].total() + 1)
        )
        return self.expected(backend, record) + _EXPLORATION * self._mean * uncertainty

    @property
    def _mean(self) -> float:
        return (self._all_found + 1) / (self._all_calls + 1)

    def _usual(self, backend: str, depth: int) -> float:
        """The mean yield at this depth, smoothed towards the backend's, and that towards all."""
        calls, found = self._calls[backend], self._found[backend]
        overall = (found.total() + self._mean) / (calls.total() + 1)
        return (found[depth] + overall) / (calls[depth] + 1)
