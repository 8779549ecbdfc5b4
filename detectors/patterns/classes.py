"""The classes with enough instances to learn from, and their members."""

from dataclasses import dataclass

import pandas as pd

from detectors.graph.labels import to_sentence_case
from detectors.graph.peer_groups import MIN_PEERS, UNIVERSAL_CLASSES
from detectors.graph.store import Graph
from detectors.graph.terms import TYPE
from detectors.label_filters import get_confirmed_errors
from detectors.numerics.arrays import Floats, Ints, Matrix, build_sparse_matrix

# The overlap matrix is dense, and each class is a token of the networks' vocabulary.
MAX_CLASS_COUNT = 1000


@dataclass(frozen=True)
class ClassMembership:
    """The classes' term `ids`, largest first, and matrices with a row for every term id.

    `members` follows subclasses, and `asserted` does not. `overlap_counts` has the common members
    of each pair of classes.
    """

    ids: Ints
    members: Matrix
    asserted: Matrix
    overlap_counts: Floats

    @property
    def sizes(self) -> Floats:
        return self.overlap_counts.diagonal()

    def get_nouns(self, graph: Graph, class_indices: Ints) -> list[str]:
        return [to_sentence_case(name) for name in graph.get_display_names(self.ids[class_indices])]


def read_class_membership(graph: Graph, labels: pd.DataFrame) -> ClassMembership:
    """Read the largest classes of `graph`, without the types that `labels` confirm as wrong."""
    type_id, term_count = graph.id_of(TYPE), graph.id_limit
    ids = graph.fetch_arrays(
        f"""
        SELECT class FROM instances JOIN terms ON class = id
        WHERE kind = 'iri' AND NOT list_contains(?, term) GROUP BY class
        HAVING count(*) >= {MIN_PEERS} ORDER BY count(*) DESC, class LIMIT {MAX_CLASS_COUNT}
        """,
        [list(UNIVERSAL_CLASSES)],
    )["class"]
    errors = get_confirmed_errors(labels).query(f"p == {type_id}")
    members, asserted = (
        _build_membership_matrix(
            graph.fetch_dataframe(f"FROM ({sql}) ANTI JOIN wrong USING (s, o)", wrong=errors),
            ids,
            term_count,
        )
        for sql in (
            "SELECT s, class AS o FROM instances",
            f"FROM context_triples WHERE p = {type_id}",
        )
    )
    return ClassMembership(ids, members, asserted, (members.T @ members).toarray())


def _build_membership_matrix(pairs: pd.DataFrame, ids: Ints, term_count: int) -> Matrix:
    columns = pd.Index(ids).get_indexer(pd.Index(pairs["o"]))
    rows, columns = pairs["s"].to_numpy()[columns >= 0], columns[columns >= 0]
    return build_sparse_matrix(rows, columns, (term_count, len(ids)))
