"""Hardiman and Katzir's estimate of the clustering coefficient (Debattista et al., 5.3).

The paper takes one short walk, which neither mixes nor leaves its component. Here many walkers each
start on a random edge. That is the stationary distribution, so there is no mixing time, every
component is covered, and the independent walkers give the interval.
"""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from detectors.numerics.hashes import Hashes
from detectors.quality.approximate.external_partition import (
    PARTITION_ROW_COUNT,
    ExternalPartitioner,
    hash_pairs,
)
from detectors.quality.report import Measure, Z

Floats = NDArray[np.float64]

# Further steps add less information than a new walker, since they stay near the start.
STEP_COUNT = 3
# After this many rounds the estimate is returned, whatever its interval.
MAX_ROUND_COUNT = 100


class WalkGraph:
    """An undirected graph in `directory`. Edges are sharded by hash, which spreads out hubs."""

    def __init__(self, directory: Path, shard_edges: int = PARTITION_ROW_COUNT) -> None:
        self._directory = directory
        self._partitioner = ExternalPartitioner(directory, shard_edges)
        self._shard_sizes: list[int] = []

    def add(self, a: Hashes, b: Hashes) -> None:
        # The exclusive or selects the shard, and recovers the other endpoint.
        self._partitioner.add(a ^ b, np.minimum(a, b))

    def _write_shards(self) -> None:
        for difference, low in self._partitioner.iter_partitions():
            high = low ^ difference
            sources, targets = np.concatenate([low, high]), np.concatenate([high, low])
            keys = hash_pairs(sources, targets)
            order = np.argsort(sources)
            shard = np.stack([sources[order], targets[order], np.sort(keys)])
            np.save(self._directory / f"shard-{len(self._shard_sizes)}.npy", shard)
            self._shard_sizes.append(len(sources))

    def _iter_shards(self) -> Iterator[Hashes]:
        """Yield each shard's three rows: sorted sources, their targets, and sorted edge keys."""
        for index in range(len(self._shard_sizes)):
            yield np.asarray(np.load(self._directory / f"shard-{index}.npy", mmap_mode="r"))

    def estimate_coefficient(
        self, rng: np.random.Generator, walker_count: int, margin: float
    ) -> Measure:
        """Run rounds of walkers until the half-width of the interval is within `margin`."""
        self._write_shards()
        if not self._shard_sizes:
            return Measure.from_exact(0.0)
        sums, products = np.zeros(2), np.zeros((2, 2))
        for _ in range(MAX_ROUND_COUNT):
            terms = self._run_walkers(rng, walker_count)
            sums += terms.sum(axis=1)
            products += terms @ terms.T
            value = sums[0] / sums[1]
            # The delta method for a ratio, plus a term for triangles too rare to be sampled.
            residual = np.array([1, -value])
            half_width = (Z * np.sqrt(max(residual @ products @ residual, 0)) + 1) / sums[1]
            if half_width <= margin:
                break
        return Measure.from_estimate(value, value - half_width, value + half_width, "random walk")

    def _run_walkers(self, rng: np.random.Generator, walker_count: int) -> Floats:
        """Return each walker's sums for Φ and Ψ of Estimator 1."""
        counts = rng.multinomial(walker_count, np.array(self._shard_sizes) / sum(self._shard_sizes))
        previous, current = np.hstack(
            [
                shard[:2, rng.integers(shard.shape[1], size=count)]
                for shard, count in zip(self._iter_shards(), counts, strict=True)
            ]
        )
        terms = np.zeros((2, walker_count))
        for _ in range(STEP_COUNT):
            degree, following = self._sample_neighbors(current, rng)
            terms[0] += self._has_edges(previous, following) / np.maximum(degree - 1, 1)
            terms[1] += 1 / degree
            previous, current = current, following
        return terms

    def _sample_neighbors(
        self, nodes: Hashes, rng: np.random.Generator
    ) -> tuple[NDArray[np.int64], Hashes]:
        """Return the degree and a random neighbor of each of `nodes`, by a reservoir of size 1."""
        distinct, inverse = np.unique(nodes, return_inverse=True)
        degree, neighbors = np.zeros(len(nodes), dtype=np.int64), np.empty_like(nodes)
        for sources, targets, _ in self._iter_shards():
            start = np.searchsorted(sources, distinct)
            count = (np.searchsorted(sources, distinct, side="right") - start)[inverse]
            degree += count
            draw = (rng.random(len(nodes)) * degree).astype(np.int64)
            replaced = np.flatnonzero(draw < count)
            neighbors[replaced] = targets[start[inverse[replaced]] + draw[replaced]]
        return degree, neighbors

    def _has_edges(self, a: Hashes, b: Hashes) -> NDArray[np.bool_]:
        edge_keys, inverse = np.unique(hash_pairs(a, b), return_inverse=True)
        has_edge = np.zeros(len(edge_keys), dtype=bool)
        for _, _, keys in self._iter_shards():
            has_edge |= keys.take(np.searchsorted(keys, edge_keys), mode="clip") == edge_keys
        return has_edge[inverse]
