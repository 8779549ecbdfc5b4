import pytest

from curation.models import Finding, Job
from curation.services.verdicts import submission
from detectors import registry
from detectors.base import Detection, Detector, build_reasons

pytestmark = pytest.mark.usefixtures("plain_detector")

AUTHORS = "".join(
    f':book{index} :author "{family}, {given}" .'
    for index, (family, given) in enumerate(
        [("Ames", "Al"), ("Boyd", "Bea"), ("Cole", "Cy"), ("Dunn", "Di"), ("<b>Eng</b>", "Ed")]
    )
)


@pytest.fixture
def books(plain_detector, load, monkeypatch):
    """A project in which every author is flagged, with no suggestion."""

    def flag_all(graph, context):
        facts = graph.fetch_dataframe("FROM triples")
        return Detection(build_reasons(facts.assign(score=0.8, check="order", message="Flagged.")))

    monkeypatch.setattr(registry, "BUILT_IN_DETECTORS", (Detector("outliers", "All.", flag_all),))
    return load(AUTHORS)


@pytest.fixture
def corrections(books, rater, work):
    """The verdicts with which a rater corrected two authors, after the run that they start."""
    verdicts = []
    for old, new in (('"Ames, Al"', '"Al Ames"'), ('"Boyd, Bea"', '"Bea Boyd"')):
        assert not Job.objects.filter(status=Job.Status.QUEUED).exists()
        finding = books.findings.get(object=old)
        verdicts.append(submission.submit_verdict(finding, rater, "accept", replacement=new))
    work()
    return verdicts


def get_open_replacements(project):
    findings = project.findings.filter(status=Finding.Status.OPEN).order_by("subject")
    return [finding.replacement for finding in findings]


@pytest.mark.usefixtures("corrections")
def test_two_corrections_are_offered_on_the_other_cards(books, rater, create_client):
    assert get_open_replacements(books) == ['"Cy Cole"', '"Di Dunn"', '"Ed <b>Eng</b>"']
    key = books.findings.get(object='"Cole, Cy"').key
    page = create_client(rater).get(f"/p/sample/findings/{key}/").text
    assert "<b>Cy Cole</b>" in page
    assert "so “Ames, Al” became “Al Ames”" in page


def test_undoing_a_correction_withdraws_the_repair(
    books, corrections, rater, work, django_capture_on_commit_callbacks, monkeypatch
):
    monkeypatch.setattr("curation.services.jobs.lifecycle.dispatch_job", lambda job: None)
    with django_capture_on_commit_callbacks(execute=True):
        submission.undo_verdict(corrections[1], rater)
    work()
    assert get_open_replacements(books) == [None] * 4


@pytest.mark.usefixtures("corrections")
def test_a_curator_applies_a_repair_through_the_api_and_undoes_it(
    books, curator, create_api_client
):
    api = create_api_client(curator)
    [group] = api.get("projects/sample/groups?by=repair").json()["items"]
    assert (group["open"], "“author”" in group["title"]) == (3, True)
    body = {"repair": group["key"], "answer": "accept"}
    decision = api.post("projects/sample/groups/decisions", body).json()
    added = books.verdicts.filter(group=decision["id"]).values_list("added", flat=True)
    assert sorted(added) == ['"Cy Cole"', '"Di Dunn"', '"Ed <b>Eng</b>"']
    assert api.get("projects/sample/groups?by=repair").json()["items"] == []
    api.post(f"projects/sample/groups/decisions/{decision['id']}/undo")
    assert api.get("projects/sample/groups?by=repair").json()["items"] == [group]


@pytest.mark.usefixtures("corrections")
def test_a_curator_applies_a_repair_on_the_page(books, curator, create_client):
    client = create_client(curator)
    [(summary, _)] = client.get("/p/sample/findings/groups/?by=repair").context["rows"]
    url = f"/p/sample/findings/groups/sample/?repair={summary.key}"
    page = client.get(url)
    assert "Ed &lt;b&gt;Eng&lt;/b&gt;" in page.text
    response = client.post(url, {"answer": "accept", "seen": page.context["preview"].digest})
    assert "by=repair" in response.url
    assert get_open_replacements(books) == []
