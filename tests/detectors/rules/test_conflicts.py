import pytest

from detectors import rules
from detectors.rules.conflicts import find_conflicts

EX = "<http://example.org/{}>".format
CARS = rules.InstancesOf(EX("Car"))
ON = (CARS, EX("p"))


@pytest.fixture(scope="module")
def graph(load_graph):
    return load_graph(":a a :Car, :Toy . :b a :Boat .")


@pytest.mark.parametrize(
    ("first", "opposed", "compatible"),
    [
        (rules.Count(*ON, 2), rules.Count(*ON, None, 1), rules.Count(*ON, None, 2)),
        (rules.Range(*ON, 5), rules.Range(*ON, None, 4), rules.Range(*ON, None, 5)),
        (rules.Range(*ON), rules.NodeKind(*ON, "link"), rules.NodeKind(*ON, "literal")),
        (rules.Datatype(*ON, (EX("m"),)), rules.Datatype(*ON, (EX("s"),)), rules.Length(*ON, 1)),
        (rules.RequiredValue(*ON, '"7"'), rules.Range(*ON, 8), rules.Range(*ON, 7)),
        (rules.RequiredValue(*ON, '"a"'), rules.Pattern(*ON, "b"), rules.Pattern(*ON, "a")),
        # An engine that backtracks would never end on the first of these patterns.
        (
            rules.RequiredValue(*ON, f'"{"a" * 99}!"'),
            rules.Pattern(*ON, r"^(\w+ ?)+$"),
            rules.Pattern(*ON, r"^(\w+ ?)+!$"),
        ),
        (rules.RequiredValue(*ON, '"a"'), rules.Length(*ON, None, 0), rules.Length(*ON, None, 1)),
        (rules.Implication(*ON, EX("x"), ()), rules.BannedValue(*ON, EX("x")), rules.Count(*ON, 1)),
        (rules.AllowedValues(*ON, ('"ab"',)), rules.Length(*ON, 3), rules.Count(*ON, None, 0)),
        (
            rules.LessThan(*ON, EX("q")),
            rules.LessThan(CARS, EX("q"), EX("p"), or_equal=False),
            rules.LessThan(CARS, EX("q"), EX("p")),
        ),
    ],
)
def test_only_rules_that_cannot_hold_together_conflict(graph, first, opposed, compatible):
    everything = [first, opposed, compatible]
    assert [conflict.second for conflict in find_conflicts(graph, [first], everything)] == [opposed]
    assert len(find_conflicts(graph, [opposed], [first])) == 1


def test_rules_about_different_resources_do_not_conflict(graph):
    toys, boats = (rules.Count(rules.InstancesOf(EX(c)), EX("p"), None, 0) for c in ("Toy", "Boat"))
    assert [c.second for c in find_conflicts(graph, [rules.Count(*ON, 1)], [toys, boats])] == [toys]
