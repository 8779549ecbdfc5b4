from detectors.fixes.serialization import serialize_graph
from tests.detectors.fixes.helpers import apply_changes


def test_the_next_snapshot_has_the_fixes_and_keeps_the_parse_errors(read, facts):
    graph = read('<a:s> <a:p> "1" .\n<a:s> <a:p> "2" .\n<a:s> <a:q> .', "g.nt")
    fixed = apply_changes(graph, ("<a:s>", "<a:p>", '"1"', '"2"'))
    assert facts(fixed) == {'<a:s> <a:p> "2"'}
    assert fixed.fetch_rows("FROM problems") == graph.fetch_rows("FROM problems")
    assert fixed.fetch_rows("FROM partial") == [(fixed.id_of("<a:s>"),)]
    assert fixed.manifest["unread"] == 1


def test_the_source_can_be_restored_from_a_fixed_snapshot(read):
    graph = read('<a:s> <a:p> "1", "2" . <a:g> { <a:s> <a:q> <a:b\\u0020c> }', "g.trig")
    changes = [("<a:s>", "<a:p>", '"1"', '"2"'), ("<a:s>", "<a:q>", "<a:b c>")]
    fixed = apply_changes(graph, *changes)
    assert fixed.triple_count == 1
    source = list(serialize_graph(graph))
    assert list(serialize_graph(fixed)) == source == list(serialize_graph(apply_changes(fixed)))
