"""The odds of one page's mentions."""

import numpy as np
import pytest

from l2q_crawl.answers.scoring import chain_odds, chains_of


@pytest.mark.parametrize("size", [1, 2, 30])
def test_one_chains_odds_are_those_of_forward_backward(size):
    random = np.random.default_rng(size)
    scores, transitions = random.normal(0, 10, (size, 2)), random.normal(0, 2, (2, 2))
    logs = np.log(chains_of([size]).posterior(scores, transitions).marginals.clip(1e-9))
    found = chain_odds(scores[:, 1] - scores[:, 0], transitions)
    assert found == pytest.approx(logs[:, 1] - logs[:, 0])
