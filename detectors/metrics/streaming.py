"""The settings of the streaming estimates, at the import path that docs/quality.md gives."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Sampling:
    """The sample sizes of the estimates. The defaults keep them within 0.01 of the exact values."""

    seed: int = 0
    # A fraction of this many units has a standard error of at most 0.0025.
    reservoir: int = 40_000
    # 16 MB, which counts 100 million descriptions to within 0.1%.
    bloom_bits: int = 2**27
    balanced: bool = False
    walkers: int = 50_000
    # The random walk continues until the half-width of its interval is at most this.
    margin: float = 0.004
