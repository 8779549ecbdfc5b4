import pyshacl
import pytest
import rdflib

from detectors.fixes.blank_node_shapes import build_blank_node_shapes
from detectors.fixes.constraints import derive_constraints
from detectors.fixes.decisions import Claim, Decision
from detectors.fixes.serialization import serialize_graph
from detectors.shacl.export import write_shapes
from tests.detectors.fixes.helpers import apply_changes, clean_graph, find_subjects


def export_shapes(cleaned):
    constraints = derive_constraints(cleaned)
    bodies = build_blank_node_shapes(cleaned, constraints)
    export = write_shapes(cleaned.graph, [item.to_constraint() for item in constraints], bodies)
    assert export.omitted == []
    return export.turtle


def count_violations(turtle, shapes):
    data, shapes = (rdflib.Graph().parse(data=text, format="turtle") for text in (turtle, shapes))
    _, report, _ = pyshacl.validate(data, shacl_graph=shapes)
    return len(list(report.objects(None, rdflib.SH.result)))


def serialize(cleaned):
    return b"".join(serialize_graph(cleaned.graph, "nt", cleaned.edits))


@pytest.mark.parametrize(
    "turtle",
    [
        '<a:s> <a:p> [ <a:v> "x" ] .',
        '<a:s> <a:p> [ <a:v> "x" ; <a:n> 1 ], [ <a:v> "x" ; <a:n> 2 ] .',
        '<a:s> <a:p> [ <a:v> "x" ], [ <a:v> "x" ], <a:t> . <a:t> <a:v> "x" .',
        '<a:s> <a:p> [ <a:q> [ <a:v> "x" ] ], <a:t> . <a:t> <a:q> [ <a:v> "x" ] .',
        '[] <a:v> "x" ; <a:n> 1 . [] <a:v> "x" ; <a:n> 1 .',
        f'<a:s> <a:p> ({" 0" * 12} [ <a:v> "x" ] 0 [ <a:v> "x" ]) .',
    ],
)
def test_the_source_violates_the_shapes_and_the_cleaned_graph_does_not(read, turtle):
    graph = read(turtle)
    node = find_subjects(graph, "x")[-1]
    changes = [(node, "<a:v>", '"x"', '"y"'), (node, "<a:w>", None, '"z"')]
    cleaned = clean_graph(graph, *changes)
    shapes = export_shapes(cleaned)
    assert count_violations(turtle, shapes) >= (1 if turtle.startswith("[]") else 2)
    assert count_violations(serialize(cleaned), shapes) == 0


def test_a_sibling_with_other_content_may_have_the_banned_value(read):
    graph = read('<a:s> <a:p> [ <a:v> "x" ; <a:n> "1" ], [ <a:n> "2" ] .')
    shapes = export_shapes(clean_graph(graph, (*find_subjects(graph, "x"), "<a:v>", '"x"', '"y"')))
    assert count_violations('<a:s> <a:p> [ <a:v> "x" ; <a:n> "3" ] .', shapes) == 0
    assert count_violations('<a:s> <a:p> [ <a:v> "x" ; <a:n> "1" ] .', shapes) == 1


def test_a_removed_link_to_a_blank_node_stays_banned_after_it_is_applied(read):
    turtle = '<a:s> <a:p> [ <a:v> "x" ], [ <a:v> "y" ] .'
    graph = read(turtle)
    removal = ("<a:s>", "<a:p>", *find_subjects(graph, "x"))
    cleaned = clean_graph(apply_changes(graph, removal), removal)
    shapes = export_shapes(cleaned)
    assert [count_violations(data, shapes) for data in (turtle, serialize(cleaned))] == [1, 0]


def test_errors_that_await_a_fix_still_violate_the_shapes(read):
    turtle = '<a:s> <a:p> [ <a:v> "x", "y" ], [ <a:v> "x", "y" ], [ <a:v> "z" ] .'
    graph = read(turtle)
    claim = Claim(False, find_subjects(graph, "x")[0], "<a:v>", None, ('"x"', '"y"'))
    shapes = export_shapes(clean_graph(graph, Decision("id", claim)))
    assert count_violations(turtle, shapes) == 1
    assert count_violations(turtle.replace('"x", ', "", 1), shapes) == 0
