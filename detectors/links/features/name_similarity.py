"""Name features: linked resources often share tokens or character trigrams."""

import numpy as np
import pandas as pd

from detectors.graph.labels import build_labels_sql
from detectors.graph.store import Graph
from detectors.links.features.paths import PathFeatures
from detectors.links.link_graph import LinkBatch, LinkGraph
from detectors.numerics.arrays import Matrix, build_sparse_matrix
from detectors.numerics.sparse_rows import Columns, normalize_rows, replace_values

# Longer labels are descriptions, and are truncated.
MAX_NAME_LENGTH = 60
_TOKENS_SQL = "SELECT DISTINCT node, hash(word) AS token FROM words"
_TRIGRAMS_SQL = """
    SELECT DISTINCT node, hash(substr('^' || word || '$', start, 3)) AS token
    FROM (SELECT *, unnest(range(1, length(word) + 1)) AS start FROM words)
"""


class NameFeatures:
    def __init__(self, graph: Graph, link_graph: LinkGraph, paths: PathFeatures) -> None:
        self._paths = paths
        self._tokens, self._trigrams = (
            _build_tfidf_matrix(graph, link_graph, sql) for sql in (_TOKENS_SQL, _TRIGRAMS_SQL)
        )

    def __call__(self, links: LinkBatch) -> Columns:
        s, o = self._tokens[links.s], self._tokens[links.o]
        near_s, near_o = (
            neighbors @ self._tokens for neighbors in self._paths.get_weighted_neighbors(links)
        )
        shared_trigrams = self._trigrams[links.s].multiply(self._trigrams[links.o])
        return {
            "common_tokens": s.multiply(o).sum(axis=1),
            "common_trigrams": shared_trigrams.sum(axis=1),
            "subject_tokens_near_object": s.multiply(near_o).sum(axis=1),
            "object_tokens_near_subject": o.multiply(near_s).sum(axis=1),
            "common_tokens_nearby": near_s.multiply(near_o).sum(axis=1),
            "subject_token_count": np.diff(s.indptr),
            "object_token_count": np.diff(o.indptr),
        }


def _build_tfidf_matrix(graph: Graph, link_graph: LinkGraph, tokens_sql: str) -> Matrix:
    """Return a unit row for each node with the IDF weights of the tokens in its label or IRI."""
    nodes = pd.DataFrame({"node": np.arange(link_graph.node_count), "id": link_graph.nodes})
    labels = build_labels_sql("(SELECT id FROM nodes)", graph.label_properties)
    rows = graph.fetch_arrays(
        rf"""
        WITH labelled(id, label) AS ({labels}), words AS (
            SELECT node, unnest(regexp_extract_all(lower(left(
                coalesce(label, regexp_extract(lex, '([^/#:]*)/?$', 1)), {MAX_NAME_LENGTH}
            )), '\pL{{2,}}')) AS word
            FROM nodes JOIN terms USING (id) LEFT JOIN labelled USING (id)
            WHERE label IS NOT NULL OR kind = 'iri'
        )
        {tokens_sql}
        """,
        [["en", ""]],
        nodes=nodes,
    )
    columns, vocabulary = pd.factorize(rows["token"], sort=True)
    incidence = build_sparse_matrix(
        rows["node"], columns, (link_graph.node_count, len(vocabulary) + 1)
    )
    idf = np.log((link_graph.node_count + 1) / np.bincount(columns))
    return normalize_rows(replace_values(incidence, idf[incidence.indices]))
