import json
import signal
import threading

import pytest

from detectors.errors import InputError
from detectors.graph.store import Graph

EX = "http://example.org/"


def test_instances_follow_subclasses_through_a_cycle(load_graph):
    graph = load_graph(":a a :A . :A rdfs:subClassOf :B . :B rdfs:subClassOf :A, :C .")
    classes = [class_ for (class_,) in graph.fetch_rows("SELECT class FROM instances")]
    assert sorted(graph.get_display_names(classes)) == ["A", "B", "C"]


def test_a_label_follows_the_readers_language_and_then_english(load_graph):
    graph = load_graph(':a rdfs:label "Wien"@de-AT, "Vienna"@en, "Vienne"@fr .')
    assert graph.get_display_name(f"<{EX}a>", ["de"]) == "Wien"
    assert graph.get_display_name(f"<{EX}a>", ["pl"]) == "Vienna"


def test_a_snapshot_from_a_later_version_is_refused(load_graph):
    graph = load_graph(":a :b :c .")
    (graph.directory / "manifest.json").write_text(json.dumps({**graph.manifest, "format": 99}))
    with pytest.raises(InputError, match="newer"):
        Graph(graph.directory)


def test_a_signal_during_a_query_stops_the_program_and_is_no_crash(load_graph, request):
    # A shell starts its background jobs with the signal ignored.
    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    request.addfinalizer(lambda: signal.signal(signal.SIGINT, before))
    graph = load_graph(":a :b :c .")
    timer = threading.Timer(0.1, signal.raise_signal, [signal.SIGINT])
    with pytest.raises(KeyboardInterrupt) as stop:
        timer.start()
        graph.fetch_rows("SELECT sum(hash(i)) FROM range(400_000_000) AS numbers(i)")
    assert str(stop.value.__context__) == "Query interrupted"
