"""Arrays of 64-bit hashes."""

import numpy as np
from numpy.typing import NDArray

Hashes = NDArray[np.uint64]


def mix_hashes(hashes: Hashes) -> Hashes:
    """Apply the SplitMix64 finaliser to `hashes`: a bijection in which each bit depends on all.

    The ids of blank nodes in snapshots depend on it, so it must not change.
    """
    hashes = (hashes ^ (hashes >> 30)) * np.uint64(0xBF58476D1CE4E5B9)
    hashes = (hashes ^ (hashes >> 27)) * np.uint64(0x94D049BB133111EB)
    mixed: Hashes = (hashes ^ (hashes >> 31)).astype(np.uint64, copy=False)
    return mixed
