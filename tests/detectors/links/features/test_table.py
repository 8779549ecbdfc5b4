import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from detectors.links.features.degrees import DegreeFeatures
from detectors.links.features.parallel_edges import ParallelEdgeFeatures, build_pair_role_matrix
from detectors.links.features.paths import PathFeatures
from detectors.links.link_graph import NO_LINK, LinkBatch, LinkGraph
from detectors.links.negative_sampling import CORRUPTION_KIND_COUNT, sample_negative_links
from detectors.numerics.arrays import build_sparse_matrix

NODES = 7
node = st.integers(0, NODES - 1)
triples = st.sets(st.tuples(st.integers(0, 2), node, node), min_size=6, max_size=30)


def build_link_graph(links, node_count=NODES, halo_size=0):
    p, s, o = np.array(sorted(links)).T
    empty = np.zeros(0, int)
    attributes = build_sparse_matrix(empty, empty, (node_count, 0))
    nodes = np.arange(node_count)
    return LinkGraph(s, p, o, nodes, nodes >= halo_size, np.arange(3), empty, empty > 0, attributes)


def compute_count_features(link_graph, links):
    paths = PathFeatures(link_graph, np.random.default_rng(0))
    parallels = ParallelEdgeFeatures(build_pair_role_matrix(link_graph), link_graph, link_graph)
    columns = DegreeFeatures(link_graph)(links) | paths(links) | parallels(links)
    return {
        name: float(values[0])
        for name, values in columns.items()
        if name.endswith(("_degree", "_links")) or name in ("mutual", "common_neighbor_count")
    }


@given(triples, st.data())
def test_a_real_link_is_counted_as_if_the_graph_lacked_it(links, data):
    link_graph = build_link_graph(links)
    index = data.draw(st.integers(0, len(link_graph) - 1))
    real = link_graph.links[np.array([index])]
    absent = LinkBatch(real.s, real.p, real.o, np.array([NO_LINK]))
    reduced_graph = link_graph.filter_links(np.arange(len(link_graph)) != index)
    assert compute_count_features(link_graph, real) == compute_count_features(reduced_graph, absent)


def test_masking_leaves_no_gap_in_the_neighbors_of_a_hub():
    link_graph = build_link_graph([(0, 0, n) for n in range(1, 30)], node_count=30)
    steps, _ = PathFeatures(link_graph, np.random.default_rng(0)).get_weighted_neighbors(
        link_graph.links
    )
    assert len(set(np.diff(steps.indptr))) == 1


@given(triples)
def test_corruptions_are_never_links_of_the_graph(links):
    negatives, _ = sample_negative_links(build_link_graph(links), 200, np.random.default_rng(0))
    assert len(negatives)
    assert not links & set(zip(negatives.p, negatives.s, negatives.o, strict=True))


def test_every_kind_of_corruption_is_made():
    link_graph = build_link_graph([(n % 3, n, n + 1) for n in range(50)], node_count=51)
    _, kinds = sample_negative_links(link_graph, 500, np.random.default_rng(0))
    assert set(kinds) == set(range(CORRUPTION_KIND_COUNT))


def test_negative_samples_start_inside_the_partition():
    links = {(n % 3, n, (7 * n + 1) % 50) for n in range(50)}
    negatives, _ = sample_negative_links(
        build_link_graph(links, 50, halo_size=20), 2000, np.random.default_rng(0)
    )
    assert set(negatives.s) == set(range(20, 50))
    assert negatives.o.min() < 20
