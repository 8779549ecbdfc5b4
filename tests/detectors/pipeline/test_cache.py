import os
import threading
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import pytest

from detectors.base import Detection, Detector, Label, build_reasons
from detectors.graph.store import ignore_progress
from detectors.graph.term_ids import TermIds
from detectors.learning.label_encoding import encode_labels
from detectors.partitioning.partitions import Partition
from detectors.pipeline.cache import get_or_run_detection

LABEL = Label("wrong", "<http://example.org/a>", "<http://example.org/p>", '"x"', accepted=True)


@pytest.fixture
def graph(load_graph):
    return load_graph(':a :p "x" .')


@pytest.fixture
def contexts():
    return []


@pytest.fixture
def detector(contexts):
    def run_detector(graph, context):
        contexts.append(context)
        return Detection(build_reasons(), notes=(f"{len(context.labels)} labels",))

    return Detector("stub", "", run_detector, options={"limit": 5})


def get_detection(graph, detector, labels=(), **options):
    encoded = encode_labels(labels, TermIds(graph))
    return get_or_run_detection(Partition(graph), detector, encoded, options, ignore_progress)


def test_a_new_version_invalidates_detections_and_models(graph, detector, contexts):
    for version in (1, 1, 2):
        get_detection(graph, replace(detector, version=version))
    assert len(contexts) == 2
    assert contexts[0].model_directory != contexts[1].model_directory


def test_only_a_detectors_own_options_invalidate_its_detections(graph, detector, contexts):
    for options in ({}, {"eps": 2}, {"limit": 6}):
        get_detection(graph, detector, **options)
    assert [context.options for context in contexts] == [{"limit": 5}, {"limit": 6}]


def test_a_later_run_leaves_the_entry_that_an_earlier_run_reads(graph, detector):
    earlier, later = get_detection(graph, detector), get_detection(graph, detector, [LABEL])
    assert (earlier.notes, later.notes) == (["0 labels"], ["1 labels"])
    assert get_detection(graph, detector) == earlier


def test_concurrent_runs_store_one_complete_entry(graph, detector):
    barrier = threading.Barrier(4, timeout=60)

    def run_together(graph, context):
        barrier.wait()
        return detector.run(graph, context)

    concurrent = replace(detector, run=run_together)
    with ThreadPoolExecutor(4) as pool:
        [entry] = set(pool.map(lambda _: get_detection(graph, concurrent), range(4)))
    assert entry.notes == ["0 labels"]


def test_an_entry_that_is_no_longer_used_is_pruned(graph, detector):
    earlier = get_detection(graph, detector)
    os.utime(earlier.directory, (0, 0))
    assert get_detection(graph, detector, [LABEL]).reasons.exists()
    assert not earlier.directory.exists()
