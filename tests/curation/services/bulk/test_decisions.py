import pytest

from curation.services import statistics
from curation.services.bulk import decisions, preview
from curation.services.findings import labels
from curation.services.snapshots import fixes
from curation.services.verdicts import submission
from detectors.errors import InputError
from tests.curation.services.bulk.groups import DATES, GROUP_SIZE, list_group_keys

pytestmark = pytest.mark.usefixtures("plain_detector")


def test_one_decision_settles_a_group_and_its_undo_takes_all_back(dates_project, curator, admin):
    [summary] = decisions.summarize_groups(dates_project, by="predicate")
    group_preview = preview.build_preview(dates_project, DATES)
    assert (summary.open, group_preview.effects, len(group_preview.get_sample())) == (
        GROUP_SIZE,
        {"replace": GROUP_SIZE},
        10,
    )
    dates_project.findings.filter(key__in=list_group_keys(dates_project)[5:]).delete()
    decision = preview.decide_preview(
        dates_project, curator, group_preview, "accept", seen=group_preview.digest
    )
    assert [change.added[5:11] for change in fixes.list_effective_changes(dates_project)] == [
        "-12-31"
    ] * GROUP_SIZE
    assert all(label.weight < 0.45 for label in labels.list_labels(dates_project))
    assert statistics.get_run_statistics(dates_project)[0].per_verdict == GROUP_SIZE
    assert list_group_keys(dates_project) == []
    decisions.undo_decision(decision, admin)
    assert (fixes.list_effective_changes(dates_project), len(list_group_keys(dates_project))) == (
        [],
        GROUP_SIZE,
    )
    with pytest.raises(InputError, match="already undone"):
        decisions.undo_decision(decision, admin)


def test_a_group_decision_leaves_settled_findings_alone(project, make_finding, rater, curator):
    rejected, other = make_finding(), make_finding()
    submission.submit_verdict(rejected, rater, "reject")
    decision = decisions.decide_findings(
        project, curator, [rejected.key, other.key], "accept", title=""
    )
    assert (decision.size, list(fixes.filter_awaiting_replacement(project))) == (1, [other])
    assert labels.list_labels(project)[1].weight == 1, "a group of one had a look of its own"
    submission.submit_verdict(other, rater, "accept", replacement='"42"')
    assert [change.added for change in fixes.list_effective_changes(project)] == ['"42"']
