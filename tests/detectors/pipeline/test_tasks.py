import pytest

import detectors
from detectors import registry
from detectors.base import Detection, Detector, Label, build_reasons
from detectors.pipeline import runner
from detectors.pipeline.tasks import plan_tasks

EX = "http://example.org/"


def generate_library():
    """Sample data in which authors and books point at each other."""
    for i in range(240):
        pages = 900_000 if i == 200 else 100 + i * 7 % 300
        date = "1990-31-12" if i == 17 else f"19{10 + i % 80}-0{1 + i % 9}-15"
        yield f':book{i} a :Book; :pages {pages}; :issued "{date}"^^xsd:date; :by :author{i // 2} .'
        yield f":author{i // 2} :wrote :book{i} ." * (i != 101)
        yield f':author{i // 2} a :Author; rdfs:label "Author {i // 2}"; :desk {i // 2 % 7} .'
    yield ":book5 a :Author ."


@pytest.fixture
def enable_partitions(monkeypatch):
    return lambda: monkeypatch.setenv("TRIPLESIFT_BLOCK_FACTS", "1100")


def test_blocks_find_the_faults_that_the_whole_graph_shows(load_graph, enable_partitions):
    graph = load_graph("\n".join(generate_library()))
    expected = detectors.detect(graph)
    enable_partitions()
    assert {task.partition_count for task in plan_tasks(graph, registry.BUILT_IN_DETECTORS)} == {
        1,
        2,
    }
    partitioned = detectors.detect(graph)
    assert partitioned.failures == {}
    assert {row["id"] for row in partitioned} == {row["id"] for row in expected}
    found = {(row["subject"], row["predicate"]) for row in partitioned}
    planted = [("book200", "pages"), ("book17", "issued"), ("author50", "wrote")]
    assert found >= {(f"<{EX}{s}>", f"<{EX}{p}>") for s, p in planted}


def test_an_undone_verdict_has_only_its_own_block_examined_again(
    load_graph, enable_partitions, monkeypatch, tmp_path
):
    label_counts = []

    def run(graph, context):
        label_counts.append(len(context.labels))
        return Detection(build_reasons())

    monkeypatch.setattr(registry, "BUILT_IN_DETECTORS", (Detector("idle", "Finds nothing.", run),))
    graph = load_graph("\n".join(generate_library()))
    enable_partitions()
    label = Label("wrong", f"<{EX}book0>", f"<{EX}by>", f"<{EX}author0>", True)
    runner.run_pipeline(graph, tmp_path / "run", [label])
    runner.run_pipeline(graph, tmp_path / "run")
    assert label_counts == [1, 0, 0]
