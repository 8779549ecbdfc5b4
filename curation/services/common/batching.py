"""Split work into batches for the database."""

from collections.abc import Iterable, Iterator
from itertools import batched

# Few enough for one SQL statement, and for a write that blocks no rater for long.
BATCH_SIZE = 500


def iter_batches[T](items: Iterable[T], size: int = BATCH_SIZE) -> Iterator[list[T]]:
    return map(list, batched(items, size, strict=False))
