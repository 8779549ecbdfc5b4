import pytest

import detectors
from detectors.graph.annotations import list_annotations
from detectors.view.resource_view import open_view

EX = "<http://example.org/{}>".format
ANNOTATIONS = {
    "RDF 1.2": ':a :p "1" ~ :r {| :source :x |} .',
    "rdf:Statement": """:a :p "1" .
        :r a rdf:Statement ; rdf:subject :a ; rdf:predicate :p ; rdf:object "1" ; :source :x .""",
    "owl:Axiom": """:a :p "1" . :r a owl:Axiom ; :source :x ;
        owl:annotatedSource :a ; owl:annotatedProperty :p ; owl:annotatedTarget "1" .""",
}


@pytest.mark.parametrize("style", ANNOTATIONS)
def test_each_style_gives_the_same_annotations_and_view(load_graph, facts, style):
    view = open_view(load_graph(f'{ANNOTATIONS[style]} :a :p "2" .'))
    assert facts(view.graph) == {f'{EX("a")} {EX("p")} "{value}"' for value in (1, 2)}
    expected = [(EX("r"), EX("source"), EX("x"))]
    assert list_annotations(view.graph, EX("a"), EX("p"), '"1"') == expected
    assert list_annotations(view.graph, EX("a"), EX("p"), '"2"') == []
    assert list_annotations(view.graph, EX("absent"), EX("p"), '"1"') == []


def test_annotations_and_triple_terms_cause_no_findings_and_hide_none(load_graph):
    turtle = "".join(
        f":item{n} a :Item ; :weight {22 + n % 10 if n else 2400} "
        f"{{| :confidence {0.5 if n != 5 else 900} |}} ; :says <<( :item{n} :p {n} )>> .\n"
        for n in range(40)
    )
    findings = detectors.detect(load_graph(turtle))
    assert not findings.failures
    assert [(row["subject"], row["predicate"]) for row in findings] == [(EX("item0"), EX("weight"))]
