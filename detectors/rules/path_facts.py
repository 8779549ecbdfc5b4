"""The values of property paths, as triples that rule queries read beside the graph's own."""

from collections.abc import Iterable
from typing import TYPE_CHECKING

import pyarrow as pa

from detectors.graph.property_paths import decode_path, is_path
from detectors.graph.term_ids import get_term_ids
from detectors.rules.base import TOO_FEW
from detectors.rules.records import TermIdMap

if TYPE_CHECKING:
    from detectors.graph.store import Graph

_WALK_SCHEMA = pa.schema(dict.fromkeys(["p", "depth", "s", "parent", "o"], pa.int32()))
_STEP_SCHEMA = pa.schema(dict.fromkeys(["p", "depth", "step_p", "length"], pa.int32()))
# A missing or surplus value belongs to the deepest node of the path that exists exactly once.
_SOURCE_FACTS_SQL = f"""
    WITH path_violations AS (FROM violation_rows SEMI JOIN steps USING (p)), slots AS (
        SELECT s, p, arg_max(o, depth) AS node, max(depth) + 1 AS depth FROM (
            SELECT s, p, depth, min(o) AS o FROM walks JOIN steps USING (p, depth)
            SEMI JOIN path_violations USING (s, p) WHERE depth < length
            GROUP BY ALL HAVING count(DISTINCT o) = 1
        ) GROUP BY ALL
    ), last_triples AS (
        SELECT s, p, o, parent, step_p FROM walks JOIN steps USING (p, depth) WHERE depth = length
    )
    SELECT rule, s, p, o, kind, claim FROM violation_rows ANTI JOIN steps USING (p)
    UNION ALL
    SELECT DISTINCT rule, parent, step_p, o, kind, claim
    FROM path_violations JOIN last_triples USING (s, p, o) WHERE kind = 'wrong'
    UNION ALL
    SELECT DISTINCT rule, coalesce(node, v.s), step_p, if(steps.depth = length, o, NULL), kind,
        if(steps.depth = length OR o IS NULL, claim, '{TOO_FEW}')
    FROM path_violations AS v LEFT JOIN slots USING (s, p)
    JOIN steps ON steps.p = v.p AND steps.depth = coalesce(slots.depth, 1)
    WHERE kind = 'missing' OR o IS NULL
"""


def list_step_terms(terms: Iterable[str]) -> list[str]:
    """Return the predicates, qualifiers and qualifier values of the paths among `terms`."""
    steps = (step for term in terms if is_path(term) for step in decode_path(term))
    return [term for step in steps for term in step if term]


class PathFacts:
    """The paths among the keys of `ids`, followed as SHACL does (section 2.3.1.2).

    `ids` also has the terms of their steps. A path that `graph` has as a predicate of its own, as
    a resource view does, is read from there. Pass `tables` to a query that uses `triples_sql`.
    """

    def __init__(self, graph: Graph, ids: TermIdMap) -> None:
        self._graph = graph
        paths = {term for term in ids if is_path(term)}
        walks, steps = [_WALK_SCHEMA.empty_table()], []
        for path in sorted(paths - get_term_ids(graph, paths).keys()):
            path_steps, previous = decode_path(path), None
            for depth, (predicate, qualifier, value) in enumerate(path_steps, 1):
                condition = f"t.p = {ids[predicate]}"
                if qualifier and value:
                    condition += f""" AND t.o IN (
                        SELECT s FROM triples WHERE p = {ids[qualifier]} AND o = {ids[value]}
                    )"""
                previous = self._follow_step(ids[path], depth, condition, previous)
                walks.append(previous)
                row = (ids[path], depth, ids[predicate], len(path_steps))
                steps.append(dict(zip(_STEP_SCHEMA.names, row, strict=True)))
        self.tables = {}
        self.triples_sql = "FROM main.triples"
        if steps:
            self.tables = {
                "walks": pa.concat_tables(walks),
                "steps": pa.Table.from_pylist(steps, _STEP_SCHEMA),
            }
            self.triples_sql = """
                SELECT s, p, o FROM main.triples UNION ALL
                SELECT DISTINCT s, p, o FROM walks JOIN steps USING (p, depth) WHERE depth = length
            """

    def _follow_step(
        self, path_id: int, depth: int, condition: str, previous: pa.Table | None
    ) -> pa.Table:
        """Return the nodes `o` that each subject `s` reaches at `depth`, with their `parent`."""
        tables = {} if previous is None else {"previous": previous}
        source = "triples AS t JOIN previous ON previous.o = t.s" if tables else "triples AS t"
        sql = f"""
            SELECT DISTINCT {path_id} AS p, {depth} AS depth, {"previous" if tables else "t"}.s,
                t.s AS parent, t.o
            FROM {source} WHERE {condition}
        """
        return self._graph.fetch_arrow(sql, **tables).cast(_WALK_SCHEMA)

    def locate_violations(self, violations: pa.Table) -> pa.Table:
        """Return `violations` (rule, s, p, o, kind, claim) as facts that the graph has or lacks.

        A wrong value is the last triple of its path. A missing one is placed where the path ends.
        """
        if not self.tables:
            return violations
        return self._graph.fetch_arrow(_SOURCE_FACTS_SQL, violation_rows=violations, **self.tables)
