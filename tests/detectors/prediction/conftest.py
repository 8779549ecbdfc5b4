import pytest

from detectors.base import DECISION_THRESHOLD, Context
from detectors.prediction import DETECTOR


@pytest.fixture
def find_errors(load_graph):
    """Return the likely reasons on resources `:r0`, `:r1`, ..., by index and property name."""

    def find_errors(descriptions, other_triples="", check="", min_score=DECISION_THRESHOLD):
        turtle = "".join(f":r{index} {text} ." for index, text in enumerate(descriptions))
        graph = load_graph(turtle + other_triples)
        reasons = DETECTOR.run(graph, Context()).reasons.sort_values("score")
        reasons = reasons[reasons["score"] >= min_score]
        reasons = reasons[reasons["check"].str.startswith(check)]
        subjects, properties = (graph.get_display_names(reasons[column]) for column in "sp")
        keys = zip(subjects, properties, strict=True)
        return dict(zip(keys, reasons.itertuples(), strict=True))

    return find_errors
