from dataclasses import replace

import pytest

from curation.services import projects, statistics
from curation.services.findings import counts, queries
from curation.services.jobs import lifecycle
from curation.services.review import queue
from curation.services.rules import shacl_import
from curation.services.runs import scheduling
from curation.services.verdicts import submission
from detectors import registry
from detectors.errors import InputError
from tests.curation.finding_lists import get_only_finding, list_findings

pytestmark = pytest.mark.usefixtures("plain_detector")

SHAPES = b"""
@prefix sh: <http://www.w3.org/ns/shacl#> . @prefix : <http://example.org/> .
:Shape sh:targetNode :person7; sh:property [ sh:path :email; sh:minCount 1 ] .
"""


def test_a_run_needs_data(project):
    with pytest.raises(InputError, match="no data yet"):
        scheduling.start_run(project)


def test_only_a_snapshots_first_run_has_a_job_for_each_detector(reviewed):
    assert reviewed.run.job.children.filter(kind="examine").count() == len(
        registry.BUILT_IN_DETECTORS
    )
    queued_run = scheduling.start_run(reviewed)
    assert (queued_run.status, queued_run.job.children.count()) == ("queued", 0)
    assert scheduling.start_run(reviewed) == queued_run


def test_a_cancelled_run_leaves_the_last_one_in_place(reviewed, work):
    run = scheduling.start_run(reviewed)
    lifecycle.cancel_job(run.job)
    work()
    assert (run.status, reviewed.run.number) == ("failed", 1)


def test_a_failed_detector_is_named_and_the_others_findings_stay(load, people, monkeypatch):
    working_detector = registry.BUILT_IN_DETECTORS[0]
    failing_detector = replace(working_detector, name="broken", run=lambda graph, context: 1 / 0)
    monkeypatch.setattr(registry, "BUILT_IN_DETECTORS", (failing_detector, working_detector))
    project = load(people)
    assert list(project.run.summary["failures"]) == ["broken"]
    assert project.run.open_count == 4


def test_a_finding_that_is_gone_keeps_its_row_only_if_someone_touched_it(
    reviewed, load, people, rater
):
    reserved_finding = queue.reserve_next_finding(
        reviewed, rater, predicate="<http://example.org/phone>"
    )
    untouched = get_only_finding(reviewed, text="240")
    project = load("\n".join(people.replace("240", "24").splitlines()[:60]))
    assert not project.findings.filter(pk=untouched.pk).exists()
    assert counts.count_likely_open(project) == 0
    assert submission.submit_verdict(
        queries.get_finding(project, reserved_finding.key), rater, "accept"
    ).finding.settled


def test_violations_of_other_peoples_shapes_join_the_queue(reviewed):
    shapes_file = shacl_import.add_shapes_file(reviewed, "shapes.ttl", SHAPES)
    scheduling.run_synchronously(reviewed)
    finding = get_only_finding(reviewed, detector="shapes")
    assert (finding.kind, finding.subject) == ("missing", "<http://example.org/person7>")
    shacl_import.remove_shapes_file(shapes_file)
    scheduling.run_synchronously(reviewed)
    assert not list_findings(reviewed, detector="shapes")
    assert len(list((reviewed.directory / "runs").iterdir())) == 2


def test_the_overview_counts_precision_and_errors_per_verdict(reviewed, rater):
    likely = list_findings(reviewed, min_score=0.5)
    for finding, answer in zip(likely, ["accept", "accept", "reject"], strict=False):
        submission.submit_verdict(finding, rater, answer)
    totals, [run] = (
        statistics.get_project_statistics(reviewed),
        statistics.get_run_statistics(reviewed),
    )
    assert (totals.open, totals.accepted, totals.rejected, totals.verdicts) == (1, 2, 1, 3)
    assert (run.found, run.per_verdict) == (4, 2 / 3)
    assert {row.name: row.precision for row in statistics.get_detector_statistics(reviewed)}[
        "outliers"
    ] == 2 / 3


def test_text_that_databases_refuse_does_not_stop_a_run(load, people):
    project = load(people.replace("Person 0", r"Old\u0000 Tom"))
    assert get_only_finding(project, text="OLD tom", min_score=0.5).object.startswith('"240"')


def test_a_reported_fault_waits_for_its_second_rater_while_the_fact_stands(
    reviewed, load, people, rater, member
):
    projects.configure_project(reviewed, raters_per_finding=2)
    fact = ("<http://example.org/person9>", "<http://example.org/phone>", '"555-0109"')
    reported, second = queries.report_finding(reviewed, rater, *fact), member("second")
    scheduling.run_synchronously(reviewed)
    assert queue.reserve_next_finding(reviewed, second) == reported
    project = load(people.replace("555-0109", "555-9999"))
    second.reservations.all().delete()
    assert queue.reserve_next_finding(project, second) != reported
