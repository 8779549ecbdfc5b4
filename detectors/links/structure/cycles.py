"""Cycles in a hierarchy, attributed to the link that points against its direction."""

import json
from itertools import pairwise

import numpy as np
import pandas as pd
from scipy.sparse.csgraph import breadth_first_order, connected_components
from scipy.special import logit

from detectors.base import encode_dependencies
from detectors.catalog import links as catalog
from detectors.graph.store import Graph
from detectors.graph.terms import BROADER, RDFS, SKOS, SUBCLASS_OF
from detectors.links.link_graph import NO_LINK, LinkGraph
from detectors.numerics.arrays import Flags, Floats, Ints, build_sparse_matrix
from detectors.priors import add_scores
from detectors.thresholds import (
    HIGH_CONFIDENCE,
    MIN_EXAMPLE_COUNT,
    MIN_REASON_SCORE,
    MIN_SUPPORT,
    RARE_FRACTION,
)

HIERARCHY_PREDICATES = (SUBCLASS_OF, BROADER, f"<{SKOS}narrower>", f"<{RDFS}subPropertyOf>")
# Any other predicate is a hierarchy if its children have about one parent each, and either its
# parents have several children or its chains seldom close. Each range maps to 0..1.
PARENTS_EACH = (1.5, 1.15)
CHILDREN_EACH = (2, MIN_SUPPORT)
CHAINED_PER_CYCLIC = (MIN_EXAMPLE_COUNT, 2 / RARE_FRACTION)
# Heights are counted up to this; real hierarchies are seldom deeper.
MAX_DEPTH = 20
MAX_DISPLAYED_NODES = 5
# In a larger strongly connected component, no single link can be identified as wrong.
MAX_COMPONENT_SIZE = 200


def find_cycles(graph: Graph, link_graph: LinkGraph, log_ratios: Floats) -> pd.DataFrame:
    """Return reasons for cycles. `log_ratios`, the model's output for target links, breaks ties."""
    # Each predicate gets separate nodes, so that one search covers all predicates.
    codes, node_keys = pd.factorize(
        link_graph.encode_pair(np.tile(link_graph.p, 2), link_graph.half_edges[0])
    )
    s, o = np.split(codes, 2)
    _, component = connected_components(
        build_sparse_matrix(s, o, (len(node_keys),) * 2), connection="strong"
    )
    is_cyclic = (component[s] == component[o]) & (s != o)

    links_per_node = link_graph.predicate_counts[:, None] / link_graph.role_matrix.sign().sum(
        axis=0
    ).reshape(-1, 2)
    is_standard = link_graph.match_predicates(graph, *HIERARCHY_PREDICATES)
    branching, deep = _score_tree_structure(link_graph, links_per_node, is_cyclic)
    reliability = np.maximum(is_standard, np.maximum(branching, deep))[link_graph.p]
    is_upward = (links_per_node[:, 0] <= links_per_node[:, 1])[link_graph.p]
    child, parent = np.where(is_upward, s, o), np.where(is_upward, o, s)
    height = _compute_heights(
        child, parent, (reliability > 0) & ~is_cyclic & (s != o), len(node_keys)
    )

    indices = np.flatnonzero(is_cyclic & (reliability > 0))
    height_drop = (height[child] - height[parent])[indices]
    # Two resources of equal height that list each other, such as associates, are no hierarchy.
    reliability = np.where(
        height_drop > 0, reliability[indices], np.maximum(is_standard, deep)[link_graph.p[indices]]
    )
    link = np.where(link_graph.is_target, np.cumsum(link_graph.is_target) - 1, NO_LINK)[indices]
    log_weight = 2 * height_drop + 2 * np.tanh(log_ratios[link] / MIN_EXAMPLE_COUNT) * (
        link != NO_LINK
    )
    cycle_links = link_graph.to_triples(indices).assign(
        link=link, component=component[s[indices]], weight=np.exp(log_weight)
    )
    weights = cycle_links.groupby("component")["weight"]
    size, p = weights.transform("size").to_numpy(), link_graph.p[indices]
    other_cycle_rate = (np.bincount(p)[p] - size) / link_graph.predicate_counts[p] * ~is_standard[p]
    # The normalization keeps the top link's score high even where the others are nearly equal.
    weight_fraction = cycle_links["weight"] / np.sqrt(
        weights.transform("max") * weights.transform("sum")
    )
    cycle_links = add_scores(
        cycle_links,
        "links.structure.cycle",
        consistency=logit(HIGH_CONFIDENCE * reliability * weight_fraction),
        benign_other_cases=np.log1p(other_cycle_rate / RARE_FRACTION**2),
    )
    is_reported = (cycle_links["score"] >= MIN_REASON_SCORE) & (link != NO_LINK)
    is_reported &= size <= MAX_COMPONENT_SIZE
    return _build_cycle_reasons(graph, cycle_links[is_reported], cycle_links)


def _score_tree_structure(
    link_graph: LinkGraph, links_per_node: Floats, is_cyclic: Flags
) -> tuple[Floats, Floats]:
    """Score each predicate from 0 to 1 as a branching tree, and as a deep tree."""
    is_chained = (link_graph.count_role_links(link_graph.o, 2 * link_graph.p) > 0) & ~is_cyclic
    open_chains = np.bincount(link_graph.p, is_chained) / np.maximum(
        np.bincount(link_graph.p, is_cyclic), 1
    )
    one_parent = np.interp(links_per_node.min(axis=1), PARENTS_EACH[::-1], (1, 0)) * (
        link_graph.predicate_counts >= MIN_EXAMPLE_COUNT
    )
    branches = np.interp(links_per_node.max(axis=1), CHILDREN_EACH, (0, 1))
    deep = np.interp(open_chains, CHAINED_PER_CYCLIC, (0, 1))
    return one_parent * branches, one_parent * deep


def _compute_heights(child: Ints, parent: Ints, is_counted: Flags, node_count: int) -> Ints:
    """Return the number of levels below each node, up to `MAX_DEPTH`."""
    child, parent, height = child[is_counted], parent[is_counted], np.zeros(node_count, np.int64)
    for _ in range(MAX_DEPTH):
        np.maximum.at(height, parent, height[child] + 1)
    return height


def _build_cycle_reasons(
    graph: Graph, reported: pd.DataFrame, cycle_links: pd.DataFrame
) -> pd.DataFrame:
    components = dict(
        list(cycle_links[cycle_links["component"].isin(reported["component"])].groupby("component"))
    )
    cycles = [
        _find_shortest_cycle(components[component], s, o)
        for component, s, o in reported[["component", "s", "o"]].to_numpy()
    ]
    ids = [id_ for cycle_nodes in cycles for id_ in cycle_nodes]
    names = dict(zip(ids, graph.get_display_names(ids), strict=True))
    messages = []
    for p, cycle_nodes in zip(graph.get_property_names(reported["p"]), cycles, strict=True):
        displayed = [names[id_] for id_ in cycle_nodes[:MAX_DISPLAYED_NODES]] + ["…"] * (
            len(cycle_nodes) > MAX_DISPLAYED_NODES
        )
        messages.append(catalog.CYCLE(p=p, path=" → ".join([*displayed, displayed[0]])))
    statistics = [json.dumps({"length": len(cycle_nodes)}) for cycle_nodes in cycles]
    depends_on = [
        encode_dependencies(*((s, p, o) for s, o in pairwise([*cycle_nodes[1:], cycle_nodes[0]])))
        for p, cycle_nodes in zip(reported["p"], cycles, strict=True)
    ]
    return reported.assign(
        check="cycle", message=np.array(messages, object), figures=statistics, depends_on=depends_on
    )


def _find_shortest_cycle(component: pd.DataFrame, s: int, o: int) -> list[int]:
    """Return the nodes of the shortest cycle in `component` through the link from `s` to `o`."""
    ids, endpoints = np.unique(component[["s", "o"]].to_numpy().T.ravel(), return_inverse=True)
    sources, targets = np.split(endpoints, 2)
    current, source = map(int, np.searchsorted(ids, [o, s]))
    # A backward search from s gives each node its successor on the path to s.
    _, successors = breadth_first_order(
        build_sparse_matrix(targets, sources, (len(ids),) * 2), source
    )
    path = [source]
    while current != source:
        path.append(current)
        current = int(successors[current])
    return [int(ids[node]) for node in path]
