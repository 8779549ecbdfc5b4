import pytest

from detectors.graph.property_paths import Step, decode_path, encode_path
from detectors.view.resource_view import open_view

EX = "http://example.org/"
COUNT = 20


def describe(template):
    return "".join(template.format(i=index) for index in range(COUNT))


def count_by_property(view):
    rows = view.graph.fetch_rows("SELECT p, count(*) FROM triples GROUP BY p")
    names = view.graph.get_property_names(p for p, _ in rows)
    return dict(zip(names, (count for _, count in rows), strict=True))


@pytest.mark.parametrize(
    ("template", "expected"),
    [
        (":r{i} :height [ rdf:value {i} ] .", {"height"}),
        (":r{i} :birth :b{i} . :b{i} a :Birth; :time [ :date {i} ] .", {"birth, time, date"}),
        (
            ":r{i} :size [ :kind :Width; :value {i} ], [ :kind :Depth; :value 1{i} ] .",
            {"width, value", "depth, value"},
        ),
        (
            '<urn:r{i}> :birth <urn:r{i}/b> . <urn:r{i}/b> rdfs:label "{i}" .',
            {"birth, as written"},
        ),
    ],
)
def test_the_values_of_dependent_nodes_become_their_owners(load_graph, template, expected):
    assert count_by_property(open_view(load_graph(describe(template)))) == dict.fromkeys(
        expected, COUNT
    )


@pytest.mark.parametrize(
    "template",
    [
        ':r{i} :capital :c{i} . :c{i} rdfs:label "City {i}"; :size {i} .',
        ":r{i} :country :france . :france :size 5 .",
        ":r{i} :items ( {i} 1{i} ) .",
        ":r{i} :offer [ :price {i}; :seller :s{i} ], [ :price 1{i}; :seller :t{i} ] .",
        ":r{i} :next :x{i} . :x{i} :next :r{i} .",
    ],
    ids=["named", "shared", "list", "several values on several nodes", "cycle"],
)
def test_other_nodes_stay_resources(load_graph, template):
    graph = load_graph(describe(template))
    assert count_by_property(open_view(graph)).keys() >= {template.split()[1][1:]}


def test_a_path_has_the_same_term_in_sql_and_in_python(load_graph):
    view = open_view(load_graph(describe(':r{i} <urn:a/é;b> [ <urn:c#d%20e> "{i}" ] .')))
    [term] = view.graph.get_terms(view.graph.fetch_arrays("SELECT DISTINCT p FROM triples")["p"])
    assert decode_path(term) == [Step("<urn:a/é;b>"), Step("<urn:c#d%20e>")]
    assert term == encode_path(decode_path(term))


def test_an_appellation_node_names_its_owner(load_graph):
    graph = open_view(load_graph(describe(':r{i} :name [ rdf:value "Ann" ] .'))).graph
    assert graph.get_display_name(f"<{EX}r0>") == "Ann"


def test_a_project_can_name_its_own_type_and_hierarchy_properties(load_graph):
    options = {"type_properties": [f"<{EX}isA>"], "hierarchy_properties": [f"<{EX}below>"]}
    graph = open_view(load_graph(":rex :isA :Dog . :Dog :below :Animal ."), options).graph
    classes = graph.fetch_arrays("SELECT class FROM instances ORDER BY class")["class"]
    assert graph.get_display_names(classes) == ["Animal", "Dog"]
