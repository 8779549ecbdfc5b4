import pytest

from detectors import patterns
from detectors.base import Context


@pytest.fixture
def find_likely(load_graph):
    def find(turtle):
        graph = load_graph(turtle)
        rows = patterns.DETECTOR.run(graph, Context()).reasons.query("score >= 0.5")
        return list(
            rows.assign(
                s=graph.get_display_names(rows["s"]), o=graph.get_terms(rows["o"])
            ).itertuples()
        )

    return find
