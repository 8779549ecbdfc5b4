import pytest

import detectors


@pytest.mark.parametrize("load", [str, detectors.load])
def test_every_kind_of_target_counts_each_of_its_resources_once(write_turtle, load):
    data = write_turtle(
        "data.ttl",
        """:Van rdfs:subClassOf :Car . [] a :Car . <urn:a\u00a0b> a :Car .
        :a a :Car, :Van; :has :b, "b", [] . :b a :Van; :has :b .""",
    )
    counts = {
        "targetClass :Car": 4,
        "targetClass :Car, :Van": 4,
        "targetClass :Typo": 0,
        "targetSubjectsOf :has": 2,
        "targetObjectsOf :has": 3,
        "targetNode :c": 1,
        "targetWhere [ sh:path :has; sh:minCount 1 ]": 2,
        'target [ a sh:SPARQLTarget; sh:select "SELECT ?this { ?this ?p ?this }" ]': 1,
    }
    shapes = "".join(f":s{index} sh:{target} .\n" for index, target in enumerate(counts))
    report = detectors.validate(load(data), write_turtle("shapes.ttl", shapes))
    assert [count for _, count in sorted(report.checked_by.items())] == list(counts.values())
    assert (report.checked, report.conforms) == (7, True)


def test_added_triples_are_never_focus_nodes(write_turtle):
    graph = detectors.load(write_turtle("data.ttl", ":a :p [] ."))
    shapes = write_turtle("shapes.ttl", ":S sh:targetWhere [ sh:nodeKind sh:IRI ]; sh:in () .")
    report = detectors.validate(graph, shapes)
    assert ([result.focus for result in report], report.checked) == (["<http://example.org/a>"], 1)


@pytest.mark.parametrize(
    ("data", "warning_count"),
    [(":a a :Van .", 1), (":a a :Van . :Van rdfs:subClassOf :Car .", 0), (":a a :Car .", 0)],
)
def test_a_hierarchy_in_the_shapes_is_named_if_it_matters(validate_turtle, data, warning_count):
    report = validate_turtle(data, ":Van rdfs:subClassOf :Car . :S sh:targetClass :Car .")
    assert ["rdfs:subClassOf" in warning for warning in report.warnings] == [True] * warning_count
