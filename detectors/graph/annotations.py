"""Statements about a triple, through an RDF 1.2 reifier, `rdf:Statement` or `owl:Axiom`."""

from detectors.graph.store import Graph
from detectors.graph.terms import OWL, RDF, TYPE, build_ids_sql
from detectors.graph.triple_terms import COMPONENTS_PATTERN

REIFIES = f"<{RDF}reifies>"
# The properties for the subject, predicate and object of a triple, in each older vocabulary.
_COMPONENT_PROPERTIES = [
    tuple(f"<{RDF}{name}>" for name in ("subject", "predicate", "object")),
    tuple(f"<{OWL}annotated{name}>" for name in ("Source", "Property", "Target")),
]
_STRUCTURAL_PROPERTIES = (REIFIES, *_COMPONENT_PROPERTIES[0], *_COMPONENT_PROPERTIES[1])
_STRUCTURAL_CLASSES = (f"<{RDF}Statement>", f"<{OWL}Axiom>")

# Every reifier, also of a triple whose terms the graph does not otherwise contain.
REIFIERS_SQL = f"""(
    SELECT DISTINCT s AS reifier FROM triples
    WHERE p IN {build_ids_sql(REIFIES, *(properties[1] for properties in _COMPONENT_PROPERTIES))}
)"""


def build_reifications_sql() -> str:
    """Return a relation with each `reifier` and the ids `s`, `p` and `o` of its triple.

    The triple need not be asserted. The SQL runs on a snapshot, since a view has no reifiers.
    """
    queries = [
        f"""
        SELECT reifier, a.id AS s, b.id AS p, c.id AS o FROM (
            SELECT s AS reifier,
                regexp_extract(term, '{COMPONENTS_PATTERN}', ['s', 'p', 'o']) AS components
            FROM triples JOIN terms ON id = o
            WHERE p IN {build_ids_sql(REIFIES)} AND kind = 'triple'
        ) JOIN terms a ON a.term = components.s JOIN terms b ON b.term = components.p
            JOIN terms c ON c.term = components.o
        """
    ]
    for properties in _COMPONENT_PROPERTIES:
        subjects, predicates, objects = (
            f"(SELECT s AS reifier, o AS {name} FROM triples WHERE p IN {build_ids_sql(term)})"
            for name, term in zip(("subject", "predicate", "object"), properties, strict=True)
        )
        queries.append(
            f"FROM {subjects} JOIN {predicates} USING (reifier) JOIN {objects} USING (reifier)"
        )
    return f"({' UNION '.join(queries)})"


def build_annotations_sql() -> str:
    """Return a relation with the ids `s`, `p`, `o`, `reifier`, `property` and `value`.

    It has a row for each annotation of each triple. The SQL runs on a snapshot.
    """
    return f"""(
        SELECT r.s, r.p, r.o, reifier, t.p AS property, t.o AS value
        FROM {build_reifications_sql()} AS r JOIN triples AS t ON t.s = reifier
        WHERE t.p NOT IN {build_ids_sql(*_STRUCTURAL_PROPERTIES)} AND NOT (
            t.p IN {build_ids_sql(TYPE)} AND t.o IN {build_ids_sql(*_STRUCTURAL_CLASSES)}
        )
    )"""


def has_reifiers(graph: Graph) -> bool:
    """Return whether the snapshot of `graph` has a reifier. The answer is cached."""
    return graph.snapshot.get_or_compute(_find_reifier)


def _find_reifier(snapshot: Graph) -> bool:
    return bool(snapshot.fetch_rows(f"FROM {REIFIERS_SQL} LIMIT 1"))


def list_annotations(
    graph: Graph, subject: str, predicate: str, object: str
) -> list[tuple[str, str, str]]:
    """Return the terms (reifier, property, value) of each annotation of a triple, in order."""
    if not has_reifiers(graph):
        return []
    rows = graph.snapshot.fetch_rows(
        f"""
        SELECT a.term, b.term, c.term FROM {build_annotations_sql()}
        JOIN terms a ON a.id = reifier JOIN terms b ON b.id = property JOIN terms c ON c.id = value
        WHERE s = ? AND p = ? AND o = ? ORDER BY ALL
        """,
        [graph.snapshot.id_of(term) for term in (subject, predicate, object)],
    )
    return [(reifier, name, value) for reifier, name, value in rows]
