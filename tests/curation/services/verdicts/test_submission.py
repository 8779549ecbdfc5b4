import pytest

from curation.services import projects
from curation.services.findings import queries
from curation.services.review import queue
from curation.services.snapshots import fixes
from curation.services.verdicts import submission
from detectors.errors import InputError
from tests.curation.finding_lists import list_findings

LINK = "<http://example.org/paris>"
TWO = {"object": None, "claim": "too-many", "values": ['"a"', '"b"']}
NONE = {"kind": "missing", "object": None, "claim": "too-few"}


@pytest.mark.parametrize(
    ("fields", "choices", "change"),
    [
        ({"object": '"12.0 oz."'}, {}, (None, None)),
        ({"object": '"12.0 oz."', "replacement": '"12"'}, {}, ('"12.0 oz."', '"12"')),
        ({"replacement": '"24"'}, {"replacement": '"42"'}, ('"240"', '"42"')),
        ({"replacement": '"24"'}, {"remove": True}, ('"240"', None)),
        ({"object": LINK}, {}, (LINK, None)),
        ({"object": "<http://example.org/a b>"}, {}, (None, None)),
        ({"kind": "missing", "object": LINK}, {}, (None, LINK)),
        (TWO, {}, (None, None)),
        (TWO, {"value": '"b"'}, ('"b"', None)),
        (NONE, {}, (None, None)),
        (NONE, {"replacement": LINK}, (None, LINK)),
    ],
)
def test_a_verdict_stores_the_change_that_was_chosen(
    project, make_finding, rater, fields, choices, change
):
    verdict = submission.submit_verdict(make_finding(**fields), rater, "accept", **choices)
    assert (verdict.removed, verdict.added) == change
    assert [(fix.removed, fix.added) for fix in fixes.list_effective_changes(project)] == [
        change
    ] * any(change)
    assert fixes.filter_awaiting_replacement(project).exists() == (not any(change))


@pytest.mark.parametrize(
    ("fields", "choices"),
    [
        ({}, {"replacement": "24"}),
        ({}, {"replacement": '"a" . <a:x> <a:y> "b"'}),
        ({}, {"replacement": '"240"'}),
        ({}, {"overrule": True}),
        ({}, {"comment": "x" * 5001}),
        (TWO, {"value": '"c"'}),
        (TWO, {"remove": True}),
        (NONE, {"remove": True}),
    ],
)
def test_an_invalid_answer_stores_nothing(make_finding, rater, fields, choices):
    finding = make_finding(**fields)
    with pytest.raises(InputError):
        submission.submit_verdict(finding, rater, "accept", **choices)
    assert not finding.verdicts.exists()


def test_a_later_suggestion_does_not_change_what_was_accepted(project, make_finding, rater):
    finding = make_finding(replacement='"24"')
    submission.submit_verdict(finding, rater, "accept")
    project.findings.update(replacement='"2"')
    assert fixes.list_effective_changes(project)[0].added == '"24"'


def test_answering_again_supersedes_and_a_repeated_request_does_not(project, make_finding, rater):
    finding = make_finding()
    first = submission.submit_verdict(finding, rater, "accept", idempotency_key="one")
    second = submission.submit_verdict(finding, rater, "reject", idempotency_key="two")
    assert submission.submit_verdict(finding, rater, "accept", idempotency_key="one") == first
    assert (finding.status, finding.verdicts.count()) == ("rejected", 2)
    assert submission.list_recent_verdicts(project, rater) == [second]


def test_nobody_undoes_another_persons_verdict(make_finding, rater, curator):
    with pytest.raises(InputError, match="your own"):
        submission.undo_verdict(submission.submit_verdict(make_finding(), rater, "accept"), curator)


def test_a_rater_sees_others_answers_only_after_their_own(project, make_finding, member, curator):
    projects.configure_project(project, raters_per_finding=2)
    finding, first, second = make_finding(), member("first"), member("second")
    submission.submit_verdict(finding, first, "accept", comment="Nobody is\0 that old")

    def count_visible(user):
        return tuple(
            filter_visible(finding, user).count()
            for filter_visible in (
                submission.filter_visible_verdicts,
                submission.filter_visible_comments,
            )
        )

    assert (count_visible(second), count_visible(curator)) == ((0, 0), (1, 1))
    submission.submit_verdict(finding, second, "accept")
    assert count_visible(second) == (2, 1)


def test_an_undo_restores_the_answer_that_the_verdict_replaced(make_finding, rater):
    finding = make_finding()
    first = submission.submit_verdict(finding, rater, "accept", replacement='"24"')
    submission.undo_verdict(submission.submit_verdict(finding, rater, "reject"), rater)
    assert (finding.status, finding.deciding_verdict_id) == ("accepted", first.pk)
    assert not finding.reservations.exists()
    submission.undo_verdict(first, rater)
    assert (finding.status, finding.reservations.count()) == ("open", 1)


def test_an_undo_hides_the_comment_of_its_verdict_and_no_other(make_finding, rater, curator):
    finding = make_finding()
    submission.add_comment(finding, rater, "Separate")
    verdict = submission.submit_verdict(finding, rater, "accept", comment="Mistaken")
    assert submission.filter_visible_comments(finding, curator).count() == 2
    submission.undo_verdict(verdict, rater)
    assert submission.filter_visible_comments(finding, curator).get().text == "Separate"


def test_an_undone_report_leaves_no_finding(load, rater, member):
    project = load(':ann :age "24" .', run=False)
    fact = ("<http://example.org/ann>", "<http://example.org/age>", '"24"')
    finding = queries.report_finding(project, rater, *fact)
    submission.undo_verdict(finding.verdicts.get(), rater)
    assert list_findings(project) == []
    for user in (rater, member("other")):
        assert queue.reserve_next_finding(project, user) is None
    assert queries.report_finding(project, rater, *fact).is_current


def test_a_curators_cant_tell_does_not_withdraw_their_ruling(make_finding, curator):
    finding = make_finding()
    submission.submit_verdict(finding, curator, "reject", overrule=True)
    with pytest.raises(InputError, match="the ruling stands"):
        submission.submit_verdict(finding, curator, "unsure", overrule=True)
    finding.refresh_from_db()
    assert finding.status == "rejected"


def test_a_report_does_not_apply_a_suggestion_that_its_author_never_saw(make_finding, rater):
    finding = make_finding(replacement='"24"')
    assert submission.submit_verdict(finding, rater, "accept", is_report=True).change == (
        None,
        None,
    )
