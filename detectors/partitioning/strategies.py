"""Which resources a detector needs in one partition, when a graph is too large for memory."""

from enum import StrEnum, auto


class PartitionStrategy(StrEnum):
    CLASSES = auto()
    NEIGHBOURS = auto()
    NONE = auto()
