"""Describe a set of findings. Every list and every count of findings is one `FindingFilter`."""

from dataclasses import dataclass

from django.contrib.auth.models import User
from django.db import models
from django.db.models import Exists, OuterRef, Q, QuerySet

from curation.models import Answer, Finding, Project, Verdict
from curation.services.verdicts.resolution import FINAL_SOURCES
from detectors.base import DECISION_THRESHOLD

# Settled by verdicts on single findings. No detector asked for an unlikely audit sample.
INDIVIDUALLY_REVIEWED = Q(
    status__in=Finding.SETTLED,
    deciding_verdict__source__in=(Verdict.Source.REVIEW, Verdict.Source.RULING),
) & ~Q(is_audit_sample=True, score__lt=DECISION_THRESHOLD)


class Change(models.TextChoices):
    """How a finding differs between a snapshot and the one before it."""

    NEW = "new"
    FIXED = "fixed"
    RETURNED = "returned", "Came back"
    REMAINING = "remaining", "Still there"


@dataclass(frozen=True, kw_only=True)
class FindingFilter:
    """Conditions that must all hold. A field with its default value sets no condition.

    Attributes:
        user: The reader, from whom the outcomes of their gold-standard questions are concealed.
        text: Words to find in the names, values and message, as they are displayed.
        subject: The subject, or the owner of a subject that is a dependent node.
        predicate: The predicate, or the path from the owner.
        of_class: A class of the owner or, without one, of the subject.
        rule: The key of a rule that the finding violates or was reported under.
        change: A `Change` in the snapshot with the number `snapshot`, by default the latest run's.
        settled_in_run: The number of the run that was the latest when the finding was settled.
        found_in_latest_run: Accepted, or open and likely, when the latest run ended.
        individually_reviewed: See `INDIVIDUALLY_REVIEWED`.
        pending: Likely or disputed, and waiting for an answer that `user` can give.
    """

    user: User | None = None
    text: str = ""
    status: str = ""
    kind: str = ""
    detector: str = ""
    subject: str = ""
    predicate: str = ""
    object: str = ""
    of_class: str = ""
    rule: str = ""
    min_score: float | None = None
    is_category: bool | None = None
    change: str = ""
    snapshot: int | None = None
    settled_in_run: int | None = None
    found_in_latest_run: bool = False
    individually_reviewed: bool = False
    pending: bool = False

    @property
    def has_hidden_condition(self) -> bool:
        """Whether a condition is set that the form above the list of findings does not show."""
        flags = (self.pending, self.individually_reviewed, self.found_in_latest_run)
        return any(
            (self.rule, self.predicate, self.object, self.snapshot, self.settled_in_run, *flags)
        )


def filter_pending_disputes(project: Project, curator: User) -> QuerySet[Finding]:
    """Return the disputes that `curator` has no part in, or that contest their own ruling."""
    verdicts = Verdict.objects.filter_effective().filter(finding=OuterRef("pk"), user=curator)
    votes = verdicts.filter(~Q(source__in=FINAL_SOURCES) | Q(answer=Answer.UNSURE))
    return project.findings.filter(~Exists(votes), status=Finding.Status.DISPUTED, is_current=True)
