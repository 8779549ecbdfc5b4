import pytest

from curation.services.rules import lifecycle, shacl_import
from curation.services.snapshots import versions
from curation.services.tasks import quality
from detectors.rules import Count, SubjectsOf

PAGE, MEASURE = "/p/sample/quality/", "/p/sample/quality/measure/"
BEFORE = ':ann rdfs:label "<b>Ann</b>"; :age "old"^^xsd:int . :bob :age "3"^^xsd:int .'


@pytest.fixture
def measured(load):
    return lambda turtle: quality.record_assessment(load(turtle, run=False).snapshot)


def test_a_rater_sees_values_and_offenders_as_text(measured, create_client, rater):
    measured(BEFORE)
    page = create_client(rater).get(PAGE).text
    assert "50.0%" in page
    assert "&lt;b&gt;Ann" in page and "<b>Ann" not in page
    assert "Not measured" in page
    assert "Measure again" not in page


def test_a_second_snapshot_gives_a_trend(measured, create_client, rater):
    measured(BEFORE)
    measured(BEFORE.replace("old", "90"))
    page = create_client(rater).get(PAGE).text
    assert '<span class="badge good">up from 50.0%</span>' in page
    assert "Well-written values in snapshot 1: 50.0%; snapshot 2: 100%" in page


def test_a_curator_measures_from_the_empty_page(load, create_client, curator, work):
    client = create_client(curator)
    assert "no data yet" in client.get(PAGE).text
    load(BEFORE, run=False)
    assert "Not measured yet" in client.get(PAGE).text
    client.post(MEASURE)
    work()
    assert "Well-written values" in client.get(PAGE).text


def test_only_an_admin_may_contact_other_hosts(project, create_client, rater, curator, non_member):
    assert create_client(curator).post(MEASURE, {"dereference": ""}).status_code == 403
    assert create_client(rater).post(MEASURE).status_code == 403
    assert create_client(non_member).get(PAGE).status_code == 404
    assert not project.jobs.exists()


def test_conformance_is_compared_only_under_the_same_rules(load, curator, create_client):
    def get_conformance_trend():
        headings = create_client(curator).get("/p/sample/quality/").context["headings"]
        [card] = [card for card in headings["Soundness"] if card.key == "conformance"]
        return {number: measure.value for number, measure in card.past.items()}

    turtle, phone = ":ann :phone 1, 2 . :bob :phone 3 .", "<http://example.org/phone>"
    project = load(turtle, run=False)
    lifecycle.create_approved_rule(project, curator, Count(SubjectsOf(phone), phone, maximum=5))
    first = quality.record_assessment(project.snapshot).snapshot
    lifecycle.create_approved_rule(project, curator, Count(SubjectsOf(phone), phone, maximum=1))
    quality.record_assessment(load(turtle, run=False).snapshot)
    assert get_conformance_trend() == {1: 0.5, 2: 0.5}

    versions.prune_snapshot(first)
    shapes = b"""@prefix sh: <http://www.w3.org/ns/shacl#> . @prefix : <http://example.org/> .
        :Shape sh:targetNode :bob; sh:property [ sh:path :email; sh:minCount 1 ] ."""
    shacl_import.add_shapes_file(project, "shapes.ttl", shapes)
    quality.record_assessment(project.snapshot)
    assert get_conformance_trend() == {2: 0}
