"""The changes that decisions call for, and how far the current snapshot has them."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from django.db.models import QuerySet
from django.db.models.expressions import RawSQL

from curation.models import AppliedFix, Finding, Project, Snapshot
from curation.services.common import decisions
from curation.services.common.batching import iter_batches
from detectors.fixes.constraints import derive_constraints
from detectors.fixes.decisions import Decision
from detectors.fixes.edits import Triple
from detectors.fixes.replay import CleanedGraph


@dataclass(frozen=True)
class Change:
    """A value of one property to remove, one to add, or both, for the finding `finding_id`."""

    finding_id: str
    subject: str
    predicate: str
    removed: str | None
    added: str | None


def list_effective_changes(project: Project) -> list[Change]:
    """Return the changes of all decisions, oldest first, whether or not a snapshot has them."""
    return list(_iter_changes(decisions.list_decisions(project)))


def list_pending_changes(cleaned: CleanedGraph) -> list[Change]:
    """Return the changes that `cleaned` has and its snapshot lacks, oldest first."""
    differences = _find_differences(cleaned)
    pending = [
        decision for decision in reversed(cleaned.decisions) if _consume(differences, decision)
    ]
    return list(_iter_changes(reversed(pending)))


def list_inverse_changes(project: Project, cleaned: CleanedGraph) -> list[Change]:
    """Return the changes that revert fixes which the snapshot has and `cleaned` no longer has."""
    differences = _find_differences(cleaned)
    for decision in cleaned.decisions:
        _consume(differences, decision)
    if not differences:
        return []
    applied_fixes = AppliedFix.objects.filter(snapshot__project=project).order_by("-pk")
    changes = []
    for key, subject, predicate, removed, added in applied_fixes.values_list(
        "finding__key", "finding__subject", "finding__predicate", "removed", "added"
    ):
        inverse: list[str | None] = []
        for value, belongs in ((added, False), (removed, True)):
            assertion = Triple(subject, predicate, value or ""), belongs
            inverse.append(value if assertion in differences else None)
            differences.discard(assertion)
        if any(inverse):
            changes.append(Change(key, subject, predicate, *inverse))
    return changes


def filter_awaiting_replacement(
    project: Project, cleaned: CleanedGraph | None = None
) -> QuerySet[Finding]:
    """Return the accepted findings without a fix whose errors the cleaned graph still has.

    `cleaned` is built if it is needed and not given.
    """
    findings = project.findings.filter(
        status=Finding.Status.ACCEPTED, deciding_verdict__removed=None, deciding_verdict__added=None
    )
    if project.snapshot is None or not (rows := list(findings.values_list("key", "pk"))):
        return findings
    constraints = derive_constraints(cleaned or decisions.build_cleaned_graph(project))
    keys = {constraint.decision.finding_id for constraint in constraints if constraint.awaits_fix}
    # Inlined, because SQLite limits the number of parameters.
    resolved = ", ".join(str(pk) for key, pk in rows if key not in keys)
    return findings.exclude(pk__in=RawSQL(resolved, ())) if resolved else findings


def record_applied_fixes(snapshot: Snapshot, changes: Iterable[Change]) -> None:
    for batch in iter_batches(changes):
        findings = snapshot.project.findings.filter(key__in=[item.finding_id for item in batch])
        primary_keys = dict(findings.values_list("key", "pk"))
        AppliedFix.objects.bulk_create(
            AppliedFix(
                snapshot=snapshot,
                finding_id=primary_keys[change.finding_id],
                removed=change.removed,
                added=change.added,
            )
            for change in batch
        )


def _iter_changes(source_decisions: Iterable[Decision]) -> Iterator[Change]:
    for decision in source_decisions:
        for fix in decision.fixes:
            # A fix that moves a value to another property is one change of each.
            for key in dict.fromkeys(triple[:2] for triple in fix if triple):
                values = (triple.object if triple and triple[:2] == key else None for triple in fix)
                yield Change(decision.finding_id, *key, *values)


def _find_differences(cleaned: CleanedGraph) -> set[tuple[Triple, bool]]:
    """Return each triple on which `cleaned` differs from its snapshot, and whether it has it."""
    edits = cleaned.pending_edits
    return {(quad.triple, quad in edits.added) for quad in edits.removed | edits.added}


def _consume(differences: set[tuple[Triple, bool]], decision: Decision) -> bool:
    """Remove the `differences` that the fixes of `decision` explain. Return whether any did."""
    explained = differences.intersection(decision.iter_assertions() if decision.fixes else ())
    differences -= explained
    return bool(explained)
