"""Measure each snapshot's quality, and store the results for the trend."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from django.conf import settings
from django.contrib.auth.models import User
from django.db import transaction
from django.utils import timezone

from curation.models import Assessment, Job, Project, Snapshot
from curation.models.accounts import compute_digest
from curation.services.common import storage
from curation.services.common.sanitization import sanitize_for_database
from curation.services.jobs import lifecycle
from curation.services.rules import constraints
from curation.services.runs import scheduling
from detectors.errors import InputError
from detectors.graph.store import ProgressCallback, ignore_progress
from detectors.quality.definitions import METRICS
from detectors.quality.report import Measure, QualityReport
from detectors.rules import Constraint

# The number of snapshots in a trend.
TREND_SNAPSHOT_COUNT = 30
# The number of latest snapshots that are measured against the current rules.
REASSESSED_SNAPSHOT_COUNT = 5


def list_assessments(
    project: Project, limit: int | None = TREND_SNAPSHOT_COUNT
) -> list[Assessment]:
    """List the latest `limit` assessments, oldest first, including those of pruned snapshots."""
    assessments = Assessment.objects.filter(snapshot__project=project).select_related("snapshot")
    return list(assessments.defer("findings").order_by("-snapshot__number")[:limit])[::-1]


def build_report(assessment: Assessment) -> QualityReport:
    metrics = {key: Measure.from_dict(assessment.metrics[key]) for key in METRICS}
    return QualityReport(assessment.snapshot.triple_count, metrics)


def record_assessment(
    snapshot: Snapshot, progress: ProgressCallback = ignore_progress
) -> Assessment:
    """Measure `snapshot` without the network. Only its conformance can change once it is measured.

    The latest assessments before it are measured against the same rules, so that they are
    comparable.
    """
    if not Assessment.objects.filter(snapshot=snapshot).exists():
        Assessment.objects.get_or_create(
            snapshot=snapshot, defaults=_compute_initial_fields(snapshot, progress)
        )
    progress("Checking the rules", None)
    rules = _load_rules(snapshot.project)
    earlier_snapshots = snapshot.project.snapshots.filter(number__lt=snapshot.number, pruned=False)
    for earlier_snapshot in earlier_snapshots.filter(assessment__isnull=False)[
        : REASSESSED_SNAPSHOT_COUNT - 1
    ]:
        _update_conformance(earlier_snapshot, rules)
    return _update_conformance(snapshot, rules)


class _ProjectRules(NamedTuple):
    """All that conformance is measured against. `digest` differs if the rules do."""

    constraints: list[Constraint]
    shapes_text: str
    digest: str


def _load_rules(project: Project) -> _ProjectRules:
    from detectors.shacl.shapes_graph import ShapesGraph, merge_graphs

    enforced = constraints.list_enforced_constraints(project)
    texts = [bytes(file.content).decode() for file in project.shapes_files.all()]
    shapes_text = merge_graphs(map(ShapesGraph.from_text, texts)).to_ntriples() if texts else ""
    parts = sorted(f"{constraint.rule.id} {constraint.exceptions}" for constraint in enforced)
    return _ProjectRules(enforced, shapes_text, compute_digest("\n".join([*parts, *texts])))


def _update_conformance(snapshot: Snapshot, rules: _ProjectRules) -> Assessment:
    from detectors.quality.exact import measure_conformance

    if Assessment.objects.filter(snapshot=snapshot, rules_digest=rules.digest).exists():
        return _update_measures(snapshot)
    try:
        graph = storage.open_graph(snapshot)
        conformance = measure_conformance(graph, rules.constraints, rules.shapes_text)
    except InputError as error:
        return _update_measures(snapshot, "", conformance=Measure.create_unmeasured(str(error)))
    return _update_measures(snapshot, rules.digest, conformance=conformance)


def build_comparable_reports(assessments: Sequence[Assessment]) -> dict[int, QualityReport]:
    """Return the reports by snapshot number. Conformance under other rules than those of the last
    of `assessments` counts as not measured."""
    *earlier, latest = assessments
    reports = {assessment.snapshot.number: build_report(assessment) for assessment in assessments}
    for assessment in earlier:
        if not latest.rules_digest or assessment.rules_digest != latest.rules_digest:
            unmeasured = Measure.create_unmeasured("It was measured under other rules.")
            reports[assessment.snapshot.number].metrics["conformance"] = unmeasured
    return reports


def _compute_initial_fields(snapshot: Snapshot, progress: ProgressCallback) -> dict[str, Any]:
    from detectors.quality import dead_links
    from detectors.quality.assessment import assess
    from detectors.quality.profile import compute_profile

    graph = storage.open_graph(snapshot)
    previous_assessment = Assessment.objects.filter(snapshot=snapshot.previous).first()
    dead_iris = (
        [finding["object"] for finding in previous_assessment.findings]
        if previous_assessment
        else []
    )
    return {
        "metrics": sanitize_for_database(assess(graph, progress=progress).to_dict()["metrics"]),
        "profile": sanitize_for_database(compute_profile(graph)),
        "findings": sanitize_for_database(dead_links.build_dead_link_reasons(graph, dead_iris))
        if dead_iris
        else [],
    }


@transaction.atomic
def _update_measures(
    snapshot: Snapshot, rules_digest: str | None = None, **measures: Measure
) -> Assessment:
    # The lock keeps a run and a concurrent dereferencing job from overwriting each other.
    assessment = Assessment.objects.select_for_update().get(snapshot=snapshot)
    assessment.metrics |= sanitize_for_database(
        {key: measure.to_dict() for key, measure in measures.items()}
    )
    assessment.created_at = timezone.now()
    if rules_digest is not None:
        assessment.rules_digest = rules_digest
    assessment.save(update_fields=["metrics", "created_at", "rules_digest"])
    return assessment


def start_assessment(
    project: Project, user: User | None = None, *, dereference: bool = False
) -> Job:
    """Enqueue an assessment of `project`, or return the equivalent one that is unfinished."""
    storage.get_project_graph(project)
    active_jobs = lifecycle.get_active_jobs(project).filter(
        kind=Job.Kind.ASSESS, arguments__dereference=dereference
    )
    return active_jobs.first() or lifecycle.start_job(
        project, Job.Kind.ASSESS, Job.Name.REASSESS_PROJECT, user=user, dereference=dereference
    )


def reassess_project(job: Job, progress: ProgressCallback) -> None:
    snapshots = list(job.project.snapshots.filter(pruned=False)[:REASSESSED_SNAPSHOT_COUNT])
    for snapshot in reversed(snapshots):
        record_assessment(snapshot, progress)
    if job.arguments["dereference"]:
        _dereference_iris(job, snapshots[0], progress)


def _dereference_iris(job: Job, snapshot: Snapshot, progress: ProgressCallback) -> None:
    from detectors.quality import dead_links
    from detectors.quality.assessment import dereference_graph
    from detectors.quality.dereference_client import Dereferencing

    graph = storage.open_graph(snapshot)
    dereferencing = Dereferencing(
        allow_private=settings.ALLOW_PRIVATE_ADDRESSES, cache=job.project.directory / "lookups.json"
    )
    measure, dead_iris = dereference_graph(graph, dereferencing, progress)
    findings = sanitize_for_database(dead_links.build_dead_link_reasons(graph, dead_iris))
    with transaction.atomic():
        lifecycle.confirm_current_attempt(job)
        assessment = _update_measures(snapshot, dereferenceability=measure)
        # Without a network the value is None, and the earlier dead links are kept.
        if measure.value is not None and findings != assessment.findings:
            assessment.findings = findings
            assessment.save(update_fields=["findings"])
            scheduling.start_run(job.project, job.created_by)
