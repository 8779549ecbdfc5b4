from functools import cached_property
from typing import TYPE_CHECKING

from django.contrib.auth.models import User
from django.db import models
from django.utils import timezone

from curation.models.findings import Finding
from curation.models.projects import Project

if TYPE_CHECKING:
    from detectors import rules


class ProjectRule(models.Model):
    """A general statement that the data should obey."""

    class Origin(models.TextChoices):
        DETECTOR = "detector"
        CURATOR = "curator"
        CATEGORY = "category"
        SHAPES = "shapes"

    class State(models.TextChoices):
        PROPOSED = "proposed"
        # Activated by verdicts alone, so a violation is only a warning.
        ACTIVE = "active"
        APPROVED = "approved"
        RETIRED = "retired"

    ENFORCED = (State.ACTIVE, State.APPROVED)

    project = models.ForeignKey(Project, models.CASCADE, related_name="rules")
    key = models.CharField(max_length=64)
    definition = models.TextField()
    sentence = models.TextField()
    origin = models.CharField(max_length=10, choices=Origin, default=Origin.DETECTOR)
    # For a rule imported from exported shapes: its exemptions, severity and provenance.
    imported = models.JSONField(default=dict, blank=True)
    replaces = models.ForeignKey("self", models.SET_NULL, null=True, blank=True, related_name="+")
    # Settled findings that violate it, whichever rule they were reported under.
    evidence = models.ManyToManyField(Finding, related_name="rules_broken", blank=True)
    created_at = models.DateTimeField(default=timezone.now)

    # Derived from verdicts and decisions, only by services/rules/lifecycle.py.
    state = models.CharField(max_length=10, choices=State, default=State.PROPOSED)
    violation_count = models.PositiveBigIntegerField(default=0)
    # At its first review. Violations from a later import must not deactivate the rule, whose
    # purpose is to report them.
    initial_violation_count = models.PositiveBigIntegerField(null=True, blank=True)
    score = models.FloatField(default=0)
    accepted_count = models.PositiveBigIntegerField(default=0)
    rejected_count = models.PositiveBigIntegerField(default=0)
    sampled_count = models.PositiveBigIntegerField(default=0)

    class Meta:
        constraints = (
            models.UniqueConstraint(fields=["project", "key"], name="unique_rule_project_key"),
        )

    def __str__(self) -> str:
        return self.sentence

    @cached_property
    def rule(self) -> rules.Rule:
        from detectors.rules import from_json

        return from_json(self.definition)

    @property
    def latest_decision(self) -> RuleDecision | None:
        """The decision in effect. It reads `decisions.all()`, which can be prefetched."""
        return max(self.decisions.all(), key=lambda decision: decision.pk, default=None)


class RuleDecision(models.Model):
    """A curator's decision on a rule. The latest applies; reopening defers to the verdicts."""

    class Action(models.TextChoices):
        APPROVE = "approve", "approved"
        RETIRE = "retire", "retired"
        REOPEN = "reopen", "reopened"

    rule = models.ForeignKey(ProjectRule, models.CASCADE, related_name="decisions")
    user = models.ForeignKey(User, models.PROTECT, related_name="+")
    action = models.CharField(max_length=10, choices=Action)
    created_at = models.DateTimeField(default=timezone.now)


class ShapesFile(models.Model):
    """Third-party SHACL, whose violations become findings."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="shapes_files")
    name = models.CharField(max_length=255)
    content = models.BinaryField()
    created_at = models.DateTimeField(default=timezone.now)

    class Meta:
        ordering = ("name",)
