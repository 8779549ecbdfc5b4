"""Links reduced to (subject type, predicate, object type): Elbattah and Ryan, section 4.1."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from detectors.graph.store import Graph
from detectors.graph.terms import TYPE
from detectors.label_filters import get_labelled_facts
from detectors.numerics.arrays import Flags, Floats, Ints
from detectors.patterns.classes import ClassMembership
from detectors.thresholds import CHUNK_SIZE, RARE_FRACTION

PATTERN_LENGTH = 3
# Every pair of types makes a pattern, so their number grows with the square of this.
TYPES_PER_RESOURCE = 3
# The generator has an output for each predicate.
MAX_PREDICATE_COUNT = 2_000
# A class subsumes another if it has this fraction of the other's members.
SUBSUMPTION_FRACTION = 1 - RARE_FRACTION


@dataclass(frozen=True)
class TypePatterns:
    """Distinct patterns as rows of three `tokens`, which number classes and then `predicates`.

    `occurrences` has the columns s, p, o and pattern. `support` counts each pattern's links that
    are not confirmed errors, and `verified_counts` those confirmed as correct.
    """

    tokens: Ints
    class_count: int
    predicates: Ints
    occurrences: pd.DataFrame
    support: Floats
    verified_counts: Floats

    @property
    def vocabulary_size(self) -> int:
        return self.class_count + len(self.predicates)

    def is_unseen(self, tokens: Ints) -> Flags:
        """Return which rows of `tokens` are well formed and not patterns of the graph."""
        is_well_formed = ((tokens < self.class_count) == [True, False, True]).all(axis=1)
        radix_weights = self.vocabulary_size ** np.arange(PATTERN_LENGTH, dtype=np.int64)
        return np.asarray(
            is_well_formed & ~np.isin(tokens @ radix_weights, self.tokens @ radix_weights)
        )


def find_specific_types(classes: ClassMembership) -> pd.DataFrame:
    """Return each resource's most specific types, as the columns node and type.

    Graphs seldom declare their hierarchy, so it is inferred from the inclusion of member sets. Of
    the types that include no other, the largest are kept, as they have the most examples.
    """
    superclasses = np.tril(
        classes.overlap_counts >= SUBSUMPTION_FRACTION * classes.sizes[:, None], -1
    ).astype(np.float32)
    typed_nodes = np.flatnonzero(np.diff(classes.members.indptr))
    parts = []
    for nodes in np.array_split(typed_nodes, len(typed_nodes) // CHUNK_SIZE + 1):
        chunk = classes.members[nodes]
        rows, types = chunk.nonzero()
        is_specific = (chunk @ superclasses)[rows, types] == 0
        parts.append(pd.DataFrame({"node": nodes[rows], "type": types})[is_specific])
    node_types: pd.DataFrame = pd.concat(parts)
    return node_types.sort_values(["node", "type"]).groupby("node").head(TYPES_PER_RESOURCE)


def extract_patterns(graph: Graph, classes: ClassMembership, labels: pd.DataFrame) -> TypePatterns:
    occurrences = graph.fetch_dataframe(
        f"""
        SELECT s, p, o, subject.type AS subject_type, object.type AS object_type,
            coalesce(accepted, false) AS wrong, coalesce(NOT accepted, false) AS is_verified
        FROM triples JOIN types AS subject ON s = subject.node
        JOIN types AS object ON o = object.node
        LEFT JOIN labelled USING (s, p, o) WHERE p IN (
            SELECT p FROM triples WHERE p <> {graph.id_of(TYPE)} AND o IN (SELECT node FROM types)
            GROUP BY p HAVING count(*) > 1 ORDER BY count(*) DESC, p LIMIT {MAX_PREDICATE_COUNT}
        )
        """,
        types=find_specific_types(classes),
        labelled=get_labelled_facts(labels),
    )
    p, predicates = pd.factorize(occurrences["p"].to_numpy(), sort=True)
    class_count = len(classes.ids)
    shape = (class_count + 1, len(predicates) + 1, class_count + 1)
    keys = np.ravel_multi_index((occurrences["subject_type"], p, occurrences["object_type"]), shape)
    pattern, distinct_keys = pd.factorize(keys, sort=True)
    tokens = np.column_stack(np.unravel_index(distinct_keys, shape)) + np.array([0, class_count, 0])
    return TypePatterns(
        tokens.astype(np.int32),
        class_count,
        predicates,
        occurrences[["s", "p", "o"]].assign(pattern=pattern),
        np.bincount(pattern, ~occurrences["wrong"]).astype(float),
        np.bincount(pattern, occurrences["is_verified"]).astype(float),
    )
