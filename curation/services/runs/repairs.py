"""The repairs that a run induces from corrections, and the reranks that keep them current."""

from django.db.models import F

from curation.models import Finding, Job, Project
from curation.services.runs import scheduling


def get_repair_titles(project: Project) -> dict[str, str]:
    """Return the sentence of each repair of the latest run, by the cluster of its findings."""
    return project.run.summary.get("repairs", {}) if project.run else {}


def rerank_after_correction(finding: Finding) -> None:
    """Start a run if the correction that settled `finding` may teach a repair, or contradicts one.

    The second, third and fourth typed corrections of a property start one, and then each that
    doubles their count, so corrections without a pattern cause few runs.
    """
    project, verdict = finding.project, finding.deciding_verdict
    if not (project.run and verdict and verdict.added):
        return
    if verdict.added in (finding.replacement, finding.object):
        return
    corrected = project.findings.filter(
        status=Finding.Status.ACCEPTED,
        predicate=finding.predicate,
        deciding_verdict__added__isnull=False,
    )
    count = corrected.exclude(replacement=F("deciding_verdict__added")).count()
    is_due = count == 3 or (count > 1 and count.bit_count() == 1)
    if is_due or finding.cluster in get_repair_titles(project):
        scheduling.start_run(project, automatic=True)


def rerank_after_withdrawal(project: Project) -> None:
    """Start a run after a correction was undone, if a repair may have been induced from it."""
    is_running = project.runs.filter(job__status=Job.Status.RUNNING).exists()
    if project.run and (is_running or get_repair_titles(project)):
        scheduling.start_run(project, automatic=True)
