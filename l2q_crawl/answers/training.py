"""Fitting a column's scorer to its examples, and to the rows that have none."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import chain

import numpy as np

from l2q_crawl.answers.columns import Column
from l2q_crawl.answers.constraints import Sample, grounded
from l2q_crawl.answers.examples import ReadRow
from l2q_crawl.answers.scoring import Scorer, chains_of, offsets
from l2q_crawl.answers.voting import groups_of
from l2q_crawl.arrays import Floats
from l2q_crawl.aspects.sequence.cpf import mean_field
from l2q_crawl.aspects.sequence.crf import Examples, fit

PENALTY = 2.0
UNLABELLED_WEIGHT = 0.3
ALTERNATIONS, ROUNDS = 2, 25
# An example is one right value of its row. So much of their chance is left to the others.
# The first holds too where no page has the example, since the row's pages then contradict it.
OTHER_ON_ITS_PAGE, OTHER_ELSEWHERE = 0.4, 0.9
_FEWEST_CONTRADICTED = 3
TEMPER = 2.0  # of the odds by which a value's places are weighed against its best


def trained(column: Column, rows: Sequence[ReadRow]) -> Scorer:
    """Alternating projections: find the likely labels, and fit the CRF to them."""
    examples = [row for row in rows if row.given]
    contradicted = [row for row in rows if row.is_example and row.pages and not row.given]
    # A few may be typing errors, or newer than the pages. Many show that the column is misread.
    if len(contradicted) >= max(len(examples), _FEWEST_CONTRADICTED):
        examples += contradicted
    others = [row for row in rows if row.pages and not row.is_example]
    scorer = Scorer(_shared_features([*examples, *others]))
    for alternation in range(ALTERNATIONS):
        parts = [_labelled(scorer, examples)] if examples else []
        if others and (alternation or not examples):
            parts += _constrained(scorer, others, column)
        if not parts:
            break
        scorer = Scorer(scorer.features, fit(parts, PENALTY, ROUNDS, scorer.crf))
    return scorer


def _shared_features(rows: Sequence[ReadRow]) -> dict[str, int]:
    """Those of several rows. Any other would tell nothing of a further row, and holds its text."""
    seen = defaultdict[str, set[int]](set)
    for number, row in enumerate(rows):
        for feature in chain.from_iterable(mention.features for mention in row.mentions):
            seen[feature].add(number)
    return {name: n for n, name in enumerate(sorted(f for f, of in seen.items() if len(of) > 1))}


def _labelled(scorer: Scorer, rows: Sequence[ReadRow]) -> Examples:
    """The examples, with soft labels: a given year, say, is not the answer wherever it stands."""
    labels = []
    for row in rows:
        odds = [scorer.odds(page) for page in row.pages]
        given = [np.array([mention in row.given for mention in page]) for page in row.pages]
        best = max(
            each[found].max(initial=-np.inf) for each, found in zip(odds, given, strict=True)
        )
        for each, found in zip(odds, given, strict=True):
            chance = 1 / (1 + np.exp(-each))
            own = np.maximum(chance, np.exp(np.minimum(each - best, 0) / TEMPER))
            left = OTHER_ON_ITS_PAGE if found.any() or not row.given else OTHER_ELSEWHERE
            labels.append(np.where(found, own, left * chance))
    chance = np.concatenate(labels)
    return _examples(scorer, rows, np.column_stack([1 - chance, chance]), 1.0)


def _constrained(scorer: Scorer, rows: Sequence[ReadRow], column: Column) -> list[Examples]:
    """The blank rows with their likely labels, unless no constraint applies to them."""
    mentions = [mention for row in rows for mention in row.mentions]
    chains = chains_of([len(page) for row in rows for page in row.pages])
    scores = scorer.scores(mentions, chains)
    groups = (group for row in rows for group in groups_of(row.mentions, column))
    values = {mention: number for number, group in enumerate(groups) for mention in group}
    sample = Sample(
        mentions,
        np.repeat(np.arange(len(rows)), [len(row.mentions) for row in rows]),
        np.array([values[mention] for mention in mentions]),
    )
    chances = chains.posterior(scores, scorer.transitions).marginals[:, 1]
    instances = grounded(sample, chances, several=bool(column.question.several))
    if not instances:
        return []
    q, _ = mean_field(scores, chains, scorer.transitions, instances, [0.0] * len(instances), True)
    return [_examples(scorer, rows, q.marginals, UNLABELLED_WEIGHT)]


def _examples(scorer: Scorer, rows: Sequence[ReadRow], labels: Floats, weight: float) -> Examples:
    mentions = [mention for row in rows for mention in row.mentions]
    chains = chains_of([len(page) for row in rows for page in row.pages])
    vectors = scorer.vectors(mentions)
    return Examples(vectors, chains, labels, chains.steps(labels), weight, offsets(mentions))
