"""Writes the cleaned graph as the next snapshot, and prunes old snapshots."""

import shutil

from django.contrib.auth.models import User
from django.db import transaction

from curation.models import Job, Project, Snapshot
from curation.services.common import decisions, storage
from curation.services.jobs import lifecycle
from curation.services.runs import scheduling
from curation.services.snapshots import fixes
from detectors.errors import InputError
from detectors.graph.store import ProgressCallback


def start_apply(project: Project, user: User | None) -> Job:
    """Queue the job that makes the cleaned graph of `project` its next snapshot."""
    if project.snapshot is None or not decisions.build_cleaned_graph(project).pending_edits:
        raise InputError("There are no fixes to apply. The current snapshot needs none of them.")
    return lifecycle.start_job(project, Job.Kind.APPLY, Job.Name.APPLY_FIXES, user=user)


def apply(job: Job, progress: ProgressCallback) -> None:
    from detectors.fixes.application import write_cleaned_snapshot

    project = job.project
    project.refresh_from_db()
    initial_snapshot_id = project.snapshot_id
    cleaned = decisions.build_cleaned_graph(project)
    # After an attempt that published its snapshot, nothing is pending.
    if not cleaned.pending_edits:
        return
    changes = fixes.list_pending_changes(cleaned)
    description = _describe_changes(len(changes), len(fixes.list_inverse_changes(project, cleaned)))
    directory = storage.create_snapshot_path(project)
    try:
        write_cleaned_snapshot(cleaned, directory, progress)
        with transaction.atomic():
            lifecycle.confirm_current_attempt(job)
            # Otherwise the old data with its fixes would replace an import that ended meanwhile.
            if project.lock_row().snapshot_id != initial_snapshot_id:
                raise InputError("The data changed meanwhile. Apply the fixes again.")
            snapshot = storage.register_snapshot(
                project, directory, origin=Snapshot.Origin.FIXES, description=description
            )
            fixes.record_applied_fixes(snapshot, changes)
            scheduling.start_run(project, job.created_by)
    except Exception:
        shutil.rmtree(directory, ignore_errors=True)
        raise


def _describe_changes(applied_count: int, reverted_count: int) -> str:
    counts = {"applied": applied_count, "taken back": reverted_count}
    parts = [f"{n:,} {'fix' if n == 1 else 'fixes'} {verb}" for verb, n in counts.items() if n]
    return ", ".join(parts) or "Fixes applied again"


def prune_snapshot(snapshot: Snapshot) -> None:
    """Delete the files of `snapshot` and of its runs. Its row, findings and verdicts stay."""
    with transaction.atomic():
        project = snapshot.project.lock_row()
        if project.snapshot_id == snapshot.pk:
            raise InputError("The current snapshot cannot be pruned.")
        if project.run and project.run.snapshot_id == snapshot.pk:
            raise InputError("The findings still come from this snapshot. Run the newer one first.")
        if lifecycle.get_active_jobs(project).exists():
            raise InputError("A job may be reading this snapshot. Prune it when that has ended.")
        snapshot.pruned = True
        snapshot.save(update_fields=["pruned"])
    runs = snapshot.runs.exclude(directory_name="")
    for directory in (snapshot.directory, *(run.directory for run in runs)):
        shutil.rmtree(directory, ignore_errors=True)
