"""Count findings. Each count equals the length of the `FindingList` that its link opens."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable
from typing import NamedTuple

from curation.models import Finding, Project, ProjectRule, Snapshot
from curation.services.findings import index, snapshot_changes
from curation.services.findings.filters import FindingFilter
from curation.services.findings.search import FindingQuery, RuleMatchQuery
from detectors.base import DECISION_THRESHOLD


class StatusCounts(NamedTuple):
    total: int = 0
    open: int = 0
    accepted: int = 0
    rejected: int = 0


def count_findings(project: Project, finding_filter: FindingFilter) -> int:
    """Return the number of findings that match `finding_filter`."""
    rows = FindingQuery(project, finding_filter).fetch_rows("SELECT count(*) FROM matches")
    return int(rows[0][0]) if rows else 0


def count_likely_open(project: Project, *, include_categories: bool = True) -> int:
    """Return the number of likely open findings.

    Every card shows this count, so it comes from the index's totals, without a scan of the index:
    the rows that are open, plus the findings that still have no row.
    """
    likely = project.findings.filter(score__gte=DECISION_THRESHOLD)
    if not include_categories:
        likely = likely.filter(is_category=False)
    count = likely.filter(status=Finding.Status.OPEN, is_current=True).count()
    if finding_index := index.get_index(project):
        count += finding_index.unstored_count
        count -= 0 if include_categories else finding_index.unstored_category_count
        count -= likely.filter(source_run=project.run_id, pk__gt=finding_index.max_row_pk).count()
    return count


def count_by_rule(project: Project, rule_keys: Collection[str]) -> dict[str, StatusCounts]:
    """Return the number of findings of each rule. A finding counts for every rule it violates."""
    rows = RuleMatchQuery(project, rule_keys).fetch_rows("""
        SELECT rule_id, count(*), count(*) FILTER (status = 'open' AND is_current),
            count(*) FILTER (status = 'accepted'), count(*) FILTER (status = 'rejected')
        FROM matches GROUP BY ALL
    """)
    counts = {rule_key: StatusCounts(*status_counts) for rule_key, *status_counts in rows}
    return dict.fromkeys(rule_keys, StatusCounts()) | counts


def update_proposed_rule_counts(project: Project) -> None:
    """Store the number of findings of each rule that has not been measured on the graph."""
    rules = list(project.rules.filter(initial_violation_count=None).only("key", "violation_count"))
    counts = count_by_rule(project, [rule.key for rule in rules])
    changed = [rule for rule in rules if rule.violation_count != counts[rule.key].total]
    for rule in changed:
        rule.violation_count = counts[rule.key].total
    ProjectRule.objects.bulk_update(changed, ["violation_count"], batch_size=100)


def count_changes(project: Project, snapshots: Iterable[Snapshot]) -> dict[int, Counter[str]]:
    """Return the number of findings that can be listed, by snapshot number and `Change`."""
    relations = [
        f"SELECT {snapshot.number} AS number, change, hash(id) AS key_hash "
        f"FROM {snapshot_changes.get_changes_sql(project, snapshot.number)}"
        for snapshot in snapshots
        if snapshot.changes
    ]
    counts: dict[int, Counter[str]] = defaultdict(Counter)
    if relations:
        for number, change, count in FindingQuery(project, FindingFilter()).fetch_rows(f"""
            SELECT number, change, count(*) FROM ({" UNION ALL ".join(relations)})
            SEMI JOIN matches USING (key_hash) GROUP BY ALL
        """):
            counts[number][change] = count
    return counts
