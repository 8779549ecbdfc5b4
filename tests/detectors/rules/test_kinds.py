import pytest

from detectors import rules
from detectors.rules import Constraint, find_violations

EX = "<http://example.org/{}>".format
XSD = "<http://www.w3.org/2001/XMLSchema#{}>".format
CAR_P = (rules.InstancesOf(EX("Car")), EX("p"))

# A rule, its sentence, what a good car has, and what the one bad car has.
CASES = [
    (
        rules.Count(*CAR_P, maximum=1),
        "Every car has at most one p.",
        ":p 1",
        ":p 1, 2",
    ),
    (
        rules.Count(*CAR_P, 2, 2),
        "Every car has exactly 2 values for p.",
        ":p 1, 2",
        ":q 1",
    ),
    (
        rules.Datatype(*CAR_P, (XSD("date"),)),
        "For every car, p is a date.",
        ':p "1950-12-31"^^xsd:date',
        ':p "1950-31-12"^^xsd:date',
    ),
    (
        rules.Datatype(*CAR_P, (XSD("integer"),)),
        "For every car, p is a whole number.",
        ":p 1",
        ':p "1"^^xsd:int',
    ),
    (
        rules.NodeKind(*CAR_P, "link"),
        "For every car, p is a link.",
        ":p :x, []",
        ':p "x"',
    ),
    (
        rules.ValueClass(*CAR_P, (EX("Car"),)),
        "For every car, p is a car.",
        ":p :good",
        ":p :x",
    ),
    (
        rules.Range(*CAR_P, 1, 1200),
        "For every car, p is between 1 and 1200.",
        ':p 1, "7", "1.2e3"^^:kg',
        ':p "1201"',
    ),
    (rules.Range(*CAR_P), "For every car, p is a number.", ':p "12"', ':p "12 oz"'),
    (
        rules.Range(*CAR_P, -44, 1950.2, "moment"),
        "For every car, p is between -44 and 1950.",
        ':p "1950-12-31"^^xsd:date, "-0044"^^xsd:gYear',
        ':p "1951"^^xsd:gYear',
    ),
    (
        rules.Length(*CAR_P, None, 2),
        "For every car, p has at most 2 characters.",
        ':p "é😀"',
        ':p "abc"',
    ),
    (
        rules.Pattern(*CAR_P, r"^\d+'$", "5'"),
        "For every car, p is written like “5'”.",
        ''':p "12'"''',
        ''':p "١٢'"''',
    ),
    (
        rules.AllowedValues(*CAR_P, ('"b"', '"a"')),
        "For every car, p is “a” or “b”.",
        ':p "a"',
        ':p "a"@en',
    ),
    (
        rules.BannedValue(*CAR_P, '"N/A"'),
        "For every car, p is never “N/A”.",
        ':p "n/a"',
        ':p "N/A"',
    ),
    (
        rules.RequiredValue(*CAR_P, EX("Italy")),
        "Every car has p “Italy”.",
        ":p :Italy",
        ":p :Spain",
    ),
    (
        rules.LessThan(*CAR_P, EX("q")),
        "For every car, p never exceeds q.",
        ':p "9"; :q 10',
        ':p "1951"^^xsd:gYear; :q "1950-05-01"^^xsd:date',
    ),
    (
        rules.Determines(*CAR_P, EX("q")),
        "For every car, the same q means the same p.",
        ":q 1; :p 2",
        ":q 1; :p 3",
    ),
    (
        rules.Implication(*CAR_P, EX("Old"), (rules.InInterval(EX("q"), None, 1967, "moment"),)),
        "Every car that has q in 1967 or earlier has p “Old”.",
        ':q "1963"^^xsd:gYear; :p :Vintage',
        ':q "1967-12-31"^^xsd:date',
    ),
]


def test_every_kind_has_a_case():
    assert {type(rule) for rule, *_ in CASES} == set(rules.KINDS)


@pytest.mark.parametrize(("rule", "sentence", "good", "bad"), CASES, ids=[c[1] for c in CASES])
def test_a_rule_flags_the_one_planted_error(load_graph, rule, sentence, good, bad):
    graph = load_graph(f"""
        :Coupe rdfs:subClassOf :Car . :Vintage skos:broader :Old .
        :good a :Coupe; {good} . :fine a :Car; {good} . :bad a :Coupe; {bad} . :boat {bad} .
    """)
    assert list(find_violations(graph, [Constraint(rule)]).subject) == [EX("bad")]
    assert rule.format_sentence(graph.get_display_name) == sentence
    assert rules.from_json(rule.to_json()) == rule


def test_the_same_statement_has_one_id():
    assert (
        rules.AllowedValues(*CAR_P, ('"a"', '"b"')).id
        == rules.AllowedValues(*CAR_P, ['"b"', '"a"']).id
    )
    assert rules.Range(*CAR_P, 0, float("inf")).id == rules.Range(*CAR_P, -0.0).id
    assert rules.Pattern(*CAR_P, "a", "one").id == rules.Pattern(*CAR_P, "a", "another").id
    assert rules.Range(*CAR_P, 0).id != rules.Range(*CAR_P, None, 0).id
