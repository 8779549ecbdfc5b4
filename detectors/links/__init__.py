"""Links that the rest of the graph does not support."""

from detectors.base import Context, Detection, Detector
from detectors.graph.store import Graph
from detectors.partitioning.strategies import PartitionStrategy


def _run_detector(graph: Graph, context: Context) -> Detection:
    # Importing scikit-learn takes a second, which a run on stored evidence should not pay.
    from detectors.links.detector import detect_links

    return detect_links(graph, context)


DETECTOR = Detector(
    "links",
    "Finds links that the rest of the graph does not support, links to themselves, cycles in a "
    "hierarchy and missing inverses.",
    _run_detector,
    version=2,
    requires_training=True,
    partition_strategy=PartitionStrategy.NEIGHBOURS,
)
