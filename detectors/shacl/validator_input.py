"""Write a snapshot as the N-Triples file that the validator reads, within the memory limit."""

from collections.abc import Collection, Mapping
from pathlib import Path

from detectors.errors import InputError
from detectors.graph.store import Graph, format_id_list, quote_sql_string
from detectors.graph.term_ids import get_term_ids
from detectors.graph.terms import FIRST, REST, SUBCLASS_OF, TYPE, get_lexical_form, is_iri
from detectors.rules.shape_nodes import sh
from detectors.shacl.probes import BLANK_PREDICATE, BLANK_PREFIX
from detectors.shacl.shapes_graph import ShapesGraph
from detectors.shacl.sparql_rewriting import DATATYPE_INDEX
from detectors.shacl.vocabulary import QUERY_PREDICATES

# The validator holds its input in memory.
MAX_TRIPLES = 20_000_000

_IMPLICIT_PREDICATES = (TYPE, SUBCLASS_OF, FIRST, REST, sh("shape"))
# With any of these, the result may depend on predicates that the shapes do not name.
_OPEN_ENDED_PARAMETERS = QUERY_PREDICATES | {
    sh(name)
    for name in (
        *("closed", "targetWhere", "entailment", "rule"),
        *("expression", "values", "nodeByExpression"),
    )
}


def write_validator_input(
    graph: Graph,
    shapes: ShapesGraph,
    substitutes: Mapping[str, str],
    indexed_datatypes: Collection[str],
    path: Path,
) -> list[str]:
    """Write the triples of `graph` that `shapes` can read to `path`, with `substitutes` applied.

    Adds the triples of the blank node probe, and of the index of `indexed_datatypes`. Returns
    those of the datatypes that occur. Raises InputError past `MAX_TRIPLES`.
    """
    relevant_triples = f"(FROM triples WHERE {_build_predicate_filter(graph, shapes)})"
    triple_count = graph.fetch_scalar(f"SELECT count(*) FROM {relevant_triples}")
    if triple_count > MAX_TRIPLES:
        raise InputError(
            f"The shapes apply to {triple_count:,} triples, and the validator's limit is "
            f"{MAX_TRIPLES:,}."
        )
    rows = graph.fetch_rows(
        "SELECT DISTINCT datatype FROM terms WHERE list_contains(?::TEXT[], datatype)",
        [list(indexed_datatypes)],
    )
    datatypes = [datatype for (datatype,) in rows]
    graph.execute(
        f"""
        COPY (
            WITH substituted AS NOT MATERIALIZED (
                SELECT id, coalesce(substitute, term) AS term FROM terms LEFT JOIN (
                    SELECT unnest($terms::TEXT[]) AS term,
                        unnest($substitutes::TEXT[]) AS substitute
                ) USING (term)
            )
            SELECT subjects.term, predicates.term, objects.term, '.' FROM {relevant_triples}
            JOIN substituted subjects ON subjects.id = s
            JOIN substituted predicates ON predicates.id = p
            JOIN substituted objects ON objects.id = o
            UNION ALL
            SELECT '{BLANK_PREFIX}' || term[3:] || '>', '{BLANK_PREDICATE}', term, '.'
            FROM terms WHERE kind = 'blank'
            UNION ALL
            SELECT '{DATATYPE_INDEX}', datatype, term, '.'
            FROM terms WHERE list_contains($datatypes::TEXT[], datatype)
        ) TO {quote_sql_string(path)}
        (FORMAT csv, HEADER false, DELIMITER ' ', QUOTE '', ESCAPE '', PRESERVE_ORDER false)
        """,
        {
            "terms": list(substitutes),
            "substitutes": list(substitutes.values()),
            "datatypes": datatypes,
        },
    )
    return datatypes


def _build_predicate_filter(graph: Graph, shapes: ShapesGraph) -> str:
    """Return the SQL condition for the triples that can affect a result of `shapes`."""
    triples = list(shapes.iter_triples())
    if any(p in _OPEN_ENDED_PARAMETERS and get_lexical_form(o) != "false" for _, p, o in triples):
        return "true"
    terms = {*_IMPLICIT_PREDICATES, *(value for _, _, value in triples if is_iri(value))}
    return f"p IN {format_id_list(get_term_ids(graph, terms).values())}"
