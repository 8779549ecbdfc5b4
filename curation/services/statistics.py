"""Compute the statistics of the Overview, its API route and the report."""

import json
from collections import Counter, defaultdict
from dataclasses import dataclass

from django.contrib.auth.models import User
from django.db.models import Count, Model, QuerySet, TextField
from django.db.models.functions import Cast

from curation.models import Answer, Finding, Job, Project, Run, Verdict
from curation.services.findings import counts, labels
from curation.services.findings.filters import INDIVIDUALLY_REVIEWED
from curation.services.verdicts import reservations

Status = Finding.Status


@dataclass(frozen=True)
class ProjectStatistics:
    """Counts of findings by status, and of verdicts. Field names are those of the API.

    `accuracy` is the fraction of correct facts with its 95% interval, from the audit sample.
    """

    open: int
    accepted: int
    rejected: int
    disputed: int
    verdicts: int
    accuracy: tuple[float, float, float] | None


@dataclass(frozen=True)
class RunStatistics:
    """The review work done while `run` was the latest. A group decision counts as one verdict."""

    run: Run
    found: int
    verdicts: int
    settled: int

    @property
    def per_verdict(self) -> float | None:
        return self.settled / self.verdicts if self.verdicts else None


@dataclass(frozen=True)
class DetectorStatistics:
    name: str
    accepted: int
    rejected: int

    @property
    def precision(self) -> float:
        return self.accepted / (self.accepted + self.rejected)


def get_project_statistics(project: Project, user: User | None = None) -> ProjectStatistics:
    """Return the totals of `project`, as `user` may see them."""
    from detectors.learning import accuracy

    answered = _filter_visible(project, user).filter(verdict_count__gt=0)
    status_counts = _count_by_column(answered, "status")
    audit_sample = labels.filter_settled_findings(project).filter(is_audit_sample=True)
    return ProjectStatistics(
        open=counts.count_likely_open(project),
        accepted=status_counts[Status.ACCEPTED],
        rejected=status_counts[Status.REJECTED],
        disputed=status_counts[Status.DISPUTED],
        verdicts=_count_verdicts_by_run(project).total(),
        accuracy=accuracy.estimate_accuracy(list(map(labels.build_label, audit_sample))),
    )


def get_run_statistics(project: Project, user: User | None = None) -> list[RunStatistics]:
    """Return the statistics of each finished run, oldest first, as `user` may see them."""
    verdict_counts = _count_verdicts_by_run(project)
    accepted = _filter_visible(project, user).filter(status=Status.ACCEPTED)
    settled_counts = _count_by_column(accepted, "deciding_verdict__run")
    runs = project.runs.filter(job__status=Job.Status.DONE).select_related("job", "snapshot")
    return [
        RunStatistics(run, run.finding_count, verdict_counts[run.pk], settled_counts[run.pk])
        for run in runs.defer("summary").order_by("number")
    ]


def get_detector_statistics(project: Project, user: User | None = None) -> list[DetectorStatistics]:
    """Return each detector's outcomes, without group decisions, which would outweigh the rest."""
    reviewed = _filter_visible(project, user).filter(INDIVIDUALLY_REVIEWED)
    rows = reviewed.values_list(Cast("detectors", TextField()), "status").annotate(Count("pk"))
    status_counts: dict[str, Counter[str]] = defaultdict(Counter)
    for detectors_json, status, count in rows:
        for name in json.loads(detectors_json):
            status_counts[name][status] += count
    return [
        DetectorStatistics(name, counter[Status.ACCEPTED], counter[Status.REJECTED])
        for name, counter in sorted(status_counts.items())
    ]


def _filter_visible(project: Project, user: User | None) -> QuerySet[Finding]:
    """Exclude the gold-standard questions of `user`, as the list of findings does."""
    concealed_pks = reservations.get_gold_standard_finding_ids(user) if user else ()
    return project.findings.exclude(pk__in=concealed_pks)


def _count_verdicts_by_run(project: Project) -> Counter[object]:
    individual = Verdict.objects.filter_effective().filter_individual().filter(project=project)
    groups = project.group_decisions.filter(undone_by=None).exclude(answer=Answer.UNDO)
    return _count_by_column(individual, "run") + _count_by_column(groups, "run")


def _count_by_column(rows: QuerySet[Model], column: str) -> Counter[object]:
    return Counter(dict(rows.order_by().values_list(column).annotate(Count("pk"))))
