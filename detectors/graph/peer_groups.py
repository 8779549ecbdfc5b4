"""Groups of resources that are similar enough to be compared with each other."""

import re
from collections import Counter
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from detectors.graph.labels import format_property_name, to_plural, to_sentence_case
from detectors.graph.store import Graph, format_id_list
from detectors.graph.terms import OWL, RDFS, TYPE

# Fewer resources than this do not define what is normal.
MIN_PEERS = 8
# Two groups that share this much of their members would give the same findings.
DUPLICATE_GROUP_OVERLAP = 0.95
# The subjects of a property are peers if each has, on average, this fraction of their properties.
MIN_SIMILARITY = 0.45
# A resource is compared within its few smallest groups; more would repeat the same work.
MAX_GROUPS_PER_RESOURCE = 4
# Below this a group is too small to replace the wider ones that its members are also in.
MIN_SPECIFIC_GROUP_SIZE = 50
UNIVERSAL_CLASSES = (f"<{OWL}Thing>", f"<{RDFS}Resource>", f"<{OWL}NamedIndividual>")
_LOCAL_NAME = re.compile("[^/#]*$")
# A partition has the types of its neighbours, but too little else to compare them.
_DESCRIBED = "(FROM instances WHERE s IN (SELECT s FROM triples))"


@dataclass(frozen=True)
class PeerGroup:
    """A class (`typed`), or the subjects of a property. `id` is that of the class or property."""

    id: int
    term: str
    typed: bool
    size: int
    singular: str
    plural: str


def get_peer_groups(graph: Graph) -> list[PeerGroup]:
    """Return the groups of `graph`, largest first, and create the table `members(group_id, s)`.

    Members are exactly what `sh:targetClass` or `sh:targetSubjectsOf` would select.
    """
    return graph.get_or_compute(_find_groups)


def _find_groups(graph: Graph) -> list[PeerGroup]:
    classes = _select_distinct_classes(graph)
    properties = [p for p in _select_grouping_properties(graph, classes) if p not in classes]
    graph.execute(f"""
        CREATE TABLE members AS
        SELECT class AS group_id, s FROM {_DESCRIBED} WHERE class IN {format_id_list(classes)}
        UNION ALL
        SELECT DISTINCT p, s FROM triples WHERE p IN {format_id_list(properties)}
    """)
    sizes = graph.fetch_rows(
        "SELECT group_id, count(*) AS n FROM members GROUP BY group_id ORDER BY n DESC, group_id"
    )
    ids = [id_ for id_, _ in sizes]
    groups = []
    for (id_, size), term, name in zip(
        sizes, graph.get_terms(ids), graph.get_display_names(ids), strict=True
    ):
        typed = id_ in classes
        noun = (
            to_sentence_case(name) if typed else f"item with “{format_property_name(term, name)}”"
        )
        groups.append(PeerGroup(id_, term, typed, size, noun, to_plural(noun)))
    return groups


def _build_incidence_matrix(
    rows: NDArray[np.int32], columns: NDArray[np.int32]
) -> tuple[sparse.csr_array, NDArray[np.int32]]:
    """Return a 0/1 matrix with a row for each term id, and the id of each of its columns."""
    ids, positions = np.unique(columns, return_inverse=True)
    ones = np.ones(len(rows), dtype=np.float32)
    return sparse.csr_array((ones, (rows, positions))), ids


def _select_distinct_classes(graph: Graph) -> set[int]:
    """Select one class for each set of instances, preferring the graph's main vocabulary."""
    pairs = graph.fetch_arrays(
        f"""
        WITH sizes AS (
            SELECT class, count(*) AS n FROM {_DESCRIBED}
            WHERE class IN (SELECT id FROM terms WHERE kind = 'iri' AND NOT list_contains(?, term))
            GROUP BY class HAVING n >= {MIN_PEERS}
        ), useful AS (
            SELECT DISTINCT class FROM {_DESCRIBED} JOIN sizes USING (class)
            QUALIFY n < {MIN_SPECIFIC_GROUP_SIZE} OR dense_rank() OVER (
                PARTITION BY s, n < {MIN_SPECIFIC_GROUP_SIZE} ORDER BY n
            ) <= {MAX_GROUPS_PER_RESOURCE}
        )
        SELECT s, class FROM {_DESCRIBED} JOIN useful USING (class)
        """,
        [list(UNIVERSAL_CLASSES)],
    )
    if not len(pairs["s"]):
        return set()
    matrix, ids = _build_incidence_matrix(pairs["s"], pairs["class"])
    overlap_matrix = sparse.csr_array(matrix.T @ matrix)
    sizes = overlap_matrix.diagonal()
    assertion_counts = dict(
        graph.fetch_rows(
            "SELECT o, count(*) FROM triples WHERE p = ? GROUP BY o", [graph.id_of(TYPE)]
        )
    )
    # Of classes with the same instances, the one with the longest name tends to say the most.
    name_lengths = [
        0 if any(map(str.isdigit, name)) else len(name) for name in graph.get_display_names(ids)
    ]
    namespace_uses = _count_namespace_uses(graph, ids)
    order = sorted(
        range(len(ids)),
        key=lambda i: (
            -namespace_uses[i],
            -assertion_counts.get(int(ids[i]), 0),
            -sizes[i],
            -name_lengths[i],
            i,
        ),
    )
    is_selected = np.zeros(len(ids), dtype=bool)
    for i in order:
        span = slice(overlap_matrix.indptr[i], overlap_matrix.indptr[i + 1])
        neighbors, overlaps = overlap_matrix.indices[span], overlap_matrix.data[span]
        is_duplicate = overlaps >= DUPLICATE_GROUP_OVERLAP * np.maximum(sizes[neighbors], sizes[i])
        is_selected[i] = not is_selected[neighbors[is_duplicate]].any()
    return set(ids[is_selected].tolist())


def _count_namespace_uses(graph: Graph, classes: NDArray[np.int32]) -> list[int]:
    """Count, for each of `classes`, the facts whose property is in its namespace.

    The vocabulary that describes the data names its classes better than an imported taxonomy.
    """
    use_counts: Counter[str] = Counter()
    sql = "SELECT term, count(*) FROM triples JOIN terms ON p = id GROUP BY term"
    for term, count in graph.fetch_rows(sql):
        use_counts[_LOCAL_NAME.sub("", term)] += count
    return [use_counts[_LOCAL_NAME.sub("", term)] for term in graph.get_terms(classes)]


def _select_grouping_properties(graph: Graph, classes: set[int]) -> list[int]:
    """Select greedily the properties whose subjects are similar and not in `classes`."""
    typed = f"(SELECT s FROM instances WHERE class IN {format_id_list(classes)})"
    pairs = graph.fetch_arrays(f"""
        SELECT s, p, s NOT IN {typed} AS untyped FROM (SELECT DISTINCT s, p FROM triples)
        WHERE p <> {graph.id_of(TYPE)} AND s IN (
            SELECT s FROM triples WHERE p IN (
                SELECT p FROM triples ANTI JOIN {typed} USING (s)
                GROUP BY p HAVING count(DISTINCT s) >= {MIN_PEERS}
            )
        )
    """)
    if not len(pairs["s"]):
        return []
    matrix, ids = _build_incidence_matrix(pairs["s"], pairs["p"])
    overlap_matrix = sparse.csr_array(matrix.T @ matrix)
    sizes = overlap_matrix.diagonal()
    # The chance that a property of one member is also a property of another.
    similarity = overlap_matrix.multiply(overlap_matrix).sum(axis=1) / (
        sizes * overlap_matrix.sum(axis=1)
    )
    uncovered = np.zeros(matrix.shape[0], dtype=np.float32)
    uncovered[pairs["s"][pairs["untyped"]]] = 1
    by_property = sparse.csr_array(matrix.T)
    mostly_untyped = by_property @ uncovered >= sizes / 2
    selected: list[int] = []
    # Groups of unlike resources come last, for those that nothing better covers.
    for eligible in (mostly_untyped & (similarity >= MIN_SIMILARITY), mostly_untyped):
        gains = np.where(eligible, by_property @ uncovered, 0)
        for i in np.argsort(-gains * similarity**4, kind="stable")[: np.count_nonzero(gains)]:
            subjects = by_property.indices[by_property.indptr[i] : by_property.indptr[i + 1]]
            if uncovered[subjects].sum() >= max(MIN_PEERS, sizes[i] / 2):
                selected.append(int(ids[i]))
                uncovered[subjects] = 0
    return selected
