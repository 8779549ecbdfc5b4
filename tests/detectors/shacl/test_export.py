from dataclasses import replace
from datetime import UTC, datetime

import pyoxigraph
import pyshacl
import pytest

from detectors import rules
from detectors.rules import Constraint, Exemption
from detectors.shacl.export import write_shapes
from detectors.shacl.shapes_reader import read_shapes
from detectors.shacl.validation import validate

EX = "<http://example.org/{}>".format
ON = (rules.InstancesOf(EX("Car")), EX("p"))
AT_MOST_ONE = rules.Count(*ON, maximum=1)


@pytest.fixture
def save_shapes(tmp_path):
    def save(turtle):
        (tmp_path / "shapes.ttl").write_text(turtle, encoding="utf-8")
        return tmp_path / "shapes.ttl"

    return save


def test_shapes_come_back_with_exceptions_severity_and_provenance(load_graph, save_shapes):
    graph = load_graph(':a a :Car; :p "007"^^xsd:integer, "0" .')
    special_values = (
        '"007"^^<http://www.w3.org/2001/XMLSchema#integer>',
        '"\\"\\"\\" \\\\ \\n\\u0000"',
    )
    constraints = [
        Constraint(rules.Range(*ON, 0.123456789012345, 4.6e113), severity="warning"),
        Constraint(rules.LessThan(*ON, EX("q")), (Exemption(EX("a"), special_values),)),
        Constraint(AT_MOST_ONE, (), "violation", ('Ann "A"',), datetime(2020, 1, 2, tzinfo=UTC)),
    ]
    turtle = write_shapes(graph, constraints).turtle
    shapes = read_shapes(save_shapes(turtle))
    assert (set(shapes.constraints), shapes.third_party_text) == (set(constraints), "")
    assert write_shapes(graph, reversed(shapes.constraints)).turtle == turtle
    assert {result.severity for result in validate(graph, save_shapes(turtle))} == {
        "Warning",
        "Violation",
    }

    from_windows = "\ufeff" + turtle.replace("\n", "\r\n")
    assert set(read_shapes(save_shapes(from_windows)).constraints) == set(constraints)
    quads = pyoxigraph.parse(turtle, pyoxigraph.RdfFormat.TURTLE)
    reformatted = pyoxigraph.serialize(quads, format=pyoxigraph.RdfFormat.N_TRIPLES).decode()
    shuffled = "\n".join(sorted(reformatted.splitlines()))
    assert set(read_shapes(save_shapes(shuffled)).constraints) == set(constraints)


def test_an_edited_shape_counts_as_edited_not_as_it_was(load_graph, save_shapes):
    graph = load_graph(":a a :Car; :p 1, 2 .")
    turtle = write_shapes(graph, [Constraint(AT_MOST_ONE)]).turtle
    shapes = read_shapes(save_shapes(turtle.replace("sh:maxCount 1", "sh:maxCount 2")))
    assert shapes.constraints == []
    assert validate(graph, save_shapes(shapes.third_party_text)).conforms

    downgraded = read_shapes(save_shapes(turtle.replace("sh:Violation", "sh:Warning")))
    assert downgraded.constraints == [Constraint(AT_MOST_ONE, severity="warning")]


def test_other_shapes_beside_an_export_are_kept(load_graph, save_shapes):
    turtle = write_shapes(load_graph(":a a :Car ."), [Constraint(AT_MOST_ONE)]).turtle
    shapes = read_shapes(
        save_shapes(f"{turtle} <a:S> sh:targetWhere [ sh:class <a:C> ]; sh:in () .")
    )
    assert shapes.constraints == [Constraint(AT_MOST_ONE)]
    assert "targetWhere" in shapes.third_party_text


def test_what_shacl_cannot_say_is_listed_and_the_rest_is_kept(load_graph):
    graph = load_graph(":a :part [ a :Car; :p 1, 2 ], [ a :Car; :p 3, 4 ] .")
    sibling = rules.find_violations(graph, [Constraint(AT_MOST_ONE)]).subject[0]
    export = write_shapes(
        graph,
        [
            Constraint(AT_MOST_ONE, (Exemption(sibling),)),
            Constraint(replace(AT_MOST_ONE, target=rules.Resource(sibling))),
            Constraint(rules.BannedValue(*ON, "<http://example.org/a b>")),
            Constraint(rules.Pattern(*ON, r"\bx")),
        ],
    )
    assert [constraint.rule for constraint in export.written] == [AT_MOST_ONE]
    assert len(export.omitted) == 4
    assert all(f"# {line}" in export.turtle for line in export.omitted)
    assert list(pyoxigraph.parse(export.turtle, pyoxigraph.RdfFormat.TURTLE))


def test_core_is_used_wherever_it_can_say_the_thing(load_graph):
    constraints = [Constraint(rules.Range(*ON, 0.5, 9))]
    assert "sh:sparql" not in write_shapes(load_graph(":a :p 1, 2.5 ."), constraints).turtle
    assert "sh:sparql" in write_shapes(load_graph(':a :p 1, "2.5" .'), constraints).turtle
    years = rules.InInterval(EX("q"), 1963, 1967, "moment")
    definition = Constraint(rules.Implication(*ON, EX("Old"), (years,)))
    turtle = write_shapes(load_graph(':a :q "1965"^^xsd:gYear .'), [definition]).turtle
    assert "sh:sparql" not in turtle
    new = f'{EX("new")} a {EX("Car")}; {EX("q")} "1964"^^<http://www.w3.org/2001/XMLSchema#gYear> .'
    formats = {"data_graph_format": "turtle", "shacl_graph_format": "turtle"}
    assert not pyshacl.validate(new, shacl_graph=turtle, meta_shacl=True, **formats)[0]
