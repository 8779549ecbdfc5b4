"""Dataset quality metrics, exact and by probabilistic approximation, and duplicate resources."""

from detectors.base import Context, Detection, Detector
from detectors.graph.store import Graph
from detectors.partitioning.strategies import PartitionStrategy


def _run_detector(graph: Graph, context: Context) -> Detection:
    # Imported here, so that a page which only shows a report does not load NumPy.
    from detectors.duplicates.detector import find_duplicates

    return find_duplicates(graph, context)


DETECTOR = Detector(
    "metrics",
    "Finds resources that seem to describe the same thing.",
    _run_detector,
    version=2,
    partition_strategy=PartitionStrategy.NONE,
)
