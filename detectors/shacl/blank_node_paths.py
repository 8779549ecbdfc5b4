"""Identify blank nodes to a reader. Their labels are generated, and occur in no file."""

from collections.abc import Iterable

from detectors.graph.store import Graph, format_id_list
from detectors.graph.term_ids import get_term_ids

# A longer path, such as one into a list, is no longer readable.
MAX_PATH_LENGTH = 8
MAX_PREFERRED_VALUE_LENGTH = 100


def locate_blank_nodes(graph: Graph, blank_nodes: Iterable[str]) -> dict[str, str]:
    """Map `blank_nodes` to the nearest IRI and the path from it: `<book> <author>/<address>`."""
    ids = get_term_ids(graph, blank_nodes)
    rows = graph.fetch_rows(f"""
        WITH RECURSIVE ancestors(node, ancestor, term, kind, path) AS (
            SELECT id, id, term, kind, []::TEXT[] FROM terms
            WHERE id IN {format_id_list(ids.values())}
            UNION ALL
            SELECT node, a.id, a.term, a.kind, min(list_prepend(b.term, path)) FROM ancestors
            JOIN triples ON o = ancestor JOIN terms a ON a.id = s JOIN terms b ON b.id = p
            WHERE ancestors.kind = 'blank' AND len(path) < {MAX_PATH_LENGTH} GROUP BY ALL
        )
        SELECT node, arg_min(term || ' ' || array_to_string(path, '/'), (len(path), term))
        FROM ancestors WHERE kind = 'iri' GROUP BY node
    """)
    return _map_ids_to_terms(dict(rows), ids)


def find_identifying_facts(graph: Graph, blank_nodes: Iterable[str]) -> dict[str, str]:
    """Map `blank_nodes` to the predicate and object that they share with the fewest subjects."""
    ids = get_term_ids(graph, blank_nodes)
    rows = graph.fetch_rows(f"""
        WITH candidates AS (
            SELECT s, p, o, term AS object FROM triples JOIN terms ON o = id
            WHERE s IN {format_id_list(ids.values())} AND kind <> 'blank'
        ), frequencies AS (
            SELECT p, o, count(*) AS subject_count FROM triples SEMI JOIN candidates USING (p, o)
            GROUP BY p, o
        )
        SELECT s, arg_min(term || ' ' || object, (
            subject_count, length(object) > {MAX_PREFERRED_VALUE_LENGTH},
            coalesce(p NOT IN {format_id_list(graph.label_properties)}, true), p, o
        ))
        FROM candidates JOIN frequencies USING (p, o) JOIN terms ON p = id GROUP BY s
    """)
    return _map_ids_to_terms(dict(rows), ids)


def _map_ids_to_terms(texts_by_id: dict[int, str], ids: dict[str, int]) -> dict[str, str]:
    return {term: texts_by_id[id_] for term, id_ in ids.items() if id_ in texts_by_id}
