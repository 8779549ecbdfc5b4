import pytest

import detectors
from detectors.graph.terms import XSD
from detectors.shacl.owl_imports import read_shapes_graph
from detectors.shacl.result_conversion import find_shape_violations

FACT_COLUMNS = ["kind", "subject", "predicate", "object", "claim"]
ADDRESSES = """
:a a :Firm; :address :a1, :a2 . :a1 :zip "1" . :a2 :zip "x" .
:b a :Firm; :address :b1 . :b1 :street "High" .
:c a :Firm .
:d a :Firm; :address :d1; :codes ( "1" "y" ) . :d1 :zip "1", "2" . :boss :owns :d; :age "old" .
"""
DIGITS = 'sh:pattern "^[0-9]+$"'


@pytest.fixture
def find_violations(write_turtle):
    def find(graph, shapes, *arguments):
        shapes_graph = read_shapes_graph(write_turtle("shapes.ttl", shapes))
        return find_shape_violations(graph, shapes_graph, *arguments)

    return find


@pytest.fixture(scope="module")
def firms(load_graph):
    return load_graph(ADDRESSES)


def format_rows(table, columns=FACT_COLUMNS):
    rows = table[columns].astype(object).fillna("").itertuples(index=False)
    texts = (" ".join(map(str, filter(None, row))) for row in rows)
    return {text.replace("<http://example.org/", "").replace(">", "") for text in texts}


def test_results_become_findings_about_facts(load_graph, find_violations):
    graph = load_graph(':a a :Car; :wheel "1", "2"; :maker "Fiat" . :b :owns :a .')
    shapes = """
        :S sh:targetClass :Car; sh:property
            [ sh:path :wheel; sh:maxCount 1 ], [ sh:path :seat; sh:minCount 2 ],
            [ sh:path :maker; sh:class :Company ], [ sh:path :fuel; sh:hasValue :Petrol ],
            [ sh:path [ sh:inversePath :owns ]; sh:class :Person; sh:message "People own cars." ] .
        :T sh:targetObjectsOf :maker; sh:nodeKind sh:IRI .
    """
    assert format_rows(find_violations(graph, shapes), [*FACT_COLUMNS, "message"]) == {
        "wrong a wheel too-many Its wheel should have at most one value.",
        "missing a seat too-few Its seat should have at least 2 values.",
        'wrong a maker "Fiat" Its maker should be a company.',
        'wrong a maker "Fiat" It should be a link.',
        "missing a fuel Petrol Its fuel should include “Petrol”.",
        "wrong b owns a People own cars.",
    }


@pytest.mark.parametrize(
    ("constraint", "expected"),
    [
        (f"sh:path (:address :zip); {DIGITS}", {'wrong a2 zip "x"'}),
        (f"sh:path [ sh:alternativePath (:fax (:address :zip)) ]; {DIGITS}", {'wrong a2 zip "x"'}),
        (
            "sh:path [ sh:oneOrMorePath [ sh:alternativePath (:address :street) ] ]; "
            "sh:nodeKind sh:IRI",
            {'wrong b1 street "High"'},
        ),
        (f"sh:path ([ sh:inversePath :owns ] :age); {DIGITS}", {'wrong boss age "old"'}),
        (
            "sh:path (:address :zip); sh:minCount 1",
            {"missing b1 zip too-few", "missing c address too-few"},
        ),
        (
            'sh:path (:address :zip); sh:hasValue "1"',
            {'missing b1 zip "1"', "missing c address too-few"},
        ),
        (
            "sh:path (:address :zip); sh:maxCount 1",
            {"wrong d1 zip too-many", 'wrong a1 zip "1"', 'wrong a2 zip "x"'},
        ),
        ("sh:path [ sh:inversePath :owns ]; sh:maxCount 0", {"wrong boss owns d"}),
        (
            "sh:path [ sh:inversePath :owns ]; sh:hasValue :boss",
            {f"missing boss owns {firm}" for firm in "abc"},
        ),
        (
            f"sh:path :address; sh:node [ sh:node [ sh:property [ sh:path :zip; {DIGITS} ] ] ]",
            {'wrong a2 zip "x"'},
        ),
        (
            "sh:path :address; sh:node [ sh:in (:a1 :a2 :b1); sh:closed true; "
            "sh:property [ sh:path :zip ] ]",
            {"wrong d address d1", 'wrong b1 street "High"'},
        ),
    ],
)
def test_the_fact_at_fault_is_blamed_and_not_the_links_to_it(
    firms, find_violations, constraint, expected
):
    shapes = f":S sh:targetClass :Firm; sh:property [ {constraint} ] ."
    assert format_rows(find_violations(firms, shapes)) == expected


def test_a_list_item_is_blamed_and_described_by_its_own_property(firms, find_violations):
    path = "(:codes [ sh:zeroOrMorePath rdf:rest ] rdf:first)"
    table = find_violations(firms, f":S sh:targetClass :Firm; sh:path {path}; {DIGITS} .")
    assert format_rows(table, ["object", "message"]) == {'"y" Its first should match ^[0-9]+$.'}


def test_a_missing_class_does_not_blame_the_present_one(firms, find_violations):
    table = find_violations(firms, ":S sh:targetNode :c; sh:class :Agent .")
    assert format_rows(table, ["kind", "subject", "object"]) == {"missing c Agent"}


def test_a_result_that_no_finding_can_express_is_reported(firms, find_violations):
    warnings = []
    shapes = ":S sh:targetClass :Firm; sh:path [ sh:inversePath :owns ]; sh:minCount 1 ."
    assert find_violations(firms, shapes, warnings.append).empty
    assert "which only validate lists (3)" in warnings[0]


def test_blank_nodes_and_invalid_iris_keep_their_labels(load_graph, find_violations):
    graph = load_graph(":a :part [ :page <http://example.org/a b> ], [ :page [] ] .")
    shapes = ":S sh:targetSubjectsOf :page; sh:path :page; sh:nodeKind sh:Literal ."
    table = find_violations(graph, shapes)
    assert len(table) == 2
    assert "<http://example.org/a b>" in set(table.object)
    assert None not in map(graph.id_of, [*table.subject, *table.object])


def test_detect_reports_violations_of_the_shapes(load_graph, write_turtle):
    shapes = write_turtle(
        "shapes.ttl",
        ":S sh:targetClass :Car; sh:or ( [ sh:path :seat; sh:minCount 1 ] [ sh:class :Toy ] ) .",
    )
    graph = load_graph(":a a :Car . :b a :Car; :seat 1 .")
    table = detectors.detect(graph, only=["values"], shapes=shapes).to_pandas()
    assert format_rows(table, FACT_COLUMNS[:3]) == {"missing a seat"}


@pytest.mark.parametrize(
    ("value", "replacement", "expected_text"),
    [
        ("12", f'"12"^^<{XSD}decimal>', "stored as a whole number"),
        ('"12 kB"', None, "stored as plain text"),
        ('"12"^^:kilobyte', None, "stored as “kilobyte”"),
        ('"a"^^xsd:decimal', None, "is not written as one"),
        (":twelve", None, "stored as a link"),
    ],
)
def test_a_datatype_is_replaced_only_where_nothing_is_lost(
    load_graph, find_violations, value, replacement, expected_text
):
    shapes = ":S sh:targetNode :a; sh:path :size; sh:datatype xsd:decimal ."
    [row] = find_violations(load_graph(f":a :size {value} ."), shapes).to_dict("records")
    assert row["replacement"] == replacement
    assert expected_text in str(row["message"])
