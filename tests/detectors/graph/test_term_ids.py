import pandas as pd

from detectors.graph.term_ids import TermIds, get_term_ids

A, NAME, UNKNOWN_TERM = (f"<http://example.org/{name}>" for name in ("a", "name", "stranger"))


def test_only_the_terms_that_the_graph_has_get_an_id(load_graph):
    graph = load_graph(r""":a :name "Zoë \"Z\" \\ o'Neil" .""")
    name = r'''"Zoë \"Z\" \\ o'Neil"'''
    ids = get_term_ids(graph, [A, name, UNKNOWN_TERM, A])
    assert dict(zip(graph.get_terms(ids.values()), ids.values(), strict=True)) == ids
    assert set(ids) == {A, name}
    assert get_term_ids(graph, []) == {}


def test_a_stranger_keeps_its_id_past_those_of_the_graph(load_graph):
    graph = load_graph(":a :name 1 .")
    numbering, past = TermIds(graph), graph.fetch_scalar("SELECT max(id) + 1 FROM terms")
    facts = pd.DataFrame(
        {"subject": [A, UNKNOWN_TERM], "predicate": NAME, "object": [UNKNOWN_TERM, None]}
    )
    for _ in range(2):
        assert numbering.add_id_columns(facts)["o"].tolist() == [past, -1]
    assert numbering.unknown_terms.to_numpy().tolist() == [[past, UNKNOWN_TERM]]
