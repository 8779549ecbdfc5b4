"""Measure each rater's volume, speed and accuracy."""

from collections import defaultdict
from dataclasses import dataclass
from datetime import timedelta
from itertools import pairwise
from statistics import median

from django.contrib.auth.models import User
from django.db.models import Count, Q

from curation.models import Answer, Finding, Project, Role, Verdict

# A longer interval between two answers is a break, not a hard card.
MAX_ANSWER_INTERVAL = timedelta(minutes=10)
# Speed is measured on this many of the project's latest answers.
ANSWER_INTERVAL_SAMPLE_SIZE = 5000

_IS_SETTLED_VOTE = Q(finding__status__in=Finding.SETTLED) & ~Q(answer=Answer.UNSURE)
_MATCHES_OUTCOME = Q(answer=Answer.ACCEPT, finding__status=Finding.Status.ACCEPTED) | Q(
    answer=Answer.REJECT, finding__status=Finding.Status.REJECTED
)
_IS_SHARED = _IS_SETTLED_VOTE & Q(source=Verdict.Source.REVIEW, finding__verdict_count__gt=1)
_IS_GOLD_STANDARD = _IS_SETTLED_VOTE & Q(source=Verdict.Source.TEST)


@dataclass(frozen=True)
class RaterStatistics:
    """Field names are those of the API, where `tests` are gold-standard questions.

    `agreement` is with the outcome, on findings that others answered too.
    """

    user: User
    is_member: bool
    role: str
    verdicts: int
    seconds_per_verdict: float | None
    agreement: float | None
    tests: int
    test_accuracy: float | None


def get_rater_statistics(project: Project) -> list[RaterStatistics]:
    """Return the statistics of members and former raters, in descending order of verdicts."""
    verdicts = Verdict.objects.filter_effective().filter_individual().filter(project=project)
    rows = verdicts.values_list("user").annotate(
        total=Count("pk"),
        shared=Count("pk", filter=_IS_SHARED),
        agreed=Count("pk", filter=_IS_SHARED & _MATCHES_OUTCOME),
        gold=Count("pk", filter=_IS_GOLD_STANDARD),
        correct=Count("pk", filter=_IS_GOLD_STANDARD & _MATCHES_OUTCOME),
    )
    counts_by_user = {user_pk: counts for user_pk, *counts in rows}
    roles = dict(project.memberships.values_list("user", "role"))
    median_seconds, statistics = _get_median_answer_seconds(project), []
    for user in User.objects.filter(pk__in={*roles, *counts_by_user}).order_by("username"):
        total, shared, agreed, gold, correct = counts_by_user.get(user.pk, [0] * 5)
        statistics.append(
            RaterStatistics(
                user=user,
                is_member=user.pk in roles,
                role=Role.ADMIN if user.is_superuser else roles.get(user.pk, ""),
                verdicts=total,
                seconds_per_verdict=median_seconds.get(user.pk),
                agreement=agreed / shared if shared else None,
                tests=gold,
                test_accuracy=correct / gold if gold else None,
            )
        )
    return sorted(statistics, key=lambda rater: -rater.verdicts)


def _get_median_answer_seconds(project: Project) -> dict[int, float]:
    """Return the median interval between consecutive answers, by user pk."""
    latest = Verdict.objects.filter_individual().filter(project=project).order_by("-pk")
    times_by_user = defaultdict(list)
    for user_pk, created_at in latest.values_list("user", "created_at")[
        :ANSWER_INTERVAL_SAMPLE_SIZE
    ]:
        times_by_user[user_pk].append(created_at)
    intervals_by_user = {
        user_pk: [
            end - start for end, start in pairwise(times) if end - start < MAX_ANSWER_INTERVAL
        ]
        for user_pk, times in times_by_user.items()
    }
    return {
        user_pk: median(interval.total_seconds() for interval in intervals)
        for user_pk, intervals in intervals_by_user.items()
        if intervals
    }
