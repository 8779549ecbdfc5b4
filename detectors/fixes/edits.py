"""Sets of quads to remove and add, and queries over a snapshot with such a set applied.

The source is the graph as it was last imported. A snapshot made by fixes stores its edits against
the source, so the source can be queried even after its own snapshot was pruned.
"""

import json
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import pyarrow as pa

from detectors.graph.store import Graph
from detectors.graph.terms import build_terms_sql
from detectors.io.parsers.batches import QUAD_SCHEMA

ROWS_PER_BATCH = 100_000
EDITS_FILE = "edits.json"


class Triple(NamedTuple):
    subject: str
    predicate: str
    object: str


class Quad(NamedTuple):
    """Terms in N-Triples syntax. `graph` is None for the default graph."""

    subject: str
    predicate: str
    object: str
    graph: str | None

    @property
    def triple(self) -> Triple:
        return Triple(self.subject, self.predicate, self.object)


@dataclass(frozen=True)
class Edits:
    """The difference from one graph to another: `removed` is only in the first."""

    removed: frozenset[Quad] = frozenset()
    added: frozenset[Quad] = frozenset()

    def __bool__(self) -> bool:
        return bool(self.removed or self.added)

    def rebase(self, applied: Edits) -> Edits:
        """Return the edits that reach the same result from a graph that already has `applied`."""
        return Edits(
            (self.removed - applied.removed) | (applied.added - self.added),
            (self.added - applied.added) | (applied.removed - self.removed),
        )

    def to_tables(self) -> dict[str, pa.Table]:
        """Return the tables that a query from `build_edited_quads_sql` reads."""
        return {"removed": build_quad_table(self.removed), "added": build_quad_table(self.added)}


NO_EDITS = Edits()


def read_applied_edits(graph: Graph) -> Edits:
    """Return the edits from the source to the snapshot `graph`."""
    path = graph.directory / EDITS_FILE
    removed, added = json.loads(path.read_bytes()) if path.exists() else ((), ())
    return Edits(frozenset(map(Quad._make, removed)), frozenset(map(Quad._make, added)))


def write_applied_edits(snapshot_directory: Path, edits: Edits) -> None:
    quad_lists = [sort_quads(edits.removed), sort_quads(edits.added)]
    (snapshot_directory / EDITS_FILE).write_text(json.dumps(quad_lists), encoding="utf-8")


def compute_pending_edits(graph: Graph, edits: Edits = NO_EDITS) -> Edits:
    """Return what turns the snapshot `graph` into its source with `edits` applied."""
    return edits.rebase(read_applied_edits(graph))


def build_edited_quads_sql(graph: Graph, condition: str = "true") -> str:
    """Return a query for the terms s, p, o and g of `graph` after the tables of `Edits.to_tables`.

    `condition` restricts the snapshot's own quads by their IDs, such as `t.s`. It does not
    restrict the added quads.
    """
    quads = "quads" if graph.manifest["graphs"] else "(SELECT *, NULL::INT AS g FROM triples)"
    return f"""
        SELECT * FROM (
            {build_terms_sql(quads, "d.term AS g")} LEFT JOIN terms d ON d.id = t.g
            WHERE {condition}
        ) stored ANTI JOIN removed ON stored.s = removed.s AND stored.p = removed.p
            AND stored.o = removed.o AND stored.g IS NOT DISTINCT FROM removed.g
        UNION ALL FROM added
    """


def iter_edited_quads(graph: Graph, pending_edits: Edits) -> Iterator[pa.RecordBatch]:
    """Yield the quads of `graph` after `pending_edits`, sorted by graph name and subject."""
    query = f"FROM ({build_edited_quads_sql(graph)}) ORDER BY g NULLS FIRST, s, p, o"
    yield from graph.iter_batches(query, ROWS_PER_BATCH, **pending_edits.to_tables())


def build_quad_table(quads: Iterable[tuple[str | None, ...]]) -> pa.Table:
    columns = list(zip(*quads, strict=True))
    return pa.table(columns, schema=QUAD_SCHEMA) if columns else QUAD_SCHEMA.empty_table()


def sort_quads(quads: Iterable[Quad]) -> list[Quad]:
    return sorted(quads, key=lambda quad: (*quad.triple, quad.graph or ""))
