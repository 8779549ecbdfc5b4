"""Dependent nodes: those that belong to one resource and have no identity of their own."""

from pathlib import Path

from detectors.graph.labels import TITLED_IRI_PATTERN
from detectors.graph.store import Graph, format_id_list
from detectors.graph.terms import FIRST, OWL, RDF, RDFS, TYPE, build_ids_sql
from detectors.view.wikibase import CLAIM_PATTERN

# The longest path has one step more.
MAX_DEPTH = 4
# A property leads to dependent nodes if this fraction of its described objects look like them.
MIN_DEPENDENT_FRACTION = 0.9
# Fewer nodes than this are too few to compare, and are not flattened.
MIN_NODE_COUNT = 8
# A step is single-valued if it has at least this many parents for each node.
MIN_SINGLE_FRACTION = 0.8
# A property with more values than this does not say what kind of node its subject is.
MAX_QUALIFIER_VALUE_COUNT = 200


def _build_links_sql(graph: Graph) -> str:
    """Return a query for the only link (parent, p, node) to each dependent node."""
    label_properties = format_id_list(graph.label_properties)
    return f"""
        WITH single AS (
            SELECT min(s) AS parent, min(p) AS p, o AS node, count(*) AS n FROM triples
            WHERE o IN (SELECT s FROM triples) GROUP BY o
        ), predicates AS (
            -- Lists, types and axioms have a structure of their own.
            SELECT id AS p, regexp_matches(lex, '{CLAIM_PATTERN}') AS is_claim FROM terms
            WHERE id IN (SELECT p FROM single WHERE n = 1) AND (
                NOT (lex ^@ '{RDF}' OR lex ^@ '{RDFS}' OR lex ^@ '{OWL}') OR lex = '{RDF}value'
            )
        ), links AS MATERIALIZED (
            SELECT parent, p, node, is_claim, child.kind = 'blank' AS is_blank,
                is_blank OR child.lex ^@ (owner.lex || '/') OR child.lex ^@ (owner.lex || '#')
                    AS is_nested,
                regexp_matches(child.term, '{TITLED_IRI_PATTERN}')
                    OR node IN (SELECT s FROM triples WHERE p IN {label_properties}) AS is_named
            FROM single JOIN predicates USING (p) JOIN terms AS child ON child.id = node
            JOIN terms AS owner ON owner.id = parent WHERE n = 1 AND parent <> node
                AND node NOT IN (SELECT s FROM triples WHERE p IN {build_ids_sql(FIRST)})
        ), dependent_properties AS (
            SELECT p FROM (
                SELECT p, count_if(is_nested OR NOT is_named) AS anonymous_count,
                    count_if(node IN (SELECT parent FROM links AS next WHERE next.p = links.p))
                        AS recursive_count
                FROM links GROUP BY p
            ) JOIN (
                SELECT p, count(DISTINCT o) AS object_count FROM triples
                WHERE p IN (SELECT p FROM links) AND o IN (SELECT s FROM triples) GROUP BY p
            ) USING (p)
            WHERE anonymous_count >= greatest(
                {MIN_NODE_COUNT}, {MIN_DEPENDENT_FRACTION} * object_count
            ) AND recursive_count <= {1 - MIN_DEPENDENT_FRACTION} * object_count
        )
        SELECT parent, p, node, is_claim FROM links
        WHERE is_claim OR is_blank OR p IN (FROM dependent_properties)
    """


def _build_level_sql(graph: Graph, triples: str, links: str, parents: str) -> str:
    """Return a query for the nodes directly below those of the relation `parents`.

    Where a parent has several nodes for one property, a qualifier may tell them apart. Otherwise
    they are flattened only if each holds one value, since the pairing of several would be lost.
    """
    return f"""
        WITH children AS MATERIALIZED (
            SELECT links.*, owner, path, paths, step_ids, is_flattened, hash(path, links.p) AS step
            FROM {links} AS links JOIN {parents} AS parents ON parents.node = links.parent
        ), steps AS MATERIALIZED (
            SELECT step, count(*) AS node_count,
                count(DISTINCT parent) >= {MIN_SINGLE_FRACTION} * count(*) AS is_single
            FROM children GROUP BY step
        ), descriptions AS MATERIALIZED (
            SELECT step, parent, node, t.p AS q, o FROM children JOIN {triples} AS t ON s = node
            WHERE step IN (SELECT step FROM steps WHERE NOT is_single) AND NOT is_claim
        ), properties AS MATERIALIZED (
            SELECT step, q, count(*) AS n, count(DISTINCT node) AS holder_count,
                count(DISTINCT o) AS value_count, count(DISTINCT (parent, o)) AS pair_count
            FROM descriptions GROUP BY step, q
        ), qualifiers AS (
            SELECT step, arg_min(q, (-pair_count, value_count, q)) AS q
            FROM properties JOIN steps USING (step)
            WHERE n = holder_count AND n >= {MIN_DEPENDENT_FRACTION} * node_count
                AND pair_count >= {MIN_SINGLE_FRACTION} * n AND value_count
                    BETWEEN 2 AND least(n / {MIN_NODE_COUNT}, {MAX_QUALIFIER_VALUE_COUNT})
                AND (step, q) IN (SELECT (step, q) FROM descriptions JOIN terms ON o = id
                    GROUP BY step, q HAVING count(coalesce(number, moment)) = 0)
                AND step IN (SELECT step FROM properties GROUP BY step HAVING count(*) > 1)
            GROUP BY step
        ), payloads AS (
            SELECT step, count_if(value_count > 1 AND q <> {graph.id_of(TYPE)}) AS payload_count
            FROM properties GROUP BY step
        ), qualified AS (
            SELECT node, q, ';' || url_encode(a.term) || ';' || url_encode(b.term) AS suffix
            FROM descriptions SEMI JOIN qualifiers USING (step, q)
            JOIN terms AS a ON a.id = q JOIN terms AS b ON b.id = o
        )
        SELECT node, owner, parent, p, q, is_claim,
            concat_ws('/', nullif(children.path, ''), url_encode(term) || coalesce(suffix, ''))
                AS path,
            list_append(paths, children.path) AS paths, list_append(step_ids, p) AS step_ids,
            children.is_flattened AND (is_claim OR node_count >= {MIN_NODE_COUNT} AND (
                is_single OR payload_count <= 1 OR step IN (SELECT step FROM qualifiers)
            )) AS is_flattened
        FROM children JOIN steps USING (step) LEFT JOIN payloads USING (step)
        LEFT JOIN qualified USING (node) JOIN terms ON id = p
    """


def find_dependent_nodes(graph: Graph, triples: str, work_directory: Path) -> str:
    """Return a relation with a row for each dependent `node` that `triples` link to.

    `owner` is the resource at the start of its `path`, and `parent` has the link `p` to it. `q` is
    its qualifier. `paths` and `step_ids` list the path before each step, and the step's predicate.
    """
    links = graph.write_parquet(work_directory / "links", _build_links_sql(graph))
    links = f"(FROM {links} WHERE is_claim OR node IN (SELECT o FROM {triples}))"
    level = f"""(
        SELECT DISTINCT parent AS node, parent AS owner, '' AS path, []::VARCHAR[] AS paths,
            []::INT[] AS step_ids, true AS is_flattened
        FROM {links} WHERE parent NOT IN (SELECT node FROM {links})
    )"""
    levels = []
    for depth in range(MAX_DEPTH):
        sql = _build_level_sql(graph, triples, links, level)
        levels.append(level := graph.write_parquet(work_directory / f"level{depth}", sql))
        children = f"FROM {links} WHERE parent IN (SELECT node FROM {level})"
        if not graph.fetch_scalar(f"SELECT count(*) {children}"):
            break
    return f"({' UNION ALL '.join(levels)})"
