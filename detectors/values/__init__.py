"""Values that are badly written, or that contradict other values."""

from detectors.base import Context, Detection, Detector
from detectors.graph.store import Graph


def _run_detector(graph: Graph, context: Context) -> Detection:
    # SciPy loads only when the detector runs.
    from detectors.values.detector import run_checks

    return run_checks(graph, context)


DETECTOR = Detector(
    "values",
    "Finds values that are badly written, stand in for a real one, or contradict other values.",
    _run_detector,
    version=2,
)
