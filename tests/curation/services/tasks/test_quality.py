import pytest

from curation.services.rules import lifecycle
from curation.services.tasks import quality
from detectors.errors import InputError
from detectors.rules import Count, SubjectsOf
from tests.publisher import publishing

PHONE = "<http://example.org/phone>"


@pytest.fixture
def server():
    with publishing() as started:
        yield started


def get_latest_report(project):
    return quality.build_report(quality.list_assessments(project)[-1])


def test_a_run_measures_its_snapshot(reviewed):
    [assessment] = quality.list_assessments(reviewed)
    assert get_latest_report(reviewed)["label_coverage"].value == 1
    assert assessment.profile["classes"][0]["members"] == 60


def test_a_reassessment_measures_earlier_snapshots_against_the_current_rules(load, curator, work):
    load(":ann :phone 1, 2 . :bob :phone 3 .", run=False)
    project = load(":ann :phone 1 . :bob :phone 3 .", run=False)
    lifecycle.create_approved_rule(project, curator, Count(SubjectsOf(PHONE), PHONE, maximum=1))
    assert quality.start_assessment(project) == quality.start_assessment(project)
    work()
    reports = map(quality.build_report, quality.list_assessments(project))
    assert [report["conformance"].value for report in reports] == [0.5, 1]


def test_a_project_without_data_cannot_be_measured(project):
    with pytest.raises(InputError, match="no data yet"):
        quality.start_assessment(project)


def test_dead_links_join_the_queue_and_outlast_a_new_snapshot(load, work, settings, server):
    settings.ALLOW_PRIVATE_ADDRESSES = True
    url = server.url
    turtle = f"<{url}/data/people#ann> :page <{url}/404/ann> ."
    project = load(turtle, run=False)
    quality.start_assessment(project, dereference=True)
    work()
    assert get_latest_report(project)["dereferenceability"].value == 0.5
    assert "is gone" in project.findings.get(object=f"<{url}/404/ann>").message
    assert quality.record_assessment(load(turtle, run=False).snapshot).findings


def test_private_addresses_require_the_setting(load, work, settings, server):
    settings.ALLOW_PRIVATE_ADDRESSES = False
    project = load(f"<{server.url}/id/ann> :age 3 .", run=False)
    quality.start_assessment(project, dereference=True)
    work()
    assert get_latest_report(project)["dereferenceability"].value is None
    assert not server.asked
