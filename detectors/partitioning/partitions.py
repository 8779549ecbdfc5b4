"""Partitions of a large graph, each of which a detector can hold in memory."""

import json
import math
import os
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import pandas as pd

from detectors.errors import InputError
from detectors.filesystem import write_atomically
from detectors.graph.store import Graph
from detectors.graph.terms import VOCABULARY, build_ids_sql
from detectors.partitioning.assignment import assign_partitions, compute_total_weight
from detectors.partitioning.halo import build_halo_sql
from detectors.partitioning.strategies import PartitionStrategy

# The detectors process a graph of this many triples, or a partition of this weight, in 4 GB.
MAX_PARTITION_WEIGHT = 2_000_000
# A smaller partition would hold too few peers to compare.
MIN_PARTITION_WEIGHT = 1_000
# Raise this when the assignment, the halo or a partition's files change.
LAYOUT_VERSION = 2


def count_partitions(graph: Graph, strategy: PartitionStrategy) -> int:
    """Return the number of partitions that `strategy` needs for `graph`."""
    setting = os.environ.get("TRIPLESIFT_BLOCK_FACTS", str(MAX_PARTITION_WEIGHT))
    if not setting.isdecimal() or int(setting) < MIN_PARTITION_WEIGHT:
        raise InputError(
            f"TRIPLESIFT_BLOCK_FACTS must be an integer of at least {MIN_PARTITION_WEIGHT}, "
            f"got {setting!r}."
        )
    if strategy is PartitionStrategy.NONE or graph.triple_count <= int(setting):
        return 1
    return math.ceil(compute_total_weight(graph, strategy) / int(setting))


class _PartitionGraph(Graph):
    TABLES = ("terms", "triples", "halo")
    CONTEXT_TRIPLES_SQL = "FROM triples UNION ALL FROM halo"

    def __init__(self, directory: Path, full_graph: Graph) -> None:
        super().__init__(directory)
        self._full_graph = full_graph

    @property
    def full_graph(self) -> Graph:
        return self._full_graph


@dataclass
class Partition:
    """Partition `index` of `count`. It holds all the triples of its resources."""

    full_graph: Graph
    index: int = 0
    count: int = 1
    strategy: PartitionStrategy = PartitionStrategy.CLASSES

    @property
    def name(self) -> str:
        """A directory name that differs for any other content."""
        return f"v{LAYOUT_VERSION}-{self.strategy}-{self.index + 1}of{self.count}"

    @cached_property
    def graph(self) -> Graph:
        if self.count == 1:
            return self.full_graph
        directory = self.full_graph.directory / "blocks" / self.name
        if not directory.exists():
            _write_partition(self.full_graph, self._assignment, self.index, directory)
        return _PartitionGraph(directory, self.full_graph)

    def filter_rows(self, facts: pd.DataFrame) -> pd.DataFrame:
        """Return the rows of `facts` whose subject `s` is in this partition."""
        if self.count == 1 or facts.empty:
            return facts
        sql = f"""
            SELECT s FROM {self._assignment} SEMI JOIN facts USING (s)
            WHERE partition_index = {self.index}
        """
        members = self.full_graph.fetch_arrays(sql, facts=facts[["s"]])
        return facts[facts["s"].isin(members["s"])].reset_index(drop=True)

    def close(self) -> None:
        """Release the memory of this partition's graph."""
        if self.count > 1 and (open_graph := vars(self).pop("graph", None)):
            open_graph.close()

    @cached_property
    def _assignment(self) -> str:
        return assign_partitions(self.full_graph, self.strategy, self.count)


def _write_partition(full_graph: Graph, assignment: str, index: int, directory: Path) -> None:
    with write_atomically(directory) as temporary_path:
        temporary_path.mkdir()
        resources = f"(FROM {assignment} WHERE partition_index = {index})"
        triples = full_graph.write_parquet(
            temporary_path / "triples.parquet",
            f"FROM triples SEMI JOIN {resources} USING (s) ORDER BY p, s, o",
        )
        halo_sql = build_halo_sql(full_graph, assignment, triples, temporary_path.parent)
        halo = full_graph.write_parquet(
            temporary_path / "halo.parquet", f"FROM ({halo_sql}) ORDER BY p, s, o"
        )
        term_ids = f"""
            SELECT unnest([s, p, o]) FROM (FROM {triples} UNION ALL FROM {halo})
            UNION FROM {build_ids_sql(*VOCABULARY)}
        """
        full_graph.write_parquet(
            temporary_path / "terms.parquet", f"FROM terms WHERE id IN ({term_ids}) ORDER BY id"
        )
        triple_count = full_graph.fetch_scalar(f"SELECT count(*) FROM {triples}")
        manifest = json.dumps(full_graph.manifest | {"triples": triple_count})
        (temporary_path / "manifest.json").write_text(manifest, encoding="utf-8")
