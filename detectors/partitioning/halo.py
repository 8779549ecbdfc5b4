"""The halo of a partition: the triples of other partitions that its detectors read."""

from pathlib import Path

from detectors.graph.hierarchies import PARENT_EDGES_SQL
from detectors.graph.store import Graph, format_id_list
from detectors.graph.terms import OWL, TYPE, build_ids_sql
from detectors.partitioning.assignment import build_link_filter_sql

# The halo's links into a partition, for each triple of the partition.
MAX_INCOMING_RATIO = 1.0
# The halo's links among neighbors, for each link of the partition.
MAX_NEIGHBOR_LINK_RATIO = 0.4


def build_halo_sql(
    full_graph: Graph, assignment: str, triples: str, temporary_directory: Path
) -> str:
    """Return a query for the halo of the partition whose relation is `triples`.

    The halo has the links into the partition and among its neighbors, their types and labels, and
    the hierarchy above them. Each step is saved in `temporary_directory` to bound memory.
    """
    type_id = full_graph.id_of(TYPE)
    [(triple_count, link_count)] = full_graph.fetch_rows(
        f"SELECT count(*), count(*) FILTER ({build_link_filter_sql(full_graph)}) FROM {triples}"
    )

    def save_step(name: str, sql: str) -> str:
        return full_graph.write_parquet(temporary_directory / f"{name}.parquet", sql)

    members = save_step("inside", f"SELECT DISTINCT s FROM {triples}")
    inbound = save_step(
        "pointing",
        f"""FROM triples ANTI JOIN {members} USING (s)
        WHERE p <> {type_id} AND o IN (FROM {members})""",
    )
    incoming = save_step(
        "incoming",
        f"""
        -- Whole properties are omitted, since a sample would distort their counts.
        FROM {inbound} WHERE p IN (
            SELECT p FROM {inbound} GROUP BY p
            QUALIFY sum(count(*)) OVER (ORDER BY count(*), p) <= {MAX_INCOMING_RATIO * triple_count}
        )
        -- Inverse links are always included, or they would be reported as missing.
        UNION FROM {inbound} SEMI JOIN (SELECT o AS s, s AS o FROM {triples}) USING (s, o)
        """,
    )
    mentioned = save_step(
        "mentioned",
        f"SELECT unnest([p, o]) AS s FROM {triples} UNION SELECT unnest([s, p]) FROM {incoming}",
    )
    neighbors = save_step(
        "neighbours",
        f"SELECT s FROM {assignment} SEMI JOIN {mentioned} USING (s) ANTI JOIN {members} USING (s)",
    )
    neighbor_triples = f"triples SEMI JOIN {neighbors} USING (s)"
    types = save_step("types", f"FROM {neighbor_triples} WHERE p = {type_id}")
    neighbor_links = save_step(
        "among",
        f"""
        FROM {neighbor_triples} WHERE p <> {type_id} AND o IN (FROM {neighbors})
        ORDER BY hash(least(s, o), greatest(s, o)), p, s
        LIMIT {int(MAX_NEIGHBOR_LINK_RATIO * link_count)}
        """,
    )
    ancestors = save_step(
        "above",
        f"""
        WITH RECURSIVE steps AS (FROM {PARENT_EDGES_SQL}), above(s) AS (
            (FROM {mentioned} UNION SELECT o FROM {types})
            UNION SELECT parent FROM above JOIN steps ON above.s = child
        ) FROM above
        """,
    )
    return f"""
        FROM {incoming} UNION FROM {types} UNION FROM {neighbor_links}
        UNION FROM (
            SELECT s, p, o FROM {PARENT_EDGES_SQL} WHERE child IN (FROM {ancestors})
            UNION ALL FROM triples SEMI JOIN {ancestors} USING (s)
            WHERE p IN {format_id_list(full_graph.label_properties)}
                OR p IN {build_ids_sql(f"<{OWL}disjointWith>")}
        ) ANTI JOIN {members} USING (s)
    """
