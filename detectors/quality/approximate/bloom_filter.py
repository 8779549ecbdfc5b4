"""Bloom filters that count the distinct items of a stream (Debattista et al., section 5.2)."""

import math

import numpy as np
from numpy.typing import NDArray

from detectors.numerics.hashes import Hashes, mix_hashes
from detectors.quality.approximate.external_partition import find_run_starts
from detectors.quality.report import Measure, Z

HASH_COUNT = 4
# Items are tested and set in batches of at most this fraction of an array's bits.
BATCH_FRACTION = 1 / 256
# Below this expected number of false positives, none occurred with probability 0.975.
NEGLIGIBLE_MISS_COUNT = 0.025


class BloomCounter:
    """A Bloom filter of `bits` bits in `HASH_COUNT` arrays, each with its own hash function.

    The false positive rate follows from the load, so the count is corrected for it, unlike the
    paper's.

    `balanced` selects the load-balanced filter of Bera et al. (RLBSBF): each new item also clears a
    random bit of each array, with a probability equal to that array's load. It saturates more
    slowly but has false negatives, and its interval widens accordingly.
    """

    def __init__(self, bits: int, rng: np.random.Generator, balanced: bool = False) -> None:
        self._arrays = np.zeros((HASH_COUNT, max(bits // HASH_COUNT // 8, 1)), dtype=np.uint8)
        self._width = self._arrays.shape[1] * 8
        self._salts = rng.integers(2**64, size=HASH_COUNT, dtype=np.uint64)
        self._rng, self._balanced = rng, balanced
        self._set_bit_counts = np.zeros(HASH_COUNT, dtype=np.int64)
        self._item_count = self._new_count = 0
        self._missed_count = self._variance = 0.0
        # A lower bound on the probability that an item's bits are still set.
        self._retention = 1.0

    def add(self, items: Hashes) -> None:
        self._item_count += len(items)
        batch_size = math.ceil(self._width * BATCH_FRACTION)
        for start in range(0, len(items), batch_size):
            self._add_batch(_deduplicate_hashes(items[start : start + batch_size]))

    def _add_batch(self, items: Hashes) -> None:
        bit_indices = mix_hashes(items ^ self._salts[:, None]) % np.uint64(self._width)
        is_new = ~np.all(
            [
                self._is_set(array_index, bit_indices[array_index])
                for array_index in range(HASH_COUNT)
            ],
            axis=0,
        )
        new_count, load = int(is_new.sum()), self._set_bit_counts / self._width
        false_positive_rate = float(load.prod())
        self._new_count += new_count
        if false_positive_rate < 1:
            self._missed_count += new_count * false_positive_rate / (1 - false_positive_rate)
            self._variance += new_count * false_positive_rate / (1 - false_positive_rate) ** 2
        for array_index in range(HASH_COUNT):
            if self._balanced:
                reset_count = self._rng.binomial(new_count, load[array_index])
                self._set_bits(
                    array_index,
                    self._rng.integers(self._width, size=reset_count, dtype=np.uint64),
                    False,
                )
                self._retention *= (1 - 1 / self._width) ** reset_count
            self._set_bits(array_index, bit_indices[array_index][is_new], True)

    def _is_set(self, array_index: int, bit_indices: Hashes) -> NDArray[np.bool_]:
        is_set: NDArray[np.bool_] = (
            self._arrays[array_index][bit_indices >> 3] >> (bit_indices & 7) & 1 == 1
        )
        return is_set

    def _set_bits(self, array_index: int, bit_indices: Hashes, value: bool) -> None:
        changed = _deduplicate_hashes(bit_indices[self._is_set(array_index, bit_indices) != value])
        np.bitwise_xor.at(
            self._arrays[array_index], changed >> 3, (1 << (changed & 7)).astype(np.uint8)
        )
        self._set_bit_counts[array_index] += len(changed) if value else -len(changed)

    def estimate_distinct_fraction(self) -> Measure | None:
        """Return the distinct items per item added, or None if none was added."""
        if not self._item_count:
            return None
        margin = Z * math.sqrt(self._variance)
        distinct_count = min(self._new_count + self._missed_count, self._item_count)
        high = (
            math.ceil(distinct_count + margin)
            if self._missed_count > NEGLIGIBLE_MISS_COUNT
            else distinct_count
        )
        low = max(math.floor(self._new_count + self._missed_count - margin), self._new_count)
        if self._set_bit_counts.min() == self._width:
            high = self._item_count
        # A repeat whose bits were cleared counts as new. The bound assumes that all came last.
        repeat_count = self._item_count - min(low, self._item_count)
        if self._retention < 1:
            retention = max(self._retention, 1 / self._item_count)
            low = math.floor(self._item_count - repeat_count / retention)
            distinct_count = max(
                self._item_count - (self._item_count - distinct_count) / math.sqrt(retention), low
            )
        method = "load-balanced Bloom filter" if self._balanced else "Bloom filter"
        return Measure.from_estimate(
            distinct_count / self._item_count,
            low / self._item_count,
            high / self._item_count,
            method,
        )


def _deduplicate_hashes(hashes: Hashes) -> Hashes:
    sorted_hashes = np.sort(hashes)
    return sorted_hashes[find_run_starts(sorted_hashes)]
