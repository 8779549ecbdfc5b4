"""Shapes that are added to a validation so that their results describe the data.

The validator has no other way to report its focus nodes, or the labels that it gives blank nodes.
"""

from collections.abc import Iterator
from typing import TYPE_CHECKING

from detectors.graph.terms import SUBCLASS_OF, TYPE, is_iri, make_literal
from detectors.rules.shape_nodes import sh
from detectors.shacl.shapes_graph import ShapesGraph, Triple
from detectors.shacl.targets import find_active_targets, find_subclasses
from detectors.shacl.vocabulary import INTERNAL_PREFIX

if TYPE_CHECKING:
    import shacl

# Each blank node `_:x` is the object of an added triple `<BLANK_PREFIX x> BLANK_PREDICATE _:x`.
BLANK_PREFIX = f"{INTERNAL_PREFIX}-blank:"
BLANK_PREDICATE = f"{INTERNAL_PREFIX}-is>"

_BLANK_PROBE = f"{INTERNAL_PREFIX}>"
# SHACL, section 2.1.3, where $this is the class or the property.
_MEMBER_PATTERNS = {
    # Without the alternative, the path is split into a join that reads every type for each class.
    sh("targetClass"): f"?member a/{SUBCLASS_OF}*|a $this",
    sh("targetSubjectsOf"): "?member $this []",
    sh("targetObjectsOf"): "[] $this ?member",
}
_LISTING_QUERY = """
    SELECT $this (GROUP_CONCAT(CONCAT("<", STR(?member), ">")) AS ?members)
    WHERE {{ {} FILTER isIRI(?member) }} GROUP BY $this
"""

type ResultsByShape = dict[str | None, list[shacl.Result]]


class Probes:
    """The probe shapes for one shapes graph, and the interpretation of their results."""

    def __init__(self, shapes: ShapesGraph) -> None:
        self._targets = find_active_targets(shapes)
        distinct_targets = dict.fromkeys((key, term) for _, key, term in self._targets)
        # The IRIs lack their closing bracket, so that a suffix can be appended.
        self._counters = {t: f"{INTERNAL_PREFIX}-{i}" for i, t in enumerate(distinct_targets)}
        classes = [term for _, key, term in self._targets if key == sh("targetClass")]
        relevant_classes = find_subclasses(shapes, classes + shapes.get_all_objects(sh("class")))
        self._subclass_probes = {
            f"{INTERNAL_PREFIX}-subclass-{index}": (subclass, superclass)
            for index, (subclass, _, superclass) in enumerate(
                shapes.iter_triples_with({SUBCLASS_OF})
            )
            if superclass in relevant_classes and is_iri(subclass) and is_iri(superclass)
        }

    def iter_triples(self) -> Iterator[Triple]:
        yield _BLANK_PROBE, sh("targetSubjectsOf"), BLANK_PREDICATE
        yield _BLANK_PROBE, sh("path"), BLANK_PREDICATE
        yield _BLANK_PROBE, sh("nodeKind"), sh("IRI")
        for (predicate, term), prefix in self._counters.items():
            yield from _iter_counter_triples(prefix, predicate, term)
        for prefix, (subclass, superclass) in self._subclass_probes.items():
            yield from _iter_subclass_probe_triples(prefix, subclass, superclass)

    def get_blank_labels(self, results: ResultsByShape) -> dict[str, str]:
        """Map the validator's label of each blank node to the snapshot's."""
        return {
            str(result.value): f"_:{result.focus_node[len(BLANK_PREFIX) : -1]}"
            for result in results[_BLANK_PROBE]
        }

    def count_focus_nodes(self, results: ResultsByShape) -> tuple[int, dict[str, int]]:
        """Return the number of distinct focus nodes, and the number for each shape."""
        nodes_by_target = {}
        for target, prefix in self._counters.items():
            nodes = {result.focus_node for result in results[f"{prefix}>"]}
            for result in results[f"{prefix}-listing>"]:
                # Not at any whitespace: an IRI may hold a no-break space.
                nodes.update(filter(None, (result.message or "").split(" ")))
            if target[0] not in _MEMBER_PATTERNS:
                nodes = {node for node in nodes if not node.startswith(INTERNAL_PREFIX)}
            nodes_by_target[target] = nodes
        sets_by_shape: dict[str, list[set[str]]] = {}
        for shape, predicate, term in self._targets:
            sets_by_shape.setdefault(shape, []).append(nodes_by_target[predicate, term])
        counts = {
            shape: len(first.union(*others) if others else first)
            for shape, (first, *others) in sets_by_shape.items()
        }
        return len(set().union(*nodes_by_target.values())), counts

    def format_warnings(self, results: ResultsByShape) -> list[str]:
        """Name the subclass axioms that would matter, but that SHACL reads only from the data."""
        return [
            f"{subclass} rdfs:subClassOf {superclass} is in the shapes but not in the data, so "
            "SHACL does not apply it. Pass the file that states it as data too."
            for prefix, (subclass, superclass) in self._subclass_probes.items()
            if results[f"{prefix}>"]
        ]


def _iter_counter_triples(prefix: str, predicate: str, term: str) -> Iterator[Triple]:
    """Yield shapes whose results name all focus nodes of the target (`predicate`, `term`).

    A result costs the validator as much as 15 triples do, so a query lists the IRIs in a single
    message. Only the nodes that it cannot find or serialize each fail a shape.
    """
    counter, listing, query = (f"{prefix}{suffix}>" for suffix in ("", "-listing", "-query"))
    yield counter, predicate, term
    if predicate not in _MEMBER_PATTERNS:
        yield counter, sh("hasValue"), _BLANK_PROBE
        return
    yield counter, sh("nodeKind"), sh("IRI")
    yield listing, sh("targetNode"), term
    yield listing, sh("sparql"), query
    yield query, sh("select"), make_literal(_LISTING_QUERY.format(_MEMBER_PATTERNS[predicate]))
    yield query, sh("message"), make_literal("{?members}")


def _iter_subclass_probe_triples(prefix: str, subclass: str, superclass: str) -> Iterator[Triple]:
    """Yield a shape that fails if an instance of `subclass` is not one of `superclass`."""
    probe, query = f"{prefix}>", f"{prefix}-query>"
    pattern = f"?x a $this FILTER NOT EXISTS {{ ?x a/{SUBCLASS_OF}* {superclass} }}"
    yield probe, TYPE, sh("NodeShape")
    yield probe, sh("targetNode"), subclass
    yield probe, sh("sparql"), query
    yield query, sh("select"), make_literal(f"SELECT $this WHERE {{ {pattern} }} LIMIT 1")
