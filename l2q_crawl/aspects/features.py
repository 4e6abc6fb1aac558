"""Paragraphs as TF-IDF vectors, each beside the vector of its surroundings."""

from __future__ import annotations

from array import array
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain, count, pairwise, repeat

import numpy as np
from scipy import sparse

from l2q_crawl.arrays import Floats, Ints
from l2q_crawl.text.documents import Document, Paragraph
from l2q_crawl.text.entities import Entity
from l2q_crawl.text.language import ENGLISH, Language
from l2q_crawl.text.name_filter import NameFilter

REACH = 3  # paragraphs on either side that count as surroundings
MAX_FEATURES = 100_000
_MOST_CELLS = 200_000  # paragraphs times features, up to which dense arrays are faster
_DIGITS = str.maketrans("123456789", "000000000")

Bag = set[str]


def bags(
    document: Document,
    entity: Entity,
    language: Language = ENGLISH,
    aspect_stems: Collection[str] = (),
) -> list[Bag]:
    """Each paragraph's features. The entity's name is left out, so that they carry over."""
    name = NameFilter.of(entity, language, aspect_stems)
    titled = "#titled" if _terms(document.title, name, language) else "#untitled"
    page = {titled, f"#page{len(document.paragraphs).bit_length()}"}
    return [_bag(paragraph, name, language) | page for paragraph in document.paragraphs]


def _bag(paragraph: Paragraph, name: NameFilter, language: Language) -> Bag:
    terms = _terms(paragraph.text, name, language)
    pairs = map(" ".join, pairwise(["^", *terms]))
    return {
        *terms,
        *pairs,
        *_terms(paragraph.heading, name, language),
        f"#{len(terms).bit_length()}",
    }


def _terms(text: str, name: NameFilter, language: Language) -> list[str]:
    return language.stems([w if w.isalpha() else w.translate(_DIGITS) for w in name.words(text)])


@dataclass(frozen=True)
class Vectorizer:
    """The features that the peers' pages share, and their weights."""

    features: list[str]
    idf: Floats

    @classmethod
    def fit(cls, paragraphs: Iterable[Bag]) -> Vectorizer:
        holders: Counter[str] = Counter()
        total = 0
        for bag in paragraphs:
            holders.update(bag)
            total += 1
        return cls._of(holders, total)

    @classmethod
    def fit_transform(cls, pages: Iterable[Sequence[Bag]]) -> tuple[Vectorizer, sparse.csr_array]:
        """`fit` and `transform` in one reading of the pages."""
        numbers = defaultdict[str, int](count().__next__)
        held, pointers, sizes = array("i"), [0], []
        for page in pages:
            for bag in page:
                held.extend(map(numbers.__getitem__, bag))
                pointers.append(len(held))
            sizes.append(len(page))
        holders = dict(zip(numbers, np.bincount(held).tolist(), strict=True))
        fitted = cls._of(holders, sum(sizes))
        shape = (sum(sizes), len(numbers))
        rows = sparse.csr_array(
            (np.ones(len(held), bool), held, np.array(pointers, np.int32)), shape
        )
        rows = rows[:, [numbers[feature] for feature in fitted.features]].sorted_indices()
        return fitted, fitted._vectors(rows.indices, rows.indptr, sizes)

    @classmethod
    def _of(cls, holders: Mapping[str, int], total: int) -> Vectorizer:
        shared = sorted((-times, feature) for feature, times in holders.items() if times > 1)
        features = sorted(feature for _, feature in shared[:MAX_FEATURES])
        idf = 1 + np.log(total / np.array([holders[feature] for feature in features], float))
        return cls(features, idf.astype(np.float32))

    def transform(self, pages: Iterable[Sequence[Bag]]) -> sparse.csr_array:
        """One row a paragraph: its own unit vector, then that of its surroundings."""
        columns, rows, sizes = self._columns, [], []
        for page in pages:
            rows += [sorted(columns[f] for f in bag if f in columns) for bag in page]
            sizes.append(len(page))
        indices = np.array([column for row in rows for column in row], np.int32)
        return self._vectors(indices, np.cumsum([0, *map(len, rows)], dtype=np.int32), sizes)

    def _vectors(self, indices: Ints, pointers: Ints, sizes: list[int]) -> sparse.csr_array:
        shape = (len(pointers) - 1, len(self.features))
        own = _unit_rows(sparse.csr_array((self.idf[indices], indices, pointers), shape))
        around = _unit_rows(windows(np.array(sizes, int)) @ own)
        return sparse.hstack([own, around], format="csr")

    def weigh(self, page: Sequence[Bag], weights: Floats) -> Floats:
        """`transform([page]) @ weights`, without the fixed costs of sparse matrices."""
        found = np.fromiter(map(self._columns.get, chain.from_iterable(page), repeat(-1)), np.intp)
        rows = np.repeat(np.arange(len(page)), list(map(len, page)))[found >= 0]
        columns, local = np.unique(found[found >= 0], return_inverse=True)
        if len(page) * len(columns) > _MOST_CELLS:
            product: Floats = self.transform([page]) @ weights
            return product
        padded = np.zeros((len(page) + 2 * REACH, len(columns)), np.float32)
        own = padded[REACH:-REACH]
        own[rows, local] = self.idf[columns[local]]
        own /= _lengths(own)
        around = own.copy()
        for start in chain(range(REACH), range(REACH + 1, 2 * REACH + 1)):
            around += padded[start : start + len(page)]
        # `@` would wake the threads of BLAS, which cost more than they bring at this size.
        near, far = weights[columns].T.copy(), weights[columns + len(self.features)].T.copy()
        odds: Floats = np.einsum("pf,af->pa", own, near)
        odds += np.einsum("pf,af->pa", around, far) / _lengths(around)
        return odds

    @cached_property
    def _columns(self) -> dict[str, int]:
        return {feature: column for column, feature in enumerate(self.features)}


def windows(sizes: Ints) -> sparse.csr_array:
    """Sums each paragraph with those within reach on the same page."""
    ends = np.repeat(np.cumsum(sizes), sizes)
    near = np.arange(len(ends))[:, None] + np.arange(-REACH, REACH + 1)
    inside = (near >= (ends - np.repeat(sizes, sizes))[:, None]) & (near < ends[:, None])
    indices = near[inside].astype(np.int32)
    pointers = np.concatenate([[0], np.cumsum(inside.sum(axis=1))]).astype(np.int32)
    ones = np.ones(len(indices), np.float32)
    return sparse.csr_array((ones, indices, pointers), (len(ends), len(ends)))


def _lengths(rows: Floats) -> Floats:
    """As a column to divide by, so an empty row has 1."""
    squares = np.einsum("pf,pf->p", rows, rows)
    lengths: Floats = np.sqrt(squares + (squares == 0))[:, None]
    return lengths


def _unit_rows(matrix: sparse.csr_array) -> sparse.csr_array:
    rows = np.repeat(np.arange(matrix.shape[0]), np.diff(matrix.indptr))
    matrix.data /= np.sqrt(np.bincount(rows, matrix.data**2))[rows]
    return matrix
