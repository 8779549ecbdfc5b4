from pathlib import Path

from django.db import models
from django.utils import timezone

from curation.models.jobs import Job
from curation.models.projects import Project


class Snapshot(models.Model):
    """One version of the graph. The row is created only once its directory is complete."""

    class Origin(models.TextChoices):
        FILES = "files"
        ENDPOINT = "endpoint"
        FIXES = "fixes"

    project = models.ForeignKey(Project, models.CASCADE, related_name="snapshots")
    number = models.PositiveIntegerField()
    directory_name = models.CharField(max_length=64)
    origin = models.CharField(max_length=10, choices=Origin)
    description = models.TextField()
    triple_count = models.PositiveBigIntegerField(default=0)
    parse_error_count = models.PositiveBigIntegerField(default=0)
    # Counts of the new, fixed, returned and remaining findings since the previous snapshot.
    changes = models.JSONField(default=dict, blank=True)
    pruned = models.BooleanField(default=False)
    created_at = models.DateTimeField(default=timezone.now)

    class Meta:
        ordering = ("-number",)
        constraints = (
            models.UniqueConstraint(
                fields=["project", "number"], name="unique_snapshot_project_number"
            ),
        )

    @property
    def directory(self) -> Path:
        return self.project.directory / "snapshots" / self.directory_name

    @property
    def previous(self) -> Snapshot | None:
        return self.project.snapshots.filter(number__lt=self.number).first()


class Run(models.Model):
    """One iteration of detection over a snapshot, given the verdicts and rules so far."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="runs")
    snapshot = models.ForeignKey(Snapshot, models.CASCADE, related_name="runs")
    job = models.OneToOneField(Job, models.CASCADE, related_name="run")
    number = models.PositiveIntegerField()
    automatic = models.BooleanField(default=False)
    directory_name = models.CharField(max_length=64, blank=True)
    # The run uses the findings that were settled before this time.
    label_cutoff_at = models.DateTimeField(null=True, blank=True)
    # Findings that were accepted, or open and likely, when it ended.
    finding_count = models.PositiveBigIntegerField(default=0)
    # The open and likely findings, and the category suggestions among them.
    open_count = models.PositiveBigIntegerField(default=0)
    suggestion_count = models.PositiveBigIntegerField(default=0)
    # Notes and failures, by detector.
    summary = models.JSONField(default=dict, blank=True)
    created_at = models.DateTimeField(default=timezone.now)

    class Meta:
        ordering = ("-number",)
        constraints = (
            models.UniqueConstraint(fields=["project", "number"], name="unique_run_project_number"),
        )

    @property
    def status(self) -> str:
        return self.job.state

    @property
    def directory(self) -> Path:
        return self.project.directory / "runs" / self.directory_name


class Assessment(models.Model):
    """The quality metrics of one snapshot."""

    snapshot = models.OneToOneField(Snapshot, models.CASCADE, related_name="assessment")
    metrics = models.JSONField(default=dict)
    # Identifies the rules and shapes that conformance was measured against. Empty if unknown.
    rules_digest = models.CharField(max_length=64, blank=True)
    profile = models.JSONField(default=dict, blank=True)
    # Dead links, as findings that join the next run.
    findings = models.JSONField(default=list, blank=True)
    created_at = models.DateTimeField(default=timezone.now)


class AppliedFix(models.Model):
    """A change that went into a snapshot. It names the finding whose undo reverts the change."""

    snapshot = models.ForeignKey(Snapshot, models.CASCADE, related_name="applied_fixes")
    finding = models.ForeignKey("Finding", models.CASCADE, related_name="applied_fixes")
    removed = models.TextField(null=True, blank=True)
    added = models.TextField(null=True, blank=True)
