"""Settled findings as labels for the ranker to learn from."""

from django.db.models import QuerySet

from curation.models import Finding, Project, Verdict
from curation.services.common import decisions
from curation.services.verdicts import status
from detectors.base import Label
from detectors.fixes.decisions import find_reversed_findings
from detectors.learning.vote_aggregation import PRIOR_RELIABILITY, Consensus

# Below the weight from which the ranker treats a label as an individual verdict.
MAX_GROUP_WEIGHT = 0.4


def filter_settled_findings(project: Project) -> QuerySet[Finding]:
    findings = project.findings.filter(status__in=Finding.SETTLED).order_by("key")
    return findings.select_related("deciding_verdict__group").defer("reasons", "values", "message")


def list_labels(project: Project) -> list[Label]:
    """Return a label for each settled finding, unless a later decision has reversed it."""
    consensus = status.compute_consensus(project)
    reversed_keys = find_reversed_findings(decisions.list_decisions(project))
    return [
        build_label(finding, _compute_label_weight(finding, consensus))
        for finding in filter_settled_findings(project)
        if finding.key not in reversed_keys
    ]


def _compute_label_weight(finding: Finding, consensus: Consensus[int, int]) -> float:
    verdict = finding.deciding_verdict
    assert verdict
    if (group := verdict.group) and group.size > 1:
        # The curator checked only a sample of the group.
        return min(MAX_GROUP_WEIGHT, float(group.size**-0.5))
    if verdict.source != Verdict.Source.REVIEW or finding.pk not in consensus.probability:
        return 1.0
    confidence = consensus.get_confidence(finding.pk)
    # The ranker already models a new rater's error rate, so a single vote counts less only if its
    # rater has proved worse than that.
    return min(1.0, confidence / PRIOR_RELIABILITY) if finding.verdict_count == 1 else confidence


def build_label(finding: Finding, weight: float = 1.0) -> Label:
    assert finding.deciding_verdict
    added = finding.deciding_verdict.added
    return Label(
        kind=finding.kind,
        subject=finding.subject,
        predicate=finding.predicate,
        object=finding.object,
        accepted=finding.status == Finding.Status.ACCEPTED,
        claim=finding.claim,
        finding_id=finding.key,
        replacement=added if added != finding.object else None,
        weight=weight,
        is_audit_sample=finding.is_audit_sample,
    )
