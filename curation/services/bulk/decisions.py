"""Summarize the groups of open findings, and store or undo a decision on a group."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import Exists, OuterRef, QuerySet

from curation.models import Answer, Finding, GroupDecision, Project, Verdict
from curation.services.common import storage
from curation.services.common.batching import iter_batches
from curation.services.common.sanitization import sanitize_for_database
from curation.services.findings import queries
from curation.services.findings.filters import FindingFilter
from curation.services.findings.search import PREDICATE_GROUPS_SQL, FindingQuery, RuleMatchQuery
from curation.services.runs import repairs, scheduling
from curation.services.verdicts import changes, status, submission
from detectors.base import DECISION_THRESHOLD
from detectors.errors import InputError
from detectors.graph.term_lookup import build_namer

# Raters on SQLite wait while a decision is stored. The rest of a larger group stays open.
MAX_DECISION_SIZE = 50_000


@dataclass(frozen=True)
class GroupSummary:
    key: str
    title: str
    open: int
    score: float


def summarize_groups(project: Project, by: str = "rule") -> list[GroupSummary]:
    """Return the open findings by "rule", "predicate" or "repair", the most rewarding group first.

    A finding counts for every rule that it violates. Disputed findings are in no group: each
    needs a ruling of its own.
    """
    titles = dict(project.rules.values_list("key", "sentence")) if by == "rule" else {}
    likely_open = FindingFilter(status=Finding.Status.OPEN, min_score=DECISION_THRESHOLD)
    column, query = (
        ("rule_id", RuleMatchQuery(project, titles, Finding.Status.OPEN))
        if by == "rule"
        else ("cluster", FindingQuery(project, likely_open))
    )
    # Scores are cubed, so that a few sure findings come before hundreds of unlikely ones.
    sql = f"""
        SELECT {column}, count(*), avg(score) FROM matches
        GROUP BY ALL ORDER BY sum(score * score * score) DESC, 1
    """
    if by == "predicate":
        sql = f"SELECT * EXCLUDE (weight) FROM {PREDICATE_GROUPS_SQL} ORDER BY weight DESC, 1"
    rows = query.fetch_rows(sql)
    if by == "predicate" and (predicates := [predicate for predicate, _, _ in rows]):
        get_name = build_namer(storage.get_project_view(project).graph, predicates)
        titles = {predicate: get_name(predicate) for predicate in predicates}
    elif by == "repair":
        titles = repairs.get_repair_titles(project)
    return [
        GroupSummary(key, titles[key], *statistics) for key, *statistics in rows if key in titles
    ]


def decide_findings(
    project: Project,
    user: User,
    keys: Sequence[str],
    answer: str,
    *,
    title: str,
    changes_by_key: Mapping[str, changes.ValueChange] | None = None,
    idempotency_key: str = "",
) -> GroupDecision:
    """Settle those findings among `keys` that are not yet settled.

    Accepting applies `changes_by_key`, or else each finding's suggested change.
    """
    if answer not in (Answer.ACCEPT, Answer.REJECT):
        raise InputError(f"A group's answer must be 'accept' or 'reject', got {answer[:20]!r}.")
    findings = queries.get_findings(project, keys[:MAX_DECISION_SIZE])
    findings.sort(key=lambda finding: finding.pk)
    if answer == Answer.REJECT:
        changes_by_key = {}
    elif changes_by_key is None:
        changes_by_key = {
            finding.key: changes.get_suggested_change(finding) for finding in findings
        }
    with transaction.atomic():
        # Serializes group decisions, so that of two simultaneous ones the second sees the first.
        project.lock_row()
        if repeated := find_repeated_decision(project, user, answer, idempotency_key):
            return repeated
        if not (findings := _lock_unsettled(findings)):
            raise InputError("Nothing was decided: none of these findings is still open.")
        decision = project.group_decisions.create(
            user=user,
            run_id=project.run_id,
            answer=answer,
            title=sanitize_for_database(title),
            size=len(findings),
            idempotency_key=sanitize_for_database(idempotency_key)[:64],
        )
        for batch in iter_batches(findings):
            verdicts = [
                _build_verdict(decision, finding, *changes_by_key.get(finding.key, (None, None)))
                for finding in batch
            ]
            submission.store_verdicts(project, verdicts)
    scheduling.rerank_if_due(project)
    return decision


def find_repeated_decision(
    project: Project, user: User, answer: str, idempotency_key: str
) -> GroupDecision | None:
    """Return the effective decision that an earlier request with `idempotency_key` stored."""
    if not idempotency_key:
        return None
    key = sanitize_for_database(idempotency_key)[:64]
    return (
        get_effective_decisions(project)
        .filter(user=user, answer=answer, idempotency_key=key)
        .first()
    )


def _lock_unsettled(findings: list[Finding]) -> list[Finding]:
    """Lock `findings`, and return those that nobody has settled since they were read."""
    unsettled_ids = set()
    for batch in iter_batches(finding.pk for finding in findings):
        locked = status.lock_findings(Finding.objects.filter(pk__in=batch).only("status"))
        unsettled_ids |= {finding.pk for finding in locked if not finding.settled}
    return [finding for finding in findings if finding.pk in unsettled_ids]


def _build_verdict(
    decision: GroupDecision, finding: Finding, removed: str | None, added: str | None
) -> Verdict:
    return Verdict(
        project_id=decision.project_id,
        finding_id=finding.pk,
        user_id=decision.user_id,
        by_curator=True,
        answer=decision.answer,
        source=Verdict.Source.GROUP,
        removed=removed,
        added=added,
        group=decision,
        run_id=decision.run_id,
    )


def get_effective_decisions(project: Project) -> QuerySet[GroupDecision]:
    """Return the decisions that have an effective verdict to undo, the latest first."""
    verdicts = Verdict.objects.filter_effective().filter(group=OuterRef("pk"))
    return project.group_decisions.filter(Exists(verdicts), undoes=None, undone_by=None)


def undo_decision(decision: GroupDecision, user: User) -> GroupDecision:
    """Undo all effective verdicts of `decision`. Any curator may be the `user`."""
    project = decision.project
    with transaction.atomic():
        # Locked, so that two curators who undo at once write one undo.
        project.lock_row()
        if decision.undoes_id or GroupDecision.objects.filter(undoes=decision).exists():
            raise InputError("That decision was already undone.")
        size = len(submission.withdraw_verdicts(project, decision.verdicts.all()))
        undo = project.group_decisions.create(
            user=user, answer=Answer.UNDO, title=decision.title, size=size, undoes=decision
        )
    if project.run:
        scheduling.start_run(project, user, automatic=True)
    return undo
