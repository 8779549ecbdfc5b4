"""CROCUS (Cherix et al., 2014): resources that depart from their peers, found with DBSCAN.

The paper clusters one vector for each instance, which on real graphs leaves every instance as
noise. Here each class, property and metric is clustered alone, so a finding names its cause.
"""

from detectors.base import Context, Detection, Detector, build_reasons
from detectors.graph.store import Graph


def _run_detector(graph: Graph, context: Context) -> Detection:
    # scikit-learn loads only when the detector runs.
    from detectors.outliers import cardinality, numeric, range_cardinality
    from detectors.outliers.peer_context import PeerContext

    peers = PeerContext(graph, context)
    if not peers.groups:
        return Detection(build_reasons(), notes=("No class has enough resources to compare.",))
    extremes, evidence = numeric.find_numeric_outliers(peers)
    return Detection(
        build_reasons(
            cardinality.find_cardinality_outliers(peers),
            range_cardinality.find_range_outliers(peers),
            extremes,
        ),
        evidence,
    )


DETECTOR = Detector(
    "outliers",
    "Finds resources with too many or too few values, links to the wrong kind of thing, and "
    "numbers, dates and lengths far from those of their peers.",
    _run_detector,
    version=2,
    options={"eps": None, "min_points": None},
)
