import pytest

import detectors
from detectors.base import Label
from tests.detectors.outliers.students import (
    EX,
    describe_students,
    detect_scenarios,
    filter_likely,
)

AMOUNTS = [500 + 79 * n for n in range(116)]
CODES = [3_237_864, *(n % 40 + 1 for n in range(300))]


def describe_values(name, values):
    return "".join(f':t{i} a :Town; :{name} "{value}" .' for i, value in enumerate(values))


@pytest.fixture(scope="module")
def reasons(load_graph):
    people = "".join(f":p{i} a :Person; :age {20 + i % 10} ." for i in range(900))
    elders = "".join(f":e{i} a :Person, :Elder; :age {90 + i} ." for i in range(10))
    scenarios = {
        "age": describe_students(age='"240"'),
        "subclass": people + elders,
        "one_scheme": describe_values("regionCode", CODES),
        "two_schemes": describe_values("regionCode", [*CODES, *(f"E{n}" for n in range(60))]),
        "mostly_zero": describe_values("cost", [26_727, 4_574, 900, *[0] * 900]),
        "small_cluster": describe_values("size", [*range(7_000_000, 7_000_005), *AMOUNTS]),
        "large_cluster": describe_values("size", [*range(7_000_000, 7_000_030), *AMOUNTS]),
    }
    return detect_scenarios(load_graph, scenarios)[1]


@pytest.mark.parametrize(
    ("name", "error_count"),
    [
        ("subclass", 0),
        ("one_scheme", 1),
        ("two_schemes", 0),
        ("mostly_zero", 0),
        ("small_cluster", 5),
        ("large_cluster", 0),
    ],
)
def test_extreme_values_are_likely_errors_unless_they_are_explained(reasons, name, error_count):
    assert len(filter_likely(reasons[name])) == error_count


def test_the_message_gives_the_range_of_the_peers(reasons):
    [message] = filter_likely(reasons["age"])["message"]
    assert message == "For 199 other students this is between 20 and 30."


@pytest.mark.parametrize("options", [{"eps": 50}, {"min_points": 1}], ids=str)
def test_eps_and_min_points_can_be_chosen(load_graph, options):
    _, reasons = detect_scenarios(load_graph, {"age": describe_students(age='"240"')}, **options)
    assert filter_likely(reasons["age"]).empty


def test_a_rejected_value_widens_the_normal_range(load_graph):
    graph = load_graph(describe_students(age='"70"') + ':x a :Student; :age "69" .')
    rejection = Label("wrong", f"<{EX}s0>", f"<{EX}age>", '"70"', accepted=False)
    before, after = (
        {
            row["object"]
            for row in detectors.detect(graph, ["outliers"], labels, min_score=0)
            if row["message"].startswith("For ")
        }
        for labels in ([], [rejection])
    )
    assert {'"69"', '"70"'} <= before
    assert not {'"69"', '"70"'} & after
