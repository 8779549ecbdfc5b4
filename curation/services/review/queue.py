"""Select the finding that a user is asked next, and report their progress."""

from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass

from django.contrib.auth.models import User
from django.db.models import Exists, F, OuterRef, QuerySet

from curation.models import Answer, Finding, Project, Role, Verdict
from curation.services.common import storage
from curation.services.common.batching import iter_batches
from curation.services.findings import counts, queries
from curation.services.findings.filters import FindingFilter, filter_pending_disputes
from curation.services.review import filters
from curation.services.rules import sampling
from curation.services.runs import scheduling
from curation.services.verdicts import reservations
from detectors.base import DECISION_THRESHOLD

Status = Finding.Status

# One of a rater's cards in twelve is a gold-standard question. The first cards never are.
CARDS_PER_GOLD_QUESTION = 12
FIRST_GOLD_QUESTION_INDEX = 4
# At most this often, a card is drawn at random for a rule that lacks only that to become active.
CARDS_PER_RULE_SAMPLE = 5
# Candidates are fetched this many at a time: twenty raters hold about forty cards.
CANDIDATE_PAGE_SIZE = 50
SPARE_FINDING_COUNT = 14
# Spare findings come from this deep in the queue, where other raters are unlikely to hold them and
# the next few reservations do not use them up.
SPARE_FINDING_DEPTH = 40


@dataclass(frozen=True)
class ReviewProgress:
    """`reserved` of the findings that are `left` are held by other users."""

    done: int
    left: int
    reserved: int
    worthwhile: bool

    @property
    def should_continue(self) -> bool:
        """Whether to ask the user for more verdicts."""
        return self.left > 0 and self.worthwhile


@dataclass(frozen=True)
class _QueueCandidate:
    finding: Finding
    is_gold_standard: bool = False
    is_rule_sample: bool = False


def reserve_next_finding(
    project: Project,
    user: User,
    *,
    skip: Collection[str] = (),
    predicate: str = "",
    of_class: str = "",
) -> Finding | None:
    """Reserve the next finding. It stays the next until it is answered, or is in `skip`."""
    allowed_keys = filters.find_filtered_keys(project, predicate, of_class)
    finding = _QueueRequest(project, user, skip, allowed_keys).reserve_next()
    if finding is None and allowed_keys is None:
        scheduling.rerank_if_due(project, min_outcome_count=1)
    return finding


def list_spare_findings(
    project: Project,
    user: User,
    *,
    skip: Collection[str] = (),
    predicate: str = "",
    of_class: str = "",
) -> list[Finding]:
    """Return findings that `user` could answer later, without reserving them."""
    allowed_keys = filters.find_filtered_keys(project, predicate, of_class)
    keys = _QueueRequest(project, user, skip, allowed_keys).list_next_keys(SPARE_FINDING_DEPTH)
    return queries.get_findings(project, keys[-SPARE_FINDING_COUNT:])


def get_review_progress(
    project: Project, user: User, *, predicate: str = "", of_class: str = ""
) -> ReviewProgress:
    pending = FindingFilter(user=user, pending=True, predicate=predicate, of_class=of_class)
    reserved = (
        reservations.filter_active_reservations(project)
        .filter(is_gold_standard=False)
        .exclude(user=user)
    )
    strategy = storage.get_query_strategy(project)
    return ReviewProgress(
        done=_get_user_verdicts(project, user).count(),
        left=counts.count_findings(project, pending)
        if predicate or of_class
        else _count_remaining(project, user),
        reserved=reserved.values("finding").distinct().count(),
        worthwhile=strategy.should_continue(_get_outcomes_since_run(project)) if strategy else True,
    )


def _count_remaining(project: Project, user: User) -> int:
    """Return the length of the list `FindingFilter(pending=True)`, without a scan of the index."""
    pending = project.findings.filter(
        status=Status.OPEN, verdict_count__gt=0, is_current=True, score__gte=DECISION_THRESHOLD
    )
    if not project.can_decide_categories(user):
        pending = pending.filter(is_category=False)
    is_curator = project.has_role(user, Role.CURATOR)
    remaining_count = counts.count_likely_open(
        project, include_categories=project.can_decide_categories(user)
    )
    remaining_count -= pending.filter(_is_answered_by(user)).count()
    if is_curator:
        remaining_count += filter_pending_disputes(project, user).count()
    return remaining_count


def _is_answered_by(user: User) -> Exists:
    return Exists(Verdict.objects.filter_effective().filter(finding=OuterRef("pk"), user=user))


def _get_user_verdicts(project: Project, user: User) -> QuerySet[Verdict]:
    return Verdict.objects.filter_effective().filter_individual().filter(project=project, user=user)


def _get_outcomes_since_run(project: Project) -> dict[str, bool]:
    assert project.run
    settled = project.findings.filter(settled_at__gte=project.run.label_cutoff_at).order_by(
        "settled_at"
    )
    return {key: status == Status.ACCEPTED for key, status in settled.values_list("key", "status")}


class _QueueRequest:
    """One user's request for a card. `allowed_keys`, best first, restrict the queue."""

    def __init__(
        self,
        project: Project,
        user: User,
        skip: Collection[str],
        allowed_keys: dict[str, None] | None,
    ) -> None:
        self.project, self.user, self.skip = project, user, set(skip)
        self.allowed_keys = allowed_keys
        self.is_curator = project.has_role(user, Role.CURATOR)
        self.includes_categories = self.is_curator or project.categories_to_raters
        self.reservations = list(
            reservations.filter_active_reservations(project)
            .select_related("finding")
            .order_by("pk")
        )

    def reserve_next(self) -> Finding | None:
        if finding := self._renew_own_reservation():
            return finding
        for candidate in self._iter_candidates():
            if self._is_requested(candidate.finding.key) and (
                candidate.is_gold_standard or self._has_capacity(candidate.finding)
            ):
                finding = reservations.reserve_finding(
                    self.project,
                    candidate.finding,
                    self.user,
                    is_gold_standard=candidate.is_gold_standard,
                )
                if finding:
                    if candidate.is_rule_sample:
                        Finding.objects.filter(pk=finding.pk).update(is_rule_sample=True)
                    return finding
        return None

    def list_next_keys(self, max_count: int) -> list[str]:
        """Return the keys of the next `max_count` findings, apart from gold-standard questions."""
        keys: dict[str, None] = {}
        for candidate in self._iter_candidates():
            finding = candidate.finding
            if self._is_requested(finding.key) and self._has_capacity(finding):
                keys[finding.key] = None
            if len(keys) == max_count:
                break
        return list(keys)

    def _is_requested(self, key: str) -> bool:
        return key not in self.skip and (self.allowed_keys is None or key in self.allowed_keys)

    def _has_capacity(self, finding: Finding) -> bool:
        reserved_count = sum(
            other.finding_id == finding.pk and not other.is_gold_standard
            for other in self.reservations
        )
        return reserved_count < reservations.get_reservation_capacity(self.project, finding)

    def _renew_own_reservation(self) -> Finding | None:
        for reservation in self.reservations:
            finding = reservation.finding
            if reservation.user_id == self.user.pk and finding.key not in self.skip:
                is_needed = reservation.is_gold_standard or not finding.settled
                is_allowed = self.includes_categories or not finding.is_category
                if is_needed and is_allowed and self._is_requested(finding.key):
                    reservations.renew_reservation(reservation)
                    finding.project = self.project
                    return finding
                reservation.delete()
        return None

    def _iter_candidates(self) -> Iterator[_QueueCandidate]:
        card_index = _get_user_verdicts(self.project, self.user).count() + len(self.skip)
        unanswered = self.project.findings.filter(~_is_answered_by(self.user))
        # The one that gets reserved is read again in full.
        unanswered = unanswered.only("project", "key", "status", "remaining_vote_count")
        if self.is_curator:
            disputed = filter_pending_disputes(self.project, self.user)
            yield from _iter_pages(disputed.order_by("-score", "pk"))
        if not self.includes_categories:
            unanswered = unanswered.filter(is_category=False)
        if (
            not self.is_curator
            and card_index % CARDS_PER_GOLD_QUESTION == FIRST_GOLD_QUESTION_INDEX
        ):
            gold_findings = (
                unanswered.filter(is_gold_standard=True, is_current=True)
                .exclude(reasons=[])
                .order_by("?")
            )
            yield from (
                _QueueCandidate(finding, is_gold_standard=True) for finding in gold_findings[:3]
            )
        open_findings = unanswered.filter(status=Status.OPEN, is_current=True)
        # Partly answered findings come first, because only settled ones train the ranker.
        # Ordering by an expression keeps SQLite from scanning every open row in order of score.
        yield from _iter_pages(
            open_findings.filter(verdict_count__gt=0).order_by(-F("score"), "pk")
        )
        if card_index % CARDS_PER_RULE_SAMPLE == CARDS_PER_RULE_SAMPLE - 1:
            for finding in self._iter_by_keys(
                open_findings, sampling.iter_due_sample_keys(self.project)
            ):
                yield _QueueCandidate(finding, is_rule_sample=True)
        yield from self._iter_strategy_candidates(open_findings)
        if self.allowed_keys is None:
            yield from _iter_pages(
                open_findings.filter(score__gte=DECISION_THRESHOLD).order_by("-score", "pk")
            )
        else:
            yield from map(_QueueCandidate, self._iter_by_keys(open_findings, self.allowed_keys))

    def _iter_strategy_candidates(
        self, open_findings: QuerySet[Finding]
    ) -> Iterator[_QueueCandidate]:
        strategy = storage.get_query_strategy(self.project)
        if strategy is None:
            return
        # Reserved findings stay in the ranking, where they demote similar ones.
        excluded_keys = () if self.includes_categories else strategy.category_finding_ids
        unsure = _get_user_verdicts(self.project, self.user).filter(answer=Answer.UNSURE)
        unsure_ids = list(unsure.values_list("finding__key", flat=True))
        keys = strategy.rank_questions(
            _get_outcomes_since_run(self.project), excluded_keys, unsure_ids
        )
        yield from map(
            _QueueCandidate, self._iter_by_keys(open_findings, filter(self._is_requested, keys))
        )

    def _iter_by_keys(
        self, open_findings: QuerySet[Finding], keys: Iterable[str]
    ) -> Iterator[Finding]:
        """Yield the `open_findings` with `keys`, in order. Store missing rows on demand."""
        for batch in iter_batches(keys, CANDIDATE_PAGE_SIZE):
            by_key = {finding.key: finding for finding in open_findings.filter(key__in=batch)}
            is_materialized = False
            for key in batch:
                if key not in by_key and not is_materialized:
                    queries.materialize_findings(self.project, batch)
                    by_key = {row.key: row for row in open_findings.filter(key__in=batch)}
                    is_materialized = True
                if key in by_key:
                    yield by_key[key]


def _iter_pages(candidates: QuerySet[Finding]) -> Iterator[_QueueCandidate]:
    """Yield `candidates` page by page: an open cursor would pin SQLite's read snapshot."""
    start = 0
    while page := list(candidates[start : start + CANDIDATE_PAGE_SIZE]):
        yield from map(_QueueCandidate, page)
        if len(page) < CANDIDATE_PAGE_SIZE:
            return
        start += CANDIDATE_PAGE_SIZE
