"""Separate the rules that Triplesift exported from third-party shapes."""

from collections.abc import Mapping
from dataclasses import dataclass
from datetime import datetime
from typing import TYPE_CHECKING

from detectors.errors import InputError
from detectors.graph.terms import LABEL, get_lexical_form
from detectors.io.input_adapters import RdfSource
from detectors.rules.constraints import Constraint
from detectors.rules.deserialization import check_fields
from detectors.rules.shape_builder import Anchor, ShapeBuilder
from detectors.rules.shape_nodes import sh
from detectors.shacl.annotations import DIGEST, EXCEPTION, STATES, compute_digest, parse_annotation
from detectors.shacl.export import DECIDED_AT, DECIDED_BY
from detectors.shacl.inspection import check_shapes
from detectors.shacl.owl_imports import find_unresolved_imports, read_shapes_graph
from detectors.shacl.shapes_graph import ShapesGraph
from detectors.shacl.vocabulary import NON_FAILING_SEVERITIES

if TYPE_CHECKING:
    from detectors.graph.store import Graph


@dataclass(frozen=True)
class ParsedShapes:
    """Triplesift's own rules, and the third-party shapes as Turtle, which is empty if none."""

    constraints: list[Constraint]
    third_party_text: str


def read_shapes(
    source: RdfSource, graph: Graph | None = None, ignore_imports: bool = False
) -> ParsedShapes:
    """Read the shapes in `source`. Raises InputError unless all of them will be evaluated."""
    shapes = read_shapes_graph(source)
    check_shapes(shapes, ignore_imports)
    return split_shapes(shapes, graph)


def split_shapes(shapes: ShapesGraph, graph: Graph | None) -> ParsedShapes:
    """Separate exported rules from the rest of `shapes`.

    A rule about a blank node is recognized only in a `graph` that has that node.
    """
    anchors = ShapeBuilder(graph).anchors if graph else {}
    blank_nodes = {anchor: node for node, anchor in anchors.items()}
    constraints = {
        subject: constraint
        for subject in shapes.get_subjects(STATES)
        if (constraint := _parse_constraint(shapes, subject, blank_nodes))
    }
    own_nodes = set(shapes.collect_nested_nodes(constraints))
    # A third-party shape may refer to an exported one, which then has to stay with it.
    referenced = {o for s, _, o in shapes.iter_triples() if s not in own_nodes and o in own_nodes}
    own_nodes -= set(shapes.collect_nested_nodes(referenced))
    remainder = ShapesGraph(
        triple for triple in shapes.iter_triples() if triple[0] not in own_nodes
    )
    is_empty = constraints and not (remainder.has_shacl() or find_unresolved_imports(remainder))
    return ParsedShapes(list(constraints.values()), "" if is_empty else remainder.to_ntriples())


def _parse_constraint(
    shapes: ShapesGraph, subject: str, blank_nodes: Mapping[Anchor, str]
) -> Constraint | None:
    """Return the constraint of `subject`, or None if the shape differs from its annotation."""
    try:
        node = shapes.build_tree(subject)
        if node.get_objects(DIGEST) != [compute_digest(node)]:
            return None
        (rule,) = parse_annotation(node.get_objects(STATES), blank_nodes)
        check_fields(rule)
        exceptions = parse_annotation(node.get_objects(EXCEPTION), blank_nodes)
        times = [
            datetime.fromisoformat(get_lexical_form(t))
            for t in shapes.get_objects(subject, DECIDED_AT)
        ]
    except InputError, LookupError, TypeError, ValueError, RecursionError:
        return None
    reporting_shapes = [subject, *shapes.get_objects(subject, sh("property"))]
    severities = {
        severity
        for shape in reporting_shapes
        for severity in shapes.get_objects(shape, sh("severity"))
    }
    people = shapes.get_objects(subject, DECIDED_BY)
    names = sorted(
        get_lexical_form(name) for person in people for name in shapes.get_objects(person, LABEL)
    )
    return Constraint(
        rule,
        tuple(sorted(exceptions, key=repr)),
        "warning" if severities & NON_FAILING_SEVERITIES else "violation",
        tuple(names),
        times[0] if times else None,
    )
