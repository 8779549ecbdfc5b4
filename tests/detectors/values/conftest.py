import pytest

from tests.detectors.values.columns import detect_tables


@pytest.fixture
def detect_table(load_graph):
    """Return a function that runs the detector on one table, called `t`."""

    def run_detector(verdicts=(), turtle="", **columns):
        verdicts = [("t", *verdict) for verdict in verdicts]
        return detect_tables(load_graph, {"t": columns}, turtle, verdicts)["t"]

    return run_detector
