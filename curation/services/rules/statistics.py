"""Count each rule's violations, and the outcomes of the findings that violate it."""

from collections import defaultdict
from collections.abc import Sequence
from typing import TYPE_CHECKING

from django.db.models import QuerySet

from curation.models import Finding, Project, ProjectRule
from detectors import rules as library
from detectors.graph.store import Graph
from detectors.learning.rule_induction.activation import RuleStatistics
from detectors.rules.regex_timeouts import get_regex_timeout_error

if TYPE_CHECKING:
    import pyarrow as pa

FACT_FIELDS = ("kind", "subject", "predicate", "object")
# Equal for a violation and the finding that reports it.
FACT_HASH_SQL = f"hash({', '.join(f'{name}::VARCHAR' for name in FACT_FIELDS)})"
STATISTICS_FIELDS = [
    "violation_count",
    "initial_violation_count",
    "accepted_count",
    "rejected_count",
    "sampled_count",
]


def get_rule_statistics(row: ProjectRule) -> RuleStatistics:
    """Return the counts that the state of `row` is derived from."""
    initial_count = row.initial_violation_count
    violation_count = row.violation_count if initial_count is None else initial_count
    return RuleStatistics(
        max(violation_count, row.accepted_count + row.rejected_count),
        row.accepted_count,
        row.rejected_count,
        row.sampled_count,
    )


def update_rule_statistics(project: Project, graph: Graph | None, rows: list[ProjectRule]) -> None:
    """Set the `STATISTICS_FIELDS` of `rows`, and link each to the settled findings that violate it.

    Without a `graph`, the violation counts stay as they are.
    """
    if not rows:
        return
    settled = project.findings.filter(status__in=Finding.SETTLED)
    pk_by_key = {row.key: row.pk for row in rows}
    links = set(settled.filter(rule__in=pk_by_key.values()).values_list("rule", "pk"))
    if graph:
        violations = get_violations(graph, rows)
        links |= {(pk_by_key[key], pk) for key, pk in match_findings(graph, violations, settled)}
        counts = dict(graph.fetch_rows("SELECT rule, count(*) FROM v GROUP BY rule", v=violations))
        for row in rows:
            row.violation_count = counts.get(row.key, 0)
    outcomes = _load_outcomes(settled, _store_evidence(project, links))
    for row in rows:
        row.accepted_count = sum(is_accepted for is_accepted, _ in outcomes[row.pk])
        row.rejected_count = len(outcomes[row.pk]) - row.accepted_count
        row.sampled_count = sum(map(all, outcomes[row.pk]))
        if row.initial_violation_count is None:
            row.initial_violation_count = row.violation_count


def _store_evidence(project: Project, links: set[tuple[int, int]]) -> set[tuple[int, int]]:
    """Add the (rule pk, finding pk) `links`, and return all of the project's."""
    evidence = ProjectRule.evidence.through.objects
    stored = set(
        evidence.filter(projectrule__project=project).values_list("projectrule", "finding")
    )
    evidence.bulk_create(
        [evidence.model(projectrule_id=rule_pk, finding_id=pk) for rule_pk, pk in links - stored],
        ignore_conflicts=True,
    )
    return stored | links


def _load_outcomes(
    settled: QuerySet[Finding], links: set[tuple[int, int]]
) -> dict[int, list[tuple[bool, bool]]]:
    """Return (is accepted, was sampled at random) for the linked findings, by rule pk."""
    rows = settled.values_list("pk", "status", "rule", "is_rule_sample", "is_audit_sample")
    row_by_pk = {row[0]: row for row in rows}
    outcomes = defaultdict(list)
    for rule_pk, finding_pk in links:
        if row := row_by_pk.get(finding_pk):
            _, status, reported_rule_pk, is_rule_sample, is_audit_sample = row
            # A sample of one rule's violations is not a random sample of another's.
            is_random = is_audit_sample or (is_rule_sample and reported_rule_pk == rule_pk)
            outcomes[rule_pk].append((status == Finding.Status.ACCEPTED, is_random))
    return outcomes


def get_violations(graph: Graph, rows: Sequence[ProjectRule]) -> pa.Table:
    """Return `hash_violations` for `rows`. Each rule is evaluated once for each open graph.

    A pattern that a new import has made too slow is skipped, so that a curator can retire it.
    """
    import pyarrow as pa

    cache = graph.get_or_compute(_create_violation_cache)
    uncached = [row.rule for row in rows if row.key not in cache]
    if rules := [rule for rule in uncached if not get_regex_timeout_error(graph, rule)]:
        sql = "SELECT rule, list(fact_hash) AS hashes FROM violations GROUP BY rule"
        grouped = graph.fetch_arrow(sql, violations=hash_violations(graph, rules))
        slices = {key: grouped.slice(i, 1) for i, key in enumerate(grouped["rule"].to_pylist())}
        cache |= {rule.id: slices.get(rule.id, grouped.slice(0, 0)) for rule in rules}
    if not (tables := [cache[row.key] for row in rows if row.key in cache]):
        return hash_violations(graph, [])
    sql = "SELECT rule, unnest(hashes) AS fact_hash FROM lists"
    return graph.fetch_arrow(sql, lists=pa.concat_tables(tables).combine_chunks())


def _create_violation_cache(graph: Graph) -> dict[str, pa.Table]:
    return {}


def hash_violations(graph: Graph, rules: Sequence[library.Rule]) -> pa.Table:
    """Return (rule, fact_hash) for each violation of `rules`, without exemptions."""
    violations = library.find_violations(graph, list(map(library.Constraint, rules)))
    sql = f"SELECT rule::VARCHAR AS rule, {FACT_HASH_SQL} AS fact_hash FROM violations"
    return graph.fetch_arrow(sql, violations=violations)


def match_findings(
    graph: Graph, violations: pa.Table, findings: QuerySet[Finding]
) -> list[tuple[str, int]]:
    """Return (rule key, finding pk) for each of `findings` that reports one of `violations`."""
    import pyarrow as pa

    if not (rows := list(findings.values_list("pk", *FACT_FIELDS))):
        return []
    return graph.fetch_rows(
        f"SELECT rule, pk FROM findings JOIN violations ON fact_hash = {FACT_HASH_SQL}",
        findings=pa.table(list(zip(*rows, strict=True)), names=["pk", *FACT_FIELDS]),
        violations=violations,
    )
