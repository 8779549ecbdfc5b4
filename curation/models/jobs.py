from enum import StrEnum

from django.contrib.auth.models import User
from django.db import models
from django.utils import timezone

from curation.models.projects import Project


class Job(models.Model):
    """Background work. This row holds all state; the task queue carries only its ID."""

    class Name(StrEnum):
        """The stored names of the job functions. Changing a value requires a migration."""

        IMPORT_UPLOAD = "import_upload"
        PARSE_FILE = "parse_file"
        IMPORT_ENDPOINT = "import_endpoint"
        APPLY_FIXES = "apply_fixes"
        RUN_DETECTOR = "run_detector"
        ASSESS_SNAPSHOT = "assess_snapshot"
        RANK_FINDINGS = "rank_findings"
        REASSESS_PROJECT = "reassess_project"

    class Kind(models.TextChoices):
        IMPORT = "import", "Importing"
        EXAMINE = "examine", "Examining the graph"
        RUN = "run", "Looking for findings"
        APPLY = "apply", "Applying fixes"
        ASSESS = "assess", "Measuring quality"

    class Status(models.TextChoices):
        QUEUED = "queued"
        RUNNING = "running"
        DONE = "done"
        FAILED = "failed"

    UNFINISHED = (Status.QUEUED, Status.RUNNING)

    project = models.ForeignKey(Project, models.CASCADE, related_name="jobs")
    # A job starts when all its children have finished.
    parent = models.ForeignKey(
        "self", models.CASCADE, null=True, blank=True, related_name="children"
    )
    kind = models.CharField(max_length=10, choices=Kind)
    name = models.CharField(max_length=200)
    arguments = models.JSONField(default=dict)
    status = models.CharField(max_length=10, choices=Status, default=Status.QUEUED, db_index=True)
    stage = models.TextField(blank=True)
    progress_fraction = models.FloatField(null=True, blank=True)
    error = models.TextField(blank=True)
    cancelled = models.BooleanField(default=False)
    attempts = models.PositiveSmallIntegerField(default=0)
    # For a queued job, the time at which it was last enqueued.
    heartbeat_at = models.DateTimeField(default=timezone.now)
    created_by = models.ForeignKey(User, models.SET_NULL, null=True, blank=True, related_name="+")
    created_at = models.DateTimeField(default=timezone.now)
    started_at = models.DateTimeField(null=True, blank=True)
    finished_at = models.DateTimeField(null=True, blank=True)

    class Meta:
        ordering = ("-id",)

    @property
    def title(self) -> str:
        return self.get_kind_display()

    @property
    def is_finished(self) -> bool:
        return self.status not in self.UNFINISHED

    @property
    def state(self) -> str:
        """The status to display: a job is running as soon as one of its children is."""
        has_started = self.status == self.Status.QUEUED and self.started_at
        return self.Status.RUNNING if has_started else self.status
