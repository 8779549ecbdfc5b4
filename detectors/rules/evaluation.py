"""Find the violations of many constraints at once, with one query for all rules of a kind."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

import pyarrow as pa

from detectors.graph.property_paths import is_path
from detectors.graph.term_ids import get_term_ids
from detectors.rules.constraints import Constraint, merge_constraints
from detectors.rules.path_facts import PathFacts, list_step_terms
from detectors.rules.records import TermIdMap
from detectors.rules.regex_timeouts import check_regex_timeout
from detectors.rules.targets import AliasedInstancesOf, Target

if TYPE_CHECKING:
    import pandas as pd

    from detectors.graph.store import Graph

_TARGET_MEMBERS_SQL = """
    WITH RECURSIVE triples AS NOT MATERIALIZED ({triples}), subclasses(target, class) AS (
        SELECT target, id FROM targets WHERE type = 'aliased-instances-of'
        UNION
        SELECT target, s FROM subclasses JOIN aliases USING (target) JOIN main.triples AS t
            ON t.p = aliases.p AND t.o = class AND NOT is_type
    )
    SELECT DISTINCT target, s FROM subclasses JOIN aliases USING (target) JOIN main.triples AS t
        ON t.p = aliases.p AND t.o = class AND is_type
    UNION ALL
    SELECT target, s FROM targets
    JOIN instances_of((SELECT list(id) FROM targets WHERE type = 'instances-of')) ON class = id
    WHERE type = 'instances-of'
    UNION ALL
    SELECT DISTINCT target, s FROM targets JOIN triples ON p = id WHERE type = 'subjects-of'
    UNION ALL
    SELECT target, id FROM targets WHERE type = 'resource'
"""
# Otherwise the planner may join thousands of single-resource rules with all facts of a property.
_RULE_BATCH_SQL = """
    WITH triples AS NOT MATERIALIZED ({triples}), focus AS MATERIALIZED (
        SELECT rule, p, s FROM rules JOIN members USING (target)
    ), asserted AS NOT MATERIALIZED (
        FROM triples WHERE p IN ({predicates})
    ), facts AS MATERIALIZED (
        SELECT rule, s, o FROM asserted JOIN focus USING (p, s)
    )
    SELECT rule::INT AS rule, s::INT AS s, p::INT AS p, o::INT AS o, kind, claim
    FROM ({query}) AS violation_rows(rule, s, o, kind, claim)
    JOIN (SELECT rule, p FROM rules) USING (rule)
"""
_UNEXEMPTED_SQL = """
    WITH triples AS NOT MATERIALIZED ({triples}), unchanged AS (
        SELECT e.rule, e.s FROM exemptions e LEFT JOIN triples t USING (s, p)
        GROUP BY e.rule, e.s, exempted_ids
        HAVING list_sort(list_distinct(list(o))) = list_sort(exempted_ids)
    ), exempted_facts AS (
        SELECT rule, s, unnest(exempted_ids) AS o FROM exemptions
    )
    FROM violation_rows ANTI JOIN unchanged ON violation_rows.o IS NULL
        AND violation_rows.rule = unchanged.rule AND violation_rows.s = unchanged.s
    ANTI JOIN exempted_facts USING (rule, s, o)
    ANTI JOIN (SELECT rule, s, 'missing' AS kind, '' AS claim FROM exemptions)
        USING (rule, s, kind, claim)
"""


@dataclass(frozen=True)
class RulePreview:
    """The numbers of resources that a rule checks and flags, and a sample of its violations."""

    checked: int
    flagged: int
    violations: int
    examples: pd.DataFrame


class RuleEvaluation:
    """The violations of `constraints` in `graph`, held as term IDs.

    Raises InputError if a pattern exceeds its timeout.
    """

    def __init__(self, graph: Graph, constraints: Iterable[Constraint]) -> None:
        self._graph = graph
        self._constraints = merge_constraints(constraints)
        terms = {term for constraint in self._constraints for term in constraint.iter_terms()}
        self._ids, self._unknown_terms = _assign_ids(graph, terms)
        targets = dict.fromkeys(constraint.rule.target for constraint in self._constraints)
        self._targets: dict[Target, int] = {target: index for index, target in enumerate(targets)}
        self._paths = PathFacts(graph, self._ids)
        self._members = _fetch_target_members(graph, list(self._targets), self._ids, self._paths)
        self._violations = self._remove_exempted(self._find_violations())

    def count_by_rule(self) -> dict[str, tuple[int, int, int]]:
        """Map each rule ID to its numbers of resources checked and flagged, and of violations."""
        target_sizes = dict(
            self._graph.fetch_rows("SELECT target, count(*) FROM t GROUP BY 1", t=self._members)
        )
        rows = self._graph.fetch_rows(
            "SELECT rule, count(DISTINCT s), count(*) FROM violation_rows GROUP BY rule",
            violation_rows=self._violations,
        )
        counts = {
            rule_index: (resource_count, violation_count)
            for rule_index, resource_count, violation_count in rows
        }
        return {
            rule.id: (
                target_sizes.get(self._targets[rule.target], 0),
                *counts.get(rule_index, (0, 0)),
            )
            for rule_index, rule in enumerate(constraint.rule for constraint in self._constraints)
        }

    def to_dataframe(
        self,
        sample_size: int | None = None,
        resources: range | None = None,
        as_source_facts: bool = False,
    ) -> pd.DataFrame:
        """Return the violations as terms, in a fixed order. A sample is uniform and repeatable.

        `resources` selects the violations of one page of the flagged resources. The subject is a
        focus node and the predicate may be a path, unless `as_source_facts` asks for real triples.
        """
        selected = (
            "violation_rows"
            if sample_size is None
            else f"(FROM violation_rows ORDER BY hash(s, o) LIMIT {sample_size:d})"
        )
        if resources is not None:
            selected = f"""(FROM {selected} SEMI JOIN (
                SELECT DISTINCT s FROM violation_rows
                ORDER BY s LIMIT {len(resources)} OFFSET {resources.start}
            ) USING (s))"""
        table = self._graph.fetch_dataframe(
            f"""
            WITH selected AS MATERIALIZED (FROM {selected}), decoded AS MATERIALIZED (
                SELECT id, term FROM terms WHERE id IN (SELECT unnest([s, p, o]) FROM selected)
                UNION ALL FROM unknown
            )
            SELECT rules.id AS rule, kind, a.term AS subject, c.term AS predicate,
                b.term AS object, claim
            FROM selected f JOIN rules ON rule_index = f.rule
            JOIN decoded a ON a.id = s JOIN decoded c ON c.id = p LEFT JOIN decoded b ON b.id = o
            ORDER BY rule_index, s, o, claim
            """,
            violation_rows=self._paths.locate_violations(self._violations)
            if as_source_facts
            else self._violations,
            unknown=pa.table(
                {
                    "id": _to_int_array(self._unknown_terms),
                    "term": _to_string_array(self._unknown_terms.values()),
                }
            ),
            rules=self._build_rule_table(),
        )
        table["object"] = table["object"].astype(object).where(table["object"].notna(), None)
        return table

    def to_encoded_table(self, assign_id: Callable[[str], int]) -> pa.Table:
        """Return the violations as IDs, in a fixed order: rule, kind, s, p, o (or -1), claim.

        `assign_id` returns the ID of a term that the graph lacks. A path's violation is given as
        the real triple at fault.
        """
        assigned_ids = {
            temporary_id: assign_id(term)
            for temporary_id, term in self._unknown_terms.items()
            if not is_path(term)
        }
        return self._graph.fetch_arrow(
            """
            SELECT rules.id AS rule, kind, coalesce(a.id, s) AS s, coalesce(c.id, p) AS p,
                coalesce(b.id, o, -1) AS o, claim
            FROM violation_rows JOIN rules ON rule_index = violation_rows.rule
            LEFT JOIN assigned_ids a ON a.temporary_id = s
            LEFT JOIN assigned_ids b ON b.temporary_id = o
            LEFT JOIN assigned_ids c ON c.temporary_id = p
            ORDER BY rule_index, violation_rows.s, violation_rows.o, claim
            """,
            violation_rows=self._paths.locate_violations(self._violations),
            assigned_ids=pa.table(
                {
                    "temporary_id": _to_int_array(assigned_ids),
                    "id": _to_int_array(assigned_ids.values()),
                }
            ),
            rules=self._build_rule_table(),
        )

    def _build_rule_table(self) -> pa.Table:
        ids = [constraint.rule.id for constraint in self._constraints]
        return pa.table({"rule_index": _to_int_array(range(len(ids))), "id": _to_string_array(ids)})

    def _find_violations(self) -> pa.Table:
        batches = defaultdict(list)
        for rule_index, constraint in enumerate(self._constraints):
            rule = constraint.rule
            check_regex_timeout(self._graph, rule)
            row = {
                "rule": rule_index,
                "target": self._targets[rule.target],
                "p": self._ids[rule.predicate],
            }
            batches[type(rule), rule.build_query()].append(
                row | rule.get_query_arguments(self._ids)
            )
        violation_rows = [
            self._graph.fetch_arrow(
                _RULE_BATCH_SQL.format(
                    query=query,
                    triples=self._paths.triples_sql,
                    predicates=",".join({str(row["p"]) for row in rows}),
                ),
                rules=pa.Table.from_pylist(rows),
                members=self._members,
                **self._paths.tables,
            )
            for (_, query), rows in batches.items()
        ]
        empty_query = "SELECT 0 AS rule, 0 AS s, 0 AS p, 0 AS o, '' AS kind, '' AS claim LIMIT 0"
        return pa.concat_tables(violation_rows or [self._graph.fetch_arrow(empty_query)])

    def _remove_exempted(self, violation_rows: pa.Table) -> pa.Table:
        ids = self._ids
        rows = [
            {
                "rule": rule_index,
                "s": ids[exemption.resource],
                "p": ids[constraint.rule.predicate],
                "exempted_ids": [ids[value] for value in exemption.values],
            }
            for rule_index, constraint in enumerate(self._constraints)
            for exemption in constraint.exceptions
        ]
        if not rows:
            return violation_rows
        id_ = pa.int32()
        schema = pa.schema({"rule": id_, "s": id_, "p": id_, "exempted_ids": pa.list_(id_)})
        return self._graph.fetch_arrow(
            _UNEXEMPTED_SQL.format(triples=self._paths.triples_sql),
            violation_rows=violation_rows,
            exemptions=pa.Table.from_pylist(rows, schema),
            **self._paths.tables,
        )


def _assign_ids(graph: Graph, terms: set[str]) -> tuple[dict[str, int], dict[int, str]]:
    """Return the IDs of `terms` and their steps, and the terms that got temporary, negative ones.

    A rule may name what the graph lacks: a path, a missing value, or a resource that is gone.
    """
    terms = terms.union(list_step_terms(terms))
    ids = get_term_ids(graph, terms)
    unknown_terms = dict(enumerate(sorted(terms - ids.keys()), -len(terms) - 1))
    return ids | {term: id_ for id_, term in unknown_terms.items()}, unknown_terms


def _fetch_target_members(
    graph: Graph, targets: Sequence[Target], ids: TermIdMap, paths: PathFacts
) -> pa.Table:
    """Return rows (target, s), where `target` is an index into `targets`."""
    columns = {
        "target": _to_int_array(range(len(targets))),
        "type": _to_string_array(target.type_name for target in targets),
        "id": _to_int_array(ids[next(target.iter_terms())] for target in targets),
    }
    aliases = [
        {"target": index, "p": ids[predicate], "is_type": is_type}
        for index, target in enumerate(targets)
        if isinstance(target, AliasedInstancesOf)
        for is_type, predicates in (
            (True, target.type_properties),
            (False, target.hierarchy_properties),
        )
        for predicate in predicates
    ]
    schema = pa.schema({"target": pa.int32(), "p": pa.int32(), "is_type": pa.bool_()})
    return graph.fetch_arrow(
        _TARGET_MEMBERS_SQL.format(triples=paths.triples_sql),
        targets=pa.table(columns),
        aliases=pa.Table.from_pylist(aliases, schema),
        **paths.tables,
    )


def count_shared_resources(graph: Graph, first: Target, second: Target) -> int:
    ids, _ = _assign_ids(graph, {*first.iter_terms(), *second.iter_terms()})
    shared_count: int = graph.fetch_scalar(
        "SELECT count(*) - count(DISTINCT s) FROM t WHERE s >= 0",
        t=_fetch_target_members(graph, [first, second], ids, PathFacts(graph, ids)),
    )
    return shared_count


def _to_int_array(numbers: Iterable[int]) -> pa.Array:
    return pa.array(list(numbers), pa.int32())


def _to_string_array(texts: Iterable[str]) -> pa.Array:
    return pa.array(list(texts), pa.string())


def find_violations(graph: Graph, constraints: Sequence[Constraint]) -> pd.DataFrame:
    """Return a row per violation: rule (its ID), kind, subject, predicate, object, claim."""
    return RuleEvaluation(graph, constraints).to_dataframe(as_source_facts=True)


def preview_rule(graph: Graph, constraint: Constraint, example_count: int = 5) -> RulePreview:
    evaluation = RuleEvaluation(graph, [constraint])
    return RulePreview(
        *evaluation.count_by_rule()[constraint.rule.id],
        evaluation.to_dataframe(sample_size=example_count),
    )
