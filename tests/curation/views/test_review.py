import pytest

from curation.models import Reservation, Verdict
from curation.services import projects
from curation.services.verdicts import submission
from detectors import messages

AGE = "<http://example.org/age>"


@pytest.mark.usefixtures("plain_detector")
def test_stop_notice_appears_when_only_unlikely_findings_are_left(
    reviewed, make_finding, rater, create_client
):
    client, has_stop_notice = create_client(rater), []
    likely = list(reviewed.findings.filter(score__gte=0.5))
    make_finding(score=0.1, verdict_count=1)
    for finding in likely:
        submission.submit_verdict(finding, rater, "accept")
        has_stop_notice.append("You can stop here" in client.post("/p/sample/review/next/").text)
    assert has_stop_notice == [False, False, False, True]


@pytest.mark.usefixtures("plain_detector")
def test_filter_menu_has_distinct_names_and_the_raters_own_counts(load, rater, create_client):
    project = load(":a a :Person; :age 240 . :b a :Person; <http://other.example/age> 240 .")
    projects.configure_project(project, raters_per_finding=2)
    client = create_client(rater)

    def get_choices(**query):
        menu = client.get("/p/sample/review/narrow/", query).context
        return {name: count for _, name, count in (*menu["classes"], *menu["properties"])}

    assert get_choices() == {"Person": 2, "age": 1, "age (other.example)": 1}
    submission.submit_verdict(project.findings.get(predicate=AGE), rater, "accept")
    assert get_choices() == {"Person": 1, "age": 1}
    assert get_choices(predicate=AGE) == {"Person": 1, "age": 1, "age (example.org)": 0}


def test_accept_applies_the_suggestion_that_the_card_displayed(
    load, make_finding, rater, create_client
):
    load(':a :age "240" .', run=False)
    for displayed in ('"24"', ""):
        finding = make_finding(replacement='"42"')
        data = {"answer": "accept", "suggestion": displayed}
        create_client(rater).post(f"/p/sample/review/answers/{finding.key}/", data)
        assert finding.verdicts.get().added == (displayed or None)
        finding.refresh_from_db()
        assert finding.replacement == '"42"'


def test_refused_answer_on_a_findings_page_keeps_its_input(
    load, make_finding, rater, create_client
):
    load(f":a :age {', '.join(map(str, range(20)))} .", run=False)
    data = {"answer": "accept", "text": "young", "comment": "Probably a typo"}
    html = create_client(rater).post(f"/p/sample/findings/{make_finding().key}/", data).text
    for expected in ("does not fit here", 'value="young"', ">Probably a typo</textarea>"):
        assert expected in html
    assert not Verdict.objects.exists()


def test_spare_cards_reserve_nothing(load, make_finding, rater, create_client):
    load(":a :age 1 .", run=False)
    held, *others = (make_finding() for _ in range(4))
    response = create_client(rater).post("/p/sample/review/spare/", {"held": held.key})
    assert [card.finding for card in response.context["cards"]] == others
    assert not Reservation.objects.exists()


def test_card_renders_a_reason_from_its_template_or_else_its_sentence(
    load, make_finding, rater, create_client, monkeypatch
):
    load(":a :age 1 .", run=False)
    monkeypatch.setattr(messages, "TEMPLATES", {})
    messages.Template("test.odd", "{total:count} others differ.")
    reasons = [
        {"message": sentence, "message_data": {"template": id_, "parameters": {"total": 1200}}}
        for sentence, id_ in (("Outdated.", "test.odd"), ("Stored.", "test.unknown"))
    ]
    make_finding(message="Outdated.", reasons=[*reasons, {"message": "Released."}])
    card = create_client(rater).post("/p/sample/review/next/").context["card"]
    assert card.reasons == ["1,200 others differ.", "Stored.", "Released."]
