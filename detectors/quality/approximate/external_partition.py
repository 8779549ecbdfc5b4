"""Pairs of hashes, spilled to disk and read back in partitions that fit in memory."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from detectors.numerics.hashes import Hashes, mix_hashes

# 5 MB of pairs, which take several times that while they are sorted.
PARTITION_ROW_COUNT = 300_000
# One file for each value of a hash's first byte.
_FILE_COUNT = 256


def hash_pairs(first: Hashes, second: Hashes) -> Hashes:
    return mix_hashes(mix_hashes(first) + second)


def find_run_starts(sorted_hashes: Hashes) -> NDArray[np.intp]:
    """Return the index at which each run of equal `sorted_hashes` starts."""
    is_start = np.ones(len(sorted_hashes), dtype=bool)
    is_start[1:] = sorted_hashes[1:] != sorted_hashes[:-1]
    return np.flatnonzero(is_start)


class ExternalPartitioner:
    """Spills pairs to `directory`. Pairs with equal first hashes share a partition."""

    def __init__(self, directory: Path, row_limit: int = PARTITION_ROW_COUNT) -> None:
        directory.mkdir()
        self._paths = [directory / str(index) for index in range(_FILE_COUNT)]
        self._row_limit = row_limit
        self._buffer: list[Hashes] = []

    def add(self, first: Hashes, second: Hashes) -> None:
        self._buffer.append(np.column_stack([first, second]))
        if sum(map(len, self._buffer)) > self._row_limit:
            self._flush_buffer()

    def _flush_buffer(self) -> None:
        pairs, self._buffer = np.concatenate(self._buffer), []
        file_indices = (pairs[:, 0] >> 56).astype(np.uint8)
        ends = np.cumsum(np.bincount(file_indices, minlength=_FILE_COUNT))
        chunks = np.split(pairs[np.argsort(file_indices, kind="stable")], ends[:-1])
        for path, chunk in zip(self._paths, chunks, strict=True):
            with path.open("ab") as file:
                file.write(chunk.tobytes())

    def iter_partitions(self) -> Iterator[tuple[Hashes, Hashes]]:
        """Yield and delete each partition, as distinct pairs sorted by their first hash."""
        if self._buffer and self._paths[0].exists():
            self._flush_buffer()
        for path in filter(Path.exists, self._paths):
            self._buffer.append(np.fromfile(path, dtype=np.uint64).reshape(-1, 2))
            path.unlink()
            if sum(map(len, self._buffer)) > self._row_limit:
                yield self._pop_partition()
        if sum(map(len, self._buffer)):
            yield self._pop_partition()

    def _pop_partition(self) -> tuple[Hashes, Hashes]:
        (first, second), self._buffer = np.concatenate(self._buffer).T, []
        # Two sorts on one key each are several times faster than one sort on two.
        keys = hash_pairs(first, second)
        order = np.argsort(keys)
        distinct_rows = order[find_run_starts(keys[order])]
        distinct_rows = distinct_rows[np.argsort(first[distinct_rows])]
        return first[distinct_rows], second[distinct_rows]
