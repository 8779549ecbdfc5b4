from detectors import links
from detectors.base import Context
from tests.detectors.links.sample_graphs import RING


def test_a_missing_inverse_is_suggested(find_likely):
    reasons = find_likely(RING.replace(":n8 :last :n7 .", ""))
    assert list(reasons.index) == ["n8 last n7"]
    assert reasons["kind"].iloc[0] == "missing"


def test_no_inverse_is_asked_of_a_resource_that_the_graph_does_not_describe(find_likely):
    assert find_likely(RING + ":n3 :next :elsewhere .").empty


def test_a_seldom_asserted_inverse_is_an_unlikely_suggestion(load_graph, index_by_fact):
    graph = load_graph(
        "".join(f":a{n} :encodes :b{n} . :b{n} :size {n} ." for n in range(60))
        + "".join(f":b{n} :encodedBy :a{n} ." for n in range(6))
    )
    scores = index_by_fact(graph, links.DETECTOR.run(graph, Context()).reasons)["score"]
    assert set(scores.index) == {f"b{n} encodedBy a{n}" for n in range(6, 60)}
    assert scores.max() < 0.5


def test_a_functional_inverse_gets_no_second_value(load_graph):
    graph = load_graph(
        "".join(f":land{n} :capital :city{n} . :city{n} :country :land{n} ." for n in range(40))
        + ":village :country :land3 ."
    )
    assert links.DETECTOR.run(graph, Context()).reasons.query("kind == 'missing'").empty
