import pytest

import detectors

PREFIXES = """\
@prefix : <http://example.org/> . @prefix sh: <http://www.w3.org/ns/shacl#> . \
@prefix xsd: <http://www.w3.org/2001/XMLSchema#> . @prefix dash: <http://datashapes.org/dash#> . \
@prefix rdf: <http://www.w3.org/1999/02/22-rdf-syntax-ns#> . \
@prefix rdfs: <http://www.w3.org/2000/01/rdf-schema#> . \
@prefix owl: <http://www.w3.org/2002/07/owl#> .
"""


@pytest.fixture
def write_turtle(tmp_path):
    """Write Turtle after one line of prefixes, and return its path."""

    def write_file(name, turtle):
        path = tmp_path / name
        path.parent.mkdir(exist_ok=True)
        path.write_text(PREFIXES + turtle, encoding="utf-8")
        return path

    return write_file


@pytest.fixture
def validate_turtle(write_turtle):
    def validate_text(data, shapes, **options):
        paths = write_turtle("data.ttl", data), write_turtle("shapes.ttl", shapes)
        return detectors.validate(*paths, **options)

    return validate_text
