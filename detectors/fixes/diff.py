"""Differences between two snapshots, whose term IDs are unrelated."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import pyarrow as pa

from detectors.graph.store import Graph, quote_sql_string
from detectors.io.reader import PARTIAL_TERMS_FILE

type Errors = Sequence[Mapping[str, Any]]

_ERROR_SCHEMA = pa.schema(
    [(name, pa.string()) for name in ("key", "kind", "subject", "predicate", "object")]
    + [("values", pa.list_(pa.string()))]
)
# Each error with the values that the graph has for its subject and predicate.
_ERRORS_WITH_VALUES_SQL = """(
    FROM errors LEFT JOIN (
        SELECT key, list(c.term) AS current_values FROM errors
        JOIN terms a ON a.term = subject JOIN terms b ON b.term = predicate
        JOIN triples ON s = a.id AND p = b.id JOIN terms c ON c.id = o GROUP BY key
    ) USING (key)
)"""


class FactChanges(NamedTuple):
    """Counts of triples. `resources` is a query on the later snapshot for their subjects."""

    added: int
    removed: int
    resources: str


def compute_fact_changes(before: Graph, after: Graph) -> FactChanges:
    """Compare the triples of `before` and `after`.

    All blank nodes that only one of them has count as equal. A node gets a new ID when its content
    changes, and its unchanged triples would otherwise count as removed and added.
    """
    terms, triples = (
        quote_sql_string(before.directory / f"{name}.parquet") for name in ("terms", "triples")
    )
    sql = f"""
        WITH ids AS MATERIALIZED (
            SELECT old.id AS old, new.id AS new,
                CASE WHEN old.id IS NOT NULL AND new.id IS NOT NULL THEN new.id
                    WHEN coalesce(old.kind, new.kind) = 'blank' THEN -1
                    ELSE coalesce(new.id, -2 - old.id) END AS shared
            FROM {terms} old FULL JOIN terms new USING (term)
        ), facts(s, p, o, sign) AS (
            SELECT a.shared, b.shared, c.shared, -1 FROM {triples}
            JOIN ids a ON a.old = s JOIN ids b ON b.old = p JOIN ids c ON c.old = o
            UNION ALL
            SELECT a.shared, p, c.shared, 1 FROM triples
            JOIN ids a ON a.new = s JOIN ids c ON c.new = o
        ), subjects AS (
            SELECT s, sum(greatest(delta, 0)) AS added, sum(greatest(-delta, 0)) AS removed
            FROM (SELECT s, sum(sign) AS delta FROM facts GROUP BY s, p, o HAVING delta <> 0)
            GROUP BY s
        )
        SELECT s, added, removed, term FROM subjects
        LEFT JOIN ids ON shared = s LEFT JOIN terms ON id = ids.new
    """
    # The triples of a snapshot never change, so they are compared once.
    changed = after.cache_query("changes", sql)
    [(added, removed)] = after.fetch_rows(
        f"SELECT sum(added), sum(removed) FROM (SELECT DISTINCT s, added, removed FROM {changed})"
    )
    return FactChanges(int(added or 0), int(removed or 0), f"SELECT term FROM {changed}")


def find_present_errors(graph: Graph, errors: Errors) -> set[str]:
    """Return the keys of those `errors`, which are accepted findings, that `graph` still has.

    An error of a whole property is present while the property has the values that it had.
    """
    condition = """
        subject IN (SELECT term FROM terms) AND CASE
            WHEN object IS NULL THEN list_sort(coalesce(current_values, [])) = list_sort("values")
            ELSE coalesce(list_contains(current_values, object), false) = (kind = 'wrong') END
    """
    return _select_keys(graph, errors, condition)


def find_unverifiable_errors(graph: Graph, errors: Errors) -> set[str]:
    """Return the keys of those `errors` about triples that the import of `graph` may have skipped.

    It skips triples of a subject that it read in part. If it fetched only selected resources from
    an endpoint, it also skips all of a subject that it lacks.
    """
    is_selection = PARTIAL_TERMS_FILE in graph.manifest["files"]
    condition = f"""
        NOT coalesce(list_contains(current_values, object), false) AND (
            subject IN (SELECT term FROM partial JOIN terms ON id = s)
            OR ({is_selection} AND subject NOT IN (SELECT term FROM terms))
        )
    """
    return _select_keys(graph, errors, condition)


def _select_keys(graph: Graph, errors: Errors, condition: str) -> set[str]:
    if not errors:
        return set()
    rows = graph.fetch_rows(
        f"SELECT key FROM {_ERRORS_WITH_VALUES_SQL} WHERE {condition}",
        errors=pa.Table.from_pylist(list(errors), _ERROR_SCHEMA),
    )
    return {key for (key,) in rows}
