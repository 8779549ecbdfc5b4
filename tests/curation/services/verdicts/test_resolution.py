import pytest

from curation.services import projects
from curation.services.review import queue
from curation.services.verdicts import submission

LINK, OTHER_LINK = "<http://example.org/paris>", "<http://example.org/rome>"


def accept_with(finding, user, replacement, **options):
    term = replacement and (replacement if replacement.startswith("<") else f'"{replacement}"')
    return submission.submit_verdict(finding, user, "accept", replacement=term, **options)


@pytest.mark.parametrize(
    ("quorum", "corrections", "expected_status", "expected_value"),
    [
        (1, ["72", "720"], "disputed", None),
        (2, ["72", "720"], "open", None),
        (2, ["72", "720", "72"], "accepted", '"72"'),
        (2, ["72", "720", "7"], "disputed", None),
        (2, ["72", "720", None], "disputed", None),
        (2, ["72", None], "accepted", '"72"'),
        (2, ["72", "72"], "accepted", '"72"'),
    ],
)
def test_different_corrections_are_a_disagreement(
    project, make_finding, member, quorum, corrections, expected_status, expected_value
):
    projects.configure_project(project, raters_per_finding=quorum)
    finding = make_finding()
    for index, correction in enumerate(corrections):
        accept_with(finding, member(f"rater{index}"), correction)
    finding.refresh_from_db()
    assert finding.status == expected_status
    assert (finding.deciding_verdict and finding.deciding_verdict.added) == expected_value


def test_a_replacement_of_a_link_agrees_with_its_default_removal(make_finding, rater, member):
    finding = make_finding(object=LINK)
    replacing = accept_with(finding, rater, OTHER_LINK)
    accept_with(finding, member("second"), None)
    assert finding.deciding_verdict_id == replacing.pk


def test_different_corrections_after_a_ruling_without_one_are_disputed(
    make_finding, curator, rater, member
):
    finding = make_finding()
    accept_with(finding, curator, None, overrule=True)
    supplied = accept_with(finding, rater, "72")
    assert finding.deciding_verdict_id == supplied.pk
    accept_with(finding, member("second"), "720")
    assert finding.status == "disputed"


@pytest.mark.parametrize(("answer", "replacement"), [("reject", None), ("accept", '"24"')])
def test_a_report_against_a_ruling_goes_back_to_the_curator(
    project, make_finding, curator, rater, member, answer, replacement
):
    finding = make_finding(is_current=False)
    submission.submit_verdict(finding, curator, answer, replacement=replacement, overrule=True)
    ruled_status = finding.status
    accept_with(finding, member("late"), "42")
    assert finding.status == ruled_status
    report = accept_with(finding, rater, "42", is_report=True)
    assert finding.status == "disputed"
    submission.undo_verdict(report, rater)
    assert finding.status == ruled_status
    accept_with(finding, rater, "42", is_report=True)
    assert queue.reserve_next_finding(project, curator) == finding
    submission.submit_verdict(finding, curator, "reject")
    assert finding.status == "rejected"
