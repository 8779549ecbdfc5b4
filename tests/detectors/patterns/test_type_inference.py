import pytest

from detectors.rules import RequiredValue, SubjectsOf, from_json
from tests.detectors.patterns.sample_graphs import CINEMA, FILM, PERSON


@pytest.mark.parametrize("turtle", [CINEMA, ":a :knows :b .", ":a a :Film .", ':a :name "A" .'])
def test_clean_graphs_have_no_findings(find_likely, turtle):
    assert find_likely(turtle) == []


def test_a_type_that_contradicts_its_use_gets_a_replacement(find_likely):
    [reason] = find_likely(CINEMA.replace(":film3 a :Film", ":film3 a :Person"))
    assert (reason.s, reason.o, reason.replacement) == ("film3", PERSON, FILM)


def test_an_untyped_resource_gets_a_type_and_a_rule(find_likely):
    [reason] = find_likely(CINEMA.replace(":film3 a :Film ;", ":film3"))
    assert (reason.kind, reason.s, reason.o) == ("missing", "film3", FILM)
    rule = from_json(reason.rule)
    assert isinstance(rule, RequiredValue)
    assert isinstance(rule.target, SubjectsOf)


def test_a_resource_that_is_only_mentioned_gets_no_type(find_likely):
    assert find_likely(CINEMA + ":film3 :director :stranger .") == []
