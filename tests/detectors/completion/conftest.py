import pytest

from detectors.base import Context
from detectors.completion import DETECTOR
from detectors.graph.labels import derive_name


@pytest.fixture
def get_suggestions():
    """Return a function from a graph to its reasons, best first, by subject and object name."""

    def run(graph, labels=None, **options):
        context = Context(options=options, **{} if labels is None else {"labels": labels})
        reasons = DETECTOR.run(graph, context).reasons.sort_values("score", ascending=False)
        names = (map(derive_name, graph.get_terms(reasons[column])) for column in "so")
        return dict(zip(zip(*names, strict=True), reasons.itertuples(), strict=True))

    return run
