import pytest

from curation.services.bulk.selection import FindingSelection
from curation.services.verdicts import submission
from tests.curation.services.bulk.groups import BORN, GROUP_SIZE, list_group_keys

pytestmark = pytest.mark.usefixtures("plain_detector")


def test_a_group_is_narrowed_and_leaves_disputes_out(dates_project, member):
    assert len(list_group_keys(dates_project, FindingSelection(matching="^191"))) == 10
    assert list_group_keys(dates_project, FindingSelection(predicate=BORN, corrected=False)) == []
    assert list_group_keys(dates_project, FindingSelection(predicate=BORN, min_score=1)) == []
    disputed = dates_project.findings.filter(object__contains="-31-12").first()
    assert list_group_keys(dates_project, FindingSelection(like=disputed.key)) == list_group_keys(
        dates_project
    )
    for name in ("first", "second"):
        submission.submit_verdict(disputed, member(name), "unsure")
    assert len(list_group_keys(dates_project)) == GROUP_SIZE - 1
    assert disputed.key not in list_group_keys(dates_project)
