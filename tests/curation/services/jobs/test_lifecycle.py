import errno
from datetime import timedelta
from importlib import import_module

import pytest
from django.utils import timezone
from django_tasks_db.models import DBTaskResult

from curation.models import Job
from curation.services.jobs import lifecycle
from curation.services.tasks.registry import JOB_FUNCTIONS
from detectors.errors import InputError


def rename_project(job, progress):
    lifecycle.confirm_current_attempt(job)
    job.project.name += "!"
    job.project.save()


def raise_error(job, progress):
    raise {
        "input": InputError("Line 3 is truncated."),
        "disk": OSError(errno.ENOSPC, "No space left on device"),
        "bug": KeyError("a secret"),
        "shutdown": SystemExit(),
    }[job.arguments["cause"]]


def cancel_and_rename(job, progress):
    lifecycle.cancel_job(Job.objects.get(pk=job.pk))
    rename_project(job, progress)


@pytest.fixture
def create_job(project, monkeypatch):
    def create(function, **arguments):
        monkeypatch.setitem(JOB_FUNCTIONS, function.__name__, function)
        return lifecycle.create_job(project, Job.Kind.IMPORT, function.__name__, **arguments)

    return create


def execute_job(job):
    lifecycle.execute_job_task.call(job.pk)
    job.refresh_from_db()
    job.project.refresh_from_db()
    return job


def test_every_job_name_has_a_function_including_those_of_migrated_jobs():
    migration = import_module("curation.migrations.0003_job_names")
    assert set(migration.NAMES_BY_PATH.values()) <= set(Job.Name) == set(JOB_FUNCTIONS)


def test_a_job_is_enqueued_only_after_the_commit(project, django_capture_on_commit_callbacks):
    with django_capture_on_commit_callbacks(execute=True):
        job = lifecycle.start_job(project, Job.Kind.APPLY, Job.Name.APPLY_FIXES)
        assert not DBTaskResult.objects.exists()
    assert DBTaskResult.objects.get().args_kwargs["args"] == [job.pk]


def test_a_job_enqueued_twice_is_executed_once(create_job):
    job = execute_job(execute_job(create_job(rename_project)))
    assert (job.status, job.project.name) == ("done", "Sample!")


@pytest.mark.parametrize(
    ("cause", "message"),
    [("input", "Line 3 is truncated."), ("disk", "disk full"), ("bug", "unexpectedly (KeyError)")],
)
def test_a_failure_stores_its_cause(create_job, cause, message):
    job = execute_job(create_job(raise_error, cause=cause))
    assert job.status == "failed"
    assert message in job.error
    assert "secret" not in job.error


def test_a_cancelled_job_publishes_nothing(create_job):
    job = execute_job(create_job(cancel_and_rename))
    assert (job.status, job.cancelled, job.project.name) == ("failed", True, "Sample")


def test_a_job_starts_after_its_children_even_if_they_fail(create_job):
    parent = create_job(rename_project)
    child = create_job(raise_error, parent=parent, cause="input")
    assert execute_job(parent).status == "queued"
    execute_job(child)
    parent.refresh_from_db()
    assert parent.state == "running"
    assert DBTaskResult.objects.get().args_kwargs["args"] == [parent.pk]
    assert execute_job(parent).status == "done"


def test_a_worker_shutdown_requeues_the_job(create_job):
    job = create_job(raise_error, cause="shutdown")
    with pytest.raises(SystemExit):
        execute_job(job)
    lifecycle.requeue_stale_jobs()
    job.refresh_from_db()
    assert (job.status, job.attempts, DBTaskResult.objects.count()) == ("queued", 0, 1)


@pytest.mark.parametrize(
    ("age_seconds", "attempts", "status"),
    [(1, 1, "running"), (3600, 1, "queued"), (3600, lifecycle.MAX_ATTEMPT_COUNT, "failed")],
)
def test_a_stale_job_is_retried_up_to_the_attempt_limit(create_job, age_seconds, attempts, status):
    job = create_job(rename_project)
    heartbeat_at = timezone.now() - timedelta(seconds=age_seconds)
    Job.objects.update(status="running", attempts=attempts, heartbeat_at=heartbeat_at)
    lifecycle.requeue_stale_jobs()
    job.refresh_from_db()
    assert (job.status, DBTaskResult.objects.exists()) == (status, status == "queued")
