import pytest

import detectors
from detectors.base import DECISION_THRESHOLD, MISSING, Context
from detectors.duplicates import DETECTOR
from detectors.graph.terms import SAME_AS


def format_person(name, index, label=None):
    return f"""
        :{name} a :Person; rdfs:label "{label or f"Person {index}"}"; :age {20 + index % 9};
            :born "19{index + 10}-05-01"^^xsd:date; :phone "555-010-{index:02}";
            :city :city{index % 4} .
    """


PEOPLE = "".join(format_person(f"p{index}", index) for index in range(60))


@pytest.fixture
def find_likely_pairs(load_graph):
    def find_pairs(turtle):
        graph = load_graph(PEOPLE + turtle)
        reasons = DETECTOR.run(graph, Context()).reasons.query(f"score >= {DECISION_THRESHOLD}")
        assert set(reasons["kind"]) <= {MISSING}
        assert set(graph.get_terms(reasons["p"])) <= {SAME_AS}
        return [
            {term[20:-1] for term in graph.get_terms(pair)} for pair in reasons[["s", "o"]].values
        ]

    return find_pairs


@pytest.mark.parametrize(
    "copy",
    [
        format_person("copy", 7),
        format_person("copy", 7, "PERSON  7") + ':copy :nickname "Seven" .',
        ':mail a owl:InverseFunctionalProperty . :p7 :mail "a@b" . :copy :mail "a@b" .',
    ],
)
def test_a_second_description_of_one_thing_is_found(find_likely_pairs, copy):
    assert find_likely_pairs(copy) == [{"p7", "copy"}]


@pytest.mark.parametrize(
    "turtle",
    [
        "",
        format_person("namesake", 71, "Person 7"),
        format_person("copy", 7) + ":p7 owl:sameAs :copy .",
        format_person("copy", 7) + ":copy owl:differentFrom :p7 .",
        format_person("copy", 7) + ":copy owl:sameAs :third . :p7 owl:sameAs :third .",
        ":twin1 :mother :p1; :father :p2; :city :x . :twin2 :mother :p1; :father :p2; :city :x .",
    ],
)
def test_homonyms_siblings_and_linked_pairs_are_not_reported(find_likely_pairs, turtle):
    assert find_likely_pairs(turtle) == []


def test_three_copies_need_two_links(find_likely_pairs):
    assert len(find_likely_pairs(format_person("copy", 7) + format_person("copy2", 7))) == 2


def test_equal_dependent_nodes_of_different_owners_are_not_reported(find_likely_pairs):
    spans = "".join(
        f':p{n} :stay :stay{n} . :stay{n} rdfs:label "Stay {n % 58}"; :a {n % 58}; :b {n % 58} .'
        for n in range(60)
    )
    assert find_likely_pairs(spans) == []


def test_a_clean_real_graph_has_no_duplicates(data):
    graph = detectors.load(data / "graphs" / "physh.jsonld.gz")
    assert DETECTOR.run(graph, Context()).reasons.empty
