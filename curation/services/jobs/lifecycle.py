"""Background jobs: enqueued after commit, claimed once, and retried when their worker dies."""

import logging
import time
from collections.abc import Callable
from datetime import timedelta
from functools import partial
from typing import Any

import duckdb
from django.conf import settings
from django.contrib.auth.models import User
from django.db import InterfaceError, OperationalError, connection, transaction
from django.db.models import Exists, F, OuterRef, Q, QuerySet
from django.db.models.functions import Coalesce
from django.tasks import task
from django.utils import timezone
from django.utils.module_loading import import_string
from django_tasks_db.models import DBTaskResult

from curation.models import Job, Project
from curation.services.common.sanitization import sanitize_for_database
from curation.services.jobs.heartbeat import Heartbeat, JobAborted, filter_current_attempt
from detectors.errors import InputError, translate_interrupt
from detectors.graph.store import ProgressCallback, ignore_progress

logger = logging.getLogger(__name__)

# A job function must be idempotent, because it is called again after a crash.
JobFunction = Callable[[Job, ProgressCallback], object]

# A job that has crashed this many workers would crash the next one too.
MAX_ATTEMPT_COUNT = 3
POLL_INTERVAL_SECONDS = 0.2
TASK_RESULT_TTL = timedelta(days=1)


def create_job(
    project: Project,
    kind: Job.Kind,
    name: Job.Name,
    *,
    user: User | None = None,
    parent: Job | None = None,
    **arguments: Any,
) -> Job:
    """Store a job that runs the function registered as `name`, without enqueuing it."""
    return project.jobs.create(
        kind=kind, name=name, arguments=arguments, parent=parent, created_by=user
    )


def start_job(
    project: Project, kind: Job.Kind, name: Job.Name, *, user: User | None = None, **arguments: Any
) -> Job:
    job = create_job(project, kind, name, user=user, **arguments)
    dispatch_job(job)
    return job


def dispatch_job(job: Job) -> None:
    """Enqueue `job`, or its children if it has any, when the current transaction commits."""
    for ready_job in _filter_ready_jobs().filter(Q(pk=job.pk) | Q(parent=job)):
        transaction.on_commit(partial(_enqueue_job, ready_job))


def get_active_jobs(project: Project) -> QuerySet[Job]:
    return project.jobs.filter(parent=None, status__in=Job.UNFINISHED)


def cancel_job(job: Job) -> None:
    """Cancel `job`. If it is running, it stops at its next progress report, with no result."""
    Job.objects.filter(Q(pk=job.pk) | Q(parent=job), status__in=Job.UNFINISHED).update(
        status=Job.Status.FAILED, cancelled=True, error="Cancelled.", finished_at=timezone.now()
    )
    job.refresh_from_db()


def confirm_current_attempt(job: Job) -> None:
    """Raise JobAborted if `job` was cancelled or retried. Call it in the publishing transaction."""
    if not filter_current_attempt(job).update(heartbeat_at=timezone.now()):
        raise JobAborted


def run_to_completion(job: Job, progress: ProgressCallback = ignore_progress) -> Job:
    """Execute `job` in this process. Workers may execute some of its children."""
    try:
        while not job.is_finished:
            for job_id in [*job.children.order_by("id").values_list("pk", flat=True), job.pk]:
                _execute_job(job_id, progress)
            job.refresh_from_db()
            if not job.is_finished:
                time.sleep(POLL_INTERVAL_SECONDS)
                requeue_stale_jobs()
    except KeyboardInterrupt:
        cancel_job(job)
        raise
    return job


def requeue_stale_jobs() -> None:
    """Enqueue the jobs whose heartbeat timed out: their worker died, or their task was lost."""
    now = timezone.now()
    is_stale = Q(heartbeat_at__lt=now - settings.JOB_HEARTBEAT_TIMEOUT)
    stale_jobs = Job.objects.filter(is_stale, status=Job.Status.RUNNING)
    if stale_jobs.exists():
        stale_jobs.filter(attempts__gte=MAX_ATTEMPT_COUNT).update(
            status=Job.Status.FAILED,
            finished_at=now,
            error=f"The job missed its heartbeat timeout in {MAX_ATTEMPT_COUNT} attempts. "
            "Check the worker's memory.",
        )
        stale_jobs.update(status=Job.Status.QUEUED, stage="Retrying: its worker stopped responding")
    for job in _filter_ready_jobs().filter(is_stale):
        _enqueue_job(job)
    expired_results = DBTaskResult.objects.filter(enqueued_at__lt=now - TASK_RESULT_TTL)
    if expired_results.exists():
        expired_results.delete()


@task()
def execute_job_task(job_id: int) -> None:
    """Execute a job, and enqueue its parent if it was the last unfinished child.

    A task stores this function's import path. Moving the function loses no job, because
    `requeue_stale_jobs` replaces a task that failed to start.
    """
    job = _execute_job(job_id, ignore_progress)
    if job and job.parent:
        for parent in _filter_ready_jobs().filter(pk=job.parent.pk):
            _enqueue_job(parent)


def is_connection_error(error: Exception) -> bool:
    """Return whether `error` means that the PostgreSQL server is unreachable or restarting."""
    # SQLSTATE classes 08 and 57P. An error raised by the client has no SQLSTATE.
    sqlstate = getattr(error.__cause__, "sqlstate", None) or "08"
    return (
        isinstance(error, OperationalError | InterfaceError)
        and connection.vendor == "postgresql"
        and sqlstate.startswith(("08", "57P"))
    )


def _filter_ready_jobs() -> QuerySet[Job]:
    """Select the queued jobs without unfinished children, oldest first."""
    unfinished_children = Job.objects.filter(parent=OuterRef("pk"), status__in=Job.UNFINISHED)
    return Job.objects.filter(~Exists(unfinished_children), status=Job.Status.QUEUED).order_by("id")


def _enqueue_job(job: Job) -> None:
    """Enqueue a task for `job`. A duplicate is harmless, since one worker claims the row."""
    is_quick = job.kind == Job.Kind.RUN
    job_task = execute_job_task.using(queue_name="quick" if is_quick else "default")
    if is_quick and job_task.get_backend().supports_priority:
        job_task = job_task.using(priority=1)
    try:
        job_task.enqueue(job.pk)
    except Exception as error:
        # Each backend has its own exceptions. `requeue_stale_jobs` retries the queued job.
        logger.warning("Could not enqueue job %s: %s", job.pk, error)
    else:
        _filter_ready_jobs().filter(pk=job.pk).update(heartbeat_at=timezone.now())


def _claim_job(job_id: int) -> Job | None:
    now = timezone.now()
    # The update is conditional, so only one of two workers with the same task executes the job.
    queued_job = Job.objects.filter(pk=job_id, status=Job.Status.QUEUED)
    if not _filter_ready_jobs().filter(pk=job_id).exists() or not queued_job.update(
        status=Job.Status.RUNNING,
        attempts=F("attempts") + 1,
        heartbeat_at=now,
        started_at=Coalesce("started_at", now),
    ):
        return None
    Job.objects.filter(children=job_id, started_at=None).update(started_at=now)
    return Job.objects.select_related("project", "parent").get(pk=job_id)


def _execute_job(job_id: int, on_progress: ProgressCallback) -> Job | None:
    job = _claim_job(job_id)
    if job is None:
        return None
    try:
        with translate_interrupt(), Heartbeat(job, on_progress) as progress:
            import_string(settings.JOB_REGISTRY)[job.name](job, progress)
    except JobAborted:
        pass
    except KeyboardInterrupt, SystemExit:
        # A shutdown is not a failed attempt. The expired heartbeat requeues the job at once.
        filter_current_attempt(job).update(
            status=Job.Status.QUEUED,
            attempts=F("attempts") - 1,
            heartbeat_at=timezone.now() - settings.JOB_HEARTBEAT_TIMEOUT,
        )
        raise
    except Exception as error:
        if is_connection_error(error):
            # The job stays running until its heartbeat times out, and is then retried.
            raise
        _finish_job(job, Job.Status.FAILED, _format_error(job, error))
    else:
        _finish_job(job, Job.Status.DONE)
    return job


def _finish_job(job: Job, status: Job.Status, error: str = "") -> None:
    filter_current_attempt(job).update(
        status=status,
        error=sanitize_for_database(error),
        stage="",
        progress_fraction=None,
        finished_at=timezone.now(),
    )


def _format_error(job: Job, error: Exception) -> str:
    if isinstance(error, InputError):
        return str(error)
    if isinstance(error, OSError | duckdb.IOException | OperationalError):
        logger.error("Job %s could not read or write: %s", job.pk, error)
        return f"Reading or writing failed. Is the disk full? ({error})"
    if isinstance(error, MemoryError | duckdb.OutOfMemoryException):
        return "The job ran out of memory. Raise TRIPLESIFT_MEMORY, or use a larger machine."
    logger.exception("Job %s crashed", job.pk)
    return f"The job failed unexpectedly ({type(error).__name__}). See the worker's log."
