import pytest

from curation.presentation.resource_search import match_resources, qualify_names, search_resources

EX = "http://example.org/"


@pytest.fixture(scope="module")
def graph(load_graph):
    deaths = "".join(f"<{EX}artist/{n}/death> a :Death ." for n in range(1000, 1050))
    return load_graph(f"""{deaths}
        :q1 a :City; rdfs:label "São Paulo"@pt . :q2 a :State; rdfs:label "São Paulo State" .
        :q3 a :State; rdfs:label "Bahia" . :salvador :state :q3; :note "Sao Paulo" .
        <{EX}Bokm%C3%A5l> :seeAlso <http://elsewhere.example/Bahia>, <{EX}100%25_C++> .
    """)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("sao paulo", ["q1", "q2"]),
        ("State, São-Paulo", ["q2"]),
        ("BOKMÅL", ["Bokm%C3%A5l"]),
        ("100% C++", ["100%25_C++"]),
        ("bahia", ["q3"]),
        ("death 1042", ["artist/1042/death"]),
        (f"{EX}q3", ["q3"]),
        ("example", []),
    ],
)
def test_search_ignores_case_accents_punctuation_and_word_order(graph, text, expected):
    assert [hit.term for hit in search_resources(graph, text)] == [f"<{EX}{n}>" for n in expected]


def test_resources_like_the_propertys_values_come_before_a_closer_name(graph):
    matches = match_resources(graph, "São Paulo", predicate_id=graph.id_of(f"<{EX}state>"))
    assert [(match.resource.text, match.is_typical) for match in matches] == [
        ("São Paulo State", True),
        ("São Paulo", False),
    ]


def test_namesakes_after_the_first_get_a_qualifier():
    terms = [f"<{EX}ontology/name>", f"<{EX}property/name>", "<http://xmlns.com/foaf/0.1/name>"]
    names = qualify_names(dict.fromkeys(terms, "name"))
    assert list(names.values()) == ["name", "name (property)", "name (foaf)"]
    terms = [f"<{EX}name>", f"<{EX}a/terms/name>", f"<{EX}b/terms/name>", f"<{EX}name/>"]
    assert len(set(qualify_names(dict.fromkeys(terms, "name")).values())) == len(terms)
