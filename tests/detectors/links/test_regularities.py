import pytest

from detectors.base import build_reasons
from detectors.links.link_graph import read_link_graph
from detectors.links.regularities import find_atypical_objects, find_cardinality_errors

CAPITALS = "".join(
    f':land{n} :capital :city{n} . :city{n} a :City; :population {n}; :zone :UTC; :code "c{n}" .'
    for n in range(200)
)


@pytest.fixture
def find_reasons(load_graph, index_by_fact):
    def run_check(check, turtle):
        graph = load_graph(turtle)
        return index_by_fact(graph, build_reasons(check(graph, read_link_graph(graph), {}, 0)))

    return run_check


@pytest.mark.parametrize("check", [find_atypical_objects, find_cardinality_errors])
def test_a_regular_graph_has_no_reasons(find_reasons, check):
    assert find_reasons(check, CAPITALS).empty


def test_both_links_to_a_value_that_is_otherwise_unique_are_reported(find_reasons):
    reasons = find_reasons(find_cardinality_errors, CAPITALS + ":island :capital :city7 .")
    assert set(reasons.index) == {"island capital city7", "land7 capital city7"}
    assert reasons["message"].iloc[0].startswith("city7 is the “capital” of something else too")


def test_a_link_with_an_inverse_is_the_less_suspect_of_two(find_reasons):
    turtle = CAPITALS + ":island :capital :city7 . :city7 :country :land7 ."
    assert find_reasons(find_cardinality_errors, turtle).index[0] == "island capital city7"


def test_an_object_that_is_described_unlike_the_others_is_reported(find_reasons):
    turtle = CAPITALS + ':island :capital :anthem . :anthem a :Song; :key "C"; :bars 32 .'
    reasons = find_reasons(find_atypical_objects, turtle)
    assert reasons["message"].to_dict() == {
        "island capital anthem": "anthem is not a city, though the “capital” is one in 99% of "
        "cases."
    }


def test_an_undescribed_object_is_not_atypical(find_reasons):
    turtle = CAPITALS + ':island :capital :elsewhere . :elsewhere rdfs:label "Elsewhere" .'
    assert find_reasons(find_atypical_objects, turtle).empty
