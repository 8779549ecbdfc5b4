"""Detection on a snapshot, divided into tasks that any process can run in any order."""

import logging
from collections import defaultdict
from collections.abc import Mapping, Sequence
from contextlib import closing
from dataclasses import dataclass, field
from typing import Any

import duckdb
import pandas as pd

from detectors.base import Detector
from detectors.graph.store import Graph, ProgressCallback, to_parquet_relation
from detectors.partitioning.partitions import Partition, count_partitions
from detectors.partitioning.strategies import PartitionStrategy
from detectors.pipeline.cache import CachedDetection, get_or_run_detection

logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class DetectionTask:
    """One detector on one partition."""

    detector: Detector
    partition_index: int
    partition_count: int

    @property
    def partition_key(self) -> tuple[int, int, PartitionStrategy]:
        """The arguments of `Partition` after the graph."""
        return self.partition_index, self.partition_count, self.detector.partition_strategy


def plan_tasks(graph: Graph, detectors: Sequence[Detector]) -> list[DetectionTask]:
    """Return the tasks by partition, slow detectors first, so that workers finish together."""
    tasks = [
        DetectionTask(detector, index, count)
        for detector in detectors
        for count in [count_partitions(graph, detector.partition_strategy)]
        for index in range(count)
    ]
    return sorted(
        tasks,
        key=lambda task: (
            task.detector.partition_strategy is PartitionStrategy.NONE,
            task.partition_index,
            not task.detector.requires_training,
        ),
    )


@dataclass
class TaskResults:
    """By detector name: the detection of each partition, and the error if a task failed."""

    detections: dict[str, list[CachedDetection]] = field(default_factory=lambda: defaultdict(list))
    failures: dict[str, str] = field(default_factory=dict)

    @property
    def reasons(self) -> dict[str, str]:
        return {
            name: to_parquet_relation(*(detection.reasons for detection in detections))
            for name, detections in self.detections.items()
        }

    @property
    def evidence(self) -> dict[str, str]:
        return {
            name: to_parquet_relation(*paths)
            for name, detections in sorted(self.detections.items())
            if (paths := [path for detection in detections if (path := detection.evidence)])
        }

    @property
    def notes(self) -> dict[str, list[str]]:
        return {
            name: notes
            for name, detections in self.detections.items()
            if (notes := _merge_notes(detections))
        }

    @property
    def artifacts(self) -> dict[str, list[dict[str, Any]]]:
        return {
            name: [detection.artifacts for detection in detections]
            for name, detections in self.detections.items()
        }


def _merge_notes(detections: Sequence[CachedDetection]) -> list[str]:
    """Return the notes of the first partition that has any, since most skip the same things."""
    note_lists = [notes for detection in detections if (notes := detection.notes)]
    prefix = f"In {len(note_lists)} of {len(detections)} blocks, as in this one: "
    return [prefix * (len(detections) > 1) + note for notes in note_lists[:1] for note in notes]


def run_tasks(
    graph: Graph,
    tasks: Sequence[DetectionTask],
    labels: pd.DataFrame,
    options: Mapping[str, Any],
    progress: ProgressCallback,
) -> TaskResults:
    """Run those of `tasks` that have no valid cache entry, and return the output of all."""
    results, finished_count = TaskResults(), 0
    for key in dict.fromkeys(task.partition_key for task in tasks):
        with closing(Partition(graph, *key)) as partition:
            location = f" in block {partition.index + 1} of {partition.count}"
            location *= partition.count > 1
            for detector in (task.detector for task in tasks if task.partition_key == key):
                progress(f"Checking {detector.name}{location}", finished_count / len(tasks))
                finished_count += 1
                try:
                    detection = get_or_run_detection(partition, detector, labels, options, progress)
                    results.detections[detector.name].append(detection)
                except OSError, duckdb.IOException:
                    raise
                except Exception as error:
                    # The other detectors' findings remain useful.
                    logger.exception("The detector %s failed%s", detector.name, location)
                    results.failures[detector.name] = f"{type(error).__name__}: {error}"
    return results
