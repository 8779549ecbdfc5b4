import pytest

from detectors.rules import Determines, from_json
from tests.detectors.values.columns import EX, detect_tables, make_typed

CITIES = [
    "Avonlea",
    "Brigadoon",
    "Camelot",
    "Dunwich",
    "Emerald",
    "Fairview",
    "Gondor",
    "Hogsmeade",
]


def build_addresses(states_by_row):
    states = ["AB", "CD", "EF", "GH"] * 20
    return {"city": CITIES * 10, "state": [states_by_row.get(*item) for item in enumerate(states)]}


@pytest.fixture(scope="module")
def results(load_graph):
    starts = [make_typed(f"{1900 + row % 10}-01-01", "date") for row in range(100)]
    names = [f"Year {1900 + row % 10}" if row else "The decade" for row in range(100)]
    tables = {
        "consistent": build_addresses({}),
        "violation": build_addresses({0: "GH"}),
        "ambiguous": build_addresses(dict.fromkeys((0, 8, 16), "GH")),
        "absent": build_addresses({1: None}),
        "other_class": build_addresses(dict.fromkeys((1, 2, 3))),
        "merged": build_addresses({2: None}),
        "named": {"start": starts, "period": names},
    }
    tables["merged"]["city"][2] = "Camelot, EF"
    types = (f"<{EX}other_class/r{row}> a :Region ." for row in (1, 2, 3))
    return detect_tables(load_graph, tables, "".join(types))


def test_consistent_addresses_pass(results):
    assert results["consistent"].reasons.empty


def test_a_value_that_contradicts_its_key_gets_the_consensus(results):
    result = results["violation"]
    assert result.get_errors() == [(0, "state", '"AB"')]
    assert result.message == "All 9 others whose city is “Avonlea” have “AB” as the state."
    assert isinstance(from_json(result.reasons["rule"].iloc[0]), Determines)


def test_a_key_with_two_meanings_is_no_error(results):
    assert results["ambiguous"].get_errors() == []


def test_an_absent_value_is_suggested_from_peers(results):
    assert results["absent"].get_errors("missing") == [(1, "state", '"CD"')]


def test_no_value_is_suggested_for_a_class_that_never_has_the_property(results):
    assert results["other_class"].reasons.empty


def test_an_absent_value_that_was_merged_into_its_key_is_split_off(results):
    assert results["merged"].get_errors() == [(2, "city", '"Camelot"')]
    assert results["merged"].get_errors("missing") == [(2, "state", '"EF"')]


def test_a_date_as_the_key_gives_no_likely_error(results):
    assert results["named"].reasons["check"].tolist().count("dependency") == 1
    assert results["named"].reasons.query("check == 'dependency'")["score"].max() < 0.5
