from django.contrib.auth.models import User
from django.db import models
from django.utils import timezone

from curation.models.projects import Project
from detectors.graph.terms import SAME_AS

# Stands in for a detector's name on the findings that people raised.
MANUAL_DETECTOR_NAME = "people"


class Finding(models.Model):
    """A claim that a fact is wrong or missing. Terms are in N-Triples syntax.

    Only findings that the queue may soon ask, or that someone has opened, have a row.
    """

    class Kind(models.TextChoices):
        WRONG = "wrong"
        MISSING = "missing"

    class Status(models.TextChoices):
        OPEN = "open"
        ACCEPTED = "accepted"
        REJECTED = "rejected"
        DISPUTED = "disputed"

    SETTLED = (Status.ACCEPTED, Status.REJECTED)

    project = models.ForeignKey(Project, models.CASCADE, related_name="findings", db_index=False)
    # The public id, the same in every run and snapshot.
    key = models.CharField(max_length=32)
    kind = models.CharField(max_length=10, choices=Kind)
    subject = models.TextField()
    predicate = models.TextField()
    object = models.TextField(null=True, blank=True)
    claim = models.CharField(max_length=100, blank=True)
    values = models.JSONField(default=list, blank=True)
    # Set if `subject` is a dependent node: the resource that it belongs to, and the property path
    # from there that ends in `predicate`.
    owner = models.TextField(null=True, blank=True)
    path = models.TextField(null=True, blank=True)
    # Set if the row was inserted on demand from the results of a published run.
    source_run = models.ForeignKey("Run", models.SET_NULL, null=True, blank=True, related_name="+")

    # From the latest run that reported the finding.
    score = models.FloatField(default=0)
    replacement = models.TextField(null=True, blank=True)
    detectors = models.JSONField(default=list, blank=True)
    message = models.TextField(blank=True)
    # `message` as a serialized `Message`. Empty where only the sentence is known.
    message_data = models.TextField(blank=True)
    reasons = models.JSONField(default=list, blank=True)
    rule = models.ForeignKey(
        "ProjectRule", models.SET_NULL, null=True, blank=True, related_name="findings"
    )
    cluster = models.TextField(blank=True)
    is_category = models.BooleanField(default=False)
    # False once the latest run no longer reports it.
    is_current = models.BooleanField(default=True)
    # Sampled at random: from all facts, or from its rule's violations.
    is_audit_sample = models.BooleanField(default=False)
    is_rule_sample = models.BooleanField(default=False)

    # Derived from the effective verdicts, only by services/verdicts/status.py.
    status = models.CharField(max_length=10, choices=Status, default=Status.OPEN)
    # Effective verdicts, including "can't tell".
    verdict_count = models.PositiveSmallIntegerField(default=0)
    # Null until the first verdict, when `Project.raters_per_finding` applies.
    remaining_vote_count = models.PositiveSmallIntegerField(null=True, blank=True)
    # Set if the finding is settled. Its change is the fix.
    deciding_verdict = models.ForeignKey(
        "Verdict", models.SET_NULL, null=True, blank=True, related_name="+"
    )
    # A curator confirmed the outcome, so the finding can be asked again to measure a rater.
    is_gold_standard = models.BooleanField(default=False)
    settled_at = models.DateTimeField(null=True, blank=True)

    class Meta:
        constraints = (
            models.UniqueConstraint(fields=["project", "key"], name="unique_finding_project_key"),
        )
        indexes = (
            models.Index(
                fields=["project", "status", "-score", "is_current", "is_category"],
                name="finding_status_score_idx",
            ),
            models.Index(
                fields=["project", "status", "verdict_count", "is_current", "key"],
                name="finding_verdict_count_idx",
            ),
            models.Index(fields=["project", "settled_at"], name="finding_settled_at_idx"),
        )

    def __str__(self) -> str:
        return self.key

    @property
    def settled(self) -> bool:
        return self.status in self.SETTLED

    @property
    def view_subject(self) -> str:
        """The resource that the finding is about, for a reader."""
        return self.owner or self.subject

    @property
    def view_predicate(self) -> str:
        """The property or path of `view_subject` that the finding is about."""
        return self.path or self.predicate

    @property
    def is_duplicate(self) -> bool:
        """Whether it claims that its subject and object are the same resource."""
        return self.kind == self.Kind.MISSING and self.predicate == SAME_AS and bool(self.object)


class Reservation(models.Model):
    """A card in front of one person, which others are not given meanwhile."""

    finding = models.ForeignKey(Finding, models.CASCADE, related_name="reservations")
    user = models.ForeignKey(User, models.CASCADE, related_name="reservations")
    is_gold_standard = models.BooleanField(default=False)
    expires_at = models.DateTimeField()

    class Meta:
        constraints = (
            models.UniqueConstraint(
                fields=["finding", "user"], name="unique_reservation_finding_user"
            ),
        )


class Comment(models.Model):
    finding = models.ForeignKey(Finding, models.CASCADE, related_name="comments")
    user = models.ForeignKey(User, models.PROTECT, related_name="comments")
    text = models.TextField()
    created_at = models.DateTimeField(default=timezone.now)

    class Meta:
        ordering = ("id",)
