import networkx
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from detectors.numerics.hashes import mix_hashes
from detectors.quality import clustering
from detectors.quality.approximate.random_walk import WalkGraph


@given(st.lists(st.tuples(st.integers(0, 12), st.integers(13, 14) | st.integers(0, 12))))
def test_the_exact_coefficient_equals_that_of_networkx(monkeypatch, pairs):
    monkeypatch.setattr(clustering, "PATH_BATCH_SIZE", 3)
    reference_graph = networkx.Graph([(0, 1), *((a, b) for a, b in pairs if a != b)])
    actual = clustering.compute_average_coefficient(*np.array(reference_graph.edges).T)
    assert actual == pytest.approx(networkx.average_clustering(reference_graph))


def test_a_hub_with_a_million_neighbors_is_computed_exactly():
    rim = np.arange(1, 1_000_001)
    wheel = np.r_[rim * 0, rim], np.r_[rim, np.roll(rim, 1)]
    assert clustering.compute_average_coefficient(*wheel) == pytest.approx(2 / 3, abs=1e-5)


def test_the_walk_is_unbiased_across_components_and_its_interval_covers(tmp_path):
    reference_graph = networkx.disjoint_union_all(
        [
            networkx.powerlaw_cluster_graph(300, 3, 0.5, seed=0),
            networkx.star_graph(200),
            *[networkx.complete_graph(3)] * 60,
        ]
    )
    expected = networkx.average_clustering(reference_graph)
    a, b = mix_hashes(np.array(reference_graph.edges, dtype=np.uint64).T)
    walk_graph = WalkGraph(tmp_path / "network", shard_edges=500)
    walk_graph.add(a, b)
    walk_graph.add(b[:400], a[:400])
    actual = [
        walk_graph.estimate_coefficient(np.random.default_rng(seed), 1000, 0.03)
        for seed in range(100)
    ]
    assert all(measure.high - measure.low <= 0.06 for measure in actual)
    assert np.mean([measure.value for measure in actual]) == pytest.approx(expected, abs=0.005)
    assert np.mean([measure.low <= expected <= measure.high for measure in actual]) >= 0.9
