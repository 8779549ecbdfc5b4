"""The standard properties that put one class or category below another."""

from detectors.graph.terms import BROADER, OWL, SKOS, SUBCLASS_OF, build_ids_sql

_EQUIVALENT = f"<{OWL}equivalentClass>"
_WIKIDATA_SUBCLASS = "<http://www.wikidata.org/prop/direct/P279>"
_UPWARD = (SUBCLASS_OF, BROADER, f"<{SKOS}broaderTransitive>", _WIKIDATA_SUBCLASS, _EQUIVALENT)
_DOWNWARD = (f"<{SKOS}narrower>", f"<{SKOS}narrowerTransitive>", _EQUIVALENT)

# Each fact (s, p, o) that puts a `child` directly below a `parent`.
PARENT_EDGES_SQL = f"""(
    SELECT s, p, o, s AS child, o AS parent FROM context_triples
    WHERE p IN {build_ids_sql(*_UPWARD)}
    UNION ALL
    SELECT s, p, o, o, s FROM context_triples
    WHERE p IN {build_ids_sql(*_DOWNWARD)}
)"""
