"""Query all findings of a project, whether or not they have a database row."""

from collections.abc import Collection, Iterator, Mapping
from dataclasses import fields, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any

from django.db.models import Q, QuerySet, StringAgg, Value

from curation.models import Finding, Project, Role, Verdict
from curation.services.common import storage
from curation.services.common.sanitization import sanitize_for_database
from curation.services.findings import index, search_text, snapshot_changes
from curation.services.findings.filters import (
    INDIVIDUALLY_REVIEWED,
    FindingFilter,
    filter_pending_disputes,
)
from curation.services.verdicts import reservations
from detectors.base import DECISION_THRESHOLD
from detectors.graph.store import quote_sql_string

if TYPE_CHECKING:
    import pyarrow as pa

# The order of every list. Ties keep the order of the run's results.
ORDER_SQL = "score DESC, source_row NULLS FIRST, row_pk"
# The groups of `matches` that the filter `predicate` selects: each path, and each predicate that
# is not only used on dependent nodes. `weight` sums cubed scores, which favors sure findings.
PREDICATE_GROUPS_SQL = """(
    SELECT term AS predicate, sum(finding_count)::BIGINT AS finding_count,
        sum(score_sum) / sum(finding_count) AS mean_score, sum(weight) AS weight
    FROM (
        SELECT *, unnest([predicate, path]) AS term FROM (
            SELECT predicate, path, count(*) AS finding_count, sum(score) AS score_sum,
                sum(score * score * score) AS weight
            FROM matches GROUP BY ALL
        )
    ) GROUP BY term HAVING bool_or(term = coalesce(path, predicate))
)"""
_IS_OPEN_SQL = "status = 'open' AND is_current"
_IS_LIKELY_SQL = f"score >= {DECISION_THRESHOLD}"
# For each field of a filter, its condition on the parameter of the same name.
_CONDITIONS_SQL = {
    "status": "status = $status AND (status <> 'open' OR is_current)",
    "kind": "kind = $kind",
    "detector": "contains(detector_names, ' ' || $detector || ' ')",
    "subject": "hash($subject::VARCHAR) IN (subject_hash, subject_text_id)",
    "predicate": "predicate = $predicate OR path = $predicate",
    "object": "object = $object",
    "min_score": "score >= $min_score",
    "is_category": "is_category = $is_category",
    "found_in_latest_run": f"""$found_in_latest_run AND (
        run_status = 'accepted' OR run_status = 'open' AND run_{_IS_LIKELY_SQL}
    )""",
    "of_class": """subject_text_id IN (
        SELECT hash(term) FROM instances_of((SELECT list(id) FROM terms WHERE term = $of_class))
        JOIN terms ON id = s
    )""",
}
# A row that is neither current nor answered was withdrawn, whatever the run says.
_MATCHES_SQL = """
    SELECT * FROM (
        SELECT findings.*, coalesce(status, 'open') AS status,
            coalesce(is_current, true) AS is_current, coalesce(is_answered, false) AS is_answered
        FROM {findings} AS findings LEFT JOIN (
            SELECT hash(key) AS key_hash, * EXCLUDE (key, keys)
            FROM (SELECT *, unnest(string_split(keys, ',')) AS key FROM statuses)
        ) USING (key_hash)
    ) WHERE (is_current OR is_answered) AND {conditions}
"""


class FindingQuery:
    """The findings of `project` that match `finding_filter`, as the SQL relation `matches`.

    `matches` has the columns of `index.COLUMNS_SQL`, and the current `status`, `is_current` and
    `is_answered`. Queries may also read the tables of the project's resource view.
    """

    def __init__(self, project: Project, finding_filter: FindingFilter) -> None:
        self.project = project
        self._filter = replace(finding_filter, **_sanitize_text_fields(finding_filter))
        self._index = index.get_index(project)
        self._params: dict[str, Any] = {}
        self._tables: dict[str, Any] = {}

    def fetch_rows(
        self, sql: str, params: Mapping[str, Any] | None = None, **tables: Any
    ) -> list[tuple[Any, ...]]:
        """Run `sql` with the named `params` and `tables`. A project without data gives no rows."""
        if self.project.snapshot is None:
            return []
        sql = f"WITH matches AS NOT MATERIALIZED ({self._matches_sql}) FROM ({sql})"
        graph = storage.get_project_view(self.project).graph
        return graph.fetch_rows(sql, {**self._params, **(params or {})}, **self._tables, **tables)

    def fetch_arrow(self, sql: str) -> pa.Table:
        """Run `sql`, whose result may be large. The project must have data."""
        sql = f"WITH matches AS NOT MATERIALIZED ({self._matches_sql}) FROM ({sql})"
        graph = storage.get_project_view(self.project).graph
        return graph.fetch_arrow(sql, self._params, **self._tables)

    @cached_property
    def _matches_sql(self) -> str:
        self._tables["statuses"] = _read_statuses(self.project)
        conditions = " AND ".join(f"({condition})" for condition in self._iter_conditions())
        findings = self._build_findings_sql()
        return _MATCHES_SQL.format(findings=findings, conditions=conditions or "true")

    def _build_rule_matches_sql(self, rule_keys: Collection[str]) -> str:
        """Return (rule_id, key_hash, score) for the findings of the rules with `rule_keys`."""
        if not (self._index and self.project.run and rule_keys):
            return "(SELECT '' AS rule_id, 0::UBIGINT AS key_hash, 0.0 AS score LIMIT 0)"
        relation = self._index.get_relation("rule_matches")
        # A rule that was written after the latest run is evaluated now.
        if new_keys := [key for key in rule_keys if key not in self._index.rule_keys]:
            self._tables["new_rule_matches"] = index.match_violations(
                storage.open_graph(self.project.run.snapshot),
                self._index.get_relation("findings"),
                list(self.project.rules.filter(key__in=new_keys)),
            )
            relation = f"({relation} UNION ALL FROM new_rule_matches)"
        key_list = ", ".join(map(quote_sql_string, rule_keys))
        return f"(FROM {relation} WHERE rule_id IN ({key_list}))"

    def _build_findings_sql(self) -> str:
        """Return the index with the rows that it lacks, narrowed by the filter's text."""
        unindexed = self.project.findings.all()
        findings, texts = [], []
        if self._index:
            unindexed = unindexed.filter(pk__gt=self._index.max_row_pk)
            unindexed = unindexed.exclude(source_run=self.project.run_id)
            findings.append(self._index.get_relation("findings"))
            texts.append(self._index.get_relation("texts"))
        stored = index.read_stored_findings(unindexed)
        if len(stored) or not self._index:
            self._tables["stored"] = stored
            stored_sql = f"""(SELECT {index.COLUMNS_SQL} FROM stored,
                (SELECT NULL AS source_row, NULL AS run_status, NULL AS run_score))"""
            findings = [f"(FROM {sql} ANTI JOIN {stored_sql} USING (key_hash))" for sql in findings]
            findings.append(stored_sql)
            if self._filter.text.strip():
                graph = storage.get_project_view(self.project).graph
                stored_texts = search_text.build_search_texts(graph, stored_sql, stored=stored)
                self._tables["stored_texts"] = stored_texts
                texts = [f"(FROM {sql} ANTI JOIN stored_texts USING (text_id))" for sql in texts]
                texts.append("(FROM stored_texts)")
        findings_sql, texts_sql = (f"({' UNION ALL '.join(parts)})" for parts in (findings, texts))
        if self._filter.text.strip():
            return search_text.build_search_sql(self._filter.text, findings_sql, texts_sql)
        return findings_sql

    def _iter_conditions(self) -> Iterator[str]:
        finding_filter, rows = self._filter, self.project.findings
        for field in fields(finding_filter):
            value = getattr(finding_filter, field.name)
            if field.name in _CONDITIONS_SQL and value != field.default:
                self._params[field.name] = value
                yield _CONDITIONS_SQL[field.name]
        if finding_filter.rule:
            rule_matches = self._build_rule_matches_sql([finding_filter.rule])
            yield f"key_hash IN (SELECT key_hash FROM {rule_matches})"
        if finding_filter.change:
            changes = snapshot_changes.get_changes_sql(self.project, finding_filter.snapshot)
            change = quote_sql_string(finding_filter.change)
            yield f"key_hash IN (SELECT hash(id) FROM {changes} WHERE change = {change})"
        if finding_filter.settled_in_run is not None:
            run_number = finding_filter.settled_in_run
            yield self._build_key_test(rows.filter(deciding_verdict__run__number=run_number))
        if finding_filter.individually_reviewed:
            yield self._build_key_test(rows.filter(INDIVIDUALLY_REVIEWED))
        if finding_filter.pending:
            yield from self._iter_pending_conditions()
        if finding_filter.user and _is_outcome_filter(finding_filter):
            concealed = rows.filter(
                pk__in=reservations.get_gold_standard_finding_ids(finding_filter.user)
            )
            yield f"NOT {self._build_key_test(concealed)}"

    def _iter_pending_conditions(self) -> Iterator[str]:
        """Yield the conditions that `review.queue` counts by, without a query on the index."""
        user = self._filter.user
        assert user
        open_rows = self.project.findings.filter(status=Finding.Status.OPEN, verdict_count__gt=0)
        verdicts = Verdict.objects.filter_effective().filter(project=self.project, user=user)
        is_answered = self._build_key_test(open_rows.filter(pk__in=verdicts.values("finding")))
        is_dispute = "false"
        if self.project.has_role(user, Role.CURATOR):
            is_dispute = self._build_key_test(filter_pending_disputes(self.project, user))
        yield f"{_IS_OPEN_SQL} AND {_IS_LIKELY_SQL} AND NOT {is_answered} OR {is_dispute}"
        if not self.project.can_decide_categories(user):
            yield "NOT is_category"

    def _build_key_test(self, rows: QuerySet[Finding]) -> str:
        """Return a condition that holds for the findings among `rows`."""
        if not (keys := rows.aggregate(keys=StringAgg("key", Value(",")))["keys"]):
            return "false"
        name = f"keys_{len(self._params)}"
        self._params[name] = keys
        return f"key_hash IN (SELECT hash(unnest(string_split(${name}, ','))))"


class RuleMatchQuery(FindingQuery):
    """A query whose `matches` has a row for each finding of each rule with one of `rule_keys`.

    Its columns are `rule_id`, `score` and the status columns. It reads no others from the index.
    """

    def __init__(self, project: Project, rule_keys: Collection[str], status: str = "") -> None:
        super().__init__(project, FindingFilter(status=status))
        self._rule_keys = rule_keys

    def _build_findings_sql(self) -> str:
        return self._build_rule_matches_sql(self._rule_keys)


def _is_outcome_filter(finding_filter: FindingFilter) -> bool:
    return bool(
        finding_filter.status
        or finding_filter.change
        or finding_filter.individually_reviewed
        or finding_filter.settled_in_run is not None
    )


def _sanitize_text_fields(finding_filter: FindingFilter) -> dict[str, Any]:
    values = vars(finding_filter).items()
    return {
        name: sanitize_for_database(str(value)) for name, value in values if isinstance(value, str)
    }


def _read_statuses(project: Project) -> pa.Table:
    """Return the state of every finding that is not simply open.

    The database joins the keys of each state, which is far faster than a Python tuple per row.
    """
    import pyarrow as pa

    rows = (
        project.findings.filter(Q(verdict_count__gt=0) | Q(is_current=False))
        .annotate(is_answered=Q(verdict_count__gt=0))
        .values("status", "is_current", "is_answered")
        .annotate(keys=StringAgg("key", Value(",")))
    )
    text, flag = pa.string(), pa.bool_()
    schema = pa.schema({"status": text, "is_current": flag, "is_answered": flag, "keys": text})
    return pa.Table.from_pylist([dict(row) for row in rows], schema)
