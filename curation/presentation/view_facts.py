"""Map single facts between a snapshot and its resource view, which is what pages display."""

from collections.abc import Sequence

from curation.presentation.resources import DisplayProperty
from curation.presentation.term_display import display_ids
from detectors.graph.annotations import build_reifications_sql, has_reifiers
from detectors.graph.property_paths import is_path
from detectors.graph.store import format_id_list
from detectors.graph.terms import OWL, RDF, TYPE, build_ids_sql
from detectors.view.resource_view import ResourceView
from detectors.view.wikibase import STATEMENT_VALUE_PATTERN

MAX_ANNOTATION_COUNT = 6
MAX_ANNOTATION_VALUES = 3
# A stand-in for the object of a missing fact: `locate_in_snapshot` only passes it through.
_ANY_OBJECT_ID = 0
_REIFICATION_PROPERTIES = (
    *(f"<{RDF}{name}>" for name in ("subject", "predicate", "object", "reifies")),
    *(f"<{OWL}annotated{name}>" for name in ("Source", "Property", "Target")),
)


def locate_owner(view: ResourceView, subject: str, predicate: str) -> tuple[str, str]:
    """Return the owner of `subject` and its path to `predicate`, or both unchanged."""
    if not view.manifest["node_count"]:
        return subject, predicate
    fact = "(SELECT id AS source_s, $predicate AS predicate FROM terms WHERE term = $subject)"
    rows = view.snapshot.fetch_rows(
        f"SELECT owner, path FROM {view.add_owners(fact)} WHERE owner IS NOT NULL",
        {"subject": subject, "predicate": predicate},
    )
    return (rows[0][0], rows[0][1]) if rows else (subject, predicate)


def locate_source(
    view: ResourceView, subject: str, predicate: str, value: str | None
) -> tuple[str, str, bool]:
    """Return the snapshot's subject and predicate for a fact of `view`, or for a missing `value`.

    The flag is False if a node of the path is absent or ambiguous, so that no value can be added.
    """
    s, p = view.graph.id_of(subject), view.graph.id_of(predicate)
    o = view.graph.id_of(value) if value else _ANY_OBJECT_ID
    if s is None or p is None or o is None:
        return subject, predicate, not is_path(predicate)
    fact = f"(SELECT '{'wrong' if value else 'missing'}' AS kind, {s} AS s, {p} AS p, {o} AS o)"
    [(*ids, source_o)] = view.graph.fetch_rows(
        f"SELECT source_s, source_p, source_o FROM {view.locate_in_snapshot(fact)}"
    )
    source_subject, source_predicate = view.graph.get_terms(ids)
    return source_subject, source_predicate, source_o == o


def list_annotations(
    view: ResourceView, subject: str, predicate: str, value: str | None, languages: Sequence[str]
) -> list[DisplayProperty]:
    """Return what the graph says about one triple of the snapshot, such as its source or date.

    These are the facts of its reifications and of its Wikibase statement, and the facts of an
    unflattened dependent `subject`, which say which of the owner's nodes it is.
    """
    snapshot = view.snapshot
    queries = []
    if has_reifiers(snapshot):
        queries.append(f"""
            SELECT reifier FROM {build_reifications_sql()}
            JOIN terms AS a ON a.id = s JOIN terms AS b ON b.id = p JOIN terms AS c ON c.id = o
            WHERE a.term = $fact[1] AND b.term = $fact[2] AND c.term = $fact[3]
        """)
    if view.manifest["node_count"]:
        queries.append(f"""
            SELECT node FROM {view.nodes} JOIN terms ON id = node
            WHERE term = $fact[1] AND (is_claim OR NOT is_flattened)
        """)
    if view.manifest["is_wikibase"]:
        queries.append(f"""
            SELECT node FROM {view.nodes} AS nodes JOIN triples AS t ON t.s = node
            WHERE is_claim AND owner IN (SELECT id FROM terms WHERE term = $fact[1])
                AND t.o IN (SELECT id FROM terms WHERE term = $fact[3])
                AND t.p IN (SELECT id FROM terms
                    WHERE term = replace($fact[2], '/prop/direct/', '/prop/statement/'))
        """)
    if not queries:
        return []
    parameters = {"fact": [subject, predicate, value or ""]}
    nodes = [node for (node,) in snapshot.fetch_rows(" UNION ".join(queries), parameters)]
    return _describe_nodes(view, nodes, parameters["fact"], languages) if nodes else []


def _describe_nodes(
    view: ResourceView, nodes: list[int], fact: list[str], languages: Sequence[str]
) -> list[DisplayProperty]:
    """Return the facts of `nodes` but `fact` and the structure of a reification or statement."""
    rows = view.snapshot.fetch_rows(
        f"""
        SELECT p, list(DISTINCT o ORDER BY o), regexp_matches(a.lex, '{STATEMENT_VALUE_PATTERN}')
        FROM triples JOIN terms AS a ON a.id = p JOIN terms AS b ON b.id = o
        WHERE s IN {format_id_list(nodes)} AND b.kind <> 'blank'
            AND p NOT IN {build_ids_sql(TYPE, *_REIFICATION_PROPERTIES)}
            AND NOT ($fact[3] IN (b.term, '') AND a.term IN (
                $fact[2], replace($fact[2], '/prop/direct/', '/prop/statement/')
            ))
            AND (NOT $is_wikibase OR regexp_matches(a.lex, '/prop/(statement|qualifier)/P\\d+$'))
        GROUP BY ALL ORDER BY 3 DESC, count(b.moment) = 0, p LIMIT {MAX_ANNOTATION_COUNT}
        """,
        {"fact": fact, "is_wikibase": view.manifest["is_wikibase"]},
    )
    ids = (id_ for p, values, _ in rows for id_ in (p, *values[:MAX_ANNOTATION_VALUES]))
    displayed = display_ids(view.graph, ids, languages)
    return [
        DisplayProperty(
            displayed[p],
            [displayed[id_] for id_ in values[:MAX_ANNOTATION_VALUES]],
            max(0, len(values) - MAX_ANNOTATION_VALUES),
        )
        for p, values, _ in rows
    ]
