"""SHACL for constraints on a blank node that no property path reaches alone.

Such a shape counts. It targets the node's owner, and allows only as many blank nodes at the node's
path with its content and its error as the cleaned graph has (SHACL, section 4.7.3). That is
usually none. It is more where an identical sibling has the same value and nobody found it wrong.
"""

from collections import defaultdict, deque
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cache
from itertools import groupby
from typing import Literal, NamedTuple

from detectors.fixes.constraints import ResourceConstraint, ResourceRule, violates_rule
from detectors.fixes.edits import Quad
from detectors.fixes.quad_index import OBJECT, SUBJECT, QuadIndex, fetch_blank_node_quads
from detectors.fixes.replay import CleanedGraph
from detectors.graph.terms import is_blank
from detectors.io.parsers.batches import is_writable
from detectors.rules import BannedValue, Count, RequiredValue, Resource
from detectors.rules.path_shapes import build_sequence_path, build_some_value_shape
from detectors.rules.shape_builder import ShapeBuilder
from detectors.rules.shape_nodes import Node, Value, build_node, sh

# Predicates with their values.
type _Content = tuple[tuple[str, str], ...]

# Enough to tell siblings apart, and few enough to read.
MAX_CONTENT_SIZE = 20
# In a longer path, such as one into a list, a repeated predicate becomes sh:oneOrMorePath.
MAX_EXACT_PATH_LENGTH = 8


class _Step(NamedTuple):
    predicate: str
    modifier: Literal["", "oneOrMorePath", "inversePath"] = ""


@dataclass(frozen=True)
class _Selector:
    """The blank nodes at `path` from `root` that have `content` and violate `rule`, if it is set.

    `value_content` stands for the value of `rule` where that is a blank node.
    """

    root: str
    path: tuple[_Step, ...]
    content: _Content
    rule: ResourceRule | None
    value_content: _Content | None = None


def build_blank_node_shapes(
    cleaned: CleanedGraph, constraints: Sequence[ResourceConstraint]
) -> dict[str, Node]:
    """Return a target and a constraint, by rule ID, for those `constraints` that need to count."""
    constraints = [item for item in constraints if any(map(is_blank, item.rule.iter_terms()))]
    if not constraints:
        return {}
    index = QuadIndex(fetch_blank_node_quads(cleaned.graph, with_parallel_quads=True))
    builder = _SelectorBuilder(index, cleaned)
    anchors = ShapeBuilder(cleaned.graph).anchors
    follow_path = cache(lambda root, path: _follow_path(index, root, path))

    def is_anchored(node: str) -> bool:
        root, predicates = anchors.get(node, ("", ()))
        return bool(root) and follow_path(root, tuple(map(_Step, predicates))) == {node}

    def has_anchors(constraint: ResourceConstraint) -> bool:
        return all(map(is_anchored, filter(is_blank, constraint.rule.iter_terms())))

    in_source = [(item, builder.build_selector(item), has_anchors(item)) for item in constraints]
    index.apply_edits(cleaned.edits)
    follow_path.cache_clear()
    awaiting_nodes = defaultdict(set)
    for constraint, selector, _ in in_source:
        if selector and constraint.awaits_fix:
            awaiting_nodes[selector.root, selector.path, selector.rule].add(_get_focus(constraint))

    @cache
    def build_shape(selector: _Selector) -> Node:
        nodes = _select_nodes(index, selector, follow_path(selector.root, selector.path))
        allowed = nodes - awaiting_nodes[selector.root, selector.path, selector.rule]
        return _build_shape(selector, len(allowed))

    return {
        constraint.rule.id: build_shape(selector)
        for constraint, selector, had_anchors in in_source
        if selector and not (had_anchors and has_anchors(constraint))
    }


class _SelectorBuilder:
    """Describes blank nodes as the source has them, leaving out what decisions change."""

    def __init__(self, source: QuadIndex, cleaned: CleanedGraph) -> None:
        self._source = source
        self._decided_triples = {
            triple for decision in cleaned.decisions for triple, _ in decision.iter_assertions()
        }

    def build_selector(self, constraint: ResourceConstraint) -> _Selector | None:
        """Return None if the source lacks the node, or a shape could not name a term."""
        rule, subject, focus = constraint.rule, constraint.subject, _get_focus(constraint)
        value = None if isinstance(rule, Count) else rule.value
        if not (anchor := self._find_owner(subject) or self._find_own_value(subject, rule)):
            return None
        root, path = anchor
        if focus != subject:
            selector = _Selector(root, (*path, _Step(rule.predicate)), self._describe(focus), None)
            if not self._source.list_incident_quads(focus):
                return None
        else:
            value_content = self._describe(value) if value and is_blank(value) else None
            # Without its target, equal rules on siblings compare equal.
            rule = replace(rule, target=Resource(root))
            selector = _Selector(root, path, self._describe(subject), rule, value_content)
        terms = [*rule.iter_terms(), root, *(step.predicate for step in path)]
        return selector if is_writable(*terms) else None

    def _describe(self, node: str) -> _Content:
        quads = self._source.list_quads(SUBJECT, node, to_blank=False) if is_blank(node) else ()
        pairs = {quad.triple[1:] for quad in quads if quad.triple not in self._decided_triples}
        return tuple(pair for pair in sorted(pairs) if is_writable(*pair))[:MAX_CONTENT_SIZE]

    def _find_owner(self, node: str) -> tuple[str, tuple[_Step, ...]] | None:
        """Return the nearest IRI above `node`, and the path from there."""
        links: dict[str, Quad | None] = {node: None}
        queue = deque([node])
        while queue and is_blank(queue[0]):
            for quad in self._source.list_quads(OBJECT, queue.popleft()):
                if quad.subject not in links:
                    links[quad.subject] = quad
                    queue.append(quad.subject)
        if not queue:
            return None
        steps, link = [], links[queue[0]]
        while link:
            steps.append(_Step(link.predicate))
            link = links[link.object]
        if len(steps) > MAX_EXACT_PATH_LENGTH:
            runs = [(step, len(list(run))) for step, run in groupby(steps)]
            steps = [_Step(step.predicate, "oneOrMorePath") if n > 1 else step for step, n in runs]
        return queue[0], tuple(steps)

    def _find_own_value(self, node: str, rule: ResourceRule) -> tuple[str, tuple[_Step]] | None:
        """Return a value of `node`, which has no owner, and the inverse path from that value."""
        pairs = self._describe(node)
        is_present = bool(self._source.list_incident_quads(node))
        if isinstance(rule, BannedValue) and not is_blank(rule.value) and is_present:
            pairs = ((rule.predicate, rule.value),)
        return (pairs[0][1], (_Step(pairs[0][0], "inversePath"),)) if pairs else None


def _get_focus(constraint: ResourceConstraint) -> str:
    """Return the node that a shape counts: the target of a banned link, or else the subject."""
    rule = constraint.rule
    if isinstance(rule, BannedValue) and is_blank(rule.value):
        return rule.value
    return constraint.subject


def _follow_path(index: QuadIndex, root: str, path: tuple[_Step, ...]) -> set[str]:
    nodes = {root}
    for predicate, modifier in path:
        column = OBJECT if modifier == "inversePath" else SUBJECT
        queue, nodes = list(nodes), set()
        while queue:
            reached = index.get_neighbors(column, queue.pop(), predicate) - nodes
            nodes |= reached
            queue += reached if modifier == "oneOrMorePath" else ()
    return nodes


def _select_nodes(index: QuadIndex, selector: _Selector, reached: set[str]) -> set[str]:
    """Return those of the nodes `reached` by the path of `selector` that it selects."""
    rule, pairs = selector.rule, selector.content
    if isinstance(rule, BannedValue):
        pairs += ((rule.predicate, rule.value),)
    # Starting from the rarest value avoids a scan of all siblings for each constraint.
    buckets = [index.get_parallel_quads(OBJECT, Quad("_:", *pair, None)) for pair in pairs]
    if buckets and len(smallest := min(buckets, key=len)) < len(reached):
        reached = {quad.subject for quad in smallest} & reached

    def has_content(node: str, content: _Content) -> bool:
        return is_blank(node) and all(
            value in index.get_neighbors(SUBJECT, node, predicate) for predicate, value in content
        )

    def has_error(node: str, rule: ResourceRule) -> bool:
        values = index.get_neighbors(SUBJECT, node, rule.predicate)
        if selector.value_content is None:
            return violates_rule(rule, values)
        return not any(has_content(value, selector.value_content) for value in values)

    return {
        node
        for node in reached
        if has_content(node, selector.content) and (rule is None or has_error(node, rule))
    }


def _build_shape(selector: _Selector, allowed_count: int) -> Node:
    rule, target = selector.rule, build_node(targetNode=selector.root)
    selection = _build_content_shape(selector.content)
    if isinstance(rule, BannedValue):
        selection += build_node(property=build_node(path=rule.predicate, hasValue=rule.value))
    elif rule:
        requirement = _build_requirement(rule, selector.value_content)
        if not selector.path:
            return target + build_node(property=requirement)
        selection += build_node(not_=requirement)
    steps: list[Value] = [
        build_node(**{modifier: predicate}) if modifier else predicate
        for predicate, modifier in selector.path
    ]
    counted = build_node(
        path=build_sequence_path(steps),
        qualifiedValueShape=selection,
        qualifiedMaxCount=allowed_count,
    )
    return target + build_node(property=counted)


def _build_requirement(rule: RequiredValue | Count, value_content: _Content | None) -> Node:
    if isinstance(rule, Count):
        return build_node(path=rule.predicate, minCount=rule.minimum, maxCount=rule.maximum)
    if value_content is None:
        return build_node(path=rule.predicate, hasValue=rule.value)
    return build_some_value_shape(rule.predicate, _build_content_shape(value_content))


def _build_content_shape(content: _Content) -> Node:
    properties = [build_node(property=build_node(path=p, hasValue=value)) for p, value in content]
    return sum(properties, build_node(nodeKind=sh("BlankNode")))
