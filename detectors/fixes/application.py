"""Writes the cleaned graph as the next snapshot."""

from collections.abc import Iterator
from pathlib import Path

import pyarrow as pa

from detectors.fixes.blank_node_versions import record_blank_node_versions
from detectors.fixes.edits import iter_edited_quads, write_applied_edits
from detectors.fixes.replay import CleanedGraph
from detectors.graph.store import ProgressCallback, ignore_progress
from detectors.io.parsers.batches import QUAD_SCHEMA, Batch, Problem
from detectors.io.snapshot_writer import READING_TIME_FRACTION, write_batches


def write_cleaned_snapshot(
    cleaned: CleanedGraph, output_directory: Path, progress: ProgressCallback = ignore_progress
) -> None:
    """Write `cleaned` to `output_directory`, keeping blank node IDs and the files' problems."""
    batches = _iter_snapshot_batches(cleaned, progress)
    write_batches(
        batches, output_directory, progress, cleaned.graph.directory, keep_blank_node_ids=True
    )
    write_applied_edits(output_directory, cleaned.edits)
    record_blank_node_versions(cleaned, output_directory)


def _iter_snapshot_batches(
    cleaned: CleanedGraph, progress: ProgressCallback
) -> Iterator[tuple[str, Batch]]:
    graph = cleaned.graph
    file_names = graph.manifest["files"]
    for name in file_names:
        yield name, Batch()
    query = "SELECT file, list((line, message, text, loaded) ORDER BY line) FROM problems"
    for name, problems in graph.fetch_rows(f"{query} GROUP BY file ORDER BY file"):
        yield name, Batch(problems=[Problem(*problem) for problem in problems])
    rows = graph.fetch_rows("SELECT term FROM partial JOIN terms ON id = s")
    partial_terms = [term for (term,) in rows]
    yield file_names[0], Batch(partial=partial_terms, prefixes=graph.manifest["prefixes"])
    quad_count = 0
    for quads in iter_edited_quads(graph, cleaned.pending_edits):
        fraction = min(1, quad_count / max(graph.triple_count, 1))
        progress("Applying the fixes", READING_TIME_FRACTION * fraction)
        quad_count += len(quads)
        yield file_names[0], Batch(pa.table(quads).cast(QUAD_SCHEMA))
