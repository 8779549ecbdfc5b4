"""Schedule runs: for a new snapshot, a job per detector and partition, then one that ranks."""

from datetime import timedelta

from django.contrib.auth.models import User
from django.db import transaction
from django.utils import timezone

from curation.models import Job, Project, Run, Snapshot
from curation.services.common import storage
from curation.services.jobs import lifecycle
from detectors.errors import InputError
from detectors.graph.store import ProgressCallback, ignore_progress
from detectors.registry import list_detectors

# The query strategy adapts to each verdict. After this many outcomes, retraining is worthwhile.
OUTCOMES_PER_RERANK = 25
# A longer rerank noticeably slows down raters on the same machine.
SLOW_RUN_DURATION = timedelta(seconds=10)


def start_run(project: Project, user: User | None = None, *, automatic: bool = False) -> Run:
    """Enqueue a run of `project`, or return the one that is already queued for its snapshot."""
    run, is_new = _get_or_create_queued_run(project, user, automatic)
    if is_new:
        lifecycle.dispatch_job(run.job)
    return run


def run_synchronously(project: Project, progress: ProgressCallback = ignore_progress) -> Run:
    run, _ = _get_or_create_queued_run(project, None, automatic=False)
    if lifecycle.run_to_completion(run.job, progress).status == Job.Status.FAILED:
        raise InputError(f"The run failed. {run.job.error}")
    project.refresh_from_db()
    run.refresh_from_db()
    return run


def rerank_if_due(project: Project, min_outcome_count: int = OUTCOMES_PER_RERANK) -> None:
    """Start an automatic run if `min_outcome_count` findings were settled since the last one."""
    if project.run is None:
        return
    settled = project.findings.filter(settled_at__gte=project.run.label_cutoff_at)
    if not settled[min_outcome_count - 1 :].exists():
        return
    latest_run = project.runs.select_related("job").earliest("-number")
    # Count from the latest run, or a failed run would be repeated after every verdict.
    newly_settled = settled.filter(
        settled_at__gte=latest_run.job.started_at or latest_run.created_at
    )
    if (
        latest_run.job.is_finished
        and newly_settled[min_outcome_count - 1 :].exists()
        and (min_outcome_count == 1 or _is_cooldown_elapsed(latest_run))
    ):
        start_run(project, automatic=True)


def _is_cooldown_elapsed(run: Run) -> bool:
    """Return whether `run` was fast, or finished long enough ago for another slow run to start."""
    job = run.job
    if not (job.started_at and job.finished_at) or run.number == 1:
        return True
    duration = job.finished_at - job.started_at
    return duration < SLOW_RUN_DURATION or timezone.now() - job.finished_at > 4 * duration


def _get_or_create_queued_run(
    project: Project, user: User | None, automatic: bool
) -> tuple[Run, bool]:
    with transaction.atomic():
        # The lock makes two concurrent requests create one run.
        snapshot = project.lock_row().snapshot
        if snapshot is None:
            raise InputError(f"{project.name} has no data yet. Import a graph first.")
        if queued_run := snapshot.runs.filter(job__status=Job.Status.QUEUED).first():
            return queued_run, False
        job = lifecycle.create_job(project, Job.Kind.RUN, Job.Name.RANK_FINDINGS, user=user)
        if not snapshot.runs.filter(job__status=Job.Status.DONE).exists():
            _create_child_jobs(job, snapshot)
        latest_run = project.runs.first()
        number = latest_run.number + 1 if latest_run else 1
        run = project.runs.create(snapshot=snapshot, job=job, number=number, automatic=automatic)
        return run, True


def _create_child_jobs(job: Job, snapshot: Snapshot) -> None:
    from detectors.pipeline.tasks import plan_tasks

    for task in plan_tasks(storage.open_graph(snapshot), list_detectors()):
        lifecycle.create_job(
            job.project,
            Job.Kind.EXAMINE,
            Job.Name.RUN_DETECTOR,
            parent=job,
            detector=task.detector.name,
            block=task.partition_index,
            blocks=task.partition_count,
        )
    lifecycle.create_job(job.project, Job.Kind.ASSESS, Job.Name.ASSESS_SNAPSHOT, parent=job)
