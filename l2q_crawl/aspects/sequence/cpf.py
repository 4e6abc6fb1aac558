"""Semi-supervised training with constraints (Eq. 18-20), by alternating projections."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from l2q_crawl.arrays import Floats, Ints
from l2q_crawl.aspects.sequence.chains import Chains, Posterior
from l2q_crawl.aspects.sequence.constraints import Constraint
from l2q_crawl.aspects.sequence.crf import Crf, Examples, fit
from l2q_crawl.aspects.sequence.grounding import Instances, Rule, estimate, ground, with_threshold
from l2q_crawl.aspects.sequence.snippets import Pages
from l2q_crawl.errors import ConfigError

logger = logging.getLogger(__name__)

PENALTY = 0.1  # γ
UNLABELLED_WEIGHT = 0.3  # α1, of an unlabelled page against a labelled one
SLACK = 1.0  # 1 / α2
ALTERNATIONS = 1
FIRST_ROUNDS, LATER_ROUNDS, SWEEPS = 40, 10, 10


@dataclass(frozen=True)
class Labeller:
    """q(Y | X; C): a CRF, and the constraints that move its beliefs."""

    crf: Crf
    rules: Sequence[Rule] = ()

    def posterior(self, pages: Pages, tune: bool = False) -> tuple[Posterior, list[Rule]]:
        scores = self.crf.scores(pages.vectors, pages.chains)
        beliefs = pages.chains.posterior(scores, self.crf.transitions).marginals
        grounded = [ground(rule, pages, beliefs) for rule in self.rules]
        strengths = [rule.strength for rule in self.rules]
        found, strengths = mean_field(
            scores, pages.chains, self.crf.transitions, grounded, strengths, tune
        )
        return found, [replace(r, strength=s) for r, s in zip(self.rules, strengths, strict=True)]

    def label(self, pages: Pages) -> Ints:
        """Each snippet's likeliest label, as a position in `pages.names`."""
        labels: Ints = self.posterior(pages)[0].marginals.argmax(axis=1)
        return labels


def mean_field(
    scores: Floats,
    chains: Chains,
    transitions: Floats,
    grounded: Sequence[Instances],
    strengths: Sequence[float],
    tune: bool,
) -> tuple[Posterior, list[float]]:
    """q, and the constraints' strengths. With `tune`, they move until E[ζ] is near 0 (Eq. 17)."""
    found, strengths = chains.posterior(scores, transitions), list(strengths)
    for _ in range(SWEEPS if grounded else 0):
        moved, beliefs = scores.copy(), found.marginals
        for n, instances in enumerate(grounded):
            field = instances.field(beliefs)
            if tune:
                gap = instances.expectation(beliefs) + SLACK * strengths[n]
                spread = (field**2 * beliefs * (1 - beliefs)).sum() + SLACK
                # Half a Newton step, bounded: neighbours move together, which `spread` omits.
                bound = 1 / max(float(np.abs(field).max()), 1.0)
                strengths[n] -= float(np.clip(gap / spread / 2, -bound, bound))
                if instances.are_selected:
                    # They are the clearest, so they often exceed η. Pressing them down to it
                    # would punish the very snippets that satisfy it.
                    strengths[n] = max(strengths[n], 0.0)
            moved += strengths[n] * field
        found = chains.posterior(moved, transitions)
    return found, strengths


def train_crf(labelled: Pages) -> Crf:
    """Fit a CRF to labelled pages, without constraints."""
    return fit([_examples(labelled)], PENALTY, FIRST_ROUNDS)


def learn_rules(constraints: Sequence[Constraint], labelled: Pages) -> list[Rule]:
    """Estimate each constraint's probability from labelled pages.

    One whose condition no paragraph meets is left out, unless it states a probability. One that
    names an unknown aspect raises `ConfigError`.
    """
    rules = []
    for constraint in constraints:
        if unknown := set(constraint.aspects) - set(labelled.names):
            raise ConfigError(
                f"the constraint {constraint.name} names {min(unknown)!r}, which no page has"
            )
        if rule := estimate(constraint, labelled):
            rules.append(rule)
        else:
            logger.info("%s is left out: no labelled snippet meets its condition", constraint.name)
    return rules


def project(
    crf: Crf, rules: Sequence[Rule], pages: Pages, selective: bool = True
) -> tuple[Posterior, list[Rule]]:
    """Hold the CRF, and find the thresholds, the strengths and q."""
    if selective:
        marginals = crf.marginals(pages.vectors, pages.chains)
        rules = [with_threshold(rule, pages, marginals) for rule in rules]
    return Labeller(crf, rules).posterior(pages, tune=True)


def train_cpf(crf: Crf, rules: Sequence[Rule], labelled: Pages, unlabelled: Pages) -> Labeller:
    """Train a CRF further on unlabelled pages, guided by constraints.

    Parameters
    ----------
    crf : Crf
        The model to start from, as `train_crf` returns it.
    rules : sequence of Rule
        The constraints, as `learn_rules` returns them.
    labelled : Pages
        The pages whose labels are known.
    unlabelled : Pages
        Further pages. Their labels are never read.

    Returns
    -------
    Labeller
        Its `label` method labels pages.
    """
    for _ in range(ALTERNATIONS):
        q, _ = project(crf, rules, unlabelled)
        soft = Examples(
            unlabelled.vectors, unlabelled.chains, q.marginals, q.steps, UNLABELLED_WEIGHT
        )
        crf = fit([_examples(labelled), soft], PENALTY, LATER_ROUNDS, crf)
    return Labeller(crf, project(crf, rules, unlabelled)[1])


def train_codl(crf: Crf, rules: Sequence[Rule], labelled: Pages, unlabelled: Pages) -> Labeller:
    """Constraint-driven learning (Chang et al., 2007): fixed costs of violation, hard labels."""
    for _ in range(ALTERNATIONS):
        labels = _penalised(crf, rules, unlabelled).label(unlabelled)
        guessed: Floats = np.eye(len(labelled.names))[labels]
        hard = Examples.hard(unlabelled.vectors, unlabelled.chains, guessed, UNLABELLED_WEIGHT)
        crf = fit([_examples(labelled), hard], PENALTY, LATER_ROUNDS, crf)
    return _penalised(crf, rules, unlabelled)


def _penalised(crf: Crf, rules: Sequence[Rule], pages: Pages) -> Labeller:
    """A violation costs the negative log of its chance."""
    marginals = crf.marginals(pages.vectors, pages.chains)
    fixed = [
        replace(rule, probability=1.0, strength=-np.log(max(1 - rule.probability, 1e-3)))
        for rule in rules
    ]
    return Labeller(crf, [with_threshold(rule, pages, marginals) for rule in fixed])


def _examples(pages: Pages) -> Examples:
    return Examples.hard(pages.vectors, pages.chains, pages.labels)
