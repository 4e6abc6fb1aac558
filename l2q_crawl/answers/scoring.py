"""How likely a mention is to be the answer: general odds, and what its column has learned."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import compress
from typing import Any

import numpy as np
from scipy import sparse

from l2q_crawl.answers.mentions import Evidence, Mention
from l2q_crawl.arrays import Floats, Ints
from l2q_crawl.aspects.sequence.chains import Chains
from l2q_crawl.aspects.sequence.crf import Crf

# The log odds that each feature adds before anything is learned.
PRIOR = Evidence(
    bias=-3.7,
    cued=4.5,
    weakest=1.5,
    rival=-4.0,
    misfit=-6.5,
    exact_label=1.2,
    longer_label=-1.2,
    other_label=-0.7,
    spoken_of=0.8,
    headed=0.4,
    remote=-2.5,
    other=-4.0,
    in_title=0.5,
    in_metadata=0.0,
    aside=0.0,
    early=1.0,
    later=-1.0,
    unreal=-5.0,
    past=-3.0,
    present=1.2,
    wrong_end=-2.5,
    is_label=-4.0,
)
_PRIOR = np.array(PRIOR)
_MOST_ODDS = np.log(1e9)
_MOST_EXPONENT = 300  # well below an overflow


def prior_odds(evidence: Sequence[Evidence]) -> Floats:
    odds: Floats = np.array(evidence, float).reshape(-1, len(PRIOR)) @ _PRIOR
    return odds


def by_prior(evidence: Sequence[Evidence]) -> Ints:
    """The positions in the sequence, from the best general odds to the worst."""
    return np.argsort(-prior_odds(evidence), kind="stable")


@dataclass(frozen=True)
class Scorer:
    """A CRF over the mentions of a page in reading order. Label 1 is the answer, and 0 is not."""

    features: Mapping[str, int] = field(default_factory=dict)  # their columns, after the evidence
    crf: Crf | None = None  # None until something is learned
    depth: int = 0  # how many of a page's candidates it was trained to look at

    def vectors(self, mentions: Sequence[Mention]) -> sparse.csr_array:
        values, columns, pointers = list[float](), list[int](), [0]
        for mention in mentions:
            known = [len(PRIOR) + self.features[f] for f in mention.features if f in self.features]
            values += [*filter(None, mention.evidence), *[1.0] * len(known)]
            columns += [*compress(range(len(PRIOR)), mention.evidence), *known]
            pointers.append(len(columns))
        shape = len(mentions), len(PRIOR) + len(self.features)
        return sparse.csr_array((np.array(values, float), columns, pointers), shape)

    def scores(self, mentions: Sequence[Mention], chains: Chains) -> Floats:
        """By mention and label."""
        scores = offsets(mentions)
        return scores + self.crf.scores(self.vectors(mentions), chains) if self.crf else scores

    @property
    def transitions(self) -> Floats:
        return self.crf.transitions if self.crf else np.zeros((2, 2))

    def odds(self, mentions: Sequence[Mention]) -> Floats:
        """The log odds of one page's mentions."""
        if not (self.crf and mentions):
            return prior_odds([mention.evidence for mention in mentions])
        scores = self.scores(mentions, _chain(len(mentions)))
        return chain_odds(scores[:, 1] - scores[:, 0], self.transitions)

    def as_json(self) -> dict[str, Any]:
        if not self.crf:
            return {}
        arrays = {name: array.round(4).tolist() for name, array in vars(self.crf).items()}
        names = {"evidence": Evidence._fields, "features": list(self.features)}
        return {**names, "depth": self.depth, **arrays}

    @classmethod
    def from_json(cls, saved: Mapping[str, Any]) -> Scorer:
        """Raises `KeyError` or `ValueError` if it is not what `as_json` gives."""
        if not saved:
            return cls()
        # By name, so that a release with other evidence reads the weights that it has a use for.
        by_name = dict(zip([*saved["evidence"], *saved["features"]], saved["weights"], strict=True))
        rows = [by_name.get(name, [0.0] * 4) for name in (*Evidence._fields, *saved["features"])]
        crf = Crf(
            np.array(rows, float).reshape(len(rows), 4),
            np.array(saved["bias"], float).reshape(2),
            np.array(saved["transitions"], float).reshape(2, 2),
        )
        return cls({name: n for n, name in enumerate(saved["features"])}, crf, int(saved["depth"]))


def chain_odds(own: Floats, transitions: Floats) -> Floats:
    """The log odds along one chain of two labels, given each link's own log odds.

    That is what `Chains.posterior` gives, whose array operations pay only for many pages at once.
    """
    ratios = np.exp(own.clip(-_MOST_EXPONENT, _MOST_EXPONENT)).tolist()

    def messages(ratios: list[float], moves: Floats) -> list[float]:
        [[stay_off, turn_on], [turn_off, stay_on]] = moves.tolist()
        sent = [1.0]
        for ratio in ratios[:-1]:
            odds = ratio * sent[-1]
            sent.append((turn_on + odds * stay_on) / (stay_off + odds * turn_off))
        return sent

    moves = np.exp(transitions)
    before, after = messages(ratios, moves), messages(ratios[::-1], moves.T)[::-1]
    odds: Floats = (own + np.log(np.multiply(before, after))).clip(-_MOST_ODDS, _MOST_ODDS)
    return odds


def offsets(mentions: Sequence[Mention]) -> Floats:
    odds = prior_odds([mention.evidence for mention in mentions])
    return np.column_stack([np.zeros(len(odds)), odds])


def chains_of(sizes: Sequence[int]) -> Chains:
    return Chains(np.array(sizes))


@lru_cache(100)  # most pages have as many mentions as the depth allows
def _chain(size: int) -> Chains:
    return chains_of([size])
