"""Submitting and undoing verdicts, and what a rater may see of other users' verdicts."""

from collections.abc import Sequence

from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import Exists, OuterRef, QuerySet

from curation.models import Answer, Comment, Finding, Project, Reservation, Role, Verdict
from curation.permissions import RoleError
from curation.services.common import storage
from curation.services.common.batching import iter_batches
from curation.services.common.sanitization import sanitize_for_database
from curation.services.runs import repairs, scheduling
from curation.services.verdicts import changes, reservations, resolution, status
from detectors.errors import InputError
from detectors.graph import term_validation

Source = Verdict.Source

RECENT_VERDICT_COUNT = 10
MAX_COMMENT_LENGTH = 5000


def submit_verdict(
    finding: Finding,
    user: User,
    answer: str,
    *,
    value: str | None = None,
    replacement: str | None = None,
    remove: bool = False,
    comment: str = "",
    overrule: bool = False,
    idempotency_key: str = "",
    is_report: bool = False,
) -> Verdict:
    """Store `answer` in place of the earlier verdict of `user`, and update `finding`.

    An accepting verdict removes `value` or the finding's object if `remove` is set, or replaces it
    by `replacement`. With `overrule`, a curator's verdict settles the finding alone.
    """
    project = finding.project
    is_curator = project.has_role(user, Role.CURATOR)
    if answer not in (Answer.ACCEPT, Answer.REJECT, Answer.UNSURE):
        raise InputError(f"answer must be 'accept', 'reject' or 'unsure', got {answer!r:.60}.")
    if overrule and not is_curator:
        raise InputError("Only a curator can overrule.")
    if finding.is_category and not project.can_decide_categories(user):
        raise RoleError("This is already suggested. In this project, curators decide categories.")
    verdict = Verdict(
        project=project,
        finding=finding,
        user=user,
        answer=answer,
        by_curator=is_curator,
        quorum=project.raters_per_finding,
        idempotency_key=sanitize_for_database(idempotency_key)[:64],
        is_report=is_report,
        run_id=project.run_id,
    )
    if answer == Answer.ACCEPT:
        if replacement:
            graph = storage.get_project_graph(project) if project.snapshot_id else None
            replacement = term_validation.validate_replacement(replacement, graph)
        # A reporter has not seen the finding's suggested replacement.
        resolve = changes.resolve_selected_change if is_report else changes.resolve_accepted_change
        verdict.removed, verdict.added = resolve(
            finding, value=value, replacement=replacement, remove=remove
        )
    with transaction.atomic():
        verdict = _store_verdict(verdict, overrule, comment)
    repairs.rerank_after_correction(finding)
    if verdict.supersedes and verdict.supersedes.added not in (None, verdict.added):
        repairs.rerank_after_withdrawal(project)
    scheduling.rerank_if_due(project)
    return verdict


def _store_verdict(verdict: Verdict, overrule: bool, comment: str) -> Verdict:
    finding, user = verdict.finding, verdict.user
    _lock_and_refresh(finding)
    user_verdicts = Verdict.objects.filter(finding=finding, user=user)
    if (key := verdict.idempotency_key) and (
        stored := user_verdicts.filter(idempotency_key=key).first()
    ):
        return stored
    verdict.supersedes = user_verdicts.filter_effective().first()
    user_reservations = Reservation.objects.filter(finding=finding, user=user)
    verdict.source = _select_source(verdict, overrule, user_reservations)
    if comment.strip():
        verdict.comment = add_comment(finding, user, comment)
    verdict.save()
    user_reservations.delete()
    status.update_statuses(verdict.project, [finding])
    return verdict


def _select_source(
    verdict: Verdict, overrule: bool, user_reservations: QuerySet[Reservation]
) -> str:
    finding, previous = verdict.finding, verdict.supersedes
    replaces_ruling = previous is not None and previous.source in resolution.FINAL_SOURCES
    if previous and replaces_ruling and previous.answer != verdict.answer == Answer.UNSURE:
        raise InputError(
            "You have ruled on this finding, and the ruling stands. "
            "To withdraw it, take your answer back."
        )
    if overrule or replaces_ruling or finding.status == Finding.Status.DISPUTED:
        return Source.RULING if verdict.by_curator else Source.REVIEW
    is_gold_standard = (previous and previous.source == Source.TEST) or (
        finding.is_gold_standard and user_reservations.filter(is_gold_standard=True).exists()
    )
    return Source.TEST if is_gold_standard and not verdict.is_report else Source.REVIEW


def _lock_and_refresh(finding: Finding) -> None:
    locked_rows = status.lock_findings(
        Finding.objects.filter(pk=finding.pk).only(*status.DERIVED_FIELDS)
    )
    if not locked_rows:
        raise InputError("A new run has just withdrawn this finding, so it needs no answer.")
    for name in status.DERIVED_FIELDS:
        setattr(finding, name, getattr(locked_rows[0], name))


@transaction.atomic
def undo_verdict(verdict: Verdict, user: User) -> Verdict:
    """Withdraw the user's own `verdict`, and reserve its card for them if it is unanswered now."""
    if verdict.user_id != user.pk or verdict.answer == Answer.UNDO:
        raise InputError("You can undo only your own answers.")
    finding = verdict.finding
    _lock_and_refresh(finding)
    if successor := Verdict.objects.filter(supersedes=verdict).first():
        if successor.answer == Answer.UNDO:
            return successor
        raise InputError("You have answered this again since. Undo that answer instead.")
    [undo] = withdraw_verdicts(verdict.project, Verdict.objects.filter(pk=verdict.pk))
    _lock_and_refresh(finding)
    if not (verdict.is_report or finding.verdicts.filter_effective().filter(user=user).exists()):
        reservations.prioritize_reservation(
            finding, user, is_gold_standard=verdict.source == Source.TEST
        )
    if verdict.added:
        # Starting a run locks the project, which must not happen while a finding is locked.
        transaction.on_commit(lambda: repairs.rerank_after_withdrawal(verdict.project))
    return undo


def withdraw_verdicts(project: Project, verdicts: QuerySet[Verdict]) -> list[Verdict]:
    """Undo `verdicts`, which are on distinct findings, and return the rows that record it.

    Each is unlinked from its user's chain of answers, so the one that it superseded counts again,
    and undoing a later one cannot revive it. Call this in a transaction.
    """
    undos = []
    for batch in iter_batches(list(verdicts.order_by("finding").values_list("pk", flat=True))):
        findings = status.lock_findings(Finding.objects.filter(verdicts__in=batch))
        withdrawn = Verdict.objects.exclude(superseded_by__answer=Answer.UNDO).in_bulk(batch)
        successors = list(Verdict.objects.filter(supersedes__in=withdrawn))
        for successor in successors:
            assert successor.supersedes_id
            successor.supersedes_id = withdrawn[successor.supersedes_id].supersedes_id
        Verdict.objects.filter(pk__in=withdrawn).update(supersedes=None)
        Verdict.objects.bulk_update(successors, ["supersedes"])
        undos += Verdict.objects.bulk_create(map(_build_undo_verdict, withdrawn.values()))
        status.update_statuses(project, findings)
    return undos


def _build_undo_verdict(verdict: Verdict) -> Verdict:
    return Verdict(
        project_id=verdict.project_id,
        finding_id=verdict.finding_id,
        user_id=verdict.user_id,
        answer=Answer.UNDO,
        source=verdict.source,
        supersedes=verdict,
    )


def store_verdicts(project: Project, verdicts: list[Verdict]) -> None:
    """Store one user's `verdicts`, each in place of their earlier one. Call it in a transaction."""
    if not verdicts:
        return
    finding_ids = [verdict.finding_id for verdict in verdicts]
    findings = status.lock_findings(Finding.objects.filter(pk__in=finding_ids))
    effective = Verdict.objects.filter_effective().filter(finding__in=findings)
    previous_ids = dict(effective.filter(user=verdicts[0].user_id).values_list("finding", "pk"))
    for verdict in verdicts:
        verdict.supersedes_id = previous_ids.get(verdict.finding_id)
    Verdict.objects.bulk_create(verdicts)
    status.update_statuses(project, findings)


def list_recent_verdicts(project: Project, user: User) -> list[Verdict]:
    verdicts = project.verdicts.filter_effective().filter_individual().filter(user=user)
    return list(verdicts.select_related("finding").order_by("-pk")[:RECENT_VERDICT_COUNT])


def add_comment(finding: Finding, user: User, text: str) -> Comment:
    if not 0 < len(text.strip()) <= MAX_COMMENT_LENGTH:
        raise InputError(f"A comment has 1 to {MAX_COMMENT_LENGTH:,} characters.")
    return finding.comments.create(user=user, text=sanitize_for_database(text.strip()))


def is_blind(finding: Finding, user: User) -> bool:
    """Return whether others' answers are hidden from `user`, whom they would bias.

    They stay hidden after "can't tell", because the user can still cast a vote.
    """
    if finding.project.has_role(user, Role.CURATOR):
        return False
    verdicts = Verdict.objects.filter_effective().filter(finding=finding, user=user)
    return not verdicts.exclude(answer=Answer.UNSURE).exists()


def filter_visible_verdicts(finding: Finding, user: User) -> QuerySet[Verdict]:
    verdicts = Verdict.objects.filter(finding=finding).select_related("user").order_by("pk")
    return verdicts.filter(user=user) if is_blind(finding, user) else verdicts


def filter_visible_comments(finding: Finding, user: User) -> QuerySet[Comment]:
    """Return the comments that `user` may see, without those that came with an undone verdict."""
    undone = Verdict.objects.filter(comment=OuterRef("pk"), superseded_by__answer=Answer.UNDO)
    comments = finding.comments.filter(~Exists(undone)).select_related("user")
    return comments.filter(user=user) if is_blind(finding, user) else comments


def get_visible_status(finding: Finding, user: User) -> str:
    return get_visible_statuses([finding], user)[finding.pk]


def get_visible_statuses(findings: Sequence[Finding], user: User) -> dict[int, str]:
    """Return the status of `findings` by primary key. The user's test questions appear open."""
    has_gold_standard = any(finding.is_gold_standard for finding in findings)
    hidden_ids = set(reservations.get_gold_standard_finding_ids(user)) if has_gold_standard else ()
    return {
        finding.pk: Finding.Status.OPEN if finding.pk in hidden_ids else finding.status
        for finding in findings
    }
