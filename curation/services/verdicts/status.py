"""Derives each finding's status from its effective verdicts. Nothing else writes a status."""

from collections import defaultdict
from collections.abc import Sequence
from functools import cache
from typing import Any

from django.db import transaction
from django.db.models import Count, Q, QuerySet
from django.utils import timezone

from curation.models import Answer, Finding, Project, Verdict
from curation.models.findings import MANUAL_DETECTOR_NAME
from curation.services.common.batching import iter_batches
from curation.services.verdicts.resolution import STATUS_BY_ANSWER, Resolution, resolve_verdicts
from detectors.learning.vote_aggregation import Consensus, aggregate_votes

Status = Finding.Status
Source = Verdict.Source

# Enough to estimate the raters' reliability, and few enough to aggregate during a request.
RECENT_VOTE_COUNT = 4000
DERIVED_FIELDS = (
    "status",
    "verdict_count",
    "remaining_vote_count",
    "deciding_verdict_id",
    "is_gold_standard",
    "is_current",
    "settled_at",
)


def lock_findings(findings: QuerySet[Finding]) -> list[Finding]:
    """Lock `findings` until the transaction ends, so that concurrent verdicts are all counted."""
    return list(findings.select_for_update(of=["self"]).order_by("pk"))


def update_statuses(
    project: Project, findings: Sequence[Finding], consensus: Consensus[int, int] | None = None
) -> None:
    """Update `findings`, which the caller has locked, in memory and in the database."""
    verdicts_by_finding = defaultdict(list)
    effective = Verdict.objects.filter_effective().filter(finding__in=findings)
    for verdict in effective.exclude(source=Source.TEST).order_by("pk"):
        verdicts_by_finding[verdict.finding_id].append(verdict)
    get_consensus = cache(lambda: consensus or compute_consensus(project, including=findings))
    changed = []
    for finding in findings:
        old_values = _get_derived_values(finding)
        verdicts = verdicts_by_finding[finding.pk]
        resolution = resolve_verdicts(finding, verdicts, project.raters_per_finding, get_consensus)
        _set_derived_fields(finding, verdicts, resolution)
        if old_values != _get_derived_values(finding):
            changed.append(finding)
    _save_derived_fields(changed)


def recompute_statuses(
    project: Project, findings: QuerySet[Finding], consensus: Consensus[int, int] | None = None
) -> None:
    for batch in iter_batches(list(findings.values_list("pk", flat=True))):
        with transaction.atomic():
            update_statuses(project, lock_findings(Finding.objects.filter(pk__in=batch)), consensus)


def recompute_contested_statuses(project: Project) -> None:
    """Update the findings with conflicting votes, as their raters' reliability has changed."""
    contested = (
        _filter_votes(project)
        .values("finding")
        .annotate(answer_count=Count("answer", distinct=True))
        .filter(answer_count=2)
        .values("finding")
    )
    if contested.exists():
        findings = project.findings.filter(pk__in=contested)
        recompute_statuses(project, findings, compute_consensus(project))


def compute_consensus(project: Project, including: Sequence[Finding] = ()) -> Consensus[int, int]:
    """Aggregate the votes of `project`, with findings and raters as primary keys.

    With `including`, only the votes on those findings and the recent ones count.
    """
    columns = ("finding", "user", "answer", "finding__is_gold_standard", "finding__status")
    votes = _filter_votes(project).values_list(*columns)
    if including:
        rows = [*votes.order_by("-pk")[:RECENT_VOTE_COUNT], *votes.filter(finding__in=including)]
    else:
        rows = list(votes)
    known_answers = {pk: status == Status.ACCEPTED for pk, _, _, is_gold, status in rows if is_gold}
    for finding in including:
        known_answers.pop(finding.pk, None)
    return aggregate_votes(
        ((pk, user, answer == Answer.ACCEPT) for pk, user, answer, *_ in rows), known_answers
    )


def _filter_votes(project: Project) -> QuerySet[Verdict]:
    is_vote = Q(source__in=(Source.REVIEW, Source.TEST), answer__in=list(STATUS_BY_ANSWER))
    return Verdict.objects.filter_effective().filter(is_vote, project=project)


def _set_derived_fields(finding: Finding, verdicts: list[Verdict], resolution: Resolution) -> None:
    status, deciding_verdict, remaining_vote_count = resolution
    if status != finding.status:
        finding.settled_at = timezone.now() if deciding_verdict else None
    finding.status, finding.verdict_count = status, len(verdicts)
    finding.remaining_vote_count = remaining_vote_count if verdicts else None
    finding.deciding_verdict_id = deciding_verdict.pk if deciding_verdict else None
    finding.is_gold_standard = any(
        verdict.by_curator
        and verdict.source in (Source.REVIEW, Source.RULING)
        and STATUS_BY_ANSWER.get(verdict.answer) == status
        for verdict in verdicts
    )
    # A finding that only people raised lasts as long as a verdict on it does. A report keeps an
    # unsettled finding in the queue, whether or not the latest run has it.
    if finding.detectors == [MANUAL_DETECTOR_NAME]:
        finding.is_current = bool(verdicts)
    elif not deciding_verdict and any(verdict.is_report for verdict in verdicts):
        finding.is_current = True


def _get_derived_values(finding: Finding) -> list[object]:
    return [getattr(finding, name) for name in DERIVED_FIELDS]


def _save_derived_fields(findings: list[Finding]) -> None:
    """Write `findings` in raw SQL. The ORM would take seconds for a large group decision."""
    connection = transaction.get_connection()
    adapt_datetime = connection.ops.adapt_datetimefield_value
    rows: list[list[Any]] = [
        [*_get_derived_values(finding)[:-1], adapt_datetime(finding.settled_at), finding.pk]
        for finding in findings
    ]
    assignments = ", ".join(f"{name} = %s" for name in DERIVED_FIELDS)
    with connection.cursor() as cursor:
        cursor.executemany(f"UPDATE curation_finding SET {assignments} WHERE id = %s", rows)
