"""Response schemas that several routers share."""

from collections.abc import Iterable
from datetime import datetime
from typing import Any

from django.contrib.auth.models import User
from ninja import Field, Schema

from curation.models import Finding
from curation.services.verdicts import submission

# The `response` of a route that has nothing to say.
NO_CONTENT = {204: None}


class JobOut(Schema):
    id: int
    kind: str
    status: str = Field(alias="state", description="queued, running, done or failed")
    stage: str
    fraction: float | None = Field(alias="progress_fraction")
    error: str
    cancelled: bool
    created_at: datetime
    finished_at: datetime | None


class FindingOut(Schema):
    id: str = Field(alias="key")
    kind: str
    subject: str
    predicate: str
    object: str | None
    replacement: str | None
    score: float
    status: str
    detectors: list[str]
    message: str
    claim: str = Field(description="Where the object is null: too-many or too-few")
    values: list[str] = Field(description="Where the object is null: the current values")
    owner: str | None = Field(description="Where the subject is a dependent node: its resource")
    path: str | None = Field(description="The property path from the owner")
    reasons: list[dict[str, Any]]


class VerdictOut(Schema):
    id: int
    finding: str = Field(alias="finding.key")
    rater: str = Field(alias="rater_name")
    answer: str
    source: str
    removed: str | None
    added: str | None
    supersedes: int | None = Field(alias="supersedes_id")
    created_at: datetime


def mask_hidden_statuses(user: User, findings: Iterable[Finding]) -> list[Finding]:
    """Set each finding's status to the one that `user` may see. Do not save them."""
    findings = list(findings)
    statuses = submission.get_visible_statuses(findings, user)
    for finding in findings:
        finding.status = statuses[finding.pk]
    return findings
