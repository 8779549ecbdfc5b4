"""Array types, and the construction of sparse matrices."""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

type Ints = NDArray[np.integer[Any]]
type Floats = NDArray[np.floating[Any]]
type Flags = NDArray[np.bool_]
type Matrix = sparse.csr_array[Any, Any]


def build_sparse_matrix(
    rows: NDArray[Any], columns: NDArray[Any], shape: tuple[int, int], values: Floats | None = None
) -> Matrix:
    """Return a sparse matrix of `values` (by default ones), with repeated entries summed."""
    data = np.ones(len(rows), np.float32) if values is None else values.astype(np.float32)
    return sparse.csr_array((data, (rows.astype(np.int32), columns.astype(np.int32))), shape)


def get_row_indices(matrix: Matrix) -> Ints:
    """Return the row index of each stored entry of `matrix`."""
    return np.repeat(np.arange(matrix.shape[0]), np.diff(matrix.indptr))
