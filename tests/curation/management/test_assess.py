import json

import pytest
from pyoxigraph import RdfFormat, parse


@pytest.fixture
def file(tmp_path):
    path = tmp_path / "my graph.ttl"
    path.write_text("<urn:a> <urn:p> <urn:c> . <urn:b> <urn:p> <urn:c> .")
    return path


@pytest.mark.parametrize("options", [[], ["--approximate"], ["--balanced", "--seed", "3"]])
def test_json_has_each_metric_with_its_interval(cli, file, options):
    result = cli("assess", file, "--format", "json", *options)
    report = json.loads(result.out)
    conciseness = report["metrics"]["conciseness"]
    assert (result.status, report["triples"]) == (0, 2)
    assert conciseness["low"] == conciseness["value"] == conciseness["high"] == 0.5
    assert ("Bloom" in conciseness["method"]) == bool(options)
    assert report["metrics"]["dereferenceability"]["value"] is None


def test_the_table_says_what_was_not_measured(cli, file):
    rows = [line.split() for line in cli("assess", file).out.splitlines()]
    assert ["conciseness", "50.0%", "exact"] in rows
    assert ["dereferenceability", "not", "measured"] in rows


def test_turtle_is_about_the_file(cli, file):
    triples = parse(cli("assess", file, "--format", "turtle").out, RdfFormat.TURTLE)
    measured = {
        triple.object.value for triple in triples if triple.predicate.value.endswith("computedOn")
    }
    assert measured == {file.as_uri()}


def test_shapes_give_conformance(cli, file, tmp_path):
    shapes = tmp_path / "shapes.ttl"
    shapes.write_text("""
        @prefix sh: <http://www.w3.org/ns/shacl#> .
        <urn:shape> sh:targetNode <urn:a>; sh:property [ sh:path <urn:p>; sh:minCount 2 ] .
    """)
    report = json.loads(cli("assess", file, "--shapes", shapes, "--format", "json").out)
    assert report["metrics"]["conformance"]["value"] == 0.5
    assert cli("assess", file, "--shapes", shapes, "--approximate").status == 2


@pytest.mark.parametrize("options", [[], ["--approximate"]])
def test_a_file_that_is_not_there_is_named(cli, tmp_path, options):
    result = cli("assess", tmp_path / "gone.nt", *options)
    assert (result.status, result.out) == (2, "")
    assert "gone.nt" in result.err
