"""Sparse 0/1 matrices, and selection within a budget."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy import sparse

from detectors.numerics.arrays import Flags, Floats, Ints, Matrix, get_row_indices
from detectors.numerics.intervals import compute_wilson_interval


def build_incidence_matrix(rows: ArrayLike, columns: ArrayLike, shape: tuple[int, int]) -> Matrix:
    """Return a matrix with a 1 at each (row, column), even if it is listed repeatedly."""
    coordinates = (np.asarray(rows, dtype=np.int32), np.asarray(columns, dtype=np.int32))
    matrix = sparse.csr_array(
        (np.ones(len(coordinates[0]), dtype=np.int32), coordinates), shape=shape
    )
    matrix.data[:] = 1
    return matrix


def get_entries(matrix: Matrix) -> tuple[Ints, Ints, NDArray[Any]]:
    """Return the row, column and value of each stored entry of `matrix`."""
    return get_row_indices(matrix), matrix.indices.astype(np.int64), matrix.data


def get_cells(matrix: Matrix, rows: ArrayLike, columns: ArrayLike) -> NDArray[Any]:
    """Return the value of `matrix` at each pair of `rows` and `columns`."""
    rows, columns = np.asarray(rows), np.asarray(columns)
    # SciPy returns a sparse array for empty indices.
    return np.asarray(matrix[rows, columns]) if len(rows) else np.zeros(0, dtype=matrix.dtype)


def select_within_budget(cost: ArrayLike, priority: ArrayLike, budget: float) -> Flags:
    """Return a mask of the items of highest `priority` whose total `cost` is within `budget`."""
    costs = np.asarray(cost, dtype=float)
    keep_mask = np.ones(len(costs), dtype=bool)
    if costs.sum() > budget:
        order = np.argsort(-np.asarray(priority), kind="stable")
        keep_mask[order] = np.cumsum(costs[order]) <= budget
    return keep_mask


def compute_lower_bound(
    success_count: ArrayLike, trial_count: ArrayLike, z: ArrayLike = 1
) -> Floats:
    """Return the lower end of the Wilson interval, by default at one standard error."""
    return compute_wilson_interval(success_count, trial_count, z)[0]
