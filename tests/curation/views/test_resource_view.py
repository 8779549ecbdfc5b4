"""Pages on graphs whose resource view differs from their triples."""

import json
from urllib.parse import urlencode

import pytest

from curation.services import projects
from curation.services.findings import queries
from curation.services.runs import scheduling
from curation.services.snapshots import fixes
from detectors import registry
from detectors.base import Detection, Detector, build_reasons
from detectors.errors import InputError
from detectors.graph.property_paths import Step, encode_path
from detectors.graph.terms import TYPE
from tests.curation.finding_lists import list_findings
from tests.curation.views.count_links import follow_count_links

pytestmark = pytest.mark.usefixtures("plain_detector")

EX = "<http://example.org/{}>".format
BIRTH_DATE = encode_path([Step(EX("birth")), Step(EX("date"))])
PEOPLE = "".join(
    f""":person{n} a :Person; rdfs:label "Sitter {n}"; :birth :event{n}0 .
        :event{n}0 a :Birth; :date "{1900 + n}-{"31-12" if n < 3 else "12-31"}"^^xsd:date ."""
    for n in range(20)
)


def test_lists_search_and_exports_are_about_the_owner(
    load, admin, create_client, create_api_client
):
    project = load(PEOPLE + ':fair :date "1999-31-12"^^xsd:date .')
    client = create_client(admin)
    page = client.get("/p/sample/findings/", {"q": "sitter 1 birth", "status": "open"})
    [(line, _)] = page.context["lines"]
    assert (line.subject.text, line.predicate.property_name) == ("Sitter 1", "birth, date")
    assert (line.finding.subject, line.finding.predicate) == (EX("event10"), EX("date"))
    for filters in ({"subject": EX("person1")}, {"subject": EX("event10")}):
        assert list_findings(project, min_score=0.5, **filters) == [line.finding]
    assert len(list_findings(project, min_score=0.5, of_class=EX("Person"))) == 3
    # The predicate's group includes the findings on its path.
    assert sorted(follow_count_links(client, "findings/groups/?by=predicate").values()) == [3, 4]

    from_api = create_api_client(admin).get(f"projects/sample/findings/{line.finding.key}").json()
    lines = client.get("/p/sample/export/findings/").getvalue().splitlines()
    [exported] = [row for row in map(json.loads, lines) if row["id"] == line.finding.key]
    for record in (from_api, exported):
        assert (record["owner"], record["path"]) == (EX("person1"), BIRTH_DATE)
    reported = queries.report_finding(project, admin, EX("event70"), EX("date"))
    assert (reported.owner, reported.path) == (EX("person7"), BIRTH_DATE)


def test_a_projects_own_type_property_gives_categories(
    project, load, admin, create_client, monkeypatch
):
    def suggest_type(graph, context):
        s, p, o = map(graph.id_of, (EX("rex"), TYPE, EX("Dog")))
        reason = {"kind": "missing", "s": s, "p": p, "o": o, "score": 0.9, "is_category": True}
        return Detection(build_reasons([reason | {"check": "type", "message": "It barks."}]))

    monkeypatch.setattr(registry, "BUILT_IN_DETECTORS", (Detector("types", "", suggest_type),))
    client = create_client(admin)
    settings = {"name": "Sample", "raters_per_finding": 1, "type_properties": EX("isA")}
    client.post("/p/sample/settings/", settings)
    project.refresh_from_db()
    load(":fido :isA :Dog; :barks true . :max :isA :Dog; :barks true . :rex :barks true .")
    [row] = client.get("/p/sample/categories/").context["rows"]
    assert (row["name"], row["size"]) == ("Dog", 2)
    [(suggestion, *_)] = client.get(row["url"]).context["suggestions"]
    page = client.post(row["url"], {"add": suggestion.key}, follow=True)
    assert page.context["added_count"] == 1
    [change] = fixes.list_effective_changes(project)
    assert (change.subject, change.predicate, change.added) == (EX("rex"), EX("isA"), EX("Dog"))
    query = urlencode({"predicate": EX("isA"), "term": EX("Dog")})
    assert (
        client.get(f"/p/sample/categories/category/lattice/?{query}").context["nodes"][0].size == 3
    )


def test_a_property_cannot_mean_both_type_and_hierarchy(project):
    with pytest.raises(InputError, match="both a type and a hierarchy"):
        projects.configure_project(
            project, type_properties=[EX("a")], hierarchy_properties=[EX("a")]
        )


def test_a_settled_finding_without_an_owner_gets_one_in_the_next_run(load, admin):
    project = load(PEOPLE)
    finding = queries.report_finding(project, admin, EX("event70"), EX("date"))
    project.findings.update(owner=None, path=None)
    scheduling.run_synchronously(project)
    project.refresh_from_db()
    assert list_findings(project, text="sitter 7", status="accepted") == [finding]
