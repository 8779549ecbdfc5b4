"""Vectorized counting, and operations on the rows of sparse matrices."""

from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy import sparse

from detectors.numerics.arrays import Floats, Ints, Matrix, get_row_indices

type Columns = dict[str, NDArray[Any]]


class KeyCounter:
    """A hash table with the count of each of `keys`, or the sum of its `weights`."""

    def __init__(self, keys: Ints, weights: Floats | None = None) -> None:
        self.codes, distinct_keys = pd.factorize(keys)
        self._index = pd.Index(distinct_keys)
        # pandas builds its hash table at the first lookup, which is not thread-safe.
        self.get_indices(keys[:1])
        # The appended zero is the count at index -1, that of an unknown key.
        self._counts = np.append(np.bincount(self.codes, weights), 0)

    def __len__(self) -> int:
        return len(self._index)

    def get_indices(self, keys: Ints) -> Ints:
        """Return the index of each of `keys` among the distinct keys, or -1."""
        return self._index.get_indexer(pd.Index(keys, copy=False))

    def __getitem__(self, keys: Ints) -> Ints:
        return np.asarray(self._counts[self.get_indices(keys)])


def replace_values(matrix: Matrix, values: NDArray[Any]) -> Matrix:
    """Return a matrix with the sparsity pattern of `matrix` and the entries `values`."""
    components = (values.astype(np.float32, copy=False), matrix.indices, matrix.indptr)
    return sparse.csr_array(components, shape=matrix.shape)


def normalize_rows(matrix: Matrix) -> Matrix:
    """Scale each row of `matrix` to unit Euclidean length."""
    lengths = np.sqrt(replace_values(matrix, matrix.data**2).sum(axis=1))
    return replace_values(matrix, matrix.data / np.maximum(lengths, 1e-9)[get_row_indices(matrix)])


def keep_largest_per_row(matrix: Matrix, max_count: int) -> Matrix:
    """Keep the `max_count` largest entries of each row, stored in descending order."""
    order = np.lexsort((-matrix.data, get_row_indices(matrix)))
    components = (matrix.data[order], matrix.indices[order], matrix.indptr)
    return keep_first_per_row(sparse.csr_array(components, shape=matrix.shape), max_count)


def keep_first_per_row(matrix: Matrix, max_count: int) -> Matrix:
    """Keep the first `max_count` stored entries of each row."""
    lengths = np.diff(matrix.indptr)
    keep_mask = np.arange(matrix.nnz) - np.repeat(matrix.indptr[:-1], lengths) < max_count
    starts = np.append(0, np.cumsum(np.minimum(lengths, max_count))).astype(np.int32)
    return sparse.csr_array(
        (matrix.data[keep_mask], matrix.indices[keep_mask], starts), shape=matrix.shape
    )


def drop_row_entries(matrix: Matrix, first_columns: Ints, second_columns: Ints) -> Matrix:
    """Remove the entries at `first_columns[i]` and `second_columns[i]` from row i, in place."""
    lengths = np.diff(matrix.indptr)
    is_first = matrix.indices == np.repeat(first_columns, lengths)
    matrix.data[is_first | (matrix.indices == np.repeat(second_columns, lengths))] = 0
    matrix.eliminate_zeros()
    return matrix


def compute_row_maxima(matrix: Matrix, values: Floats) -> Floats:
    """Return each row's maximum of `values`, one for each stored entry; 0 if it is empty."""
    is_nonempty = np.diff(matrix.indptr) > 0
    maxima = np.zeros(len(is_nonempty), np.float32)
    maxima[is_nonempty] = np.maximum.reduceat(values, matrix.indptr[:-1][is_nonempty])
    return maxima


def compute_row_dots(left: Floats, right: Floats) -> Floats:
    dots: Floats = np.einsum("ij,ij->i", left, right)
    return dots


def normalize_vectors(vectors: Floats) -> Floats:
    return vectors / np.maximum(np.sqrt(compute_row_dots(vectors, vectors)), 1e-9)[:, None]


def sample_at_most(rng: np.random.Generator, values: Ints, max_count: int) -> Ints:
    """Return a random sample of at most `max_count` of the ascending `values`, in order."""
    return (
        values
        if len(values) <= max_count
        else np.sort(rng.choice(values, max_count, replace=False))
    )
