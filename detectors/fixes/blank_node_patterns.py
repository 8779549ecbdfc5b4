"""Finds a graph pattern that matches one blank node, which SPARQL Update cannot name otherwise."""

from collections import Counter, defaultdict, deque
from collections.abc import Collection, Iterable, Iterator
from itertools import islice
from typing import Any

import pyarrow as pa
from pyoxigraph import RdfFormat, Store, parse

from detectors.fixes.edits import ROWS_PER_BATCH, Edits, Quad, build_quad_table
from detectors.fixes.graph_patterns import GraphPattern, get_other_end
from detectors.fixes.quad_index import OBJECT, SUBJECT, QuadIndex
from detectors.fixes.serialization import format_nquads
from detectors.graph.terms import is_blank

# Maps each blank node of a pattern to the node that a solution binds in its place.
type Match = dict[str, str]

# Larger patterns are too slow for a store to match, and for a person to check.
MAX_DEPTH = 8
MAX_PATTERN_QUAD_COUNT = 200
# Beyond one solution for each candidate node, a pattern's solutions only permute its variables.
MAX_EXTRA_SOLUTION_COUNT = 1000


class BlankNodeLocator:
    """Builds patterns against a copy of `quads`, which tracks the store as an update changes it.

    Patterns take their terms from an index, which keeps lexical forms. Oxigraph evaluates them,
    so nodes that differ only as 7 and 007 do are not taken to be distinguishable.
    """

    def __init__(self, quads: pa.Table) -> None:
        self._index, self._store = QuadIndex(quads), Store()
        self._store.extend(_parse_quads(quads))

    def apply_edits(self, edits: Edits) -> None:
        self._index.apply_edits(edits)
        for quad in _parse_quads(build_quad_table(edits.removed)):
            self._store.remove(quad)
        self._store.extend(_parse_quads(build_quad_table(edits.added)))

    def extend_until_unique(self, pattern: GraphPattern, nodes: list[str]) -> list[Match] | None:
        """Extend `pattern` until it matches only the blank `nodes`, or nodes isomorphic to them.

        Return the matches of those other nodes, or None if no pattern excludes all the rest.
        """
        for node in nodes:
            for quad in self._find_path_from_iri(node):
                pattern.require_quad(quad)
        if not nodes or (
            pattern.has_variables(nodes) and not any(self._iter_other_matches(pattern, nodes))
        ):
            return []
        for node in dict.fromkeys(pattern.get_blank_nodes() + nodes):
            quads = self._iter_content_quads(node, MAX_DEPTH if node in nodes else 0)
            for quad in islice(quads, max(0, MAX_PATTERN_QUAD_COUNT - len(pattern.quads))):
                pattern.require_quad(quad)
        if not pattern.has_variables(nodes):
            return None
        if (matches := self._exclude_other_matches(pattern, nodes)) is not None:
            return matches
        self._require_connected_nodes(pattern)
        return self._exclude_other_matches(pattern, nodes)

    def has_same_neighbors(self, node: str, other_node: str) -> bool:
        """Return whether the two nodes have the same quads, apart from themselves."""
        first, second = (
            {
                tuple("." if term == end else term for term in quad)
                for quad in self._index.list_incident_quads(end)
            }
            for end in (node, other_node)
        )
        return first == second

    def _exclude_other_matches(self, pattern: GraphPattern, nodes: list[str]) -> list[Match] | None:
        matches = list(self._iter_other_matches(pattern, nodes))
        if not matches:
            return []
        for pair in dict.fromkeys(pair for match in matches for pair in match.items()):
            self._exclude_node(pattern, *pair)
        matches = list(self._iter_other_matches(pattern, nodes))
        return matches if all(self._is_automorphism(match, nodes) for match in matches) else None

    def _require_connected_nodes(self, pattern: GraphPattern) -> None:
        """Require every connected blank node, for nodes that differ only by their siblings."""
        nodes = pattern.get_blank_nodes()
        for index, node in enumerate(nodes):
            if len(pattern.quads) >= MAX_PATTERN_QUAD_COUNT:
                return
            for quad in self._index.list_incident_quads(node)[:MAX_PATTERN_QUAD_COUNT]:
                pattern.require_quad(quad)
            nodes.extend(pattern.get_blank_nodes()[len(nodes) :])
            if index:
                earlier_variables = map(pattern.format_term, nodes[:index])
                pattern.require_distinct(pattern.format_term(node), earlier_variables)

    def _iter_other_matches(self, pattern: GraphPattern, nodes: list[str]) -> Iterator[Match]:
        """Yield the solutions of `pattern` that bind another node in place of one of `nodes`."""
        quads, candidate_count = self._order_by_selectivity(pattern.quads)
        # LATERAL fixes the join order. Oxigraph has no statistics, and would start from a hub.
        joins = " LATERAL ".join(f"{{ {pattern.quads[quad]} }}" for quad in quads)
        limit = candidate_count + MAX_EXTRA_SOLUTION_COUNT
        query = f"SELECT * WHERE {{ {joins} {' '.join(pattern.filters)} }} LIMIT {limit}"
        solutions: Any = self._store.query(query)
        variables = {node: pattern.variables[node][1:] for node in pattern.get_blank_nodes()}
        for solution in solutions:
            match = {node: str(solution[name]) for node, name in variables.items()}
            if any(match[node] != node for node in nodes):
                yield match

    def _order_by_selectivity(self, quads: Collection[Quad]) -> tuple[list[Quad], int]:
        """Return `quads` in a cheap join order, and the number of solutions of the first."""
        fan_outs = {
            quad: [len(self._index.get_parallel_quads(end, quad)) for end in (SUBJECT, OBJECT)]
            for quad in quads
        }
        bound_nodes: set[str] = set()

        def estimate_cost(quad: Quad) -> tuple[bool, int]:
            is_bound = [not is_blank(end) or end in bound_nodes for end in quad.triple[::2]]
            counts = [count for count, use in zip(fan_outs[quad], is_bound, strict=True) if use]
            return not counts, 0 if all(is_bound) else min(counts, default=0)

        candidate_count = min(map(estimate_cost, quads))[1]
        ordered: list[Quad] = []
        while fan_outs:
            ordered.append(quad := min(fan_outs, key=estimate_cost))
            del fan_outs[quad]
            bound_nodes.update(quad.triple)
        return ordered, candidate_count

    def _exclude_node(self, pattern: GraphPattern, node: str, other_node: str) -> None:
        """Forbid one quad that `other_node` has and `node` lacks, if there is any."""
        if node == other_node:
            return
        neighbors: dict[tuple[str, ...], list[str]] = defaultdict(list)
        for quad in self._index.list_incident_quads(node):
            neighbors[_get_edge_signature(quad, node)].append(get_other_end(quad, node))
        counts: Counter[tuple[str, ...]] = Counter()
        for quad in self._index.list_incident_quads(other_node):
            signature = _get_edge_signature(quad, other_node)
            counts[signature] += 1
            allowed = neighbors[signature]
            if counts[signature] > len(allowed) and pattern.has_variables(allowed):
                pattern.forbid_quad(node, quad, other_node, allowed)
                return

    def _is_automorphism(self, match: Match, nodes: list[str]) -> bool:
        """Return whether each of `nodes` has the same surroundings as its image in `match`."""
        # A shared ancestor is not expanded: that would visit all of its children for each match.
        shared = {node for node, image in match.items() if node == image}
        return all(
            self._compute_signature(node, None, MAX_DEPTH, shared)
            == self._compute_signature(match[node], None, MAX_DEPTH, shared)
            for node in nodes
        )

    def _find_path_from_iri(self, node: str) -> list[Quad]:
        """Return the shortest path from an IRI to `node`, or else the longest path into it."""
        queue: deque[tuple[str, list[Quad]]] = deque([(node, [])])
        visited = {node}
        path: list[Quad] = []
        while queue:
            current, path = queue.popleft()
            if len(path) == MAX_DEPTH:
                continue
            if from_iris := self._index.list_quads(OBJECT, current, to_blank=False):
                return [from_iris[0], *path]
            for quad in self._index.list_quads(OBJECT, current):
                if quad.subject not in visited:
                    visited.add(quad.subject)
                    queue.append((quad.subject, [quad, *path]))
        return path

    def _iter_content_quads(self, node: str, depth: int) -> Iterator[Quad]:
        """Yield the quads of `node` and of `depth` levels of descendants, less identical ones."""
        yield from self._index.list_incident_quads(node, to_blank=False)
        signatures = set()
        for quad in self._index.list_quads(SUBJECT, node, to_blank=True) if depth else ():
            signature = (quad.predicate, self._compute_signature(quad.object, quad, depth - 1))
            if signature not in signatures:
                signatures.add(signature)
                yield quad
                yield from self._iter_content_quads(quad.object, depth - 1)

    def _compute_signature(
        self, node: str, entry: Quad | None, depth: int, constants: Collection[str] = ()
    ) -> str:
        """Describe what surrounds `node`, except for `entry`, without blank node labels.

        The nodes in `constants` keep their labels.
        """
        if not is_blank(node) or node in constants:
            return node
        parts = (
            f"{_get_edge_signature(quad, node)} "
            f"{self._compute_signature(get_other_end(quad, node), quad, depth - 1, constants)}"
            for quad in (self._index.list_incident_quads(node) if depth else ())
            if quad != entry
        )
        return f"[{' '.join(sorted(parts))}]"


def _get_edge_signature(quad: Quad, node: str) -> tuple[str, ...]:
    terms = filter(None, quad)
    return tuple("." if term == node else "_" if is_blank(term) else term for term in terms)


def _parse_quads(quads: pa.Table) -> Iterable[Any]:
    for batch in quads.to_batches(ROWS_PER_BATCH):
        if len(batch):
            yield from parse(format_nquads(batch), RdfFormat.N_QUADS, lenient=True)
