"""Collect the labelled facts of each property, with a sample of all its facts."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field

import pyarrow as pa

from detectors.base import Label
from detectors.graph import peer_groups
from detectors.graph.store import Graph
from detectors.graph.terms import build_term_table_sql
from detectors.rules import Target, get_group_target
from detectors.rules.intervals import MOMENT, parse_scaled_value

# Enough to tell a rule that flags one value in a hundred from one that flags one in ten.
SAMPLE_SIZE = 400


@dataclass(frozen=True)
class Fact:
    """A value, and the `targets` that select its resource."""

    targets: frozenset[Target]
    term: str
    kind: str
    lex: str
    datatype: str | None
    valid: bool
    number: float | None

    @property
    def year(self) -> float | None:
        return parse_scaled_value(self.lex, MOMENT)


@dataclass
class Examples:
    """`good` holds the values of rejected findings, and the replacements of accepted ones."""

    predicate: str
    bad: list[Fact] = field(default_factory=list)
    good: list[Fact] = field(default_factory=list)
    sample: list[Fact] = field(default_factory=list)


def get_targets_by_group(graph: Graph) -> dict[int, Target]:
    return {group.id: get_group_target(group) for group in peer_groups.get_peer_groups(graph)}


def collect_examples(graph: Graph, labels: Sequence[Label]) -> list[Examples]:
    """Return the examples of each property in `labels`, including facts that were since fixed."""
    labelled_values = [
        (role, label.subject, label.predicate, term)
        for label in labels
        for role, term in (
            ("bad" if label.accepted else "good", label.object),
            ("good", label.replacement if label.accepted else None),
        )
        if term
    ]
    if not labelled_values:
        return []
    targets = get_targets_by_group(graph)
    term_table_sql = build_term_table_sql("(SELECT DISTINCT 0 AS id, term FROM labelled_values)")
    columns = "term, kind, lex, datatype, valid, number"
    rows = graph.fetch_rows(
        f"""
        WITH sample AS (
            SELECT predicate,
                unnest(arg_min({{'s': s, 'o': o}}, hash(s, o), {SAMPLE_SIZE}), recursive := true)
            FROM triples JOIN (
                SELECT id AS p, term AS predicate FROM terms
                WHERE term IN (SELECT predicate FROM labelled_values)
            ) USING (p) GROUP BY predicate
        ), facts AS MATERIALIZED (
            SELECT role, predicate, s, {columns} FROM labelled_values
            JOIN ({term_table_sql}) USING (term)
            LEFT JOIN (SELECT id AS s, term AS subject FROM terms) USING (subject)
            UNION ALL
            SELECT 'sample', predicate, s, {columns} FROM sample JOIN terms ON o = id
        )
        SELECT role, predicate, groups, {columns} FROM facts LEFT JOIN (
            SELECT s, list(group_id) AS groups FROM members SEMI JOIN facts USING (s) GROUP BY s
        ) USING (s) ORDER BY predicate, term, s
        """,
        labelled_values=pa.table(
            list(zip(*labelled_values, strict=True)), ["role", "subject", "predicate", "term"]
        ),
    )
    facts: dict[str, dict[str, list[Fact]]] = defaultdict(lambda: defaultdict(list))
    for role, predicate, groups, *value in rows:
        facts[predicate][role].append(Fact(frozenset(targets[g] for g in groups or ()), *value))
    return [Examples(predicate, **roles) for predicate, roles in facts.items()]
