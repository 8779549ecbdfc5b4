"""Parse each file of an import separately, so that several workers can share the work."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

import pyarrow as pa

from detectors.filesystem import write_atomically
from detectors.graph.store import ProgressCallback, ignore_progress
from detectors.io.parsers.batches import QUAD_SCHEMA, Batch, Problem
from detectors.io.reader import filter_graphs, prefix_blank_nodes, read_batches
from detectors.io.snapshot_writer import READING_TIME_FRACTION, write_batches
from detectors.io.sources import DEFAULT_OPTIONS, ReadOptions


def write_part(
    source: Path,
    part: Path,
    progress: ProgressCallback = ignore_progress,
    options: ReadOptions = DEFAULT_OPTIONS,
) -> None:
    """Parse the file `source` into `part` atomically, unless `part` exists already."""
    if part.exists():
        return
    ipc_options = pa.ipc.IpcWriteOptions(compression="lz4")
    with (
        write_atomically(part) as temporary_path,
        pa.OSFile(str(temporary_path), "wb") as file,
        pa.ipc.new_file(file, QUAD_SCHEMA, options=ipc_options) as writer,
    ):
        for name, batch in read_batches([source], replace(options, graphs=()), progress):
            columns = [column.combine_chunks() for column in batch.quads.columns]
            metadata = json.dumps([name, batch.problems, batch.partial, batch.prefixes])
            writer.write_batch(pa.record_batch(columns, QUAD_SCHEMA.names), {"notes": metadata})


def merge_parts(
    parts: Sequence[Path],
    directory: Path,
    progress: ProgressCallback = ignore_progress,
    options: ReadOptions = DEFAULT_OPTIONS,
    previous: Path | None = None,
) -> None:
    """Write to `directory` the snapshot that `write_snapshot` makes of the files of `parts`."""
    write_batches(
        filter_graphs(_read_parts(parts, progress), options.graphs), directory, progress, previous
    )


def _read_parts(parts: Sequence[Path], progress: ProgressCallback) -> Iterator[tuple[str, Batch]]:
    for part_index, part in enumerate(parts):
        with pa.OSFile(str(part)) as file:
            reader = pa.ipc.open_file(file)
            for index in range(reader.num_record_batches):
                progress("Merging the files", READING_TIME_FRACTION * part_index / len(parts))
                quads, metadata = reader.get_batch_with_custom_metadata(index)
                name, problems, partial, prefixes = json.loads(metadata["notes"])
                batch = Batch(
                    pa.table(quads), [Problem(*row) for row in problems], partial, prefixes
                )
                yield name, prefix_blank_nodes(batch, part_index)
