import pytest

from detectors.fixes.decisions import Claim, Decision, Fix
from detectors.fixes.edits import Triple
from tests.detectors.fixes.helpers import apply_changes, clean_graph

QUADS = """
<a:s> <a:p> "old" <a:g> .
<a:s> <a:p> "old" .
<a:s> <a:q> "1" <a:h> .
<a:s> <a:q> "2" <a:h> .
"""


@pytest.fixture
def graph(read):
    return read(QUADS, "g.nq")


def list_values(quads):
    return sorted((quad.object.strip('"'), quad.graph or "") for quad in quads)


def test_a_replacement_goes_to_every_graph_that_had_the_old_value(graph):
    edits = clean_graph(graph, ("<a:s>", "<a:p>", '"old"', '"new"')).edits
    assert list_values(edits.removed) == [("old", ""), ("old", "<a:g>")]
    assert list_values(edits.added) == [("new", ""), ("new", "<a:g>")]


def test_an_addition_goes_to_the_source_graph_with_most_quads_on_its_subject(graph):
    removals = [("<a:s>", "<a:q>", value) for value in ('"1"', '"2"')]
    for snapshot in (graph, apply_changes(graph, *removals)):
        edits = clean_graph(snapshot, *removals, ("<a:s>", "<a:new>", None, '"3"')).edits
        assert list_values(edits.added) == [("3", "<a:h>")]


def test_fixes_that_do_not_apply_or_cancel_out_change_nothing(graph):
    assert not clean_graph(
        graph,
        ("<a:s>", "<a:p>", '"gone"', '"new"'),
        ("<a:gone>", "<a:p>", None, '"new"'),
        ("<a:s>", "<a:q>", None, '"1"'),
        ("<a:s>", "<a:q>", '"1"', "_:gone"),
        ("<a:s>", "<a:p>", '"old"'),
        ("<a:s>", "<a:p>", None, '"old"'),
    ).edits


def test_the_latest_decision_about_a_triple_wins(graph):
    for changes, expected in [
        (["1>3", "3>1"], "12"),
        (["1>3", "3>4"], "24"),
        (["2>3", "1>2"], "23"),
        (["3>4", "1>3"], "23"),
        ([">3", "3>4"], "124"),
        (["1>", "1>3"], "23"),
        (["1>3", "1>"], "23"),
        (["1>3", "3>4", "1>5"], "25"),
        (["1>2", "1>3"], "23"),
    ]:
        pairs = [[value and f'"{value}"' for value in change.split(">")] for change in changes]
        cleaned = clean_graph(graph, *(("<a:s>", "<a:q>", old or None, new) for old, new in pairs))
        values = {"1", "2"} - {value for value, _ in list_values(cleaned.edits.removed)}
        values |= {value for value, _ in list_values(cleaned.edits.added)}
        assert values == set(expected), changes


def test_a_value_supplied_for_too_few_is_not_added_once_the_source_has_another(graph):
    for seen_values, expected_count in [((), 0), (('"old"',), 1)]:
        claim = Claim(True, "<a:s>", "<a:p>", None, seen_values)
        decision = Decision("id", claim, claim.build_fixes(None, '"new"'))
        assert len(clean_graph(graph, decision).edits.added) == expected_count


def test_one_decision_can_move_many_triples_within_their_graphs(graph):
    values = [("<a:p>", '"old"'), ("<a:q>", '"1"'), ("<a:q>", '"2"')]
    fixes = tuple(Fix(Triple("<a:s>", *pair), Triple("<a:t>", *pair)) for pair in values)
    merge = Decision("id", Claim(True, "<a:s>", "<a:sameAs>", "<a:t>"), fixes)
    edits = clean_graph(graph, merge, ("<a:t>", "<a:q>", '"2"', '"3"')).edits
    assert len(edits.removed) == 4
    assert {quad.subject for quad in edits.added} == {"<a:t>"}
    assert list_values(edits.added) == [
        ("1", "<a:h>"),
        ("3", "<a:h>"),
        ("old", ""),
        ("old", "<a:g>"),
    ]
