"""Cards, resource pages and reports on a graph that keeps its values on dependent nodes."""

from urllib.parse import urlencode

import pytest
from django.utils.html import strip_tags

from curation.models import Verdict
from curation.services.findings import queries
from detectors.graph.property_paths import Step, encode_path
from detectors.graph.terms import XSD

EX = "<http://example.org/{}>".format
BIRTH_YEAR = encode_path([Step(EX("hasBirth")), Step(EX("year"))])
RESOURCES = "/p/sample/resources/"


def build_integer(number):
    return f'"{number}"^^<{XSD}integer>'


@pytest.fixture
def people_project(load):
    """Twelve people with a birth node. The last one's has no year, and Ann has no node."""
    people = "".join(
        f':person{n} a :Person; rdfs:label "Person {n}"; :hasBirth {EX(f"person{n}/birth")} .'
        f'{EX(f"person{n}/birth")} :place "Town {n}" {f"; :year {1900 + n}" * (n < 11)} .'
        for n in range(12)
    )
    return load(f':Person rdfs:label "Ihminen"@fi . :ann a :Person . {people}', run=False)


def post_report(client, subject, predicate, text, **fact):
    query = urlencode({"subject": EX(subject), "predicate": predicate, **fact})
    return client.post(f"{RESOURCES}report/?{query}", {"text": text}, follow=True)


@pytest.mark.parametrize("has_stored_owner", [True, False])
def test_card_is_about_the_owner(
    people_project, make_finding, rater, create_client, has_stored_owner
):
    owner = {"owner": EX("person0"), "path": BIRTH_YEAR} if has_stored_owner else {}
    finding = make_finding(
        subject=EX("person0/birth"), predicate=EX("year"), object=build_integer(1900), **owner
    )
    client = create_client(rater)
    card = client.post("/p/sample/review/next/").context["card"]
    assert (card.subject.text, card.predicate.property_name) == ("Person 0", "birth, year")
    assert card.context.facts[0].predicate.property_name == "birth, place"
    assert card.context.peer_noun == "items of the kind “Ihminen”"
    assert card.context.histogram
    client.post(f"/p/sample/review/answers/{finding.key}/", {"answer": "accept", "text": "1899"})
    assert finding.verdicts.get().added == build_integer(1899)


def test_resource_page_shows_flattened_facts_and_a_node_redirects_to_it(
    people_project, rater, create_client
):
    client = create_client(rater)
    page = client.get(RESOURCES, {"term": EX("person3/birth")}, follow=True)
    description = page.context["description"]
    assert description.resource.text == "Person 3"
    facts = {fact.predicate.property_name: fact.values[0].text for fact in description.facts}
    assert (facts["birth, year"], facts["birth, place"]) == ("1903", "Town 3")
    assert client.get(RESOURCES, {"q": "birth"}).context["results"] == []


def test_report_on_a_path_goes_to_the_real_triple(people_project, rater, create_client):
    client = create_client(rater)
    post_report(client, "person3", BIRTH_YEAR, "1930", object=build_integer(1903))
    post_report(client, "person11", BIRTH_YEAR, "1911")
    assert "so it is in a comment" in post_report(client, "ann", BIRTH_YEAR, "1950").text
    verdicts = Verdict.objects.order_by("pk")
    assert list(verdicts.values_list("finding__subject", "finding__predicate", "added")) == [
        (EX("person3/birth"), EX("year"), build_integer(1930)),
        (EX("person11/birth"), EX("year"), build_integer(1911)),
        (EX("ann"), EX("hasBirth"), None),
    ]
    assert "1950" in verdicts.last().finding.comments.get().text


WIKIBASE = """
    @prefix wd: <http://www.wikidata.org/entity/> . @prefix p: <http://www.wikidata.org/prop/> .
    @prefix wdt: <http://www.wikidata.org/prop/direct/> .
    @prefix ps: <http://www.wikidata.org/prop/statement/> .
    @prefix pq: <http://www.wikidata.org/prop/qualifier/> .
    wd:Q1 rdfs:label "Oslo"; wdt:P1 700; p:P1 :statement .
    :statement ps:P1 700; pq:P2 2020; <http://wikiba.se/ontology#rank> :NormalRank .
    wd:P1 rdfs:label "population" . wd:P2 rdfs:label "census year" .
"""
REIFIED = """
    :Oslo :population 700, 800 .
    [] a rdf:Statement; rdf:subject :Oslo; rdf:predicate :population; rdf:object 700; :source "A" .
    [] rdf:subject :Oslo; rdf:predicate :population; rdf:object 800; :source "B" .
"""
WIKIDATA = "<http://www.wikidata.org/{}>".format


@pytest.mark.parametrize(
    ("turtle", "fact", "name", "expected"),
    [
        (
            ':Oslo :population 700 {| :source "A" |} .',
            (EX("Oslo"), EX("population"), 700),
            "population",
            {"source": "A"},
        ),
        (REIFIED, (EX("Oslo"), EX("population"), 700), "population", {"source": "A"}),
        (
            WIKIBASE,
            (WIKIDATA("entity/Q1"), WIKIDATA("prop/direct/P1"), 700),
            "population",
            {"census year": "2020"},
        ),
        (
            WIKIBASE,
            (EX("statement"), WIKIDATA("prop/qualifier/P2"), 2020),
            "population, census year",
            {"population": "700"},
        ),
    ],
    ids=["RDF 1.2", "reification", "direct claim", "qualifier"],
)
def test_card_shows_the_annotations_of_its_fact(
    load, rater, create_client, turtle, fact, name, expected
):
    subject, predicate, number = fact
    project = load(turtle, run=False)
    finding = queries.report_finding(project, rater, subject, predicate, build_integer(number))
    page = create_client(rater).get(f"/p/sample/findings/{finding.key}/")
    card = page.context["card"]
    assert (card.subject.text, card.predicate.property_name) == ("Oslo", name)
    annotations = {row.predicate.text: [v.text for v in row.values] for row in card.annotations}
    assert annotations == {key: [value] for key, value in expected.items()}
    assert all(key in strip_tags(page.text) for key in expected)


def test_one_value_for_all_takes_the_form_of_a_path(
    people_project, make_finding, curator, create_client
):
    fact = {"subject": EX("person0/birth"), "predicate": EX("year"), "object": build_integer(1900)}
    make_finding(owner=EX("person0"), path=BIRTH_YEAR, **fact)
    query = {"predicate": BIRTH_YEAR, "correction": "replace", "replacement": "1899"}
    page = create_client(curator).get("/p/sample/findings/groups/sample/", query)
    assert [change.added for change in page.context["preview"].changes] == [build_integer(1899)]
