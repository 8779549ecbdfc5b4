"""Reads the part of the source graph that a list of decisions refers to."""

from collections import Counter, defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import Literal

import pyarrow as pa

from detectors.fixes.decisions import Decision
from detectors.fixes.edits import (
    Quad,
    Triple,
    build_edited_quads_sql,
    build_quad_table,
    compute_pending_edits,
)
from detectors.graph.store import Graph
from detectors.graph.terms import is_blank

type GraphNames = frozenset[str | None]

_REQUESTED_IDS = "(SELECT id FROM terms SEMI JOIN requested ON terms.term = requested.{})"


@dataclass(frozen=True)
class SourceExcerpt:
    """Source triples with their `graph_names`, and the `resources` that the source mentions.

    `triples_by_property` is complete for claims about a whole property. `quad_counts` maps a
    subject with a predicate, or with None for all predicates, to its quad count in each graph.
    """

    graph_names: dict[Triple, GraphNames]
    triples_by_property: dict[tuple[str, str], list[Triple]]
    resources: set[str]
    quad_counts: dict[tuple[str, str | None], Counter[str | None]]

    def select_graph_name(self, triple: Triple) -> str | None:
        """Return the graph with most quads on the property of `triple`, or else on its subject."""
        by_subject = self.quad_counts.get((triple.subject, None), Counter())
        by_property = self.quad_counts.get((triple.subject, triple.predicate), Counter())
        names = sorted(by_subject, key=lambda name: (name is None, name or ""))
        return max(names, key=lambda name: (by_property[name], by_subject[name]), default=None)


def fetch_source_excerpt(graph: Graph, decisions: Sequence[Decision]) -> SourceExcerpt:
    """Return what `decisions` refer to in the source of the snapshot `graph`."""
    patterns: set[tuple[str, str, str | None]] = set()
    resources = set()
    for decision in decisions:
        claim = decision.claim
        patterns.add((claim.subject, claim.predicate, claim.object))
        patterns.update(triple for triple, _ in decision.iter_assertions())
        if claim.is_missing:
            resources.add(claim.subject)
        for removed, added in decision.fixes:
            resources.update(filter(is_blank, added or ()))
            if added and not removed:
                resources.add(added.subject)
    graph_names = fetch_source_triples(graph, patterns)
    triples_by_property = defaultdict(list)
    for triple in graph_names:
        triples_by_property[triple.subject, triple.predicate].append(triple)
    return SourceExcerpt(
        graph_names,
        dict(triples_by_property),
        find_source_terms(graph, resources),
        _count_source_quads(graph, resources),
    )


def fetch_source_triples(
    graph: Graph, patterns: Collection[tuple[str, str, str | None]]
) -> dict[Triple, GraphNames]:
    """Return the source triples that match `patterns`, in which None matches any object."""
    if not patterns:
        return {}
    condition = f"t.s IN {_REQUESTED_IDS.format('s')} AND t.p IN {_REQUESTED_IDS.format('p')}"
    rows = graph.fetch_rows(
        f"""
        WITH source AS MATERIALIZED ({build_edited_quads_sql(graph, condition)})
        SELECT s, p, o, list(g) FROM (
            FROM source SEMI JOIN requested USING (s, p, o)
            UNION FROM source SEMI JOIN (FROM requested WHERE o IS NULL) USING (s, p)
        ) GROUP BY ALL
        """,
        requested=build_quad_table((*pattern, None) for pattern in patterns),
        **compute_pending_edits(graph).to_tables(),
    )
    return {Triple(*triple): frozenset(names) for *triple, names in rows}


def fetch_source_quads(
    graph: Graph,
    column: Literal["s", "o"],
    terms: Collection[str],
    predicates: Collection[str] | None = None,
) -> list[Quad]:
    """Return the source quads with one of `terms` in `column`, and with one of any `predicates`."""
    if not terms:
        return []
    source = build_edited_quads_sql(graph, f"t.{column} IN {_REQUESTED_IDS.format('term')}")
    rows = graph.fetch_rows(
        f"""
        FROM ({source}) WHERE {column} IN (FROM requested)
            AND ({predicates is None} OR p IN (FROM predicates)) ORDER BY ALL
        """,
        requested=pa.table({"term": list(terms)}),
        predicates=pa.table({"term": pa.array(list(predicates or ()), pa.string())}),
        **compute_pending_edits(graph).to_tables(),
    )
    return list(map(Quad._make, rows))


def find_source_terms(graph: Graph, terms: Collection[str]) -> set[str]:
    """Return those of `terms` that occur in a triple of the source."""
    if not terms:
        return set()
    ids = _REQUESTED_IDS.format("term")
    source = build_edited_quads_sql(graph, f"t.s IN {ids} OR t.p IN {ids} OR t.o IN {ids}")
    rows = graph.fetch_rows(
        f"FROM requested WHERE term IN (SELECT unnest([s, p, o]) FROM ({source}))",
        requested=pa.table({"term": list(terms)}),
        **compute_pending_edits(graph).to_tables(),
    )
    return {term for (term,) in rows}


def _count_source_quads(
    graph: Graph, subjects: Collection[str]
) -> dict[tuple[str, str | None], Counter[str | None]]:
    edits = compute_pending_edits(graph)
    if not (subjects and (graph.manifest["graphs"] or any(quad.graph for quad in edits.added))):
        return {}
    source = build_edited_quads_sql(graph, f"t.s IN {_REQUESTED_IDS.format('term')}")
    counts: dict[tuple[str, str | None], Counter[str | None]] = defaultdict(Counter)
    for subject, predicate, name, count in graph.fetch_rows(
        f"SELECT s, p, g, count(*) FROM ({source}) GROUP BY GROUPING SETS ((s, p, g), (s, g))",
        requested=pa.table({"term": list(subjects)}),
        **edits.to_tables(),
    ):
        counts[subject, predicate][name] = count
    return dict(counts)
