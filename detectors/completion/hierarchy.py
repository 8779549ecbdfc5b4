"""The properties that assign categories, and what the hierarchy of categories entails."""

import numpy as np
import pandas as pd

from detectors.graph.hierarchies import PARENT_EDGES_SQL
from detectors.graph.store import Graph
from detectors.graph.terms import DCT, OWL, SKOS, TYPE, build_ids_sql
from detectors.numerics.arrays import Flags

CATEGORY_PROPERTIES = (
    TYPE,
    f"<{DCT}subject>",
    f"<{DCT}type>",
    f"<{SKOS}subject>",
    "<http://purl.org/dc/elements/1.1/subject>",
    "<http://www.w3.org/ns/dcat#theme>",
    "<http://schema.org/category>",
    "<https://schema.org/category>",
    "<http://www.wikidata.org/prop/direct/P31>",
)


# The closure above each fact may be as large as the hierarchy, so facts are tested in batches.
BATCH_SIZE = 1_000

_FUNCTIONAL = f"<{OWL}FunctionalProperty>"
_ENTAILED_SQL = """
    WITH RECURSIVE memberships(s, p, o) AS (
        SELECT s, p, o FROM triples SEMI JOIN facts USING (s, p)
        UNION
        SELECT s, p, parent FROM memberships JOIN edges ON o = child
    )
    SELECT row_index FROM facts SEMI JOIN memberships USING (s, p, o)
"""
_FORBIDDEN_SQL = f"""
    WITH RECURSIVE ancestors(o, ancestor) AS (
        SELECT DISTINCT o, o FROM facts
        UNION
        SELECT o, parent FROM ancestors JOIN edges ON ancestor = child
    ), disjoint AS (
        SELECT unnest([s, o]) AS ancestor, unnest([o, s]) AS class FROM context_triples
        WHERE p IN {build_ids_sql(f"<{OWL}disjointWith>")}
    ), excluded AS MATERIALIZED (
        SELECT DISTINCT o, class FROM ancestors JOIN disjoint USING (ancestor)
    )
    SELECT row_index FROM facts JOIN excluded USING (o)
    SEMI JOIN instances_of((SELECT list(class) FROM excluded)) USING (s, class)
    UNION
    SELECT row_index FROM facts SEMI JOIN triples USING (s, p) WHERE p IN (
        SELECT s FROM instances_of((SELECT list(id) FROM {build_ids_sql(_FUNCTIONAL)}))
    )
"""


def read_hierarchy_edges(graph: Graph) -> pd.DataFrame:
    """Return each `child` category with each `parent` that is asserted directly above it."""
    return graph.fetch_dataframe(f"SELECT DISTINCT child, parent FROM {PARENT_EDGES_SQL}")


def is_entailed(graph: Graph, facts: pd.DataFrame) -> Flags:
    """Return whether each of `facts` (s, p, o) is asserted, or follows from a narrower category."""
    return _match_facts(graph, facts, _ENTAILED_SQL)


def is_forbidden(graph: Graph, facts: pd.DataFrame) -> Flags:
    """Return whether each of `facts` violates owl:disjointWith or an owl:FunctionalProperty."""
    return _match_facts(graph, facts, _FORBIDDEN_SQL)


def _match_facts(graph: Graph, facts: pd.DataFrame, sql: str) -> Flags:
    """Return a mask of the `facts` whose `row_index` the query `sql` selects."""
    facts = facts[["s", "p", "o"]].assign(row_index=np.arange(len(facts)))
    edges, is_match = graph.get_or_compute(read_hierarchy_edges), np.zeros(len(facts), bool)
    batch_size = BATCH_SIZE if len(edges) else len(facts) + 1
    for start in range(0, len(facts), batch_size):
        batch = facts.iloc[start : start + batch_size]
        is_match[graph.fetch_arrays(sql, facts=batch, edges=edges)["row_index"]] = True
    return is_match
