from django.contrib.auth.models import User
from django.db import models
from django.utils import timezone

from curation.models.findings import Finding
from curation.models.projects import Project
from curation.models.snapshots import Run


class Answer(models.TextChoices):
    ACCEPT = "accept"
    REJECT = "reject"
    UNSURE = "unsure"
    UNDO = "undo"


class GroupDecision(models.Model):
    """One answer by a curator for many findings. Each gets a verdict that points here."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="group_decisions")
    user = models.ForeignKey(User, models.PROTECT, related_name="+")
    run = models.ForeignKey(Run, models.SET_NULL, null=True, blank=True, related_name="+")
    answer = models.CharField(max_length=10, choices=Answer)
    title = models.TextField()
    size = models.PositiveIntegerField()
    undoes = models.OneToOneField(
        "self", models.CASCADE, null=True, blank=True, related_name="undone_by"
    )
    created_at = models.DateTimeField(default=timezone.now)

    class Meta:
        ordering = ("-id",)


class VerdictQuerySet(models.QuerySet["Verdict"]):
    def filter_effective(self) -> VerdictQuerySet:
        return self.filter(superseded_by=None).exclude(answer=Answer.UNDO)

    def filter_individual(self) -> VerdictQuerySet:
        """Those that cost a person's attention for one finding."""
        return self.exclude(source__in=(Verdict.Source.GROUP, Verdict.Source.TABLE))


class Verdict(models.Model):
    """One person's answer on a finding. Never changed: an undo or a new answer is a new row."""

    class Source(models.TextChoices):
        REVIEW = "review"
        TEST = "test", "test question"
        RULING = "ruling", "curator's ruling"
        GROUP = "group", "group decision"
        TABLE = "table", "table of labels"

    project = models.ForeignKey(Project, models.CASCADE, related_name="verdicts")
    finding = models.ForeignKey(Finding, models.CASCADE, related_name="verdicts")
    user = models.ForeignKey(User, models.PROTECT, related_name="verdicts")
    # Who gave it, where a table of labels says so. The user then is whoever uploaded the table.
    rater = models.CharField(max_length=200, blank=True)
    by_curator = models.BooleanField(default=False)
    # The project's raters per finding at the time, so that raising it reopens nothing.
    quorum = models.PositiveSmallIntegerField(default=1)
    answer = models.CharField(max_length=10, choices=Answer)
    source = models.CharField(max_length=10, choices=Source, default=Source.REVIEW)
    # The change that the person saw and chose: a value to take out, one to put in, or both.
    removed = models.TextField(null=True, blank=True)
    added = models.TextField(null=True, blank=True)
    # Made up by the client, so that a request sent twice stores one verdict.
    idempotency_key = models.CharField(max_length=64, blank=True)
    supersedes = models.OneToOneField(
        "self", models.CASCADE, null=True, blank=True, related_name="superseded_by"
    )
    group = models.ForeignKey(
        GroupDecision, models.CASCADE, null=True, blank=True, related_name="verdicts"
    )
    run = models.ForeignKey(Run, models.SET_NULL, null=True, blank=True, related_name="verdicts")
    created_at = models.DateTimeField(default=timezone.now)

    objects = VerdictQuerySet.as_manager()

    class Meta:
        indexes = (
            models.Index(fields=["project", "user", "source"], name="verdict_user_source_idx"),
        )

    @property
    def rater_name(self) -> str:
        return self.rater or self.user.username
