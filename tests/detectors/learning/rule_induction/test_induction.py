import random

import pytest

from detectors import rules
from detectors.base import TOO_FEW, Label
from detectors.graph.terms import XSD, make_literal
from detectors.learning.rule_induction.bound_tuning import tune_bounds
from detectors.learning.rule_induction.induction import induce_rules

EX = "<http://example.org/{}>".format
ON = (rules.InstancesOf(EX("Item")), EX("p"))


def make_number(value):
    return make_literal(str(value), f"<{XSD}integer>")


@pytest.fixture
def label_values(load_graph):
    """Return a builder of a graph with an item for each value, and of labels by item index."""

    def build(values, wrong, right=()):
        graph = load_graph(
            "".join(f":i{n} a :Item; :p {value} ." for n, value in enumerate(values))
        )
        verdicts = [*((n, True) for n in wrong), *((n, False) for n in right)]
        return graph, [Label("wrong", EX(f"i{n}"), EX("p"), values[n], yes) for n, yes in verdicts]

    return build


def find_violations(graph, induced):
    subjects = rules.find_violations(graph, [rules.Constraint(rule) for rule in induced]).subject
    return {int(subject[len(EX("i")) - 1 : -1]) for subject in subjects}


def test_a_rule_that_every_value_breaks_is_found(label_values):
    graph, labels = label_values([make_literal(f"{n}.0 oz") for n in range(40)], wrong=range(4))
    assert induce_rules(graph, labels) == [rules.Range(*ON)]


def test_a_suffix_of_the_majority_is_separated_from_the_right_values(label_values):
    values = [make_literal(f"code {n}-{'XX' if n < 70 else 'AB'}") for n in range(100)]
    graph, labels = label_values(values, wrong=range(0, 70, 12), right=range(70, 76))
    assert find_violations(graph, induce_rules(graph, labels)) == set(range(70))


def test_a_threshold_survives_one_mistaken_verdict(label_values):
    values = [make_number(20 + n % 30 if n >= 12 else 200 + n) for n in range(120)]
    graph, labels = label_values(values, wrong=[0, 1, 2, 3, 4, 5, 50], right=[6, *range(20, 26)])
    assert induce_rules(graph, labels) == [rules.Range(*ON, None, 100)]


def test_a_repeated_placeholder_is_banned(label_values):
    values = [make_literal("none" if n < 30 else f"Name {n}") for n in range(100)]
    graph, labels = label_values(values, wrong=range(3))
    assert find_violations(graph, induce_rules(graph, labels)) == set(range(30))


@pytest.mark.parametrize("seed", range(5))
def test_verdicts_without_a_pattern_give_no_rule(label_values, seed):
    draw = random.Random(seed)
    values = [make_literal(f"{draw.randrange(1, 13)}:{draw.randrange(60):02}") for _ in range(200)]
    assert induce_rules(*label_values(values, wrong=range(8), right=range(8, 16))) == []


def test_accepted_missing_values_give_a_count_rule_unless_as_many_are_rejected(load_graph):
    graph = load_graph("".join(f":i{n} a :Item; :q 1 ." for n in range(20)))
    gaps = [Label("missing", EX(f"i{n}"), EX("p"), None, n < 3, TOO_FEW) for n in range(6)]
    assert induce_rules(graph, gaps[:3]) == [rules.Count(*ON, minimum=1)]
    assert induce_rules(graph, gaps) == []


def test_two_rejections_widen_a_bound_and_one_does_not(label_values):
    rule = rules.Range(*ON, 22, 31)
    graph, labels = label_values(
        [make_number(n) for n in (240, 37, 44, 25)], wrong=[0], right=[1, 2]
    )
    assert tune_bounds(graph, rule, labels) == rules.Range(*ON, 22, 100)
    assert tune_bounds(graph, rule, labels[:2]) == rule
    elsewhere = rules.Range(rules.InstancesOf(EX("Other")), EX("p"), 22, 31)
    assert tune_bounds(graph, elsewhere, labels) == elsewhere


def test_accepted_values_within_a_bound_tighten_it(label_values):
    graph, labels = label_values(
        [make_number(n) for n in (1, 2, 18, 30)], wrong=[0, 1], right=[2, 3]
    )
    assert tune_bounds(graph, rules.Range(*ON, 0, 99), labels) == rules.Range(*ON, 10, 99)
