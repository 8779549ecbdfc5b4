"""Types that conflict with a link's pattern, with each other, or with a resource's properties."""

from detectors.base import Context, Detection, Detector, build_reasons
from detectors.graph.store import Graph


def _run_detector(graph: Graph, context: Context) -> Detection:
    # SciPy loads only when the detector runs.
    from detectors.patterns.classes import read_class_membership
    from detectors.patterns.pattern_scoring import find_implausible_links
    from detectors.patterns.type_conflicts import find_type_conflicts
    from detectors.patterns.type_inference import TypeInference, find_misused_types, suggest_types

    classes = read_class_membership(graph, context.labels)
    inference = TypeInference(graph, classes)
    links = find_implausible_links(graph, classes, context)
    reasons = build_reasons(
        links.reasons,
        find_type_conflicts(graph, classes, inference),
        find_misused_types(graph, classes, inference),
        suggest_types(graph, classes, inference),
    )
    return Detection(reasons, links.evidence, links.notes)


DETECTOR = Detector(
    "patterns",
    "Finds links between types that do not go together, types that contradict each other or a "
    "resource's use, and types for resources that have none.",
    _run_detector,
    version=2,
    requires_training=True,
)
