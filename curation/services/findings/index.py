"""Build and open the index of a run: one Parquet row for every finding of the project.

The index merges the run's results with the rows that the database held when it was built. A row
wins over the run's record, because a settled finding stays as its raters saw it. Statuses change
with every verdict, so `search.py` joins them from the database. The index is derived data:
backups omit it, and it is built on first use where it is absent.
"""

import json
import threading
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

import duckdb
from django.db.models import QuerySet

from curation.models import Finding, Project, ProjectRule, Run
from curation.services.common import storage
from curation.services.findings import owners, search_text
from curation.services.rules import statistics
from detectors.base import DECISION_THRESHOLD
from detectors.filesystem import write_atomically
from detectors.graph.store import Graph, to_parquet_relation
from detectors.view.resource_view import open_view

if TYPE_CHECKING:
    import pyarrow as pa

# Increment the number when the columns or `search_text.tokenize` change. The index stores the
# values of DuckDB's `hash`, which may differ between its versions.
INDEX_DIRECTORY_NAME = f"index-2-{duckdb.__version__}"

# `key_hash` stands for `id` in joins, where it is three times as fast. `source_row` is the row
# number in the run's results, and `row_pk` the primary key of the finding's database row.
COLUMNS_SQL = f"""
    id, hash(id) AS key_hash, kind, subject, predicate, object, claim, "values", replacement,
    hash(subject) AS subject_hash, owner, path,
    score, ' ' || array_to_string(detectors, ' ') || ' ' AS detector_names, message, cluster,
    is_category, source_row::INT AS source_row, row_pk::BIGINT AS row_pk,
    run_status::VARCHAR AS run_status, run_score::DOUBLE AS run_score,
    {search_text.TEXT_ID_COLUMNS_SQL}
"""
_FINDINGS_SQL = f"""
    WITH run AS NOT MATERIALIZED (
        SELECT *, category AS is_category, status AS run_status, score AS run_score FROM {{results}}
    )
    SELECT {COLUMNS_SQL} FROM (SELECT *, NULL AS row_pk FROM run ANTI JOIN stored USING (id))
    UNION ALL
    SELECT {COLUMNS_SQL}
    FROM stored LEFT JOIN (SELECT id, source_row, run_status, run_score FROM run) USING (id)
"""
_build_lock = threading.Lock()


@dataclass(frozen=True)
class FindingIndex:
    """The files of an index, and the state of the database that they cover.

    `max_row_pk` is the highest primary key among the rows that it includes. `rule_keys` are the
    rules that it has evaluated. The two counts are of likely findings that had no row.
    """

    directory: Path
    max_row_pk: int
    rule_keys: Collection[str]
    unstored_count: int
    unstored_category_count: int

    def get_relation(self, name: str) -> str:
        """Return the table `name` as SQL: "findings", "texts" or "rule_matches"."""
        return to_parquet_relation(self.directory / f"{name}.parquet")


def get_index(project: Project) -> FindingIndex | None:
    """Return the index of the latest run of `project`, or None before its first run."""
    if project.run is None:
        return None
    project.run.project = project
    directory = project.run.directory / INDEX_DIRECTORY_NAME
    if not directory.exists():
        build_index(project.run)
    return _load_index(directory)


def read_records(project: Project, keys: Collection[str]) -> list[dict[str, Any]]:
    """Return the records of the latest run whose id is in `keys`."""
    finding_index, results = get_index(project), storage.get_project_results(project)
    if not (finding_index and results):
        return []
    rows = storage.get_project_graph(project).fetch_rows(
        f"""
        SELECT source_row FROM {finding_index.get_relation("findings")} WHERE source_row IS NOT NULL
            AND key_hash IN (SELECT hash(unnest(from_json(?, '["VARCHAR"]'))))
        """,
        [json.dumps(list(keys))],
    )
    return results.read_rows(sorted(source_row for (source_row,) in rows))


@lru_cache(maxsize=8)
def _load_index(directory: Path) -> FindingIndex:
    manifest = json.loads((directory / "manifest.json").read_bytes())
    return FindingIndex(directory, **manifest | {"rule_keys": frozenset(manifest["rule_keys"])})


def build_index(run: Run) -> None:
    """Write the index of `run`, unless another thread has done so."""
    directory = run.directory / INDEX_DIRECTORY_NAME
    with _build_lock:
        if not directory.exists():
            with write_atomically(directory) as temporary_directory:
                temporary_directory.mkdir()
                _write_index(run, temporary_directory)


def _write_index(run: Run, directory: Path) -> None:
    owners.fill_missing_owners(run.project)
    graph, results = storage.open_graph(run.snapshot), storage.open_results(run)
    stored, rules = read_stored_findings(run.project.findings.all()), list(run.project.rules.all())
    sql = _FINDINGS_SQL.format(results=results.relation)
    findings = graph.write_parquet(directory / "findings.parquet", sql, stored=stored)
    view = open_view(graph, run.project.view_options)
    texts = search_text.build_search_texts(view.graph, findings)
    graph.write_parquet(directory / "texts.parquet", "FROM texts", texts=texts)
    graph.write_parquet(
        directory / "rule_matches.parquet",
        f"""
        FROM violations UNION SELECT rule_id, key_hash, score FROM {findings} JOIN (
            SELECT rule_id, id FROM {results.relation} WHERE rule_id IS NOT NULL UNION FROM evidence
        ) USING (id) ORDER BY rule_id
        """,
        violations=match_violations(graph, findings, rules),
        evidence=_read_rule_evidence(run.project),
    )
    [(unstored_count, unstored_category_count)] = graph.fetch_rows(f"""
        SELECT count(*), count(*) FILTER (is_category) FROM {findings}
        WHERE row_pk IS NULL AND score >= {DECISION_THRESHOLD}
    """)
    manifest = {
        "max_row_pk": max(stored["row_pk"].to_pylist(), default=0),
        "rule_keys": [rule.key for rule in rules],
        "unstored_count": unstored_count,
        "unstored_category_count": unstored_category_count,
    }
    (directory / "manifest.json").write_text(json.dumps(manifest), encoding="utf-8")


def match_violations(graph: Graph, findings: str, rules: Sequence[ProjectRule]) -> pa.Table:
    """Return (rule_id, key_hash, score) for each of `rules` that a row of `findings` violates."""
    return graph.fetch_arrow(
        f"""
        SELECT DISTINCT rule AS rule_id, key_hash, score
        FROM {findings} JOIN violations ON fact_hash = {statistics.FACT_HASH_SQL}
        """,
        violations=statistics.get_violations(graph, rules),
    )


def read_stored_findings(findings: QuerySet[Finding]) -> pa.Table:
    """Return the columns of `findings` that `COLUMNS_SQL` reads."""
    import pyarrow as pa

    text_names = ("kind", "subject", "predicate", "object", "claim", "replacement", "message")
    types = dict.fromkeys((*text_names, "cluster", "owner", "path"), pa.string())
    types |= dict.fromkeys(("values", "detectors"), pa.list_(pa.string()))
    types |= {"score": pa.float64(), "is_category": pa.bool_()}
    schema = pa.schema({"id": pa.string(), "row_pk": pa.int64()} | types)
    return _to_table(list(findings.values_list("key", "pk", *types)), schema)


def _read_rule_evidence(project: Project) -> pa.Table:
    """Return (rule_id, id) for the answered findings of each rule, which a fix may have removed."""
    import pyarrow as pa

    answered = project.findings.filter(verdict_count__gt=0, rule__isnull=False)
    evidence = project.rules.filter(evidence__isnull=False)
    rows = [
        *answered.values_list("rule__key", "key"),
        *evidence.values_list("key", "evidence__key"),
    ]
    return _to_table(rows, pa.schema({"rule_id": pa.string(), "id": pa.string()}))


def _to_table(rows: list[tuple[Any, ...]], schema: pa.Schema) -> pa.Table:
    import pyarrow as pa

    return pa.table(list(zip(*rows, strict=True)), schema=schema) if rows else schema.empty_table()
