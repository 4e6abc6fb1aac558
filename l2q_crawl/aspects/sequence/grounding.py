"""A constraint's instances on given pages, all or only the likely ones (Eq. 19)."""

from dataclasses import dataclass, replace
from functools import reduce

import numpy as np

from l2q_crawl.arrays import Floats, Ints
from l2q_crawl.aspects.sequence.constraints import Constraint, XConstraint
from l2q_crawl.aspects.sequence.snippets import Pages

_STEP, _LEVELS = 0.02, 1000  # log probabilities are counted in steps, down to -20


@dataclass(frozen=True)
class Rule:
    """A constraint, and what was learned about it."""

    constraint: Constraint
    columns: tuple[int, ...]  # of its aspects
    probability: float = 0.5  # η
    share: float = 1.0  # π: of all instances, those that meet a y-type condition
    threshold: float = -np.inf  # ε
    strength: float = 0.0  # the dual variable


@dataclass(frozen=True)
class Instances:
    """E[ζ] is the sum of each value times its rows' chances of their labels, less `offset`."""

    columns: tuple[int, ...]
    rows: list[Ints]  # for each column
    values: Floats
    offset: float = 0.0
    are_selected: bool = True  # by how likely their labels are, as a y-type constraint's

    def expectation(self, marginals: Floats) -> float:
        return float(self.values @ np.prod(self._chances(marginals), axis=0)) - self.offset

    def field(self, marginals: Floats) -> Floats:
        """The expectation's gradient, which is what mean field adds to the scores."""
        field, chances = np.zeros_like(marginals), self._chances(marginals)
        for place, (rows, column) in enumerate(zip(self.rows, self.columns, strict=True)):
            partner = chances[1 - place] if len(chances) == 2 else 1
            field[:, column] += np.bincount(rows, self.values * partner, len(field))
        return field

    def _chances(self, marginals: Floats) -> list[Floats]:
        return [marginals[r, column] for r, column in zip(self.rows, self.columns, strict=True)]


def estimate(constraint: Constraint, labelled: Pages) -> Rule | None:
    """None where no probability is given and no labelled instance meets the condition."""
    rule = Rule(constraint, tuple(map(labelled.names.index, constraint.aspects)), 0.0)
    found = ground(replace(rule, threshold=0.0), labelled, labelled.labels)
    met, probability = len(found.values), constraint.probability
    if probability is None:
        if not met:
            return None
        probability = (found.expectation(labelled.labels) + 1) / (met + 2)
    total = sum(len(group) ** len(rule.columns) for group in labelled.groups)
    if len(set(rule.columns)) < len(rule.columns):
        met *= 2  # the total counts a pair in both orders
    return replace(rule, probability=probability, share=max(met, 1) / total)


def with_threshold(rule: Rule, pages: Pages, marginals: Floats) -> Rule:
    """The meta-constraint: select as large a share of the instances as the labelled pages had."""
    if isinstance(rule.constraint, XConstraint):
        return rule
    levels = _levels(marginals[:, rule.columns])
    # A pair's level is the sum of two, so convolving counts the pairs without listing them.
    counts = np.sum(
        [
            reduce(np.convolve, [np.bincount(c, minlength=_LEVELS + 1) * 1.0 for c in levels[g].T])
            for g in pages.groups
        ],
        axis=0,
    )
    level = np.searchsorted(counts.cumsum(), rule.share * counts.sum())
    return replace(rule, threshold=-_STEP * int(level))


def ground(rule: Rule, pages: Pages, marginals: Floats) -> Instances:
    constraint, snippets = rule.constraint, pages.snippets
    if isinstance(constraint, XConstraint):
        met = np.flatnonzero([bool(constraint.condition(snippet)) for snippet in snippets])
        offset = rule.probability * len(met)
        return Instances(rule.columns, [met], np.ones(len(met)), offset, are_selected=False)
    levels, last = _levels(marginals[:, rule.columns]), 0.5 - rule.threshold / _STEP
    rows: list[Ints] = [np.flatnonzero(levels[:, 0] <= last)]
    if len(rule.columns) == 2:
        rows = list(np.hstack([_pairs(group, levels, last) for group in pages.groups]))
        distinct = rows[0] < rows[1] if len(set(rule.columns)) == 1 else rows[0] != rows[1]
        rows = [side[distinct] for side in rows]
    sides = [map(snippets.__getitem__, side.tolist()) for side in rows]
    satisfied = np.fromiter(map(bool, map(constraint.satisfaction, *sides)), float)
    return Instances(rule.columns, rows, satisfied - rule.probability)


def _pairs(group: Ints, levels: Ints, last: float) -> Ints:
    first, second = (group[levels[group, side] <= last] for side in (0, 1))
    left, right = np.nonzero(levels[first, :1] + levels[second, 1] <= last)
    return np.array([first[left], second[right]])


def _levels(chances: Floats) -> Ints:
    levels: Ints = np.rint(-np.log(chances.clip(np.exp(-_STEP * _LEVELS), 1)) / _STEP).astype(int)
    return levels
