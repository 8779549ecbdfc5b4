"""The most frequent classes and properties of a graph."""

from typing import Any

from detectors.graph.store import Graph
from detectors.graph.terms import TYPE

# The limit of each table in the overview.
MAX_ROW_COUNT = 50


def compute_profile(graph: Graph) -> dict[str, Any]:
    """Return JSON-serializable statistics of `graph`. Class sizes exclude subclasses."""
    type_id = graph.id_of(TYPE)
    [(resource_count, property_count, class_count)] = graph.fetch_rows(f"""
        SELECT count(DISTINCT s), count(DISTINCT p), count(DISTINCT o) FILTER (p = {type_id})
        FROM triples
    """)
    return {
        "resources": resource_count,
        "class_count": class_count,
        "property_count": property_count,
        "classes": _fetch_labelled_rows(
            graph,
            f"""
            SELECT o AS id, count(*) AS members, avg(facts) AS facts_each
            FROM triples JOIN (SELECT s, count(*) AS facts FROM triples GROUP BY s) USING (s)
            WHERE p = {type_id} GROUP BY o ORDER BY members DESC, o LIMIT {MAX_ROW_COUNT}
        """,
        ),
        "properties": _fetch_labelled_rows(
            graph,
            f"""
            SELECT p AS id, count(*) AS facts, count(DISTINCT s) AS resources,
                count(DISTINCT o) AS "values", avg((kind <> 'literal')::INT) AS links,
                count(*) FILTER (NOT valid) AS invalid
            FROM triples JOIN terms ON o = terms.id
            GROUP BY p ORDER BY facts DESC, p LIMIT {MAX_ROW_COUNT}
        """,
        ),
    }


def _fetch_labelled_rows(graph: Graph, sql: str) -> list[dict[str, Any]]:
    rows: list[dict[str, Any]] = graph.fetch_arrow(sql).to_pylist()
    ids = [row.pop("id") for row in rows]
    return [
        {"term": term, "name": name, **row}
        for term, name, row in zip(
            graph.get_terms(ids), graph.get_display_names(ids), rows, strict=True
        )
    ]
