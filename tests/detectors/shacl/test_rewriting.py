"""The validator alone passes each of these violations."""

import pytest

NEEDS_NAME = "sh:property [ sh:path :name; sh:minCount 1 ]"
TYPE_RULE = "[ a sh:TripleRule; sh:subject sh:this; sh:predicate rdf:type; sh:object :Vehicle ]"
IS_INT = "DATATYPE(?n) = <http://www.w3.org/2001/XMLSchema#int>"


@pytest.mark.parametrize(
    "shapes",
    [
        f":Car a owl:Class, sh:NodeShape; {NEEDS_NAME} .",
        f":Car a dash:ShapeClass; {NEEDS_NAME} .",
        f":Meta rdfs:subClassOf rdfs:Class . :Car a :Meta, sh:NodeShape; {NEEDS_NAME} .",
        """:S sh:targetWhere [ sh:class :Car ]; sh:sparql [
            sh:select "SELECT $this { $this <http://example.org/note> [] }" ] .""",
        f":R sh:targetClass :Car; sh:rule {TYPE_RULE} . :S sh:targetClass :Vehicle; {NEEDS_NAME} .",
        ":S sh:entailment <http://www.w3.org/ns/entailment/RDFS>; sh:targetClass :Vehicle; "
        f"{NEEDS_NAME} .",
        ":S sh:targetClass :Car; sh:path :note; dash:singleLine true .",
        ':S sh:targetClass :Car; sh:path :code; sh:pattern "^[a-z-[aeiou]]$" .',
        """:S sh:targetClass :Car; sh:sparql [ sh:select '''SELECT $this {
            $this ?p ?c FILTER (?c IN ("e", "b"))
            FILTER (!regex(?c, '^[A-Z-[E]] $', "ix")) }''' ] .""",
        f""":S sh:targetClass :Car; sh:sparql [
            sh:select "SELECT $this {{ $this ?p ?n FILTER ({IS_INT}) }}" ] .""",
        f""":S sh:in (); sh:target [ a sh:SPARQLTarget;
            sh:select "SELECT ?this {{ ?this ?p ?n FILTER ({IS_INT}) }}" ] .""",
        """:C a sh:ConstraintComponent; sh:parameter [ sh:path :banned ];
            sh:validator [ sh:ask "ASK { FILTER (DATATYPE($value) != $banned) }" ] .
        :S sh:targetClass :Car; sh:path :seats; :banned xsd:int .""",
    ],
)
def test_the_violation_is_reported_and_its_focus_node_counted(validate_turtle, shapes):
    data = r""":seats rdfs:domain :Vehicle .
        :a a :Car; :seats "4"^^xsd:int; :code "e"; :note "two\nlines" .
        :b a :Car; :seats 4; :code "b"; :name "B" ."""
    report = validate_turtle(data, shapes)
    assert {result.focus for result in report} == {"<http://example.org/a>"}
    assert report.checked == (1 if "SPARQLTarget" in shapes else 2)


def test_flags_are_applied_once(validate_turtle):
    shapes = ':S sh:targetNode "A+", "AA"; sh:pattern "a+"; sh:flags "qi" .'
    assert [result.focus for result in validate_turtle(":a a :Car .", shapes)] == ['"AA"']


def test_a_deactivated_sparql_constraint_is_not_evaluated(validate_turtle):
    shapes = ':S sh:targetNode :a; sh:sparql [ sh:deactivated true; sh:select "SELECT $this {}" ] .'
    assert validate_turtle(":a a :Car .", shapes).conforms
