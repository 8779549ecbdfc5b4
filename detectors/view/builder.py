"""Writing of a resource view's directory."""

import json
import tempfile
from collections.abc import Mapping
from pathlib import Path

import pyarrow as pa

from detectors.graph.annotations import REIFIERS_SQL, has_reifiers
from detectors.graph.property_paths import PATH_PREFIX
from detectors.graph.store import Graph
from detectors.graph.term_ids import get_term_ids
from detectors.view import wikibase
from detectors.view.dependents import find_dependent_nodes

# Triples with such a value are left out of the view, so their subjects are only partly described.
_TRIPLE_TERMS_SQL = "(SELECT id FROM terms WHERE kind = 'triple')"


def write_view(graph: Graph, aliases: Mapping[str, str], directory: Path) -> None:
    """Create `directory` with the tables of the view of `graph`.

    `aliases` maps the graph's own type and hierarchy properties to the standard ones. Only
    `nodes.parquet` and the manifest are written if the view has the same triples as `graph`.
    """
    directory.mkdir()
    is_wikibase = wikibase.is_wikibase(graph)
    has_annotations = has_reifiers(graph) or bool(graph.fetch_rows(f"{_TRIPLE_TERMS_SQL} LIMIT 1"))
    ids = get_term_ids(graph, [*aliases, *aliases.values()])
    alias_table = pa.Table.from_pylist(
        [{"p": ids[own], "vp": ids[standard]} for own, standard in aliases.items() if own in ids],
        pa.schema({"p": pa.int32(), "vp": pa.int32()}),
    )
    with tempfile.TemporaryDirectory(dir=directory.parent) as temporary_directory:
        work_directory = Path(temporary_directory)
        content = "triples"
        if is_wikibase:
            content = graph.write_parquet(work_directory / "content", wikibase.CONTENT_SQL)
        if has_annotations:
            content = graph.write_parquet(
                work_directory / "facts",
                f"""
                FROM {content} WHERE s NOT IN {REIFIERS_SQL} AND o NOT IN {_TRIPLE_TERMS_SQL}
                """,
            )
        dependents = find_dependent_nodes(graph, content, work_directory)
        nodes = graph.write_parquet(directory / "nodes.parquet", f"FROM {dependents} ORDER BY node")
        node_count, flattened_count = graph.fetch_rows(
            f"SELECT count(*), count(*) FILTER (is_flattened) FROM {nodes}"
        )[0]
        manifest = graph.manifest | {
            "node_count": node_count,
            "is_wikibase": is_wikibase,
            "has_aliases": len(alias_table) > 0,
            "is_rewritten": bool(
                flattened_count or is_wikibase or len(alias_table) or has_annotations
            ),
        }
        if manifest["is_rewritten"]:
            manifest |= _write_tables(graph, content, nodes, alias_table, directory, is_wikibase)
    (directory / "manifest.json").write_text(json.dumps(manifest), encoding="utf-8")


def _write_tables(
    graph: Graph, content: str, nodes: str, aliases: pa.Table, directory: Path, is_wikibase: bool
) -> dict[str, int]:
    """Write the rewritten triples and terms, and the tables that map them to their source."""
    flattened = f"(FROM {nodes} WHERE is_flattened)"
    # A statement keeps its qualifiers, which belong together, and gives up only its value.
    moved = f"""(
        SELECT s, t.p, o, owner, path, paths, step_ids, q, term
        FROM {content} AS t JOIN {flattened} AS n ON s = node JOIN terms ON id = t.p
        WHERE NOT is_claim OR regexp_matches(lex, '{wikibase.STATEMENT_VALUE_PATTERN}')
    )"""
    # The links to flattened nodes, their qualifiers, and a type or link that all nodes of a path
    # share are the structure of the path, not values.
    properties = graph.write_parquet(
        directory / "properties.parquet",
        f"""
        SELECT ({graph.id_limit} - 1 + row_number() OVER (ORDER BY path, p))::INT AS vp, * FROM (
            SELECT path, p, '{PATH_PREFIX}' || path || '/' || url_encode(any_value(term)) || '>'
                    AS term,
                list_append(any_value(paths), path) AS paths,
                list_append(any_value(step_ids), p) AS step_ids,
                min(o) = max(o) AND count(*) = any_value(node_count) AS is_constant, min(o) AS o
            FROM {moved} JOIN (
                SELECT path, count(*) AS node_count FROM {flattened} GROUP BY path
            ) USING (path)
            WHERE p IS DISTINCT FROM q AND o NOT IN (SELECT node FROM {flattened}) GROUP BY path, p
        ) WHERE NOT is_constant OR o IN (SELECT id FROM terms WHERE kind = 'literal')
        """,
    )
    origins = graph.write_parquet(
        directory / "origins.parquet",
        f"""
        SELECT owner AS s, vp AS p, o, min(source_s) AS source_s, min(source_p) AS source_p FROM (
            SELECT owner, vp, moved.o, s AS source_s, p AS source_p
            FROM {moved} AS moved JOIN {properties} USING (path, p)
            WHERE moved.o NOT IN (SELECT node FROM {flattened})
            UNION ALL
            SELECT s, vp, o, s, p FROM {content} JOIN aliases USING (p)
            WHERE s NOT IN (SELECT node FROM {flattened})
        ) GROUP BY ALL
        """,
        aliases=aliases,
    )
    graph.write_parquet(
        directory / "prefixes.parquet",
        f"""
        SELECT vp, unnest(paths) AS path, unnest(step_ids) AS step_p,
            generate_subscripts(paths, 1) AS depth, depth = len(paths) AS is_last
        FROM {properties}
        UNION ALL SELECT vp, '', min(p), 1, true FROM aliases GROUP BY vp
        """,
        aliases=aliases,
    )
    triples = graph.write_parquet(
        directory / "triples.parquet",
        f"""
        SELECT s, p, o FROM {content} ANTI JOIN {moved} USING (s, p, o)
        WHERE o NOT IN (SELECT node FROM {flattened}) AND p NOT IN (SELECT p FROM aliases)
        UNION SELECT s, p, o FROM {origins} ORDER BY p, s, o
        """,
        aliases=aliases,
    )
    identifiers = wikibase.IDENTIFIERS_SQL if is_wikibase else "SELECT -1"
    graph.write_parquet(
        directory / "terms.parquet",
        f"""
        SELECT * REPLACE (if(id IN ({identifiers}), NULL, number) AS number) FROM terms
        UNION ALL BY NAME
        SELECT vp AS id, term, 'iri' AS kind, term[2:-2] AS lex, true AS valid FROM {properties}
        ORDER BY id
        """,
    )
    graph.write_parquet(
        directory / "partial.parquet",
        f"""
        SELECT s FROM partial UNION SELECT owner FROM partial JOIN {flattened} ON s = node
        UNION SELECT coalesce(owner, s) FROM triples LEFT JOIN {flattened} ON s = node
            WHERE o IN {_TRIPLE_TERMS_SQL}
        {f"UNION ({wikibase.INCOMPLETE_SQL})" * is_wikibase}
        """,
    )
    return {
        "triples": graph.fetch_scalar(f"SELECT count(*) FROM {triples}"),
        "terms": graph.id_limit + graph.fetch_scalar(f"SELECT count(*) FROM {properties}"),
    }
