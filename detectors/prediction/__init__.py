"""Values that their context predicts, but predicts differently.

Each model predicts one aspect of a value from one kind of context, with that value held out. Its
surprise is measured against its errors on the property's other values, so a property without
regularity raises no alarm.
"""

from detectors.base import Context, Detection, Detector, Graph


def _run_detector(graph: Graph, context: Context) -> Detection:
    # SciPy is imported only when the detector runs.
    from detectors.prediction.detector import find_surprising_values

    return find_surprising_values(graph, context)


DETECTOR = Detector(
    "prediction",
    "Predicts each value from the property's other values, the resource's facts, links and name, "
    "and finds those that turn out differently.",
    _run_detector,
    version=4,
    requires_training=True,
)
