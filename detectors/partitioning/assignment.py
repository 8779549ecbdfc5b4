"""The assignment of resources to partitions."""

import math
from functools import partial

from detectors.graph.peer_groups import MIN_SPECIFIC_GROUP_SIZE, UNIVERSAL_CLASSES
from detectors.graph.store import Graph
from detectors.graph.terms import TYPE, build_ids_sql
from detectors.partitioning.strategies import PartitionStrategy

# A group is split, into equal chunks, only if it exceeds this fraction of a partition.
MAX_GROUP_FRACTION = 0.25
# The link detector needs far more memory for a link than for a triple that describes a node.
LINK_WEIGHT, OTHER_WEIGHT = 2, 0.25


def compute_total_weight(graph: Graph, strategy: PartitionStrategy) -> float:
    """Return the number of triples, each weighted by its memory cost under `strategy`."""
    if strategy is PartitionStrategy.CLASSES:
        return graph.triple_count
    return float(graph.fetch_scalar(f"SELECT sum({_build_weight_sql(graph)}) FROM triples"))


def assign_partitions(graph: Graph, strategy: PartitionStrategy, partition_count: int) -> str:
    """Return a relation with the `partition_index` of each resource `s`."""
    if strategy is PartitionStrategy.CLASSES:
        return graph.cache_query("blocks", _build_class_assignment_sql(graph, partition_count))
    # scipy.sparse.csgraph is slow to import, and a single partition needs no assignment.
    from detectors.partitioning.affinity_clustering import compute_affinity_order

    order = partial(
        compute_affinity_order, graph, f"(FROM triples WHERE {build_link_filter_sql(graph)})"
    )
    return graph.cache_query(
        "blocks", _build_neighbor_assignment_sql(graph, partition_count), ordered=order
    )


def build_link_filter_sql(graph: Graph) -> str:
    """Return a condition for triples whose object is a resource, except rdf:type."""
    # Terms are numbered in sorted order, and a literal's quote comes before any other start.
    first_resource_id = "(SELECT min(id) FROM terms WHERE kind <> 'literal')"
    return f"o >= {first_resource_id} AND p <> {graph.id_of(TYPE)}"


def _build_weight_sql(graph: Graph) -> str:
    return f"if({build_link_filter_sql(graph)}, {LINK_WEIGHT}, {OTHER_WEIGHT})"


def _build_neighbor_assignment_sql(graph: Graph, partition_count: int) -> str:
    """Split the relation `ordered` into ranges of equal weight, omitting unlinked resources."""
    return f"""
        WITH resources AS (
            SELECT s, sum({_build_weight_sql(graph)})::DOUBLE AS weight
            FROM triples GROUP BY s
        )
        SELECT s, floor(
            {partition_count} * (sum(weight) OVER (ORDER BY rank) - weight / 2)
            / sum(weight) OVER ()
        )::INT AS partition_index
        FROM resources JOIN ordered USING (s) ORDER BY partition_index, s
    """


def _build_class_assignment_sql(graph: Graph, partition_count: int) -> str:
    """Order resources by their widest and then their narrowest class, and split them evenly.

    A small class stays in one partition, beside its siblings. Untyped resources are ordered by
    their properties.
    """
    type_id, partition_size = graph.id_of(TYPE), math.ceil(graph.triple_count / partition_count)
    return f"""
        WITH signatures AS NOT MATERIALIZED (
            SELECT s, if(p = {type_id} AND o NOT IN {build_ids_sql(*UNIVERSAL_CLASSES)}, o, -p - 1)
                AS signature
            FROM triples
        ), sizes AS (
            SELECT signature, signature >= 0 AS is_class, count(*) AS n
            FROM signatures GROUP BY signature
        ), ranks AS (
            SELECT signature,
                row_number() OVER (ORDER BY is_class DESC, n DESC, signature) AS widest_rank,
                row_number() OVER (
                    ORDER BY n < {MIN_SPECIFIC_GROUP_SIZE}, is_class DESC, n, signature
                ) AS narrowest_rank
            FROM sizes
        ), resources AS (
            SELECT s, min(widest_rank) AS widest_rank, min(narrowest_rank) AS narrowest_rank,
                count(*) AS weight
            FROM signatures JOIN ranks USING (signature) GROUP BY s
        ), groups AS (
            SELECT widest_rank, narrowest_rank, sum(weight)::BIGINT AS total,
                total / ceil(total / {MAX_GROUP_FRACTION * partition_size}) AS chunk_size,
                sum(total) OVER (ORDER BY widest_rank, narrowest_rank)::BIGINT - total AS start
            FROM resources GROUP BY widest_rank, narrowest_rank
        ), offsets AS (
            SELECT *, sum(weight) OVER (PARTITION BY widest_rank, narrowest_rank ORDER BY s)
                - weight AS group_offset
            FROM resources JOIN groups USING (widest_rank, narrowest_rank)
        )
        SELECT s, least(
            floor((start + (floor(group_offset / chunk_size) + 0.5) * chunk_size)
                / {partition_size}),
            {partition_count - 1}
        )::INT AS partition_index
        FROM offsets ORDER BY partition_index, s
    """
