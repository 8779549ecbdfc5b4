import pytest

from detectors.fixes.constraints import derive_constraints
from detectors.fixes.decisions import Claim, Decision
from detectors.rules import BannedValue, Count, RequiredValue, Resource
from tests.detectors.fixes.helpers import clean_graph

S, P = "<http://example.org/s>", "<http://example.org/p>"
A, B, C, D = '"a"', '"b"', '"c"', '"d"'
ON = Resource(S), P
A_IS_WRONG = Decision("a", Claim(False, S, P, A))
C_IS_WRONG = Decision("c", Claim(False, S, P, C))
TOO_MANY = Decision("many", Claim(False, S, P, None, (A, B)))
GONE = "<http://example.org/gone>"


@pytest.fixture(scope="module")
def graph(load_graph):
    return load_graph(':s :p "a", "b" .')


@pytest.mark.parametrize(
    ("changes", "expected"),
    [
        ([(S, P, A, C), (S, P, C, A)], {BannedValue(*ON, C): False}),
        ([(S, P, A), (S, P, None, A)], {RequiredValue(*ON, A): False}),
        (
            [(S, P, None, C), (S, P, C, D)],
            {BannedValue(*ON, C): False, RequiredValue(*ON, D): False},
        ),
        ([(S, P, None, C), C_IS_WRONG], {BannedValue(*ON, C): True}),
        ([A_IS_WRONG], {BannedValue(*ON, A): True}),
        ([A_IS_WRONG, (S, P, B, A)], {BannedValue(*ON, B): False}),
        ([TOO_MANY], {Count(*ON, maximum=1): True}),
        ([TOO_MANY, (S, P, A)], {Count(*ON, maximum=1): False, BannedValue(*ON, A): False}),
        ([TOO_MANY, (S, P, None, C)], {RequiredValue(*ON, C): False}),
        ([(GONE, P, None, C), Decision("few", Claim(True, GONE, P, None))], {}),
    ],
)
def test_a_constraint_holds_in_the_cleaned_graph_or_awaits_a_fix(graph, changes, expected):
    constraints = derive_constraints(clean_graph(graph, *changes))
    assert {constraint.rule: constraint.awaits_fix for constraint in constraints} == expected
