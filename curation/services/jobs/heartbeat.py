"""The heartbeat of a running job."""

import logging
import threading
from contextlib import suppress

from django.db import DatabaseError, InterfaceError, connection
from django.db.models import QuerySet
from django.utils import timezone

from curation.models import Job
from curation.services.common.sanitization import sanitize_for_database
from detectors.graph.store import ProgressCallback

logger = logging.getLogger(__name__)

# Often enough for a progress bar.
HEARTBEAT_INTERVAL_SECONDS = 0.5


class JobAborted(BaseException):
    """The job was cancelled or reassigned. `except Exception` must not catch this."""


def filter_current_attempt(job: Job) -> QuerySet[Job]:
    """Select the row of `job`, unless it was cancelled or retried since this worker claimed it."""
    return Job.objects.filter(pk=job.pk, status=Job.Status.RUNNING, attempts=job.attempts)


class Heartbeat:
    """Store a job's progress from a thread, so that a long step does not cause a timeout."""

    def __init__(self, job: Job, on_progress: ProgressCallback) -> None:
        self._job, self._on_progress = job, on_progress
        self._latest_progress: tuple[str, float | None] = ("", None)
        self._is_aborted = False
        self._stop_event = threading.Event()
        self._thread = threading.Thread(target=self._send_until_stopped, daemon=True)

    def __enter__(self) -> ProgressCallback:
        # Inside a transaction, the thread's own connection could not see the job.
        if not connection.in_atomic_block:
            self._thread.start()
        return self._report_progress

    def __exit__(self, *exception: object) -> None:
        self._stop_event.set()
        if self._thread.is_alive():
            self._thread.join()

    def _report_progress(self, stage: str, fraction: float | None = None) -> None:
        if self._is_aborted:
            raise JobAborted
        self._latest_progress = stage, fraction
        self._on_progress(stage, fraction)

    def _send_until_stopped(self) -> None:
        while not self._stop_event.wait(HEARTBEAT_INTERVAL_SECONDS):
            try:
                self._send_heartbeat()
            except (DatabaseError, InterfaceError) as error:
                logger.warning("Job %s missed a heartbeat: %s", self._job.pk, error)
                with suppress(DatabaseError):
                    connection.close()
        connection.close()

    def _send_heartbeat(self) -> None:
        stage, fraction = self._latest_progress
        self._is_aborted = not filter_current_attempt(self._job).update(
            heartbeat_at=timezone.now(),
            stage=sanitize_for_database(stage),
            progress_fraction=fraction,
        )
        if self._job.parent_id and not self._is_aborted:
            siblings = Job.objects.filter(parent=self._job.parent_id)
            finished_count = siblings.exclude(status__in=Job.UNFINISHED).count()
            Job.objects.filter(pk=self._job.parent_id, status=Job.Status.QUEUED).update(
                stage=sanitize_for_database(stage),
                progress_fraction=(finished_count + (fraction or 0)) / (siblings.count() + 1),
            )
