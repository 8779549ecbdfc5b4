"""Completing categories with Formal Concept Analysis and heterogeneous pattern structures."""

from detectors.base import Context, Detection, Detector
from detectors.graph.store import Graph


def _run_detector(graph: Graph, context: Context) -> Detection:
    # SciPy loads only when the detector runs.
    from detectors.completion.detector import suggest_completions

    return suggest_completions(graph, context)


DETECTOR = Detector(
    "completion",
    "Finds the categories, types and values that a resource lacks and those like it have.",
    _run_detector,
    version=2,
    options={"category_properties": None},
)
