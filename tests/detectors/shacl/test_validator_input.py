import pytest

import detectors
from detectors.errors import InputError
from detectors.graph.store import Graph
from detectors.shacl import validator_input

DATA = ":a a :Car; :seats 0; :note 1, 2, 3 ."


def test_only_the_triples_that_the_shapes_read_count_against_the_limit(write_turtle, monkeypatch):
    monkeypatch.setattr(validator_input, "MAX_TRIPLES", 2)
    graph = detectors.load(write_turtle("data.ttl", DATA))
    seats = write_turtle("seats.ttl", ":S sh:targetClass :Car; sh:path :seats; sh:minInclusive 1 .")
    closed = write_turtle("closed.ttl", ":S sh:targetClass :Car; sh:closed true .")
    assert detectors.validate(graph, seats).violations == 1
    with pytest.raises(InputError, match="apply to 5 triples"):
        detectors.validate(graph, closed)
    findings = detectors.detect(graph, only=["values"], shapes=closed)
    assert "apply to 5 triples" in findings.failures["shapes"]


def test_an_input_larger_than_the_memory_limit_is_validated(write_turtle, monkeypatch):
    iris = [f"<http://example.org/{index}/{'x' * 1000}>" for index in range(200)]
    rows = "".join(
        f":s{index} :p {', '.join(f'n{i}:' for i in range(200))} .\n" for index in range(400)
    )
    prefixes = "".join(f"@prefix n{index}: {iri} .\n" for index, iri in enumerate(iris))
    loaded = detectors.load(write_turtle("data.ttl", prefixes + rows))
    monkeypatch.setenv("TRIPLESIFT_MEMORY", "64MB")
    monkeypatch.setenv("TRIPLESIFT_THREADS", "1")
    shapes = write_turtle("shapes.ttl", ":S sh:targetSubjectsOf :p; sh:path :p; sh:maxCount 199 .")
    assert detectors.validate(Graph(loaded.directory), shapes).violations == 400
