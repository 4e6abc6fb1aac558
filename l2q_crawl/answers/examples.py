"""Rows as training reads them, and what their given values show before any training."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import chain

import numpy as np

from l2q_crawl.answers.mentions import Mention
from l2q_crawl.answers.scoring import by_prior
from l2q_crawl.arrays import Ints

DEEPEST = 300  # of a page's candidates, the most that are scored in full
_COVERED = 0.8  # of the examples, whose values must be well within the depth
_RELIABLE = 0.6  # of the rows with a label, those where it stands by the given value
_WELL_CUED, _FAINT = 0.9, 0.4
_FEWEST_BARE = 2


@dataclass(frozen=True)
class ReadRow:
    """One row's mentions for a column, by page. `given` has those of a value that the user gave."""

    pages: Sequence[Sequence[Mention]]
    given: frozenset[Mention]
    is_example: bool = False  # the user gave a value, even if no page has it

    @property
    def mentions(self) -> list[Mention]:
        return list(chain.from_iterable(self.pages))

    def cut_to(self, depth: int) -> "ReadRow":
        pages = [
            [
                m
                for m, rank in zip(page, _ranks(page), strict=True)
                if rank < depth or m in self.given
            ]
            for page in self.pages
        ]
        return replace(self, pages=pages)


def depth_for(examples: Sequence[ReadRow], least: int) -> int:
    """How far down a page's candidates, by their general odds, the answers are to be looked for."""
    ranks = [
        min(r for p in row.pages for m, r in zip(p, _ranks(p), strict=True) if m in row.given)
        for row in examples
        if row.given
    ]
    needed = 3 * np.quantile(ranks, _COVERED) if ranks else 0
    return int(min(max(needed, least), DEEPEST))


def new_labels(examples: Sequence[ReadRow]) -> tuple[str, ...]:
    """What pages call the given values, where the question's own words do not say it."""
    found = [row for row in examples if row.given]
    right, seen = Counter[str](), Counter[str]()
    for row in found:
        right.update({_label(m) for m in row.given if m.evidence.cued < _WELL_CUED})
        seen.update(set(map(_label, row.mentions)))
    # One row cannot tell a label from a chance, unless the wording found nothing at all.
    is_lost = all(m.evidence.cued < 0.2 for row in found for m in row.given)
    fewest = 1 if len(found) == 1 and is_lost else 2
    labels = (label for label, n in right.items() if n >= max(fewest, _RELIABLE * seen[label]))
    return tuple(sorted(label for label in labels if len(label) > 1))


def is_unannounced(examples: Sequence[ReadRow]) -> bool:
    """Whether the type alone leads to the given values, often with no word to announce them."""
    found = [row for row in examples if row.given]
    bare = [row for row in found if all(m.evidence.cued < _FAINT for m in row.given)]
    first = [row for row in bare if row.mentions[int(_ranks(row.mentions).argmin())] in row.given]
    return len(first) >= max(_FEWEST_BARE, _RELIABLE * len(bare), len(found) / 4)


def usual_unit(examples: Sequence[ReadRow]) -> str:
    """The one that most pages write after the given numbers, if any."""
    best = [max(row.given, key=_clarity) for row in examples if row.given]
    counts = Counter(mention.value.key[1] for mention in best if mention.value.tag == "unit")
    return next((unit for unit, count in counts.items() if 2 * count > len(best)), "")


def _clarity(mention: Mention) -> tuple[float, str, int]:
    return mention.evidence.cued, mention.url, mention.value.start


def _label(mention: Mention) -> str:
    return mention.label.lower().strip(" :") if mention.value.fit > 0.6 else ""


def _ranks(page: Sequence[Mention]) -> Ints:
    return np.argsort(by_prior([mention.evidence for mention in page]))
