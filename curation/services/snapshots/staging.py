"""Staging directories, which contain the input of an import until a worker reads it."""

import shutil
import time
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from curation.models import Job, Project
from curation.services.jobs import lifecycle
from curation.services.jobs.heartbeat import JobAborted
from detectors.errors import InputError

# No job leaves its directory unmodified for this long.
ORPHAN_TTL_SECONDS = 2 * 24 * 3600


@contextmanager
def create_staging_directory(project: Project) -> Iterator[Path]:
    """Yield a new directory to fill. Pass its name as the job's `inbox` argument."""
    remove_orphaned_directories(project)
    directory = project.directory / "incoming" / uuid.uuid4().hex
    try:
        directory.mkdir(mode=0o700, parents=True)
        yield directory
    except OSError as error:
        shutil.rmtree(directory, ignore_errors=True)
        raise InputError(f"The server could not store the input: {error.strerror}.") from error


def get_staging_directory(job: Job) -> Path:
    return Path(job.project.directory, "incoming", job.arguments["inbox"])


@contextmanager
def open_import_attempt(job: Job) -> Iterator[Path | None]:
    """Yield the directory for the snapshot, or None if an earlier attempt has published it."""
    directory = get_staging_directory(job)
    is_published = job.project.snapshots.filter(directory_name__startswith=directory.name).exists()
    try:
        yield None if is_published else directory / f"{directory.name}-{job.attempts}"
    except JobAborted:
        # Unless it was cancelled, another worker has taken over and needs the input.
        remove_orphaned_directories(job.project)
        raise
    except Exception as error:
        # After a connection error the job is retried, and needs its input.
        if not lifecycle.is_connection_error(error):
            shutil.rmtree(directory, ignore_errors=True)
        raise
    shutil.rmtree(directory, ignore_errors=True)


def remove_orphaned_directories(project: Project) -> None:
    """Remove the directories of failed jobs, and downloads that are too old to resume."""
    for job in project.jobs.filter(kind=Job.Kind.IMPORT, status=Job.Status.FAILED, parent=None):
        shutil.rmtree(get_staging_directory(job), ignore_errors=True)
    referenced_names = {
        *project.snapshots.values_list("directory_name", flat=True),
        *project.runs.values_list("directory_name", flat=True),
        *(job.arguments.get("inbox") for job in lifecycle.get_active_jobs(project)),
    }
    for kind in ("incoming", "snapshots", "runs"):
        for directory in project.directory.glob(f"{kind}/*"):
            with suppress(FileNotFoundError):
                age_seconds = time.time() - directory.stat().st_mtime
                if directory.name not in referenced_names and age_seconds > ORPHAN_TTL_SECONDS:
                    shutil.rmtree(directory)
