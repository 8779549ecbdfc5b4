"""Convert RDF files to a snapshot: a directory of immutable Parquet tables."""

import json
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

from detectors.filesystem import write_atomically
from detectors.graph.store import FORMAT, Graph, ProgressCallback, connect, ignore_progress
from detectors.io.dictionary_encoding import DictionaryEncoder, StagingWriter
from detectors.io.parsers.batches import Batch, Problem
from detectors.io.reader import describe_problem, read_batches, require_triples
from detectors.io.sources import DEFAULT_OPTIONS, ReadOptions

# The approximate fraction of an import's time that reading takes.
READING_TIME_FRACTION = 0.6
MAX_LISTED_PROBLEM_COUNT = 10


def write_snapshot(
    sources: Sequence[Path],
    directory: Path,
    progress: ProgressCallback = ignore_progress,
    options: ReadOptions = DEFAULT_OPTIONS,
    previous: Path | None = None,
) -> None:
    """Read `sources` into a new snapshot, which appears at `directory` atomically.

    `previous` is an earlier snapshot of the same graph, whose blank nodes keep their IDs.
    """

    def report_reading(stage: str, fraction: float | None) -> None:
        progress(stage, fraction and fraction * READING_TIME_FRACTION)

    write_batches(read_batches(sources, options, report_reading), directory, progress, previous)


def write_batches(
    batches: Iterable[tuple[str, Batch]],
    directory: Path,
    progress: ProgressCallback,
    previous: Path | None,
    keep_blank_node_ids: bool = False,
) -> None:
    """Write `batches` as a snapshot. With `keep_blank_node_ids`, their labels are final IDs."""
    with write_atomically(directory) as output_directory:
        output_directory.mkdir()
        with StagingWriter(output_directory.parent, output_directory) as staging:
            manifest = {"format": FORMAT} | _stage_batches(batches, staging)
        with connect() as database:
            encoder = DictionaryEncoder(database, output_directory.parent, output_directory)
            progress("Sorting the terms", READING_TIME_FRACTION)
            encoder.assign_term_ids(staging.key_count)
            if not keep_blank_node_ids:
                encoder.assign_blank_node_ids(previous)
            progress("Writing the snapshot", (1 + READING_TIME_FRACTION) / 2)
            manifest |= encoder.write_tables()
        (output_directory / "manifest.json").write_text(json.dumps(manifest, indent=1), "utf-8")


def format_warnings(graph: Graph) -> list[str]:
    """Describe every problem of a whole file in `graph`, and the first problems of statements."""
    problem_count, unread_count = graph.manifest["problems"], graph.manifest["unread"]
    if not problem_count:
        return []
    rows = graph.fetch_rows(f"""
        SELECT string_agg(file, ', ' ORDER BY file) AS file, NULL AS line, message, text, loaded
        FROM problems WHERE text = '' GROUP BY ALL
        UNION ALL
        (FROM problems WHERE text != ''
            ORDER BY loaded, file, line LIMIT {MAX_LISTED_PROBLEM_COUNT})
        ORDER BY loaded, file, line
    """)
    lines = [describe_problem(name, Problem(*problem)) for name, *problem in rows]
    summary = f"Problems in the files: {problem_count:,}."
    if unread_count:
        summary += f" Statements or files that could not be read: {unread_count:,}."
    return [*lines, summary]


def _stage_batches(batches: Iterable[tuple[str, Batch]], staging: StagingWriter) -> dict[str, Any]:
    files: dict[str, None] = {}
    prefixes: dict[str, str] = {}
    problem_count = unread_count = 0
    for name, batch in require_triples(batches):
        staging.add_batch(name, batch)
        if len(batch.quads) or not batch.problems:
            files[name] = None
        prefixes = batch.prefixes | prefixes
        problem_count += len(batch.problems)
        unread_count += sum(not problem.loaded for problem in batch.problems)
    prefixes = dict(sorted(prefixes.items()))
    return {
        "files": list(files),
        "prefixes": prefixes,
        "problems": problem_count,
        "unread": unread_count,
    }
