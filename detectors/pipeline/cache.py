"""Detections cached beside the snapshot, so that later runs only rerank.

An entry never changes once it is written, so overlapping runs can share the cache without locks.
"""

import hashlib
import json
import os
import shutil
import time
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from datetime import timedelta
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from detectors.base import Context, Detection, Detector
from detectors.filesystem import write_atomically
from detectors.graph.store import ProgressCallback
from detectors.partitioning.partitions import Partition
from detectors.priors import get_checksum

# The version of an entry's files and columns.
CACHE_FORMAT = 1
# Up to this size, a detector that needs no training is rerun after any new label.
MAX_SMALL_GRAPH_TRIPLES = 100_000
# Otherwise it is rerun at this many labels, and then whenever their count has doubled.
MIN_RETRAINING_LABEL_COUNT = 200
# A superseded entry outlives any run that may still read it. Small graphs write one each run.
RETENTION, SMALL_GRAPH_RETENTION = timedelta(days=1), timedelta(minutes=30)
_ROW_GROUP_SIZE = 50_000
_LABEL_COLUMNS = ["kind", "s", "p", "o", "claim", "accepted"]


@dataclass(frozen=True)
class CachedDetection:
    """The files of one cache entry."""

    directory: Path

    @property
    def reasons(self) -> Path:
        return self.directory / "reasons.parquet"

    @property
    def evidence(self) -> Path | None:
        path = self.directory / "evidence.parquet"
        return path if path.exists() else None

    @property
    def notes(self) -> list[str]:
        return list(json.loads((self.directory / "notes.json").read_bytes()))

    @property
    def artifacts(self) -> dict[str, Any]:
        return dict(json.loads((self.directory / "artifacts.json").read_bytes()))


def get_or_run_detection(
    partition: Partition,
    detector: Detector,
    labels: pd.DataFrame,
    options: Mapping[str, Any],
    progress: ProgressCallback,
) -> CachedDetection:
    """Return the cached output of `detector` on `partition`, running it if none is valid."""
    graph, labels = partition.full_graph, partition.filter_rows(labels)
    options = {name: options.get(name, default) for name, default in detector.options.items()}
    root = graph.directory / "evidence" / detector.name / partition.name
    settings_key = _hash_text(repr((CACHE_FORMAT, detector.version, options, get_checksum())))
    is_small = graph.triple_count <= MAX_SMALL_GRAPH_TRIPLES
    label_counts = _find_valid_entries(
        root, settings_key, labels, detector.requires_training or not is_small
    )
    if label_counts:
        directory = max(sorted(label_counts), key=label_counts.__getitem__)
    else:
        label_key = _hash_text(labels[_LABEL_COLUMNS].to_csv(index=False))
        directory = root / f"{settings_key}-{label_key}"
        model_directory = root / "models" / str(detector.version)
        model_directory.mkdir(parents=True, exist_ok=True)
        partition.graph.load_into_memory()
        context = Context(labels, options, model_directory, progress)
        _store_detection(detector.run(partition.graph, context), labels, directory)
    os.utime(directory)
    _prune_entries(root, SMALL_GRAPH_RETENTION if is_small else RETENTION)
    return CachedDetection(directory)


def _hash_text(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:16]


def _find_valid_entries(
    root: Path, settings_key: str, labels: pd.DataFrame, is_expensive: bool
) -> dict[Path, int]:
    """Return the entries that are recent enough for `labels`, with the label count of each."""
    label_counts = {}
    for directory in root.glob(f"{settings_key}-*"):
        # Another run may prune the entry at any time.
        with suppress(FileNotFoundError):
            metadata = pq.read_metadata(directory / "labels.parquet")
            count = metadata.num_rows
            limit = max(MIN_RETRAINING_LABEL_COUNT, 2 * count) if is_expensive else count + 1
            if count <= len(labels) < limit:
                # Every label that shaped the entry must still hold: an undo takes its effect back.
                cached = pd.read_parquet(directory / "labels.parquet")
                if not count or cached.merge(labels[_LABEL_COLUMNS], how="left_anti").empty:
                    label_counts[directory] = count
    return label_counts


def _prune_entries(root: Path, retention: timedelta) -> None:
    """Delete the entries under `root` that no run has used within `retention`."""
    for directory in root.glob("[0-9a-f]*"):
        with suppress(FileNotFoundError):
            if time.time() - directory.stat().st_mtime > retention.total_seconds():
                # Without this file the entry is invalid, however far its deletion gets.
                (directory / "labels.parquet").unlink(missing_ok=True)
                shutil.rmtree(directory, ignore_errors=True)


def _store_detection(detection: Detection, labels: pd.DataFrame, directory: Path) -> None:
    with write_atomically(directory) as staging:
        staging.mkdir()
        detection.reasons.to_parquet(staging / "reasons.parquet", index=False)
        if detection.evidence is not None and len(detection.evidence):
            _write_evidence(detection.evidence, staging / "evidence.parquet")
        labels[_LABEL_COLUMNS].to_parquet(staging / "labels.parquet", index=False)
        for name, content in ("notes", detection.notes), ("artifacts", dict(detection.artifacts)):
            (staging / f"{name}.json").write_text(json.dumps(content), encoding="utf-8")


def _write_evidence(evidence: pd.DataFrame, path: Path) -> None:
    """Write `evidence` in the order in which the ranker reads it, without copying it whole."""
    order = np.lexsort([evidence[column].to_numpy() for column in "osp"])
    schema = pa.Schema.from_pandas(evidence.head(0), preserve_index=False)
    with pq.ParquetWriter(path, schema) as writer:
        for start in range(0, len(order), _ROW_GROUP_SIZE):
            rows = evidence.iloc[order[start : start + _ROW_GROUP_SIZE]]
            writer.write_table(pa.Table.from_pandas(rows, schema, preserve_index=False))
