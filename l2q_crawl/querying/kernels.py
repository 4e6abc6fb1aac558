"""Sparse products straight from SciPy's kernels.

On an entity's small graph, SciPy's checks take three times as long as its arithmetic. The kernels
are not public, so its public classes stand in if a release drops them.
"""

from __future__ import annotations

from contextlib import suppress
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from l2q_crawl.arrays import Floats

_kernels: Any = None
with suppress(ImportError):
    from scipy.sparse import _sparsetools

    _NEEDED = ("csr_matvec", "csr_matvecs", "csc_matvec", "csr_tocsc", "csr_matmat")
    _kernels = _sparsetools if all(hasattr(_sparsetools, name) for name in _NEEDED) else None


class Matrix(NamedTuple):
    """Compressed rows of float64. Nothing checks that an index or a vector fits the shape."""

    height: int
    width: int
    starts: NDArray[np.int32]
    columns: NDArray[np.int32]
    values: Floats

    def add_product(self, vector: Floats, out: Floats) -> None:
        """`out += self @ vector`."""
        if _kernels:
            _kernels.csr_matvec(*self, vector, out)
        else:
            out += self.checked() @ vector

    def add_products(self, columns: Floats, out: Floats) -> None:
        """`out += self @ columns`."""
        if _kernels:
            _kernels.csr_matvecs(self.height, self.width, out.shape[1], *self[2:], columns, out)
        else:
            out += self.checked() @ columns

    def add_transposed_product(self, vector: Floats, out: Floats) -> None:
        """`out += self.T @ vector`."""
        if _kernels:
            _kernels.csc_matvec(self.width, self.height, *self[2:], vector, out)
        else:
            out += self.checked().T @ vector

    def times_transposed(self, other: Matrix) -> Matrix:
        """`self @ other.T`, for matrices of few rows."""
        shape = (self.height, other.height)
        if not _kernels:
            product = (self.checked() @ other.checked().T).tocsr()
            return Matrix(*shape, product.indptr, product.indices, product.data)
        transposed = _empty(other.width, len(other.values))
        _kernels.csr_tocsc(*other, *transposed)
        product = _empty(self.height, self.height * other.height)  # only its start is touched
        _kernels.csr_matmat(*shape, *self[2:], *transposed, *product)
        return Matrix(self.height, other.height, *product)

    def checked(self) -> sparse.csr_array:
        return sparse.csr_array((self.values, self.columns, self.starts), self[:2])


def _empty(rows: int, size: int) -> tuple[NDArray[np.int32], NDArray[np.int32], Floats]:
    return np.empty(rows + 1, np.int32), np.empty(size, np.int32), np.empty(size)
