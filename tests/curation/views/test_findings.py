import re
from urllib.parse import urlencode

from django.utils.html import strip_tags

from curation.models import Verdict
from curation.services import projects
from curation.services.verdicts import submission
from detectors.base import compute_finding_id

P = "/p/sample"
AGE = "<http://example.org/age>"


def test_a_card_uses_the_readers_language_and_no_rdf_terms(load, people, rater, create_client):
    load(people + ':person0 rdfs:label "Erste Person"@de . :age rdfs:label "Alter"@de .')
    url = f"{P}/review/next/?{urlencode({'predicate': AGE})}"
    html = create_client(rater).post(url, headers={"Accept-Language": "de-CH, en;q=0.5"}).text
    text = strip_tags(re.sub("<pre>.*</pre>", "", html, flags=re.DOTALL))
    assert "Erste Person" in text
    assert "Alter" in text
    assert not re.search("http|xsd|triple|literal|IRI", text)


def test_a_rater_sees_other_answers_only_after_their_own(reviewed, rater, member, create_client):
    projects.configure_project(reviewed, raters_per_finding=3)
    finding = reviewed.findings.order_by("-score").first()
    submission.submit_verdict(finding, member("earlier"), "accept", comment="Surely wrong")
    client, url = create_client(rater), f"{P}/findings/{finding.key}/"
    assert not re.search("earlier|Surely", client.get(url).text)
    assert "Surely wrong" in client.post(url, {"answer": "reject"}, follow=True).text


def test_a_curators_answer_on_a_findings_page_overrules(reviewed, rater, curator, create_client):
    finding = reviewed.findings.order_by("-score").first()
    submission.submit_verdict(finding, rater, "accept")
    create_client(curator).post(f"{P}/findings/{finding.key}/", {"answer": "reject"})
    finding.refresh_from_db()
    assert finding.status == "rejected"


def test_a_ruling_leads_to_the_next_dispute(reviewed, member, curator, create_client):
    first, second = reviewed.findings.order_by("-score", "id")[:2]
    for rater in (member("one"), member("other")):
        submission.submit_verdict(first, rater, "unsure")
        submission.submit_verdict(second, rater, "unsure")
    client = create_client(curator)
    reply = client.post(f"{P}/findings/{first.key}/", {"answer": "reject"})
    assert reply.url == f"{P}/findings/{second.key}/"
    assert "the last dispute" in client.post(reply.url, {"answer": "reject"}, follow=True).text


def test_a_search_returns_only_its_results_to_htmx(reviewed, rater, create_client):
    html = create_client(rater).get(f"{P}/findings/?q=240", headers={"HX-Target": "results"}).text
    assert "<html" not in html
    assert "Person 0" in html
    assert "Person 1" not in html


def test_anyone_can_report_a_fault_that_no_detector_found(reviewed, rater, create_client):
    age = '"27"^^<http://www.w3.org/2001/XMLSchema#integer>'
    fact = {"subject": "<http://example.org/person5>", "predicate": AGE, "object": age}
    client, url = create_client(rater), f"{P}/resources/report/?{urlencode(fact)}"
    assert "a number alone" in client.post(url, {"text": "old"}).text
    page = client.post(url, {"text": "28"}, follow=True)
    assert len(page.context["history"]) == 1
    assert Verdict.objects.get().added == age.replace("27", "28")


def test_no_query_parameter_crashes_a_page(reviewed, admin, create_client):
    names = "q term subject predicate object of_class rule status by text page offset format"
    names += " like matching decided"
    pages = "review findings findings/groups findings/groups/sample resources resources/report"
    pages += " options/values options/properties history export/findings"
    client, alone = create_client(admin), ("predicate", "q", "matching")
    for value in ('"', '"a"^^', "<", "_:", "\0", "' OR 1 --", "-1", "9" * 30):
        for query in (dict.fromkeys(names.split(), value), *({name: value} for name in alone)):
            assert client.post(f"{P}/review/next/?{urlencode(query)}").status_code < 500
            for page in pages.split():
                assert client.get(f"{P}/{page}/", query).status_code < 500


def test_cannot_tell_reveals_no_answers(
    load, make_finding, rater, member, create_client, create_api_client
):
    projects.configure_project(load(":a :b 1 .", run=False), raters_per_finding=2)
    finding = make_finding()
    submission.submit_verdict(finding, member("earlier"), "accept", comment="Surely wrong")
    page = create_client(rater).post(
        f"{P}/findings/{finding.key}/", {"answer": "unsure"}, follow=True
    )
    url, api = f"projects/sample/findings/{finding.key}", create_api_client(rater)
    replies = [page, api.get(f"{url}/verdicts"), api.get(f"{url}/comments")]
    assert {reply.status_code for reply in replies} == {200}
    assert not re.search("earlier|Surely", "".join(reply.text for reply in replies))


def test_a_rater_answers_a_category_only_if_the_project_allows(
    load, make_finding, rater, create_client, create_api_client
):
    project = load(":a :b 1 .", run=False)
    fact = {"kind": "missing", "subject": "<http://example.org/a>", "predicate": AGE}
    fact["object"] = "<http://example.org/c>"
    finding = make_finding(key=compute_finding_id(**fact), is_category=True, **fact)
    client, api, url = create_client(rater), create_api_client(rater), f"findings/{finding.key}"
    assert '<fieldset class="contents" disabled' in client.get(f"{P}/{url}/").text
    for page in (url, f"review/answers/{finding.key}"):
        assert "curators decide" in client.post(f"{P}/{page}/", {"answer": "accept"}).text
    assert api.post(f"projects/sample/{url}/verdicts", {"answer": "accept"}).status_code == 403
    assert api.post("projects/sample/findings", fact).status_code == 403
    assert not Verdict.objects.exists()
    projects.configure_project(project, categories_to_raters=True)
    page = client.post(f"{P}/{url}/", {"answer": "reject"}, follow=True)
    assert ">not added<" in page.text
