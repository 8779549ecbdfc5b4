"""Negative samples: corrupted links, of the kinds that occur in real graphs."""

import numpy as np

from detectors.links.link_graph import NO_LINK, LinkBatch, LinkGraph
from detectors.numerics.arrays import Ints
from detectors.numerics.sparse_rows import compute_row_maxima
from detectors.thresholds import MIN_EXAMPLE_COUNT

# How a link is corrupted. Each method gives two kinds: an added link, and a replacement.
CORRUPTION_METHODS = ("any", "same type", "nearby", "predicate", "reversed", "unrelated")
CORRUPTION_KIND_COUNT = 2 * len(CORRUPTION_METHODS)
# Errors of the right type are the most common and the hardest to learn, so they are oversampled.
SAME_TYPE_FREQUENCY = 4


def sample_negative_links(
    link_graph: LinkGraph, count: int, rng: np.random.Generator
) -> tuple[LinkBatch, Ints]:
    """Return up to `count` links that `link_graph` lacks, and the corruption kind of each."""
    targets = link_graph.targets
    sample = rng.integers(len(targets), size=count)
    s, p, o = targets.s[sample], targets.p[sample], targets.o[sample]
    methods = np.repeat(CORRUPTION_METHODS, 2)
    frequencies = np.where(methods == "same type", SAME_TYPE_FREQUENCY, 1)
    kind = rng.choice(len(methods), count, p=frequencies / frequencies.sum())
    method, at_subject = methods[kind], rng.integers(2, size=count, dtype=bool)

    random_s = rng.choice(np.flatnonzero(link_graph.is_in_partition), count)
    random_o = rng.integers(link_graph.node_count, size=count)
    neighbor = _sample_neighbors(link_graph, np.where(at_subject, s, o), rng)
    types = _find_narrowest_classes(link_graph)
    peer_s, peer_o = (
        nodes[_sample_group_members(targets.p * (types.max() + 1) + types[nodes], sample, rng)]
        for nodes in (targets.s, targets.o)
    )
    replacements = {
        "any": np.where(at_subject, random_s, random_o),
        "same type": np.where(at_subject, peer_s, peer_o),
        "nearby": _sample_neighbors(link_graph, neighbor, rng),
    }
    for name, nodes in replacements.items():
        s = np.where((method == name) & at_subject, nodes, s)
        o = np.where((method == name) & ~at_subject, nodes, o)
    is_reversed, is_unrelated = method == "reversed", method == "unrelated"
    s, o = (
        np.select([is_reversed, is_unrelated], [o, random_s], s),
        np.select([is_reversed, is_unrelated], [s, random_o], o),
    )
    # Errors affect rare predicates more than in proportion to their frequency.
    odds = np.sqrt(targets.predicate_counts)
    random_p = rng.choice(len(odds), count, p=odds / odds.sum())
    p = np.where((method == "predicate") | is_unrelated, random_p, p)

    masked = np.where(kind % 2, np.flatnonzero(link_graph.is_target)[sample], NO_LINK)
    # No target link starts in the halo, so a sample that did would be trivially separable.
    is_new = (link_graph.find_links(s, p, o) == NO_LINK) & link_graph.is_in_partition[s]
    return LinkBatch(s, p, o, masked)[is_new], kind[is_new]


def _find_narrowest_classes(link_graph: LinkGraph) -> Ints:
    """Return for each node a positive id of its smallest class with enough members, or 0."""
    members = link_graph.attribute_matrix[:, link_graph.is_class]
    sizes = members.sum(axis=0)
    ids = (1 + np.argsort(np.argsort(-sizes, kind="stable"))) * (sizes >= MIN_EXAMPLE_COUNT)
    return compute_row_maxima(members, ids[members.indices]).astype(np.int64)


def _sample_group_members(keys: Ints, indices: Ints, rng: np.random.Generator) -> Ints:
    """Return for each of `indices` a random index whose entry of `keys` is the same."""
    order = np.argsort(keys, kind="stable")
    starts, ends = (np.searchsorted(keys[order], keys[indices], side) for side in ("left", "right"))
    return np.asarray(order[rng.integers(starts, ends)])


def _sample_neighbors(link_graph: LinkGraph, nodes: Ints, rng: np.random.Generator) -> Ints:
    """Return a random neighbor of each of `nodes`, or the node itself if it has none."""
    starts = link_graph.adjacency.indptr
    neighbor_counts = starts[nodes + 1] - starts[nodes]
    entry_indices = starts[nodes] + rng.integers(np.maximum(neighbor_counts, 1))
    return np.where(
        neighbor_counts > 0, np.pad(link_graph.adjacency.indices, (0, 1))[entry_indices], nodes
    )
