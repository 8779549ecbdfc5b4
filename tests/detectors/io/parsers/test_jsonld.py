import json

import pytest

from detectors.errors import InputError
from detectors.io.parsers import jsonld
from detectors.io.snapshot_writer import format_warnings

CONTEXT = "https://example.org/context"


@pytest.mark.parametrize("context", [CONTEXT, [CONTEXT, {}], {"@import": CONTEXT}])
def test_a_remote_context_must_be_supplied_as_a_file(read, facts, tmp_path, context):
    text = json.dumps({"@context": context, "@id": "a:s", "name": "Ann"})
    with pytest.raises(InputError, match=f"--context {CONTEXT}=FILE"):
        read(text, "g.jsonld")
    (tmp_path / "context.json").write_text('{"@context": {"name": "a:name"}}')
    graph = read(text, "g.jsonld", contexts={CONTEXT: tmp_path / "context.json"})
    assert facts(graph) == {'<a:s> <a:name> "Ann"'}


def test_a_bad_iri_is_kept_and_a_bad_node_costs_only_itself(read, facts):
    nodes = [
        {"@id": "a:s", "p": {"@id": "a:b c"}, "unmapped": 1},
        {"@id": "a:t", "p": {"@value": "x", "@id": "a:y"}},
        {"@id": "a:u", "p": {"@id": "a:t"}, "unmapped": 1},
    ]
    graph = read(json.dumps({"@graph": nodes, "@context": {"p": "a:p"}}), "g.jsonld")
    assert facts(graph) == {"<a:s> <a:p> <a:b c>", "<a:u> <a:p> <a:t>"}
    assert (graph.manifest["problems"], graph.manifest["unread"]) == (3, 1)
    assert graph.fetch_rows("FROM partial") == [(graph.id_of("<a:t>"),)]


@pytest.mark.parametrize("depth", [600, 30_000])
def test_deep_nesting_is_refused(read, depth):
    with pytest.raises(InputError, match="more than 500 deep"):
        read('{"a:p":' * depth + "1" + "}" * depth, "g.jsonld")


def test_a_fact_with_a_bad_language_tag_is_kept_and_reported(read):
    node = {"@id": "a:s", "a:p": {"@value": "x", "@language": "en_US"}, "a:q": 1}
    graph = read(json.dumps(node), "g.jsonld")
    assert (graph.triple_count, graph.manifest["problems"]) == (2, 1)


def test_every_dropped_key_is_named_unless_the_context_maps_it_to_null(read, monkeypatch):
    monkeypatch.setattr(jsonld, "NODES_PER_BATCH", 1)
    nodes = [
        {"@id": "a:s", "name": "x", "age": 240, "note": "ignored"},
        {"@id": "a:t", "@Type": "a:C", "name": {"@id": "a:u", "first name": "y"}, "age": 1},
    ]
    graph = read(json.dumps({"@context": {"name": "a:n", "note": None}, "@graph": nodes}), "g.json")
    assert (graph.triple_count, graph.manifest["unread"]) == (2, 0)
    assert format_warnings(graph)[0].endswith('to an IRI: "@Type", "age", "first name"')
