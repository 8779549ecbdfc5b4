"""The RDF model of Wikibase, whose predicates have the same form in every installation."""

from detectors.catalog import pipeline as templates
from detectors.graph.store import Graph
from detectors.graph.terms import LABEL, OWL, SKOS, SUBCLASS_OF, TYPE, build_ids_sql

WIKIBASE = "http://wikiba.se/ontology#"
CLAIM_PATTERN = r"/prop/P\d+$"
STATEMENT_VALUE_PATTERN = r"/prop/statement/P\d+$"
# Wikibase derives a direct value from its statements, so the two differ only after a faulty edit.
CONFLICT_SCORE = 0.9
# The numbers of these two properties differ between installations.
WIKIDATA_ALIASES = {
    "<http://www.wikidata.org/prop/direct/P31>": TYPE,
    "<http://www.wikidata.org/prop/direct/P279>": SUBCLASS_OF,
}

# Predicates and classes that describe the data model, or repeat a value in another form.
_MODEL_PATTERN = (
    rf"^{WIKIBASE}|/prop/(P\d+$|(reference|novalue|direct-normalized|\w+/value(-normalized)?)/P)"
    rf"|/prov#wasDerivedFrom$|^{OWL}(onProperty|someValuesFrom|complementOf)$"
)
_LABEL_COPIES = ("<http://schema.org/name>", f"<{SKOS}prefLabel>")


def _select_ids(pattern: str) -> str:
    return f"(SELECT id FROM terms WHERE kind = 'iri' AND regexp_matches(lex, '{pattern}'))"


def _select_predicates(pattern: str) -> str:
    return f"""(
        SELECT id FROM terms
        WHERE id IN (SELECT p FROM triples) AND regexp_matches(lex, '{pattern}')
    )"""


def is_wikibase(graph: Graph) -> bool:
    """Return whether `graph` has a Wikibase claim or direct claim."""
    return bool(
        graph.fetch_scalar(f"SELECT count(*) FROM {_select_predicates(r'/prop/(direct/)?P\d+$')}")
    )


# An unknown value is a blank node, or an IRI that stands for one.
_UNKNOWN_VALUES = """(
    SELECT id FROM terms WHERE (kind = 'blank' OR contains(lex, '/.well-known/genid/'))
        AND id NOT IN (SELECT s FROM triples)
)"""
# Each statement with its `owner`, its value (s, p, o), and the owner's direct property for it.
_STATEMENTS_SQL = f"""(
    WITH direct AS (
        SELECT a.id AS p, b.id AS direct_p FROM terms AS a
        JOIN terms AS b ON b.lex = replace(a.lex, '/prop/statement/', '/prop/direct/')
        WHERE a.id IN {_select_predicates(STATEMENT_VALUE_PATTERN)} AND b.kind = 'iri'
    ), ranks AS (
        SELECT s, 2 * contains(term, 'Preferred')::INT + contains(term, 'Normal')::INT AS rank
        FROM triples JOIN terms ON o = id WHERE p IN {build_ids_sql(f"<{WIKIBASE}rank>")}
    )
    SELECT s, p, o, owner, direct_p,
        coalesce(rank, 1) = greatest(1, max(coalesce(rank, 1)) OVER (PARTITION BY owner, p))
            AS is_best,
        (owner, direct_p) IN (SELECT (s, p) FROM triples) AND direct_p IS NOT NULL AS has_direct
    FROM triples JOIN (
        SELECT s AS owner, o AS s FROM triples WHERE p IN {_select_predicates(CLAIM_PATTERN)}
    ) USING (s) LEFT JOIN direct USING (p) LEFT JOIN ranks USING (s)
    WHERE p IN {_select_predicates(STATEMENT_VALUE_PATTERN)}
)"""
# What people stated: direct values, qualifiers, and the best statements that have no direct value.
CONTENT_SQL = f"""
    FROM triples WHERE p NOT IN {_select_predicates(_MODEL_PATTERN)} AND o NOT IN {_UNKNOWN_VALUES}
        AND NOT (p IN {build_ids_sql(TYPE)} AND o IN {_select_ids(f"{_MODEL_PATTERN}|^{OWL}")})
        AND s NOT IN (SELECT s FROM triples WHERE p IN {_select_predicates("schema.org/about$")})
        AND s NOT IN (SELECT s FROM triples WHERE p IN {_select_predicates("#wikiGroup$")})
        AND NOT (p IN {build_ids_sql(*_LABEL_COPIES)}
            AND (s, o) IN (SELECT (s, o) FROM triples WHERE p IN {build_ids_sql(LABEL)}))
        AND (s, p) NOT IN (SELECT (s, p) FROM {_STATEMENTS_SQL} WHERE has_direct OR NOT is_best)
"""
# Resources to which nothing should be added: statements, whose qualifiers are all optional, and
# those that declare a value to be unknown or absent.
INCOMPLETE_SQL = f"""
    SELECT o AS s FROM triples WHERE p IN {_select_predicates(CLAIM_PATTERN)}
    UNION SELECT s FROM triples
    WHERE o IN {_UNKNOWN_VALUES} OR o IN {_select_ids("/prop/novalue/P")}
"""
# The values of external identifiers, which are no quantities even where they are all digits.
IDENTIFIERS_SQL = f"""
    SELECT o FROM triples WHERE p IN (
        SELECT id FROM terms WHERE regexp_replace(lex, '/prop/(\\w+/)?P', '/entity/P') IN (
            SELECT lex FROM triples JOIN terms ON s = id
            WHERE o IN {build_ids_sql(f"<{WIKIBASE}ExternalId>")}
        )
    )
"""


def find_statement_conflicts(graph: Graph) -> list[dict[str, object]]:
    """Return a reason for each direct value that none of its subject's best statements has."""
    rows = graph.fetch_rows(f"""
        WITH best AS (
            SELECT owner AS s, direct_p AS p, list(o) AS objects FROM {_STATEMENTS_SQL}
            WHERE is_best AND has_direct GROUP BY ALL
        )
        SELECT s, p, o, objects[1], len(objects) = 1 FROM triples JOIN best USING (s, p)
        WHERE NOT list_contains(objects, o) AND o NOT IN {_UNKNOWN_VALUES}
            AND objects[1] NOT IN {_UNKNOWN_VALUES} ORDER BY ALL
    """)
    stated = [row[3] for row in rows]
    return [
        {"s": s, "p": p, "o": o, "score": CONFLICT_SCORE, "check": "statement"}
        | {
            "message": templates.CONTRADICTS_STATEMENT(value=name),
            "replacement": term if is_only else None,
        }
        for (s, p, o, _, is_only), name, term in zip(
            rows, graph.get_display_names(stated), graph.get_terms(stated), strict=True
        )
    ]
