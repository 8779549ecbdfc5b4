import pytest
from hypothesis import given
from hypothesis import strategies as st

from curation.services import projects
from curation.services.findings import labels
from curation.services.verdicts import submission


@pytest.fixture
def raters(member):
    return [member(f"rater{number}") for number in range(5)]


def submit_answers(finding, raters, *answers):
    for rater, answer in zip(raters, answers, strict=False):
        submission.submit_verdict(finding, rater, answer)
    finding.refresh_from_db()
    return finding.status


@pytest.mark.parametrize(
    ("quorum", "answers", "status"),
    [
        (1, ["accept"], "accepted"),
        (1, ["reject"], "rejected"),
        (1, ["unsure"], "open"),
        (1, ["unsure", "accept"], "accepted"),
        (1, ["unsure", "unsure"], "disputed"),
        (1, ["accept", "reject"], "disputed"),
        (2, ["accept"], "open"),
        (2, ["accept", "accept"], "accepted"),
        (2, ["accept", "reject"], "open"),
        (2, ["accept", "reject", "reject"], "rejected"),
        (3, ["accept", "accept", "reject"], "open"),
        (3, ["accept", "accept", "reject", "accept"], "accepted"),
        (3, ["accept", "accept", "reject", "reject"], "disputed"),
    ],
)
def test_the_status_follows_the_votes(project, make_finding, raters, quorum, answers, status):
    projects.configure_project(project, raters_per_finding=quorum)
    assert submit_answers(make_finding(), raters, *answers) == status


def test_a_curator_settles_a_dispute_and_can_overrule(make_finding, raters, curator):
    disputed, settled = make_finding(), make_finding()
    submit_answers(disputed, raters, "unsure", "unsure")
    submit_answers(settled, raters, "accept", "accept", "accept")
    submission.submit_verdict(disputed, curator, "accept")
    ruling = submission.submit_verdict(settled, curator, "reject", overrule=True)
    assert (disputed.status, settled.status) == ("accepted", "rejected")
    submission.undo_verdict(ruling, curator)
    assert settled.status == "accepted"


def test_asking_for_more_raters_reopens_nothing_and_fewer_settles(project, make_finding, raters):
    early, late = make_finding(), make_finding()
    submit_answers(early, raters, "reject")
    projects.configure_project(project, raters_per_finding=3)
    assert submit_answers(early, raters[1:], "unsure") == "rejected"
    assert submit_answers(late, raters, "accept") == "open"
    projects.configure_project(project, raters_per_finding=1)
    assert submit_answers(late, raters) == "accepted"


def test_a_proven_rater_outweighs_one_who_is_usually_wrong(project, make_finding, raters, curator):
    good, bad = raters[:2]
    for truth, wrong_answer in [("accept", "reject"), ("reject", "accept")] * 10:
        known = make_finding()
        submit_answers(known, [good, bad], truth, wrong_answer)
        submission.submit_verdict(known, curator, truth, overrule=True)
    assert submit_answers(make_finding(), [good, bad], "accept", "reject") == "accepted"
    by_good, by_bad = make_finding(), make_finding()
    submit_answers(by_good, [good], "accept")
    submit_answers(by_bad, [bad], "accept")
    weights = {label.finding_id: label.weight for label in labels.list_labels(project)}
    assert weights[by_bad.key] < 0.8 < weights[by_good.key]


@given(st.lists(st.sampled_from(["accept", "reject", "unsure"]), min_size=1, max_size=5))
def test_undoing_verdicts_retraces_the_statuses(make_finding, raters, answers):
    finding, steps = make_finding(), []
    for rater, answer in zip(raters, answers, strict=False):
        before = (finding.status, finding.deciding_verdict_id, finding.verdict_count)
        steps.append((before, submission.submit_verdict(finding, rater, answer)))
    for before, verdict in reversed(steps):
        submission.undo_verdict(verdict, verdict.user)
        assert (finding.status, finding.deciding_verdict_id, finding.verdict_count) == before
    assert finding.verdicts.count() == 2 * len(answers)
