"""The jobs of a run: run each detector, then rank and publish the findings."""

import shutil
import uuid
from typing import Any

import pandas as pd
from django.db import transaction
from django.utils import timezone

from curation.models import Assessment, Job, Project, ProjectRule, Run
from curation.services.common import storage
from curation.services.common.sanitization import sanitize_for_database
from curation.services.findings import counts, index, labels, snapshot_changes, synchronization
from curation.services.jobs import lifecycle
from curation.services.rules import constraints, shacl_import
from curation.services.tasks import quality
from curation.services.verdicts import status
from detectors import registry
from detectors.base import DECISION_THRESHOLD
from detectors.graph.store import Graph, ProgressCallback
from detectors.pipeline import runner
from detectors.pipeline.results import Results
from detectors.pipeline.tasks import DetectionTask


def run_detector(job: Job, progress: ProgressCallback) -> None:
    graph = storage.open_graph(Run.objects.get(job=job.parent).snapshot)
    [detector] = registry.select_detectors([job.arguments["detector"]])
    task = DetectionTask(detector, job.arguments["block"], job.arguments["blocks"])
    runner.run_task(
        graph, task, labels.list_labels(job.project), _build_options(job.project), progress
    )


def assess_snapshot(job: Job, progress: ProgressCallback) -> None:
    quality.record_assessment(Run.objects.get(job=job.parent).snapshot, progress)


def rank_findings(job: Job, progress: ProgressCallback) -> None:
    project, run = job.project, job.run
    graph = storage.open_graph(run.snapshot)
    progress("Reading the verdicts", None)
    status.recompute_contested_statuses(project)
    run.label_cutoff_at, run.directory_name = timezone.now(), f"{run.number}-{uuid.uuid4().hex}"
    run.directory.parent.mkdir(parents=True, exist_ok=True)
    failures = _get_detector_failures(job)
    detector_names = tuple(
        detector.name for detector in registry.list_detectors() if detector.name not in failures
    )
    run_constraints = constraints.list_run_constraints(project)
    retired_rule_ids = project.rules.filter(state=ProjectRule.State.RETIRED).values_list(
        "key", flat=True
    )
    shapes = shacl_import.enforce_project_shapes(project, graph)
    results = runner.run_pipeline(
        graph,
        run.directory,
        labels=labels.list_labels(project),
        constraints=run_constraints,
        retired_rule_ids=tuple(retired_rule_ids),
        only=detector_names,
        options=_build_options(project),
        external_reasons={"shapes": shapes.reasons, "quality": _collect_dead_links(run)},
        external_notes=shapes.notes,
        external_failures=shapes.failures,
        progress=progress,
    )
    progress("Filling the queue", None)
    failures |= results.summary.get("failures", {})
    run.summary = sanitize_for_database(results.summary | {"failures": failures})
    _publish_run(run, graph, results)
    # An automatic run skips this, since raters may be waiting for the next rerank.
    if not run.automatic:
        quality.record_assessment(run.snapshot, progress)


def _build_options(project: Project) -> dict[str, Any]:
    return {
        "eps": project.eps,
        "min_points": project.min_points,
        "category_properties": tuple(project.category_properties) or None,
        **project.view_options,
    }


def _get_detector_failures(job: Job) -> dict[str, str]:
    """Return the errors of the failed children of `job`, whose detectors must not run again."""
    failed_jobs = job.children.filter(kind=Job.Kind.EXAMINE, status=Job.Status.FAILED)
    return {child.arguments["detector"]: child.error for child in failed_jobs}


def _collect_dead_links(run: Run) -> pd.DataFrame:
    assessments = Assessment.objects.filter(snapshot=run.snapshot)
    frames = [pd.DataFrame(row.findings) for row in assessments if row.findings]
    return pd.concat(frames or [pd.DataFrame()], ignore_index=True)


def _publish_run(run: Run, graph: Graph, results: Results) -> None:
    project = run.project
    run.finding_count, run.open_count, run.suggestion_count = results.count_likely(
        DECISION_THRESHOLD
    )
    lifecycle.confirm_current_attempt(run.job)
    # With several workers, a later run may have finished first.
    outdated_project = Project.objects.filter(pk=project.pk).exclude(run__number__gt=run.number)
    if outdated_project.exists():
        synchronization.synchronize_findings(project, graph, results)
        index.build_index(run)
    with transaction.atomic():
        lifecycle.confirm_current_attempt(run.job)
        run.save()
        outdated_project.update(run=run)
    project.refresh_from_db()
    counts.update_proposed_rule_counts(project)
    if changes := snapshot_changes.compare_with_previous(run):
        run.snapshot.changes = changes
        run.snapshot.save(update_fields=["changes"])
    _remove_old_results(project)


def _remove_old_results(project: Project) -> None:
    """Keep the last two runs of the snapshot: a request in progress may still read the older."""
    published_runs = project.runs.filter(snapshot=project.snapshot).exclude(directory_name="")
    retained_numbers = list(published_runs.values_list("number", flat=True)[:2])
    active_numbers = project.runs.filter(job__status__in=Job.UNFINISHED).values_list(
        "number", flat=True
    )
    expired_runs = project.runs.filter(snapshot=project.snapshot).exclude(
        number__in=[*retained_numbers, *active_numbers]
    )
    expired_numbers = {str(number) for number in expired_runs.values_list("number", flat=True)}
    for directory in (project.directory / "runs").iterdir():
        if directory.name.partition("-")[0] in expired_numbers:
            shutil.rmtree(directory, ignore_errors=True)
