import pytest

import detectors
from detectors.view.resource_view import open_view

PREFIXES = "".join(
    f"@prefix {prefix}: <http://www.wikidata.org/{path}> ."
    for prefix, path in {
        "wd": "entity/",
        "wdt": "prop/direct/",
        "p": "prop/",
        "ps": "prop/statement/",
        "pq": "prop/qualifier/",
    }.items()
)
ITEMS = """
@prefix wikibase: <http://wikiba.se/ontology#> .
wd:P7 rdfs:label "height"@en . wd:P8 rdfs:label "date"@en .
wd:P9 wikibase:propertyType wikibase:ExternalId .
wd:Q1 wdt:P31 wd:Q5; wdt:P7 180; wdt:P9 "12345"; p:P7 :best, :old .
:best a wikibase:Statement; wikibase:rank wikibase:PreferredRank; ps:P7 180; pq:P8 2020 .
:old a wikibase:Statement; wikibase:rank wikibase:NormalRank; ps:P7 150 .
wd:Q2 p:P7 :only, :refuted .
:only wikibase:rank wikibase:NormalRank; ps:P7 170 .
:refuted wikibase:rank wikibase:DeprecatedRank; ps:P7 17 .
wd:Q3 wdt:P7 [] .
wd:Q4 wdt:P7 199; p:P7 :other . :other wikibase:rank wikibase:NormalRank; ps:P7 166 .
"""


@pytest.fixture(scope="module")
def graph(load_graph):
    return load_graph(PREFIXES + ITEMS)


def test_the_view_has_each_best_value_once_and_no_trace_of_the_data_model(graph):
    view = open_view(graph).graph
    facts = view.fetch_dataframe("FROM triples")
    names = zip(
        view.get_display_names(facts["s"]),
        view.get_property_names(facts["p"]),
        view.get_display_names(facts["o"]),
        strict=True,
    )
    assert {(s[-4:], p, o) for s, p, o in names if p in ("height", "date", "kind")} == {
        ("y Q1", "kind", "entity Q5"),
        ("y Q1", "height", "180"),
        ("best", "date", "2020"),
        ("y Q2", "height", "170"),
        ("y Q4", "height", "199"),
    }


def test_an_external_identifier_is_no_quantity(graph):
    assert open_view(graph).graph.fetch_rows("SELECT number FROM terms WHERE lex = '12345'") == [
        (None,)
    ]


def test_nothing_is_missing_where_a_value_is_unknown(graph):
    view = open_view(graph).graph
    assert "entity Q3" in view.get_display_names(view.fetch_arrays("FROM partial")["s"])


def test_a_direct_value_that_contradicts_its_statement_is_found(graph):
    [finding] = detectors.detect(graph, only="prediction")
    assert (finding["object"][:5], finding["replacement"][:5]) == ('"199"', '"166"')
