import itertools

import pytest
from pyoxigraph import CanonicalizationAlgorithm, Dataset, RdfFormat, parse

from detectors.fixes.serialization import serialize_graph
from detectors.graph.store import Graph
from detectors.io.snapshot_writer import write_snapshot
from detectors.io.sources import ReadOptions


@pytest.fixture
def read(tmp_path):
    """A graph from a file's content, or from a mapping of file names to content."""
    numbers = itertools.count()

    def read(content, name="graph.ttl", previous=None, **options):
        directory = tmp_path / f"import-{next(numbers)}"
        directory.mkdir()
        files = content if isinstance(content, dict) else {name: content}
        for file, text in files.items():
            (directory / file).write_bytes(text if isinstance(text, bytes) else text.encode())
        write_snapshot(
            [directory / file for file in files],
            directory / "snapshot",
            options=ReadOptions(**options),
            previous=previous and previous.directory,
        )
        return Graph(directory / "snapshot")

    return read


@pytest.fixture(scope="session")
def facts():
    """A graph's triples, each as one string."""

    def facts(graph):
        rows = graph.fetch_rows("""
            SELECT a.term, b.term, c.term FROM triples
            JOIN terms a ON a.id = s JOIN terms b ON b.id = p JOIN terms c ON c.id = o
        """)
        return set(map(" ".join, rows))

    return facts


@pytest.fixture(scope="session")
def canonical():
    """Quads, or a graph's, in a form that is equal for isomorphic datasets."""

    def canonical(quads):
        if isinstance(quads, Graph):
            quads = parse(b"".join(serialize_graph(quads)), RdfFormat.N_QUADS)
        dataset = Dataset(quads)
        dataset.canonicalize(CanonicalizationAlgorithm.UNSTABLE)
        return set(map(str, dataset))

    return canonical
