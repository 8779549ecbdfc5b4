"""Write constraints as a SHACL shapes graph. Equal constraints give identical bytes."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from datetime import UTC
from typing import TYPE_CHECKING

from detectors.graph.property_paths import decode_path, is_path
from detectors.graph.term_lookup import NameLookup, build_namer
from detectors.graph.terms import LABEL, TYPE, XSD, is_blank, make_literal
from detectors.rules.base import RULE_NAMESPACE, Exemption, ValueRule
from detectors.rules.constraints import Constraint, merge_constraints
from detectors.rules.path_shapes import (
    build_sequence_path,
    build_some_value_shape,
)
from detectors.rules.records import Record, is_valid_path, is_valid_term
from detectors.rules.shape_builder import InexpressibleError, ShapeBuilder
from detectors.rules.shape_nodes import Node, Value, build_disjunction, build_node, sh
from detectors.rules.targets import AliasedInstancesOf, InstancesOf, Resource, SubjectsOf, Target
from detectors.shacl.annotations import DIGEST, EXCEPTION, STATES, build_annotation, compute_digest
from detectors.shacl.turtle_writer import PROV, TurtleWriter

if TYPE_CHECKING:
    from detectors.graph.store import Graph

DECIDED_BY = f"<{PROV}wasAttributedTo>"
DECIDED_AT = f"<{PROV}generatedAtTime>"
_HEADER_COMMENT = """\
# SHACL shapes from Triplesift. Validators ignore the ts: properties, which let Triplesift read a
# shape back as its own rule. A shape that has been edited is read as any other SHACL.
"""


@dataclass(frozen=True)
class ShapesExport:
    """`omitted` says what SHACL could not express. The Turtle repeats it in comments."""

    turtle: str
    omitted: list[str]
    written: list[Constraint]


def write_shapes(
    graph: Graph, constraints: Iterable[Constraint], bodies: Mapping[str, Node] | None = None
) -> ShapesExport:
    """Write general rules first, then those about one resource.

    `bodies` maps a rule ID to a target and constraints that replace the rule's own shape. Such a
    shape has no annotations, so it is read back as plain SHACL.
    """
    sorted_constraints = sorted(merge_constraints(constraints), key=_get_sort_key)
    get_name = build_namer(
        graph, (term for constraint in sorted_constraints for term in constraint.iter_terms())
    )
    builder, writer = ShapeBuilder(graph), TurtleWriter(graph.manifest["prefixes"])
    blocks: list[str] = []
    omitted: list[str] = []
    written: list[Constraint] = []
    for constraint in sorted_constraints:
        if body := (bodies or {}).get(constraint.rule.id):
            blocks.append(writer.format_statements(_describe_shape(constraint, body, get_name)))
            written.append(constraint)
            continue
        sentence = constraint.rule.format_sentence(get_name)
        if reason := _get_inexpressible_reason(constraint.rule, builder):
            omitted.append(f"{sentence} Left out: {reason}.")
            continue
        reasons = {
            exemption: _get_inexpressible_reason(exemption, builder)
            for exemption in constraint.exceptions
        }
        omitted += [f"{sentence} An exception is left out: {r}." for r in reasons.values() if r]
        exemptions = [exemption for exemption, reason in reasons.items() if not reason]
        try:
            blocks.append(
                writer.format_statements(
                    _build_node_shape(constraint, exemptions, builder, get_name)
                )
            )
            written.append(constraint)
        except InexpressibleError as error:
            omitted.append(f"{sentence} Left out: {error}.")
    comments = "".join(f"# {' '.join(line.split())}\n" for line in omitted)
    parts = [_HEADER_COMMENT, comments, writer.format_prefixes(), *blocks]
    return ShapesExport("\n".join(filter(None, parts)), omitted, written)


def _get_sort_key(constraint: Constraint) -> tuple[bool, str, str, str]:
    rule = constraint.rule
    return (
        isinstance(rule.target, Resource),
        next(rule.target.iter_terms()),
        rule.predicate,
        rule.id,
    )


def _get_inexpressible_reason(record: Record, builder: ShapeBuilder) -> str | None:
    """Return why a shape cannot refer to one of the terms of `record`, or None."""
    for term in record.iter_terms():
        if is_path(term) and not is_valid_path(term):
            return "a step of its path is not legal in Turtle"
        try:
            root, steps = builder.get_anchor(term) if is_blank(term) else (term, ())
        except InexpressibleError as error:
            return str(error)
        for step in (root, *steps):
            if not is_valid_term(step):
                return f"{step} is not legal in Turtle"
    return None


def _build_node_shape(
    constraint: Constraint, exemptions: list[Exemption], builder: ShapeBuilder, get_name: NameLookup
) -> Node:
    rule = constraint.rule
    target = rule.target
    if isinstance(rule, ValueRule) and target == SubjectsOf(rule.predicate):
        # A subject without a value conforms anyway, and a plain target keeps the result's path.
        target = SubjectsOf(decode_path(rule.predicate)[0].predicate)
    body = _add_target(target, rule.build_shape(builder, exemptions), builder)
    node = (
        _describe_shape(constraint, body, get_name)
        + Node(((STATES, build_annotation(rule, builder)),))
        + Node(tuple((EXCEPTION, build_annotation(exemption, builder)) for exemption in exemptions))
    )
    return node + Node(((DIGEST, compute_digest(node)),))


def _describe_shape(constraint: Constraint, body: Node, get_name: NameLookup) -> Node:
    """Return the node shape `body` with the IRI, name, message and provenance of `constraint`."""
    rule = constraint.rule
    report = build_node(
        message=make_literal(rule.format_sentence(get_name)),
        severity=sh(constraint.severity.capitalize()),
    )
    names = dict.fromkeys(map(get_name, [next(rule.target.iter_terms()), rule.predicate]))
    title = f"{', '.join(names)}: {rule.title.lower()}"
    return (
        Node(((TYPE, sh("NodeShape")),), f"<{RULE_NAMESPACE}{rule.id}>")
        + build_node(name=make_literal(title))
        + _add_report_properties(body, report)
        + _build_provenance(constraint)
    )


def _add_target(target: Target, body: Node, builder: ShapeBuilder) -> Node:
    # Core cannot target these, so the shape targets more resources and lets the others conform.
    if isinstance(target, AliasedInstancesOf):
        types, parents = map(
            _build_alternative_path, (target.type_properties, target.hierarchy_properties)
        )
        condition = build_node(
            path=[types, build_node(zeroOrMorePath=parents)], hasValue=target.cls
        )
        return _restrict_subjects(target.type_properties, condition, body)
    if isinstance(target, SubjectsOf) and is_path(target.predicate):
        any_value = build_node(not_=build_node(in_=[]))
        condition = build_some_value_shape(target.predicate, any_value)
        return _restrict_subjects([decode_path(target.predicate)[0].predicate], condition, body)
    if isinstance(target, InstancesOf):
        return build_node(targetClass=target.cls) + body
    if isinstance(target, SubjectsOf):
        return build_node(targetSubjectsOf=target.predicate) + body
    if not is_blank(target.term):
        return build_node(targetNode=target.term) + body
    # A blank node in the shapes is never the one in the data, so nothing would be checked.
    root, steps = builder.get_anchor(target.term)
    return build_node(
        targetNode=root, property=build_node(path=build_sequence_path(steps), node=body)
    )


def _build_alternative_path(predicates: Sequence[str]) -> Value:
    return build_node(alternativePath=list(predicates)) if len(predicates) > 1 else predicates[0]


def _restrict_subjects(predicates: Sequence[str], condition: Node, body: Node) -> Node:
    """Apply `body` to the subjects of `predicates` that conform to `condition`."""
    targets = Node(tuple((sh("targetSubjectsOf"), predicate) for predicate in predicates))
    return targets + build_disjunction(build_node(not_=condition), body)


def _add_report_properties(body: Node, report: Node) -> Node:
    """Add `report` to the shapes in `body` that produce results, which do not inherit it."""
    pairs = [
        (key, value + report if key == sh("property") and isinstance(value, Node) else value)
        for key, value in body.pairs
    ]
    return Node(tuple(pairs)) if body.get_objects(sh("property")) else report + body


def _build_provenance(constraint: Constraint) -> Node:
    pairs: list[tuple[str, Value]] = [
        (DECIDED_BY, Node(((TYPE, f"<{PROV}Person>"), (LABEL, make_literal(person)))))
        for person in sorted(set(constraint.decided_by))
    ]
    if constraint.decided_at:
        timestamp = f"{constraint.decided_at.astimezone(UTC):%Y-%m-%dT%H:%M:%SZ}"
        pairs.append((DECIDED_AT, make_literal(timestamp, f"<{XSD}dateTime>")))
    return Node(tuple(pairs))
