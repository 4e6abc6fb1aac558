"""What holds of a column's answers, as conditional constraints on pairs of mentions.

Each says that if both of a pair are answers, they satisfy something with a certain probability.
"""

from collections.abc import Callable, Hashable, Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby

import numpy as np

from l2q_crawl.answers.mentions import Mention
from l2q_crawl.arrays import Floats, Ints
from l2q_crawl.aspects.sequence.grounding import Instances
from l2q_crawl.identity.names import site_of

# The probabilities. Examples cannot tell them, since each gives one of its row's right values.
ONE_VALUE_A_ROW, SITES_AGREE, SITE_IS_CONSISTENT = 0.7, 0.7, 0.6
_LEAST_CHANCE = 0.05  # of a mention whose pairs are evaluated
_FEWEST_ROWS = 10  # that show a site's layout, or that sites agree
_CLEAR = 0.7
_MOST_IN_GROUP = 300


@dataclass(frozen=True)
class Sample:
    """The mentions of some rows. Each array has an entry for each mention."""

    mentions: Sequence[Mention]
    rows: Ints
    values: Ints  # equal for the same value in one row

    def numbered(self, key: Callable[[Mention], Hashable]) -> Ints:
        numbers: dict[Hashable, int] = {}
        return np.array([numbers.setdefault(key(m), len(numbers)) for m in self.mentions])


def grounded(sample: Sample, chances: Floats, *, several: bool) -> list[Instances]:
    """The constraints' instances among the likelier mentions."""
    likely = np.flatnonzero(chances >= _LEAST_CHANCE)
    likely = likely[np.argsort(-chances[likely], kind="stable")]
    sites = sample.numbered(lambda mention: site_of(mention.url))
    layouts = sample.numbered(lambda mention: mention.layout)
    rows_of_site = np.bincount(np.unique(np.column_stack([sites, sample.rows]), axis=0)[:, 0])
    has_layout = rows_of_site[sites[likely]] >= _FEWEST_ROWS
    in_row, on_site = _pairs(likely, sample.rows), _pairs(likely[has_layout], sites)
    same_site = np.equal(*sites[in_row])
    constraints = [(on_site[:, np.not_equal(*sample.rows[on_site])], layouts, SITE_IS_CONSISTENT)]
    if not several and _has_one_value(sample, chances, sites):
        constraints.append((in_row[:, same_site], sample.values, ONE_VALUE_A_ROW))
        constraints.append((in_row[:, ~same_site], sample.values, SITES_AGREE))
    return [_instances(*each) for each in constraints if each[0].size]


def _has_one_value(sample: Sample, chances: Floats, sites: Ints) -> bool:
    """Whether, in most rows with several sites, most of them clearly state the same value.

    That is not so where many values are right, as with prices or awards.
    """
    clear = np.unique(
        np.column_stack([sample.rows, sample.values, sites])[chances >= _CLEAR], axis=0
    )
    agreed = []
    for row in np.unique(clear[:, 0]):
        _, values, stating = clear[clear[:, 0] == row].T
        if (count := len(set(stating))) > 1:
            agreed.append(np.bincount(values).max() >= SITES_AGREE * count)
    return len(agreed) >= _FEWEST_ROWS and np.mean(agreed).item() >= ONE_VALUE_A_ROW


def _instances(pairs: Ints, equal: Ints, probability: float) -> Instances:
    # A mention with many partners counts no more than one with few.
    partners = np.bincount(pairs.ravel())[pairs].mean(axis=0)
    return Instances((1, 1), list(pairs), (np.equal(*equal[pairs]) - probability) / partners)


def _pairs(mentions: Ints, groups: Ints) -> Ints:
    return np.hstack([np.empty((2, 0), int), *_pairs_by_group(mentions, groups)])


def _pairs_by_group(mentions: Ints, groups: Ints) -> Iterator[Ints]:
    for _, group in groupby(sorted(mentions, key=groups.__getitem__), key=groups.__getitem__):
        members = np.array(list(group)[:_MOST_IN_GROUP])
        yield members[np.array(np.triu_indices(len(members), 1))]
