"""The linear-chain conditional random field (Eq. 15), and fitting it to labels (Eq. 16)."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy import sparse

from l2q_crawl.arrays import Floats
from l2q_crawl.aspects.sequence.chains import Chains


@dataclass(frozen=True)
class Crf:
    weights: Floats  # by feature: a column a label for a snippet's own, then for its neighbours'
    bias: Floats
    transitions: Floats  # from a label to the next

    def scores(self, vectors: sparse.csr_array | Floats, chains: Chains) -> Floats:
        own, lent = np.hsplit(vectors @ self.weights, 2)
        scores: Floats = own + chains.neighbours @ lent + self.bias
        return scores

    def marginals(self, vectors: sparse.csr_array | Floats, chains: Chains) -> Floats:
        return chains.posterior(self.scores(vectors, chains), self.transitions).marginals


# The dense parameters' gradients dwarf the words'; in these units the search needs fewer steps.
_DENSE_UNIT = 0.2


@dataclass(frozen=True)
class Examples:
    vectors: sparse.csr_array
    chains: Chains
    labels: Floats  # by snippet and label; a row sums to 1
    steps: Floats
    weight: float = 1.0
    offsets: Floats | None = None  # scores that are known beforehand, to which the CRF's are added

    @classmethod
    def hard(
        cls, vectors: sparse.csr_array, chains: Chains, labels: Floats, weight: float = 1.0
    ) -> "Examples":
        return cls(vectors, chains, labels, chains.steps(labels), weight)


def fit(parts: Sequence[Examples], penalty: float, rounds: int, start: Crf | None = None) -> Crf:
    """Minimise the summed negative log-likelihood plus `penalty` / 2 times the squared norm."""
    vectors = sparse.vstack([part.vectors for part in parts], format="csr")
    chains = Chains(np.concatenate([part.chains.sizes for part in parts]))
    counts = np.concatenate([np.full(part.chains.rows, part.weight) for part in parts])
    labels = np.vstack([part.labels for part in parts])
    steps = np.sum([part.weight * part.steps for part in parts], axis=0)
    offsets = np.vstack([0 * p.labels if p.offsets is None else p.offsets for p in parts])
    size = labels.shape[1]

    def unpack(flat: Floats) -> Crf:
        dense = _DENSE_UNIT * flat[: size + size**2].reshape(-1, size)
        return Crf(flat[dense.size :].reshape(-1, 2 * size), dense[0], dense[1:])

    def loss(flat: Floats) -> tuple[float, Floats]:
        crf = unpack(flat)
        scores = crf.scores(vectors, chains) + offsets
        found = chains.posterior(scores, crf.transitions, counts)
        fitted = counts @ (scores * labels).sum(axis=1) + (steps * crf.transitions).sum()
        errors = counts[:, None] * (found.marginals - labels)
        dense = _DENSE_UNIT * np.vstack([errors.sum(axis=0), found.steps - steps])
        lexical = vectors.T @ np.hstack([errors, chains.neighbours.T @ errors])
        gradient = np.concatenate([dense.ravel(), lexical.ravel()]) + penalty * flat
        return float(found.log_partition - fitted + penalty / 2 * (flat @ flat)), gradient

    flat = np.zeros(size + size**2 + 2 * size * vectors.shape[1])
    if start:
        dense = np.vstack([start.bias, start.transitions]) / _DENSE_UNIT
        flat = np.concatenate([dense.ravel(), start.weights.ravel()])
    # SciPy's conjugate gradients cost a fraction of its L-BFGS-B, whose bounds we do not need.
    options = {"maxiter": rounds}
    from scipy import optimize  # slow to import, and only fitting needs it

    return unpack(optimize.minimize(loss, flat, jac=True, method="CG", options=options).x)
