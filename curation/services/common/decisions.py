"""A project's history of decisions, and the cleaned graph that results from it."""

from django.db.models import F

from curation.models import Answer, Finding, Project, Verdict
from curation.services.common import storage
from detectors.fixes.decisions import Claim, Decision, deduplicate_decisions
from detectors.fixes.replay import CleanedGraph, replay_decisions


def list_decisions(project: Project) -> list[Decision]:
    """Return one decision for each accepted finding of `project`, oldest first."""
    verdicts = (
        Verdict.objects.filter_effective()
        .filter(project=project, answer=Answer.ACCEPT, finding__status=Finding.Status.ACCEPTED)
        .exclude(source=Verdict.Source.TEST)
        .order_by("created_at", "pk")
    )
    # Dictionaries, because model instances take seconds for a large group decision.
    rows = verdicts.values(
        "removed",
        "added",
        "created_at",
        key=F("finding__key"),
        kind=F("finding__kind"),
        subject=F("finding__subject"),
        predicate=F("finding__predicate"),
        object=F("finding__object"),
        values=F("finding__values"),
        deciding_removed=F("finding__deciding_verdict__removed"),
        deciding_added=F("finding__deciding_verdict__added"),
        deciding_rater=F("finding__deciding_verdict__rater"),
        deciding_user=F("finding__deciding_verdict__user__username"),
    )
    decisions = []
    for row in rows:
        if (row["removed"], row["added"]) == (row["deciding_removed"], row["deciding_added"]):
            is_missing = row["kind"] == Finding.Kind.MISSING
            claim = Claim(
                is_missing, row["subject"], row["predicate"], row["object"], tuple(row["values"])
            )
            fixes = claim.build_fixes(row["removed"], row["added"])
            rater_name = row["deciding_rater"] or row["deciding_user"]
            decisions.append(Decision(row["key"], claim, fixes, rater_name, row["created_at"]))
    return deduplicate_decisions(decisions)


def build_cleaned_graph(project: Project) -> CleanedGraph:
    """Return the last import of `project` with its decisions applied."""
    return replay_decisions(storage.get_project_graph(project), list_decisions(project))
