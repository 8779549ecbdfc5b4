"""Compare the findings of a snapshot with those of the snapshot before it."""

from pathlib import Path
from typing import Any

from curation.models import Finding, Project, Run, Snapshot
from curation.services.common import decisions, storage
from curation.services.findings.filters import Change
from detectors.base import DECISION_THRESHOLD
from detectors.filesystem import write_atomically
from detectors.fixes.decisions import find_reversed_findings
from detectors.graph.store import to_parquet_relation

# The columns id and change, in the directory of a run.
CHANGES_FILE = "changes.parquet"
# The API's summary names this many. The filter `change` lists all.
MAX_SUMMARY_KEYS = 20
ERROR_FIELDS = ("key", "kind", "subject", "predicate", "object", "values")

# Only resources that changed count: elsewhere it is the verdicts that have moved the scores.
_NEW_FINDINGS_SQL = f"""
    SELECT id, 'new' AS change FROM {{after}} ANTI JOIN known_errors USING (id)
    ANTI JOIN (FROM {{before}} WHERE score >= {DECISION_THRESHOLD}) USING (id)
    WHERE score >= {DECISION_THRESHOLD} AND status <> 'rejected' AND subject IN ({{resources}})
"""


def compare_with_previous(run: Run) -> dict[str, Any] | None:
    """Write the changes of the snapshot of `run`, and return their summary.

    Return None if there is no previous snapshot, or if either was pruned. The count of new
    findings is None if the previous snapshot has no run.
    """
    import pyarrow as pa

    from detectors.fixes.diff import (
        compute_fact_changes,
        find_present_errors,
        find_unverifiable_errors,
    )

    snapshot, previous = run.snapshot, run.snapshot.previous
    if previous is None or previous.pruned or snapshot.pruned:
        return None
    before, after = storage.open_graph(previous), storage.open_graph(snapshot)
    accepted = run.project.findings.filter(status=Finding.Status.ACCEPTED)
    errors = list(accepted.filter(settled_at__lte=snapshot.created_at).values(*ERROR_FIELDS))
    reversed_keys = find_reversed_findings(decisions.list_decisions(run.project))
    errors = [error for error in errors if error["key"] not in reversed_keys]
    present_before, present_after = (
        find_present_errors(graph, errors) for graph in (before, after)
    )
    # An error on triples that an import skipped is neither fixed by it nor back after it.
    unknown_before = find_unverifiable_errors(before, errors)
    if snapshot.origin != Snapshot.Origin.FIXES:
        unknown_after = find_unverifiable_errors(after, errors)
        present_before, present_after = (
            present_before - unknown_after,
            present_after - unknown_after,
        )
    present_before |= present_after & unknown_before
    keys_by_change = {
        Change.FIXED.value: sorted(present_before - present_after),
        Change.RETURNED.value: sorted(present_after - present_before),
        Change.REMAINING.value: sorted(present_before & present_after),
    }
    fact_changes = compute_fact_changes(before, after)
    sql = "FROM known_errors"
    if previous_run := _get_latest_run(previous):
        sql += " UNION ALL " + _NEW_FINDINGS_SQL.format(
            before=storage.open_results(previous_run).relation,
            after=storage.open_results(run).relation,
            resources=fact_changes.resources,
        )
    known_errors = pa.Table.from_pylist(
        [{"id": key, "change": change} for change, keys in keys_by_change.items() for key in keys],
        pa.schema({"id": pa.string(), "change": pa.string()}),
    )
    with write_atomically(run.directory / CHANGES_FILE) as path:
        changes = after.write_parquet(path, sql, known_errors=known_errors)
        new_count = after.fetch_scalar(f"SELECT count(*) FROM {changes} WHERE change = 'new'")
    return {
        "against": previous.number,
        "facts": {"added": fact_changes.added, "removed": fact_changes.removed},
        "new": new_count if previous_run else None,
        **{change: len(keys) for change, keys in keys_by_change.items()},
        "fixed_keys": keys_by_change[Change.FIXED][:MAX_SUMMARY_KEYS],
        "returned_keys": keys_by_change[Change.RETURNED][:MAX_SUMMARY_KEYS],
    }


def get_changes_sql(project: Project, snapshot_number: int | None) -> str:
    """Return the relation (id, change) of a snapshot, by default that of the latest run.

    It is empty for an unknown, first or pruned snapshot.
    """
    run = project.run
    if snapshot_number is not None:
        snapshot = project.snapshots.filter(number=snapshot_number).first()
        run = _get_latest_run(snapshot) if snapshot else None
    if run and (path := _find_changes_file(run)):
        return to_parquet_relation(path)
    return "(SELECT '' AS id, '' AS change LIMIT 0)"


def _find_changes_file(run: Run) -> Path | None:
    path = run.directory / CHANGES_FILE
    # Runs of earlier versions have only the summary.
    return path if path.exists() or compare_with_previous(run) else None


def _get_latest_run(snapshot: Snapshot) -> Run | None:
    """Return the latest finished run of `snapshot`, if its results still exist."""
    run = snapshot.runs.exclude(directory_name="").first()
    return run if run and run.directory.exists() else None
