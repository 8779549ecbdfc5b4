import pytest

DATA = """:a
    a :Firm ;
    :phone "1",
        "x" ;
    :address :a1, [] .
:a1 :street "High" ;
    :zip "y" .
:boss :owns :a .
"""


@pytest.mark.parametrize(
    ("constraint", "expected_lines"),
    [
        ('sh:path :phone; sh:pattern "1"', [5]),
        ("sh:path :phone; sh:maxCount 1", [4]),
        ("sh:path :phone; sh:minCount 3", [2]),
        ("sh:class :Bank", [2]),
        ("sh:path :address; sh:nodeKind sh:IRI", [6]),
        ('sh:path (:address :zip); sh:pattern "1"', [8]),
        ("sh:path ([ sh:inversePath :owns ] :name); sh:minCount 1", [9]),
        ("sh:path [ sh:inversePath :audits ]; sh:minCount 1", [2]),
        ("sh:targetObjectsOf :zip; sh:nodeKind sh:IRI", [8]),
        ("sh:targetNode :absent; sh:class :Firm", [None]),
    ],
)
def test_a_result_points_at_the_fact_or_its_resource(validate_turtle, constraint, expected_lines):
    report = validate_turtle(DATA, f":S sh:targetClass :Firm; {constraint} .")
    assert [result.line for result in report] == expected_lines
